//! Direct lighting and shadows for a group of packets.

use glam::Vec3;
use shaders_cpu::bsdf::PrincipledBsdf;
use shaders_cpu::light::{Emitter, Light};
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::simd::{Float, LANES, Mask, Simd, Vector};
use shaders_cpu::surface::{BsdfParams, SurfaceInteraction};

use crate::bvh::{Hit, Ray, RayHit16, SHARED_ORIGIN_ERROR, Shaft, TranslucentHit};
use crate::geometry::Hits;
use crate::integrator::context::FrameContext;
use crate::integrator::surfaces::Surfaces;

/// The area-light sampling state of one camera sample in a packet group.
#[derive(Clone, Copy)]
pub struct AreaLightSamples<'a, S: Simd> {
    /// For each packet, if there is an area light.
    pub dithers: &'a [Dither<S>],
    /// The strata of an area light that this camera sample covers.
    pub strata: &'a [Stratum],
}

/// The shading state of the lanes of one packet that hit a surface.
pub struct ShadedPacket<S: Simd> {
    /// The packet's index in its group.
    pub packet: usize,
    pub lanes: Mask<S>,
    pub radiance: Vector<S>,
    surface: SurfaceInteraction<S>,
    /// The irradiance from the current light per unit of intensity, summed over its samples. Lambertian packets
    /// only.
    irradiance: Float<S>,
    bsdf_params: Option<BsdfParams<S>>,
    /// The instance that all lanes hit, if it can't shadow itself.
    ignored_instance: Option<u32>,
    /// Whether the current light needs no shadow rays.
    is_unoccluded: bool,
}

impl<S: Simd> ShadedPacket<S> {
    #[inline(always)]
    pub fn principled_bsdf(&self) -> Option<PrincipledBsdf<'_, S>> {
        Some(PrincipledBsdf { surface: &self.surface, params: self.bsdf_params.as_ref()? })
    }

    /// Accumulates one light sample. `weight` is one over the number of samples.
    #[inline(always)]
    fn receive(&mut self, light: &Light, weight: f32, direction: &Vector<S>, irradiance: Float<S>) {
        match self.principled_bsdf() {
            None => self.irradiance += irradiance,
            Some(bsdf) => {
                self.radiance += bsdf.highlight(*direction, light.effective_albedo(self.surface.albedo))
                    * (light.intensity * weight)
                    * irradiance
            }
        }
    }
}

pub struct Lighting<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    surfaces: Surfaces<'a>,
    /// Whether the hits come from specular bounces, whose shadow rays are traced one at a time.
    is_incoherent: bool,
    /// The first `count` are in use. They are large, so they are filled in place.
    packets: Vec<ShadedPacket<S>>,
    count: usize,
    shadow_rays: Vec<RayHit16<S>>,
    /// For each shadow packet: its index in `packets`, and the irradiance that it carries if unoccluded.
    unshadowed: Vec<(usize, Float<S>)>,
    occluders: Vec<TranslucentHit>,
    hits: Vec<Hit>,
    nodes: Vec<usize>,
}

impl<'a, S: Simd> Lighting<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>, is_incoherent: bool) -> Self {
        let packets = Vec::with_capacity(LANES);
        let shadow_rays = Vec::with_capacity(LANES);
        let unshadowed = Vec::with_capacity(LANES);
        Self {
            simd,
            frame,
            surfaces: frame.surfaces(),
            is_incoherent,
            packets,
            count: 0,
            shadow_rays,
            unshadowed,
            occluders: Vec::new(),
            hits: Vec::new(),
            nodes: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn packets_mut(&mut self) -> &mut [ShadedPacket<S>] {
        &mut self.packets[..self.count]
    }

    /// Adds a packet's hits, with their emission and ambient light. Returns whether it had any.
    #[inline(always)]
    pub fn add(&mut self, packet: usize, rays: &Rays<S>, hits: &Hits<S>) -> bool {
        let lanes = hits.found();
        if lanes.none() {
            return false;
        }
        if self.packets.len() == self.count {
            let surface = SurfaceInteraction::blank(self.simd);
            self.packets.push(ShadedPacket {
                packet,
                lanes,
                surface,
                radiance: surface.emission,
                irradiance: self.simd.splat(0.0),
                bsdf_params: None,
                ignored_instance: None,
                is_unoccluded: false,
            });
        }
        let shaded = &mut self.packets[self.count];
        self.count += 1;
        self.surfaces.find(rays, hits, &mut shaded.surface, &mut shaded.bsdf_params);
        shaded.ignored_instance = None;
        if self.frame.has_area_light {
            let index = hits.instance.first(lanes);
            let frame = self.frame;
            let is_alone = (hits.instance.eq(index) ^ lanes).none();
            shaded.ignored_instance = (is_alone
                && frame.instances[index as usize].cannot_self_shadow(rays, frame.shading.eye))
            .then_some(index as u32);
        }
        let ambient_albedo = match shaded.principled_bsdf() {
            Some(bsdf) => no_inline!(self.simd, bsdf.specular_rays().1),
            None => shaded.surface.albedo,
        };
        shaded.packet = packet;
        shaded.lanes = lanes;
        shaded.radiance = ambient_albedo * self.frame.settings.ambient + shaded.surface.emission;
        true
    }

    /// Adds the direct light from every light to the packets.
    #[inline(always)]
    pub fn illuminate(&mut self, sample: AreaLightSamples<'_, S>) {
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
                let weight = 1.0 / strata.len() as f32;
                self.cull_shafts(light, strata.len());
                for stratum in strata {
                    self.sample_light(light, weight, sample.dithers, stratum);
                }
                for shaded in self.packets_mut() {
                    shaded.radiance += light.reflected(shaded.surface.albedo, shaded.irradiance * weight);
                    shaded.irradiance = simd.splat(0.0);
                }
            }
        );
    }

    /// Sets `is_unoccluded` for each packet. For an area light with several samples, one shaft test may replace
    /// all rays.
    #[inline(always)]
    fn cull_shafts(&mut self, light: &Light, points: usize) {
        let simd = self.simd;
        let frame = self.frame;
        for shaded in &mut self.packets[..self.count] {
            shaded.is_unoccluded = !(frame.settings.shadows && light.casts_shadow);
            let Emitter::Area(area) = &light.emitter else { continue };
            if shaded.is_unoccluded || frame.settings.exhaustive || points < 2 {
                continue;
            }
            let center = (light.position - frame.shading.eye).as_vec3();
            let origin = shaded.surface.shadow_origin;
            let none = simd.splat_vector(Vec3::MAX);
            let from = [
                shaded.lanes.select(origin.min(none), none).reduce_min(),
                -shaded.lanes.select((-origin).min(none), none).reduce_min(),
            ];
            let shaft = Shaft { from, to: [center - area.extent(), center + area.extent()] };
            shaded.is_unoccluded = true;
            for tracer in frame.opaque.iter().chain(&frame.translucent) {
                shaded.is_unoccluded = shaded.is_unoccluded
                    && tracer.is_shaft_empty(simd, &shaft, shaded.ignored_instance, &mut self.nodes);
            }
        }
    }

    /// The light's position, if shared-origin traversal suits it. A distant light would need too large a ray
    /// offset.
    #[inline(always)]
    fn shared_origin(&mut self, light: &Light) -> Option<Vec3> {
        /// The limit on the light's distance from the eye over the surface's. Shadows then move by under a tenth
        /// of a pixel.
        const MAX_DISTANCE_RATIO: f32 = 32.0;
        let shared_origin = light.shared_origin(self.frame.shading.eye).filter(|_| !self.is_incoherent)?;
        let mut too_near = self.simd.mask(0);
        for ShadedPacket { surface, lanes, .. } in self.packets_mut() {
            too_near |= *lanes
                & surface
                    .position
                    .abs()
                    .max_element()
                    .lt(shared_origin.abs().max_element() / MAX_DISTANCE_RATIO);
        }
        too_near.none().then_some(shared_origin)
    }

    /// Adds the shadowed contribution of one sample of a light.
    #[inline(always)]
    fn sample_light(&mut self, light: &Light, weight: f32, dithers: &[Dither<S>], stratum: &Stratum) {
        let zero = self.simd.splat(0.0);
        let is_shadowed = self.frame.settings.shadows && light.casts_shadow;
        let shared_origin = if is_shadowed { self.shared_origin(light) } else { None };
        self.shadow_rays.clear();
        self.unshadowed.clear();
        for (index, shaded) in self.packets[..self.count].iter_mut().enumerate() {
            let random = if matches!(light.emitter, Emitter::Area(_)) {
                stratum.point(dithers[shaded.packet])
            } else {
                [zero; 2]
            };
            let direct = light.sample_direct(&shaded.surface, self.frame.shading.eye, random);
            let facing = shaded.lanes & direct.irradiance.gt(0.0);
            if shaded.is_unoccluded {
                shaded.receive(light, weight, &direct.direction, direct.irradiance);
            } else if facing.any() {
                let mut rays =
                    Rays { origin: shaded.surface.shadow_origin, direction: direct.direction, t_min: 0.0 };
                if shared_origin.is_some() {
                    let offset =
                        shaded.surface.normal * (rays.direction.abs().max_element() * SHARED_ORIGIN_ERROR);
                    rays.origin += offset;
                    rays.direction = rays.direction - offset;
                }
                self.shadow_rays.push(RayHit16::new(rays, facing, direct.t_max));
                self.unshadowed.push((index, direct.irradiance));
            }
        }
        if self.shadow_rays.is_empty() {
            return;
        }
        if self.is_incoherent {
            no_inline!(self.simd, self.trace_shadow_rays())
        } else {
            self.trace_shadow_packets(shared_origin)
        }
        for (ray_hit, &(index, irradiance)) in self.shadow_rays.iter().zip(&self.unshadowed) {
            self.packets[index].receive(
                light,
                weight,
                &ray_hit.rays.direction,
                ray_hit.lanes.select(irradiance, zero),
            );
        }
    }

    #[inline(always)]
    fn trace_shadow_packets(&mut self, shared_origin: Option<Vec3>) {
        let simd = self.simd;
        let FrameContext { opaque, translucent, instances, .. } = self.frame;
        match (opaque, shared_origin) {
            (Some(opaque), Some(shared_origin)) => {
                opaque.occluded_shared_origin(simd, shared_origin, &mut self.shadow_rays)
            }
            (Some(opaque), None) => opaque.occluded(simd, &mut self.shadow_rays),
            (None, _) => {}
        }
        if let Some(translucent) = translucent {
            translucent.all_occluders(simd, &mut self.shadow_rays, &mut self.occluders);
            // Floating-point products depend on their order, so multiply in instance order, not in traversal
            // order.
            self.occluders.sort_unstable();
            for TranslucentHit { instance, ray_hit_index, lanes } in self.occluders.drain(..) {
                let (_, irradiance) = &mut self.unshadowed[ray_hit_index];
                *irradiance = simd
                    .mask(lanes)
                    .select(*irradiance * instances[instance as usize].transmittance(), *irradiance);
            }
        }
    }

    #[inline(always)]
    fn trace_shadow_rays(&mut self) {
        for (RayHit16 { rays, lanes, hits }, (_, irradiance)) in
            self.shadow_rays.iter().zip(&mut self.unshadowed)
        {
            let mut visibility = hits.distance.to_array();
            for lane in lanes.lanes() {
                visibility[lane] = self.frame.visibility(
                    self.simd,
                    &Ray::of(rays, lane, visibility[lane]),
                    true,
                    &mut self.hits,
                );
            }
            *irradiance *= self.simd.floats(visibility);
        }
    }
}
