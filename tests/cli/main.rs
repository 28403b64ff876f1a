//! Tests of the real binary, and of the library as a user sees it.

mod advice;
mod bad_input;
mod commands;
#[cfg(unix)]
mod confinement;
mod diff;
mod image_tests;
mod lighting;
mod manual;
mod maps;
mod materials;
mod models;
mod motion;
mod mutation;
#[cfg(target_os = "linux")]
mod out_of_memory;
#[cfg(unix)]
mod overwriting;
mod references;
mod renderers;
mod sandbox;
mod schema;
mod sequences;
mod stage;
mod untidy_worlds;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
