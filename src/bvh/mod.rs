//! Visibility by ray tracing: a two-level BVH with sixteen-wide nodes, walked by packets of sixteen rays.
//!
//! Lanes are used both ways. A packet's [`beam`] is tested against sixteen boxes or triangles at once, and
//! each survivor is then tested against the sixteen rays. Culling is conservative and ties go by file order,
//! so a hit depends on the ray and the scene alone, and not on the tree's shape or on the packet.

mod beam;
mod build;
mod instances;
mod mesh;
mod split;
#[cfg(test)]
mod tests;
mod tree;
mod triangle;
mod walk;

pub use instances::{InstanceTree, Tracer};
pub use mesh::MeshTree;
