//! Shaft culling between two boxes. If the shaft to an area light is empty, no shadow rays are needed.

use glam::Vec3;
use shaders_cpu::simd::Simd;

use super::packet::PADDING;
use super::tracer::Tracer;

/// The convex hull of two boxes, each given as its minimum and maximum corner.
pub struct Shaft {
    pub from: [Vec3; 2],
    pub to: [Vec3; 2],
}

impl Tracer<'_> {
    /// Whether the shaft misses the bounds of every shadow-casting instance other than `ignored_instance`.
    #[inline(always)]
    pub fn is_shaft_empty<S: Simd>(
        &self,
        simd: S,
        shaft: &Shaft,
        ignored_instance: Option<u32>,
        pending: &mut Vec<usize>,
    ) -> bool {
        let tlas = self.tree;
        let shift = (self.eye - self.tree.center).as_vec3();
        let padding = (shift.abs() + shaft.from[0].abs() + shaft.to[0].abs() + tlas.tree.extent)
            .max_element()
            * PADDING;
        pending.clear();
        pending.push(0);
        while let Some(node) = pending.pop().map(|index| &tlas.tree.nodes[index]) {
            // Sweep a box along the shaft. Each of its faces limits the interval in which it overlaps a child.
            let mut start = simd.splat(0.0);
            let mut end = simd.splat(1.0);
            for (side, outward) in [-1.0, 1.0].into_iter().enumerate() {
                let from = shaft.from[side] + shift + padding * outward;
                let velocity = (shaft.to[side] - shaft.from[side]) * outward;
                for axis in 0..3 {
                    let gap = (simd.floats(node.bounds[1 - side][axis].0) - from[axis]) * outward;
                    let time = gap * (1.0 / velocity[axis]).clamp(-1e30, 1e30);
                    if velocity[axis].is_sign_positive() {
                        start = time.max(start)
                    } else {
                        end = time.min(end)
                    }
                }
            }
            for child in start.le(end).lanes().map(|slot| node.children.0[slot]) {
                let Some(index) = child.as_leaf().map(|leaf| tlas.leaves[leaf.index].0) else {
                    pending.push(child.index());
                    continue;
                };
                if Some(index) != ignored_instance && self.instances[index as usize].casts_shadow {
                    return false;
                }
            }
        }
        true
    }
}
