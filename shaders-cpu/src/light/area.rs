//! Points on an area light.

use std::f32::consts::FRAC_PI_4;

use glam::{DVec3, Vec3};

use super::{HALF_ROOT_THREE, reference_axis};
use crate::lanes::{Float, Simd, Vector};

/// The outline of an area light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaShape {
    /// A square whose half-side is the size.
    Square,
    /// A disc whose radius is the size.
    Circle,
    /// An equilateral triangle whose circumradius is the size.
    Triangle,
}

/// A flat emitter.
#[derive(Clone, Debug)]
pub struct Area {
    shape: AreaShape,
    axes: [Vec3; 2],
}

impl Area {
    /// An emitter that faces along the unit vector `aim`.
    pub fn new(shape: AreaShape, aim: DVec3, size: f64) -> Self {
        let across = reference_axis(aim).cross(aim).normalize();
        Self { shape, axes: [across, aim.cross(across)].map(|axis| (axis * size).as_vec3()) }
    }

    /// Maps the unit square evenly onto the emitter, keeping neighbours together.
    #[inline(always)]
    pub(super) fn offset<S: Simd>(&self, [u, v]: [Float<S>; 2]) -> Vector<S> {
        let (a, b) = match self.shape {
            AreaShape::Square => (u * 2.0 - 1.0, v * 2.0 - 1.0),
            AreaShape::Circle => concentric_disc(u * 2.0 - 1.0, v * 2.0 - 1.0),
            AreaShape::Triangle => triangle(u, v),
        };
        Vector::affine(self.axes[0], a, self.axes[1], b, Vec3::ZERO)
    }
}

/// Shirley and Chiu's map, which takes nested squares to nested circles.
#[inline(always)]
fn concentric_disc<S: Simd>(a: Float<S>, b: Float<S>) -> (Float<S>, Float<S>) {
    let wide = a.abs().gt(b.abs());
    let (radius, other) = (wide.select(a, b), wide.select(b, a));
    let (sine, cosine) = ((other / radius).clamp(-1.0, 1.0) * FRAC_PI_4).small_sin_cos();
    (radius * wide.select(cosine, sine), radius * wide.select(sine, cosine))
}

/// Heitz's map, which slides the square's far corner onto its diagonal.
#[inline(always)]
fn triangle<S: Simd>(u: Float<S>, v: Float<S>) -> (Float<S>, Float<S>) {
    let slide = u.min(v) * 0.5;
    let (left, right) = (u - slide, v - slide);
    ((right - left) * HALF_ROOT_THREE, 1.0 - (left + right) * 1.5)
}
