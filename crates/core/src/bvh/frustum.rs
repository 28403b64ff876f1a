//! Beams: four planes and a range of depth that hold every point at which some rays could hit anything.
//! Depth is the coordinate on the rays' dominant axis.

use glam::Vec3;
use shaders_cpu::simd::{Float, LANES, Mask, Row, Simd};

use super::node::{Axis, ChildBounds, Node};
use super::packet::{DominantAxis, PacketGroup, RayHit16, TraversalPacket};
use crate::geometry::TriangleBlock;

/// Beams cost about as much as testing this many boxes or triangles.
pub const WORTH_A_BEAM: usize = 4;

/// The plane on which one of the first two axes is `offset + slope * depth`.
#[derive(Clone, Copy, Default)]
struct Side<T> {
    offset: T,
    slope: T,
}

#[derive(Clone, Copy, Default)]
struct Frustum<T> {
    depths: [T; 2],
    /// The lower and the upper side, on each of the first two axes.
    sides: [[Side<T>; 2]; 2],
}

/// The beam of each bundle of a flock, and one around them all.
pub struct Frusta {
    heading: DominantAxis,
    axes: [Axis; 3],
    each: Frustum<Row<f32>>,
    all: Frustum<f32>,
}

impl Frusta {
    /// Around the parts of the rays that are within reach, and within a tree of this `extent`.
    #[inline(always)]
    pub fn around<S: Simd>(
        simd: S,
        bundles: &[TraversalPacket<S>],
        probes: &[RayHit16<S>],
        heading: DominantAxis,
        extent: Vec3,
    ) -> Self {
        let axes = heading.axes();
        let mut each = Frustum::<Row<f32>>::default();
        let mut all = Frustum::<f32>::default();
        let mut ranges = Ranges::new();
        for bundle in bundles {
            let limit = bundle.padding + extent.to_array()[axes[2]];
            let start = bundle.origin[2] + bundle.direction[2] * bundle.near;
            let end = bundle.origin[2] + bundle.direction[2] * probes[bundle.probe].hits.distance;
            ranges.push(bundle, start.min(end).clamp(-limit, limit), start.max(end).clamp(-limit, limit));
        }
        let [least, greatest] = ranges.take(simd);
        each.depths = [Row(least.to_array()), Row(greatest.to_array())];
        all.depths = [least.least(), greatest.greatest()];

        // Rays are straight, so sides that enclose them at both ends enclose them in between.
        let per_depth = 1.0 / (all.depths[1] - all.depths[0]);
        for axis in 0..2 {
            let mut ends = [[least; 2]; 2];
            for (end, &depth) in ends.iter_mut().zip(&all.depths) {
                for bundle in bundles {
                    let across = bundle.origin[axis] + bundle.slope[axis] * (depth - bundle.origin[2]);
                    ranges.push(bundle, across, across);
                }
                *end = ranges.take(simd);
            }
            let outermost =
                [[ends[0][0].least(), ends[1][0].least()], [ends[0][1].greatest(), ends[1][1].greatest()]];
            for (side, [first, last]) in outermost.into_iter().enumerate() {
                let slope = (last - first) * per_depth;
                all.sides[axis][side] = Side { offset: first - slope * all.depths[0], slope };
                let slope = (ends[1][side] - ends[0][side]) * per_depth;
                each.sides[axis][side] = Side {
                    offset: Row((ends[0][side] - slope * all.depths[0]).to_array()),
                    slope: Row(slope.to_array()),
                };
            }
        }
        Self { heading, axes, each, all }
    }

    /// Around rays from one point, given for each bundle its least and greatest slopes and its greatest depth.
    #[inline(always)]
    pub fn from_apex<S: Simd>(
        simd: S,
        heading: DominantAxis,
        apex: [f32; 3],
        slope_bounds: &[[Row<f32>; 2]; 2],
        depths: Float<S>,
        padding: f32,
    ) -> Self {
        let sign = heading.sign();
        let far = usize::from(!heading.is_negative());
        let mut each = Frustum::<Row<f32>>::default();
        let mut all = Frustum::<f32>::default();
        all.depths = [apex[2] - padding * sign; 2];
        each.depths = [Row([all.depths[0]; LANES]); 2];
        each.depths[far] = Row(((depths + padding) * sign + apex[2]).to_array());
        all.depths[far] = (depths.greatest() + padding) * sign + apex[2];
        for (axis, window) in slope_bounds.iter().enumerate() {
            for (side, outward) in [-1.0, 1.0].into_iter().enumerate() {
                let slopes = simd.floats(window[side].0);
                let through = apex[axis] + padding * outward;
                let slope = (slopes * outward).greatest() * outward * sign;
                all.sides[axis][side] = Side { offset: through - slope * apex[2], slope };
                let slope = slopes * sign;
                each.sides[axis][side] = Side {
                    offset: Row((through - slope * apex[2]).to_array()),
                    slope: Row(slope.to_array()),
                };
            }
        }
        Self { heading, axes: heading.axes(), each, all }
    }

    #[inline(always)]
    pub fn end_at(&mut self, index: usize, depth: f32) {
        self.each.depths[usize::from(!self.heading.is_negative())].0[index % LANES] = depth;
    }

    /// Ends a bundle's beam where its rays now do.
    #[inline(always)]
    pub fn shorten<S: Simd>(&mut self, index: usize, bundle: &TraversalPacket<S>, reach: Float<S>) {
        let end = bundle.origin[2] + bundle.direction[2] * reach;
        let none = reach.simd().splat(f32::MAX);
        let back = -self.heading.sign();
        self.end_at(index, bundle.lanes.select((end * back - bundle.padding).min(none), none).least() * back);
    }

    /// The children of a node whose boxes aren't wholly outside the beam around all.
    #[inline(always)]
    pub fn touch_children<S: Simd>(&self, simd: S, node: &Node) -> Mask<S> {
        let [min, max] = &node.bounds;
        let Frustum { depths, sides } = &self.all;
        let depth = self.axes[2];
        let mut touched = simd.floats(max[depth].0).ge(depths[0]) & simd.floats(min[depth].0).le(depths[1]);
        for (renamed, &[lower, upper]) in sides.iter().enumerate() {
            let lowest_at = &node.bounds[usize::from(lower.slope < 0.0)][depth];
            let highest_at = &node.bounds[usize::from(upper.slope > 0.0)][depth];
            touched &= slid(simd, &max[self.axes[renamed]], lowest_at, lower.slope).ge(lower.offset);
            touched &= slid(simd, &min[self.axes[renamed]], highest_at, upper.slope).le(upper.offset);
        }
        touched
    }

    /// The bundles whose beams a box isn't wholly outside.
    #[inline(always)]
    pub fn touching<S: Simd>(&self, simd: S, ChildBounds { min, max }: &ChildBounds) -> Mask<S> {
        let Frustum { depths, sides } = &self.each;
        let mut touching = simd.floats(depths[0].0).le(max[2]) & simd.floats(depths[1].0).ge(min[2]);
        for (axis, [lower, upper]) in sides.iter().enumerate() {
            let falling = simd.floats(lower.slope.0);
            let rising = simd.floats(upper.slope.0);
            touching &=
                (max[axis] - (falling * min[2]).min(falling * max[2])).ge(simd.floats(lower.offset.0));
            touching &= (min[axis] - (rising * min[2]).max(rising * max[2])).le(simd.floats(upper.offset.0));
        }
        touching
    }

    /// The triangles that aren't wholly outside one bundle's beam.
    #[inline(always)]
    pub fn touch_triangles<S: Simd>(&self, simd: S, index: usize, block: &TriangleBlock) -> Mask<S> {
        let Frustum { depths, sides } = &self.each;
        let index = index % LANES;
        let [za, zb, zc] = &block.coordinates[self.axes[2]];
        let a = simd.floats(za.0);
        let b = simd.floats(zb.0);
        let c = simd.floats(zc.0);
        let mut touched = a.max(b).max(c).ge(depths[0].0[index]) & a.min(b).min(c).le(depths[1].0[index]);
        for (renamed, [lower, upper]) in sides.iter().enumerate() {
            let [a, b, c] = &block.coordinates[self.axes[renamed]];
            let low = lower.slope.0[index];
            let up = upper.slope.0[index];
            let highest = slid(simd, a, za, low).max(slid(simd, b, zb, low)).max(slid(simd, c, zc, low));
            let lowest = slid(simd, a, za, up).min(slid(simd, b, zb, up)).min(slid(simd, c, zc, up));
            touched &= highest.ge(lower.offset.0[index]) & lowest.le(upper.offset.0[index]);
        }
        touched
    }
}

/// Slides points along a side to depth 0, where they can be compared with its offset.
#[inline(always)]
fn slid<S: Simd>(simd: S, across: &Row<f32>, depth: &Row<f32>, slope: f32) -> Float<S> {
    simd.floats(across.0) - simd.floats(depth.0) * slope
}

/// Finds the padded range of some value over the rays of each bundle. Greatest values are kept negated.
struct Ranges<S: Simd>(PacketGroup<[Float<S>; 2]>);

impl<S: Simd> Ranges<S> {
    #[inline(always)]
    fn new() -> Self {
        Self(PacketGroup::new())
    }

    #[inline(always)]
    fn push(&mut self, bundle: &TraversalPacket<S>, least: Float<S>, greatest: Float<S>) {
        // Taking the minimum with a number also removes any NaN.
        let none = least.simd().splat(f32::MAX);
        let least = (least - bundle.padding).min(none);
        let negated = (-greatest - bundle.padding).min(none);
        self.0.push([bundle.lanes.select(least, none), bundle.lanes.select(negated, none)]);
    }

    /// The least and the greatest value of each bundle, in a lane each. Rows are merged in pairs, each time
    /// giving half of its lanes to either, which takes a quarter of the work of reducing them one by one.
    #[inline(always)]
    fn take(&mut self, simd: S) -> [Float<S>; 2] {
        self.merge::<1>(simd);
        self.merge::<2>(simd);
        self.merge::<4>(simd);
        self.merge::<8>(simd);
        let [least, negated] = self.0.pop().unwrap_or([simd.splat(f32::MAX); 2]);
        [least, -negated]
    }

    #[inline(always)]
    fn merge<const STEP: i32>(&mut self, simd: S) {
        let lanes = simd.ints([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let for_first = (lanes & STEP).eq(0);
        let pairs = self.0.len().div_ceil(2);
        for pair in 0..pairs {
            let first = self.0[2 * pair];
            let second = self.0.get(2 * pair + 1).copied().unwrap_or([simd.splat(f32::MAX); 2]);
            for side in 0..2 {
                let crossed = for_first.select(second[side], first[side]).to_bits().permute(lanes ^ STEP);
                self.0[pair][side] = for_first.select(first[side], second[side]).min(crossed.as_float_bits());
            }
        }
        self.0.truncate(pairs);
    }
}
