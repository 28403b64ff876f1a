//! Traversal of one BVH by one ray.

use arrayvec::ArrayVec;
use glam::Vec3A;
use shaders_cpu::simd::{Float, LANES, Mask, Simd};

use super::Ray;
use crate::bvh::build::MAX_DEPTH;
use crate::bvh::node::{Axis, Child, Leaf, Node, Tree};
use crate::bvh::packet::PADDING;
use crate::bvh::triangle::contains_origin;
use crate::geometry::TriangleBlock;

/// A ray with the values precomputed for traversing one BVH, like Embree's `TravRay`.
pub struct TraversalRay {
    origin: [f32; 3],
    direction: [f32; 3],
    inverse: [f32; 3],
    /// The origin for the near and for the far slab planes, each shifted so as to pad the boxes.
    padded_origins: [[f32; 3]; 2],
    /// For each axis, 1 if the near plane is the box's maximum.
    sides: [usize; 3],
    padding: f32,
    t_range: [f32; 2],
}

impl TraversalRay {
    #[inline(always)]
    pub fn new(ray: &Ray, tree: &Tree, exhaustive: bool) -> Self {
        let inverse = (1.0 / ray.direction).clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        let padding = (ray.origin.abs().max_element() + tree.extent.max_element()) * PADDING;
        let offset = Vec3A::splat(if exhaustive { 1e30 } else { padding }).copysign(inverse);
        let negative = inverse.is_negative_bitmask() as usize;
        Self {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            inverse: inverse.into(),
            padded_origins: [(ray.origin + offset).into(), (ray.origin - offset).into()],
            sides: [negative & 1, negative >> 1 & 1, negative >> 2 & 1],
            padding,
            t_range: [ray.t_min, ray.t_max],
        }
    }

    /// Visits leaves front to back. `visit_leaf` gets the current `t_max` and returns the new one, or `None` to
    /// stop, which makes this return false.
    #[inline(always)]
    pub fn traverse<S: Simd>(
        &self,
        simd: S,
        tree: &Tree,
        mut visit_leaf: impl FnMut(Leaf, f32) -> Option<f32>,
    ) -> bool {
        if let Some(leaf) = tree.only_leaf.and_then(Child::as_leaf) {
            return visit_leaf(leaf, self.t_range[1]).is_some();
        }
        let mut stack = ArrayVec::<(&Node, Float<S>), MAX_DEPTH>::new();
        let mut t_max = self.t_range[1];
        let mut node = &tree.nodes[0];
        let mut entries = self.intersect_boxes(simd, node, t_max);
        loop {
            // Finding the nearest child anew each time needs none of the branches that sorting them would.
            let nearest = entries.reduce_min();
            if f32::from_bits(nearest.to_bits() & !15) > t_max.max(f32::MIN_POSITIVE) {
                let Some(outer) = stack.pop() else { return true };
                (node, entries) = outer;
                continue;
            }
            let slot = nearest.to_bits() as usize % LANES;
            entries = entries.eq(nearest).select(simd.splat(f32::INFINITY), entries);
            let child = node.children.0[slot];
            if let Some(leaf) = child.as_leaf() {
                let Some(nearer) = visit_leaf(leaf, t_max) else { return false };
                t_max = nearer;
            } else {
                stack.push((node, entries));
                stack.truncate(stack.len() - usize::from(entries.lt(f32::INFINITY).none()));
                node = &tree.nodes[child.index()];
                entries = self.intersect_boxes(simd, node, t_max);
            }
        }
    }

    /// The entry distance for each child, with its slot in the low four bits, or infinity for a miss.
    #[inline(always)]
    fn intersect_boxes<S: Simd>(&self, simd: S, node: &Node, t_max: f32) -> Float<S> {
        // This load prefetches the child references' cache line while the boxes load.
        std::hint::black_box(node.children.0[0]);
        let mut entry = simd.splat(self.t_range[0]);
        let mut exit = simd.splat(t_max);
        for (axis, &side) in self.sides.iter().enumerate() {
            entry = ((simd.floats(node.bounds[side & 1][axis].0) - self.padded_origins[0][axis])
                * self.inverse[axis])
                .max(entry);
            exit = ((simd.floats(node.bounds[!side & 1][axis].0) - self.padded_origins[1][axis])
                * self.inverse[axis])
                .min(exit);
        }
        let keys =
            entry.max(f32::MIN_POSITIVE).to_bits() & !15 | simd.ints(std::array::from_fn(|slot| slot as i32));
        entry.le(exit).select(keys.as_float_bits(), simd.splat(f32::INFINITY))
    }

    /// The edge tests of [`crate::bvh::triangle::intersect`], with one triangle per lane.
    #[inline(always)]
    pub fn intersect_block<S: Simd>(
        &self,
        block: &TriangleBlock,
        axes: [Axis; 3],
        used: Mask<S>,
        t_max: f32,
    ) -> Mask<S> {
        let simd = used.simd();
        let Self { origin, direction, inverse, .. } = self;
        let mut sheared = [[simd.splat(0.0); 3]; 2];
        let mut depths = [simd.splat(0.0); 3];
        for corner in 0..3 {
            let depth = simd.floats(block.coordinates[axes[2]][corner].0) - origin[axes[2]];
            depths[corner] = depth;
            for (sheared, axis) in sheared.iter_mut().zip(axes) {
                sheared[corner] = simd.floats(block.coordinates[axis][corner].0)
                    - origin[axis]
                    - depth * (direction[axis] * inverse[axes[2]]);
            }
        }
        let ends = [self.t_range[0], t_max].map(|distance| distance * direction[axes[2]]);
        let [a, b, c] = depths;
        let is_in_range = a.min(b).min(c).le(ends[0].max(ends[1]) + self.padding)
            & a.max(b).max(c).ge(ends[0].min(ends[1]) - self.padding);
        contains_origin(sheared[0], sheared[1], used & is_in_range)
    }

    /// The distance computation of [`crate::bvh::triangle::intersect`], for one triangle.
    #[inline(always)]
    pub fn distance(&self, block: &TriangleBlock, lane: usize) -> f32 {
        let [x, y, z] = &block.coordinates;
        let [a, b, c] =
            [0, 1, 2].map(|corner| Vec3A::new(x[corner].0[lane], y[corner].0[lane], z[corner].0[lane]));
        let normal = (b - a).cross(c - a);
        let margin = self.padding * 0.25;
        let [origin, direction, inverse] = [self.origin, self.direction, self.inverse].map(Vec3A::from);
        let low = (a.min(b).min(c) - origin - margin) * inverse;
        let high = (a.max(b).max(c) - origin + margin) * inverse;
        (normal.dot(a - origin) / normal.dot(direction))
            .max(low.min(high).max_element())
            .min(low.max(high).min_element())
    }
}
