//! The `physics` block, and the fields of bodies.

use crate::format::record::{FRACTION, keywords, record};

record! {
    pub struct Physics {
        /// Whether objects with `gravity` fall.
        gravity_enabled: bool = false,
        /// The acceleration along -Y.
        gravity_strength: f64 = 9.8 => -1e6..=1e6,
        /// Whether objects are solid.
        collision_enabled: bool = true,
        /// How much bodies bounce, unless they say.
        restitution: f64 = 0.0 => FRACTION,
    }
}

record! {
    pub struct Body {
        /// Whether it is solid. All but a flatpicture are by default.
        collides: Option<bool> = None,
        /// Whether it is a dynamic body.
        gravity: bool = false,
        /// A mesh's box for the viewer's walking body.
        collider: WalkingBox = WalkingBox::OnWorldAxes,
        /// How heavy it is.
        mass: f64 = 1.0 => 0.0..=1e12,
        /// How much it bounces. Negative takes the world's.
        restitution: f64 = -1.0 => -1e6..=1.0,
        /// Its resistance to sliding.
        friction: f64 = 0.5 => 0.0..=1e6,
        /// Its resistance to rolling.
        rolling_friction: f64 = 0.05 => 0.0..=1e6,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkingBox {
    OnWorldAxes,
    Turning,
}
keywords!(WalkingBox { "aabb" => OnWorldAxes, "obb" => Turning });
