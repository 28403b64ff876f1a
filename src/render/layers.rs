//! Ordering the see-through hits of a packet.

use shaders_cpu::lanes::{LANES, Simd};

use crate::scene::Hits;

/// Reorders every lane's hits from front to back, and drops the layers that are then empty.
#[inline(always)]
pub fn sort_each_lane<S: Simd>(layers: &mut Vec<Hits<S>>) {
    if layers.len() <= 1 {
        return;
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
    layers.truncate(lanes.iter().map(Vec::len).fold(0, usize::max));
    for (depth, layer) in layers.iter_mut().enumerate() {
        let hits =
            lanes.each_ref().map(|hits| hits.get(depth).copied().unwrap_or((0.0, Hits::<S>::NOTHING, 0)));
        layer.instance = simd.ints(hits.map(|hit| hit.1));
        layer.primitive = simd.ints(hits.map(|hit| hit.2));
    }
}
