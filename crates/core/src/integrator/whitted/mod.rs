//! The Whitted integrator, for `ray` and `raster`: direct light, translucency, and specular reflection and
//! refraction.

mod lighting;
mod shade;
mod specular;
mod transparency;

use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::simd::Simd;

use super::context::FrameContext;
use crate::bvh::PacketGroup;
use crate::film::{Film, Progress, TileRows};
use crate::image::tile::Tile;
use lighting::AreaLightSamples;
use shade::PacketShader;

pub struct WhittedIntegrator<'a> {
    frame: &'a FrameContext<'a>,
    /// The area-light strata, as one run of equal length for each camera sample of a pixel.
    strata: Vec<Stratum>,
}

impl<'a> WhittedIntegrator<'a> {
    pub fn new(frame: &'a FrameContext<'a>) -> Self {
        // Samples are tone-mapped separately, so each one's strata must be spread over the whole light.
        let settings = &frame.settings;
        let samples = settings.samples as usize;
        let cells = Stratum::tile(settings.light_samples.next_multiple_of(settings.samples));
        let interleaved = (0..samples).flat_map(|sample| {
            (0..cells.len() / samples).map(move |turn| turn * samples + (sample + turn * 3) % samples)
        });
        Self { frame, strata: interleaved.map(|index| cells[index]).collect() }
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
        let mut rasterizer = frame.rasterizer(simd, tile);
        let mut shader = PacketShader::new(simd, frame);
        let mut films = Film::for_planes(&frame.settings, frame.samples.len(), color, linear);
        let mut ray_hits = PacketGroup::new();
        let mut dithers = PacketGroup::new();
        let strata_per_sample = self.strata.len() / frame.settings.samples as usize;
        for (drawn, &sample) in frame.samples.iter().enumerate() {
            if let Some(rasterizer) = &mut rasterizer {
                rasterizer.draw(sample.offset);
            }
            let strata = &self.strata[sample.number as usize * strata_per_sample..][..strata_per_sample];
            let mut first_packet = 0;
            for block in tile.packet_blocks() {
                if progress.is_cancelled() {
                    return None;
                }
                frame.trace_primary(simd, &tile, block, sample, rasterizer.as_ref(), &mut ray_hits);
                dithers.clear();
                for packet in block.packets().take_while(|_| frame.has_area_light) {
                    let [x, y] = tile.pixels(simd, packet);
                    dithers.push(Dither::new(x, y));
                }
                let covered =
                    shader.shade(&mut ray_hits, AreaLightSamples { dithers: &dithers, strata }, &films);
                for (film, colors) in films.iter_mut().zip(&shader.colors) {
                    for (index, packet) in block.packets().enumerate() {
                        film.add_sample(
                            drawn,
                            first_packet + index,
                            packet,
                            &colors[index],
                            covered >> index & 1 == 1,
                        );
                    }
                }
                first_packet += ray_hits.len();
                if drawn == 0 && surface_z.is_wanted() {
                    for (packet, ray_hit) in block.packets().zip(&ray_hits) {
                        frame.write_surface_z(packet, ray_hit, &mut surface_z);
                    }
                }
                if sample.is_center() && aovs.is_wanted() {
                    frame.write_aovs(simd, block, &mut ray_hits, &mut aovs);
                }
            }
        }
        // Most sample patterns have no sample at the centre.
        if aovs.is_wanted() && !frame.samples.iter().any(|sample| sample.is_center()) {
            frame.draw_aovs(simd, tile, &mut aovs);
        }
        Some(())
    }
}
