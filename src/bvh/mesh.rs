//! The lower level: a tree over one mesh's triangles, in object space.

use rayon::prelude::*;
use shaders_cpu::lanes::{Float, Int, Mask, SetBits, Simd};
use shaders_cpu::ray::Rays;
use shaders_cpu::surface::TriangleMesh;

use super::beam::{Beam, Bundle};
use super::build::{Leaves, build};
use super::split::Item;
use super::tree::{Aabb, Leaf, Tree};
use super::triangle::intersect;
use super::walk::{Culling, Stack, Walk};
use crate::base::bounds::Bounds;
use crate::scene::{Instance, TriangleBlock};

#[derive(Debug)]
pub struct MeshTree {
    tree: Tree,
    blocks: Vec<TriangleBlock>,
    triangles: usize,
}

/// A beam costs about as much as testing this many triangles.
const WORTH_A_BEAM: usize = 4;

/// Rays in an instance's own space, and how to test them.
pub struct Query<'a, S: Simd> {
    pub instance: &'a Instance,
    pub rays: Rays<S>,
    pub lanes: Mask<S>,
    pub reach: Float<S>,
    pub culling: Culling,
}

impl MeshTree {
    pub fn build(mesh: &TriangleMesh) -> Self {
        let item = |index: usize| {
            let [a, b, c] = mesh.positions(index).map(Aabb::point);
            Item::new(a.union(b).union(c), index)
        };
        let mut items: Vec<Item> =
            (0..mesh.triangles.len()).into_par_iter().with_min_len(4096).map(item).collect();
        let (tree, leaves) = build(&mut items, Leaves::Blocks);
        let block = |leaf: std::ops::Range<usize>| TriangleBlock::new(mesh, items[leaf].iter().map(Item::id));
        Self {
            tree,
            blocks: leaves.into_par_iter().with_min_len(256).map(block).collect(),
            triangles: items.len(),
        }
    }

    /// A few boxes that together hold the mesh.
    pub(super) fn outline(&self) -> impl Iterator<Item = Bounds> {
        self.tree.nodes[0].boxes().map(|[min, max]| Bounds { min: min.as_dvec3(), max: max.as_dvec3() })
    }

    /// The first hit within reach: where there is one, how far, and on which triangle.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, query: &Query<'_, S>) -> (Mask<S>, Float<S>, Int<S>) {
        let simd = query.lanes.simd();
        let (mut nearest, mut primitives, mut remaining) =
            (query.reach, simd.splat_int(i32::MAX), query.lanes);
        while let Some(bundle) = Bundle::take(&query.rays, &mut remaining) {
            let slack = bundle.padding(self.tree.extent) * 0.25;
            let (beam, mut stack) = (self.beam(&bundle, query), Stack::new());
            let mut walk =
                Walk::<S, true>::new(&self.tree, &bundle, beam.as_ref(), query.culling, &mut stack);
            while let Some((leaf, lanes)) = walk.next(bundle.lanes, nearest) {
                let block = &self.blocks[leaf.index];
                for index in candidates(simd, beam.as_ref(), block, leaf) {
                    let Some((inside, distance)) = intersect(&bundle, block, index, lanes, slack) else {
                        continue;
                    };
                    let primitive = block.primitives.0[index];
                    let wins = distance.lt(nearest) | distance.eq(nearest) & primitives.gt(primitive as i32);
                    let nearer = query.instance.solid(
                        &query.rays,
                        primitive,
                        inside & wins & distance.gt(bundle.near),
                    );
                    nearer.assign(&mut nearest, distance);
                    nearer.assign(&mut primitives, simd.splat_int(primitive as i32));
                }
            }
        }
        (primitives.lt(i32::MAX), nearest, primitives)
    }

    /// The rays that hit anything within reach.
    #[inline(always)]
    pub(super) fn blocks<S: Simd>(&self, query: &Query<'_, S>) -> Mask<S> {
        let simd = query.lanes.simd();
        let (mut blocked, mut remaining) = (simd.mask(0), query.lanes);
        while let Some(bundle) = Bundle::take(&query.rays, &mut remaining) {
            let slack = bundle.padding(self.tree.extent) * 0.25;
            let (beam, mut stack) = (self.beam(&bundle, query), Stack::new());
            let mut walk =
                Walk::<S, false>::new(&self.tree, &bundle, beam.as_ref(), query.culling, &mut stack);
            let mut open = bundle.lanes;
            'walk: while let Some((leaf, lanes)) = walk.next(open, query.reach) {
                let block = &self.blocks[leaf.index];
                for index in candidates(simd, beam.as_ref(), block, leaf) {
                    let Some((inside, distance)) = intersect(&bundle, block, index, lanes & open, slack)
                    else {
                        continue;
                    };
                    let within = inside & distance.gt(bundle.near) & distance.le(query.reach);
                    open ^= query.instance.solid(&query.rays, block.primitives.0[index], within);
                    if open.none() {
                        break 'walk;
                    }
                }
            }
            blocked |= bundle.lanes ^ open;
        }
        blocked
    }

    #[inline(always)]
    fn beam<S: Simd>(&self, bundle: &Bundle<S>, query: &Query<'_, S>) -> Option<Beam> {
        if query.culling == Culling::Off || self.triangles <= WORTH_A_BEAM {
            return None;
        }
        Some(Beam::around(bundle, query.reach, self.tree.extent))
    }
}

#[inline(always)]
fn candidates<S: Simd>(simd: S, beam: Option<&Beam>, block: &TriangleBlock, leaf: Leaf) -> SetBits {
    match beam {
        Some(beam) => SetBits(leaf.items & beam.touches_triangles(simd, block).bits()),
        None => SetBits(leaf.items),
    }
}
