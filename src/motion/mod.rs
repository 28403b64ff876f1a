//! A world at a time: spin, keyframes and physics. The result depends on the file and the time alone.

mod keyframes;
mod physics;
mod state;

pub use physics::check;
pub use state::State;

use glam::DVec3;

use crate::assets::Assets;
use crate::world::Description;
use physics::Simulation;

/// How everything stands at one time.
#[derive(Clone, Debug)]
pub struct Moment {
    /// In the order of the world's objects.
    pub objects: Vec<State>,
    pub platform: DVec3,
}

/// Gives the moments of one world. It keeps the simulation, so a later time costs only the steps to it.
#[derive(Default)]
pub struct Timeline(Option<Box<Simulation>>);

impl Timeline {
    pub fn at(&mut self, world: &Description, assets: &Assets, time: f64) -> Moment {
        let objects = world.objects.iter().map(|object| State::at(object, time)).collect();
        let mut moment = Moment { objects, platform: world.platform.floor.position };
        if world.is_simulated() {
            self.0.take_if(|simulation| simulation.is_past(time));
            let simulation = self.0.get_or_insert_with(|| Simulation::new(world, assets).into());
            simulation.advance(world, time);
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
