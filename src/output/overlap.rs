//! Encoding a picture's PNG while the rest of it is being drawn.

use std::collections::HashMap;
use std::sync::mpsc::{Sender, channel};

use crate::base::picture::{Picture, Pixel, PngForm, PngUse};
use crate::render::{Painter, Progress};
use crate::scene::Scene;

struct RowChannel<'a> {
    progress: &'a dyn Progress,
    bands: Sender<(usize, Vec<Pixel>)>,
}

impl Progress for RowChannel<'_> {
    fn advance(&self, done: usize, total: usize) {
        self.progress.advance(done, total);
    }

    fn band(&self, number: usize, pixels: &[Pixel]) {
        // The encoder hangs up only by panicking, which joining it passes on.
        _ = self.bands.send((number, pixels.to_vec()));
    }
}

/// The picture, and its PNG unless something is drawn over its bands once they are finished.
pub fn paint(
    scene: &Scene,
    painter: &mut Painter,
    progress: &dyn Progress,
) -> Option<(Picture, Option<Vec<u8>>)> {
    if scene.sprites.is_some() || scene.annotation.is_some() {
        return Some((painter.paint_observed(scene, progress)?, None));
    }
    let form = PngForm { size: scene.settings.size, has_alpha: scene.settings.background_alpha < 1.0 };
    let (bands, inbox) = channel();
    let mut early: HashMap<usize, Vec<Pixel>> = HashMap::new();
    let in_order = (0..).map_while(move |wanted| {
        while !early.contains_key(&wanted) {
            early.extend([inbox.recv().ok()?]);
        }
        early.remove(&wanted)
    });
    std::thread::scope(|scope| {
        let encoder = scope.spawn(move || form.encode(in_order, PngUse::Frame));
        let picture = painter.paint_observed(scene, &RowChannel { progress, bands })?;
        Some((picture, Some(encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))))
    })
}
