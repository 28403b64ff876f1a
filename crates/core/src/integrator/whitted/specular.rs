//! Traces perfectly specular reflection and refraction.

use std::ops::Range;

use glam::Vec3;
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{LANES, Mask, Simd, Vector};

use super::lighting::{AreaLightSamples, Lighting, ShadedPacket};
use super::transparency::{opacities, stack, visible_layers};
use crate::bvh::{Hit, Ray};
use crate::geometry::Hits;
use crate::integrator::context::FrameContext;

/// Rays with a lower throughput aren't traced. The threshold grows with the square of the depth, which bounds the
/// work between facing mirrors.
const MIN_THROUGHPUT: f32 = 1.0 / 400.0;

/// A packet of specular rays, which contributes to one packet of primary hits.
struct Bounce<S: Simd> {
    rays: Rays<S>,
    lanes: Mask<S>,
    throughput: Vector<S>,
    /// The index of that packet of primary hits.
    owner: usize,
    /// From the number of bounces so far to the maximum number.
    depths: Range<u32>,
}

pub struct SpecularBounces<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    lighting: Lighting<'a, S>,
    pending: Vec<Bounce<S>>,
    /// Each lane's hits, front to back.
    hits: [Vec<Hit>; LANES],
    layers: Vec<Hits<S>>,
}

impl<'a, S: Simd> SpecularBounces<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>) -> Self {
        Self {
            simd,
            frame,
            lighting: Lighting::new(simd, frame, true),
            pending: Vec::new(),
            hits: Default::default(),
            layers: Vec::new(),
        }
    }

    /// Adds to each surface the light that it reflects and refracts.
    #[inline(always)]
    pub fn reflect(&mut self, primary: &mut [ShadedPacket<S>], sample: AreaLightSamples<'_, S>) {
        no_inline!(self.simd, {
            for (owner, shaded) in primary.iter().enumerate() {
                scatter(
                    shaded,
                    self.simd.splat_vector(Vec3::ONE),
                    owner,
                    0..self.frame.settings.bounces,
                    &mut self.pending,
                );
            }
            while let Some(bounce) = self.pending.pop() {
                let radiance = self.trace(&bounce, primary[bounce.owner].packet, sample);
                primary[bounce.owner].radiance += radiance;
            }
        });
    }

    #[inline(always)]
    fn trace(&mut self, bounce: &Bounce<S>, packet: usize, sample: AreaLightSamples<'_, S>) -> Vector<S> {
        let simd = self.simd;
        let frame = self.frame;
        let black = self.simd.splat_vector(Vec3::ZERO);
        self.hits.iter_mut().for_each(Vec::clear);
        for lane in bounce.lanes.lanes() {
            let ray = Ray::of(&bounce.rays, lane, f32::MAX);
            let last = frame.opaque.as_ref().and_then(
                #[inline(always)]
                |opaque| opaque.closest_hit_single(simd, &ray),
            );
            frame.translucent_hits(
                simd,
                &Ray { t_max: last.map_or(ray.t_max, |hit| hit.distance), ..ray },
                &mut self.hits[lane],
            );
            self.hits[lane].extend(last);
        }
        stack(simd, &self.hits, &mut self.layers);
        let mut radiance = black;
        let mut throughput = bounce.lanes.select(bounce.throughput, black);
        let visible = visible_layers(simd, &self.layers, frame.instances);
        for (depth, hits) in self.layers.iter().enumerate() {
            let opacity = opacities(hits, frame.instances);
            // The opaque hit that ends a lane is always lit, since it may be very bright.
            if depth >= visible && opacity.lt(1.0).all() {
                throughput = throughput * (1.0 - opacity);
                continue;
            }
            self.lighting.clear();
            self.lighting.add(packet, &bounce.rays, hits);
            self.lighting.illuminate(sample);
            let shaded = &self.lighting.packets_mut()[0];
            radiance += shaded.lanes.select(shaded.radiance * throughput * opacity, black);
            scatter(shaded, throughput * opacity, bounce.owner, bounce.depths.clone(), &mut self.pending);
            throughput = throughput * (1.0 - opacity);
        }
        let background = match frame.environment {
            Some(environment) => environment.radiance(bounce.rays.direction),
            None => simd.splat_vector(frame.settings.background),
        };
        radiance + background * throughput
    }
}

/// Adds the rays that leave a surface, if another bounce is allowed.
#[inline(always)]
fn scatter<S: Simd>(
    shaded: &ShadedPacket<S>,
    throughput: Vector<S>,
    owner: usize,
    mut depths: Range<u32>,
    pending: &mut Vec<Bounce<S>>,
) {
    let Some(bsdf) = shaded.principled_bsdf() else { return };
    let Some(depth) = depths.next() else { return };
    for ray in no_inline!(throughput.simd(), bsdf.specular_rays().0) {
        let throughput = throughput * ray.weight;
        let lanes = shaded.lanes
            & throughput.max_element().gt(MIN_THROUGHPUT * (1.0 + (depth * depth) as f32 / 16.0));
        if lanes.any() {
            pending.push(Bounce {
                rays: Rays { origin: ray.origin, direction: ray.direction, t_min: 0.0 },
                lanes,
                throughput,
                owner,
                depths: depths.clone(),
            });
        }
    }
}
