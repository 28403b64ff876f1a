//! Running the surface stage on a packet's hits.

use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::Simd;
use shaders_cpu::surface::{BsdfParams, ShadingContext, SurfaceInteraction, UniformTriangle};

use crate::geometry::{Hits, Instance};

/// How many facets are remembered. Neighbouring triangles have neighbouring numbers, so they seldom collide.
const REMEMBERED: usize = 8;

pub struct Surfaces<'a> {
    instances: &'a [Instance],
    pub viewpoint: ShadingContext,
    /// By a hash of the instance and the primitive, which are kept with it.
    facets: [([i32; 2], Option<UniformTriangle>); REMEMBERED],
}

impl<'a> Surfaces<'a> {
    pub fn new(instances: &'a [Instance], viewpoint: ShadingContext) -> Self {
        Self { instances, viewpoint, facets: [([-1; 2], None); REMEMBERED] }
    }

    /// The packet must have hit something. Lanes that didn't get garbage.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        rays: &Rays<S>,
        hits: &Hits<S>,
        surface: &mut SurfaceInteraction<S>,
        coat: &mut Option<BsdfParams<S>>,
    ) {
        *coat = None;
        let simd = hits.distance.simd();
        let key @ [instance, primitive] = [hits.instance.to_array()[0], hits.primitive.to_array()[0]];
        if (hits.instance.eq(instance) & hits.primitive.eq(primitive)).all() {
            let model = &self.instances[instance as usize].model;
            let (known, facet) = &mut self.facets[(instance as usize * 3 + primitive as usize) % REMEMBERED];
            if *known != key {
                *known = key;
                *facet = no_inline!(simd, model.facet(simd, &self.viewpoint, primitive as u32));
            }
            if let Some(facet) = facet {
                return no_inline!(simd, model.flat_surface(facet, &self.viewpoint, rays, surface));
            }
        }
        no_inline!(simd, {
            let mut remaining = hits.found();
            let mut is_first = true;
            while remaining.any() {
                let index = hits.instance.first(remaining);
                let own = hits.instance.eq(index);
                let found = self.instances[index as usize].model.surface(
                    &self.viewpoint,
                    rays,
                    hits.primitive,
                    own,
                    coat,
                );
                if is_first {
                    *surface = found
                } else {
                    surface.merge(own, &found)
                }
                remaining = remaining ^ own;
                is_first = false;
            }
        });
    }
}
