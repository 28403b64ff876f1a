//! The direct-lighting integrator: from a packet's opaque hits to its colour.

use shaders_cpu::lanes::{Float, LANES, Mask, Simd, Vector};
use shaders_cpu::light::{Emitter, Light};
use shaders_cpu::outlined;
use shaders_cpu::ray::Rays;
use shaders_cpu::sampling::{Dither, Stratum};
use shaders_cpu::surface::Surface;

use super::film::Premultiplied;
use super::frame::Frame;
use crate::scene::Hits;

pub struct Shader<'a, S: Simd> {
    frame: &'a Frame<'a>,
    /// Scratch: the see-through hits of a packet.
    layers: Vec<Hits<S>>,
    /// Scratch: the see-through instances that shadow rays crossed, and in which lanes.
    crossed: Vec<(u32, u16)>,
}

/// Which points of an area light a packet uses.
#[derive(Clone, Copy)]
struct AreaPoints<'a, S: Simd> {
    dither: Dither<S>,
    strata: &'a [Stratum],
}

impl<'a, S: Simd> Shader<'a, S> {
    pub fn new(frame: &'a Frame<'a>) -> Self {
        Self { frame, layers: Vec::new(), crossed: Vec::new() }
    }

    #[inline(always)]
    pub fn shade(
        &mut self,
        rays: &Rays<S>,
        opaque: &Hits<S>,
        dither: Dither<S>,
        strata: &[Stratum],
    ) -> Premultiplied<S> {
        let simd = rays.origin.simd();
        let (settings, points) = (&self.frame.scene.settings, AreaPoints { dither, strata });
        let mut behind = Premultiplied {
            color: simd.splat_vector(settings.background * settings.background_alpha),
            alpha: simd.splat(settings.background_alpha),
        };
        let found = opaque.found();
        if found.any() {
            found.assign(&mut behind.color, self.color(rays, opaque, &points));
            found.assign(&mut behind.alpha, simd.splat(1.0));
        }
        let Some(see_through) = &self.frame.see_through else { return behind };
        self.layers.clear();
        see_through.layers(rays, opaque, simd.mask(u16::MAX), &mut self.layers);
        if self.layers.is_empty() { behind } else { outlined!(simd, self.lay_over(rays, behind, &points)) }
    }

    /// Lays the see-through hits over what is behind them, from back to front.
    #[inline(always)]
    fn lay_over(
        &mut self,
        rays: &Rays<S>,
        mut behind: Premultiplied<S>,
        points: &AreaPoints<'_, S>,
    ) -> Premultiplied<S> {
        let simd = behind.alpha.simd();
        let instances = &self.frame.scene.instances;
        for depth in (0..sort_each_lane(&mut self.layers)).rev() {
            let layer = self.layers[depth];
            let opacity = simd.floats(
                layer
                    .instance
                    .to_array()
                    .map(|index| instances.get(index as usize).map_or(0.0, |hit| hit.opacity)),
            );
            let color = self.color(rays, &layer, points);
            behind.color =
                layer.found().select(color * opacity + behind.color * (1.0 - opacity), behind.color);
            behind.alpha = opacity + behind.alpha * (1.0 - opacity);
        }
        behind
    }

    /// The tone-mapped colour of the surfaces that were hit. Some lane must have a hit.
    fn color(&mut self, rays: &Rays<S>, hits: &Hits<S>, points: &AreaPoints<'_, S>) -> Vector<S> {
        outlined!(hits.distance.simd(), {
            let frame = self.frame;
            let surface = self.surface(rays, hits);
            let mut lit = surface.albedo * frame.scene.settings.ambient + surface.emission;
            for light in &frame.lights {
                lit += light.reflected(surface.albedo, self.term(light, &surface, hits.found(), points));
            }
            frame.scene.settings.tone_map.apply(lit)
        })
    }

    /// Runs the surface stage once for each instance in the packet.
    #[inline(always)]
    fn surface(&self, rays: &Rays<S>, hits: &Hits<S>) -> Surface<S> {
        let mut remaining = hits.found();
        let mut merged: Option<Surface<S>> = None;
        loop {
            let index = hits.instance.first(remaining);
            let lanes = hits.instance.eq(index);
            let model = &self.frame.scene.instances[index as usize].model;
            let mut surface = model.surface(&self.frame.viewpoint, rays, hits.primitive, lanes);
            if let Some(earlier) = &merged {
                surface.merge(!lanes, earlier);
            }
            remaining ^= lanes;
            if remaining.none() {
                return surface;
            }
            merged = Some(surface);
        }
    }

    /// The share of a light's intensity that arrives, shadows included.
    #[inline(always)]
    fn term(
        &mut self,
        light: &Light,
        surface: &Surface<S>,
        lanes: Mask<S>,
        points: &AreaPoints<'_, S>,
    ) -> Float<S> {
        let zero = lanes.simd().splat(0.0);
        let is_area = matches!(light.emitter, Emitter::Area(_));
        let strata = if is_area { points.strata } else { &points.strata[..1] };
        let mut sum = zero;
        for stratum in strata {
            let on_area = if is_area { stratum.point(points.dither) } else { [zero; 2] };
            let incidence = light.incidence(surface, self.frame.viewpoint.eye, on_area);
            let facing = lanes & incidence.term.gt(0.0);
            if self.frame.viewpoint.shadows && light.casts_shadow && facing.any() {
                let rays = Rays { origin: surface.shadow_origin, direction: incidence.direction, near: 0.0 };
                sum += incidence.term * self.visibility(&rays, incidence.reach, facing);
            } else {
                sum += incidence.term;
            }
        }
        if is_area { sum * (1.0 / strata.len() as f32) } else { sum }
    }

    #[inline(always)]
    fn visibility(&mut self, rays: &Rays<S>, reach: f32, mut lanes: Mask<S>) -> Float<S> {
        let simd = lanes.simd();
        if let Some(opaque) = &self.frame.opaque {
            lanes ^= opaque.blocked(rays, reach, lanes);
        }
        let mut visibility = lanes.select(simd.splat(1.0), simd.splat(0.0));
        if let Some(see_through) = &self.frame.see_through {
            self.crossed.clear();
            see_through.crossed(rays, reach, lanes, &mut self.crossed);
            // Products round, so they are taken in file order and not in the tree's.
            self.crossed.sort_unstable();
            for &(instance, lanes) in &self.crossed {
                let dimmed = visibility * (1.0 - self.frame.scene.instances[instance as usize].opacity);
                simd.mask(lanes).assign(&mut visibility, dimmed);
            }
        }
        visibility
    }
}

/// Reorders every lane's hits from front to back, and returns the most that a lane has.
#[inline(always)]
fn sort_each_lane<S: Simd>(layers: &mut [Hits<S>]) -> usize {
    if layers.len() == 1 {
        return 1;
    }
    let simd = layers[0].distance.simd();
    let mut lanes: [Vec<(f32, i32, i32)>; LANES] = Default::default();
    for layer in layers.iter() {
        let (distance, instance, primitive) =
            (layer.distance.to_array(), layer.instance.to_array(), layer.primitive.to_array());
        layer
            .found()
            .lanes()
            .for_each(|lane| lanes[lane].push((distance[lane], instance[lane], primitive[lane])));
    }
    for hits in &mut lanes {
        hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    let deepest = lanes.iter().map(Vec::len).max().unwrap_or(0);
    for (depth, layer) in layers[..deepest].iter_mut().enumerate() {
        let hits =
            lanes.each_ref().map(|hits| hits.get(depth).copied().unwrap_or((0.0, Hits::<S>::NOTHING, 0)));
        layer.instance = simd.ints(hits.map(|hit| hit.1));
        layer.primitive = simd.ints(hits.map(|hit| hit.2));
    }
    deepest
}
