//! `rayster render`

use std::ops::ControlFlow;
use std::path::PathBuf;

use super::flags::{Drawing, Reading};
use super::terminal::Bar;
use super::{Outcome, Status};
use crate::base::files::{self, Replacement};
use crate::base::picture::PngUse;
use crate::render::Painter;

#[derive(clap::Args)]
pub struct Arguments {
    /// A world file, or an OBJ model
    world: PathBuf,
    /// The PNG file to write [default: the world file's name with .png, in the current folder]
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let shot = arguments.drawing.shot()?;
    let mut painter = Painter::new(arguments.drawing.machine.start()?);
    let out =
        arguments.out.clone().unwrap_or_else(|| format!("{}.png", files::stem(&arguments.world)).into());
    files::check_png_name(&out)?;
    let world = arguments.reading.load(&arguments.world)?;
    let scene = world.scene(&shot)?;
    files::spare_inputs(&world.files, &out)?;
    // Better to learn now that the file can't be written than after a long render.
    drop(Replacement::begin(&out)?);

    let bar = Bar::new("{percent}%");
    let (picture, _) = painter.paint_watched(&scene, &|done, total| {
        bar.show(done, total);
        ControlFlow::Continue(())
    });
    picture.save_for(&out, PngUse::Frame)?;
    Ok(Status::Done)
}
