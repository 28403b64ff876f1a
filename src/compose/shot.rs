//! Which picture of a world is wanted.

use std::convert::Infallible;
use std::str::FromStr;

use glam::{DVec2, DVec3};

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::method::Method;
use crate::base::overlay::Overlay;
use crate::base::size::Size;
use crate::motion::Press;

/// One picture of a world. Whatever is `None` is taken from the world's `graphics`.
///
/// ```
/// use rayster::{CameraChoice, Method, Overlay, Renderer, Shot, World};
///
/// let mut shot = Shot::default();
/// shot.size = Some("160x120".parse()?);
/// shot.method = Some(Method::Raster);
/// shot.time = 2.5;
/// shot.camera = CameraChoice::Plan;
/// shot.overlays = vec![Overlay::Routes];
/// let picture = Renderer::new().render(&World::load("scenes/village.json")?, &shot)?;
/// assert_eq!(picture.size().width(), 160);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    pub(crate) switches: Switches<Option<bool>>,
    /// What a player did on a stage, in order.
    pub(crate) presses: Vec<Press>,
    /// The eye of the viewer's body, if that is drawn.
    pub(crate) viewer: Option<DVec3>,
    /// Is added to a stage's scrolling.
    pub(crate) pan: DVec2,
}

/// The parts of a world that the window turns on and off without reading it again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches<T> {
    pub shadows: T,
    pub bvh: T,
    pub camera_light: T,
    pub platform: T,
}

impl Shot {
    pub(crate) fn check(&self) -> Result<(), Error> {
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
