//! The `physics` block, and the fields of bodies.

use crate::format::record::{FRACTION, clamped, keywords, record};

record! {
    /// The settings of the rigid-body simulation.
    pub struct Physics {
        /// Whether objects with `gravity` fall.
        gravity_enabled: bool = false,
        /// The acceleration along -Y.
        gravity_strength: f64 = 9.8 => clamped(-1e6..=1e6),
        /// Whether bodies collide.
        collision_enabled: bool = true,
        /// The coefficient of restitution of bodies that don't give their own.
        restitution: f64 = 0.0 => clamped(FRACTION),
    }
}

record! {
    /// The rigid-body properties of a solid or the platform.
    pub struct BodyFields {
        /// Whether other bodies collide with it. Default true, except for a flatpicture.
        collides: Option<bool> = None,
        /// Whether it is a dynamic body.
        gravity: bool = false,
        /// The bounding box by which a mesh blocks the window's walking character: axis-aligned or oriented.
        collider: ColliderBox = ColliderBox::AxisAligned,
        /// Its mass.
        mass: f64 = 1.0 => clamped(0.0..=1e12),
        /// Coefficient of restitution. A negative value uses `physics.restitution`.
        restitution: f64 = -1.0 => clamped(-1e6..=1.0),
        /// Coefficient of sliding friction.
        friction: f64 = 0.5 => clamped(0.0..=1e6),
        /// Coefficient of rolling resistance.
        rolling_friction: f64 = 0.05 => clamped(0.0..=1e6),
    }
}

/// The bounding box by which a mesh blocks a walking character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColliderBox {
    /// An axis-aligned box in world space.
    AxisAligned,
    /// An oriented box, which rotates with the mesh.
    Oriented,
}
keywords!(ColliderBox { "aabb" => AxisAligned, "obb" => Oriented });
