//! The logic of a 2.5D stage: sprites that are updated a whole number of times.

mod actor;
mod compensated_sum;
mod order;
mod pad;
mod platforms;

pub use actor::SpriteState;
pub use compensated_sum::{floor, stage_to_screen};
pub use order::draw_order;
pub use pad::Pad;
pub use pad::Press;

use super::schema::Stage;
use crate::animation::ObjectState;
use crate::assets::Assets;
use crate::format::{Target, WorldDesc};
use crate::timeline::{Timeline, WorldSnapshot};
use platforms::{PlatformTop, PlatformTops};

/// A stage after some updates.
pub struct StageSimulation {
    /// One for each sprite, in file order.
    actors: Vec<SpriteState>,
    ledges: PlatformTops,
    /// For the 3D platforms that physics moves. It keeps pace with the updates.
    bodies: Timeline,
    updates: u64,
    /// The presses that have been acted on.
    presses: Vec<Press>,
}

impl StageSimulation {
    pub fn new(world: &WorldDesc, assets: &Assets) -> Self {
        let actors = world
            .objects
            .iter()
            .enumerate()
            .filter_map(|(index, object)| SpriteState::new(index, object))
            .collect();
        let mut play = Self {
            actors,
            ledges: PlatformTops::new(world),
            bodies: Timeline::default(),
            updates: 0,
            presses: Vec::new(),
        };
        play.ledges.follow(world, assets, &play.bodies.solids_at(world, assets, 0.0).objects, |_| true);
        for actor in &mut play.actors {
            actor.find_base(&world.objects[actor.object], &play.ledges, actor.position().y);
        }
        play
    }

    /// Whether it can be played on to a number of updates with these presses.
    pub fn leads_to(&self, updates: u64, presses: &[Press]) -> bool {
        let acted_on = presses.partition_point(|press| press.update <= self.updates);
        self.updates <= updates && presses[..acted_on] == self.presses
    }

    pub fn advance(
        &mut self,
        world: &WorldDesc,
        stage: &Stage,
        assets: &Assets,
        updates: u64,
        presses: &[Press],
    ) {
        let moving_solids = |object: &crate::format::Object| {
            object.solid().is_some() && (object.is_animated() || world.is_dynamic(object))
        };
        let has_moving_solids = self.ledges.owners().any(|index| moving_solids(&world.objects[index]));
        while self.updates < updates {
            self.updates += 1;
            if has_moving_solids {
                let states: Vec<ObjectState> = self
                    .bodies
                    .solids_at(world, assets, self.updates as f64 / stage.updates_per_second)
                    .objects;
                self.ledges.follow(world, assets, &states, moving_solids);
            }
            self.presses.extend(
                presses[self.presses.len()..].iter().take_while(|press| press.update <= self.updates),
            );
            for actor in &mut self.actors {
                let object = &world.objects[actor.object];
                let pad = self
                    .presses
                    .last()
                    .filter(|_| world.followed == Target::Object(actor.object))
                    .map(|press| press.pad);
                actor.update(object, stage, self.updates, pad, &self.ledges);
                if let Some(ledge) = PlatformTop::sized(&object.common.top, actor.position()) {
                    self.ledges.set(actor.object, ledge);
                }
            }
        }
    }

    /// Puts the sprites into a moment.
    pub fn place(&self, snapshot: &mut WorldSnapshot) {
        for actor in &self.actors {
            let state = &mut snapshot.objects[actor.object];
            state.position = actor.position();
            state.color = actor.color;
            state.visible = actor.visible;
        }
        snapshot.actors = self.actors.clone();
        snapshot.updates = self.updates;
    }
}
