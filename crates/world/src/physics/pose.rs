//! Where a body is, in the world's terms and in rapier's.

use glam::{DQuat, DVec3};
use rapier3d::prelude::{Pose as RapierPose, Rotation, Vector};

/// The centre of a body's box, and its turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub center: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    /// That of the fixed world, whose anchors are world points.
    pub const WORLD: Self = Self { center: DVec3::ZERO, rotation: DQuat::IDENTITY };

    pub fn of(pose: &RapierPose, origin: DVec3) -> Self {
        let center = origin + DVec3::from(pose.translation.to_array().map(f64::from));
        Self { center, rotation: DQuat::from_array(pose.rotation.to_array().map(f64::from)).normalize() }
    }

    pub fn to_rapier(self, origin: DVec3) -> RapierPose {
        RapierPose::from_parts(
            vector(self.center - origin),
            Rotation::from_array(self.rotation.as_quat().to_array()),
        )
    }

    /// The world point at an offset along the body's own axes.
    pub fn point(&self, offset: DVec3) -> DVec3 {
        self.center + self.rotation * offset
    }

    pub fn interpolate(&self, next: &Self, t: f64) -> Self {
        if t == 0.0 {
            return *self;
        }
        Self {
            center: self.center + (next.center - self.center) * t,
            rotation: self.rotation.lerp(next.rotation, t),
        }
    }
}

pub fn vector(vector: DVec3) -> Vector {
    Vector::from_array(vector.as_vec3().to_array())
}
