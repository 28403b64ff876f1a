//! The lower level: a tree over one mesh's triangles, in object space.

use glam::Vec3;
use rayon::prelude::*;
use shaders_cpu::no_inline;
use shaders_cpu::simd::{LANES, SetBits, Simd};
use shaders_cpu::surface::TriangleMesh;

use super::build::{Leaves, build};
use super::frustum::{Frusta, WORTH_A_BEAM};
use super::node::{Aabb, Axis, Children, Node, Tree};
use super::packet::{DominantAxes, PacketGroup, RayHit16, TraversalPacket};
use super::packet_traversal::{Stack, Traversal, all_of};
use super::presplit::presplit;
use super::sah::PrimRef;
use super::triangle::{corners, intersect};
use crate::geometry::{Bounds, Instance, TriangleBlock};

#[derive(Debug)]
pub struct Blas {
    pub(super) tree: Tree,
    pub(super) blocks: Vec<TriangleBlock>,
    pub(super) triangles: usize,
}

impl Blas {
    pub fn build(mesh: &TriangleMesh) -> Self {
        let item = |index: usize| {
            let [a, b, c] = mesh.positions(index);
            PrimRef::new(Aabb::point(a).union(Aabb::point(b)).union(Aabb::point(c)), index)
        };
        // Room for what dicing adds saves copying all the rest.
        let mut items = Vec::with_capacity(mesh.triangles.len() * 3 / 2);
        items.par_extend((0..mesh.triangles.len()).into_par_iter().with_min_len(4096).map(item));
        presplit(mesh, &mut items);
        let (tree, leaves) = build(&mut items, Leaves::Blocks);
        let block =
            |leaf: std::ops::Range<usize>| TriangleBlock::new(mesh, items[leaf].iter().map(PrimRef::id));
        Self {
            tree,
            blocks: leaves.into_par_iter().with_min_len(256).map(block).collect(),
            triangles: items.len(),
        }
    }

    /// The same tree around a mesh whose vertices have moved. A pre-split triangle gets its whole box in each leaf.
    pub fn refit(&self, mesh: &TriangleMesh) -> Self {
        let mut nodes: Vec<Children> =
            self.tree.nodes.par_iter().with_min_len(64).map(Node::used_slots).collect();
        let mut counts = vec![0; self.blocks.len()];
        for leaf in nodes.iter().flatten().filter_map(|(_, child)| child.as_leaf()) {
            counts[leaf.index] = leaf.items.count_ones() as usize;
        }
        let refit_block = |(old, &count): (&TriangleBlock, &usize)| {
            let block = TriangleBlock::new(mesh, old.primitives.0[..count].iter().copied());
            let [min, max] = block.bounds(count).map(Into::into);
            (block, Aabb { min, max })
        };
        let (blocks, leaf_bounds): (Vec<_>, Vec<_>) =
            self.blocks.par_iter().zip(&counts).with_min_len(256).map(refit_block).unzip();
        // A node's index is greater than its parent's, so this goes from the leaves up.
        let mut node_bounds = vec![Aabb::EMPTY; nodes.len()];
        for (index, children) in nodes.iter_mut().enumerate().rev() {
            for (bounds, child) in children {
                *bounds = if child.as_leaf().is_some() { &leaf_bounds } else { &node_bounds }[child.index()];
                node_bounds[index] = node_bounds[index].union(*bounds);
            }
        }
        let nodes = nodes.par_iter().with_min_len(64).map(|children| Node::new(children)).collect();
        let tree = Tree { nodes, only_leaf: self.tree.only_leaf, extent: node_bounds[0].extent() };
        Self { tree, blocks, triangles: self.triangles }
    }

    /// The boxes of the root's children, which together hold the mesh.
    pub(super) fn outline(&self) -> impl Iterator<Item = Bounds> {
        self.tree.nodes[0]
            .used_slots()
            .into_iter()
            .map(|(Aabb { min, max }, _)| Bounds { min: min.as_dvec3(), max: max.as_dvec3() })
    }

    /// Gives each probe the first hit within its reach, as a distance and a primitive.
    pub(super) fn nearest<S: Simd>(
        &self,
        simd: S,
        instance: &Instance,
        probes: &mut [RayHit16<S>],
        exhaustive: bool,
    ) {
        no_inline!(simd, self.walk::<S, true>(simd, instance, probes, exhaustive));
    }

    /// Takes from each probe the lanes that hit anything within reach.
    pub(super) fn block<S: Simd>(
        &self,
        simd: S,
        instance: &Instance,
        probes: &mut [RayHit16<S>],
        exhaustive: bool,
    ) {
        no_inline!(simd, self.walk::<S, false>(simd, instance, probes, exhaustive));
    }

    #[inline(always)]
    fn walk<S: Simd, const NEAREST: bool>(
        &self,
        simd: S,
        instance: &Instance,
        probes: &mut [RayHit16<S>],
        exhaustive: bool,
    ) {
        let mut headings = DominantAxes::new();
        let mut bundles = PacketGroup::new();
        let mut stack = Stack::new();
        headings.sort(probes);
        while let Some(heading) = headings.take(probes, Vec3::ZERO, self.tree.extent, &mut bundles) {
            let mut beams = None;
            if !exhaustive && self.triangles > WORTH_A_BEAM {
                beams = Some(Frusta::around(simd, &bundles, probes, heading, self.tree.extent));
            }
            let mut walk =
                Traversal::<S, NEAREST>::new(simd, &self.tree, heading, beams.as_ref(), &mut stack);
            let mut open = all_of(bundles.len());
            while let Some((leaf, slot, reaching)) = walk.next(beams.as_ref(), open) {
                let block = &self.blocks[leaf.index];
                // Culling for all the bundles first keeps branches out of it.
                let mut candidates = [leaf.items; LANES];
                let mut worth_testing = reaching;
                if let Some(beams) = &beams {
                    for index in SetBits(reaching) {
                        let bundle = &bundles[index];
                        let probe = &probes[bundles[index].probe];
                        candidates[index] &= beams.touch_triangles(simd, index, block).bits();
                        let enters = (probe.lanes & bundle.enters(&slot, probe.hits.distance)).any();
                        worth_testing ^= u16::from(!enters | (candidates[index] == 0)) << index;
                    }
                }
                for index in SetBits(worth_testing) {
                    let bundle = &bundles[index];
                    let triangles =
                        Candidates { instance, block, axes: heading.axes(), picked: candidates[index] };
                    let probe = &mut probes[bundle.probe];
                    if !NEAREST {
                        open ^= u16::from(triangles.block(bundle, probe)) << index;
                    } else if let (true, Some(beams)) = (triangles.find_nearest(bundle, probe), &mut beams) {
                        beams.shorten(index, bundle, probe.hits.distance);
                    }
                }
                if open == 0 {
                    break;
                }
            }
        }
    }
}

/// Those triangles of a block that one bundle may hit.
struct Candidates<'a> {
    instance: &'a Instance,
    block: &'a TriangleBlock,
    axes: [Axis; 3],
    picked: u16,
}

impl Candidates<'_> {
    /// Whether any ray found a nearer hit.
    #[inline(always)]
    fn find_nearest<S: Simd>(&self, bundle: &TraversalPacket<S>, probe: &mut RayHit16<S>) -> bool {
        let simd = bundle.lanes.simd();
        let mut nearest = probe.hits.distance;
        let mut primitives = probe.hits.primitive;
        let mut improved = simd.mask(0);
        for index in SetBits(self.picked) {
            let Some((inside, distance)) =
                intersect(bundle, corners(self.block, index, self.axes), bundle.lanes)
            else {
                continue;
            };
            let primitive = self.block.primitives.0[index];
            let wins = distance.lt(nearest) | distance.eq(nearest) & primitives.gt(primitive as i32);
            let nearer =
                self.instance.solid(&probe.rays, primitive, inside & wins & distance.gt(bundle.near));
            nearer.assign(&mut nearest, distance);
            nearer.assign(&mut primitives, simd.splat_int(primitive as i32));
            improved |= nearer;
        }
        probe.hits.distance = nearest;
        probe.hits.primitive = primitives;
        improved.any()
    }

    /// Whether all the bundle's rays are now blocked.
    #[inline(always)]
    fn block<S: Simd>(&self, bundle: &TraversalPacket<S>, probe: &mut RayHit16<S>) -> bool {
        for index in SetBits(self.picked) {
            let Some((inside, distance)) =
                intersect(bundle, corners(self.block, index, self.axes), bundle.lanes & probe.lanes)
            else {
                continue;
            };
            let within = inside & distance.gt(bundle.near) & distance.le(probe.hits.distance);
            probe.lanes ^= self.instance.solid(&probe.rays, self.block.primitives.0[index], within);
            if (bundle.lanes & probe.lanes).none() {
                return true;
            }
        }
        false
    }
}
