//! What the ray tracer and the rasterizer share: instances and blocks of triangles go in, and hits come out.

mod bounds;
mod hits;
mod instance;
#[cfg(test)]
pub mod testing;
mod triangle_block;

pub use bounds::Bounds;
pub use hits::Hits;
pub use instance::Instance;
pub use triangle_block::{LocalEye, TriangleBlock};
