//! The most that the importers accept. Input past a limit is refused before anything large is allocated.

pub use rayster_core::limits::*;

/// Corners of one face of a model.
pub const FACE_CORNERS: usize = 100_000;
/// Bytes in a model, material or image file.
pub const ASSET_BYTES: u64 = 16 << 30;
/// The absolute value of any number in a world or a model.
pub const MAGNITUDE: f64 = 3.4e38;
