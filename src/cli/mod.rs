//! The command line. Results go to standard output, and messages to standard error.

mod activity;
mod bench;
mod check;
mod diff;
mod flags;
mod heap;
mod inspect;
mod manual;
mod out_of_memory;
mod render;
mod starter;
mod terminal;
mod test;
#[cfg(feature = "window")]
mod view;

pub use out_of_memory::Allocator;

use std::process::ExitCode;

use clap::Parser;
use rayster_core::diagnostic::Error;

/// Draws worlds without a GPU, to the same bytes on every machine.
#[derive(Parser)]
#[command(name = "rayster", version, arg_required_else_help = true)]
enum Command {
    /// Draw a world to a picture, or to a sequence of them
    Render(render::Arguments),
    /// Show and edit a world in a window, which reloads it when it changes
    #[cfg(feature = "window")]
    View(view::Arguments),
    /// Report every error and warning in worlds, without drawing them
    Check(check::Arguments),
    /// Say what is where
    Inspect(inspect::Arguments),
    /// Compare two pictures
    Diff(diff::Arguments),
    /// Compare the worlds in a folder with their reference pictures
    Test(test::Arguments),
    /// Time loading, building and drawing
    Bench(bench::Arguments),
    /// Write a starter world
    New(starter::Arguments),
    /// Print the JSON Schema of a world file
    Schema,
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

/// How a command ended, which is its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    /// Pictures differ.
    Different = 1,
    /// Bad input or usage, output that can't be written, or too little memory.
    Failed = 2,
}

type CommandResult = Result<Status, Error>;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    out_of_memory::install_panic_hook();
    rayster_world::files::observe_opening(activity::file_opened);
    let outcome = match Command::parse() {
        Command::Render(arguments) => render::run(&arguments),
        #[cfg(feature = "window")]
        Command::View(arguments) => view::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::New(arguments) => starter::new(&arguments),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
        Command::Schema => starter::schema(),
        Command::Bench(arguments) => bench::run(&arguments),
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::print_message(&error);
        Status::Failed
    });
    ExitCode::from(status as u8)
}
