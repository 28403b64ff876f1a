//! What a surface needs beyond its colour, if it isn't Lambert's.

use crate::material::PbrParams;
use crate::simd::{Float, Mask, Simd, Vector};

/// The finish at sixteen shading points.
#[derive(Clone, Copy)]
pub struct BsdfParams<S: Simd> {
    /// The unit vector back along the ray.
    pub view: Vector<S>,
    /// Where rays that go through the surface start.
    pub transmission_origin: Vector<S>,
    pub(crate) metallic: Float<S>,
    pub(crate) roughness: Float<S>,
    pub(crate) specular: Float<S>,
    pub(crate) transmission: Float<S>,
    /// The index of refraction of the far side over that of the near one.
    pub(crate) eta: Float<S>,
}

impl<S: Simd> BsdfParams<S> {
    /// A Lambert surface, seen along `direction`.
    #[inline(always)]
    pub fn matte(direction: Vector<S>) -> Self {
        let zero = direction.simd().splat(0.0);
        let one = direction.simd().splat(1.0);
        Self {
            view: -direction.normalized(),
            transmission_origin: direction,
            metallic: zero,
            roughness: one,
            specular: zero,
            transmission: zero,
            eta: one + 0.5,
        }
    }

    /// Gives some lanes a finish. Those of `inside` see the surface from within.
    #[inline(always)]
    pub fn apply(&mut self, pbr: &PbrParams, lanes: Mask<S>, inside: Mask<S>) {
        // At exactly 1 there is no half vector for a refraction.
        let simd = lanes.simd();
        let ior = pbr.ior.max(1.001);
        lanes.assign(&mut self.metallic, simd.splat(pbr.metallic));
        lanes.assign(&mut self.roughness, simd.splat(pbr.roughness));
        lanes.assign(&mut self.specular, simd.splat(pbr.specular));
        lanes.assign(&mut self.transmission, simd.splat(pbr.transmission));
        lanes.assign(
            &mut self.eta,
            inside.select(simd.splat(if pbr.transmission > 0.0 { 1.0 / ior } else { ior }), simd.splat(ior)),
        );
    }

    /// The lanes that let light through.
    #[inline(always)]
    pub fn is_transmissive(&self) -> Mask<S> {
        self.transmission.gt(0.0)
    }
}
