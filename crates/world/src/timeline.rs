//! A world at a time: spin, keyframes and physics. The result depends on the file and the time alone.

use glam::{DVec2, DVec3};

use crate::animation::ObjectState;
use crate::assets::Assets;
use crate::format::WorldDesc;
use crate::map::layout::PlacementPose;
use crate::physics::Simulation;
use crate::stage::simulation::{Press, SpriteState, StageSimulation};

/// How everything stands at one time.
#[derive(Clone, Debug)]
pub struct WorldSnapshot {
    pub time: f64,
    /// In the order of the world's objects.
    pub objects: Vec<ObjectState>,
    pub platform: DVec3,
    /// In the order of a map's placements.
    pub placement_poses: Vec<PlacementPose>,
    /// On a stage: its sprites in file order, and how many updates have run.
    pub actors: Vec<SpriteState>,
    pub updates: u64,
    /// What a camera with `followTargetId: -1` looks at: the player, whom a program may move.
    pub player: DVec3,
    /// Is added to a stage's scrolling, in pixels. It is zero unless a program sets it.
    pub scroll_offset: DVec2,
}

impl WorldSnapshot {
    /// Where the player stands until a program moves it.
    pub const PLAYER_START: DVec3 = DVec3::new(-5.5, 1.5, 0.0);
}

/// Gives the moments of one world. It keeps the simulation, so a later time costs only the steps to it.
#[derive(Default)]
pub struct Timeline {
    simulation: Option<Box<Simulation>>,
    stage_simulation: Option<Box<StageSimulation>>,
}

impl Timeline {
    /// `presses` steer the sprite that a stage follows.
    pub fn at(&mut self, world: &WorldDesc, assets: &Assets, time: f64, presses: &[Press]) -> WorldSnapshot {
        let mut snapshot = self.solids_at(world, assets, time);
        if let Some(stage) = world.stage() {
            let updates = stage.updates_by(time);
            self.stage_simulation
                .take_if(|stage_simulation| !stage_simulation.can_advance_to(updates, presses));
            let stage_simulation =
                self.stage_simulation.get_or_insert_with(|| StageSimulation::new(world, assets).into());
            stage_simulation.advance(world, stage, assets, updates, presses);
            stage_simulation.apply(&mut snapshot);
        }
        snapshot
    }

    /// The moment with any sprites left where they start.
    pub fn solids_at(&mut self, world: &WorldDesc, assets: &Assets, time: f64) -> WorldSnapshot {
        let objects = world.objects.iter().map(|object| ObjectState::at(object, time, assets)).collect();
        let mut snapshot = WorldSnapshot {
            time,
            objects,
            placement_poses: crate::map::placements::placement_poses(assets, time),
            platform: world.platform.floor.position,
            actors: Vec::new(),
            updates: 0,
            player: WorldSnapshot::PLAYER_START,
            scroll_offset: DVec2::ZERO,
        };
        if world.is_simulated() {
            self.simulation.take_if(|simulation| simulation.is_past(time));
            let simulation = self.simulation.get_or_insert_with(|| Simulation::new(world, assets).into());
            simulation.advance(world, assets, time);
            simulation.apply(time, &mut snapshot);
        }
        snapshot
    }
}

impl std::fmt::Debug for Timeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Timeline")
    }
}
