//! What the user asks for, whichever keys or buttons they used.

use glam::{DVec2, DVec3};

use crate::base::overlay::Overlay;
use crate::motion::Pad;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    ToggleShadows,
    ToggleBvh,
    ToggleCameraLight,
    TogglePlatform,
    NextCamera,
    ToggleOverlay(Overlay),
    ToggleOverlays,
    NextRenderer,
    PlayOrPause,
    Step,
    Restart,
    Screenshot,
    ToggleHud,
    ToggleHelp,
    Quit,
}

/// Movement since the last look at the keys and the mouse. Drags are in heights of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steering {
    pub orbit: DVec2,
    pub look: DVec2,
    pub pan: DVec2,
    /// Notches of the wheel, inward.
    pub zoom: f64,
    /// Right, up and forward, where 1 is the usual speed.
    pub fly: DVec3,
    /// For the sprite that a stage follows.
    pub pad: Pad,
}
