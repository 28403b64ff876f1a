//! Triangles in blocks of sixteen that lie near one another, found by one sort rather than by a BVH.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec3, Vec3};
use rayon::prelude::*;
use shaders_cpu::lanes::{LANES, Row};
use shaders_cpu::surface::TriangleMesh;

use crate::scene::{Instance, MeshCache, TriangleBlock};

/// The boxes of sixteen clusters: least then greatest, by axis.
pub type Boxes = [[Row<f32>; 3]; 2];

#[derive(Debug)]
pub struct Clusters {
    pub(super) blocks: Vec<TriangleBlock>,
    pub(super) boxes: Vec<Boxes>,
    triangles: usize,
}

impl Clusters {
    pub fn build(mesh: &TriangleMesh) -> Self {
        let triangles = mesh.triangles.len();
        let keyed =
            |index: usize| u64::from(sort_key(mesh.positions(index), mesh.extent)) << 32 | index as u64;
        let mut order: Vec<u64> = (0..triangles).into_par_iter().with_min_len(4096).map(keyed).collect();
        order.par_sort_unstable();
        let block = |keys: &[u64]| TriangleBlock::new(mesh, keys.iter().map(|&key| key as u32));
        let blocks: Vec<TriangleBlock> = order.par_chunks(LANES).with_min_len(256).map(block).collect();

        let mut boxes = vec![Boxes::default(); blocks.len().div_ceil(LANES)];
        for (index, (block, keys)) in blocks.iter().zip(order.chunks(LANES)).enumerate() {
            let [min, max] = &mut boxes[index / LANES];
            for (axis, corners) in block.coordinates.iter().enumerate() {
                let values = || corners.iter().flat_map(|corner| &corner.0[..keys.len()]).copied();
                min[axis].0[index % LANES] = values().fold(f32::MAX, f32::min);
                max[axis].0[index % LANES] = values().fold(f32::MIN, f32::max);
            }
        }
        Self { blocks, boxes, triangles }
    }

    /// A bit for each triangle of a block.
    pub(super) fn triangles_in(&self, block: usize) -> u16 {
        first_lanes(self.triangles - block * LANES)
    }

    /// A bit for each block in a row of boxes.
    pub(super) fn blocks_in(&self, row: usize) -> u16 {
        first_lanes(self.blocks.len() - row * LANES)
    }
}

fn first_lanes(count: usize) -> u16 {
    u16::MAX >> LANES.saturating_sub(count)
}

/// The Morton code of a triangle's centre. Large triangles come last, or each would swell a cluster's box.
fn sort_key([a, b, c]: [Vec3; 3], extent: Vec3) -> u32 {
    let min = a.min(b).min(c);
    let max = a.max(b).max(c);
    let size = extent.max_element();
    let cell = (((min + max) / (4.0 * size) + 0.5) * 1024.0).as_uvec3().min(UVec3::splat(1023));
    let spread = |bits: u32| {
        let steps = [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)];
        steps.into_iter().fold(bits, |bits, (shift, kept)| (bits | bits << shift) & kept)
    };
    let is_large = (max - min).max_element() > size / 16.0;
    u32::from(is_large) << 30 | spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z)
}

/// An opaque instance, with its clusters unless it is round.
#[derive(Debug)]
pub(super) struct ClusterEntry {
    pub index: u32,
    pub clusters: Option<Arc<Clusters>>,
}

/// Some rows of boxes of one member: the unit of work of the geometry stage.
#[derive(Debug)]
pub(super) struct Batch {
    pub member: u32,
    pub rows: Range<usize>,
}

/// What the rasterizer prepares for a list of instances, whatever the camera.
#[derive(Debug)]
pub struct ClusteredInstances {
    pub(super) instances: Arc<[Instance]>,
    pub(super) members: Vec<ClusterEntry>,
    pub(super) batches: Vec<Batch>,
}

impl ClusteredInstances {
    pub fn build(instances: &Arc<[Instance]>, cache: &mut MeshCache<Clusters>) -> Self {
        const ROWS_IN_A_BATCH: usize = 32;
        let opaque = || (0..).zip(instances.iter()).filter(|(_, instance)| instance.is_opaque());
        let clusters = cache.for_each_of(opaque().map(|(_, instance)| instance), Clusters::build);
        let members: Vec<ClusterEntry> =
            opaque().zip(clusters).map(|((index, _), clusters)| ClusterEntry { index, clusters }).collect();
        let batches_of = |(member, ClusterEntry { clusters, .. }): (u32, &ClusterEntry)| {
            let rows = clusters.as_ref().map_or(1, |clusters| clusters.boxes.len());
            (0..rows)
                .step_by(ROWS_IN_A_BATCH)
                .map(move |first| Batch { member, rows: first..rows.min(first + ROWS_IN_A_BATCH) })
        };
        let batches = (0..).zip(&members).flat_map(batches_of).collect();
        Self { instances: instances.clone(), members, batches }
    }
}
