//! The node layout, shared by the BLAS and the TLAS.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A};
use shaders_cpu::simd::{LANES, Row};

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn point(point: impl Into<Vec3A>) -> Self {
        let point = point.into();
        Self { min: point, max: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Twice the centre. It sorts like the centre, and saves a multiplication.
    pub fn doubled_center(self) -> Vec3A {
        self.min + self.max
    }

    /// The half-extent of the smallest origin-centred box that contains it.
    pub fn extent(self) -> Vec3 {
        self.max.max(-self.min).into()
    }

    /// Half the surface area, which is proportional to the probability that a random ray hits the box.
    pub fn area(self) -> f32 {
        let size = self.max - self.min;
        size.dot(glam::Vec3Swizzles::yzx(size))
    }
}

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

/// The bounds of one child of a node, on permuted axes (see `DominantAxis::axes`).
pub struct ChildBounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// A reference to an inner node or a leaf: an index above five bits, a leaf flag, and a leaf's unused lane count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Child(u32);

/// From one to sixteen items.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub index: usize,
    /// A bit for each item.
    pub items: u16,
}

impl Child {
    const IS_LEAF: u32 = 1 << 4;

    pub fn node(index: usize) -> Self {
        Self((index as u32) << 5)
    }

    pub fn leaf(index: usize, count: usize) -> Self {
        Self((index as u32) << 5 | Self::IS_LEAF | (LANES - count) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 5) as usize
    }

    #[inline(always)]
    pub fn as_leaf(self) -> Option<Leaf> {
        (self.0 & Self::IS_LEAF != 0).then(|| Leaf { index: self.index(), items: u16::MAX >> (self.0 & 15) })
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The children's bounds: minimum then maximum, by axis. An unused slot has an empty box.
    pub bounds: [[Row<f32>; 3]; 2],
    pub children: Row<Child>,
    /// The front-to-back order. Entry `n` holds the `n`th slot along each of +X, -X, +Y, -Y, +Z and -Z, in four
    /// bits each.
    pub order: Row<i32>,
}

impl Node {
    pub fn new(children: &[(Aabb, Child)]) -> Self {
        let mut node = Self::unsorted(children);
        node.sort_children();
        node
    }

    /// A node whose `order` is yet to be filled in by [`Self::sort_children`].
    pub fn unsorted(children: &[(Aabb, Child)]) -> Self {
        let empty = [f32::INFINITY, f32::NEG_INFINITY].map(|value| [Row([value; LANES]); 3]);
        let mut node = Self { bounds: empty, children: Row::default(), order: Row::default() };
        for (slot, (bounds, child)) in children.iter().enumerate() {
            node.children.0[slot] = *child;
            for axis in 0..3 {
                node.bounds[0][axis].0[slot] = bounds.min[axis];
                node.bounds[1][axis].0[slot] = bounds.max[axis];
            }
        }
        node
    }

    pub fn sort_children(&mut self) {
        let children = self.used_slots();
        for dominant_axis in 0..6 {
            let sign = if dominant_axis % 2 == 0 { 1.0 } else { -1.0 };
            let along = |slot: usize| children[slot].0.doubled_center()[dominant_axis / 2] * sign;
            let mut slots: [usize; LANES] = std::array::from_fn(|slot| slot);
            slots[..children.len()].sort_by(|&a, &b| along(a).total_cmp(&along(b)));
            for (entry, slot) in self.order.0.iter_mut().zip(slots) {
                *entry |= (slot as i32) << (4 * dominant_axis);
            }
        }
    }

    #[inline(always)]
    pub fn child_bounds(&self, index: usize, [a, b, c]: [Axis; 3]) -> ChildBounds {
        let [min, max] = &self.bounds;
        ChildBounds {
            min: [min[a].0[index], min[b].0[index], min[c].0[index]],
            max: [max[a].0[index], max[b].0[index], max[c].0[index]],
        }
    }

    /// The box and the content of each slot that is in use.
    pub fn used_slots(&self) -> Children {
        let corner =
            |side: usize, slot: usize| Vec3A::from(self.bounds[side].each_ref().map(|axis| axis.0[slot]));
        let slots = (0..LANES)
            .map(|slot| (Aabb { min: corner(0, slot), max: corner(1, slot) }, self.children.0[slot]));
        slots.take_while(|(bounds, _)| bounds.min.x <= bounds.max.x).collect()
    }

    /// The box around all its children.
    pub fn union(&self) -> Aabb {
        self.used_slots().iter().fold(Aabb::EMPTY, |union, (bounds, _)| union.union(*bounds))
    }
}

/// What the slots of a node hold.
pub type Children = ArrayVec<(Aabb, Child), LANES>;

#[derive(Clone, Debug)]
pub struct Tree {
    /// The root comes first.
    pub nodes: Vec<Node>,
    /// The root's child, if it has no other.
    pub only_leaf: Option<Child>,
    /// Everything lies in `-extent..=extent`.
    pub extent: Vec3,
}
