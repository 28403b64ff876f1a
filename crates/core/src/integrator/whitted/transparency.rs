//! Sorts a packet's translucent hits into depth layers.

use shaders_cpu::simd::{Float, LANES, Simd};

use crate::bvh::Hit;
use crate::geometry::{Hits, Instance};

/// Reorders every lane's hits from front to back, and drops the layers that are then empty.
#[inline(always)]
pub fn sort_each_lane<S: Simd>(layers: &mut Vec<Hits<S>>) {
    if layers.len() <= 1 {
        return;
    }
    let mut lanes: [Vec<Hit>; LANES] = Default::default();
    for layer in layers.iter() {
        layer.found().lanes().for_each(|lane| lanes[lane].push(Hit::of(layer, lane)));
    }
    lanes.iter_mut().for_each(|hits| hits.sort_unstable_by(Hit::order));
    stack(layers[0].distance.simd(), &lanes, layers);
}

/// Replaces `layers` with each lane's first hit, then each lane's second, and so on.
#[inline(always)]
pub fn stack<S: Simd>(simd: S, lanes: &[Vec<Hit>; LANES], layers: &mut Vec<Hits<S>>) {
    layers.clear();
    for depth in 0..lanes.iter().map(Vec::len).fold(0, usize::max) {
        layers.push(Hit::pack(
            simd,
            lanes.each_ref().map(|hits| hits.get(depth).copied().unwrap_or(Hit::NOTHING)),
        ));
    }
}

/// The opacity of the instance hit in each lane, or 0 for a miss.
#[inline(always)]
pub fn opacities<S: Simd>(hits: &Hits<S>, instances: &[Instance]) -> Float<S> {
    let opacity = |index: i32| instances.get(index as usize).map_or(0.0, |hit| hit.opacity);
    hits.distance.simd().floats(hits.instance.to_array().map(opacity))
}

/// A surface that is seen through less than this transmittance isn't lit. It adds at most a fifth of an 8-bit level,
/// and lighting every layer of a deep stack through all the others would cost the square of their number.
pub const MIN_TRANSMITTANCE: f32 = 1.0 / 16_384.0;

/// How many of a packet's sorted layers are seen through at least [`MIN_TRANSMITTANCE`] in some lane.
#[inline(always)]
pub fn visible_layers<S: Simd>(simd: S, layers: &[Hits<S>], instances: &[Instance]) -> usize {
    let mut transmittance = simd.splat(1.0);
    for (depth, hits) in layers.iter().enumerate() {
        if (hits.found() & transmittance.ge(MIN_TRANSMITTANCE)).none() {
            return depth;
        }
        transmittance *= 1.0 - opacities(hits, instances);
    }
    layers.len()
}
