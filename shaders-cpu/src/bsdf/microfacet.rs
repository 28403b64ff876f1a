//! The GGX distribution of facets, and Fresnel's equations.

use std::f32::consts::PI;

use crate::sampling::warp::{self, Basis};
use crate::simd::{Float, Simd, Vector};

/// A surface of mirror facets whose slopes are about `alpha`.
#[derive(Clone, Copy)]
pub struct Ggx<S: Simd> {
    pub alpha: Float<S>,
}

impl<S: Simd> Ggx<S> {
    /// How densely facets face `facet`. The sine is taken from a cross product, which keeps a narrow peak precise.
    #[inline(always)]
    pub fn density(self, normal: Vector<S>, facet: Vector<S>) -> Float<S> {
        let square = self.alpha * self.alpha;
        let across = normal.cross(facet);
        let up = normal.dot(facet);
        let spread = across.dot(across) + square * up * up;
        square / (spread * spread * PI)
    }

    /// Smith's share of facets that are seen from a direction at this cosine, over that cosine.
    #[inline(always)]
    pub fn smith_g1_over_cos(self, cosine: Float<S>) -> Float<S> {
        let square = self.alpha * self.alpha;
        2.0 / (cosine + (square + (1.0 - square) * cosine * cosine).sqrt())
    }

    /// A facet, as likely as it is large when seen along `view` (Dupuy and Benyoub 2023).
    #[inline(always)]
    pub fn visible_facet(self, basis: &Basis<S>, view: Vector<S>, random: [Float<S>; 2]) -> Vector<S> {
        let stretch = Vector::new(self.alpha, self.alpha, view.simd().splat(1.0));
        let view = (basis.enter(view) * stretch).normalized();
        basis.leave(((warp::cap(random, view.z + 1.0) + view) * stretch).normalized())
    }
}

/// Light that meets a clear boundary.
pub struct FresnelDielectric<S: Simd> {
    /// The share that is reflected.
    pub reflected: Float<S>,
    /// The cosine on the far side; 0 if nothing gets there.
    cosine: Float<S>,
}

impl<S: Simd> FresnelDielectric<S> {
    /// `specular` scales the reflection, unless it is total.
    #[inline(always)]
    pub fn new(cosine: Float<S>, eta: Float<S>, specular: Float<S>) -> Self {
        let far = (1.0 - (1.0 - cosine * cosine) / (eta * eta)).max(0.0).sqrt();
        let across = (cosine - eta * far) / (cosine + eta * far);
        let along = (eta * cosine - far) / (eta * cosine + far);
        let partial = ((across * across + along * along) * 0.5).min(1.0) * specular;
        Self { reflected: far.gt(0.0).select(partial, cosine.simd().splat(1.0)), cosine: far }
    }

    #[inline(always)]
    pub fn refract(&self, view: Vector<S>, normal: Vector<S>, eta: Float<S>) -> Vector<S> {
        (normal * view.dot(normal) - view) * (1.0 / eta) - normal * self.cosine
    }
}

#[inline(always)]
pub fn reflect<S: Simd>(view: Vector<S>, normal: Vector<S>) -> Vector<S> {
    normal * (view.dot(normal) * 2.0) - view
}

/// Schlick's reflectance of a metal of this colour.
#[inline(always)]
pub fn metal<S: Simd>(color: Vector<S>, cosine: Float<S>) -> Vector<S> {
    let grazing = (1.0 - cosine).clamp(0.0, 1.0);
    let whitening = grazing * grazing * grazing * grazing * grazing;
    color * (1.0 - whitening) + whitening
}
