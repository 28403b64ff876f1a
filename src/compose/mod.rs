//! From a world file to the scene of one frame.

mod cameras;
mod instances;
mod lights;
mod load;
mod shot;

pub use load::{LoadOptions, World};
pub use shot::{CameraChoice, Shot};

use crate::base::diagnostic::Error;
use crate::motion::Moment;
use crate::scene::{Scene, Settings};

impl World {
    pub(crate) fn moment(&self, time: f64) -> Moment {
        Moment::of(&self.description, time)
    }

    pub(crate) fn scene(&self, shot: &Shot) -> Result<Scene, Error> {
        shot.check()?;
        self.scene_at(&self.moment(shot.time), shot)
    }

    /// The scene of a moment. The shot's own time is not used.
    pub(crate) fn scene_at(&self, moment: &Moment, shot: &Shot) -> Result<Scene, Error> {
        let settings = self.settings(shot);
        let viewpoint = self.viewpoint(&shot.camera)?;
        let (lights, camera_light) = self.lights(moment, viewpoint);
        let camera = self.camera(viewpoint, moment, settings.size);
        Ok(Scene { instances: self.instances(moment), lights, camera_light, camera, settings })
    }

    pub(crate) fn settings(&self, shot: &Shot) -> Settings {
        let graphics = &self.description.graphics;
        Settings {
            size: shot.size.unwrap_or(graphics.size),
            samples: shot.samples.unwrap_or(graphics.samples),
            method: shot.method.unwrap_or(graphics.renderer.value.method()),
            shadows: graphics.shadows,
            exhaustive: !graphics.bvh,
            background: graphics.background.light(graphics.encoding()).as_vec3(),
            background_alpha: graphics.background.opacity() as f32,
            ambient: graphics.ambient as f32,
            light_samples: graphics.light_samples,
            tone_map: graphics.tone_map,
            encoding: graphics.encoding(),
        }
    }
}
