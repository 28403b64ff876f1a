//! Builds a 16-wide BVH. A binary tree is built top-down by the SAH, then collapsed into the wide nodes of minimum
//! total surface area by dynamic programming (Ylitie, Karras and Laine 2017).

use std::ops::Range;

use rayon::prelude::*;
use shaders_cpu::simd::LANES;

use super::node::{Aabb, Child, Children, Node, Tree};
use super::sah::{CentroidBounds, PrimRef, Split};

/// Beyond this depth, sets are split by count. That bounds the depth for any input.
const SAH_DEPTH: usize = 48;
pub const MAX_DEPTH: usize = SAH_DEPTH + 32;

/// Sets smaller than this are not worth handing to another thread.
const PARALLEL_THRESHOLD: usize = 1024;

/// What a leaf holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaves {
    /// One instance.
    Single,
    /// A block of triangles.
    Blocks,
}

impl Leaves {
    /// The relative cost of testing `count` items. Visiting a block costs as much as several of its triangles.
    fn sah_cost(self, count: usize) -> f32 {
        match self {
            Self::Single => count as f32,
            Self::Blocks => (count + count.div_ceil(LANES) * 8) as f32,
        }
    }
}

/// A node of the binary tree.
struct Subtree {
    bounds: Aabb,
    content: Content,
    /// Entry `n` is the minimum area of wide nodes if this subtree may use `n + 1` slots of its parent.
    costs: [f32; LANES],
}

enum Content {
    Items(Range<usize>),
    Halves(Box<[Subtree; 2]>),
}

/// Reorders `items`, which must not be empty, and returns the tree with the range of each leaf's items.
pub fn build(items: &mut [PrimRef], leaves: Leaves) -> (Tree, Vec<Range<usize>>) {
    let root = Subtree::over(items, 0, 0, leaves);
    let mut nodes = Vec::new();
    let mut ranges = Vec::new();
    root.collapse(&mut nodes, &mut ranges);
    let nodes: Vec<Node> = nodes.par_iter().with_min_len(64).map(|children| Node::new(children)).collect();
    let only_leaf = (ranges.len() == 1).then_some(nodes[0].children.0[0]);
    (Tree { nodes, only_leaf, extent: root.bounds.extent() }, ranges)
}

impl Subtree {
    /// The tree over `items`, the first of which has the index `first`.
    fn over(items: &mut [PrimRef], first: usize, depth: usize, leaves: Leaves) -> Self {
        let count = items.len();
        let centroid_bounds = CentroidBounds::of(items);
        let bounds = centroid_bounds.bounds;
        let fits = count <= if leaves == Leaves::Blocks { LANES } else { 1 };
        let sah_cost = |count| leaves.sah_cost(count);
        let split =
            (count > 1 && depth < SAH_DEPTH).then(|| Split::best(items, centroid_bounds, sah_cost)).flatten();
        // Split a leaf only if that more than halves its cost, since half-empty leaves waste lanes and memory.
        if fits && split.as_ref().is_none_or(|split| split.cost * 2.0 >= bounds.area() * sah_cost(count)) {
            return Self { bounds, content: Content::Items(first..first + count), costs: [0.0; LANES] };
        }

        let middle = split.map_or(count / 2, |split| split.partition(items));
        let (left, right) = items.split_at_mut(middle);
        let mut left = || Self::over(left, first, depth + 1, leaves);
        let mut right = || Self::over(right, first + middle, depth + 1, leaves);
        let halves: [Self; 2] =
            if count < PARALLEL_THRESHOLD { [left(), right()] } else { rayon::join(left, right).into() };

        let mut costs = [bounds.area() + best_distribution(&halves, LANES).1; LANES];
        for slots in 2..=LANES {
            costs[slots - 1] = costs[slots - 2].min(best_distribution(&halves, slots).1);
        }
        Self { bounds, content: Content::Halves(halves.into()), costs }
    }

    /// Adds the wide node for this subtree, and those below it.
    fn collapse(&self, nodes: &mut Vec<Children>, ranges: &mut Vec<Range<usize>>) -> Child {
        let index = nodes.len();
        nodes.push(Children::new());
        let mut slots = Vec::with_capacity(LANES);
        self.distribute(LANES, &mut slots);
        let child = |subtree: &Self| match &subtree.content {
            Content::Halves(_) => (subtree.bounds, subtree.collapse(nodes, ranges)),
            Content::Items(range) => {
                ranges.push(range.clone());
                (subtree.bounds, Child::leaf(ranges.len() - 1, range.len()))
            }
        };
        nodes[index] = slots.into_iter().map(child).collect();
        Child::node(index)
    }

    /// Distributes this subtree over at most `max_slots` child slots of a wide node.
    fn distribute<'a>(&'a self, max_slots: usize, slots: &mut Vec<&'a Self>) {
        let Content::Halves(halves) = &self.content else { return slots.push(self) };
        let left_slots = best_distribution(halves, max_slots).0;
        for (half, max_slots) in halves.iter().zip([left_slots, max_slots - left_slots]) {
            if half.costs[max_slots - 1] < half.costs[0] {
                half.distribute(max_slots, slots)
            } else {
                slots.push(half)
            }
        }
    }
}

/// The best number of `slots` to give to the left subtree, and the resulting cost of both.
fn best_distribution([left, right]: &[Subtree; 2], slots: usize) -> (usize, f32) {
    let cost = |given: usize| (given, left.costs[given - 1] + right.costs[slots - given - 1]);
    (2..slots).map(cost).fold(cost(1), |best, next| if next.1 < best.1 { next } else { best })
}
