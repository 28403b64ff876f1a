//! The innermost loop: spokes against the triangles that culling has left.

use shaders_cpu::lanes::{Mask, SetBits, Simd};
use shaders_cpu::outlined;

use super::flat::FlatBlock;
use super::sheaf::Spokes;
use crate::bvh::{Probe, Tracer};
use crate::scene::{Instance, TriangleBlock};

/// The test of one probe's spokes against a block.
pub struct Trial<'a, S: Simd> {
    pub tracer: &'a Tracer<'a>,
    pub instance: &'a Instance,
    pub block: &'a TriangleBlock,
    pub flat: &'a FlatBlock,
    pub probe: &'a Probe<S>,
}

impl<S: Simd> Trial<'_, S> {
    /// The lanes that hit one of the `picked` triangles.
    #[inline(always)]
    pub fn run<const NEAREST: bool, const BOUNDED: bool>(
        &self,
        picked: u16,
        spokes: &mut Spokes<S>,
    ) -> Mask<S> {
        let simd = spokes.lanes.simd();
        // A shadow ray's far end is at a distance of 1 from the apex, and its reach stops short of the apex.
        let closest = spokes.per_depth / (1.0 - self.probe.hits.distance);
        let mut found = simd.mask(0);
        for index in SetBits(picked) {
            let (inside, nearness) = self.flat.intersect::<S, BOUNDED>(index, spokes);
            let primitive = self.block.primitives.0[index];
            let mut hit = inside
                & match NEAREST {
                    true => {
                        nearness.gt(spokes.nearness)
                            | nearness.eq(spokes.nearness) & spokes.primitive.gt(primitive as i32)
                    }
                    false => nearness.gt(spokes.per_depth) & nearness.lt(closest),
                };
            if self.instance.model.has_holes() && hit.any() {
                hit = self.solid(primitive, hit);
            }
            if NEAREST {
                hit.assign(&mut spokes.nearness, nearness);
                hit.assign(&mut spokes.primitive, simd.splat_int(primitive as i32));
            }
            found |= hit;
        }
        found
    }

    #[cold]
    #[inline(never)]
    fn solid(&self, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        let placement = &self.instance.model.placement;
        outlined!(
            lanes.simd(),
            self.instance.solid(&placement.localize(&self.probe.rays, self.tracer.eye), primitive, lanes)
        )
    }
}
