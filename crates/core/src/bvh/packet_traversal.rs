//! Depth-first BVH traversal for a group of packets, with frustum culling.

use arrayvec::ArrayVec;
use shaders_cpu::simd::{LANES, Simd};

use super::build::MAX_DEPTH;
use super::frustum::Frusta;
use super::node::{ChildBounds, Leaf, Node, Tree};
use super::packet::DominantAxis;

/// A stack entry: a node whose children are being visited.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    node: &'a Node,
    /// Its unvisited children, with bits in traversal order.
    pending: u16,
    /// A bit for each packet that reached it.
    packets: u16,
}

/// The nodes above the current one that have children left to try.
pub type Stack<'a> = ArrayVec<Visit<'a>, MAX_DEPTH>;

/// Yields the leaves that overlap the frusta, or every leaf if there are none. Closest-hit queries visit children
/// front to back; occlusion queries visit them in storage order.
pub struct Traversal<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> {
    simd: S,
    nodes: &'tree [Node],
    dominant_axis: DominantAxis,
    visit: Visit<'tree>,
    stack: &'a mut Stack<'tree>,
}

impl<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> Traversal<'a, 'tree, S, FRONT_TO_BACK> {
    #[inline(always)]
    pub fn new(
        simd: S,
        tree: &'tree Tree,
        dominant_axis: DominantAxis,
        frusta: Option<&Frusta>,
        stack: &'a mut Stack<'tree>,
    ) -> Self {
        stack.clear();
        let visit = Visit { node: &tree.nodes[0], pending: 0, packets: u16::MAX };
        let mut traversal = Self { simd, nodes: &tree.nodes, dominant_axis, visit, stack };
        traversal.visit.pending = traversal.candidates(frusta);
        traversal
    }

    /// The next leaf that any `active` packet may enter, its bounds, and a bit for each such packet.
    #[inline(always)]
    pub fn next(&mut self, frusta: Option<&Frusta>, active: u16) -> Option<(Leaf, ChildBounds, u16)> {
        loop {
            if self.visit.pending == 0 {
                self.visit = self.stack.pop()?;
            }
            let Visit { node, pending, packets } = self.visit;
            let rank = pending.trailing_zeros() as usize % LANES;
            self.visit.pending &= pending - 1;
            let index = if FRONT_TO_BACK {
                (node.order.0[rank] >> (self.dominant_axis.0 * 4)) as usize % LANES
            } else {
                rank
            };
            let bounds = node.child_bounds(index, self.dominant_axis.axes());
            let mut packets = packets & active;
            if let Some(frusta) = frusta {
                packets &= frusta.cull_packets(self.simd, &bounds).bits();
            }
            if packets == 0 {
                continue;
            }
            let child = node.children.0[index];
            if let Some(leaf) = child.as_leaf() {
                return Some((leaf, bounds, packets));
            }
            if self.visit.pending != 0 {
                self.stack.push(self.visit);
            }
            self.visit = Visit { node: &self.nodes[child.index()], pending: 0, packets };
            self.visit.pending = self.candidates(frusta);
        }
    }

    /// Whether there is no leaf left to yield.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.visit.pending == 0 && self.stack.is_empty()
    }

    /// The children of the current node that survive culling, with bits in traversal order.
    #[inline(always)]
    fn candidates(&self, frusta: Option<&Frusta>) -> u16 {
        let simd = self.simd;
        let node = self.visit.node;
        let [min, max] = &node.bounds;
        let touched = match frusta {
            Some(frusta) => frusta.cull_children(simd, node),
            None => simd.floats(min[0].0).le(simd.floats(max[0].0)),
        };
        if !FRONT_TO_BACK {
            return touched.bits();
        }
        let by_slot = touched.select(simd.splat_int(-1), simd.splat_int(0));
        by_slot.permute(simd.ints(node.order.0) >> (self.dominant_axis.0 * 4)).lt(0).bits()
    }
}

/// A bit for each of `count` packets.
#[inline(always)]
pub fn all_of(count: usize) -> u16 {
    ((1_u32 << count) - 1) as u16
}
