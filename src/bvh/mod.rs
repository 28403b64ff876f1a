//! Visibility by ray tracing: a two-level BVH with sixteen-wide nodes, walked by sixteen packets at once.
//!
//! Lanes serve at every scale. One [`beam`] around all the packets is tested against a node's sixteen boxes;
//! each surviving box against the packets' sixteen beams; a packet's beam against a leaf's sixteen
//! triangles; and each surviving triangle against the packet's sixteen rays. Culling is conservative and
//! ties go by file order, so a hit depends on the ray and the scene alone.
//!
//! That is the general [`tracer`]. Rays through one point take the quicker [`fan`], and scattered ones [`stray`].

mod beam;
mod build;
mod bundle;
mod dice;
mod fan;
mod instances;
mod mesh;
mod shaft;
mod split;
mod stray;
#[cfg(test)]
mod tests;
mod tracer;
mod tree;
mod triangle;
mod walk;

pub use bundle::{PacketGroup, RayHit16};
pub use fan::FAN_ROUNDING;
pub use instances::Tlas;
pub use mesh::Blas;
pub use shaft::Shaft;
pub use stray::{Hit, Ray};
pub use tracer::{Tracer, TranslucentHit};
