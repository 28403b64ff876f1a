//! The `physics` and `joints` blocks, and the fields of bodies.

use glam::DVec3;

use crate::world::record::{FRACTION, NOT_NEGATIVE, record, words};
use crate::world::{Id, Located};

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
words!(WalkingBox { "aabb" => OnWorldAxes, "obb" => Turning });

record! {
    pub struct Joint {
        /// What the joint is called.
        id: Option<Id> = None,
        /// How it holds its bodies.
        kind: JointKind = JointKind::BallSocket,
        /// The id of one end, or -1 for the fixed world.
        body_a: Option<Located<Id>> = None,
        /// The id of the other end, or -1 for the fixed world.
        body_b: Option<Located<Id>> = None,
        /// An offset from the centre of A along its own axes, or a world point.
        anchor_a: DVec3 = DVec3::ZERO,
        /// An offset from the centre of B along its own axes, or a world point.
        anchor_b: DVec3 = DVec3::ZERO,
        /// Whether the two bodies also collide.
        collide: bool = false,
        /// A hinge's axis in A's frame. Zero means +Y.
        axis: DVec3 = DVec3::ZERO,
        /// Whether a hinge stops at its limits.
        limit_enabled: bool = false,
        /// The least turn of B relative to A, in radians from the starting pose.
        lower_limit: f64 = 0.0,
        /// The greatest such turn.
        upper_limit: f64 = 0.0,
        /// Whether a hinge is driven.
        motor_enabled: bool = false,
        /// Radians a second.
        motor_target_speed: f64 = 0.0 => -1e6..=1e6,
        /// The most torque that the motor has.
        max_motor_torque: f64 = 0.0 => NOT_NEGATIVE,
        /// The length of a rod or a spring.
        rest_length: f64 = 0.0 => 0.0..=1e9,
        /// Whether a distance joint is a spring.
        spring_enabled: bool = false,
        /// A spring's frequency in hertz.
        frequency: f64 = 0.0 => 0.0..=1e6,
        /// 0 never settles; 1 settles without swinging.
        damping_ratio: f64 = 0.0 => 0.0..=1e6,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    BallSocket,
    Hinge,
    Distance,
}
words!(JointKind { "ballsocket" => BallSocket, "hinge" => Hinge, "distance" => Distance });
