//! A ray tracer and a rasterizer that need no GPU, and give the same bytes on every machine.
//!
//! Load a [`World`], choose a [`Shot`], and have a [`Renderer`] draw a [`Picture`]. [`World::project`] and
//! [`Renderer::pick`] go between points and pixels. [`Comparison`] and [`assert_references`] test pictures, and
//! [`tiles`] has the rules of tile maps.
//!
//! ```
//! use rayster::{LoadOptions, Renderer, Shot, Size, World};
//!
//! let world = World::from_json(r#"{"objects": [{"type": "sphere", "color": "Red"}]}"#, &LoadOptions::default())?;
//! let mut shot = Shot::default();
//! shot.size = Some(Size::new(64, 64)?);
//! let picture = Renderer::new().render(&world, &shot)?;
//! let [red, green, ..] = picture.pixel(32, 24).unwrap();
//! assert!(red > 128 && green < 32);
//! # Ok::<(), rayster::Error>(())
//! ```

mod advice;
mod assets;
mod base;
#[doc(hidden)]
pub mod bench;
mod bvh;
#[doc(hidden)]
pub mod cli;
mod compare;
mod compose;

mod ink;
mod map;
mod motion;
mod output;
mod overlay;
mod pick;
mod raster;
mod render;
mod renderer;
mod scene;
mod stage;
pub mod tiles;
#[cfg(feature = "window")]
mod viewer;
mod world;

pub use base::diagnostic::{Diagnostic, Error, Severity};
pub use base::method::Method;
pub use base::overlay::Overlay;
pub use base::picture::{Picture, Pixel};
pub use base::size::Size;
pub use base::tolerance::{PixelBudget, Tolerance};
pub use compare::{Comparison, Difference, Outcome, Suite, Summary, TestResult, assert_references};
pub use compose::{CameraChoice, LoadOptions, Shot, World};
pub use motion::stage_to_screen;
pub use pick::{Part, Pick};
pub use renderer::Renderer;
pub use world::Setting;

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
