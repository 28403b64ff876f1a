//! Tracing rays that all pass through one point: a camera's, or the shadow rays of a light that has no area.
//!
//! Seen from that point a ray is a point and a beam is a rectangle. A leaf's triangles are projected once for
//! the whole flock, and culling and testing them then cost a third of what they do for other rays.

mod leaf;
mod projected_packets;
mod projected_triangles;

use glam::{Mat3, Vec3};
use shaders_cpu::no_inline;
use shaders_cpu::simd::{LANES, Mask, SetBits, Simd};
use shaders_cpu::surface::{Quadric, Shape};

use super::blas::Blas;
use super::frustum::WORTH_A_BEAM;
use super::packet::{DominantAxis, RayHit16};
use super::packet_traversal::{Stack, Traversal, all_of};
use super::tracer::Tracer;
use crate::geometry::{Hits, Instance};
use leaf::LeafIntersector;
use projected_packets::{Pending, ProjectedPacket, ProjectedPacketGroup, SharedOrigin};
use projected_triangles::ProjectedTriangles;

impl Tracer<'_> {
    /// [`Self::nearest`] for rays that start at the eye.
    #[inline(always)]
    pub fn nearest_from_eye<S: Simd>(&self, simd: S, probes: &mut [RayHit16<S>]) {
        no_inline!(simd, SharedOriginTraversal::<S, true>::new(simd, self, Vec3::ZERO).trace(probes));
    }

    /// [`Self::block`] for rays that arrive at `light` at a distance of 1. They are traced back from there, so
    /// their origins must be off any surface by [`FAN_ROUNDING`] of their length.
    #[inline(always)]
    pub fn occluded_shared_origin<S: Simd>(&self, simd: S, light: Vec3, probes: &mut [RayHit16<S>]) {
        no_inline!(simd, SharedOriginTraversal::<S, false>::new(simd, self, light).trace(probes));
    }
}

/// A bound on the error of a ray that is traced from its far end, as a share of its length.
pub const FAN_ROUNDING: f32 = 16.0 * f32::EPSILON;

/// A leaf that this many packets enter is taken to have large triangles.
const LARGE: u32 = 10;

struct SharedOriginTraversal<'a, S: Simd, const NEAREST: bool> {
    simd: S,
    tracer: &'a Tracer<'a>,
    apex: Vec3,
    /// The direction of one ray. Those that are near enough to it all take its heading.
    lead: Vec3,
    /// These two are for the instance at hand.
    sheaf: ProjectedPacketGroup<S>,
    flat: ProjectedTriangles,
}

impl<'a, S: Simd, const NEAREST: bool> SharedOriginTraversal<'a, S, NEAREST> {
    /// Shadow rays point toward the apex.
    const OUTWARD: f32 = if NEAREST { 1.0 } else { -1.0 };
    /// They stop short of the apex and not of their origins, which are a little beyond their reach.
    const STRETCH: f32 = if NEAREST { 1.0 } else { 1.001 };

    #[inline(always)]
    fn new(simd: S, tracer: &'a Tracer<'a>, apex: Vec3) -> Self {
        Self {
            simd,
            tracer,
            apex,
            lead: Vec3::X,
            sheaf: ProjectedPacketGroup::new(),
            flat: ProjectedTriangles::default(),
        }
    }

    #[inline(always)]
    fn trace(&mut self, probes: &mut [RayHit16<S>]) {
        let simd = self.simd;
        let Tracer { tree: top, eye, exhaustive, .. } = *self.tracer;
        let Some(RayHit16 { rays, lanes, .. }) = probes.first() else { return };
        self.lead = rays.direction.lane(lanes.bits().trailing_zeros() as usize);
        let position = (eye + self.apex.as_dvec3() - top.center).as_vec3();
        let apex = SharedOrigin {
            position,
            turn: Mat3::IDENTITY * Self::OUTWARD,
            stretch: Self::STRETCH,
            extent: top.tree.extent,
        };
        let mut pending = Pending::default();
        let mut sheaf = ProjectedPacketGroup::new();
        let mut stack = Stack::new();
        for (index, probe) in probes.iter().enumerate() {
            pending.set(index, probe.lanes.bits());
        }
        for heading in DominantAxis::starting_with(apex.turn * self.lead) {
            if pending.is_empty() {
                break;
            } else if !sheaf.gather(simd, heading, &apex, probes, &mut pending) {
                continue;
            }
            let mut beams = sheaf.enclose(simd);
            let mut walk = Traversal::<S, NEAREST>::new(
                simd,
                &top.tree,
                heading,
                (!exhaustive).then_some(&beams),
                &mut stack,
            );
            let mut open = all_of(sheaf.spokes.len());
            while let Some((leaf, slot, mut reaching)) = walk.next((!exhaustive).then_some(&beams), open) {
                if !exhaustive {
                    reaching = sheaf.entering(&slot, reaching);
                }
                let (index, mesh) = &top.leaves[leaf.index];
                let instance = &self.tracer.instances[*index as usize];
                let mut entrants = Pending::default();
                for number in SetBits(if NEAREST || instance.casts_shadow { reaching } else { 0 }) {
                    let ProjectedPacket { lanes, probe, .. } = sheaf.spokes[number];
                    entrants.set(probe, (lanes & probes[probe].lanes).bits());
                }
                let changed = match (mesh, instance.model.shape()) {
                    _ if entrants.is_empty() => continue,
                    (Some(mesh), _) => {
                        no_inline!(simd, self.enter_mesh((*index, instance), mesh, probes, entrants))
                    }
                    (None, Shape::Quadric(round)) => {
                        self.enter_round((*index, instance), *round, probes, entrants)
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
                };
                for number in SetBits(if walk.is_finished() { 0 } else { reaching }) {
                    let ProjectedPacket { lanes, probe, .. } = sheaf.spokes[number];
                    if !NEAREST {
                        open ^= u16::from((lanes & probes[probe].lanes).none()) << number;
                    } else if changed >> probe & 1 == 1 {
                        sheaf.reach(number, probes[probe].hits.distance, &mut beams);
                    }
                }
            }
        }
    }

    /// Returns a bit for each probe that found something.
    #[inline(always)]
    fn enter_round(
        &self,
        (index, instance): (u32, &Instance),
        round: Quadric,
        probes: &mut [RayHit16<S>],
        entrants: Pending,
    ) -> u16 {
        let mut changed = 0;
        for (number, lanes) in entrants.iter() {
            let probe = &mut probes[number];
            let local = instance.model.transform.to_object(&probe.rays, self.tracer.eye);
            let (found, distance, primitive) =
                instance.cross_round(round, &local, probe.hits.distance, self.simd.mask(lanes));
            let hits = Hits {
                instance: self.simd.splat_int(index as i32),
                primitive,
                distance: distance * instance.depth_bias,
            };
            changed |= u16::from(Self::settle(probe, &hits, found)) << number;
        }
        changed
    }

    #[inline(always)]
    fn settle(probe: &mut RayHit16<S>, hits: &Hits<S>, found: Mask<S>) -> bool {
        if NEAREST {
            probe.hits.take_nearer(hits, found)
        } else {
            probe.lanes ^= found
        }
        found.any()
    }

    #[inline(always)]
    fn enter_mesh(
        &mut self,
        (index, instance): (u32, &Instance),
        mesh: &Blas,
        probes: &mut [RayHit16<S>],
        mut entrants: Pending,
    ) -> u16 {
        let simd = self.simd;
        let transform = &instance.model.transform;
        let mut changed = 0;
        let position =
            transform.object_from_world * transform.offset_of(self.tracer.eye + self.apex.as_dvec3());
        let apex = SharedOrigin {
            position,
            turn: transform.object_from_world * Self::OUTWARD,
            stretch: Self::STRETCH,
            extent: mesh.tree.extent,
        };
        for heading in DominantAxis::starting_with(apex.turn * self.lead) {
            if entrants.is_empty() {
                break;
            } else if !self.sheaf.gather(simd, heading, &apex, probes, &mut entrants) {
                continue;
            }
            self.walk(instance, mesh, probes);
            for ProjectedPacket { per_depth, inv_depth, primitive, probe, .. } in &self.sheaf.spokes {
                let distance =
                    if NEAREST { *per_depth / *inv_depth * instance.depth_bias } else { *inv_depth };
                let hits = Hits { instance: simd.splat_int(index as i32), primitive: *primitive, distance };
                changed |=
                    u16::from(Self::settle(&mut probes[*probe], &hits, primitive.lt(Hits::<S>::NOTHING)))
                        << probe;
            }
        }
        changed
    }

    /// Leaves in the spokes what they hit.
    #[inline(always)]
    fn walk(&mut self, instance: &Instance, mesh: &Blas, probes: &[RayHit16<S>]) {
        let simd = self.simd;
        let mut stack = Stack::new();
        let mut beams = None;
        if !self.tracer.exhaustive && mesh.triangles > WORTH_A_BEAM {
            beams = Some(self.sheaf.enclose(simd));
        }
        let mut walk =
            Traversal::<S, NEAREST>::new(simd, &mesh.tree, self.sheaf.heading, beams.as_ref(), &mut stack);
        let mut open = all_of(self.sheaf.spokes.len());
        while let Some((leaf, slot, mut reaching)) = walk.next(beams.as_ref(), open) {
            if beams.is_some() {
                reaching = self.sheaf.entering(&slot, reaching);
            }
            if reaching == 0 {
                continue;
            }
            let block = &mesh.blocks[leaf.index];
            self.flat.project(simd, block, &self.sheaf);
            // Culling for all the spokes first keeps branches out of it.
            let mut candidates = [leaf.items; LANES];
            let mut worth_testing = reaching;
            if beams.is_some() {
                let is_large = reaching.count_ones() >= LARGE || self.flat.unbounded & leaf.items != 0;
                if is_large {
                    self.flat.find_edges(simd);
                }
                for index in SetBits(reaching) {
                    candidates[index] &= self.flat.touched(simd, &self.sheaf, index);
                    if is_large {
                        candidates[index] &= self.flat.overlapped(simd, &self.sheaf, index);
                    }
                    worth_testing ^= u16::from(candidates[index] == 0) << index;
                }
            }
            for index in SetBits(worth_testing) {
                let spokes = &mut self.sheaf.spokes[index];
                let picked = candidates[index];
                let trial = LeafIntersector {
                    tracer: self.tracer,
                    instance,
                    block,
                    flat: &self.flat,
                    probe: &probes[spokes.probe],
                };
                let mut found = trial.run::<NEAREST, true>(picked & !self.flat.unbounded, spokes);
                if picked & self.flat.unbounded != 0 {
                    found |= trial.run::<NEAREST, false>(picked & self.flat.unbounded, spokes);
                }
                if !NEAREST {
                    found.assign(&mut spokes.primitive, simd.splat_int(0));
                    spokes.lanes &= !found;
                    open ^= u16::from(spokes.lanes.none()) << index;
                    if found.any() && spokes.lanes.any() {
                        self.sheaf.frame(index);
                    }
                } else if let Some(beams) = &mut beams {
                    self.sheaf.shorten(index, beams);
                }
            }
            if open == 0 {
                break;
            }
        }
    }
}
