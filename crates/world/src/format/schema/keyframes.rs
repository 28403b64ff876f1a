//! The `keyframes` of an object.

use glam::DVec3;

use crate::format::record::{NOT_NEGATIVE, keywords, record};
use crate::format::values::{PartialVector, Scale};
use crate::format::{Color, Located};
use crate::limits;

record! {
    /// Values of an object's fields at one time.
    pub struct Keyframe {
        /// Seconds since the world's start.
        time: f64 = 0.0 => 0.0..=limits::TIME,
        /// How values are interpolated from this key to the next.
        easing: Easing = Easing::Linear,
        /// The object's position at this time.
        position: Option<Located<PartialVector>> = None,
        /// Its rotation at this time. Each angle is interpolated separately, so a key may make several turns.
        rotation: Option<Located<DVec3>> = None,
        /// Its scale at this time.
        scale: Option<Scale<DVec3>> = None,
        /// Its colour at this time.
        color: Option<Color> = None,
        /// Whether it is drawn from then on.
        visible: Option<bool> = None,
        /// A light's power at this time.
        power: Option<f64> = None => NOT_NEGATIVE,
        /// A light's direction at this time.
        direction: Option<DVec3> = None,
        /// A camera's target at this time.
        look_at: Option<DVec3> = None,
        /// A camera's field of view at this time, in degrees.
        fov: Option<f64> = None => 0.001..=179.9,
        /// A sprite's velocity from then on.
        velocity: Option<PartialVector> = None,
        /// The animation that a sprite starts at this time.
        animation: Option<Located<String>> = None,
        /// Whether a sprite is mirrored from then on.
        flip: Option<bool> = None,
    }
}

/// The interpolation between two keyframes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    /// At a constant rate.
    Linear,
    /// Slowly at both ends.
    Smooth,
    /// Holds the value until the next key.
    Step,
}
keywords!(Easing { "linear" => Linear, "smooth" => Smooth, "step" => Step });
