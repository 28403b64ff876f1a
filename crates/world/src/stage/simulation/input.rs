//! A player's input. It is kept as a list of changes, so a stage is still a function of what it is given.

/// The buttons that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// -1 is left and 1 is right.
    pub across: i8,
    /// -1 is away from the viewer, and 1 is toward them.
    pub toward: i8,
    pub jump: bool,
}

/// How the pad stands from one update on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub update: u64,
    pub pad: Pad,
}
