//! From a world file to the scene of one frame.

mod cameras;
mod ground;
mod instances;
mod lights;
mod load;
mod materials;
mod shot;
mod stage;

#[cfg(feature = "window")]
pub use cameras::VIEWER;
pub use cameras::Viewpoint;
pub use load::{LoadOptions, World};
pub use shot::{CameraChoice, Shot, Switches};

use std::sync::PoisonError;

use crate::base::diagnostic::{Diagnostic, Error, SourceLocation};
use crate::base::limits;
use crate::motion::WorldSnapshot;
use crate::scene::{Scene, Settings};

impl World {
    /// How everything stands at the time of an admitted shot. Physics steps on from the last call.
    pub(crate) fn snapshot(&self, shot: &Shot) -> WorldSnapshot {
        let mut timeline = self.timeline.lock().unwrap_or_else(PoisonError::into_inner);
        WorldSnapshot {
            viewer: shot.viewer,
            pan: shot.pan,
            ..timeline.at(&self.description, &self.assets, shot.time, &shot.presses)
        }
    }

    /// The latest time that can be asked for.
    pub(crate) fn duration(&self) -> f64 {
        let of_stage = self
            .description
            .stage()
            .map_or(f64::INFINITY, |stage| limits::UPDATES / stage.updates_per_second);
        of_stage.min(if self.is_simulated { limits::SIMULATED_TIME } else { limits::TIME })
    }

    /// Checks that a shot can be taken of this world, and finds its camera.
    pub(crate) fn validate_shot(&self, shot: &Shot) -> Result<Viewpoint, Error> {
        shot.check()?;
        if shot.time > self.duration() {
            let time = shot.time;
            let limit = self.duration();
            return Err(Error::new(format!(
                "the time {time} is past the limit of {limit} seconds that this world can be simulated for"
            )));
        }
        if let Some(stage) = self.description.stage() {
            stage.zoomed(self.settings(shot).size).map_err(Error::new)?;
        }
        if !shot.overlays.is_empty() && self.assets.map().is_none() {
            return Err(self.refusal("an overlay needs a world with a `map`").into());
        }
        self.viewpoint(&shot.camera)
    }

    pub(crate) fn refusal(&self, why: impl Into<String>) -> Diagnostic {
        Diagnostic::error(why).at(SourceLocation::file(self.document.path()))
    }

    pub(crate) fn scene(&self, shot: &Shot) -> Result<Scene, Error> {
        let viewpoint = self.validate_shot(shot)?;
        Ok(self.scene_at(&self.snapshot(shot), viewpoint, shot))
    }

    /// The scene of a moment from a viewpoint. The shot's own time and camera are not used.
    pub(crate) fn scene_at(&self, snapshot: &WorldSnapshot, viewpoint: Viewpoint, shot: &Shot) -> Scene {
        let settings = self.settings(shot);
        let switches = self.switches(shot);
        let (lights, camera_light) = self.lights(snapshot, viewpoint, switches.camera_light);
        let camera = self.camera(viewpoint, snapshot, settings.size);
        let sprites =
            self.description.stage().map(|stage| self.sprites(stage, snapshot, settings.size).into());
        Scene {
            instances: self.instances(snapshot, switches.platform),
            lights,
            camera_light,
            camera,
            sprites,
            aperture: self.aperture(viewpoint, snapshot, &camera),
            environment: self.environment(),
            annotation: self.annotation(snapshot, shot),
            settings,
        }
    }

    pub(crate) fn switches(&self, Shot { switches, .. }: &Shot) -> Switches<bool> {
        let graphics = &self.description.graphics;
        Switches {
            shadows: switches.shadows.unwrap_or(graphics.shadows),
            bvh: switches.bvh.unwrap_or(graphics.bvh),
            camera_light: switches.camera_light.unwrap_or(graphics.disable_camera_light != Some(true)),
            platform: switches.platform.unwrap_or(self.description.platform.is_enabled()),
        }
    }

    pub(crate) fn settings(&self, shot: &Shot) -> Settings {
        let graphics = &self.description.graphics;
        Settings {
            size: shot.size.or(self.description.stage().map(|stage| stage.size)).unwrap_or(graphics.size),
            samples: shot.samples.unwrap_or(graphics.samples),
            method: shot.method.unwrap_or(graphics.renderer.value.method()),
            shadows: self.switches(shot).shadows,
            exhaustive: !self.switches(shot).bvh,
            background: graphics.background.light(graphics.encoding()).as_vec3(),
            background_alpha: graphics.background.opacity() as f32,
            ambient: graphics.ambient as f32,
            light_samples: graphics.light_samples,
            bounces: graphics.bounces,
            tone_map: graphics.tone_map,
            encoding: graphics.encoding(),
            labels: true,
        }
    }
}
