//! The integrator of `path`: an unbiased path tracer with next-event estimation and multiple importance sampling
//! (MIS).

mod emitters;
mod next_event;
mod sampling;
mod wavefront;

use shaders_cpu::color::ToneMap;
use shaders_cpu::simd::{Float, LANES, Simd, Vector};

use super::context::FrameContext;
use crate::bvh::PacketGroup;
use crate::film::{Film, Premultiplied, Progress, TileRows};
use crate::image::tile::{PacketBlock, Tile};
use emitters::Emitters;
use wavefront::Wavefront;

pub struct PathTracer<'a> {
    frame: &'a FrameContext<'a>,
    emitters: Emitters<'a>,
}

impl<'a> PathTracer<'a> {
    pub fn new(frame: &'a FrameContext<'a>) -> Self {
        Self { frame, emitters: Emitters::new(&frame.lights, frame.instances, frame.shading.eye) }
    }

    /// `None` if `progress` cancelled it.
    #[inline(always)]
    pub fn draw_tile<S: Simd>(
        &self,
        simd: S,
        tile: Tile,
        rows: TileRows<'_>,
        progress: &dyn Progress,
    ) -> Option<()> {
        let frame = self.frame;
        let TileRows { color, linear, mut surface_z, mut aovs } = rows;
        let mut wavefront = Wavefront::new(simd, frame, &self.emitters, tile);
        let mut ray_hits = PacketGroup::new();
        for (drawn, &sample) in frame.samples.iter().enumerate() {
            for block in tile.packet_blocks() {
                if progress.is_cancelled() {
                    return None;
                }
                frame.trace_primary(simd, &tile, block, sample, None, &mut ray_hits);
                for (packet, ray_hit) in block.packets().zip(&ray_hits) {
                    if drawn == 0 {
                        frame.write_surface_z(packet, ray_hit, &mut surface_z);
                    }
                    wavefront.start(sample.number, packet, ray_hit);
                }
            }
            wavefront.finish();
        }
        // Paths are averaged before tone mapping, so the film gets each pixel as one sample.
        let samples = frame.samples.len() as f32;
        for film in &mut Film::for_planes(&frame.settings, 1, color, linear) {
            for (number, packet) in tile.packet_blocks().flat_map(PacketBlock::packets).enumerate() {
                let (sum, misses) = Vector::gather(
                    simd,
                    #[inline(always)]
                    |lane| wavefront.sums[packet.index() * LANES + lane].into(),
                );
                let pixel = self.resolve(sum * (1.0 / samples), misses / samples, film.tone_map);
                film.add_sample(0, number, packet, &pixel, true);
            }
        }
        if aovs.is_wanted() {
            frame.draw_aovs(simd, tile, &mut aovs);
        }
        Some(())
    }

    /// A pixel's colour, from its mean radiance and the fraction of camera rays that missed into the background
    /// colour.
    #[inline(always)]
    fn resolve<S: Simd>(
        &self,
        radiance: Vector<S>,
        miss_fraction: Float<S>,
        tone_map: ToneMap,
    ) -> Premultiplied<S> {
        let settings = &self.frame.settings;

        let background = miss_fraction.simd().splat_vector(settings.background);
        let color = if settings.background_alpha < 1.0 {
            tone_map.apply(radiance * (1.0 / (1.0 - miss_fraction).max(1e-9))) * (1.0 - miss_fraction)
                + background * (miss_fraction * settings.background_alpha)
        } else {
            // The background is tone-mapped together with the surfaces, then corrected so that a pure miss is
            // unchanged.
            tone_map.apply(radiance + background * miss_fraction)
                + (background - tone_map.apply(background)) * miss_fraction
        };
        Premultiplied { color, alpha: 1.0 - miss_fraction * (1.0 - settings.background_alpha) }
    }
}
