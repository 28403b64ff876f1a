//! Tracing rays that have nothing in common, one at a time. The lanes are then a node's sixteen boxes, and a
//! leaf's sixteen triangles.

use arrayvec::ArrayVec;
use glam::Vec3A;
use shaders_cpu::lanes::{Float, LANES, Mask, Simd};
use shaders_cpu::outlined;
use shaders_cpu::ray::Rays;
use shaders_cpu::surface::Shape;

use super::build::MAX_DEPTH;
use super::bundle::{Heading, PADDING};
use super::mesh::MeshTree;
use super::tracer::Tracer;
use super::tree::{Axis, Child, Leaf, Node, Tree};
use super::triangle::crosses;
use crate::scene::{Hits, Instance, TriangleBlock};

/// Hits count between the distances `near` and `reach`.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub near: f32,
    pub reach: f32,
}

impl Ray {
    #[inline(always)]
    pub fn of<S: Simd>(rays: &Rays<S>, lane: usize, reach: f32) -> Self {
        Self {
            origin: rays.origin.lane(lane).into(),
            direction: rays.direction.lane(lane).into(),
            near: rays.near,
            reach,
        }
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> Rays<S> {
        Rays {
            origin: simd.splat_vector(self.origin.into()),
            direction: simd.splat_vector(self.direction.into()),
            near: self.near,
        }
    }
}

/// Ordered from the nearest, with ties in file order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Hit {
    pub distance: f32,
    pub instance: u32,
    pub primitive: u32,
}

impl Hit {
    pub const NOTHING: Self = Self { distance: f32::MAX, instance: i32::MAX as u32, primitive: 0 };

    #[inline(always)]
    pub fn of<S: Simd>(hits: &Hits<S>, lane: usize) -> Self {
        Self {
            distance: hits.distance.to_array()[lane],
            instance: hits.instance.to_array()[lane] as u32,
            primitive: hits.primitive.to_array()[lane] as u32,
        }
    }

    #[inline(always)]
    pub fn pack<S: Simd>(simd: S, hits: [Self; LANES]) -> Hits<S> {
        Hits {
            instance: simd.ints(hits.map(|hit| hit.instance as i32)),
            primitive: simd.ints(hits.map(|hit| hit.primitive as i32)),
            distance: simd.floats(hits.map(|hit| hit.distance)),
        }
    }

    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then(self.instance.cmp(&other.instance))
    }
}

impl Tracer<'_> {
    /// The first thing that a ray hits.
    #[inline(always)]
    pub fn first<S: Simd>(&self, simd: S, ray: &Ray) -> Option<Hit> {
        outlined!(simd, {
            let mut first: Option<Hit> = None;
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    let kept = first.filter(|first| *first < hit).unwrap_or(hit);
                    Some(first.insert(kept).distance)
                },
            );
            first
        })
    }

    /// Adds to `hits` the first on every instance that a ray meets.
    #[inline(always)]
    pub fn each<S: Simd>(&self, simd: S, ray: &Ray, hits: &mut Vec<Hit>) {
        outlined!(
            simd,
            self.visit::<S, true>(
                simd,
                ray,
                false,
                #[inline(always)]
                |hit| {
                    hits.push(hit);
                    Some(ray.reach)
                }
            )
        );
    }

    /// Whether a ray hits anything, or if `casters_only` anything that casts a shadow.
    #[inline(always)]
    pub fn is_blocked<S: Simd>(&self, simd: S, ray: &Ray, casters_only: bool) -> bool {
        outlined!(
            simd,
            !self.visit::<S, false>(
                simd,
                ray,
                casters_only,
                #[inline(always)]
                |_| None
            )
        )
    }

    /// `report` gets a hit on each instance, and gives the new reach or stops the walk. False if it did.
    #[inline(always)]
    fn visit<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        ray: &Ray,
        casters_only: bool,
        mut report: impl FnMut(Hit) -> Option<f32>,
    ) -> bool {
        let top = self.tree;
        let shifted = Ray { origin: ray.origin + (self.eye - top.center).as_vec3a(), ..*ray };
        Needle::new(&shifted, &top.tree, self.exhaustive).walk(
            simd,
            &top.tree,
            #[inline(always)]
            |leaf, reach| {
                let (index, mesh) = &top.leaves[leaf.index];
                let instance = &top.instances[*index as usize];
                if casters_only && !instance.casts_shadow {
                    return Some(reach);
                }
                let placement = &instance.model.placement;
                let turn = glam::Mat3A::from(placement.object_from_world);
                let origin = turn * (ray.origin + (self.eye - placement.position).as_vec3a());
                let local = Ray { origin, direction: turn * ray.direction, near: ray.near, reach };
                let found = match (mesh, instance.model.shape()) {
                    (Some(mesh), _) => mesh.pierce::<S, NEAREST>(simd, instance, &local, self.exhaustive),
                    (None, Shape::Round(round)) => {
                        let (found, distance, primitive) =
                            instance.cross_round(*round, &local.splat(simd), simd.splat(reach), simd.mask(1));
                        found.any().then_some((distance.to_array()[0], primitive.to_array()[0] as u32))
                    }
                    (None, Shape::Mesh(_)) => unreachable!("every mesh has a tree"),
                };
                match found {
                    Some((distance, primitive)) if distance * instance.handicap <= reach => {
                        report(Hit { distance: distance * instance.handicap, instance: *index, primitive })
                    }
                    _ => Some(reach),
                }
            },
        )
    }
}

impl MeshTree {
    /// The distance and the primitive of the nearest hit, or else of any.
    #[inline(always)]
    fn pierce<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        instance: &Instance,
        ray: &Ray,
        exhaustive: bool,
    ) -> Option<(f32, u32)> {
        let (needle, mut found) = (Needle::new(ray, &self.tree, exhaustive), None);
        let axes = Heading::of(ray.direction.into()).axes();
        needle.walk(
            simd,
            &self.tree,
            #[inline(always)]
            |leaf, mut reach| {
                let block = &self.blocks[leaf.index];
                for lane in needle.pierced(block, axes, simd.mask(leaf.items), reach).lanes() {
                    let hit = (needle.distance(block, lane), block.primitives.0[lane]);
                    if hit.0 > ray.near
                        && hit.0 <= reach
                        && found.is_none_or(|found| hit < found)
                        && (!instance.model.has_holes()
                            || instance.solid(&ray.splat(simd), hit.1, simd.mask(1)).any())
                    {
                        (found, reach) = (Some(hit), hit.0);
                    }
                }
                (NEAREST || found.is_none()).then_some(reach)
            },
        );
        found
    }
}

/// A ray that is ready for one tree.
struct Needle {
    origin: [f32; 3],
    direction: [f32; 3],
    inverse: [f32; 3],
    /// The origin, moved so that boxes seem padded: for the planes that the ray enters by, and leaves by.
    starts: [[f32; 3]; 2],
    /// On each axis, 1 if it enters a box by the greater plane.
    sides: [usize; 3],
    padding: f32,
    span: [f32; 2],
}

impl Needle {
    #[inline(always)]
    fn new(ray: &Ray, tree: &Tree, exhaustive: bool) -> Self {
        let inverse = (1.0 / ray.direction).clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        let padding = (ray.origin.abs().max_element() + tree.extent.max_element()) * PADDING;
        let nudge = Vec3A::splat(if exhaustive { 1e30 } else { padding }).copysign(inverse);
        let negative = inverse.is_negative_bitmask() as usize;
        Self {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            inverse: inverse.into(),
            starts: [(ray.origin + nudge).into(), (ray.origin - nudge).into()],
            sides: [negative & 1, negative >> 1 & 1, negative >> 2 & 1],
            padding,
            span: [ray.near, ray.reach],
        }
    }

    /// `enter` gets each leaf and the reach, and gives the new reach or stops the walk. False if it did.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, tree: &Tree, mut enter: impl FnMut(Leaf, f32) -> Option<f32>) -> bool {
        if let Some(leaf) = tree.only_leaf.and_then(Child::as_leaf) {
            return enter(leaf, self.span[1]).is_some();
        }
        let (mut above, mut reach) = (ArrayVec::<(&Node, Float<S>), MAX_DEPTH>::new(), self.span[1]);
        let mut node = &tree.nodes[0];
        let mut entries = self.enter_boxes(simd, node, reach);
        loop {
            // Finding the nearest child anew each time needs none of the branches that sorting them would.
            let nearest = entries.least();
            if f32::from_bits(nearest.to_bits() & !15) > reach.max(f32::MIN_POSITIVE) {
                let Some(outer) = above.pop() else { return true };
                (node, entries) = outer;
                continue;
            }
            let slot = nearest.to_bits() as usize % LANES;
            entries = entries.eq(nearest).select(simd.splat(f32::INFINITY), entries);
            let child = node.children.0[slot];
            if let Some(leaf) = child.as_leaf() {
                let Some(nearer) = enter(leaf, reach) else { return false };
                reach = nearer;
            } else {
                above.push((node, entries));
                above.truncate(above.len() - usize::from(entries.lt(f32::INFINITY).none()));
                node = &tree.nodes[child.index()];
                entries = self.enter_boxes(simd, node, reach);
            }
        }
    }

    /// The distance at which it enters each box, with the slot in its lowest bits; or infinity.
    #[inline(always)]
    fn enter_boxes<S: Simd>(&self, simd: S, node: &Node, reach: f32) -> Float<S> {
        // Reading one child now fetches them all along with the boxes, and not after them.
        std::hint::black_box(node.children.0[0]);
        let (mut entry, mut exit) = (simd.splat(self.span[0]), simd.splat(reach));
        for (axis, &side) in self.sides.iter().enumerate() {
            entry = ((simd.floats(node.bounds[side & 1][axis].0) - self.starts[0][axis])
                * self.inverse[axis])
                .max(entry);
            exit = ((simd.floats(node.bounds[!side & 1][axis].0) - self.starts[1][axis])
                * self.inverse[axis])
                .min(exit);
        }
        let keys =
            entry.max(f32::MIN_POSITIVE).to_bits() & !15 | simd.ints(std::array::from_fn(|slot| slot as i32));
        entry.le(exit).select(keys.as_float_bits(), simd.splat(f32::INFINITY))
    }

    /// The first half of [`super::triangle::intersect`], with the triangles in the lanes.
    #[inline(always)]
    fn pierced<S: Simd>(&self, block: &TriangleBlock, axes: [Axis; 3], used: Mask<S>, reach: f32) -> Mask<S> {
        let (simd, Self { origin, direction, inverse, .. }) = (used.simd(), self);
        let (mut flat, mut depths) = ([[simd.splat(0.0); 3]; 2], [simd.splat(0.0); 3]);
        for corner in 0..3 {
            let depth = simd.floats(block.coordinates[axes[2]][corner].0) - origin[axes[2]];
            depths[corner] = depth;
            for (flat, axis) in flat.iter_mut().zip(axes) {
                flat[corner] = simd.floats(block.coordinates[axis][corner].0)
                    - origin[axis]
                    - depth * (direction[axis] * inverse[axes[2]]);
            }
        }
        let (ends, [a, b, c]) = ([self.span[0], reach].map(|distance| distance * direction[axes[2]]), depths);
        let is_in_reach = a.min(b).min(c).le(ends[0].max(ends[1]) + self.padding)
            & a.max(b).max(c).ge(ends[0].min(ends[1]) - self.padding);
        crosses(flat[0], flat[1], used & is_in_reach)
    }

    /// The second half, for one triangle.
    #[inline(always)]
    fn distance(&self, block: &TriangleBlock, lane: usize) -> f32 {
        let [x, y, z] = &block.coordinates;
        let [a, b, c] =
            [0, 1, 2].map(|corner| Vec3A::new(x[corner].0[lane], y[corner].0[lane], z[corner].0[lane]));
        let (normal, slack) = ((b - a).cross(c - a), self.padding * 0.25);
        let [origin, direction, inverse] = [self.origin, self.direction, self.inverse].map(Vec3A::from);
        let (low, high) =
            ((a.min(b).min(c) - origin - slack) * inverse, (a.max(b).max(c) - origin + slack) * inverse);
        (normal.dot(a - origin) / normal.dot(direction))
            .max(low.min(high).max_element())
            .min(low.max(high).min_element())
    }
}
