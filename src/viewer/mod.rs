//! The preview window and its editor.
//!
//! Three threads keep it responsive: the window's takes input and shows pictures, the [`render_thread`]'s draws,
//! and the [`watch`]er's reloads. Only [`window`] knows of a window; the rest is plain state.

mod bindings;
mod body;
mod desk;
mod editor;
mod input;
mod pacing;
mod rig;
mod screen;
mod screenshot;
mod selection;
mod state;
mod studio;
mod view;
mod watch;
mod window;

pub use bindings::Bindings;
pub use window::{Preview, open};
