//! Tests of the real binary, and of the library as a user sees it.

mod bad_input;
mod commands;
mod diff;
mod image_tests;
mod lighting;
mod models;
mod mutation;
mod references;
mod renderers;
mod sandbox;
mod untidy_worlds;
