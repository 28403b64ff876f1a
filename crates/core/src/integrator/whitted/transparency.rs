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
