//! From the opaque hits of a flock of packets to their colours.

use shaders_cpu::lanes::{LANES, Simd};
use shaders_cpu::no_inline;

use super::layers::{opacities, sort_each_lane};
use super::lighting::{DirectLight, Lighting, Sample};
use super::mirrors::SpecularBounces;
use crate::bvh::{PacketGroup, RayHit16};
use crate::render::film::Premultiplied;
use crate::render::frame::FrameContext;
use crate::scene::Hits;

pub struct PacketShader<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    lighting: Lighting<'a, S>,
    /// Made when the first is seen.
    mirrors: Option<Box<SpecularBounces<'a, S>>>,
    layers: [Vec<Hits<S>>; LANES],
}

impl<'a, S: Simd> PacketShader<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>) -> Self {
        Self {
            simd,
            frame,
            lighting: Lighting::new(simd, frame, false),
            mirrors: None,
            layers: Default::default(),
        }
    }

    /// Replaces `colors` with one for each probe, and returns a bit for each that may show more than a plain background.
    #[inline(always)]
    pub fn shade(
        &mut self,
        probes: &mut [RayHit16<S>],
        sample: Sample<'_, S>,
        colors: &mut PacketGroup<Premultiplied<S>>,
    ) -> u16 {
        let simd = self.simd;
        let scene = self.frame.scene;
        let mut covered = 0;
        let tone_map = scene.settings.tone_map;
        let alpha = scene.settings.background_alpha;
        colors.clear();
        self.lighting.clear();
        for (packet, probe) in probes.iter().enumerate() {
            let mut color = simd.splat_vector(scene.settings.background * alpha);
            if let Some(environment) = &scene.environment
                && !probe.hits.found().all()
            {
                color = no_inline!(simd, tone_map.apply(environment.light(probe.rays.direction)) * alpha);
                covered |= 1 << packet;
            }
            colors.push(Premultiplied { color, alpha: simd.splat(alpha) });
            covered |= u16::from(self.lighting.add(packet, &probe.rays, &probe.hits)) << packet;
        }
        for DirectLight { packet, lanes, light, .. } in self.light(sample) {
            lanes.assign(&mut colors[*packet].color, tone_map.apply(*light));
            lanes.assign(&mut colors[*packet].alpha, simd.splat(1.0));
        }
        if let Some(see_through) = &self.frame.see_through {
            self.layers.iter_mut().for_each(Vec::clear);
            see_through.layers(simd, probes, &mut self.layers);
            covered |= no_inline!(simd, self.lay_over(probes, sample, colors));
        }
        covered
    }

    /// Lights the surfaces that were added.
    #[inline(always)]
    fn light(&mut self, sample: Sample<'_, S>) -> &[DirectLight<S>] {
        self.lighting.illuminate(sample);
        let lit = self.lighting.lit();
        if lit.iter().any(|lit| lit.coated().is_some()) {
            self.mirrors
                .get_or_insert_with(|| SpecularBounces::new(self.simd, self.frame).into())
                .reflect(lit, sample);
        }
        lit
    }

    /// Lays the see-through hits over what is behind them, from back to front.
    #[inline(always)]
    fn lay_over(
        &mut self,
        probes: &[RayHit16<S>],
        sample: Sample<'_, S>,
        colors: &mut [Premultiplied<S>],
    ) -> u16 {
        let scene = self.frame.scene;
        let mut deepest = 0;
        let mut covered = 0;
        for layers in &mut self.layers {
            sort_each_lane(layers);
            deepest = deepest.max(layers.len());
        }
        for depth in (0..deepest).rev() {
            self.lighting.clear();
            for (packet, probe) in probes.iter().enumerate() {
                if let Some(hits) = self.layers[packet].get(depth) {
                    covered |= u16::from(self.lighting.add(packet, &probe.rays, hits)) << packet;
                }
            }
            self.light(sample);
            for DirectLight { packet, lanes, light, .. } in self.lighting.lit() {
                let opacity = opacities(&self.layers[*packet][depth], &scene.instances);
                let Premultiplied { color, alpha } = &mut colors[*packet];
                *color = lanes.select(
                    scene.settings.tone_map.apply(*light) * opacity + *color * (1.0 - opacity),
                    *color,
                );
                *alpha = opacity + *alpha * (1.0 - opacity);
            }
        }
        covered
    }
}
