//! Drawing a scene: tiles are spread over threads, and each goes from rays to finished pixels in cache.

mod film;
mod frame;
mod prepared;
mod shade;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::UVec2;
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::lanes::Level;

use crate::base::picture::{Picture, Pixel};
use crate::scene::{Scene, Tile};
use frame::Frame;
use prepared::Prepared;

/// Follows a frame while it is drawn.
pub trait Observer: Sync {
    /// Is told how many tiles are done, and how many there are.
    fn advance(&self, _done: usize, _total: usize) {}

    /// Is asked before each packet, so even a very slow frame stops promptly.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// Draws scenes. It keeps what it builds from meshes and instances, so later frames start sooner.
pub struct Painter {
    level: Level,
    prepared: Prepared,
}

impl Painter {
    pub fn new(level: Level) -> Self {
        Self { level, prepared: Prepared::default() }
    }

    /// Builds what `scene` needs and isn't there yet. None of it depends on where the camera or a light is.
    pub fn prepare(&mut self, scene: &Scene) {
        self.prepared.update(scene);
    }

    pub fn paint(&mut self, scene: &Scene) -> Picture {
        self.paint_observed(scene, &()).expect("nothing cancels it")
    }

    /// `None` if the observer cancelled it.
    pub fn paint_observed(&mut self, scene: &Scene, observer: &dyn Observer) -> Option<Picture> {
        self.prepare(scene);
        let size = scene.settings.size;
        let frame = Frame::new(scene, &self.prepared, self.level);
        let mut picture = Picture::blank(size, scene.settings.background_alpha < 1.0);

        let counts = Tile::counts(size);
        let (done, total) = (AtomicUsize::new(0), (counts.x * counts.y) as usize);
        let bands = picture.pixels_mut().par_chunks_mut((size.width() * Tile::SIZE.y) as usize).enumerate();
        let outcome = bands.with_max_len(1).try_for_each(|(row, band)| {
            let tiles = cut_into_tiles(band, size.width() as usize).into_par_iter().enumerate();
            tiles.with_max_len(1).try_for_each(|(column, mut rows)| {
                let tile = Tile::at(UVec2::new(column as u32, row as u32), size);
                dispatch!(self.level, simd => frame.draw_tile(simd, tile, &mut rows, observer))?;
                observer.advance(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                Some(())
            })
        });
        outcome.map(|()| picture)
    }
}

/// The rows of pixels of each tile in a band, so that every worker has slices of its own.
fn cut_into_tiles(band: &mut [Pixel], width: usize) -> Vec<Vec<&mut [Pixel]>> {
    let columns = width.div_ceil(Tile::SIZE.x as usize);
    let mut tiles: Vec<Vec<&mut [Pixel]>> =
        (0..columns).map(|_| Vec::with_capacity(Tile::SIZE.y as usize)).collect();
    for row in band.chunks_mut(width) {
        tiles.iter_mut().zip(row.chunks_mut(Tile::SIZE.x as usize)).for_each(|(tile, part)| tile.push(part));
    }
    tiles
}
