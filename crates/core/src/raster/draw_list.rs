//! The instances that the rasterizer draws, cut into batches of work. None of this depends on the camera.

use std::ops::Range;
use std::sync::Arc;

use super::clusters::Clusters;

/// An opaque instance's index in the scene, with its clusters unless it is a quadric.
#[derive(Clone, Debug)]
pub(super) struct DrawListItem {
    pub index: u32,
    pub clusters: Option<Arc<Clusters>>,
}

/// A range of one item's cluster bounds, in rows of sixteen: the unit of work for binning.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub item: u32,
    pub rows: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct DrawList {
    pub(super) items: Vec<DrawListItem>,
    pub(super) batches: Vec<Batch>,
}

impl DrawList {
    /// `items` must be in the order of their indices.
    pub fn new(items: Vec<(u32, Option<Arc<Clusters>>)>) -> Self {
        const ROWS_PER_BATCH: usize = 32;
        let items: Vec<DrawListItem> =
            items.into_iter().map(|(index, clusters)| DrawListItem { index, clusters }).collect();
        let batches_of = |(item, DrawListItem { clusters, .. }): (u32, &DrawListItem)| {
            let rows = clusters.as_ref().map_or(1, |clusters| clusters.boxes.len());
            (0..rows)
                .step_by(ROWS_PER_BATCH)
                .map(move |first| Batch { item, rows: first..rows.min(first + ROWS_PER_BATCH) })
        };
        let batches = (0..).zip(&items).flat_map(batches_of).collect();
        Self { items, batches }
    }

    /// Replaces an instance's clusters after its mesh was refitted.
    pub fn replace(&mut self, index: u32, clusters: Option<Arc<Clusters>>) {
        let item = self.items.partition_point(|item| item.index < index);
        self.items[item].clusters = clusters;
    }
}
