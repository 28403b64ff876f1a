//! Walking a tree with a bundle of rays.

use arrayvec::ArrayVec;
use shaders_cpu::lanes::{Float, LANES, Mask, Simd};

use super::beam::{Beam, Bundle};
use super::build::MAX_DEPTH;
use super::tree::{Leaf, Node, Tree};

/// How much work a query may skip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culling {
    On,
    /// Every ray is tested against everything.
    Off,
}

/// Yields the leaves that a bundle's rays enter. The nearest-hit walk takes children from front to back;
/// the any-hit walk takes them as they come.
pub struct Walk<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> {
    nodes: &'tree [Node],
    bundle: &'a Bundle<S>,
    beam: Option<&'a Beam>,
    /// The origins, moved so as to widen boxes at their least and at their greatest side.
    origins: [[Float<S>; 3]; 2],
    /// Where this bundle's heading is in [`Node::order`].
    order_shift: i32,
    node: &'tree Node,
    /// The children of `node` that are still to be tried, a bit for each turn.
    pending: u16,
    above: &'a mut Stack<'tree>,
}

/// The nodes above the current one that have children left to try.
pub type Stack<'a> = ArrayVec<(&'a Node, u16), MAX_DEPTH>;

impl<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> Walk<'a, 'tree, S, FRONT_TO_BACK> {
    #[inline(always)]
    pub fn new(
        tree: &'tree Tree,
        bundle: &'a Bundle<S>,
        beam: Option<&'a Beam>,
        culling: Culling,
        above: &'a mut Stack<'tree>,
    ) -> Self {
        let padding = match culling {
            Culling::On => bundle.padding(tree.extent),
            Culling::Off => bundle.lanes.simd().splat(f32::INFINITY),
        };
        let [x, y, z] = bundle.origin;
        let origins = [[x + padding, y + padding, z + padding], [x - padding, y - padding, z - padding]];
        let order_shift = if FRONT_TO_BACK { bundle.heading() * 4 } else { 0 };
        let mut walk = Self {
            nodes: &tree.nodes,
            bundle,
            beam,
            origins,
            order_shift,
            node: &tree.nodes[0],
            pending: 0,
            above,
        };
        walk.pending = walk.candidates();
        walk
    }

    /// The next leaf that some of `lanes` enter within `reach`, and which of them do.
    #[inline(always)]
    pub fn next(&mut self, lanes: Mask<S>, reach: Float<S>) -> Option<(Leaf, Mask<S>)> {
        loop {
            if self.pending == 0 {
                (self.node, self.pending) = self.above.pop()?;
            }
            let turn = self.pending.trailing_zeros() as usize % LANES;
            self.pending &= self.pending - 1;
            let slot = if FRONT_TO_BACK {
                (self.node.order.0[turn] >> self.order_shift) as usize % LANES
            } else {
                turn
            };
            let entering = lanes & self.enters(slot, reach);
            if entering.none() {
                continue;
            }
            let child = self.node.children.0[slot];
            if let Some(leaf) = child.as_leaf() {
                return Some((leaf, entering));
            }
            if self.pending != 0 {
                self.above.push((self.node, self.pending));
            }
            self.node = &self.nodes[child.index()];
            self.pending = self.candidates();
        }
    }

    /// The children of the current node that the beam touches, a bit for each turn.
    #[inline(always)]
    fn candidates(&self) -> u16 {
        let simd = self.bundle.lanes.simd();
        let [min, max] = &self.node.bounds;
        let touched = match self.beam {
            Some(beam) => beam.touches_boxes(simd, self.node),
            None => simd.floats(min[0].0).le(simd.floats(max[0].0)),
        };
        if !FRONT_TO_BACK {
            return touched.bits();
        }
        let by_slot = touched.select(simd.splat_int(-1), simd.splat_int(0));
        by_slot.permute(simd.ints(self.node.order.0) >> self.order_shift).lt(0).bits()
    }

    /// The slab test of one child's box against every ray.
    #[inline(always)]
    fn enters(&self, slot: usize, reach: Float<S>) -> Mask<S> {
        let [min, max] = &self.node.bounds;
        let (mut entry, mut exit) = (reach.simd().splat(self.bundle.near), reach);
        for (renamed, &axis) in self.bundle.axes.iter().enumerate() {
            let low = (min[axis].0[slot] - self.origins[0][renamed]) * self.bundle.inverse[renamed];
            let high = (max[axis].0[slot] - self.origins[1][renamed]) * self.bundle.inverse[renamed];
            entry = low.min(high).max(entry);
            exit = low.max(high).min(exit);
        }
        entry.le(exit)
    }
}
