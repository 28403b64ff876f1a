//! The preview window and its editor.
//!
//! Three threads keep it responsive: the window's takes input and shows pictures, the [`render_thread`]'s draws,
//! and the [`watch`]er's reloads. Only [`window`] knows of a window; the rest is plain state.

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
