//! Rays seen along their dominant axis, and the four planes that enclose them.

use glam::Vec3;
use shaders_cpu::lanes::{Float, Mask, Row, Simd};
use shaders_cpu::ray::Rays;

use super::tree::Node;
use crate::scene::TriangleBlock;

/// Boxes and beams are widened by this share of the coordinates at hand, which covers every rounding error.
const PADDING: f32 = 8.0 * f32::EPSILON;

/// Indexing with this needs no bounds check.
#[derive(Clone, Copy)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl<T> std::ops::Index<Axis> for [T; 3] {
    type Output = T;

    #[inline(always)]
    fn index(&self, axis: Axis) -> &T {
        &self[axis as usize]
    }
}

/// Those rays of a packet that run mostly along one axis. Their axes are renamed so that it is the third.
pub struct Bundle<S: Simd> {
    pub lanes: Mask<S>,
    /// The true axis behind each renamed one.
    pub axes: [Axis; 3],
    pub origin: [Float<S>; 3],
    pub direction: [Float<S>; 3],
    /// One over each component of `direction`, and never NaN.
    pub inverse: [Float<S>; 3],
    /// How far the rays move along the first two axes for each unit along the third.
    pub slope: [Float<S>; 2],
    pub near: f32,
}

impl<S: Simd> Bundle<S> {
    /// Takes the next bundle out of `remaining`. Nearly every packet is a single one.
    #[inline(always)]
    pub fn take(rays: &Rays<S>, remaining: &mut Mask<S>) -> Option<Self> {
        if remaining.none() {
            return None;
        }
        let (o, d, size) = (rays.origin, rays.direction, rays.direction.abs());
        let along_x = *remaining & size.x.ge(size.y.max(size.z));
        let along_y = *remaining & size.y.ge(size.z);
        let (lanes, axes, origin, direction) = if along_x.any() {
            (along_x, [Axis::Y, Axis::Z, Axis::X], [o.y, o.z, o.x], [d.y, d.z, d.x])
        } else if along_y.any() {
            (along_y, [Axis::Z, Axis::X, Axis::Y], [o.z, o.x, o.y], [d.z, d.x, d.y])
        } else {
            (*remaining, [Axis::X, Axis::Y, Axis::Z], [o.x, o.y, o.z], [d.x, d.y, d.z])
        };
        *remaining ^= lanes;
        let inverse = [reciprocal(direction[0]), reciprocal(direction[1]), reciprocal(direction[2])];
        let slope = [direction[0] * inverse[2], direction[1] * inverse[2]];
        Some(Self { lanes, axes, origin, direction, inverse, slope, near: rays.near })
    }

    /// How much to widen what each ray is tested against, within a tree of this extent.
    #[inline(always)]
    pub fn padding(&self, extent: Vec3) -> Float<S> {
        let [x, y, z] = self.origin;
        (x.abs().max(y.abs()).max(z.abs()) + extent.max_element()) * PADDING
    }

    /// The number of the direction that the rays mostly take, in the order +X, -X, +Y, -Y, +Z, -Z.
    #[inline(always)]
    pub fn heading(&self) -> i32 {
        self.axes[2] as i32 * 2 + i32::from((self.lanes & self.direction[2].lt(0.0)).any())
    }
}

#[inline(always)]
fn reciprocal<S: Simd>(value: Float<S>) -> Float<S> {
    (1.0 / value).clamp(-1e30, 1e30)
}

/// The plane on which one of the first two axes is `offset + slope * depth`.
#[derive(Clone, Copy)]
struct Side {
    offset: f32,
    slope: f32,
}

/// A convex volume that holds every point at which a bundle's rays could hit something.
pub struct Beam {
    axes: [Axis; 3],
    /// The least and greatest coordinate on the dominant axis.
    depths: [f32; 2],
    /// The lower and the upper side, on each of the other two axes.
    sides: [[Side; 2]; 2],
}

impl Beam {
    /// The beam around the parts of the rays that are within `reach` and within a tree of this `extent`.
    #[inline(always)]
    pub fn around<S: Simd>(bundle: &Bundle<S>, reach: Float<S>, extent: Vec3) -> Self {
        let Bundle { lanes, axes, origin, direction, slope, near, .. } = *bundle;
        let padding = bundle.padding(extent);
        let limit = padding + extent.to_array()[axes[2]];
        let (start, end) = (origin[2] + direction[2] * near, origin[2] + direction[2] * reach);
        let depths = [
            least(lanes, start.min(end).clamp(-limit, limit) - padding),
            greatest(lanes, start.max(end).clamp(-limit, limit) + padding),
        ];

        // Rays are straight, so sides that enclose them at both depths enclose them in between.
        let per_depth = 1.0 / (depths[1] - depths[0]);
        let (to_first, to_last) = (depths[0] - origin[2], depths[1] - origin[2]);
        let mut sides = [[Side { offset: 0.0, slope: 0.0 }; 2]; 2];
        for (axis, sides) in sides.iter_mut().enumerate() {
            let (first, last) = (origin[axis] + slope[axis] * to_first, origin[axis] + slope[axis] * to_last);
            let lower = [least(lanes, first - padding), least(lanes, last - padding)];
            let upper = [greatest(lanes, first + padding), greatest(lanes, last + padding)];
            *sides = [lower, upper].map(|[first, last]| {
                let slope = (last - first) * per_depth;
                Side { offset: first - slope * depths[0], slope }
            });
        }
        Self { axes, depths, sides }
    }

    /// The children whose boxes aren't wholly outside some side.
    #[inline(always)]
    pub fn touches_boxes<S: Simd>(&self, simd: S, node: &Node) -> Mask<S> {
        let [min, max] = &node.bounds;
        let depth = self.axes[2];
        let mut touched =
            simd.floats(max[depth].0).ge(self.depths[0]) & simd.floats(min[depth].0).le(self.depths[1]);
        for renamed in 0..2 {
            let (axis, [lower, upper]) = (self.axes[renamed], self.sides[renamed]);
            let lowest_at = &node.bounds[usize::from(lower.slope < 0.0)][depth];
            let highest_at = &node.bounds[usize::from(upper.slope > 0.0)][depth];
            touched &= lower.relative(simd, &max[axis], lowest_at).ge(lower.offset);
            touched &= upper.relative(simd, &min[axis], highest_at).le(upper.offset);
        }
        touched
    }

    /// The triangles that aren't wholly outside some side.
    #[inline(always)]
    pub fn touches_triangles<S: Simd>(&self, simd: S, block: &TriangleBlock) -> Mask<S> {
        let [za, zb, zc] = &block.coordinates[self.axes[2]];
        let (a, b, c) = (simd.floats(za.0), simd.floats(zb.0), simd.floats(zc.0));
        let mut touched = a.max(b).max(c).ge(self.depths[0]) & a.min(b).min(c).le(self.depths[1]);
        for renamed in 0..2 {
            let (axis, [lower, upper]) = (self.axes[renamed], self.sides[renamed]);
            let [a, b, c] = &block.coordinates[axis];
            let highest =
                lower.relative(simd, a, za).max(lower.relative(simd, b, zb)).max(lower.relative(simd, c, zc));
            let lowest =
                upper.relative(simd, a, za).min(upper.relative(simd, b, zb)).min(upper.relative(simd, c, zc));
            touched &= highest.ge(lower.offset) & lowest.le(upper.offset);
        }
        touched
    }
}

impl Side {
    /// Slides points along the side to depth 0, where they can be compared with its offset.
    #[inline(always)]
    fn relative<S: Simd>(self, simd: S, across: &Row<f32>, depth: &Row<f32>) -> Float<S> {
        simd.floats(across.0) - simd.floats(depth.0) * self.slope
    }
}

#[inline(always)]
fn least<S: Simd>(lanes: Mask<S>, values: Float<S>) -> f32 {
    // Taking the minimum with a number also removes any NaN.
    let none = lanes.simd().splat(f32::MAX);
    lanes.select(values.min(none), none).least()
}

#[inline(always)]
fn greatest<S: Simd>(lanes: Mask<S>, values: Float<S>) -> f32 {
    -least(lanes, -values)
}
