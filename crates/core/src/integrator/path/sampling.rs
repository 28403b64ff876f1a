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
    pub light: Vector<S>,
    /// For each unit of solid angle; 0 where there is no such point.
    pub density: Float<S>,
}

/// Sixteen glowing triangles.
pub struct TriangleEmitters<S: Simd> {
    corner: Vector<S>,
    edges: [Vector<S>; 2],
    is_one_sided: Mask<S>,
    light: Vector<S>,
}

impl<S: Simd> TriangleEmitters<S> {
    /// Those of some emitters that are triangles. The others have no area.
    #[inline(always)]
    pub fn of(emitters: &Emitters<'_>, numbers: Int<S>) -> Self {
        let simd = numbers.simd();
        let numbers = numbers.to_array();
        let panels = &emitters.panels;
        let (corner, sidedness) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| panels[numbers[lane] as usize].rows[0],
        );
        let (first, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| panels[numbers[lane] as usize].rows[1],
        );
        let (second, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| panels[numbers[lane] as usize].rows[2],
        );
        let (light, _) = Vector::gather(
            simd,
            #[inline(always)]
            |lane| panels[numbers[lane] as usize].light,
        );
        Self { corner, edges: [first, second], is_one_sided: sidedness.gt(0.0), light }
    }

    #[inline(always)]
    pub fn are_triangles(&self) -> Mask<S> {
        self.light.max_element().gt(0.0)
    }

    #[inline(always)]
    pub fn sample(&self, from: Vector<S>, random: [Float<S>; 2]) -> EmitterSample<S> {
        let [u, v] = warp::triangle(random);
        let way = self.corner + self.edges[0] * u + self.edges[1] * v - from;
        let distance = way.dot(way).sqrt();
        let direction = way * (1.0 / distance);
        EmitterSample { direction, distance, light: self.light, density: self.density(direction, distance) }
    }

    #[inline(always)]
    fn density(&self, direction: Vector<S>, distance: Float<S>) -> Float<S> {
        let seen = -direction.dot(self.edges[0].cross(self.edges[1])) * 0.5;
        let seen = self.is_one_sided.select(seen, seen.abs());
        seen.gt(0.0).select((distance * distance / seen).min(1e18), seen.simd().splat(0.0))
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
        let model = &self.instance.model;
        let direction = Basis::around((-from + self.center).normalized()).leave(warp::cap(random, cap));
        let local = model.transform.to_object(&Rays { origin: from, direction, near: 0.0 }, eye);
        let (found, distance, _) = self.instance.cross_round(self.round, &local, simd.splat(f32::MAX), lanes);
        let density = found.select((1.0 / (cap * TAU)).min(1e18), simd.splat(0.0));
        EmitterSample { direction, distance, light: simd.splat_vector(model.material(0).emission), density }
    }
}

impl Emitters<'_> {
    /// How densely sampling would have picked the points of these emitters that rays found at a distance.
    /// `normal` is what the tree was given at the rays' origins.
    #[inline(always)]
    pub fn density<S: Simd>(
        &self,
        numbers: Int<S>,
        rays: &Rays<S>,
        normal: Vector<S>,
        distance: Float<S>,
    ) -> Float<S> {
        let lanes = numbers.gt(-1);
        let numbers = numbers.max(0);
        let Some(tree) = self.tree.as_ref().filter(
            #[inline(always)]
            |_| lanes.any(),
        ) else {
            return distance.simd().splat(0.0);
        };
        let panels = TriangleEmitters::of(self, numbers);
        let mut density = panels.density(rays.direction, distance);
        let mut others = lanes & !panels.are_triangles();
        while others.any() {
            let number = numbers.first(others);
            if let Emitter::Quadric(globe) = &self.emitters[number as usize] {
                numbers.eq(number).assign(&mut density, (1.0 / (globe.cap(rays.origin) * TAU)).min(1e18));
            }
            others &= !numbers.eq(number);
        }
        density * tree.chance(rays.origin, normal, lanes, numbers)
    }
}

/// The power heuristic's weight for a sample that was picked at the density `own`.
#[inline(always)]
pub fn power_heuristic<S: Simd>(own: Float<S>, rival: Float<S>) -> Float<S> {
    let ratio = (rival / own).min(1e18);
    own.gt(0.0).select(1.0 / (1.0 + ratio * ratio), own.simd().splat(1.0))
}
