//! Height layers, which let a bridge pass over a road.

/// The terrain, or one of the four layers above it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer(u8);

impl Layer {
    /// Layer 0.
    pub const TERRAIN: Self = Self(0);
    /// The terrain first.
    pub const ALL: [Self; 5] = [Self(0), Self(1), Self(2), Self(3), Self(4)];

    /// The layer that a `height_layer_id` means, if there can be one. A negative id means the terrain.
    pub fn from_id(id: i64) -> Option<Self> {
        Self::ALL.get(usize::try_from(id.max(0)).ok()?).copied()
    }

    /// From 0 to 4.
    pub fn id(self) -> u8 {
        self.0
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// The layers on which a tile is blocked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerMask(u8);

impl LayerMask {
    /// Bit N is set if layer N is blocked.
    pub fn bits(self) -> u8 {
        self.0
    }

    /// Whether a layer is blocked.
    pub fn blocks(self, layer: Layer) -> bool {
        self.0 >> layer.0 & 1 == 1
    }

    /// The same, with one layer blocked or free.
    pub fn with(self, layer: Layer, blocked: bool) -> Self {
        Self(self.0 & !(1 << layer.0) | u8::from(blocked) << layer.0)
    }
}
