//! Where the frames of a sequence go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayster_core::diagnostic::Error;
use rayster_world::files::{has_extension, unwritable};

use super::apng::Apng;
use super::gif::Gif;
use super::numbered::Numbered;
use super::{OutputSpec, Plan, RenderedFrame, Shard};
use crate::picture::PngUse;

pub trait Sink: Send {
    /// Whether a frame needs drawing.
    fn wants(&self, _number: u32) -> bool {
        true
    }

    /// The files that are written for this frame alone.
    fn files_of(&self, _number: u32) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Takes each wanted frame, in order.
    fn put(&mut self, number: u32, frame: RenderedFrame) -> Result<(), Error>;

    fn finish(self: Box<Self>) -> Result<(), Error> {
        Ok(())
    }
}

/// Chooses the sink from the output's name.
pub fn open(out: &Path, plan: &Plan, spec: &OutputSpec, skip_existing: bool) -> Result<Box<dyn Sink>, Error> {
    if !is_animation(out) && !is_stream(out) {
        return Ok(Box::new(Numbered::new(out, spec, skip_existing)?));
    }
    if skip_existing || is_animation(out) && plan.shard != Shard::WHOLE {
        return Err(unwritable(
            out,
            &"--shard and --skip-existing need a file for each frame, such as frames/####.png",
        )
        .into());
    }
    Ok(match out {
        _ if is_stream(out) => Box::new(Stream),
        _ if has_extension(out, "gif") => Box::new(Gif::begin(out, plan)?),
        _ => Box::new(Apng::begin(out, plan)?),
    })
}

pub fn is_animation(out: &Path) -> bool {
    has_extension(out, "gif") || has_extension(out, "apng")
}

pub fn is_stream(out: &Path) -> bool {
    out == Path::new("-")
}

/// PNG files, one after another, on standard output.
pub struct Stream;

impl Sink for Stream {
    fn put(&mut self, _: u32, frame: RenderedFrame) -> Result<(), Error> {
        let picture = frame.into_picture()?;
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(&picture.to_png(PngUse::Frame)).and_then(|()| stdout.flush());
        written.map_err(|why| Error::new(format!("can't write to standard output: {why}")))
    }
}
