//! The choice of what to draw over a tile map.

/// Something about a tile map that can be drawn over any view of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Overlay {
    /// The edges of tiles.
    Grid,
    /// The edges and the numbers of regions.
    Regions,
    /// The tiles of each placement, its facing and its id.
    Footprints,
    /// The tiles that can't be entered.
    Blocked,
    /// The tiles from which an object can be used.
    Range,
    /// Where npcs walk.
    Routes,
    /// Which ways north and east are.
    Compass,
}

impl Overlay {
    /// Every one of them.
    pub const ALL: &[Self] = &[
        Self::Grid,
        Self::Regions,
        Self::Footprints,
        Self::Blocked,
        Self::Range,
        Self::Routes,
        Self::Compass,
    ];
}
