//! Tile maps: their coordinates, their fields in a world file, their layout, and their overlays.

pub(crate) mod ground;
pub mod layout;
pub mod overlay;
pub(crate) mod placements;
pub mod schema;
pub mod tiles;
