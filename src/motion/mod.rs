//! A world at a time: spin, keyframes and physics. The result depends on the file and the time alone.

mod keyframes;
mod physics;
mod placements;
mod stage;
mod state;

#[cfg(feature = "window")]
pub use physics::Obstacles;
pub use physics::check;
use placements::parts_of;
#[cfg(feature = "window")]
pub use stage::Pad;
pub use stage::{Actor, Press, draw_order, floor, stage_to_screen};
pub use state::State;

use glam::{DVec2, DVec3};

use crate::assets::Assets;
use crate::map::Standing;
use crate::world::Description;
use physics::Simulation;
use stage::Play;

/// How everything stands at one time.
#[derive(Clone, Debug)]
pub struct Moment {
    pub time: f64,
    /// In the order of the world's objects.
    pub objects: Vec<State>,
    pub platform: DVec3,
    /// In the order of a map's placements.
    pub standings: Vec<Standing>,
    /// On a stage: its sprites in file order, and how many updates have run.
    pub actors: Vec<Actor>,
    pub updates: u64,
    /// What the window adds: the eye of its user's body, and more scrolling for a stage.
    pub viewer: Option<DVec3>,
    pub pan: DVec2,
}

/// Gives the moments of one world. It keeps the simulation, so a later time costs only the steps to it.
#[derive(Default)]
pub struct Timeline {
    simulation: Option<Box<Simulation>>,
    play: Option<Box<Play>>,
}

impl Timeline {
    /// `presses` steer the sprite that a stage follows.
    pub fn at(&mut self, world: &Description, assets: &Assets, time: f64, presses: &[Press]) -> Moment {
        let mut moment = self.solids_at(world, assets, time);
        if let Some(stage) = world.stage() {
            let updates = stage.updates_by(time);
            self.play.take_if(|play| !play.leads_to(updates, presses));
            let play = self.play.get_or_insert_with(|| Play::new(world, assets).into());
            play.advance(world, stage, assets, updates, presses);
            play.place(&mut moment);
        }
        moment
    }

    /// The moment with any sprites left where they start.
    pub fn solids_at(&mut self, world: &Description, assets: &Assets, time: f64) -> Moment {
        let objects = world.objects.iter().map(|object| State::at(object, time, assets)).collect();
        let mut moment = Moment {
            time,
            objects,
            standings: placements::standings(assets, time),
            platform: world.platform.floor.position,
            actors: Vec::new(),
            updates: 0,
            viewer: None,
            pan: DVec2::ZERO,
        };
        if world.is_simulated() {
            self.simulation.take_if(|simulation| simulation.is_past(time));
            let simulation = self.simulation.get_or_insert_with(|| Simulation::new(world, assets).into());
            simulation.advance(world, assets, time);
            simulation.place(time, &mut moment);
        }
        moment
    }
}

impl std::fmt::Debug for Timeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Timeline")
    }
}
