//! Writes an animated GIF. All frames share one palette, so colours don't flicker. The palette depends on every frame,
//! so frames are spooled to a temporary file until the last is rendered.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayster_core::diagnostic::Error;
use rayster_world::files::{AtomicFile, scratch_for, unwritable};

use super::palette::{ColorHistogram, TRANSPARENT_INDEX};
use super::sink::Sink;
use super::{Plan, RenderedFrame};
use crate::picture::PngUse;

/// Players slow down a frame that is shorter than two hundredths of a second.
const MAX_FPS: f64 = 50.0;

pub struct Gif {
    path: PathBuf,
    /// Each frame's length in bytes, and then the frame as a PNG.
    spool: File,
    histogram: ColorHistogram,
    plan: Plan,
}

impl Gif {
    pub fn begin(path: &Path, plan: &Plan) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            spool: scratch_for(path)?,
            histogram: ColorHistogram::default(),
            plan: plan.clone(),
        })
    }

    /// A frame's start time in hundredths of a second. Rounding times rather than delays avoids drift.
    fn start_of(&self, number: u32) -> u64 {
        let seconds = f64::from(number - self.plan.frames.start) / self.plan.fps;
        if self.plan.fps > MAX_FPS {
            (seconds * MAX_FPS - 1e-6).ceil() as u64 * 2
        } else {
            (seconds * 100.0).round() as u64
        }
    }

    fn delay_of(&self, number: u32) -> u16 {
        (self.start_of(number + 1) - self.start_of(number)) as u16
    }

    fn encode(&mut self, out: impl Write) -> Result<(), Box<dyn StdError>> {
        self.spool.rewind()?;
        let palette = self.histogram.palette();
        let mut spool = BufReader::new(&self.spool);
        let mut out = Some(out);
        let mut encoder = None;
        let mut previous = Vec::new();
        for number in self.plan.numbers().filter(|&number| self.wants(number)) {
            let mut length = [0; 8];
            spool.read_exact(&mut length)?;
            let mut png = vec![0; usize::try_from(u64::from_le_bytes(length))?];
            spool.read_exact(&mut png)?;
            let mut reader =
                image::ImageReader::with_format(std::io::Cursor::new(png), image::ImageFormat::Png);
            reader.no_limits();
            let picture = reader.decode()?.into_rgba8();
            let width = picture.width() as u16;
            let height = picture.height() as u16;
            if let Some(out) = out.take() {
                encoder
                    .insert(Encoder::new(out, width, height, palette.colors())?)
                    .set_repeat(Repeat::Infinite)?;
            }

            let indices = palette.indices(picture.as_chunks().0, width.into());
            let mut frame =
                Frame::from_indexed_pixels(width, height, indices.clone(), Some(TRANSPARENT_INDEX));
            frame.delay = self.delay_of(number);
            if self.histogram.has_transparency() {
                frame.dispose = DisposalMethod::Background;
            } else {
                // Unchanged pixels become transparent and show the previous frame, which compresses much better.
                frame
                    .buffer
                    .to_mut()
                    .iter_mut()
                    .zip(&previous)
                    .filter(|(new, old)| *new == *old)
                    .for_each(|(new, _)| *new = TRANSPARENT_INDEX);
                frame.dispose = DisposalMethod::Keep;
                previous = indices;
            }
            encoder.iter_mut().try_for_each(|encoder| encoder.write_frame(&frame))?;
        }
        encoder.map(Encoder::into_inner).transpose()?;
        Ok(())
    }
}

impl Sink for Gif {
    /// Above `MAX_FPS`, frames are dropped so that the animation keeps its speed.
    fn wants(&self, number: u32) -> bool {
        self.delay_of(number) > 0
    }

    fn put(&mut self, _: u32, frame: RenderedFrame) -> Result<(), Error> {
        let picture = frame.into_picture()?;
        self.histogram.count(picture.pixels());
        let png = picture.to_png(PngUse::Frame);
        let spooled =
            self.spool.write_all(&(png.len() as u64).to_le_bytes()).and_then(|()| self.spool.write_all(&png));
        Ok(spooled.map_err(|why| unwritable(&self.path, &why))?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        let mut file = AtomicFile::begin(&self.path)?;
        self.encode(&mut file).map_err(|why| unwritable(&self.path, &why))?;
        Ok(file.finish()?)
    }
}
