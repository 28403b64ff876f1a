//! The models of a map's placements at a time.

use super::State;
use crate::assets::Assets;
use crate::map::Standing;
use crate::world::{Description, Object};

/// Where each placement is, those outside the active regions included.
pub fn standings(assets: &Assets, time: f64) -> Vec<Standing> {
    assets.map().iter().flat_map(|map| map.placed.iter().map(|placed| placed.at(time, map))).collect()
}

/// The objects that one placement draws.
pub fn parts_of<'a>(world: &'a Description, assets: &Assets, index: usize) -> &'a [Object] {
    let is_active = assets.map().is_some_and(|map| map.placed[index].is_active);
    let definition =
        world.map().filter(|_| is_active).and_then(|map| map.definition_of(&map.placements[index].value));
    definition.map_or(&[], |definition| &definition.model.0)
}

impl super::Moment {
    /// The objects that one placement draws, and how each of them stands.
    pub fn parts<'a>(
        &'a self,
        world: &'a Description,
        assets: &Assets,
        index: usize,
    ) -> impl Iterator<Item = (&'a Object, State)> + use<'a> {
        parts_of(world, assets, index)
            .iter()
            .map(move |part| (part, State::of_part(part, self.time, &self.standings[index])))
    }
}
