//! `rayster render`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::flags::{Drawing, Reading};
use super::terminal::Bar;
use super::{Outcome, Status};
use crate::base::files::{self, Replacement, unwritable};
use crate::base::picture::PngUse;
use crate::render::Painter;
use crate::{Error, World};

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
    if !files::has_extension(&out, "png") {
        return Err(unwritable(&out, &"pictures are PNG files, so the name must end in .png").into());
    }
    let world = arguments.reading.load(&arguments.world)?;
    let scene = world.scene(&shot)?;
    spare_inputs(&world, &out)?;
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

/// Refuses to write over a file that the world is made from, as `spot.obj` would over its own `spot.png`.
fn spare_inputs(world: &World, out: &Path) -> Result<(), Error> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    if world.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        return Err(unwritable(out, &"the world uses this file; choose another name with -o").into());
    }
    Ok(())
}
