//! One frame's fixed data, and the loop over a tile's samples and packets.

use shaders_cpu::lanes::{Level, Simd};
use shaders_cpu::light::{Emitter, Light};

use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::surface::Viewpoint;

use super::Observer;
use super::film::{Film, Planes};
use super::prepared::Prepared;
use super::shade::Shader;
use super::surfaces::Surfaces;
use crate::base::method::Method;
use crate::bvh::{Flock, InstanceTree, Probe, Tracer};
use crate::raster::{Bins, Target};
use crate::scene::{Packet, SampleOffset, Scene, Screen, Tile};

pub struct Frame<'a> {
    pub scene: &'a Scene,
    pub lights: Vec<Light>,
    pub viewpoint: Viewpoint,
    pub opaque: Option<Tracer<'a>>,
    pub see_through: Option<Tracer<'a>>,
    screen: Screen,
    /// Present when the rasterizer finds the opaque hits.
    bins: Option<Bins<'a>>,
    offsets: Vec<SampleOffset>,
    /// The cells of an area light: an equal share for each sample of a pixel, one share after another.
    strata: Vec<Stratum>,
    /// Whether anything needs the pixels' dithers.
    is_dithered: bool,
}

impl<'a> Frame<'a> {
    pub fn new(scene: &'a Scene, prepared: &'a Prepared, level: Level) -> Self {
        let settings = &scene.settings;
        let screen = scene.camera.screen(settings.size);
        let tracer = |tree: &'a Option<InstanceTree>| {
            tree.as_ref().map(|tree| tree.tracer(screen.eye, settings.exhaustive))
        };
        let clustered = prepared.clustered.as_ref().filter(|_| settings.method == Method::Raster);

        // Each sample's share is spread over the whole light, since samples are tone-mapped one by one.
        let samples = settings.samples as usize;
        let cells = Stratum::tile(settings.light_samples.next_multiple_of(settings.samples));
        let dealt = (0..samples).flat_map(|sample| {
            (0..cells.len() / samples).map(move |turn| turn * samples + (sample + turn * 3) % samples)
        });
        Self {
            scene,
            lights: scene.all_lights(),
            viewpoint: Viewpoint { eye: screen.eye, spread: screen.spread, shadows: scene.has_shadows() },
            opaque: tracer(&prepared.opaque),
            see_through: tracer(&prepared.see_through),
            screen,
            bins: clustered.map(|clustered| Bins::new(clustered, screen, settings.size, level)),
            offsets: SampleOffset::pattern(settings.samples),
            is_dithered: scene.lights.iter().any(|light| matches!(light.emitter, Emitter::Area(_))),
            strata: dealt.map(|index| cells[index]).collect(),
        }
    }

    #[inline(always)]
    pub fn target<S: Simd>(&self, simd: S, tile: Tile) -> Option<Target<'_, S>> {
        Some(Target::new(simd, self.bins.as_ref()?, tile))
    }

    /// Replaces `probes` with the camera rays of some packets, and their first opaque hits.
    #[inline(always)]
    pub fn look<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        packets: impl Iterator<Item = Packet>,
        offset: SampleOffset,
        target: Option<&Target<'_, S>>,
        probes: &mut Flock<Probe<S>>,
    ) {
        probes.clear();
        for packet in packets {
            let [x, y] = tile.positions(simd, packet, offset);
            let mut probe = Probe::new(self.screen.rays(x, y), simd.mask(u16::MAX), f32::MAX);
            if let Some(target) = target {
                probe.hits = target.hits(packet);
            }
            probes.push(probe);
        }
        match (target, &self.opaque) {
            (None, Some(tracer)) if self.screen.is_perspective => tracer.nearest_from_eye(simd, probes),
            (None, Some(tracer)) => tracer.nearest(simd, probes),
            _ => {}
        }
    }

    pub fn surfaces(&self) -> Surfaces<'a> {
        Surfaces::new(&self.scene.instances, self.viewpoint)
    }

    /// `None` if the observer cancelled it.
    #[inline(always)]
    pub fn draw_tile<S: Simd>(
        &self,
        simd: S,
        tile: Tile,
        planes: Planes<'_>,
        observer: &dyn Observer,
    ) -> Option<()> {
        let mut target = self.target(simd, tile);
        let mut film = Film::new(&self.scene.settings, planes);
        let mut shader = Shader::new(simd, self);
        let (mut probes, mut dithers, mut colors) = (Flock::new(), Flock::new(), Flock::new());
        let shares = self.strata.chunks(self.strata.len() / self.offsets.len());
        for (sample, (&offset, strata)) in self.offsets.iter().zip(shares).enumerate() {
            if let Some(target) = &mut target {
                target.draw(offset);
            }
            let mut exposed = 0;
            for packets in tile.flocks() {
                if observer.is_cancelled() {
                    return None;
                }
                self.look(simd, &tile, packets.clone(), offset, target.as_ref(), &mut probes);
                dithers.clear();
                for packet in packets.clone().take_while(|_| self.is_dithered) {
                    let [column, row] = packet.pixels(simd);
                    dithers.push(Dither::new(column + tile.corner.x as i32, row + tile.corner.y as i32));
                }
                let covered = shader.shade(&mut probes, &dithers, strata, &mut colors);
                for (index, packet) in packets.enumerate() {
                    if sample == 0 && film.wants_z() {
                        let Probe { rays, hits, .. } = &probes[index];
                        let z = rays.at(hits.distance).z + self.screen.eye.z as f32;
                        film.record_z(packet, hits.found().select(z, simd.splat(f32::NEG_INFINITY)));
                    }
                    film.expose(sample, exposed, packet, &colors[index], covered >> index & 1 == 1);
                    exposed += 1;
                }
            }
        }
        Some(())
    }
}
