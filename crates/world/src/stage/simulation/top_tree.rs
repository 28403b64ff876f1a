//! A bounding volume hierarchy over platform tops, so that a sprite needn't test every one.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::order::sort_key;
use super::pixels::EPSILON;

/// The tree is refitted as tops move, and rebuilt once they have moved this many times each on average.
const MOVES_PER_REBUILD: usize = 16;

/// A horizontal rectangle that sprites can stand on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PlatformTop {
    /// The corners, in x and z.
    pub min: DVec2,
    pub max: DVec2,
    pub height: f64,
}

/// Orders the tops under a point: the highest wins, and then the last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    height: i64,
    slot: usize,
}

/// The bounds of some tops.
#[derive(Clone, Copy, Default)]
struct Node {
    min: DVec2,
    max: DVec2,
    lowest: f64,
    best: Rank,
}

impl Node {
    fn leaf(slot: usize, top: PlatformTop) -> Self {
        let best = Rank { height: sort_key(top.height), slot };
        Self { min: top.min - EPSILON, max: top.max + EPSILON, lowest: top.height, best }
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            lowest: self.lowest.min(other.lowest),
            best: self.best.max(other.best),
        }
    }

    fn is_under(&self, point: DVec3) -> bool {
        self.lowest <= point.y + EPSILON
            && point.xz().cmpge(self.min).all()
            && point.xz().cmple(self.max).all()
    }
}

/// Tops are named by their slot, which is their index in the list that the tree was made from.
pub(super) struct TopTree {
    tops: Vec<PlatformTop>,
    /// A complete binary tree. The root is node 1, and the children of node N are 2N and 2N + 1.
    nodes: Vec<Node>,
    /// The node of each slot.
    leaves: Vec<usize>,
    moves: usize,
}

impl TopTree {
    pub fn new(tops: Vec<PlatformTop>) -> Self {
        let nodes = vec![Node::default(); 2 * tops.len().next_power_of_two()];
        let mut tree = Self { nodes, leaves: vec![0; tops.len()], tops, moves: 0 };
        tree.rebuild();
        tree
    }

    fn rebuild(&mut self) {
        self.moves = 0;
        if !self.tops.is_empty() {
            self.build(1, &mut (0..self.tops.len()).collect::<Vec<_>>());
        }
    }

    /// Splits at the median of the axis along which the centres are most spread.
    fn build(&mut self, node: usize, slots: &mut [usize]) {
        if let [slot] = *slots {
            self.leaves[slot] = node;
            self.nodes[node] = Node::leaf(slot, self.tops[slot]);
            return;
        }
        let center = |slot: usize| {
            let top = self.tops[slot];
            top.min.midpoint(top.max).extend(top.height)
        };
        let centers = slots.iter().map(|&slot| center(slot));
        let spread = centers.clone().fold(DVec3::MIN, DVec3::max) - centers.fold(DVec3::MAX, DVec3::min);
        let axis = spread.max_position();
        let middle = slots.len() / 2;
        slots.select_nth_unstable_by_key(middle, |&slot| (sort_key(center(slot)[axis]), slot));
        let (left, right) = slots.split_at_mut(middle);
        self.build(2 * node, left);
        self.build(2 * node + 1, right);
        self.refit(node);
    }

    fn refit(&mut self, node: usize) {
        self.nodes[node] = self.nodes[2 * node].union(self.nodes[2 * node + 1]);
    }

    pub fn set(&mut self, slot: usize, top: PlatformTop) {
        if std::mem::replace(&mut self.tops[slot], top) == top {
            return;
        }
        self.moves += 1;
        if self.moves > MOVES_PER_REBUILD * self.tops.len() {
            return self.rebuild();
        }
        let mut node = self.leaves[slot];
        self.nodes[node] = Node::leaf(slot, top);
        while node > 1 {
            node /= 2;
            self.refit(node);
        }
    }

    /// The slot and height of the highest top at or below a point, among those whose slot `accepts`.
    pub fn under(&self, point: DVec3, accepts: impl Fn(usize) -> bool) -> Option<(usize, f64)> {
        let mut best = None;
        if !self.tops.is_empty() {
            self.search(1, point, &accepts, &mut best);
        }
        best.map(|Rank { slot, .. }| (slot, self.tops[slot].height))
    }

    fn search(&self, node: usize, point: DVec3, accepts: &impl Fn(usize) -> bool, best: &mut Option<Rank>) {
        let rank = self.nodes[node].best;
        if Some(rank) <= *best || !self.nodes[node].is_under(point) {
            return;
        }
        if self.leaves[rank.slot] != node {
            let better = 2 * node + usize::from(self.nodes[2 * node].best != rank);
            self.search(better, point, accepts, best);
            self.search(better ^ 1, point, accepts, best);
        } else if accepts(rank.slot) {
            *best = Some(rank);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_of_every_top_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || DVec3::from([(); 3].map(|()| f64::from(random.i32(0..8))));
        let top_at =
            |corner: DVec3| PlatformTop { min: corner.xz(), max: corner.xz() + 2.0, height: corner.y };
        for count in [1, 2, 7, 100] {
            let mut tree = TopTree::new((0..count).map(|_| top_at(point())).collect());
            for round in 0..5000 {
                tree.set(round % count, top_at(point()));
                let probe = point();
                let accepts = |slot: usize| slot != round % 11;
                let below = tree.tops.iter().enumerate().filter(|&(slot, top)| {
                    accepts(slot) && top.height <= probe.y && probe.xz().clamp(top.min, top.max) == probe.xz()
                });
                let expected = below.map(|(slot, top)| (slot, top.height)).max_by(|a, b| a.1.total_cmp(&b.1));
                assert_eq!(tree.under(probe, accepts), expected);
            }
        }
    }
}
