//! A player's input. It is a list of changes, so that a stage can be replayed to any update.

/// The state of a game pad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// -1 is left and 1 is right.
    pub x: i8,
    /// Along z: -1 is into the screen, and 1 is out of it.
    pub z: i8,
    /// Whether the jump button is down.
    pub jump: bool,
}

/// A change of the pad's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    /// The first update that it applies to, counted from 1.
    pub update: u64,
    /// The new state.
    pub pad: Pad,
}
