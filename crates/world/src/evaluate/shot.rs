//! Which picture of a world is wanted.

use std::convert::Infallible;
use std::str::FromStr;

use rayster_core::diagnostic::{Diagnostic, Error, SourceLocation};
use rayster_core::{RenderSettings, Size};

use super::{Viewpoint, World};
use crate::format::Method;
use crate::limits;
use crate::map::schema::Overlay;

/// One picture of a world. Whatever is `None` is taken from the world's `graphics`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The picture's size.
    pub size: Option<Size>,
    /// Samples in each pixel.
    pub samples: Option<u32>,
    /// The renderer.
    pub method: Option<Method>,
    /// Seconds since the world's start.
    pub time: f64,
    /// Where it is seen from.
    pub camera: CameraChoice,
    /// What is drawn over a tile map.
    pub overlays: Vec<Overlay>,
}

impl Shot {
    /// Checks the limits that hold for any world.
    pub fn check(&self) -> Result<(), Error> {
        if !(0.0..=limits::TIME).contains(&self.time) {
            return Err(Error::new(format!(
                "the time {} is not from 0 to the limit of {} seconds",
                self.time,
                limits::TIME
            )));
        }
        match self.samples.filter(|samples| !(1..=limits::SAMPLES).contains(samples)) {
            Some(samples) => Err(Error::new(format!(
                "{samples} samples is not from 1 to the limit of {}",
                limits::SAMPLES
            ))),
            None => Ok(()),
        }
    }
}

/// Which camera a picture is taken with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraChoice {
    /// The world's first camera, or the automatic one if it has none.
    #[default]
    First,
    /// One that frames all the objects.
    Automatic,
    /// A tile map from above, with north up and east to the right.
    Plan,
    /// The camera with this id or name.
    Named(String),
}

impl FromStr for CameraChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.trim() {
            word if word.eq_ignore_ascii_case("auto") => Self::Automatic,
            word if word.eq_ignore_ascii_case("plan") => Self::Plan,
            name => Self::Named(name.to_owned()),
        })
    }
}

impl World {
    /// Checks that a shot can be taken of this world, and finds its camera.
    pub fn validate_shot(&self, shot: &Shot) -> Result<Viewpoint, Error> {
        shot.check()?;
        let limit = self.duration();
        if shot.time > limit {
            return Err(Error::new(format!(
                "the time {} is past the limit of {limit} seconds that this world can be simulated for",
                shot.time
            )));
        }
        if let Some(stage) = self.description.stage() {
            stage.zoomed(self.settings(shot).size).map_err(Error::new)?;
        }
        if !shot.overlays.is_empty() && self.assets.map().is_none() {
            return Err(self.error("an overlay needs a world with a `map`").into());
        }
        self.viewpoint(&shot.camera)
    }

    /// An error about the world file as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(SourceLocation::file(self.document.path()))
    }

    /// The renderer that a shot uses.
    pub fn method(&self, shot: &Shot) -> Method {
        shot.method.unwrap_or(self.description.graphics.renderer.value.method())
    }

    /// The world's `graphics`, with what a shot replaces.
    pub fn settings(&self, shot: &Shot) -> RenderSettings {
        let graphics = &self.description.graphics;
        let size = shot.size.or(self.description.stage().map(|stage| stage.size)).unwrap_or(graphics.size);
        let mut settings = RenderSettings::new(size);
        settings.samples = shot.samples.unwrap_or(graphics.samples);
        settings.pipeline = self.method(shot).into();
        settings.shadows = graphics.shadows;
        settings.exhaustive = !graphics.bvh;
        settings.background = graphics.background.to_linear(graphics.transfer_function()).as_vec3();
        settings.background_alpha = graphics.background.opacity() as f32;
        settings.ambient = graphics.ambient as f32;
        settings.light_samples = graphics.light_samples;
        settings.bounces = graphics.bounces;
        settings.tone_map = graphics.tone_map;
        settings.transfer = graphics.transfer_function();
        settings
    }
}
