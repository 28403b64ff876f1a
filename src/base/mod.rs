//! What every stage of the pipeline shares: messages, limits, files, and a few plain types.

pub mod bounds;
pub mod diagnostic;
pub mod files;
pub mod limits;
pub mod method;
pub mod overlay;
pub mod picture;
pub mod size;
pub mod text;
pub mod tolerance;
