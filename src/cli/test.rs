//! `rayster test`

use std::path::{Path, PathBuf};

use rayster_world::files;

use super::flags::{Machine, Reading};
use super::terminal::print;
use super::{Outcome, Status};
use crate::{Renderer, Suite};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where worlds are looked for [default: scenes, else worlds, else the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Run only the tests whose name (WORLD.SHOT) holds this text
    filter: Option<String>,
    /// Write the references that are new or differ
    #[arg(long)]
    update: bool,
    /// Delete the references that belong to no shot
    #[arg(long)]
    prune: bool,
    /// Where a failure leaves its pictures and report.html
    #[arg(long, value_name = "DIR", default_value = "rayster-report")]
    out: PathBuf,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let usual = ["scenes", "worlds"].into_iter().find(|folder| Path::new(folder).is_dir()).unwrap_or(".");
    let suite = Suite {
        folder: arguments.folder.clone().unwrap_or_else(|| usual.into()),
        filter: arguments.filter.clone().unwrap_or_default(),
        update: arguments.update,
        prune: arguments.prune,
        out: arguments.out.clone(),
        options: arguments.reading.options(),
    };
    let mut renderer = Renderer::with_isa(arguments.machine.start()?);
    // If standard output is unwritable, printing the summary says so.
    let summary = suite.run_watched(&mut renderer, &mut |result| _ = print(result))?;
    print(&summary)?;
    if let Some(path) = &arguments.junit {
        files::make_folder_for(path)?;
        files::write_whole(path, summary.to_junit().as_bytes())?;
    }
    Ok(match summary.count(crate::Outcome::Broken) {
        0 if summary.passed() => Status::Done,
        0 => Status::Different,
        _ => Status::Refused,
    })
}
