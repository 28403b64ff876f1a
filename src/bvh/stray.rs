//! Tracing rays that have nothing in common, one at a time. The lanes are then a node's sixteen boxes, and a
//! leaf's sixteen triangles.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A};
use shaders_cpu::lanes::{Float, LANES, Mask, SetBits, Simd, Vector};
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
        Needle::new(&shifted, &top.tree, self.exhaustive).walk::<S, NEAREST>(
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
        needle.walk::<S, NEAREST>(
            simd,
            &self.tree,
            #[inline(always)]
            |leaf, mut reach| {
                let block = &self.blocks[leaf.index];
                let Some((inside, distances)) = needle.intersect(block, axes, simd.mask(leaf.items)) else {
                    return Some(reach);
                };
                for lane in (inside & distances.gt(ray.near) & distances.le(reach)).lanes() {
                    let hit = (distances.to_array()[lane], block.primitives.0[lane]);
                    if found.is_none_or(|found| hit < found)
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
    fn walk<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        tree: &Tree,
        mut enter: impl FnMut(Leaf, f32) -> Option<f32>,
    ) -> bool {
        let mut pending: ArrayVec<(f32, Child), { MAX_DEPTH * LANES }> = ArrayVec::new();
        let (mut child, mut reach) = (tree.only_leaf.unwrap_or(Child::node(0)), self.span[1]);
        loop {
            if let Some(leaf) = child.as_leaf() {
                let Some(nearer) = enter(leaf, reach) else { return false };
                reach = nearer;
            } else {
                let node = &tree.nodes[child.index()];
                let (entered, entries) = self.enter_boxes(simd, node, reach);
                let (entries, mut slots) = (entries.to_array(), SetBits(entered.bits()));
                if let Some(first) = slots.next() {
                    // The nearest child is taken at once. The others wait with the nearer on top.
                    let (mut nearest, floor) = ((entries[first], node.children.0[first]), pending.len());
                    for slot in slots {
                        let mut other = (entries[slot], node.children.0[slot]);
                        if other.0 < nearest.0 {
                            std::mem::swap(&mut other, &mut nearest);
                        }
                        let mut place = pending.len();
                        pending.push(other);
                        while NEAREST && place > floor && pending[place - 1].0 < other.0 {
                            pending.swap(place, place - 1);
                            place -= 1;
                        }
                    }
                    child = nearest.1;
                    continue;
                }
            }
            child = loop {
                match pending.pop() {
                    Some((entry, child)) if entry <= reach => break child,
                    Some(_) => {}
                    None => return true,
                }
            };
        }
    }

    #[inline(always)]
    fn enter_boxes<S: Simd>(&self, simd: S, node: &Node, reach: f32) -> (Mask<S>, Float<S>) {
        let (mut entry, mut exit) = (simd.splat(self.span[0]), simd.splat(reach));
        for (axis, &side) in self.sides.iter().enumerate() {
            entry = ((simd.floats(node.bounds[side & 1][axis].0) - self.starts[0][axis])
                * self.inverse[axis])
                .max(entry);
            exit = ((simd.floats(node.bounds[!side & 1][axis].0) - self.starts[1][axis])
                * self.inverse[axis])
                .min(exit);
        }
        (entry.le(exit), entry)
    }

    /// [`super::triangle::intersect`], with the triangles in the lanes.
    #[inline(always)]
    fn intersect<S: Simd>(
        &self,
        block: &TriangleBlock,
        axes: [Axis; 3],
        used: Mask<S>,
    ) -> Option<(Mask<S>, Float<S>)> {
        let (simd, Self { origin, direction, inverse, .. }) = (used.simd(), self);
        let mut flat = [[simd.splat(0.0); 3]; 2];
        for corner in 0..3 {
            let depth = simd.floats(block.coordinates[axes[2]][corner].0) - origin[axes[2]];
            for (flat, axis) in flat.iter_mut().zip(axes) {
                flat[corner] = simd.floats(block.coordinates[axis][corner].0)
                    - origin[axis]
                    - depth * (direction[axis] * inverse[axes[2]]);
            }
        }
        let inside = crosses(flat[0], flat[1], used);
        if inside.none() {
            return None;
        }
        let (a, b, c, origin) =
            (block.corners(simd, 0), block.corners(simd, 1), block.corners(simd, 2), Vec3::from(*origin));
        let (normal, slack) = ((b - a).cross(c - a), self.padding * 0.25);
        let low: Vector<S> = (a.min(b).min(c) - (origin + slack)) * Vec3::from(*inverse);
        let high: Vector<S> = (a.max(b).max(c) - (origin - slack)) * Vec3::from(*inverse);
        let distance = normal.dot(a - origin) / normal.dot(Vec3::from(*direction));
        Some((inside, distance.clamp(low.min(high).max_element(), -(-low.max(high)).max_element())))
    }
}
