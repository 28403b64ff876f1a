//! The per-frame state that all tiles share, and the tracing of camera rays.

use shaders_cpu::environment::Environment;
use shaders_cpu::light::{Emitter, Light};
use shaders_cpu::sampling::Sobol;
use shaders_cpu::simd::Simd;
use shaders_cpu::surface::ShadingContext;

use super::surfaces::Surfaces;
use crate::bvh::{Hit, PacketGroup, Ray, RayHit16, Tlas, Tracer};
use crate::camera::{Camera, Screen};
use crate::film::Rows;
use crate::geometry::{Hits, Instance};
use crate::image::tile::{Packet, PacketBlock, SampleOffset, Tile};
use crate::raster::{Bins, DrawList, TileRasterizer};
use crate::scene::CommittedScene;
use crate::settings::{Pipeline, RenderSettings};

/// The acceleration structures that a frame uses. Asking for them builds those that aren't there yet.
pub struct Needs<'a> {
    opaque: Option<&'a Tlas>,
    translucent: Option<&'a Tlas>,
    /// Present when the rasterizer finds the opaque hits.
    draw_list: Option<&'a DrawList>,
    /// Whether any ray starts from a surface.
    has_secondary_rays: bool,
}

impl<'a> Needs<'a> {
    /// `is_shaded` is false for a frame of AOVs alone.
    pub fn of(
        scene: &'a CommittedScene,
        camera: &Camera,
        settings: &RenderSettings,
        is_shaded: bool,
    ) -> Self {
        let top_level = &scene.top_level;
        let has_shadows = settings.shadows && scene.lights().iter().any(|light| light.casts_shadow);
        let has_bounces =
            settings.pipeline == Pipeline::Path || settings.bounces > 0 && top_level.has_specular();
        let has_secondary_rays = is_shaded && (has_shadows || has_bounces);
        // The rasterizer supports only a pinhole camera.
        let is_rasterized =
            settings.pipeline == Pipeline::Raster && !(is_shaded && camera.aperture.is_some());
        Self {
            opaque: (has_secondary_rays || !is_rasterized).then(|| top_level.opaque()).flatten(),
            translucent: top_level.translucent(),
            draw_list: is_rasterized.then(|| top_level.draw_list()),
            has_secondary_rays,
        }
    }
}

/// One of a pixel's camera rays.
#[derive(Clone, Copy)]
pub struct CameraSample {
    /// Its number among all the pixel's samples, which seeds its random numbers.
    pub number: u32,
    pub offset: SampleOffset,
    /// Whether it passes through the middle of the lens, whatever the aperture.
    is_pinhole: bool,
}

impl CameraSample {
    /// The ray that AOVs describe.
    pub const CENTER: Self = Self { number: 0, offset: SampleOffset::CENTER, is_pinhole: true };

    pub fn is_center(self) -> bool {
        self.offset == SampleOffset::CENTER && self.is_pinhole
    }
}

pub struct FrameContext<'a> {
    pub instances: &'a [Instance],
    pub environment: Option<&'a Environment>,
    pub settings: RenderSettings,
    pub lights: Vec<Light>,
    pub has_area_light: bool,
    pub shading: ShadingContext,
    pub opaque: Option<Tracer<'a>>,
    pub translucent: Option<Tracer<'a>>,
    /// The samples that are drawn in each pixel.
    pub samples: Vec<CameraSample>,
    camera: Camera,
    screen: Screen,
    /// Present when the rasterizer finds the opaque hits.
    bins: Option<Bins<'a>>,
}

/// The sample dimension that picks a point on the lens. Paths count theirs up from 0.
const LENS_DIMENSION: u32 = u32::MAX;

impl<'a> FrameContext<'a> {
    pub fn new(
        scene: &'a CommittedScene,
        camera: &Camera,
        settings: &RenderSettings,
        needs: Needs<'a>,
    ) -> Self {
        let instances = scene.instances();
        let screen = camera.screen(settings.size);
        let tracer = |tree: &'a Tlas| tree.tracer(instances, screen.eye, settings.exhaustive);
        let lights = scene.lights_for(camera);
        let offsets = SampleOffset::pattern(settings.samples);
        let sample = |number: usize| CameraSample {
            number: number as u32,
            offset: offsets[number],
            is_pinhole: camera.aperture.is_none(),
        };
        Self {
            instances,
            environment: scene.environment.as_ref(),
            settings: *settings,
            has_area_light: lights.iter().any(|light| matches!(light.emitter, Emitter::Area(_))),
            lights,
            shading: ShadingContext {
                eye: screen.eye,
                differentials: screen.differentials,
                shadows: needs.has_secondary_rays,
            },
            opaque: needs.opaque.map(tracer),
            translucent: needs.translucent.map(tracer),
            samples: settings.drawn_samples().map(sample).collect(),
            camera: *camera,
            screen,
            bins: needs.draw_list.map(|list| Bins::new(list, instances, screen, settings.size, settings.isa)),
        }
    }

    pub fn surfaces(&self) -> Surfaces<'a> {
        Surfaces::new(self.instances, self.shading)
    }

    #[inline(always)]
    pub fn rasterizer<S: Simd>(&self, simd: S, tile: Tile) -> Option<TileRasterizer<'_, S>> {
        Some(TileRasterizer::new(simd, self.bins.as_ref()?, tile))
    }

    /// Writes the world z of a packet's opaque hits, if that plane is wanted.
    #[inline(always)]
    pub fn write_surface_z<S: Simd>(
        &self,
        packet: Packet,
        RayHit16 { rays, hits, .. }: &RayHit16<S>,
        rows: &mut Rows<'_, f32>,
    ) {
        if rows.is_wanted() {
            let z = rays.at(hits.distance).z + self.shading.eye.z as f32;
            rows.scatter(packet, hits.found().select(z, z.simd().splat(f32::NEG_INFINITY)).to_array());
        }
    }

    /// Fills `ray_hits` with the camera rays of one sample of `packets`, and their closest opaque hits.
    #[inline(always)]
    pub fn trace_primary<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        packets: PacketBlock,
        sample: CameraSample,
        rasterizer: Option<&TileRasterizer<'_, S>>,
        ray_hits: &mut PacketGroup<RayHit16<S>>,
    ) {
        let aperture = self.camera.aperture.filter(|_| !sample.is_pinhole);
        let mut count = 0;
        for packet in packets.packets() {
            let [x, y] = tile.positions(simd, packet, sample.offset);
            // A `RayHit16` is large, so existing entries are overwritten in place.
            if count == ray_hits.len() {
                ray_hits.push(RayHit16::new(self.screen.rays(x, y), simd.mask(0), 0.0));
            }
            let ray_hit = &mut ray_hits[count];
            ray_hit.rays = self.screen.rays(x, y);
            ray_hit.lanes = simd.mask(u16::MAX);
            ray_hit.hits = match rasterizer {
                Some(rasterizer) => rasterizer.hits(packet),
                None => Hits::none(simd.splat(f32::MAX)),
            };
            if let Some(aperture) = aperture {
                let [x, y] = tile.pixels(simd, packet);
                aperture.sample_lens(
                    &mut ray_hit.rays,
                    &self.camera,
                    Sobol::new(x, y, sample.number).pair(LENS_DIMENSION),
                );
            }
            count += 1;
        }
        ray_hits.truncate(count);
        match (rasterizer, &self.opaque) {
            (None, Some(tracer)) if self.screen.is_perspective && aperture.is_none() => {
                tracer.closest_hit_from_eye(simd, ray_hits)
            }
            (None, Some(tracer)) => tracer.closest_hit(simd, ray_hits),
            _ => {}
        }
    }

    /// Fills `hits` with the ray's closest hit on each translucent instance, sorted front to back.
    #[inline(always)]
    pub fn translucent_hits<S: Simd>(&self, simd: S, ray: &Ray, hits: &mut Vec<Hit>) {
        hits.clear();
        if let Some(translucent) = &self.translucent {
            translucent.all_hits_single(simd, ray, hits);
            hits.sort_unstable_by(Hit::order);
        }
    }

    /// The transmittance along a ray, from 0 to 1. With `casters_only`, instances that cast no shadow are ignored.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, simd: S, ray: &Ray, casters_only: bool, scratch: &mut Vec<Hit>) -> f32 {
        if let Some(opaque) = &self.opaque
            && opaque.occluded_single(simd, ray, casters_only)
        {
            return 0.0;
        }
        self.translucent_hits(simd, ray, scratch);
        let crossed = scratch.iter().map(|hit| &self.instances[hit.instance as usize]);
        crossed
            .filter(|instance| instance.casts_shadow || !casters_only)
            .map(|instance| instance.transmittance())
            .product()
    }
}
