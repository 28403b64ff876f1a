//! Encoding a picture's PNG while the rest of it is being drawn.

use std::collections::HashMap;
use std::sync::mpsc::{Sender, channel};

use rayster_core::{Frame, Pixel, Plane, Progress, SceneError};
use rayster_world::PreparedShot;

use crate::picture::{PngHeader, PngUse};

struct RowChannel<'a> {
    progress: &'a dyn Progress,
    bands: Sender<(usize, Vec<Pixel>)>,
}

impl Progress for RowChannel<'_> {
    fn advance(&self, done: usize, total: usize) {
        self.progress.advance(done, total);
    }

    fn band(&self, number: usize, pixels: &[Pixel]) {
        // The channel closes only if the encoder panicked, and joining it propagates the panic.
        _ = self.bands.send((number, pixels.to_vec()));
    }
}

/// Renders a frame and encodes its colour plane. There is no PNG if sprites or overlays are drawn afterwards.
pub fn render(
    shot: &PreparedShot,
    planes: &[Plane],
    progress: &dyn Progress,
) -> Result<(Frame, Option<Vec<u8>>), SceneError> {
    if shot.sprites.is_some() || shot.overlay.is_some() {
        return Ok((shot.render(planes, progress)?, None));
    }
    let header = PngHeader { size: shot.settings.size, has_alpha: shot.has_alpha() };
    let (bands, receiver) = channel();
    let mut pending: HashMap<usize, Vec<Pixel>> = HashMap::new();
    let in_order = (0..).map_while(move |wanted| {
        while !pending.contains_key(&wanted) {
            pending.extend([receiver.recv().ok()?]);
        }
        pending.remove(&wanted)
    });
    std::thread::scope(|scope| {
        let encoder = scope.spawn(move || header.encode(in_order, PngUse::Frame));
        let frame = shot.render(planes, &RowChannel { progress, bands });
        // If the render failed, the encoder is short of rows and fails too.
        let png = encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((frame?, png.ok()))
    })
}
