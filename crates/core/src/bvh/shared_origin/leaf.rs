//! The innermost loop: spokes against the triangles that culling has left.

use shaders_cpu::no_inline;
use shaders_cpu::simd::{Mask, SetBits, Simd};

use super::projected_packets::ProjectedPacket;
use super::projected_triangles::ProjectedTriangles;
use crate::bvh::{RayHit16, Tracer};
use crate::geometry::{Instance, TriangleBlock};

/// The test of one probe's spokes against a block.
pub struct LeafIntersector<'a, S: Simd> {
    pub tracer: &'a Tracer<'a>,
    pub instance: &'a Instance,
    pub block: &'a TriangleBlock,
    pub flat: &'a ProjectedTriangles,
    pub probe: &'a RayHit16<S>,
}

impl<S: Simd> LeafIntersector<'_, S> {
    /// The lanes that hit one of the `picked` triangles.
    #[inline(always)]
    pub fn run<const NEAREST: bool, const BOUNDED: bool>(
        &self,
        picked: u16,
        spokes: &mut ProjectedPacket<S>,
    ) -> Mask<S> {
        let simd = spokes.lanes.simd();
        // A shadow ray's far end is at a distance of 1 from the apex, and its reach stops short of the apex.
        let closest = spokes.per_depth / (1.0 - self.probe.hits.distance);
        let mut found = simd.mask(0);
        for index in SetBits(picked) {
            let (inside, inv_depth) = self.flat.intersect::<S, BOUNDED>(index, spokes);
            let primitive = self.block.primitives.0[index];
            let mut hit = inside
                & match NEAREST {
                    true => {
                        inv_depth.gt(spokes.inv_depth)
                            | inv_depth.eq(spokes.inv_depth) & spokes.primitive.gt(primitive as i32)
                    }
                    false => inv_depth.gt(spokes.per_depth) & inv_depth.lt(closest),
                };
            if self.instance.model.is_alpha_masked() && hit.any() {
                hit = self.solid(primitive, hit);
            }
            if NEAREST {
                hit.assign(&mut spokes.inv_depth, inv_depth);
                hit.assign(&mut spokes.primitive, simd.splat_int(primitive as i32));
            }
            found |= hit;
        }
        found
    }

    #[cold]
    #[inline(never)]
    fn solid(&self, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        let transform = &self.instance.model.transform;
        no_inline!(
            lanes.simd(),
            self.instance.solid(&transform.to_object(&self.probe.rays, self.tracer.eye), primitive, lanes)
        )
    }
}
