//! Following perfect reflections and refractions.

use std::ops::Range;

use glam::Vec3;
use shaders_cpu::no_inline;
use shaders_cpu::ray::Rays;
use shaders_cpu::simd::{LANES, Mask, Simd, Vector};

use super::lighting::{DirectLight, Lighting, Sample};
use super::transparency::{opacities, stack};
use crate::bvh::{Hit, Ray};
use crate::geometry::Hits;
use crate::integrator::context::FrameContext;

/// A ray that can add less than this share of what it finds isn't followed. The share grows with the square of the
/// depth, which bounds the work in any hall of mirrors.
const FAINTEST: f32 = 1.0 / 400.0;

/// Rays that bring light back to the surfaces that the camera sees in one packet.
struct Bounce<S: Simd> {
    rays: Rays<S>,
    lanes: Mask<S>,
    weight: Vector<S>,
    /// An index into those surfaces.
    owner: usize,
    /// How many bounces came before, and how many may in all.
    depths: Range<u32>,
}

pub struct SpecularBounces<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    lighting: Lighting<'a, S>,
    pending: Vec<Bounce<S>>,
    /// For each lane, what it meets from front to back.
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
    pub fn reflect(&mut self, seen: &mut [DirectLight<S>], sample: Sample<'_, S>) {
        no_inline!(self.simd, {
            for (owner, lit) in seen.iter().enumerate() {
                scatter(
                    lit,
                    self.simd.splat_vector(Vec3::ONE),
                    owner,
                    0..self.frame.settings.bounces,
                    &mut self.pending,
                );
            }
            while let Some(bounce) = self.pending.pop() {
                let light = self.follow(&bounce, seen[bounce.owner].packet, sample);
                seen[bounce.owner].light += light;
            }
        });
    }

    #[inline(always)]
    fn follow(&mut self, bounce: &Bounce<S>, packet: usize, sample: Sample<'_, S>) -> Vector<S> {
        let simd = self.simd;
        let frame = self.frame;
        let black = self.simd.splat_vector(Vec3::ZERO);
        self.hits.iter_mut().for_each(Vec::clear);
        for lane in bounce.lanes.lanes() {
            let ray = Ray::of(&bounce.rays, lane, f32::MAX);
            let last = frame.opaque.as_ref().and_then(
                #[inline(always)]
                |opaque| opaque.first(simd, &ray),
            );
            frame.translucent_hits(
                simd,
                &Ray { reach: last.map_or(ray.reach, |hit| hit.distance), ..ray },
                &mut self.hits[lane],
            );
            self.hits[lane].extend(last);
        }
        stack(simd, &self.hits, &mut self.layers);
        let mut light = black;
        let mut weight = bounce.lanes.select(bounce.weight, black);
        for hits in &self.layers {
            self.lighting.clear();
            self.lighting.add(packet, &bounce.rays, hits);
            self.lighting.illuminate(sample);
            let lit = &self.lighting.lit()[0];
            let opacity = opacities(hits, frame.instances);
            light += lit.lanes.select(lit.light * weight * opacity, black);
            scatter(lit, weight * opacity, bounce.owner, bounce.depths.clone(), &mut self.pending);
            weight = weight * (1.0 - opacity);
        }
        let beyond = match frame.environment {
            Some(environment) => environment.light(bounce.rays.direction),
            None => simd.splat_vector(frame.settings.background),
        };
        light + beyond * weight
    }
}

/// Adds the rays that leave a surface, if another bounce is allowed.
#[inline(always)]
fn scatter<S: Simd>(
    lit: &DirectLight<S>,
    weight: Vector<S>,
    owner: usize,
    mut depths: Range<u32>,
    pending: &mut Vec<Bounce<S>>,
) {
    let (Some(coated), Some(depth)) = (lit.coated(), depths.next()) else { return };
    for ray in no_inline!(weight.simd(), coated.specular_rays().0) {
        let weight = weight * ray.weight;
        let lanes = lit.lanes & weight.max_element().gt(FAINTEST * (1.0 + (depth * depth) as f32 / 16.0));
        if lanes.any() {
            pending.push(Bounce {
                rays: Rays { origin: ray.origin, direction: ray.direction, near: 0.0 },
                lanes,
                weight,
                owner,
                depths: depths.clone(),
            });
        }
    }
}
