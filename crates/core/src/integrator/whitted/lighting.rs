//! The light that reaches a flock's surfaces straight from the lights.

use glam::Vec3;
use shaders_cpu::bsdf::PrincipledBsdf;
use shaders_cpu::light::{Emitter, Light};
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::simd::{Float, LANES, Mask, Simd, Vector};
use shaders_cpu::surface::{BsdfParams, SurfaceInteraction};

use crate::bvh::{FAN_ROUNDING, Hit, Ray, RayHit16, Shaft, TranslucentHit};
use crate::geometry::Hits;
use crate::integrator::context::FrameContext;
use crate::integrator::surfaces::Surfaces;

/// What tells one sample of a flock from another.
#[derive(Clone, Copy)]
pub struct Sample<'a, S: Simd> {
    /// For each packet, if there is an area light.
    pub dithers: &'a [Dither<S>],
    /// The cells of an area light that it uses.
    pub strata: &'a [Stratum],
}

/// Some lanes of one packet while they are lit.
pub struct DirectLight<S: Simd> {
    /// Its place in the flock.
    pub packet: usize,
    pub lanes: Mask<S>,
    pub light: Vector<S>,
    surface: SurfaceInteraction<S>,
    /// The share of the present light's intensity that arrives, summed over its points.
    term: Float<S>,
    coat: Option<BsdfParams<S>>,
    /// The one instance that it is on, if that can't shadow it.
    ignored_instance: Option<u32>,
    /// Whether nothing at all is between it and the present light.
    is_unoccluded: bool,
}

impl<S: Simd> DirectLight<S> {
    #[inline(always)]
    pub fn coated(&self) -> Option<PrincipledBsdf<'_, S>> {
        Some(PrincipledBsdf { surface: &self.surface, coat: self.coat.as_ref()? })
    }

    /// Takes a term from one of a light's points, each of which has this `share` of it.
    #[inline(always)]
    fn receive(&mut self, light: &Light, share: f32, direction: &Vector<S>, term: Float<S>) {
        match self.coated() {
            None => self.term += term,
            Some(coated) => {
                self.light += coated.highlight(*direction, light.seen(self.surface.albedo))
                    * (light.intensity * share)
                    * term
            }
        }
    }
}

pub struct Lighting<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    surfaces: Surfaces<'a>,
    /// Whether the surfaces are seen in mirrors, so that neighbouring shadow rays may be far apart.
    is_scattered: bool,
    /// The first `count` are in use. They are large, so they are filled in place.
    lit: Vec<DirectLight<S>>,
    count: usize,
    shadow_probes: Vec<RayHit16<S>>,
    /// For each shadow probe: whose it is, and the term that it carries.
    carried: Vec<(usize, Float<S>)>,
    crossings: Vec<TranslucentHit>,
    hits: Vec<Hit>,
    nodes: Vec<usize>,
}

impl<'a, S: Simd> Lighting<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>, is_scattered: bool) -> Self {
        let lit = Vec::with_capacity(LANES);
        let shadow_probes = Vec::with_capacity(LANES);
        let carried = Vec::with_capacity(LANES);
        Self {
            simd,
            frame,
            surfaces: frame.surfaces(),
            is_scattered,
            lit,
            count: 0,
            shadow_probes,
            carried,
            crossings: Vec::new(),
            hits: Vec::new(),
            nodes: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn lit(&mut self) -> &mut [DirectLight<S>] {
        &mut self.lit[..self.count]
    }

    /// Adds the surfaces of a packet, with their own and the ambient light. Says whether it had any.
    #[inline(always)]
    pub fn add(&mut self, packet: usize, rays: &Rays<S>, hits: &Hits<S>) -> bool {
        let lanes = hits.found();
        if lanes.none() {
            return false;
        }
        if self.lit.len() == self.count {
            let surface = SurfaceInteraction::blank(self.simd);
            self.lit.push(DirectLight {
                packet,
                lanes,
                surface,
                light: surface.emission,
                term: self.simd.splat(0.0),
                coat: None,
                ignored_instance: None,
                is_unoccluded: false,
            });
        }
        let lit = &mut self.lit[self.count];
        self.count += 1;
        self.surfaces.find(rays, hits, &mut lit.surface, &mut lit.coat);
        lit.ignored_instance = None;
        if self.frame.has_area_light {
            let index = hits.instance.first(lanes);
            let frame = self.frame;
            let is_alone = (hits.instance.eq(index) ^ lanes).none();
            lit.ignored_instance = (is_alone
                && frame.instances[index as usize].spares_itself(rays, frame.viewpoint.eye))
            .then_some(index as u32);
        }
        let returned = match lit.coated() {
            Some(coated) => no_inline!(self.simd, coated.specular_rays().1),
            None => lit.surface.albedo,
        };
        lit.packet = packet;
        lit.lanes = lanes;
        lit.light = returned * self.frame.settings.ambient + lit.surface.emission;
        true
    }

    /// Adds what every light gives to the surfaces.
    #[inline(always)]
    pub fn illuminate(&mut self, sample: Sample<'_, S>) {
        let simd = self.simd;
        let frame = self.frame;
        no_inline!(
            simd,
            for light in &frame.lights {
                let strata = if matches!(light.emitter, Emitter::Area(_)) {
                    sample.strata
                } else {
                    &sample.strata[..1]
                };
                let share = 1.0 / strata.len() as f32;
                self.find_exposed(light, strata.len());
                for stratum in strata {
                    self.add_terms(light, share, sample.dithers, stratum);
                }
                for lit in self.lit() {
                    lit.light += light.reflected(lit.surface.albedo, lit.term * share);
                    lit.term = simd.splat(0.0);
                }
            }
        );
    }

    /// Looks once along the shaft to the whole of an area light, if that may spare several of its points their rays.
    #[inline(always)]
    fn find_exposed(&mut self, light: &Light, points: usize) {
        let simd = self.simd;
        let frame = self.frame;
        for lit in &mut self.lit[..self.count] {
            lit.is_unoccluded = !(frame.settings.shadows && light.casts_shadow);
            let (Emitter::Area(area), false, 2..) =
                (&light.emitter, lit.is_unoccluded || frame.settings.exhaustive, points)
            else {
                continue;
            };
            let center = (light.position - frame.viewpoint.eye).as_vec3();
            let origin = lit.surface.shadow_origin;
            let none = simd.splat_vector(Vec3::MAX);
            let from = [
                lit.lanes.select(origin.min(none), none).least(),
                -lit.lanes.select((-origin).min(none), none).least(),
            ];
            let shaft = Shaft { from, to: [center - area.extent(), center + area.extent()] };
            lit.is_unoccluded = true;
            for tracer in frame.opaque.iter().chain(&frame.see_through) {
                lit.is_unoccluded =
                    lit.is_unoccluded && tracer.is_clear(simd, &shaft, lit.ignored_instance, &mut self.nodes);
            }
        }
    }

    /// The point that a light's shadow rays can be traced back from. From too far away that would loosen them.
    #[inline(always)]
    fn apex(&mut self, light: &Light) -> Option<Vec3> {
        /// In distances of the surface from the eye. Shadows then move by less than a tenth of a pixel.
        const FARTHEST: f32 = 32.0;
        let apex = light.apex(self.frame.viewpoint.eye).filter(|_| !self.is_scattered)?;
        let mut too_near = self.simd.mask(0);
        for DirectLight { surface, lanes, .. } in self.lit() {
            too_near |= *lanes & surface.position.abs().max_element().lt(apex.abs().max_element() / FARTHEST);
        }
        too_near.none().then_some(apex)
    }

    /// Adds the terms of one point of a light, shadows included.
    #[inline(always)]
    fn add_terms(&mut self, light: &Light, share: f32, dithers: &[Dither<S>], stratum: &Stratum) {
        let zero = self.simd.splat(0.0);
        let is_shadowed = self.frame.settings.shadows && light.casts_shadow;
        let apex = if is_shadowed { self.apex(light) } else { None };
        self.shadow_probes.clear();
        self.carried.clear();
        for (index, lit) in self.lit[..self.count].iter_mut().enumerate() {
            let on_area = if matches!(light.emitter, Emitter::Area(_)) {
                stratum.point(dithers[lit.packet])
            } else {
                [zero; 2]
            };
            let incidence = light.incidence(&lit.surface, self.frame.viewpoint.eye, on_area);
            let facing = lit.lanes & incidence.term.gt(0.0);
            if lit.is_unoccluded {
                lit.receive(light, share, &incidence.direction, incidence.term);
            } else if facing.any() {
                let mut rays =
                    Rays { origin: lit.surface.shadow_origin, direction: incidence.direction, near: 0.0 };
                if apex.is_some() {
                    let lift = lit.surface.normal * (rays.direction.abs().max_element() * FAN_ROUNDING);
                    rays.origin = rays.origin + lift;
                    rays.direction = rays.direction - lift;
                }
                self.shadow_probes.push(RayHit16::new(rays, facing, incidence.reach));
                self.carried.push((index, incidence.term));
            }
        }
        if self.shadow_probes.is_empty() {
            return;
        }
        if self.is_scattered {
            no_inline!(self.simd, self.shadow_each_ray())
        } else {
            self.shadow_flock(apex)
        }
        for (probe, &(index, term)) in self.shadow_probes.iter().zip(&self.carried) {
            self.lit[index].receive(light, share, &probe.rays.direction, probe.lanes.select(term, zero));
        }
    }

    #[inline(always)]
    fn shadow_flock(&mut self, apex: Option<Vec3>) {
        let simd = self.simd;
        let FrameContext { opaque, see_through, instances, .. } = self.frame;
        match (opaque, apex) {
            (Some(opaque), Some(apex)) => opaque.occluded_shared_origin(simd, apex, &mut self.shadow_probes),
            (Some(opaque), None) => opaque.block(simd, &mut self.shadow_probes),
            (None, _) => {}
        }
        if let Some(see_through) = see_through {
            see_through.cross(simd, &mut self.shadow_probes, &mut self.crossings);
            // Products round, so they are taken in file order and not in the tree's.
            self.crossings.sort_unstable();
            for TranslucentHit { instance, probe, lanes } in self.crossings.drain(..) {
                let (_, term) = &mut self.carried[probe];
                *term = simd.mask(lanes).select(*term * instances[instance as usize].transmittance(), *term);
            }
        }
    }

    #[inline(always)]
    fn shadow_each_ray(&mut self) {
        for (RayHit16 { rays, lanes, hits }, (_, term)) in self.shadow_probes.iter().zip(&mut self.carried) {
            let mut shares = hits.distance.to_array();
            for lane in lanes.lanes() {
                shares[lane] = self.frame.visibility(
                    self.simd,
                    &Ray::of(rays, lane, shares[lane]),
                    true,
                    &mut self.hits,
                );
            }
            *term *= self.simd.floats(shares);
        }
    }
}
