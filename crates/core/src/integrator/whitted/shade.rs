//! Shades a group of packets, from their opaque hits to tone-mapped colours.

use shaders_cpu::no_inline;
use shaders_cpu::simd::{LANES, Simd};

use super::lighting::{AreaLightSamples, Lighting, ShadedPacket};
use super::specular::SpecularBounces;
use super::transparency::{opacities, sort_each_lane, visible_layers};
use crate::bvh::{PacketGroup, RayHit16};
use crate::film::{Film, Premultiplied};
use crate::geometry::Hits;
use crate::integrator::context::FrameContext;

pub struct PacketShader<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    lighting: Lighting<'a, S>,
    /// Allocated at the first non-Lambertian hit.
    specular: Option<Box<SpecularBounces<'a, S>>>,
    layers: [Vec<Hits<S>>; LANES],
    /// The result: for each film, a colour for each packet.
    pub colors: [PacketGroup<Premultiplied<S>>; 2],
}

impl<'a, S: Simd> PacketShader<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>) -> Self {
        Self {
            simd,
            frame,
            lighting: Lighting::new(simd, frame, false),
            specular: None,
            layers: Default::default(),
            colors: Default::default(),
        }
    }

    /// Fills [`Self::colors`], and returns a bit for each packet that may show more than a plain background.
    #[inline(always)]
    pub fn shade(
        &mut self,
        ray_hits: &mut [RayHit16<S>],
        sample: AreaLightSamples<'_, S>,
        films: &[Film<'_, S>],
    ) -> u16 {
        let simd = self.simd;
        let frame = self.frame;
        let alpha = frame.settings.background_alpha;
        let mut covered = 0;
        self.lighting.clear();
        for (packet, ray_hit) in ray_hits.iter().enumerate() {
            covered |= u16::from(self.lighting.add(packet, &ray_hit.rays, &ray_hit.hits)) << packet;
        }
        self.light(sample);
        for (&Film { tone_map, .. }, colors) in films.iter().zip(&mut self.colors) {
            colors.clear();
            for (packet, ray_hit) in ray_hits.iter().enumerate() {
                let mut color = simd.splat_vector(frame.settings.background * alpha);
                if let Some(environment) = frame.environment
                    && alpha >= 1.0
                    && !ray_hit.hits.found().all()
                {
                    color = no_inline!(simd, tone_map.apply(environment.radiance(ray_hit.rays.direction)));
                    covered |= 1 << packet;
                }
                colors.push(Premultiplied { color, alpha: simd.splat(alpha) });
            }
            for ShadedPacket { packet, lanes, radiance, .. } in self.lighting.packets_mut() {
                lanes.assign(&mut colors[*packet].color, tone_map.apply(*radiance));
                lanes.assign(&mut colors[*packet].alpha, simd.splat(1.0));
            }
        }
        if let Some(translucent) = &frame.translucent {
            self.layers.iter_mut().for_each(Vec::clear);
            translucent.all_hits(simd, ray_hits, &mut self.layers);
            covered |= no_inline!(simd, self.composite_layers(ray_hits, sample, films));
        }
        covered
    }

    /// Lights the surfaces that were added.
    #[inline(always)]
    fn light(&mut self, sample: AreaLightSamples<'_, S>) {
        self.lighting.illuminate(sample);
        let shaded = self.lighting.packets_mut();
        if shaded.iter().any(|shaded| shaded.principled_bsdf().is_some()) {
            self.specular
                .get_or_insert_with(|| SpecularBounces::new(self.simd, self.frame).into())
                .reflect(shaded, sample);
        }
    }

    /// Composites the translucent hits over the colours, back to front.
    #[inline(always)]
    fn composite_layers(
        &mut self,
        ray_hits: &[RayHit16<S>],
        sample: AreaLightSamples<'_, S>,
        films: &[Film<'_, S>],
    ) -> u16 {
        let mut deepest = 0;
        let mut covered = 0;
        for (packet, layers) in self.layers.iter_mut().enumerate() {
            sort_each_lane(layers);
            let visible = visible_layers(self.simd, layers, self.frame.instances);
            // Layers that aren't lit still hide what is behind them, which may be very bright.
            for hits in layers.drain(visible..) {
                let opacity = opacities(&hits, self.frame.instances);
                for colors in &mut self.colors[..films.len()] {
                    let Premultiplied { color, alpha } = &mut colors[packet];
                    *color = *color * (1.0 - opacity);
                    *alpha = opacity + *alpha * (1.0 - opacity);
                }
            }
            deepest = deepest.max(visible);
        }
        for depth in (0..deepest).rev() {
            self.lighting.clear();
            for (packet, ray_hit) in ray_hits.iter().enumerate() {
                if let Some(hits) = self.layers[packet].get(depth) {
                    covered |= u16::from(self.lighting.add(packet, &ray_hit.rays, hits)) << packet;
                }
            }
            self.light(sample);
            for ShadedPacket { packet, lanes, radiance, .. } in self.lighting.packets_mut() {
                let opacity = opacities(&self.layers[*packet][depth], self.frame.instances);
                for (film, colors) in films.iter().zip(&mut self.colors) {
                    let Premultiplied { color, alpha } = &mut colors[*packet];
                    *color = lanes
                        .select(film.tone_map.apply(*radiance) * opacity + *color * (1.0 - opacity), *color);
                    *alpha = opacity + *alpha * (1.0 - opacity);
                }
            }
        }
        covered
    }
}
