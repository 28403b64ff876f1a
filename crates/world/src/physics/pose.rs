//! Where a body is, in the world's terms and in rapier's.

use glam::{DQuat, DVec3};
use rapier3d::prelude::{Pose as RapierPose, Rotation, Vector};

/// The centre of a body's box, and its turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub center: DVec3,
    pub turn: DQuat,
}

impl Pose {
    /// That of the fixed world, whose anchors are world points.
    pub const WORLD: Self = Self { center: DVec3::ZERO, turn: DQuat::IDENTITY };

    pub fn of(pose: &RapierPose, origin: DVec3) -> Self {
        let center = origin + DVec3::from(pose.translation.to_array().map(f64::from));
        Self { center, turn: DQuat::from_array(pose.rotation.to_array().map(f64::from)).normalize() }
    }

    pub fn to_rapier(self, origin: DVec3) -> RapierPose {
        RapierPose::from_parts(
            vector(self.center - origin),
            Rotation::from_array(self.turn.as_quat().to_array()),
        )
    }

    /// The world point at an offset along the body's own axes.
    pub fn point(&self, offset: DVec3) -> DVec3 {
        self.center + self.turn * offset
    }

    pub fn toward(&self, next: &Self, amount: f64) -> Self {
        if amount == 0.0 {
            return *self;
        }
        Self {
            center: self.center + (next.center - self.center) * amount,
            turn: self.turn.lerp(next.turn, amount),
        }
    }
}

pub fn vector(vector: DVec3) -> Vector {
    Vector::from_array(vector.as_vec3().to_array())
}
