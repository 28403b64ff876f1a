//! Visibility by rasterizing, into the same hit records that the ray tracer gives.
//!
//! Meshes are cut once into [`clusters`] of sixteen nearby triangles. Each frame, [`bins`] projects the
//! clusters' boxes and lists them by tile. A tile then takes its clusters from front to back, skips those
//! that are already hidden, and sets up the triangles of the rest sixteen at a time. Projected triangles are
//! never stored: setting one up again for a second tile costs less than writing it to memory.

mod bins;
mod clip;
mod clusters;
mod draw_list;
mod edges;
mod projection;
mod setup;
#[cfg(test)]
mod tests;
mod tile;
mod visibility_buffer;

pub use bins::Bins;
pub use clusters::Clusters;
pub use draw_list::DrawList;
pub use tile::TileRasterizer;
