//! The instances that the rasterizer draws, cut into batches of work. None of this depends on the camera.

use std::ops::Range;
use std::sync::Arc;

use super::clusters::Clusters;

/// An opaque instance's index in the scene, with its clusters unless it is a quadric.
#[derive(Clone, Debug)]
pub(super) struct ClusterEntry {
    pub index: u32,
    pub clusters: Option<Arc<Clusters>>,
}

/// Some rows of cluster boxes of one member: the unit of work of the geometry stage.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub member: u32,
    pub rows: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct DrawList {
    pub(super) members: Vec<ClusterEntry>,
    pub(super) batches: Vec<Batch>,
}

impl DrawList {
    /// `members` must be in the order of their indices.
    pub fn new(members: Vec<(u32, Option<Arc<Clusters>>)>) -> Self {
        const ROWS_IN_A_BATCH: usize = 32;
        let members: Vec<ClusterEntry> =
            members.into_iter().map(|(index, clusters)| ClusterEntry { index, clusters }).collect();
        let batches_of = |(member, ClusterEntry { clusters, .. }): (u32, &ClusterEntry)| {
            let rows = clusters.as_ref().map_or(1, |clusters| clusters.boxes.len());
            (0..rows)
                .step_by(ROWS_IN_A_BATCH)
                .map(move |first| Batch { member, rows: first..rows.min(first + ROWS_IN_A_BATCH) })
        };
        let batches = (0..).zip(&members).flat_map(batches_of).collect();
        Self { members, batches }
    }

    /// Gives a member the refitted clusters of its mesh.
    pub fn replace(&mut self, index: u32, clusters: Option<Arc<Clusters>>) {
        let member = self.members.partition_point(|member| member.index < index);
        self.members[member].clusters = clusters;
    }
}
