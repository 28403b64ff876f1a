//! Per-lane parameters of the BSDF, for surfaces that aren't Lambertian.

use crate::material::PbrParams;
use crate::simd::{Float, Mask, Simd, Vector};

/// The [`PbrParams`] and viewing geometry of sixteen shading points.
#[derive(Clone, Copy)]
pub struct BsdfParams<S: Simd> {
    /// The unit direction toward the viewer (pbrt's `wo`).
    pub(crate) view: Vector<S>,
    /// The origin for transmitted rays, offset to the far side of the surface.
    pub(crate) transmission_origin: Vector<S>,
    pub(crate) metallic: Float<S>,
    pub(crate) roughness: Float<S>,
    pub(crate) specular: Float<S>,
    pub(crate) transmission: Float<S>,
    /// The relative index of refraction: the far side's over the viewer's side's.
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

    /// Sets the parameters of `lanes`. `inside` marks the lanes whose rays hit a back face.
    #[inline(always)]
    pub fn apply(&mut self, pbr: &PbrParams, lanes: Mask<S>, inside: Mask<S>) {
        // At an IOR of exactly 1, the half vector of a refraction is undefined.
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

    /// The lanes that have a transmission lobe.
    #[inline(always)]
    pub fn is_transmissive(&self) -> Mask<S> {
        self.transmission.gt(0.0)
    }
}
