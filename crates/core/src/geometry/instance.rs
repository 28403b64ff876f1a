//! Instances: the entries of a committed scene.

use glam::DVec3;
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{Float, Int, Mask, Simd};
use shaders_cpu::surface::{Primitive, Quadric, Shape};

use super::Bounds;

/// A shape with its transform, materials and visibility settings.
#[derive(Clone, Debug)]
pub struct Instance {
    pub object: Primitive,
    /// Its node's id.
    pub id: i32,
    /// Above 0 and at most 1.
    pub opacity: f32,
    pub casts_shadow: bool,
    /// Multiplies its hit distances when they are compared with those of other instances.
    pub depth_bias: f32,
}

impl Instance {
    /// A `depth_bias` large enough to put a surface behind any coplanar one, despite rounding.
    pub const COPLANAR_BIAS: f32 = 1.0 + 1.0 / 8192.0;

    pub fn is_opaque(&self) -> bool {
        self.opacity >= 1.0
    }

    /// The fraction of light that passes through it along a shadow ray.
    pub fn transmittance(&self) -> f32 {
        1.0 - self.opacity
    }

    /// Transforms bounds from object space to world space.
    pub fn to_world(&self, local: Bounds) -> Bounds {
        local.transformed(self.object.transform.world_from_object.as_dmat3(), self.object.transform.position)
    }

    /// World-space bounds that are cheap to compute, but loose for a rotated instance.
    pub fn loose_bounds(&self) -> Bounds {
        self.to_world(Bounds::centered(DVec3::ZERO, self.object.extent().as_dvec3()))
    }

    /// The subset of `lanes` whose hits on `primitive` pass the alpha test. `rays` are in object space.
    #[inline(always)]
    pub fn alpha_test<S: Simd>(&self, rays: &Rays<S>, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        if self.object.is_alpha_masked() && lanes.any() {
            self.alpha_test_masked(rays, primitive, lanes)
        } else {
            lanes
        }
    }

    #[cold]
    #[inline(never)]
    fn alpha_test_masked<S: Simd>(&self, rays: &Rays<S>, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        no_inline!(lanes.simd(), self.object.alpha_test(rays, primitive, lanes))
    }

    /// Whether the points that these rays hit can't be shadowed by this instance: it is planar, or it is convex
    /// and seen from outside.
    #[inline(always)]
    pub fn cannot_self_shadow<S: Simd>(&self, rays: &Rays<S>, eye: DVec3) -> bool {
        let object = &self.object;
        let extent = self.object.extent();
        let is_convex = match object.shape() {
            Shape::Quadric(_) => true,
            Shape::Mesh(mesh) => mesh.is_convex,
        };
        let is_outside =
            (object.transform.to_object(rays, eye).origin.abs() - extent).max_element().gt(0.0).all();
        !object.has_specular_or_normal_map()
            && (extent.min_element() == 0.0 || is_convex && is_outside && !object.is_alpha_masked())
    }

    /// The closest intersection with a quadric up to `t_max` that passes the alpha test, for object-space rays.
    /// Returns the lanes that hit, their distances and their primitive indices.
    pub fn intersect_quadric<S: Simd>(
        &self,
        quadric: Quadric,
        rays: &Rays<S>,
        t_max: Float<S>,
        lanes: Mask<S>,
    ) -> (Mask<S>, Float<S>, Int<S>) {
        let simd = lanes.simd();
        no_inline!(simd, {
            let mut found = simd.mask(0);
            let mut closest = t_max;
            let mut primitives = simd.splat_int(0);
            // In reverse, so that the lowest primitive wins a tie.
            for (primitive, distance) in quadric.intersections(rays).into_iter().enumerate().rev() {
                let nearer = self.alpha_test(
                    rays,
                    primitive as u32,
                    lanes & distance.gt(rays.t_min) & distance.le(closest),
                );
                nearer.assign(&mut closest, distance);
                nearer.assign(&mut primitives, simd.splat_int(primitive as i32));
                found |= nearer;
            }
            (found, closest, primitives)
        })
    }
}
