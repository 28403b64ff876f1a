//! From a tile's camera rays to its planes: the Whitted integrator, the path tracer, and the AOVs.

mod aov;
mod context;
mod path;
mod surfaces;
mod whitted;

pub use context::{FrameContext, Needs};
pub use path::PathTracer;
pub use whitted::WhittedIntegrator;
