//! Wavefront path tracing: one sample of every pixel of a tile advances one bounce at a time. Between bounces, the
//! surviving paths are compacted and sorted by instance, so that shading fills its SIMD lanes.

use glam::{Vec3, Vec3A, Vec4};
use shaders_cpu::bsdf::Bsdf;
use shaders_cpu::no_inline;
use shaders_cpu::ray::{RayDifferentials, Rays};
use shaders_cpu::sampling::Sobol;
use shaders_cpu::simd::{Float, Int, LANES, Mask, Simd, Vector};
use shaders_cpu::surface::{ShadingContext, SurfaceInteraction};

use super::emitters::Emitters;
use super::next_event::PathVertex;
use super::sampling::power_heuristic;
use crate::bvh::{Hit, Ray, RayHit16};
use crate::image::tile::{Packet, Tile};
use crate::integrator::context::FrameContext;
use crate::integrator::surfaces::Surfaces;

/// The state of one path, laid out as 16-byte rows for gathering. Each row is a vector and a fourth word.
#[derive(Clone, Copy)]
struct Path {
    /// The fourth word holds the bits of the pixel's index within the tile.
    origin: [f32; 4],
    /// The fourth word is the BSDF pdf of this direction, or 0 for a camera ray or a delta lobe.
    direction: [f32; 4],
    /// The fourth word is the random number for stochastic transparency.
    throughput: [f32; 4],
    /// The normal that the light tree was given at the origin, for MIS.
    normal: [f32; 4],
}

/// Sixteen paths, one per lane.
struct Paths<S: Simd> {
    rays: Rays<S>,
    lanes: Mask<S>,
    pixels: Int<S>,
    pdf: Float<S>,
    throughput: Vector<S>,
}

/// The 2D sample dimensions that each bounce uses.
#[derive(Clone, Copy)]
enum SampleDimension {
    Emitter,
    Direction,
    LobeAndRoulette,
    Environment,
    Opacity,
}

/// Paths are sorted by their instance index modulo this. Misses come last.
const GROUPS: usize = 64;
/// Russian roulette starts below this throughput.
const RUSSIAN_ROULETTE_THRESHOLD: f32 = 0.2;

pub struct Wavefront<'a, S: Simd> {
    simd: S,
    frame: &'a FrameContext<'a>,
    emitters: &'a Emitters<'a>,
    tile: Tile,
    sample: u32,
    /// For camera rays, which have ray differentials, and for later bounces, which use mip level 0.
    surfaces: [Surfaces<'a>; 2],
    paths: Vec<Path>,
    next: Vec<Path>,
    hits: Vec<Hit>,
    order: Vec<u16>,
    scratch: Vec<Hit>,
    /// For each pixel, by packet and lane: the summed radiance, and in `w` the number of background misses.
    pub sums: Vec<Vec4>,
}

impl<'a, S: Simd> Wavefront<'a, S> {
    pub fn new(simd: S, frame: &'a FrameContext<'a>, emitters: &'a Emitters<'a>, tile: Tile) -> Self {
        let unfiltered = Surfaces::new(
            frame.instances,
            ShadingContext { differentials: RayDifferentials::default(), ..frame.shading },
        );
        Self {
            simd,
            frame,
            emitters,
            tile,
            sample: 0,
            surfaces: [frame.surfaces(), unfiltered],
            paths: Vec::new(),
            next: Vec::new(),
            hits: Vec::new(),
            order: Vec::new(),
            scratch: Vec::new(),
            sums: vec![Vec4::ZERO; Tile::PACKETS * LANES],
        }
    }

    /// Starts the paths of a packet from its camera rays.
    #[inline(always)]
    pub fn start(&mut self, sample: u32, packet: Packet, RayHit16 { rays, hits, .. }: &RayHit16<S>) {
        self.sample = sample;
        let pixels = self.simd.ints(std::array::from_fn(|lane| (packet.index() * LANES + lane) as i32));
        let [x, y] = packet.pixels(self.simd);
        let lanes = x.lt(self.tile.size.x as i32) & y.lt(self.tile.size.y as i32);
        let throughput = self.simd.splat_vector(Vec3::ONE);
        let first = self.next.len();
        self.extend(
            &Paths { rays: *rays, lanes, pixels, pdf: self.simd.splat(0.0), throughput },
            throughput,
            0,
        );
        for (index, lane) in (first..).zip(lanes.lanes()) {
            let hit = self.stochastic_transparency(index, rays.t_min, Hit::of(hits, lane));
            self.hits.push(hit);
        }
    }

    /// Follows the paths that were started to their ends.
    #[inline(always)]
    pub fn finish(&mut self) {
        let simd = self.simd;
        let bounces = self.frame.settings.bounces;
        for depth in 0..=bounces + 1 {
            std::mem::swap(&mut self.paths, &mut self.next);
            self.next.clear();
            let hit_count = self.sort_by_instance();
            for first in (0..hit_count).step_by(LANES) {
                no_inline!(simd, self.shade_hit(first..hit_count.min(first + LANES), depth));
            }
            for first in (hit_count..self.order.len()).step_by(LANES) {
                no_inline!(simd, self.shade_miss(first..self.order.len().min(first + LANES), depth));
            }
            self.hits.clear();
            for index in 0..self.next.len() {
                let ray = ray_of(&self.next[index], 0.0, f32::MAX);
                let opaque = self.frame.opaque.as_ref().and_then(
                    #[inline(always)]
                    |opaque| opaque.closest_hit_single(simd, &ray),
                );
                let hit = self.stochastic_transparency(index, 0.0, opaque.unwrap_or(Hit::NOTHING));
                self.hits.push(hit);
            }
            if self.next.is_empty() {
                break;
            }
        }
    }

    /// The hit at which a path stops: each translucent surface with the probability of its opacity, or else
    /// `opaque`.
    #[inline(always)]
    fn stochastic_transparency(&mut self, index: usize, t_min: f32, opaque: Hit) -> Hit {
        if self.frame.translucent.is_none() {
            return opaque;
        }
        let path = &self.next[index];
        let mut transmittance = 1.0;
        self.frame.translucent_hits(self.simd, &ray_of(path, t_min, opaque.distance), &mut self.scratch);
        let stops = |hit: &&Hit| {
            transmittance *= self.frame.instances[hit.instance as usize].transmittance();
            path.throughput[3] >= transmittance
        };
        self.scratch.iter().find(stops).copied().unwrap_or(opaque)
    }

    /// Counting-sorts the paths into `order`, and returns how many hit something.
    #[inline(always)]
    fn sort_by_instance(&mut self) -> usize {
        let group = |hit: &Hit| {
            if hit.instance == Hit::NOTHING.instance { GROUPS } else { hit.instance as usize % GROUPS }
        };
        let mut starts = [0; GROUPS + 2];
        self.hits.iter().for_each(|hit| starts[group(hit) + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let hit_count = starts[GROUPS];
        self.order.resize(self.hits.len(), 0);
        for (index, hit) in (0..).zip(&self.hits) {
            self.order[starts[group(hit)]] = index;
            starts[group(hit)] += 1;
        }
        hit_count
    }

    /// Loads the paths in a range of `order`, and their indices. Inactive lanes repeat the last path.
    #[inline(always)]
    fn gather(&self, range: std::ops::Range<usize>) -> (Paths<S>, [usize; LANES]) {
        let indices: [usize; LANES] =
            std::array::from_fn(|lane| self.order[(range.start + lane).min(range.end - 1)].into());
        let (origin, pixels) = Vector::gather(
            self.simd,
            #[inline(always)]
            |lane| self.paths[indices[lane]].origin,
        );
        let (direction, pdf) = Vector::gather(
            self.simd,
            #[inline(always)]
            |lane| self.paths[indices[lane]].direction,
        );
        let (throughput, _) = Vector::gather(
            self.simd,
            #[inline(always)]
            |lane| self.paths[indices[lane]].throughput,
        );
        let lanes = self.simd.mask(u16::MAX >> (LANES - range.len()));
        (
            Paths {
                rays: Rays { origin, direction, t_min: 0.0 },
                lanes,
                pixels: pixels.to_bits(),
                pdf,
                throughput,
            },
            indices,
        )
    }

    #[inline(always)]
    fn random(&self, pixels: Int<S>, depth: u32, dimension: SampleDimension) -> [Float<S>; 2] {
        let packets = pixels >> 4;
        let lanes = pixels & 15;
        let corner = self.tile.corner.as_ivec2();
        let x = (packets & 15) << 2 | lanes & 3;
        let y = (packets >> 4) << 2 | lanes >> 2;
        no_inline!(
            self.simd,
            Sobol::new(x + corner.x, y + corner.y, self.sample).pair(depth * 8 + dimension as u32)
        )
    }

    #[inline(always)]
    fn extend(&mut self, paths: &Paths<S>, normal: Vector<S>, depth: u32) {
        let pixels = paths.pixels.as_float_bits().to_array();
        let pdf = paths.pdf.to_array();
        let opacity_random = if self.frame.translucent.is_some() {
            self.random(paths.pixels, depth, SampleDimension::Opacity)[0].to_array()
        } else {
            pdf
        };
        for lane in paths.lanes.lanes() {
            self.next.push(Path {
                origin: paths.rays.origin.lane(lane).extend(pixels[lane]).into(),
                direction: paths.rays.direction.lane(lane).extend(pdf[lane]).into(),
                throughput: paths.throughput.lane(lane).extend(opacity_random[lane]).into(),
                normal: normal.lane(lane).extend(0.0).into(),
            });
        }
    }

    /// Adds `radiance` times the throughput to the pixels. Non-finite values come from degenerate surfaces, and
    /// are dropped.
    #[inline(always)]
    fn accumulate(&mut self, paths: &Paths<S>, radiance: Vector<S>) {
        let radiance = radiance * paths.throughput;
        let pixels = paths.pixels.to_array();
        let total = radiance.x + radiance.y + radiance.z;
        for lane in (paths.lanes & total.gt(0.0) & total.lt(1e30)).lanes() {
            self.sums[pixels[lane] as usize] += radiance.lane(lane).extend(0.0);
        }
    }

    #[inline(always)]
    fn shade_miss(&mut self, range: std::ops::Range<usize>, depth: u32) {
        let (paths, _) = self.gather(range);
        let frame = self.frame;
        match frame.environment {
            None if depth > 0 => {
                self.accumulate(&paths, self.simd.splat_vector(Vec3::splat(frame.settings.ambient)))
            }
            Some(environment) if depth > 0 || frame.settings.background_alpha >= 1.0 => {
                let mis_weight = power_heuristic(paths.pdf, environment.pdf(paths.rays.direction));
                self.accumulate(&paths, environment.radiance(paths.rays.direction) * mis_weight);
            }
            _ => paths
                .lanes
                .lanes()
                .for_each(|lane| self.sums[paths.pixels.to_array()[lane] as usize].w += 1.0),
        }
    }

    #[inline(always)]
    fn shade_hit(&mut self, range: std::ops::Range<usize>, depth: u32) {
        let simd = self.simd;
        let frame = self.frame;
        let black = self.simd.splat_vector(Vec3::ZERO);
        let (paths, indices) = self.gather(range);
        let hits = Hit::pack(simd, indices.map(|index| self.hits[index]));
        let mut surface = SurfaceInteraction::blank(simd);
        let mut params = None;
        self.surfaces[usize::from(depth > 0)].find(&paths.rays, &hits, &mut surface, &mut params);
        let mut radiance = surface.emission;
        if (radiance.max_element().gt(0.0) & paths.pdf.gt(0.0)).any() {
            let emitter_indices = simd.ints(indices.map(|index| {
                self.emitters.index_of(self.hits[index].instance as i32, self.hits[index].primitive as i32)
            }));
            let (normal, _) = Vector::gather(
                simd,
                #[inline(always)]
                |lane| self.paths[indices[lane]].normal,
            );
            radiance = radiance
                * power_heuristic(
                    paths.pdf,
                    no_inline!(simd, self.emitters.pdf(emitter_indices, &paths.rays, normal, hits.distance)),
                );
        }
        if depth > frame.settings.bounces {
            return self.accumulate(&paths, radiance);
        }
        let bsdf = Bsdf { surface: &surface, params: params.as_ref() };
        let [lobe, roulette] = self.random(paths.pixels, depth, SampleDimension::LobeAndRoulette);
        let bsdf_sample = bsdf.sample(self.random(paths.pixels, depth, SampleDimension::Direction), lobe);
        let normal = match &params {
            Some(params) => params.is_transmissive().select(black, surface.normal),
            None => surface.normal,
        };
        let for_emitters = self.random(paths.pixels, depth, SampleDimension::Emitter);
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut vertex = PathVertex {
            frame,
            bsdf,
            lanes: paths.lanes,
            bsdf_sample: &bsdf_sample,
            scratch: &mut scratch,
            radiance,
        };
        vertex.sample_emitters(self.emitters, normal, for_emitters);
        if frame.environment.is_some() {
            vertex.sample_environment(self.random(paths.pixels, depth, SampleDimension::Environment));
        }
        self.accumulate(&paths, vertex.radiance);
        self.scratch = scratch;
        // Russian roulette. Refraction lowers the throughput by eta² inside glass and restores it on exit, so
        // delta lobes are exempt for the first bounces.
        let throughput = paths.throughput * bsdf_sample.weight;
        let p_survive = (throughput.max_element() * (1.0 / RUSSIAN_ROULETTE_THRESHOLD)).min(if depth > 32 {
            0.95
        } else {
            1.0
        });
        let always_survives = p_survive.gt(0.0)
            & (bsdf_sample.pdf.eq(0.0) & if depth < 16 { u16::MAX } else { 0 }
                | if depth < 1 { u16::MAX } else { 0 });
        let p_survive = always_survives.select(simd.splat(1.0), p_survive);
        let rays = Rays { origin: bsdf_sample.origin, direction: bsdf_sample.direction, t_min: 0.0 };
        let lanes = paths.lanes
            & roulette.lt(p_survive)
            & (bsdf_sample.direction.dot(bsdf_sample.direction) + bsdf_sample.origin.dot(0.0)).gt(0.5);
        self.extend(
            &Paths { rays, lanes, pdf: bsdf_sample.pdf, throughput: throughput * (1.0 / p_survive), ..paths },
            normal,
            depth + 1,
        );
    }
}

#[inline(always)]
fn ray_of(path: &Path, t_min: f32, t_max: f32) -> Ray {
    let [origin, direction] = [path.origin, path.direction].map(|[x, y, z, _]| Vec3A::new(x, y, z));
    Ray { origin, direction, t_min, t_max }
}
