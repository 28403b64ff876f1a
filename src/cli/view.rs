//! `rayster view`

use std::path::PathBuf;
use std::time::SystemTime;

use super::flags::{Drawing, Reading};
use super::terminal::tell;
use super::{Outcome, Status};
use crate::viewer;
use crate::viewer::{Bindings, Preview};

#[derive(clap::Args)]
pub struct Arguments {
    /// A world file, or an OBJ model
    world: PathBuf,
    /// Start with the clock running
    #[arg(long)]
    play: bool,
    /// A file of key bindings [default: rayster/keys.json in the user's folder of settings]
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let shot = arguments.drawing.shot()?;
    let isa = arguments.drawing.machine.start()?;
    let loaded_at = SystemTime::now();
    let world = arguments.reading.load(&arguments.world)?;
    world.validate_shot(&shot)?;
    viewer::open(Preview {
        world,
        loaded_at,
        options: arguments.reading.options(),
        shot,
        isa,
        playing: arguments.play,
        bindings: Bindings::load(arguments.keys.as_deref())?,
        set_status: tell,
    })?;
    Ok(Status::Done)
}
