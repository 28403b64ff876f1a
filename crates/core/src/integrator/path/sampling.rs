//! Directions toward emitters, and how densely they are picked.

use std::f32::consts::TAU;

use glam::DVec3;
use shaders_cpu::ray::Rays;
use shaders_cpu::sampling::warp::{self, Basis};
use shaders_cpu::simd::{Float, Int, Mask, Simd, Vector};

use super::emitters::{Emitter, Emitters, SphereEmitter};

/// The way to a point that gives light.
pub struct EmitterSample<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    pub radiance: Vector<S>,
    /// For each unit of solid angle; 0 where there is no such point.
    pub pdf: Float<S>,
}

/// Sixteen glowing triangles.
pub struct TriangleEmitters<S: Simd> {
    corner: Vector<S>,
    edges: [Vector<S>; 2],
    is_one_sided: Mask<S>,
    radiance: Vector<S>,
}

impl<S: Simd> TriangleEmitters<S> {
    /// Those of some emitters that are triangles. The others have no area.
    #[inline(always)]
    pub fn of(emitters: &Emitters<'_>, indices: Int<S>) -> Self {
        let simd = indices.simd();
        let indices = indices.to_array();
        let triangles = &emitters.triangles;
        let (corner, sidedness) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| triangles[indices[lane] as usize].rows[0],
        );
        let (first, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| triangles[indices[lane] as usize].rows[1],
        );
        let (second, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| triangles[indices[lane] as usize].rows[2],
        );
        let (radiance, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| triangles[indices[lane] as usize].radiance,
        );
        Self { corner, edges: [first, second], is_one_sided: sidedness.gt(0.0), radiance }
    }

    #[inline(always)]
    pub fn are_triangles(&self) -> Mask<S> {
        self.radiance.max_element().gt(0.0)
    }

    #[inline(always)]
    pub fn sample(&self, from: Vector<S>, random: [Float<S>; 2]) -> EmitterSample<S> {
        let [u, v] = warp::triangle(random);
        let to_light = self.corner + self.edges[0] * u + self.edges[1] * v - from;
        let distance = to_light.dot(to_light).sqrt();
        let direction = to_light * (1.0 / distance);
        EmitterSample { direction, distance, radiance: self.radiance, pdf: self.pdf(direction, distance) }
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<S>, distance: Float<S>) -> Float<S> {
        let projected_area = -direction.dot(self.edges[0].cross(self.edges[1])) * 0.5;
        let projected_area = self.is_one_sided.select(projected_area, projected_area.abs());
        projected_area
            .gt(0.0)
            .select((distance * distance / projected_area).min(1e18), projected_area.simd().splat(0.0))
    }
}

impl SphereEmitter<'_> {
    /// One less the cosine of half the angle that its sphere takes up; 2 from within.
    #[inline(always)]
    fn cap<S: Simd>(&self, from: Vector<S>) -> Float<S> {
        let sine_squared = self.radius * self.radius / (from - self.center).dot(from - self.center);
        sine_squared
            .lt(1.0)
            .select(sine_squared / (1.0 + (1.0 - sine_squared).sqrt()), from.simd().splat(2.0))
    }

    /// Picks evenly within the cone of its sphere, so some directions miss it.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        from: Vector<S>,
        eye: DVec3,
        random: [Float<S>; 2],
        lanes: Mask<S>,
    ) -> EmitterSample<S> {
        let simd = from.simd();
        let cap = self.cap(from);
        let object = &self.instance.object;
        let direction = Basis::around((-from + self.center).normalized()).to_world(warp::cap(random, cap));
        let local = object.transform.to_object(&Rays { origin: from, direction, t_min: 0.0 }, eye);
        let (found, distance, _) =
            self.instance.intersect_quadric(self.quadric, &local, simd.splat(f32::MAX), lanes);
        let pdf = found.select((1.0 / (cap * TAU)).min(1e18), simd.splat(0.0));
        EmitterSample { direction, distance, radiance: simd.splat_vector(object.material(0).emission), pdf }
    }
}

impl Emitters<'_> {
    /// How densely sampling would have picked the points of these emitters that rays found at a distance.
    /// `normal` is what the tree was given at the rays' origins.
    #[inline(always)]
    pub fn pdf<S: Simd>(
        &self,
        indices: Int<S>,
        rays: &Rays<S>,
        normal: Vector<S>,
        distance: Float<S>,
    ) -> Float<S> {
        let lanes = indices.gt(-1);
        let indices = indices.max(0);
        let Some(tree) = self.tree.as_ref().filter(
            #[inline(always)]
            |_| lanes.any(),
        ) else {
            return distance.simd().splat(0.0);
        };
        let triangles = TriangleEmitters::of(self, indices);
        let mut pdf = triangles.pdf(rays.direction, distance);
        let mut others = lanes & !triangles.are_triangles();
        while others.any() {
            let index = indices.first(others);
            if let Emitter::Quadric(sphere) = &self.emitters[index as usize] {
                indices.eq(index).assign(&mut pdf, (1.0 / (sphere.cap(rays.origin) * TAU)).min(1e18));
            }
            others &= !indices.eq(index);
        }
        pdf * tree.pmf(rays.origin, normal, lanes, indices)
    }
}

/// The power heuristic's weight for a sample that was picked at the density `pdf`.
#[inline(always)]
pub fn power_heuristic<S: Simd>(pdf: Float<S>, other_pdf: Float<S>) -> Float<S> {
    let ratio = (other_pdf / pdf).min(1e18);
    pdf.gt(0.0).select(1.0 / (1.0 + ratio * ratio), pdf.simd().splat(1.0))
}
