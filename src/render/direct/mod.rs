//! The integrator of `ray` and `raster`: direct light, see-through layers, and perfect reflections.

mod layers;
mod lighting;
mod mirrors;
mod shade;

use shaders_cpu::lanes::Simd;

use shaders_cpu::sampling::{Dither, Stratum};

use super::Progress;
use super::film::{Film, Planes};
use super::frame::FrameContext;
use crate::bvh::PacketGroup;
use crate::scene::Tile;
use lighting::Sample;
use shade::PacketShader;

pub struct WhittedIntegrator<'a> {
    frame: &'a FrameContext<'a>,
    /// The cells of an area light: an equal share for each sample of a pixel, one share after another.
    strata: Vec<Stratum>,
}

impl<'a> WhittedIntegrator<'a> {
    pub fn new(frame: &'a FrameContext<'a>) -> Self {
        // Each sample's share is spread over the whole light, since samples are tone-mapped one by one.
        let settings = &frame.scene.settings;
        let samples = frame.offsets.len();
        let cells = Stratum::tile(settings.light_samples.next_multiple_of(settings.samples));
        let dealt = (0..samples).flat_map(|sample| {
            (0..cells.len() / samples).map(move |turn| turn * samples + (sample + turn * 3) % samples)
        });
        Self { frame, strata: dealt.map(|index| cells[index]).collect() }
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
        let mut target = frame.target(simd, tile);
        let mut shader = PacketShader::new(simd, frame);
        let mut film = Film::new(&frame.scene.settings, frame.offsets.len(), planes);
        let mut probes = PacketGroup::new();
        let mut dithers = PacketGroup::new();
        let mut colors = PacketGroup::new();
        let shares = self.strata.chunks(self.strata.len() / frame.offsets.len());
        for (sample, (&offset, strata)) in frame.offsets.iter().zip(shares).enumerate() {
            if let Some(target) = &mut target {
                target.draw(offset);
            }
            let mut exposed = 0;
            for packets in tile.packet_groups() {
                if observer.is_cancelled() {
                    return None;
                }
                frame.trace_primary(
                    simd,
                    &tile,
                    packets.clone(),
                    (sample, offset),
                    target.as_ref(),
                    &mut probes,
                );
                dithers.clear();
                for packet in packets.clone().take_while(|_| frame.has_area_light) {
                    let [x, y] = tile.pixels(simd, packet);
                    dithers.push(Dither::new(x, y));
                }
                let covered = shader.shade(&mut probes, Sample { dithers: &dithers, strata }, &mut colors);
                for (index, packet) in packets.enumerate() {
                    if sample == 0 {
                        film.record_z(packet, &probes[index], frame.viewpoint.eye);
                    }
                    film.add_sample(sample, exposed, packet, &colors[index], covered >> index & 1 == 1);
                    exposed += 1;
                }
            }
        }
        Some(())
    }
}
