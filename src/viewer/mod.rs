//! The preview window and its editor.
//!
//! Three threads keep it responsive: the main thread handles input and presents frames, [`render_thread`] renders, and
//! [`watch`] reloads files. Only [`window`] uses the window library, so the rest can be tested without a display.

mod app;
mod bindings;
mod camera_controller;
mod character_controller;
mod dynamic_resolution;
mod editor;
mod input;
mod render_thread;
mod screen;
mod screenshot;
mod selection;
mod state;
mod view;
mod watch;
mod window;

pub use bindings::Bindings;
pub use window::{Preview, open};
