//! The cones of a spot light.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3, Mat3};

use super::{reference_axis, triangle_measure};
use crate::simd::{Float, Simd, Vector};

/// The cross-section of a spot light's beam.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ConeShape {
    Circle,
    Square,
    Triangle,
}

/// One or more beams with soft edges.
#[derive(Clone, Debug)]
pub struct Spot {
    shape: ConeShape,
    /// For each beam, the map from the world to (across, up, along).
    beams: Vec<Mat3>,
    /// The measure of [`Self::off_axis`] at the cone's edge.
    edge: f32,
    /// One over the width, in that measure, of the band in which the light fades.
    sharpness: f32,
}

/// The light is at full strength within this share of the cone.
const CORE: f64 = 0.8;

impl Spot {
    /// `count` beams spread evenly around a circle, the first along the unit vector `aim`.
    pub fn new(shape: ConeShape, aim: DVec3, half_angle: f64, count: u32) -> Self {
        let beam = |index: u32| {
            let turn = DMat3::from_axis_angle(reference_axis(aim), TAU * f64::from(index) / f64::from(count));
            let along = turn * aim;
            let across = along.cross(reference_axis(along)).normalize();
            DMat3::from_cols(across, along.cross(across), along).transpose().as_mat3()
        };
        let square_chord = |angle: f64| 4.0 * libm::sin(angle / 2.0) * libm::sin(angle / 2.0);
        let (edge, core) = match shape {
            ConeShape::Circle => (square_chord(half_angle), square_chord(half_angle * CORE)),
            _ => (libm::tan(half_angle), libm::tan(half_angle) * CORE),
        };
        Self {
            shape,
            beams: (0..count).map(beam).collect(),
            edge: edge as f32,
            sharpness: (1.0 / (edge - core)) as f32,
        }
    }

    /// How much of the light goes toward `offset`, from 0 to 1.
    #[inline(always)]
    pub(super) fn factor<S: Simd>(&self, offset: Vector<S>) -> Float<S> {
        let direction = offset.normalized();
        let mut t = offset.simd().splat(0.0);
        for beam in &self.beams {
            let local = direction.transformed(beam);
            let inside = ((self.edge - self.off_axis(local)) * self.sharpness).max(t);
            t = if self.shape == ConeShape::Circle { inside } else { local.z.gt(0.0).select(inside, t) };
        }
        let t = t.min(1.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// How far a unit vector is from the beam's axis, which is z.
    #[inline(always)]
    fn off_axis<S: Simd>(&self, local: Vector<S>) -> Float<S> {
        match self.shape {
            // The squared chord is linear in the cosine, but keeps its precision in narrow beams.
            ConeShape::Circle => (local - glam::Vec3::Z).dot(local - glam::Vec3::Z),
            ConeShape::Square => local.x.abs().max(local.y.abs()) / local.z,
            ConeShape::Triangle => triangle_measure(local.x, local.y) / local.z,
        }
    }
}
