//! What version 0.1.0 offered. Later versions may add to it, but a failure here means that users' code,
//! scripts or files would break. The files in `v1` were written for or by 0.1.0, and must not be regenerated.

mod answers;
mod commands;
mod files;
mod package;
mod reports;
#[allow(dead_code)]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod schema;
mod signatures;
mod stored;
mod traits;
// Only on Linux can the environment keep a window from opening.
#[cfg(all(feature = "window", target_os = "linux"))]
mod view;
