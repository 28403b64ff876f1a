//! The `keyframes` of an object.

use glam::DVec3;

use crate::format::record::{NOT_NEGATIVE, keywords, record};
use crate::format::values::{PartialVector, Scale};
use crate::format::{Color, Located};
use crate::limits;

record! {
    pub struct Keyframe {
        /// Seconds since the world's start.
        time: f64 = 0.0 => 0.0..=limits::TIME,
        /// How the way to the next key is shaped.
        easing: Easing = Easing::Linear,
        /// The object's position then.
        position: Option<Located<PartialVector>> = None,
        /// Its rotation then. Each angle is interpolated by itself, so a key may make several turns.
        rotation: Option<Located<DVec3>> = None,
        /// Its scale then.
        scale: Option<Scale<DVec3>> = None,
        /// Its colour then.
        color: Option<Color> = None,
        /// Whether it is drawn from then on.
        visible: Option<bool> = None,
        /// A light's power then.
        power: Option<f64> = None => NOT_NEGATIVE,
        /// A light's aim then.
        direction: Option<DVec3> = None,
        /// What a camera looks at then.
        look_at: Option<DVec3> = None,
        /// A camera's field of view then.
        fov: Option<f64> = None => 0.001..=179.9,
        /// A sprite's velocity from then on.
        velocity: Option<PartialVector> = None,
        /// The animation that a sprite starts then.
        animation: Option<Located<String>> = None,
        /// Whether a sprite is mirrored from then on.
        flip: Option<bool> = None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    Linear,
    Smooth,
    Step,
}
keywords!(Easing { "linear" => Linear, "smooth" => Smooth, "step" => Step });
