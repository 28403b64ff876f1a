//! Computes the surface interactions for a packet's hits.

use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::Simd;
use shaders_cpu::surface::{BsdfParams, ShadingContext, SurfaceInteraction, UniformTriangle};

use crate::geometry::{Hits, Instance};

/// Entries in the cache of uniform triangles. Nearby triangles have nearby indices, so they seldom collide.
const CACHE_SIZE: usize = 8;

pub struct Surfaces<'a> {
    instances: &'a [Instance],
    pub shading: ShadingContext,
    /// A direct-mapped cache, keyed by instance and primitive index.
    cache: [([i32; 2], Option<UniformTriangle>); CACHE_SIZE],
}

impl<'a> Surfaces<'a> {
    pub fn new(instances: &'a [Instance], shading: ShadingContext) -> Self {
        Self { instances, shading, cache: [([-1; 2], None); CACHE_SIZE] }
    }

    /// Fills `surface` and `bsdf_params`. At least one lane must have a hit; lanes that missed are unspecified.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        rays: &Rays<S>,
        hits: &Hits<S>,
        surface: &mut SurfaceInteraction<S>,
        bsdf_params: &mut Option<BsdfParams<S>>,
    ) {
        *bsdf_params = None;
        let simd = hits.distance.simd();
        let key @ [instance, primitive] = [hits.instance.to_array()[0], hits.primitive.to_array()[0]];
        if (hits.instance.eq(instance) & hits.primitive.eq(primitive)).all() {
            let object = &self.instances[instance as usize].object;
            let (cached_key, triangle) =
                &mut self.cache[(instance as usize * 3 + primitive as usize) % CACHE_SIZE];
            if *cached_key != key {
                *cached_key = key;
                *triangle = no_inline!(simd, object.uniform_triangle(simd, &self.shading, primitive as u32));
            }
            if let Some(triangle) = triangle {
                return no_inline!(simd, object.uniform_surface(triangle, &self.shading, rays, surface));
            }
        }
        no_inline!(simd, {
            let mut remaining = hits.found();
            let mut is_first = true;
            while remaining.any() {
                let index = hits.instance.first(remaining);
                let own = hits.instance.eq(index);
                let found = self.instances[index as usize].object.surface(
                    &self.shading,
                    rays,
                    hits.primitive,
                    own,
                    bsdf_params,
                );
                if is_first {
                    *surface = found
                } else {
                    surface.merge(own, &found)
                }
                remaining ^= own;
                is_first = false;
            }
        });
    }
}
