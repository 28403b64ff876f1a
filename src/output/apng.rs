//! An animated PNG: lossless, and with alpha.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use rayster_core::diagnostic::Error;
use rayster_world::files::{AtomicFile, scratch_for, unwritable};

use super::sink::Sink;
use super::{Plan, RenderedFrame};
use crate::picture::Picture;

pub struct Apng {
    path: PathBuf,
    /// A temporary file. The encoder takes ownership of its writer, so it gets a cloned handle.
    scratch: File,
    frames: u32,
    fps: f64,
    /// Created on the first frame, which gives the size.
    writer: Option<png::Writer<File>>,
}

impl Apng {
    pub fn begin(path: &Path, plan: &Plan) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            scratch: scratch_for(path)?,
            frames: plan.frames.len() as u32,
            fps: plan.fps,
            writer: None,
        })
    }

    fn write(&mut self, picture: &Picture) -> io::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                // APNG stores the delay as a ratio of two 16-bit integers. Find the one closest to 1 / fps.
                let fits = |seconds: &f64| seconds * self.fps <= u16::MAX.into();
                let error = |seconds: &f64| ((seconds * self.fps).round() / seconds - self.fps).abs();
                let seconds = (1..=1001)
                    .map(f64::from)
                    .filter(fits)
                    .min_by(|a, b| error(a).total_cmp(&error(b)))
                    .unwrap_or(1.0);
                let mut encoder = picture.header().encoder(self.scratch.try_clone()?);
                encoder.set_animated(self.frames, 0)?;
                encoder.set_frame_delay(seconds as u16, (seconds * self.fps).round() as u16)?;
                self.writer.insert(encoder.write_header()?)
            }
        };
        Ok(writer.write_image_data(&picture.header().samples(picture.pixels()))?)
    }
}

impl Sink for Apng {
    fn put(&mut self, _: u32, frame: RenderedFrame) -> Result<(), Error> {
        let picture = frame.into_picture()?;
        Ok(self.write(&picture).map_err(|why| unwritable(&self.path, &why))?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        let mut file = AtomicFile::begin(&self.path)?;
        let mut copy = || {
            self.writer.take().map(png::Writer::finish).transpose()?;
            self.scratch.rewind()?;
            io::copy(&mut self.scratch, &mut file)
        };
        copy().map_err(|why| unwritable(&self.path, &why))?;
        Ok(file.finish()?)
    }
}
