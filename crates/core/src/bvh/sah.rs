//! Binned surface area heuristic (SAH) splits (Wald 2007).

use glam::{Vec3A, Vec4};

use super::node::Aabb;

/// A primitive's bounds and index, in 32 bytes.
#[derive(Clone, Copy, Debug)]
pub struct PrimRef {
    /// `w` holds the index, with an exponent bit set: arithmetic on a denormal would be slow.
    min: Vec4,
    max: Vec3A,
}

impl PrimRef {
    const NORMAL_FLOAT_BIT: u32 = 1 << 30;

    pub fn new(bounds: Aabb, id: usize) -> Self {
        Self { min: bounds.min.extend(f32::from_bits(id as u32 | Self::NORMAL_FLOAT_BIT)), max: bounds.max }
    }

    pub fn id(&self) -> u32 {
        self.min.w.to_bits() ^ Self::NORMAL_FLOAT_BIT
    }

    pub fn size(&self) -> f32 {
        (self.bounds().max - self.bounds().min).max_element()
    }

    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3A::from_vec4(self.min), max: self.max }
    }
}

/// The bounds of a set of primitives, and the bounds of their doubled centroids.
#[derive(Clone, Copy, Debug)]
pub struct CentroidBounds {
    pub bounds: Aabb,
    centroids: Aabb,
}

impl CentroidBounds {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, centroids: Aabb::EMPTY };

    pub fn of(items: &[PrimRef]) -> Self {
        items.iter().fold(Self::EMPTY, Self::with)
    }

    fn with(self, item: &PrimRef) -> Self {
        let bounds = item.bounds();
        Self {
            bounds: self.bounds.union(bounds),
            centroids: self.centroids.union(Aabb::point(bounds.doubled_center())),
        }
    }
}

const BINS: usize = 16;
/// Adding this leaves the rounded value in the low bits, which is quicker than three conversions.
const ROUNDER: f32 = 1.5 * 8_388_608.0;

/// Large sets are subsampled for binning, down to no fewer than this many primitives.
const MIN_BINNED: usize = 1024;

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, count: 0 };

    fn merged(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }
}

/// The map from an item to its bin on each axis.
#[derive(Clone, Copy)]
struct BinMapping {
    origin: Vec3A,
    scale: Vec3A,
}

impl BinMapping {
    fn over(centroids: Aabb) -> Self {
        let size = centroids.max - centroids.min;
        let scale = Vec3A::select(size.cmpgt(Vec3A::splat(1e-30)), (BINS as f32 - 0.01) / size, Vec3A::ZERO);
        Self { origin: centroids.min, scale }
    }

    fn position(self, item: &PrimRef) -> Vec3A {
        ((item.bounds().doubled_center() - self.origin) * self.scale - 0.499) + ROUNDER
    }

    fn bins(self, item: &PrimRef) -> [usize; 3] {
        self.position(item).to_array().map(|position| position.to_bits() as usize % BINS)
    }

    fn fill<'a>(self, items: impl Iterator<Item = &'a PrimRef>) -> [[Bin; BINS]; 3] {
        let mut bins = [[Bin::EMPTY; BINS]; 3];
        for item in items {
            for (along, index) in bins.iter_mut().zip(self.bins(item)) {
                along[index] = along[index].merged(Bin { bounds: item.bounds(), count: 1 });
            }
        }
        bins
    }
}

/// A plane between two bins.
pub struct Split {
    mapping: BinMapping,
    axis: usize,
    first_right_bin: usize,
    /// The SAH cost: each side's area times the cost of its primitives, summed.
    pub cost: f32,
}

impl Split {
    /// The cheapest split, or `None` if all the centroids coincide.
    pub fn best(
        items: &[PrimRef],
        centroid_bounds: CentroidBounds,
        sah_cost: impl Fn(usize) -> f32,
    ) -> Option<Self> {
        let mapping = BinMapping::over(centroid_bounds.centroids);
        // A subsample of a large set estimates the costs well enough.
        let step = (items.len() / MIN_BINNED).max(1);
        let bins = mapping.fill(items.iter().step_by(step));
        let mut best = Self { mapping, axis: 0, first_right_bin: 0, cost: f32::INFINITY };
        for (axis, bins) in bins.iter().enumerate() {
            // An empty side has a NaN cost, which is never the least.
            let cost = |side: Bin| {
                if side.count == 0 { f32::NAN } else { side.bounds.area() * sah_cost(side.count) }
            };
            let mut left = Bin::EMPTY;
            let mut right = Bin::EMPTY;
            let mut right_costs = [0.0; BINS];
            for index in (1..BINS).rev() {
                right = right.merged(bins[index]);
                right_costs[index] = cost(right);
            }
            for index in 1..BINS {
                left = left.merged(bins[index - 1]);
                let cost = cost(left) + right_costs[index];
                if cost < best.cost {
                    best = Self { mapping, axis, first_right_bin: index, cost };
                }
            }
        }
        (best.first_right_bin > 0).then_some(best)
    }

    /// Moves the left side's items to the front, and returns how many they are.
    pub fn partition(&self, items: &mut [PrimRef]) -> usize {
        // Swapping every time avoids a branch that can't be predicted.
        let mut left = 0;
        let mut plane = Vec3A::NEG_INFINITY;
        plane[self.axis] = self.first_right_bin as f32 + ROUNDER;
        for index in 0..items.len() {
            let is_left = self.mapping.position(&items[index]).cmplt(plane).any();
            items.swap(left, index);
            left += usize::from(is_left);
        }
        left
    }
}
