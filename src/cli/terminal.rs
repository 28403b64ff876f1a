//! Printing that survives a closed pipe, and progress bars.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use indicatif::{ProgressFinish, ProgressStyle};
use rayster_core::Progress;
use rayster_core::diagnostic::Error;

/// Prints a message to standard error. A failure is ignored, because there is nowhere to report it.
pub fn print_message(message: &dyn Display) {
    // Formatting may run out of memory, and reporting that needs standard error to be unlocked.
    let line = format!("{message}\n");
    _ = io::stderr().write_all(line.as_bytes());
}

/// Prints a result to standard output. A closed pipe, as after `| head`, is not an error.
pub fn print(result: &dyn Display) -> Result<(), Error> {
    match writeln!(io::stdout(), "{result}") {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("can't write to standard output: {why}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(report: &serde_json::Value) -> Result<(), Error> {
    print(&format_args!("{report:#}"))
}

/// A bar that appears only on a terminal, and only once the work has proved to be slow.
pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    const SHOW_AFTER: Duration = Duration::from_millis(400);

    pub fn new(counter: &str) -> Self {
        let style = ProgressStyle::with_template(&format!("{{wide_bar}} {counter}, {{eta}} left"));
        let bar = indicatif::ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub fn show(&self, done: usize, total: usize) {
        if !self.0.is_hidden() && self.0.elapsed() > Self::SHOW_AFTER {
            self.0.update(|state| {
                state.set_len(total as u64);
                state.set_pos(state.pos().max(done as u64));
            });
        }
    }
}

impl Progress for ProgressBar {
    fn advance(&self, done: usize, total: usize) {
        self.show(done, total);
    }
}
