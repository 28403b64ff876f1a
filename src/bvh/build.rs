//! Building a wide tree: split in two from the top down, then gather into nodes from the bottom up.

use std::ops::Range;

use shaders_cpu::lanes::LANES;

use super::split::{Item, Split, Spread};
use super::tree::{Aabb, Child, Node, Tree};

/// Past this depth, sets are simply halved. That bounds the depth on any input.
const SAH_DEPTH: usize = 48;
pub const MAX_DEPTH: usize = SAH_DEPTH + 32;

/// Sets smaller than this are not worth handing to another thread.
const SERIAL: usize = 1024;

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
    fn price(self, count: usize) -> f32 {
        match self {
            Self::Single => count as f32,
            Self::Blocks => (count + count.div_ceil(LANES) * 8) as f32,
        }
    }
}

struct Subtree {
    bounds: Aabb,
    content: Content,
}

enum Content {
    Items(Range<usize>),
    Children(Vec<Subtree>),
}

/// Reorders `items`, which must not be empty, and returns the tree with the range of each leaf's items.
pub fn build(items: &mut [Item], leaves: Leaves) -> (Tree, Vec<Range<usize>>) {
    let roots = subtrees(items, 0, 0, leaves);
    let bounds = enclose(&roots);
    let (mut nodes, mut ranges) = (Vec::new(), Vec::new());
    flatten(roots, &mut nodes, &mut ranges);
    (Tree { nodes, extent: bounds.max.max(-bounds.min).into(), leaves: ranges.len() }, ranges)
}

/// At most sixteen subtrees that hold `items`, the first of which has the index `first`.
fn subtrees(items: &mut [Item], first: usize, depth: usize, leaves: Leaves) -> Vec<Subtree> {
    let (count, spread) = (items.len(), Spread::of(items));
    let fits = count <= if leaves == Leaves::Blocks { LANES } else { 1 };
    let split = (count > 1 && depth < SAH_DEPTH)
        .then(|| Split::best(items, spread, |count| leaves.price(count)))
        .flatten();
    // A block that fits is cut only if that more than halves its cost: half-empty blocks waste lanes and memory.
    if fits
        && split.as_ref().is_none_or(|split| split.cost * 2.0 >= spread.bounds.area() * leaves.price(count))
    {
        return vec![Subtree { bounds: spread.bounds, content: Content::Items(first..first + count) }];
    }

    let middle = split.map_or(count / 2, |split| split.partition(items));
    let (left, right) = items.split_at_mut(middle);
    let mut left = || subtrees(left, first, depth + 1, leaves);
    let mut right = || subtrees(right, first + middle, depth + 1, leaves);
    let (mut left, mut right) = if count < SERIAL { (left(), right()) } else { rayon::join(left, right) };
    while left.len() + right.len() > LANES {
        let larger = if left.len() >= right.len() { &mut left } else { &mut right };
        *larger =
            vec![Subtree { bounds: enclose(larger), content: Content::Children(std::mem::take(larger)) }];
    }
    left.append(&mut right);
    left
}

fn enclose(subtrees: &[Subtree]) -> Aabb {
    subtrees.iter().fold(Aabb::EMPTY, |bounds, subtree| bounds.union(subtree.bounds))
}

fn flatten(subtrees: Vec<Subtree>, nodes: &mut Vec<Node>, ranges: &mut Vec<Range<usize>>) -> Child {
    let index = nodes.len();
    nodes.push(Node::new(&[]));
    let slot = |Subtree { bounds, content }| match content {
        Content::Children(children) => (bounds, flatten(children, nodes, ranges)),
        Content::Items(range) => {
            let leaf = Child::leaf(ranges.len(), range.len());
            ranges.push(range);
            (bounds, leaf)
        }
    };
    let children: Vec<_> = subtrees.into_iter().map(slot).collect();
    nodes[index] = Node::new(&children);
    Child::node(index)
}
