//! Angles and compass directions on a map.

use std::fmt;

use super::Tile;

/// An angle clockwise from north on a plan, which is a placement's `rotation_y`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bearing(f64);

impl Bearing {
    /// 0 is north and 90 is east. Any finite number is brought into 0 to 360.
    pub fn from_degrees(degrees: f64) -> Self {
        // A tiny negative angle rounds to 360 the first time.
        Self(degrees.rem_euclid(360.0) % 360.0 + 0.0)
    }

    /// At least 0, and less than 360.
    pub fn degrees(self) -> f64 {
        self.0
    }

    /// The nearest of the eight facings. Halfway between two, it is the clockwise one.
    pub fn facing(self) -> Facing {
        Facing::ALL[(self.0 / 45.0).round() as usize % 8]
    }

    /// The nearest of north, east, south and west. Objects face only these.
    pub fn squared(self) -> Self {
        Self::from_degrees((self.0 / 90.0).round() * 90.0)
    }
}

/// One of the eight points of the compass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Facing {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
}

impl Facing {
    /// Clockwise from north.
    pub const ALL: [Self; 8] = [
        Self::North,
        Self::NorthEast,
        Self::East,
        Self::SouthEast,
        Self::South,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
    ];

    /// Its angle from north.
    pub fn bearing(self) -> Bearing {
        Bearing(f64::from(self as u8) * 45.0)
    }

    /// The neighbour of a tile in this direction.
    pub fn step_from(self, tile: Tile) -> Tile {
        const EASTWARD: [i32; 8] = [0, 1, 1, 1, 0, -1, -1, -1];
        tile.moved(EASTWARD[self as usize], EASTWARD[(self as usize + 2) % 8])
    }

    /// The direction of a step, if the tiles are neighbours.
    pub fn of_step(from: Tile, to: Tile) -> Option<Self> {
        Self::ALL.into_iter().find(|facing| facing.step_from(from) == to)
    }
}

/// `N`, `NE`, and so on.
impl fmt::Display for Facing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["N", "NE", "E", "SE", "S", "SW", "W", "NW"][*self as usize])
    }
}
