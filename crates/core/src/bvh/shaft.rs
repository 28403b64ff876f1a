//! Whether anything at all may lie between two boxes. Where nothing does, a whole area light needs no shadow rays.

use glam::Vec3;
use shaders_cpu::simd::Simd;

use super::packet::PADDING;
use super::tracer::Tracer;

/// Every line from a point of one box to a point of another. Each is its least and its greatest corner.
pub struct Shaft {
    pub from: [Vec3; 2],
    pub to: [Vec3; 2],
}

impl Tracer<'_> {
    /// Whether the shaft touches the box of no instance that casts a shadow, other than `ignored_instance`.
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
            // A box moves from one end to the other. Each of its sides is within a child's for a part of the way.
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
