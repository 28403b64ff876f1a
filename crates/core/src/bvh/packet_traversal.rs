//! Walking a tree with a flock of bundles.

use arrayvec::ArrayVec;
use shaders_cpu::simd::{LANES, Simd};

use super::build::MAX_DEPTH;
use super::frustum::Frusta;
use super::node::{ChildBounds, Leaf, Node, Tree};
use super::packet::DominantAxis;

/// A node that is being walked.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    node: &'a Node,
    /// Its children that are still to be tried, a bit for each turn.
    pending: u16,
    /// The bundles that reached it.
    bundles: u16,
}

/// The nodes above the current one that have children left to try.
pub type Stack<'a> = ArrayVec<Visit<'a>, MAX_DEPTH>;

/// Yields the leaves that some beams touch, or with no beams every leaf. The nearest-hit walk takes children
/// from front to back; the any-hit walk takes them as they come.
pub struct Traversal<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> {
    simd: S,
    nodes: &'tree [Node],
    heading: DominantAxis,
    visit: Visit<'tree>,
    above: &'a mut Stack<'tree>,
}

impl<'a, 'tree, S: Simd, const FRONT_TO_BACK: bool> Traversal<'a, 'tree, S, FRONT_TO_BACK> {
    #[inline(always)]
    pub fn new(
        simd: S,
        tree: &'tree Tree,
        heading: DominantAxis,
        beams: Option<&Frusta>,
        above: &'a mut Stack<'tree>,
    ) -> Self {
        above.clear();
        let visit = Visit { node: &tree.nodes[0], pending: 0, bundles: u16::MAX };
        let mut walk = Self { simd, nodes: &tree.nodes, heading, visit, above };
        walk.visit.pending = walk.candidates(beams);
        walk
    }

    /// The next leaf that some of the `open` bundles may enter, its box, and which they are.
    #[inline(always)]
    pub fn next(&mut self, beams: Option<&Frusta>, open: u16) -> Option<(Leaf, ChildBounds, u16)> {
        loop {
            if self.visit.pending == 0 {
                self.visit = self.above.pop()?;
            }
            let Visit { node, pending, bundles } = self.visit;
            let turn = pending.trailing_zeros() as usize % LANES;
            self.visit.pending &= pending - 1;
            let index = if FRONT_TO_BACK {
                (node.order.0[turn] >> (self.heading.0 * 4)) as usize % LANES
            } else {
                turn
            };
            let slot = node.slot(index, self.heading.axes());
            let mut bundles = bundles & open;
            if let Some(beams) = beams {
                bundles &= beams.touching(self.simd, &slot).bits();
            }
            if bundles == 0 {
                continue;
            }
            let child = node.children.0[index];
            if let Some(leaf) = child.as_leaf() {
                return Some((leaf, slot, bundles));
            }
            if self.visit.pending != 0 {
                self.above.push(self.visit);
            }
            self.visit = Visit { node: &self.nodes[child.index()], pending: 0, bundles };
            self.visit.pending = self.candidates(beams);
        }
    }

    /// Whether there is no leaf left to yield.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.visit.pending == 0 && self.above.is_empty()
    }

    /// The children of the current node that are worth trying, a bit for each turn.
    #[inline(always)]
    fn candidates(&self, beams: Option<&Frusta>) -> u16 {
        let simd = self.simd;
        let node = self.visit.node;
        let [min, max] = &node.bounds;
        let touched = match beams {
            Some(beams) => beams.touch_children(simd, node),
            None => simd.floats(min[0].0).le(simd.floats(max[0].0)),
        };
        if !FRONT_TO_BACK {
            return touched.bits();
        }
        let by_slot = touched.select(simd.splat_int(-1), simd.splat_int(0));
        by_slot.permute(simd.ints(node.order.0) >> (self.heading.0 * 4)).lt(0).bits()
    }
}

/// A bit for each of `count` bundles.
#[inline(always)]
pub fn all_of(count: usize) -> u16 {
    ((1_u32 << count) - 1) as u16
}
