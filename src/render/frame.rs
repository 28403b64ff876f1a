//! One frame's fixed data, and its camera rays.

use shaders_cpu::lanes::{Isa, Simd};
use shaders_cpu::light::Light;
use shaders_cpu::sampling::Sobol;
use shaders_cpu::surface::ShadingContext;

use super::prepared::Prepared;
use super::surfaces::Surfaces;
use crate::bvh::{Hit, PacketGroup, Ray, RayHit16, Tlas, Tracer};
use crate::raster::{Bins, TileRasterizer};
use crate::scene::{Hits, Packet, SampleOffset, Scene, Screen, Tile};

pub struct FrameContext<'a> {
    pub scene: &'a Scene,
    pub lights: Vec<Light>,
    pub has_area_light: bool,
    pub viewpoint: ShadingContext,
    pub opaque: Option<Tracer<'a>>,
    pub see_through: Option<Tracer<'a>>,
    pub offsets: Vec<SampleOffset>,
    screen: Screen,
    /// Present when the rasterizer finds the opaque hits.
    bins: Option<Bins<'a>>,
}

/// The purpose of the random numbers that pick a point of the lens. Paths count theirs up from 0.
const LENS: u32 = u32::MAX;

impl<'a> FrameContext<'a> {
    pub fn new(scene: &'a Scene, prepared: &'a Prepared, level: Isa) -> Self {
        let settings = &scene.settings;
        let screen = scene.camera.screen(settings.size);
        let tracer =
            |tree: &'a Option<Tlas>| tree.as_ref().map(|tree| tree.tracer(screen.eye, settings.exhaustive));
        let clustered = prepared.clustered.as_ref().filter(|_| scene.is_rasterized());
        let leaves_surfaces = scene.has_shadows() || scene.has_bounces();
        Self {
            scene,
            lights: scene.all_lights(),
            has_area_light: scene.has_area_light(),
            viewpoint: ShadingContext { eye: screen.eye, spread: screen.spread, shadows: leaves_surfaces },
            opaque: tracer(&prepared.opaque),
            see_through: tracer(&prepared.see_through),
            offsets: SampleOffset::pattern(settings.samples),
            screen,
            bins: clustered.map(|clustered| Bins::new(clustered, screen, settings.size, level)),
        }
    }

    pub fn surfaces(&self) -> Surfaces<'a> {
        Surfaces::new(&self.scene.instances, self.viewpoint)
    }

    #[inline(always)]
    pub fn target<S: Simd>(&self, simd: S, tile: Tile) -> Option<TileRasterizer<'_, S>> {
        Some(TileRasterizer::new(simd, self.bins.as_ref()?, tile))
    }

    /// Replaces `probes` with the camera rays of one sample of some packets, and their first opaque hits.
    #[inline(always)]
    pub fn trace_primary<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        packets: impl Iterator<Item = Packet>,
        (sample, offset): (usize, SampleOffset),
        target: Option<&TileRasterizer<'_, S>>,
        probes: &mut PacketGroup<RayHit16<S>>,
    ) {
        let mut count = 0;
        for packet in packets {
            let [x, y] = tile.positions(simd, packet, offset);
            // Probes are large, so those that are there already are filled in place.
            if count == probes.len() {
                probes.push(RayHit16::new(self.screen.rays(x, y), simd.mask(0), 0.0));
            }
            let probe = &mut probes[count];
            probe.rays = self.screen.rays(x, y);
            probe.lanes = simd.mask(u16::MAX);
            probe.hits = match target {
                Some(target) => target.hits(packet),
                None => Hits::none(simd.splat(f32::MAX)),
            };
            if let Some(aperture) = &self.scene.aperture {
                let [x, y] = tile.pixels(simd, packet);
                aperture.bend(
                    &mut probe.rays,
                    &self.scene.camera,
                    Sobol::new(x, y, sample as u32).pair(LENS),
                );
            }
            count += 1;
        }
        probes.truncate(count);
        match (target, &self.opaque) {
            (None, Some(tracer)) if self.screen.is_perspective && self.scene.aperture.is_none() => {
                tracer.nearest_from_eye(simd, probes)
            }
            (None, Some(tracer)) => tracer.nearest(simd, probes),
            _ => {}
        }
    }

    /// Replaces `hits` with the first on each see-through instance along a ray, from front to back.
    #[inline(always)]
    pub fn translucent_hits<S: Simd>(&self, simd: S, ray: &Ray, hits: &mut Vec<Hit>) {
        hits.clear();
        if let Some(see_through) = &self.see_through {
            see_through.each(simd, ray, hits);
            hits.sort_unstable_by(Hit::order);
        }
    }

    /// The share of light that gets along a ray. If `casters_only`, what casts no shadow takes none.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, simd: S, ray: &Ray, casters_only: bool, scratch: &mut Vec<Hit>) -> f32 {
        if let Some(opaque) = &self.opaque
            && opaque.is_occluded(simd, ray, casters_only)
        {
            return 0.0;
        }
        self.translucent_hits(simd, ray, scratch);
        let crossed = scratch.iter().map(|hit| &self.scene.instances[hit.instance as usize]);
        crossed
            .filter(|instance| instance.casts_shadow || !casters_only)
            .map(|instance| instance.transmittance())
            .product()
    }
}
