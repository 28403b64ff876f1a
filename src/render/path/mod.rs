//! The integrator of `path`: unbiased path tracing, with light sampling and multiple importance sampling.

mod connect;
mod emitters;
mod sampling;
mod wave;

use shaders_cpu::lanes::{Float, LANES, Simd, Vector};

use super::Progress;
use super::film::{Film, Planes, Premultiplied};
use super::frame::FrameContext;
use crate::bvh::PacketGroup;
use crate::scene::Tile;
use emitters::Emitters;
use wave::Wavefront;

pub struct PathTracer<'a> {
    frame: &'a FrameContext<'a>,
    emitters: Emitters<'a>,
}

impl<'a> PathTracer<'a> {
    pub fn new(frame: &'a FrameContext<'a>) -> Self {
        Self { frame, emitters: Emitters::new(&frame.lights, &frame.scene.instances, frame.viewpoint.eye) }
    }

    /// `None` if the observer cancelled it.
    #[inline(always)]
    pub fn draw_tile<S: Simd>(
        &self,
        simd: S,
        tile: Tile,
        planes: Planes<'_>,
        observer: &dyn Progress,
    ) -> Option<()> {
        let frame = self.frame;
        let mut wave = Wavefront::new(simd, frame, &self.emitters, tile);
        let mut probes = PacketGroup::new();
        let mut film = Film::new(&frame.scene.settings, 1, planes);
        for (sample, &offset) in frame.offsets.iter().enumerate() {
            for packets in tile.packet_groups() {
                if observer.is_cancelled() {
                    return None;
                }
                frame.trace_primary(simd, &tile, packets.clone(), (sample, offset), None, &mut probes);
                for (packet, probe) in packets.zip(&probes) {
                    if sample == 0 {
                        film.record_z(packet, probe, frame.viewpoint.eye);
                    }
                    wave.start(sample as u32, packet, probe);
                }
            }
            wave.finish();
        }
        for (number, packet) in tile.packet_groups().flatten().enumerate() {
            let (sum, misses) = Vector::gather(
                simd,
                #[inline(always)]
                |lane| wave.sums[packet.index() * LANES + lane].into(),
            );
            let samples = frame.offsets.len() as f32;
            film.add_sample(0, number, packet, &self.resolve(sum * (1.0 / samples), misses / samples), true);
        }
        Some(())
    }

    /// From the mean light of a pixel's samples, and the share of them that saw the plain background.
    #[inline(always)]
    fn resolve<S: Simd>(&self, light: Vector<S>, bare: Float<S>) -> Premultiplied<S> {
        let settings = &self.frame.scene.settings;
        let tone_map = settings.tone_map;
        let background = bare.simd().splat_vector(settings.background);
        let color = if settings.background_alpha < 1.0 {
            tone_map.apply(light * (1.0 / (1.0 - bare).max(1e-9))) * (1.0 - bare)
                + background * (bare * settings.background_alpha)
        } else {
            // The background is averaged in with the rest, but by itself is shown as it is.
            tone_map.apply(light + background * bare) + (background - tone_map.apply(background)) * bare
        };
        Premultiplied { color, alpha: 1.0 - bare * (1.0 - settings.background_alpha) }
    }
}
