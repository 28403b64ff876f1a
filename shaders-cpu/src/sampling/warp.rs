//! Warps from the unit square to other domains. All preserve stratification.

use std::f32::consts::FRAC_PI_4;

use crate::simd::{Float, Simd, Vector};

/// Uniform points on the unit disc, by Shirley and Chiu's concentric mapping.
#[inline(always)]
pub fn disc<S: Simd>([u, v]: [Float<S>; 2]) -> [Float<S>; 2] {
    let a = u * 2.0 - 1.0;
    let b = v * 2.0 - 1.0;
    let is_x_major = a.abs().gt(b.abs());
    let radius = is_x_major.select(a, b);
    let other = is_x_major.select(b, a);
    let (sine, cosine) = ((other / radius).clamp(-1.0, 1.0) * FRAC_PI_4).small_sin_cos();
    [radius * is_x_major.select(cosine, sine), radius * is_x_major.select(sine, cosine)]
}

/// Uniform points on a triangle as two barycentric coordinates, by Heitz's low-distortion mapping.
#[inline(always)]
pub fn triangle<S: Simd>([u, v]: [Float<S>; 2]) -> [Float<S>; 2] {
    let shift = u.min(v) * 0.5;
    [u - shift, v - shift]
}

/// Uniform directions on the spherical cap `z >= 1 - height`.
#[inline(always)]
pub fn cap<S: Simd>(square: [Float<S>; 2], height: Float<S>) -> Vector<S> {
    let [x, y] = disc(square);
    let drop = (x * x + y * y) * height;
    let scale = (height * (2.0 - drop)).max(0.0).sqrt();
    Vector::new(x * scale, y * scale, 1.0 - drop)
}

/// Cosine-weighted directions on the hemisphere around +Z.
#[inline(always)]
pub fn cosine<S: Simd>(square: [Float<S>; 2]) -> Vector<S> {
    let [x, y] = disc(square);
    Vector::new(x, y, (1.0 - x * x - y * y).max(1e-8).sqrt())
}

/// An orthonormal basis (Duff et al. 2017).
#[derive(Clone, Copy)]
pub struct Basis<S: Simd>([Vector<S>; 3]);

impl<S: Simd> Basis<S> {
    /// A basis whose z axis is the given unit vector.
    #[inline(always)]
    pub fn around(z: Vector<S>) -> Self {
        let sign = z.simd().splat(1.0).times_sign(z.z);
        let scale = -1.0 / (sign + z.z);
        let skew = z.x * z.y * scale;
        let first = Vector::new(1.0 + sign * z.x * z.x * scale, sign * skew, -sign * z.x);
        Self([first, Vector::new(skew, sign + z.y * z.y * scale, -z.y), z])
    }

    /// Converts a vector from world space to this basis.
    #[inline(always)]
    pub fn to_local(&self, world: Vector<S>) -> Vector<S> {
        Vector::new(world.dot(self.0[0]), world.dot(self.0[1]), world.dot(self.0[2]))
    }

    /// Converts a vector from this basis to world space.
    #[inline(always)]
    pub fn to_world(&self, local: Vector<S>) -> Vector<S> {
        self.0[0] * local.x + self.0[1] * local.y + self.0[2] * local.z
    }
}
