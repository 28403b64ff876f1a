//! The direct-lighting integrator: from the opaque hits of a flock of packets to their colours.

use glam::Vec3;
use shaders_cpu::lanes::{Float, LANES, Mask, Simd, Vector};
use shaders_cpu::light::{Emitter, Light};
use shaders_cpu::outlined;
use shaders_cpu::ray::Rays;
use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::surface::Surface;

use super::film::Premultiplied;
use super::frame::Frame;
use super::layers::sort_each_lane;
use super::surfaces::Surfaces;
use crate::bvh::{Crossing, FAN_ROUNDING, Flock, Probe};
use crate::scene::Hits;

/// Some lanes of one packet while they are lit.
struct Lit<S: Simd> {
    /// Its place in the flock.
    packet: usize,
    lanes: Mask<S>,
    surface: Surface<S>,
    light: Vector<S>,
    /// The share of the present light's intensity that arrives, summed over its points.
    term: Float<S>,
}

pub struct Shader<'a, S: Simd> {
    simd: S,
    frame: &'a Frame<'a>,
    /// The rest is scratch, kept so that it is allocated once.
    surfaces: Surfaces<'a>,
    /// The first `lit_count` are in use. They are large, so they are filled in place.
    lit: Vec<Lit<S>>,
    lit_count: usize,
    /// For each shadow probe: whose it is, and the term that it carries.
    shadow_probes: Vec<Probe<S>>,
    carried: Vec<(usize, Float<S>)>,
    layers: [Vec<Hits<S>>; LANES],
    crossings: Vec<Crossing>,
}

impl<'a, S: Simd> Shader<'a, S> {
    pub fn new(simd: S, frame: &'a Frame<'a>) -> Self {
        let (lit, shadow_probes, carried) =
            (Vec::with_capacity(LANES), Vec::with_capacity(LANES), Vec::with_capacity(LANES));
        Self {
            simd,
            frame,
            surfaces: frame.surfaces(),
            lit_count: 0,
            lit,
            shadow_probes,
            carried,
            layers: Default::default(),
            crossings: Vec::new(),
        }
    }

    /// Replaces `colors` with one for each probe. `strata` are the cells of an area light that this sample uses.
    /// Returns a bit for each probe that may show more than the background.
    #[inline(always)]
    pub fn shade(
        &mut self,
        probes: &mut [Probe<S>],
        dithers: &[Dither<S>],
        strata: &[Stratum],
        colors: &mut Flock<Premultiplied<S>>,
    ) -> u16 {
        let (simd, scene) = (self.simd, self.frame.scene);
        let (color, alpha) =
            (scene.settings.background * scene.settings.background_alpha, scene.settings.background_alpha);
        colors.clear();
        self.lit_count = 0;
        for (packet, probe) in probes.iter().enumerate() {
            colors.push(Premultiplied { color: simd.splat_vector(color), alpha: simd.splat(alpha) });
            self.add_surface(packet, &probe.rays, &probe.hits);
        }
        self.illuminate(dithers, strata);
        let mut covered = 0;
        for Lit { packet, lanes, light, .. } in &self.lit[..self.lit_count] {
            covered |= 1 << packet;
            lanes.assign(&mut colors[*packet].color, scene.settings.tone_map.apply(*light));
            lanes.assign(&mut colors[*packet].alpha, simd.splat(1.0));
        }
        if let Some(see_through) = &self.frame.see_through {
            self.layers.iter_mut().for_each(Vec::clear);
            see_through.layers(simd, probes, &mut self.layers);
            for (packet, layers) in self.layers.iter().enumerate() {
                covered |= u16::from(!layers.is_empty()) << packet;
            }
            outlined!(simd, self.lay_over(probes, dithers, strata, colors));
        }
        covered
    }

    /// Lays the see-through hits over what is behind them, from back to front.
    #[inline(always)]
    fn lay_over(
        &mut self,
        probes: &[Probe<S>],
        dithers: &[Dither<S>],
        strata: &[Stratum],
        colors: &mut [Premultiplied<S>],
    ) {
        let scene = self.frame.scene;
        let mut deepest = 0;
        for layers in &mut self.layers {
            sort_each_lane(layers);
            deepest = deepest.max(layers.len());
        }
        for depth in (0..deepest).rev() {
            self.lit_count = 0;
            for (packet, probe) in probes.iter().enumerate() {
                if let Some(&hits) = self.layers[packet].get(depth) {
                    self.add_surface(packet, &probe.rays, &hits);
                }
            }
            self.illuminate(dithers, strata);
            for Lit { packet, lanes, light, .. } in &self.lit[..self.lit_count] {
                let instances = self.layers[*packet][depth].instance.to_array();
                let opacity = self.simd.floats(
                    instances.map(|index| scene.instances.get(index as usize).map_or(0.0, |hit| hit.opacity)),
                );
                let Premultiplied { color, alpha } = &mut colors[*packet];
                *color = lanes.select(
                    scene.settings.tone_map.apply(*light) * opacity + *color * (1.0 - opacity),
                    *color,
                );
                *alpha = opacity + *alpha * (1.0 - opacity);
            }
        }
    }

    #[inline(always)]
    fn add_surface(&mut self, packet: usize, rays: &Rays<S>, hits: &Hits<S>) {
        let (frame, lanes) = (self.frame, hits.found());
        if lanes.none() {
            return;
        }
        if self.lit.len() == self.lit_count {
            let surface = Surface::blank(self.simd);
            self.lit.push(Lit {
                packet,
                lanes,
                surface,
                light: surface.emission,
                term: self.simd.splat(0.0),
            });
        }
        let lit = &mut self.lit[self.lit_count];
        self.lit_count += 1;
        self.surfaces.find(rays, hits, &mut lit.surface);
        (lit.packet, lit.lanes) = (packet, lanes);
        lit.light = lit.surface.albedo * frame.scene.settings.ambient + lit.surface.emission;
    }

    /// Adds what every light gives to the surfaces.
    fn illuminate(&mut self, dithers: &[Dither<S>], strata: &[Stratum]) {
        let frame = self.frame;
        outlined!(
            self.simd,
            for light in &frame.lights {
                let strata = if matches!(light.emitter, Emitter::Area(_)) { strata } else { &strata[..1] };
                for stratum in strata {
                    self.add_terms(light, dithers, stratum);
                }
                for lit in &mut self.lit[..self.lit_count] {
                    lit.light += light.reflected(lit.surface.albedo, lit.term * (1.0 / strata.len() as f32));
                    lit.term = self.simd.splat(0.0);
                }
            }
        );
    }

    /// The point that a light's shadow rays can be traced back from. From too far away that would loosen them.
    #[inline(always)]
    fn apex(&self, light: &Light) -> Option<Vec3> {
        /// In distances of the surface from the eye. Shadows then move by less than a tenth of a pixel.
        const FARTHEST: f32 = 32.0;
        let apex = light.apex(self.frame.viewpoint.eye).filter(|_| self.frame.viewpoint.shadows)?;
        let mut too_near = self.simd.mask(0);
        for Lit { surface, lanes, .. } in &self.lit[..self.lit_count] {
            too_near |= *lanes & surface.position.abs().max_element().lt(apex.abs().max_element() / FARTHEST);
        }
        too_near.none().then_some(apex)
    }

    /// Adds the terms of one point of a light, shadows included.
    #[inline(always)]
    fn add_terms(&mut self, light: &Light, dithers: &[Dither<S>], stratum: &Stratum) {
        let (simd, Frame { viewpoint, opaque, see_through, scene, .. }) = (self.simd, self.frame);
        let zero = simd.splat(0.0);
        self.shadow_probes.clear();
        self.carried.clear();
        let apex = self.apex(light);
        for (index, lit) in self.lit[..self.lit_count].iter_mut().enumerate() {
            let on_area = if matches!(light.emitter, Emitter::Area(_)) {
                stratum.point(dithers[lit.packet])
            } else {
                [zero; 2]
            };
            let incidence = light.incidence(&lit.surface, viewpoint.eye, on_area);
            let facing = lit.lanes & incidence.term.gt(0.0);
            if viewpoint.shadows && light.casts_shadow && facing.any() {
                let mut rays =
                    Rays { origin: lit.surface.shadow_origin, direction: incidence.direction, near: 0.0 };
                if apex.is_some() {
                    let lift = lit.surface.normal * (rays.direction.abs().max_element() * FAN_ROUNDING);
                    (rays.origin, rays.direction) = (rays.origin + lift, rays.direction - lift);
                }
                self.shadow_probes.push(Probe::new(rays, facing, incidence.reach));
                self.carried.push((index, incidence.term));
            } else {
                lit.term += incidence.term;
            }
        }
        if self.shadow_probes.is_empty() {
            return;
        }
        match (opaque, apex) {
            (Some(opaque), Some(apex)) => opaque.block_toward(simd, apex, &mut self.shadow_probes),
            (Some(opaque), None) => opaque.block(simd, &mut self.shadow_probes),
            (None, _) => {}
        }
        if let Some(see_through) = see_through {
            see_through.cross(simd, &mut self.shadow_probes, &mut self.crossings);
            // Products round, so they are taken in file order and not in the tree's.
            self.crossings.sort_unstable();
            for Crossing { instance, probe, lanes } in self.crossings.drain(..) {
                let (_, term) = &mut self.carried[probe];
                *term = simd
                    .mask(lanes)
                    .select(*term * (1.0 - scene.instances[instance as usize].opacity), *term);
            }
        }
        for (number, &(index, term)) in self.carried.iter().enumerate() {
            self.lit[index].term += self.shadow_probes[number].lanes.select(term, zero);
        }
    }
}
