//! Visibility by ray tracing: a two-level BVH with sixteen-wide nodes, walked by sixteen packets at once.
//!
//! Lanes serve at every scale. One [`beam`] around all the packets is tested against a node's sixteen boxes;
//! each surviving box against the packets' sixteen beams; a packet's beam against a leaf's sixteen
//! triangles; and each surviving triangle against the packet's sixteen rays. Culling is conservative and
//! ties go by file order, so a hit depends on the ray and the scene alone.
//!
//! That is the general [`tracer`]. Rays through one point take the quicker [`fan`], and scattered ones [`stray`].

mod blas;
mod build;
mod frustum;
mod node;
mod packet;
mod packet_traversal;
mod presplit;
mod sah;
mod shaft;
mod shared_origin;
mod single_ray;
#[cfg(test)]
mod tests;
mod tlas;
mod tracer;
mod triangle;

pub use blas::Blas;
pub use packet::{PacketGroup, RayHit16};
pub use shaft::Shaft;
pub use shared_origin::SHARED_ORIGIN_ERROR;
pub use single_ray::{Hit, Ray};
pub use tlas::Tlas;
pub use tracer::{Tracer, TranslucentHit};
