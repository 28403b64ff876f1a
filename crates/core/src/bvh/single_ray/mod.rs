//! Single-ray traversal, for incoherent rays. The SIMD lanes hold a node's sixteen boxes or a leaf's sixteen
//! triangles.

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

/// One ray, with hits in `t_min < t <= t_max`.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub t_min: f32,
    pub t_max: f32,
}

impl Ray {
    #[inline(always)]
    pub fn of<S: Simd>(rays: &Rays<S>, lane: usize, t_max: f32) -> Self {
        Self {
            origin: rays.origin.lane(lane).into(),
            direction: rays.direction.lane(lane).into(),
            t_min: rays.t_min,
            t_max,
        }
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> Rays<S> {
        Rays {
            origin: simd.splat_vector(self.origin.into()),
            direction: simd.splat_vector(self.direction.into()),
            t_min: self.t_min,
        }
    }
}

/// One ray's hit. Hits are ordered by distance, then by instance and primitive index.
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
    /// The closest hit of one ray.
    #[inline(always)]
    pub fn closest_hit_single<S: Simd>(&self, simd: S, ray: &Ray) -> Option<Hit> {
        no_inline!(simd, {
            let mut closest: Option<Hit> = None;
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    let kept = closest.filter(|closest| *closest < hit).unwrap_or(hit);
                    Some(closest.insert(kept).distance)
                },
            );
            closest
        })
    }

    /// Appends the ray's closest hit on each instance to `hits`, unsorted.
    #[inline(always)]
    pub fn all_hits_single<S: Simd>(&self, simd: S, ray: &Ray, hits: &mut Vec<Hit>) {
        no_inline!(
            simd,
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    hits.push(hit);
                    Some(ray.t_max)
                }
            )
        );
    }

    /// Whether a ray hits anything, or if `casters_only` anything that casts a shadow.
    #[inline(always)]
    pub fn occluded_single<S: Simd>(&self, simd: S, ray: &Ray, casters_only: bool) -> bool {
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

    /// Calls `report` with a hit on each instance. It returns the new `t_max`, or `None` to stop, which makes this
    /// return false.
    #[inline(always)]
    fn visit<S: Simd, const CLOSEST_HIT: bool>(
        &self,
        simd: S,
        ray: &Ray,
        casters_only: bool,
        mut report: impl FnMut(Hit) -> Option<f32>,
    ) -> bool {
        let tlas = self.tree;
        let shifted = Ray { origin: ray.origin + (self.eye - tlas.center).as_vec3a(), ..*ray };
        TraversalRay::new(&shifted, &tlas.tree, self.exhaustive).traverse(
            simd,
            &tlas.tree,
            #[inline(always)]
            |leaf, t_max| {
                let (index, mesh) = &tlas.leaves[leaf.index];
                let instance = &self.instances[*index as usize];
                if casters_only && !instance.casts_shadow {
                    return Some(t_max);
                }
                let transform = &instance.object.transform;
                let object_from_world = glam::Mat3A::from(transform.object_from_world);
                let origin = object_from_world * (ray.origin + (self.eye - transform.position).as_vec3a());
                let local =
                    Ray { origin, direction: object_from_world * ray.direction, t_min: ray.t_min, t_max };
                let found = match (mesh, instance.object.shape()) {
                    (Some(mesh), _) => {
                        mesh.intersect::<S, CLOSEST_HIT>(simd, instance, &local, self.exhaustive)
                    }
                    (None, Shape::Quadric(quadric)) => {
                        let (found, distance, primitive) = instance.intersect_quadric(
                            *quadric,
                            &local.splat(simd),
                            simd.splat(t_max),
                            simd.mask(1),
                        );
                        found.any().then_some((distance.to_array()[0], primitive.to_array()[0] as u32))
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
                };
                match found {
                    Some((distance, primitive)) if distance * instance.depth_bias <= t_max => {
                        report(Hit { distance: distance * instance.depth_bias, instance: *index, primitive })
                    }
                    _ => Some(t_max),
                }
            },
        )
    }
}

impl Blas {
    /// The distance and primitive of the closest hit, or of any hit if `CLOSEST_HIT` is false.
    #[inline(always)]
    fn intersect<S: Simd, const CLOSEST_HIT: bool>(
        &self,
        simd: S,
        instance: &Instance,
        ray: &Ray,
        exhaustive: bool,
    ) -> Option<(f32, u32)> {
        let traversal_ray = TraversalRay::new(ray, &self.tree, exhaustive);
        let mut found = None;
        let axes = DominantAxis::of(ray.direction.into()).axes();
        traversal_ray.traverse(
            simd,
            &self.tree,
            #[inline(always)]
            |leaf, mut t_max| {
                let block = &self.blocks[leaf.index];
                for lane in traversal_ray.intersect_block(block, axes, simd.mask(leaf.items), t_max).lanes() {
                    let hit = (traversal_ray.distance(block, lane), block.primitives.0[lane]);
                    if hit.0 > ray.t_min
                        && hit.0 <= t_max
                        && found.is_none_or(|found| hit < found)
                        && (!instance.object.is_alpha_masked()
                            || instance.alpha_test(&ray.splat(simd), hit.1, simd.mask(1)).any())
                    {
                        found = Some(hit);
                        t_max = hit.0;
                    }
                }
                (CLOSEST_HIT || found.is_none()).then_some(t_max)
            },
        );
        found
    }
}
