//! Casting a program's own rays.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::simd::Isa;
use shaders_cpu::surface::Shape;

use crate::bvh::{self, Hit, Tlas};
use crate::error::{SceneError, SceneErrorKind, require_finite, require_within};
use crate::limits::DRAWN_DISTANCE;
use crate::render::with_large_stack;
use crate::scene::{CommittedScene, NodeId};

/// Rays in one job of the thread pool.
const CHUNK: usize = 1024;

/// A ray in world space. It meets what lies at `origin + t * direction`, for `t_min < t <= t_max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Of any length but zero.
    pub direction: Vec3,
    /// At least 0.
    pub t_min: f32,
    /// It may be infinite.
    pub t_max: f32,
}

/// The closest surface along a [`Ray`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// How far along the ray it is, in multiples of the direction.
    pub t: f32,
    /// The node that draws it.
    pub node: NodeId,
    /// That node's [`id`](crate::Node::id).
    pub id: i32,
    /// The index of the triangle in its mesh, or the side of a quadric.
    pub primitive: u32,
    instance: u32,
}

impl Ray {
    /// A ray without an end.
    pub fn new(origin: DVec3, direction: Vec3) -> Self {
        Self { origin, direction, t_min: 0.0, t_max: f32::INFINITY }
    }

    fn is_valid(&self) -> bool {
        self.origin.abs().cmple(DVec3::splat(DRAWN_DISTANCE)).all()
            && self.direction.length_squared().is_normal()
            && self.t_min >= 0.0
            && self.t_max >= self.t_min
    }

    #[cold]
    fn explain(&self, index: usize) -> Result<(), SceneError> {
        require_finite(format_args!("rays[{index}].origin"), self.origin.is_finite())?;
        require_within(
            format_args!("rays[{index}].origin"),
            self.origin.abs().max_element(),
            0.0..=DRAWN_DISTANCE,
        )?;
        require_finite(format_args!("rays[{index}].direction"), self.direction.is_finite())?;
        require_within(format_args!("rays[{index}].t_min"), self.t_min, 0.0..=f32::INFINITY)?;
        require_within(format_args!("rays[{index}].t_max"), self.t_max, self.t_min..=f32::INFINITY)?;
        let message = "its length is zero, or too far from 1";
        Err(SceneError::new(SceneErrorKind::OutOfRange, format_args!("rays[{index}].direction"), message))
    }

    /// The ray relative to its own origin, which is then given to the tracer in double precision.
    #[inline(always)]
    fn relative(&self) -> bvh::Ray {
        bvh::Ray {
            origin: Vec3A::ZERO,
            direction: self.direction.into(),
            t_min: self.t_min,
            t_max: self.t_max.min(f32::MAX),
        }
    }
}

impl CommittedScene {
    /// The closest hit of each ray, on all threads. Translucent surfaces are hit, and holes in alpha masks are not.
    ///
    /// ```
    /// use rayster_core::glam::{DVec3, Vec3};
    /// use rayster_core::{Mesh, Node, Ray, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let cube = scene.add_mesh(Mesh::cube());
    /// scene.add_node(Node::mesh(cube))?;
    /// let rays = [Ray::new(DVec3::X * 4.0, Vec3::NEG_X), Ray::new(DVec3::X * 4.0, Vec3::Y)];
    /// let hits = scene.commit().intersect(&rays)?;
    /// assert_eq!(hits[0].map(|hit| hit.t), Some(3.0));
    /// assert_eq!(hits[1], None);
    /// # Ok::<(), rayster_core::SceneError>(())
    /// ```
    pub fn intersect(&self, rays: &[Ray]) -> Result<Vec<Option<RayHit>>, SceneError> {
        self.cast(rays, |isa, trees, ray| {
            let closest_in = |tree: &Tlas| {
                let tracer = tree.tracer(self.instances(), ray.origin, false);
                dispatch!(isa, simd => tracer.closest_hit_single(simd, &ray.relative()))
            };
            let Hit { distance, instance, primitive } =
                trees.iter().filter_map(|tree| closest_in(tree)).min_by(Hit::order)?;
            let target = &self.instances()[instance as usize];
            let node = self.top_level.sources[instance as usize].node;
            Some(RayHit { t: distance / target.depth_bias, node, id: target.id, primitive, instance })
        })
    }

    /// Whether each ray hits anything. This is faster than [`Self::intersect`], since any hit ends the search.
    pub fn occluded(&self, rays: &[Ray]) -> Result<Vec<bool>, SceneError> {
        self.cast(rays, |isa, trees, ray| {
            trees.iter().any(|tree| {
                let tracer = tree.tracer(self.instances(), ray.origin, false);
                dispatch!(isa, simd => tracer.occluded_single(simd, &ray.relative(), false))
            })
        })
    }

    /// The unit geometric normal where `ray` made `hit`, on the ray's side. `None` if the hit isn't of this scene.
    pub fn normal_at(&self, ray: &Ray, hit: &RayHit) -> Option<Vec3> {
        let index = hit.instance as usize;
        let object =
            &self.instances().get(index).filter(|_| self.top_level.sources[index].node == hit.node)?.object;
        let object_from_world = object.transform.object_from_world.as_dmat3();
        let direction = ray.direction.as_dvec3();
        let local = match object.shape() {
            Shape::Mesh(mesh) => {
                mesh.triangles.get(hit.primitive as usize)?;
                let [a, b, c] = mesh.positions(hit.primitive as usize).map(Vec3::as_dvec3);
                (b - a).cross(c - a)
            }
            Shape::Quadric(quadric) => {
                let point = object_from_world
                    * (ray.origin - object.transform.position + direction * f64::from(hit.t));
                quadric.normal_at(point, hit.primitive)
            }
        };
        let normal = (object_from_world.transpose() * local).normalize_or_zero();
        Some(if normal.dot(direction) > 0.0 { -normal } else { normal }.as_vec3())
    }

    fn cast<T: Send>(
        &self,
        rays: &[Ray],
        trace: impl Fn(Isa, &[&Tlas], &Ray) -> T + Sync,
    ) -> Result<Vec<T>, SceneError> {
        if let Some(index) = rays.par_iter().with_min_len(CHUNK * 16).position_first(|ray| !ray.is_valid()) {
            rays[index].explain(index)?;
        }
        let isa = Isa::best();
        Ok(with_large_stack(|| {
            let trees: Vec<&Tlas> =
                self.top_level.opaque().into_iter().chain(self.top_level.translucent()).collect();
            rays.par_iter()
                .with_min_len(CHUNK)
                .with_max_len(CHUNK * 2)
                .map(|ray| trace(isa, &trees, ray))
                .collect()
        }))
    }
}
