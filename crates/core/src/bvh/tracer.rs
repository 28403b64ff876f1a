//! The queries that integrators make. Each takes up to sixteen probes, which should be neighbours.

use glam::DVec3;
use shaders_cpu::no_inline;
use shaders_cpu::simd::{Mask, SetBits, Simd};
use shaders_cpu::surface::Shape;

use super::frustum::{Frusta, WORTH_A_BEAM};
use super::packet::{DominantAxes, PacketGroup, RayHit16};
use super::packet_traversal::{Stack, Traversal, all_of};
use super::tlas::Tlas;
use crate::geometry::{Hits, Instance};

/// An instance that is in the way of some shadow rays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TranslucentHit {
    pub instance: u32,
    pub probe: usize,
    pub lanes: u16,
}

#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    pub(super) tree: &'a Tlas,
    pub(super) instances: &'a [Instance],
    /// What the rays are relative to.
    pub(super) eye: DVec3,
    /// Whether to test every ray against everything.
    pub(super) exhaustive: bool,
}

impl Tracer<'_> {
    /// Gives each probe the first thing that its rays hit.
    pub fn nearest<S: Simd>(&self, simd: S, probes: &mut [RayHit16<S>]) {
        no_inline!(simd, self.hit_instances(simd, probes, None));
    }

    /// Adds to each probe's layers the first hit on every instance that comes before the hits that it has.
    pub fn layers<S: Simd>(&self, simd: S, probes: &mut [RayHit16<S>], layers: &mut [Vec<Hits<S>>]) {
        no_inline!(simd, self.hit_instances(simd, probes, Some(layers)));
    }

    /// Takes from each probe the lanes that are blocked within reach by something that casts a shadow.
    pub fn block<S: Simd>(&self, simd: S, probes: &mut [RayHit16<S>]) {
        no_inline!(simd, self.cross_instances(simd, probes, None));
    }

    /// Adds to `crossings` everything that casts a shadow on the probes.
    pub fn cross<S: Simd>(&self, simd: S, probes: &mut [RayHit16<S>], crossings: &mut Vec<TranslucentHit>) {
        no_inline!(simd, self.cross_instances(simd, probes, Some(crossings)));
    }

    #[inline(always)]
    fn hit_instances<S: Simd>(
        &self,
        simd: S,
        probes: &mut [RayHit16<S>],
        mut layers: Option<&mut [Vec<Hits<S>>]>,
    ) {
        self.walk::<S, true>(
            simd,
            probes,
            #[inline(always)]
            |instance, number, probe, local, _| {
                let distance = local.hits.distance * self.instances[instance as usize].depth_bias;
                let hits = Hits { instance: simd.splat_int(instance as i32), distance, ..local.hits };
                let nearer = local.hits.primitive.lt(Hits::<S>::NOTHING) & hits.is_before(&probe.hits);
                match &mut layers {
                    Some(_) if nearer.none() => {}
                    Some(layers) => layers[number]
                        .push(Hits { instance: nearer.select(hits.instance, local.hits.instance), ..hits }),
                    None => probe.hits.take_nearer(&hits, nearer),
                }
            },
        );
    }

    #[inline(always)]
    fn cross_instances<S: Simd>(
        &self,
        simd: S,
        probes: &mut [RayHit16<S>],
        mut crossings: Option<&mut Vec<TranslucentHit>>,
    ) {
        self.walk::<S, false>(
            simd,
            probes,
            #[inline(always)]
            |instance, number, probe, local, entered| {
                let blocked = entered ^ local.lanes;
                match &mut crossings {
                    Some(crossings) if blocked.any() => {
                        crossings.push(TranslucentHit { instance, probe: number, lanes: blocked.bits() })
                    }
                    _ => probe.lanes ^= blocked,
                }
            },
        );
    }

    /// Sends the probes into each instance that they enter. `report` is then given the instance, a probe's
    /// number, that probe, its twin in the instance's space, and the lanes that went in.
    #[inline(always)]
    fn walk<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        probes: &mut [RayHit16<S>],
        mut report: impl FnMut(u32, usize, &mut RayHit16<S>, &RayHit16<S>, Mask<S>),
    ) {
        let Tlas { tree, center, leaves, .. } = self.tree;
        let mut headings = DominantAxes::new();
        let mut bundles = PacketGroup::new();
        let mut stack = Stack::new();
        let mut locals = PacketGroup::new();
        let mut entrants = PacketGroup::new();
        headings.sort(probes);
        while let Some(heading) =
            headings.take(probes, (self.eye - *center).as_vec3(), tree.extent, &mut bundles)
        {
            let mut beams = None;
            if !self.exhaustive && leaves.len() > WORTH_A_BEAM {
                beams = Some(Frusta::around(simd, &bundles, probes, heading, tree.extent));
            }
            let mut walk = Traversal::<S, NEAREST>::new(simd, tree, heading, beams.as_ref(), &mut stack);
            let mut open = all_of(bundles.len());
            while let Some((leaf, slot, reaching)) = walk.next(beams.as_ref(), open) {
                let (index, mesh) = &leaves[leaf.index];
                let instance = &self.instances[*index as usize];
                locals.clear();
                entrants.clear();
                for number in SetBits(if NEAREST || instance.casts_shadow { reaching } else { 0 }) {
                    let bundle = &bundles[number];
                    let probe = &probes[bundles[number].probe];
                    let lanes = probe.lanes
                        & if self.exhaustive {
                            bundle.lanes
                        } else {
                            bundle.enters(&slot, probe.hits.distance)
                        };
                    if lanes.any() {
                        locals.push(RayHit16 {
                            rays: instance.model.transform.to_object(&probe.rays, self.eye),
                            lanes,
                            hits: Hits::none(probe.hits.distance),
                        });
                        entrants.push((number, lanes));
                    }
                }
                match (mesh, instance.model.shape()) {
                    _ if locals.is_empty() => continue,
                    (Some(mesh), _) if NEAREST => mesh.nearest(simd, instance, &mut locals, self.exhaustive),
                    (Some(mesh), _) => mesh.block(simd, instance, &mut locals, self.exhaustive),
                    (None, Shape::Quadric(round)) => {
                        for local in &mut locals {
                            let (found, distance, primitive) =
                                instance.cross_round(*round, &local.rays, local.hits.distance, local.lanes);
                            local.lanes = local.lanes ^ found;
                            local.hits.distance = distance;
                            found.assign(&mut local.hits.primitive, primitive);
                        }
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
                }
                for (entrant, local) in locals.iter().enumerate() {
                    let (number, entered) = entrants[entrant];
                    let bundle = &bundles[number];
                    let probe = &mut probes[bundle.probe];
                    report(*index, bundle.probe, probe, local, entered);
                    open ^= u16::from((bundle.lanes & probe.lanes).none()) << number;
                    if let (true, Some(beams)) = (NEAREST, &mut beams) {
                        beams.shorten(number, bundle, probe.hits.distance);
                    }
                }
            }
        }
    }
}
