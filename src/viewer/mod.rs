//! The preview window.
//!
//! Three threads keep it responsive: the window's takes input and shows pictures, the [`studio`]'s draws,
//! and the [`watch`]er's reloads. Only [`window`] knows of a window; the rest is plain state.

mod input;
mod pacing;
mod rig;
mod screen;
mod screenshot;
mod state;
mod studio;
mod watch;
mod window;

pub use window::{Preview, open};
