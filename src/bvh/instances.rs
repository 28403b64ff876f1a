//! The upper level: a tree over instances, and the queries that integrators make of it.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use shaders_cpu::lanes::{Float, Int, Mask, Simd};
use shaders_cpu::outlined;
use shaders_cpu::ray::Rays;
use shaders_cpu::surface::Shape;

use super::beam::{Beam, Bundle};
use super::build::{Leaves, build};
use super::mesh::{MeshTree, Query};
use super::split::Item;
use super::tree::{Aabb, Tree};
use super::walk::{Culling, Stack, Walk};
use crate::base::bounds::Bounds;
use crate::scene::{Hits, Instance, MeshCache};

#[derive(Debug)]
pub struct InstanceTree {
    instances: Arc<[Instance]>,
    /// Its boxes are relative to `center`.
    tree: Tree,
    center: DVec3,
    /// For each leaf, the index of its instance, and that instance's own tree unless it is round.
    leaves: Vec<(u32, Option<Arc<MeshTree>>)>,
}

/// A beam costs about as much as testing this many boxes.
const WORTH_A_BEAM: usize = 6;

impl InstanceTree {
    /// The tree over those of `instances` that `include` picks, if it picks any.
    pub fn build(
        instances: &Arc<[Instance]>,
        include: impl Fn(&Instance) -> bool,
        cache: &mut MeshCache<MeshTree>,
    ) -> Option<Self> {
        let picked: Vec<usize> = (0..instances.len()).filter(|&index| include(&instances[index])).collect();
        let meshes = cache.for_each_of(picked.iter().map(|&index| &instances[index]), MeshTree::build);
        let enclose = |(&index, mesh): (&usize, &Option<Arc<MeshTree>>)| match mesh {
            Some(mesh) => {
                mesh.outline().map(|part| instances[index].place(part)).fold(Bounds::EMPTY, Bounds::union)
            }
            None => instances[index].loose_bounds(),
        };
        let bounds: Vec<Bounds> = picked.par_iter().zip(&meshes).with_min_len(1024).map(enclose).collect();
        let center = bounds.iter().copied().reduce(Bounds::union)?.center();

        let relative = |Bounds { min, max }: Bounds| Aabb {
            min: (min - center).as_vec3a(),
            max: (max - center).as_vec3a(),
        };
        let mut items: Vec<Item> =
            bounds.into_iter().enumerate().map(|(id, bounds)| Item::new(relative(bounds), id)).collect();
        let (tree, ranges) = build(&mut items, Leaves::Single);
        let ids = ranges.into_iter().map(|range| items[range.start].id() as usize);
        let leaves = ids.map(|id| (picked[id] as u32, meshes[id].clone())).collect();
        Some(Self { instances: instances.clone(), tree, center, leaves })
    }

    /// For queries whose rays are relative to `eye`.
    pub fn tracer(&self, eye: DVec3, exhaustive: bool) -> Tracer<'_> {
        Tracer { tree: self, eye, culling: if exhaustive { Culling::Off } else { Culling::On } }
    }
}

#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    tree: &'a InstanceTree,
    eye: DVec3,
    culling: Culling,
}

impl Tracer<'_> {
    /// The first thing that each ray of `lanes` hits.
    pub fn nearest<S: Simd>(&self, rays: &Rays<S>, lanes: Mask<S>) -> Hits<S> {
        outlined!(lanes.simd(), {
            let mut best = Hits::none(lanes.simd().splat(f32::MAX));
            let (centered, mut remaining) = (self.centered(rays), lanes);
            while let Some(bundle) = Bundle::take(&centered, &mut remaining) {
                let (beam, mut stack) = (self.beam(&bundle, best.distance), Stack::new());
                let mut walk =
                    Walk::<S, true>::new(&self.tree.tree, &bundle, beam.as_ref(), self.culling, &mut stack);
                while let Some((leaf, lanes)) = walk.next(bundle.lanes, best.distance) {
                    let (found, hits) = self.nearest_on(leaf.index, rays, best.distance, lanes);
                    let nearer = found & hits.is_before(&best);
                    nearer.assign(&mut best.instance, hits.instance);
                    nearer.assign(&mut best.primitive, hits.primitive);
                    nearer.assign(&mut best.distance, hits.distance);
                }
            }
            best
        })
    }

    /// Adds to `layers` the first hit on each instance that comes before what `behind` holds.
    pub fn layers<S: Simd>(
        &self,
        rays: &Rays<S>,
        behind: &Hits<S>,
        lanes: Mask<S>,
        layers: &mut Vec<Hits<S>>,
    ) {
        outlined!(lanes.simd(), {
            let (centered, mut remaining) = (self.centered(rays), lanes);
            while let Some(bundle) = Bundle::take(&centered, &mut remaining) {
                let (beam, mut stack) = (self.beam(&bundle, behind.distance), Stack::new());
                let mut walk =
                    Walk::<S, false>::new(&self.tree.tree, &bundle, beam.as_ref(), self.culling, &mut stack);
                while let Some((leaf, lanes)) = walk.next(bundle.lanes, behind.distance) {
                    let (found, hits) = self.nearest_on(leaf.index, rays, behind.distance, lanes);
                    let seen = found & hits.is_before(behind);
                    if seen.any() {
                        layers.push(Hits {
                            instance: seen.select(hits.instance, Hits::none(hits.distance).instance),
                            ..hits
                        });
                    }
                }
            }
        })
    }

    /// The rays of `lanes` that hit something that casts a shadow within `reach`.
    #[inline(always)]
    pub fn blocked<S: Simd>(&self, rays: &Rays<S>, reach: f32, lanes: Mask<S>) -> Mask<S> {
        self.shadow_walk(rays, reach, lanes, None)
    }

    /// Adds to `crossed` each instance that casts a shadow on some rays, with those rays.
    #[inline(always)]
    pub fn crossed<S: Simd>(
        &self,
        rays: &Rays<S>,
        reach: f32,
        lanes: Mask<S>,
        crossed: &mut Vec<(u32, u16)>,
    ) {
        self.shadow_walk(rays, reach, lanes, Some(crossed));
    }

    /// With `crossed`, blockers are noted there and rays go on through them.
    fn shadow_walk<S: Simd>(
        &self,
        rays: &Rays<S>,
        reach: f32,
        lanes: Mask<S>,
        mut crossed: Option<&mut Vec<(u32, u16)>>,
    ) -> Mask<S> {
        let simd = lanes.simd();
        outlined!(simd, {
            let reach = simd.splat(reach);
            let (centered, mut remaining, mut open) = (self.centered(rays), lanes, lanes);
            while let Some(bundle) = Bundle::take(&centered, &mut remaining) {
                let (beam, mut stack) = (self.beam(&bundle, reach), Stack::new());
                let mut walk =
                    Walk::<S, false>::new(&self.tree.tree, &bundle, beam.as_ref(), self.culling, &mut stack);
                while let Some((leaf, lanes)) = walk.next(bundle.lanes & open, reach) {
                    let blocked = self.blocked_by(leaf.index, rays, reach, lanes);
                    match &mut crossed {
                        Some(crossed) if blocked.any() => {
                            crossed.push((self.tree.leaves[leaf.index].0, blocked.bits()))
                        }
                        _ => open ^= blocked,
                    }
                    if (bundle.lanes & open).none() {
                        break;
                    }
                }
            }
            lanes ^ open
        })
    }

    #[inline(always)]
    fn nearest_on<S: Simd>(
        &self,
        leaf: usize,
        rays: &Rays<S>,
        reach: Float<S>,
        lanes: Mask<S>,
    ) -> (Mask<S>, Hits<S>) {
        let simd = lanes.simd();
        let (index, mesh) = &self.tree.leaves[leaf];
        let instance = &self.tree.instances[*index as usize];
        let (found, distance, primitive): (Mask<S>, Float<S>, Int<S>) = outlined!(simd, {
            let query = self.query(instance, rays, reach, lanes);
            match (mesh, instance.model.shape()) {
                (Some(mesh), _) => mesh.nearest(&query),
                (None, Shape::Round(round)) => instance.cross_round(*round, &query.rays, reach, lanes),
                (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
            }
        });
        (
            found,
            Hits {
                instance: simd.splat_int(*index as i32),
                primitive,
                distance: distance * instance.handicap,
            },
        )
    }

    #[inline(always)]
    fn blocked_by<S: Simd>(&self, leaf: usize, rays: &Rays<S>, reach: Float<S>, lanes: Mask<S>) -> Mask<S> {
        let (index, mesh) = &self.tree.leaves[leaf];
        let instance = &self.tree.instances[*index as usize];
        if !instance.casts_shadow {
            return lanes.simd().mask(0);
        }
        outlined!(lanes.simd(), {
            let query = self.query(instance, rays, reach, lanes);
            match (mesh, instance.model.shape()) {
                (Some(mesh), _) => mesh.blocks(&query),
                (None, Shape::Round(round)) => instance.cross_round(*round, &query.rays, reach, lanes).0,
                (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
            }
        })
    }

    #[inline(always)]
    fn query<'a, S: Simd>(
        &self,
        instance: &'a Instance,
        rays: &Rays<S>,
        reach: Float<S>,
        lanes: Mask<S>,
    ) -> Query<'a, S> {
        Query {
            instance,
            rays: instance.model.placement.localize(rays, self.eye),
            lanes,
            reach,
            culling: self.culling,
        }
    }

    #[inline(always)]
    fn centered<S: Simd>(&self, rays: &Rays<S>) -> Rays<S> {
        Rays { origin: rays.origin + (self.eye - self.tree.center).as_vec3(), ..*rays }
    }

    #[inline(always)]
    fn beam<S: Simd>(&self, bundle: &Bundle<S>, reach: Float<S>) -> Option<Beam> {
        let tree = &self.tree.tree;
        if self.culling == Culling::Off || tree.leaves <= WORTH_A_BEAM {
            return None;
        }
        Some(Beam::around(bundle, reach, tree.extent))
    }
}
