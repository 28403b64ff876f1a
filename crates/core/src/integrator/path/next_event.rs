//! The light that reaches sixteen points of paths straight from lights, emitters and the sky.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::Vec3;
use shaders_cpu::bsdf::{Bsdf, BsdfSample};
use shaders_cpu::light::{self, Light, SHORT_OF_THE_LIGHT};
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{Float, LANES, Mask, Simd, Vector};

use super::emitters::{Emitter, Emitters};
use super::sampling::{EmitterSample, TriangleEmitters, power_heuristic};
use crate::bvh::{Hit, Ray};
use crate::integrator::context::FrameContext;

/// Rays stop this short of a glowing surface, so that they don't hit it.
const SHORT_OF_A_SURFACE: f32 = 0.999;

pub struct PathVertex<'a, S: Simd> {
    pub frame: &'a FrameContext<'a>,
    pub bsdf: Bsdf<'a, S>,
    pub lanes: Mask<S>,
    /// Where the paths go next, which is also the surface's own sample of any light.
    pub onward: &'a BsdfSample<S>,
    pub scratch: &'a mut Vec<Hit>,
    /// What has been found to leave toward the camera.
    pub light: Vector<S>,
}

impl<S: Simd> PathVertex<'_, S> {
    /// `normal` is what the tree is to be given.
    #[inline(always)]
    pub fn sample_emitters(&mut self, emitters: &Emitters<'_>, normal: Vector<S>, mut random: [Float<S>; 2]) {
        let simd = self.lanes.simd();
        let from = self.bsdf.surface.shadow_origin;
        for light in emitters.few {
            self.sample_light(light, random, self.lanes, simd.splat(1.0));
        }
        let Some(tree) = &emitters.tree else { return };
        let (numbers, chance) = no_inline!(simd, tree.pick(from, normal, self.lanes, &mut random[0]));
        let panels = TriangleEmitters::of(emitters, numbers);
        let picked = chance.gt(0.0);
        let mut others = picked & !panels.are_triangles();
        if (picked ^ others).any() {
            self.take_glow(&panels.sample(from, random), picked ^ others, chance);
        }
        while others.any() {
            let number = numbers.first(others);
            let lanes = others & numbers.eq(number);
            match &emitters.emitters[number as usize] {
                Emitter::Light(light) => self.sample_light(light, random, lanes, chance),
                Emitter::Quadric(globe) => self.take_glow(
                    &globe.sample(from, self.frame.viewpoint.eye, random, lanes),
                    lanes,
                    chance,
                ),
                Emitter::Triangle(_) => {}
            }
            others ^= lanes;
        }
    }

    #[inline(always)]
    pub fn sample_sky(&mut self, random: [Float<S>; 2]) {
        let (Some(environment), simd) = (self.frame.environment, self.lanes.simd()) else { return };
        let (direction, density) = no_inline!(simd, environment.sample(random));
        let light = no_inline!(simd, environment.light(direction));
        self.take_glow(
            &EmitterSample { direction, distance: simd.splat(f32::MAX), light, density },
            self.lanes,
            simd.splat(1.0),
        );
    }

    #[inline(always)]
    fn take_glow(&mut self, glow: &EmitterSample<S>, lanes: Mask<S>, chance: Float<S>) {
        no_inline!(lanes.simd(), {
            let response = self.bsdf.eval(glow.direction, self.bsdf.surface.albedo);
            let density = glow.density * chance;
            let light = response.value
                * glow.light
                * (power_heuristic(density, response.density) * FRAC_1_PI / density);
            self.take(
                light,
                lanes & density.gt(0.0),
                glow.direction,
                glow.distance * SHORT_OF_A_SURFACE,
                None,
            );
        });
    }

    #[inline(always)]
    fn sample_light(&mut self, light: &Light, random: [Float<S>; 2], lanes: Mask<S>, chance: Float<S>) {
        no_inline!(lanes.simd(), {
            let surface = self.bsdf.surface;
            let eye = self.frame.viewpoint.eye;
            let onward = self.onward;
            let arrival = light.arrival(surface.position, eye, random);
            let response = self.bsdf.eval(arrival.direction, light.seen(surface.albedo));
            let mut strength = arrival.strength / chance;
            // A tight highlight is better found from the surface. Diffuse light never is, as it fades softly near by.
            if let (light::Emitter::Area(area), Some(_)) = (&light.emitter, self.bsdf.coat) {
                strength *=
                    power_heuristic(area.density(arrival.direction, arrival.distance), response.density);
                let (met, distance) =
                    area.crossing(surface.position - (light.position - eye).as_vec3(), onward.direction);
                let density = area.density(onward.direction, distance);
                let tinted = self.bsdf.eval(onward.direction, light.seen(surface.albedo)).value
                    * (FRAC_1_PI / onward.density);
                let weight = onward.density.gt(0.0).select(tinted, onward.weight);
                let found = density * PI / (distance * distance + 1.0)
                    * power_heuristic(onward.density, density)
                    / chance;
                let met = met & lanes & onward.weight.max_element().gt(0.0);
                self.take(
                    weight * light.intensity * found,
                    met,
                    onward.direction,
                    distance * SHORT_OF_THE_LIGHT,
                    Some(light),
                );
            }
            self.take(
                response.value * light.intensity * strength,
                lanes,
                arrival.direction,
                arrival.distance * SHORT_OF_THE_LIGHT,
                Some(light),
            );
        });
    }

    /// Adds light from a direction, as far as nothing is in the way. Only a light object heeds `castShadow`.
    #[inline(always)]
    fn take(
        &mut self,
        light: Vector<S>,
        lanes: Mask<S>,
        direction: Vector<S>,
        reach: Float<S>,
        from: Option<&Light>,
    ) {
        let simd = lanes.simd();
        let lanes = lanes & light.max_element().gt(0.0);
        let mut shares = [1.0; LANES];
        if from.is_none_or(|light| light.casts_shadow && self.frame.settings.shadows) {
            let rays = Rays { origin: self.bsdf.origin(direction), direction, near: 0.0 };
            let reach = reach.to_array();
            for lane in lanes.lanes() {
                shares[lane] = self.frame.visibility(
                    simd,
                    &Ray::of(&rays, lane, reach[lane]),
                    from.is_some(),
                    self.scratch,
                );
            }
        }
        self.light += lanes.select(light * simd.floats(shares), simd.splat_vector(Vec3::ZERO));
    }
}
