//! A world at a time.

mod state;

pub use state::State;

use glam::DVec3;

use crate::world::Description;

/// How everything stands at one time.
#[derive(Clone, Debug)]
pub struct Moment {
    /// In the order of the world's objects.
    pub objects: Vec<State>,
    pub platform: DVec3,
}

impl Moment {
    pub fn of(world: &Description, time: f64) -> Self {
        let objects = world.objects.iter().map(|object| State::at(object, time)).collect();
        Self { objects, platform: world.platform.floor.position }
    }
}
