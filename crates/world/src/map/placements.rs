//! The models of a map's placements at a time.

use super::layout::PlacementPose;

use crate::assets::Assets;
use crate::format::{Object, WorldDesc};

/// The pose of each placement, including those outside the active regions.
pub(crate) fn placement_poses(assets: &Assets, time: f64) -> Vec<PlacementPose> {
    assets.map().iter().flat_map(|map| map.placed.iter().map(|placed| placed.at(time, map))).collect()
}

/// The objects that one placement draws.
pub(crate) fn parts_of<'a>(world: &'a WorldDesc, assets: &Assets, index: usize) -> &'a [Object] {
    let is_active = assets.map().is_some_and(|map| map.placed[index].is_active);
    let definition =
        world.map().filter(|_| is_active).and_then(|map| map.definition_of(&map.placements[index].value));
    definition.map_or(&[], |definition| &definition.model.0)
}
