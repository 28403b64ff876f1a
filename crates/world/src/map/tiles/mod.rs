//! The rules of tile maps. Tiles, regions, world positions and facings are distinct types, so that units
//! can't be mixed up.
//!
//! A tile is half a unit wide. +X is east, +Z is north, and a region is 64 tiles square.
//!
//! ```
//! use rayster_world::map::tiles::{Bearing, Facing, Footprint, Position, Region, Tile};
//!
//! let tile = Position { x: 6.1, z: -0.3 }.tile();
//! assert_eq!(tile, Tile { x: 12, z: -1 });
//! assert_eq!(tile.region(), Region { x: 0, z: -1 });
//!
//! // A fence of three tiles that faces east runs north from its tile.
//! let fence = Footprint::of_object(tile, 3, 1, Bearing::from_degrees(90.0));
//! assert_eq!(fence.north_east(), Tile { x: 12, z: 1 });
//! assert_eq!(fence.center(), Position { x: 6.0, z: 0.0 });
//! assert_eq!(Bearing::from_degrees(-50.0).facing(), Facing::NorthWest);
//! ```

mod compass;
mod footprint;
mod grid;
mod layer;
#[cfg(test)]
mod tests;

pub use compass::{Bearing, Facing};
pub use footprint::Footprint;
pub use grid::{Position, Region, Tile};
pub use layer::{Layer, LayerMask};

/// How often npcs take a step.
pub const TICKS_PER_SECOND: u32 = 4;
