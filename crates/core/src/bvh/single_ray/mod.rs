//! Tracing rays that have nothing in common, one at a time. The lanes are then a node's sixteen boxes, and a
//! leaf's sixteen triangles.

mod traversal;

use glam::Vec3A;
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{LANES, Simd};
use shaders_cpu::surface::Shape;

use super::blas::Blas;
use super::packet::DominantAxis;
use super::tracer::Tracer;
use crate::geometry::{Hits, Instance};
use traversal::TraversalRay;

/// Hits count between the distances `near` and `reach`.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub near: f32,
    pub reach: f32,
}

impl Ray {
    #[inline(always)]
    pub fn of<S: Simd>(rays: &Rays<S>, lane: usize, reach: f32) -> Self {
        Self {
            origin: rays.origin.lane(lane).into(),
            direction: rays.direction.lane(lane).into(),
            near: rays.near,
            reach,
        }
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> Rays<S> {
        Rays {
            origin: simd.splat_vector(self.origin.into()),
            direction: simd.splat_vector(self.direction.into()),
            near: self.near,
        }
    }
}

/// Ordered from the nearest, with ties in file order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Hit {
    pub distance: f32,
    pub instance: u32,
    pub primitive: u32,
}

impl Hit {
    pub const NOTHING: Self = Self { distance: f32::MAX, instance: i32::MAX as u32, primitive: 0 };

    #[inline(always)]
    pub fn of<S: Simd>(hits: &Hits<S>, lane: usize) -> Self {
        Self {
            distance: hits.distance.to_array()[lane],
            instance: hits.instance.to_array()[lane] as u32,
            primitive: hits.primitive.to_array()[lane] as u32,
        }
    }

    #[inline(always)]
    pub fn pack<S: Simd>(simd: S, hits: [Self; LANES]) -> Hits<S> {
        Hits {
            instance: simd.ints(hits.map(|hit| hit.instance as i32)),
            primitive: simd.ints(hits.map(|hit| hit.primitive as i32)),
            distance: simd.floats(hits.map(|hit| hit.distance)),
        }
    }

    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then(self.instance.cmp(&other.instance))
    }
}

impl Tracer<'_> {
    /// The first thing that a ray hits.
    #[inline(always)]
    pub fn first<S: Simd>(&self, simd: S, ray: &Ray) -> Option<Hit> {
        no_inline!(simd, {
            let mut first: Option<Hit> = None;
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    let kept = first.filter(|first| *first < hit).unwrap_or(hit);
                    Some(first.insert(kept).distance)
                },
            );
            first
        })
    }

    /// Adds to `hits` the first on every instance that a ray meets.
    #[inline(always)]
    pub fn each<S: Simd>(&self, simd: S, ray: &Ray, hits: &mut Vec<Hit>) {
        no_inline!(
            simd,
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    hits.push(hit);
                    Some(ray.reach)
                }
            )
        );
    }

    /// Whether a ray hits anything, or if `casters_only` anything that casts a shadow.
    #[inline(always)]
    pub fn is_occluded<S: Simd>(&self, simd: S, ray: &Ray, casters_only: bool) -> bool {
        no_inline!(
            simd,
            !self.visit::<S, false>(
                simd,
                ray,
                casters_only,
                #[inline(always)]
                |_| None
            )
        )
    }

    /// `report` gets a hit on each instance, and gives the new reach or stops the walk. False if it did.
    #[inline(always)]
    fn visit<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        ray: &Ray,
        casters_only: bool,
        mut report: impl FnMut(Hit) -> Option<f32>,
    ) -> bool {
        let top = self.tree;
        let shifted = Ray { origin: ray.origin + (self.eye - top.center).as_vec3a(), ..*ray };
        TraversalRay::new(&shifted, &top.tree, self.exhaustive).walk(
            simd,
            &top.tree,
            #[inline(always)]
            |leaf, reach| {
                let (index, mesh) = &top.leaves[leaf.index];
                let instance = &self.instances[*index as usize];
                if casters_only && !instance.casts_shadow {
                    return Some(reach);
                }
                let transform = &instance.model.transform;
                let turn = glam::Mat3A::from(transform.object_from_world);
                let origin = turn * (ray.origin + (self.eye - transform.position).as_vec3a());
                let local = Ray { origin, direction: turn * ray.direction, near: ray.near, reach };
                let found = match (mesh, instance.model.shape()) {
                    (Some(mesh), _) => mesh.intersect::<S, NEAREST>(simd, instance, &local, self.exhaustive),
                    (None, Shape::Quadric(round)) => {
                        let (found, distance, primitive) =
                            instance.cross_round(*round, &local.splat(simd), simd.splat(reach), simd.mask(1));
                        found.any().then_some((distance.to_array()[0], primitive.to_array()[0] as u32))
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
                };
                match found {
                    Some((distance, primitive)) if distance * instance.depth_bias <= reach => {
                        report(Hit { distance: distance * instance.depth_bias, instance: *index, primitive })
                    }
                    _ => Some(reach),
                }
            },
        )
    }
}

impl Blas {
    /// The distance and the primitive of the nearest hit, or else of any.
    #[inline(always)]
    fn intersect<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        instance: &Instance,
        ray: &Ray,
        exhaustive: bool,
    ) -> Option<(f32, u32)> {
        let needle = TraversalRay::new(ray, &self.tree, exhaustive);
        let mut found = None;
        let axes = DominantAxis::of(ray.direction.into()).axes();
        needle.walk(
            simd,
            &self.tree,
            #[inline(always)]
            |leaf, mut reach| {
                let block = &self.blocks[leaf.index];
                for lane in needle.intersect_block(block, axes, simd.mask(leaf.items), reach).lanes() {
                    let hit = (needle.distance(block, lane), block.primitives.0[lane]);
                    if hit.0 > ray.near
                        && hit.0 <= reach
                        && found.is_none_or(|found| hit < found)
                        && (!instance.model.is_alpha_masked()
                            || instance.solid(&ray.splat(simd), hit.1, simd.mask(1)).any())
                    {
                        found = Some(hit);
                        reach = hit.0;
                    }
                }
                (NEAREST || found.is_none()).then_some(reach)
            },
        );
        found
    }
}
