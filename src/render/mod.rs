//! Drawing a scene: tiles are spread over threads, and each goes from rays to finished pixels in cache.

mod film;
mod frame;
mod layers;
mod prepared;
mod shade;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::UVec2;
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::lanes::{LANES, Level};

use crate::base::picture::Picture;
use crate::scene::{Scene, Settings, Tile};
use crate::stage::{self, Solids};
use film::Planes;
use frame::Frame;
use prepared::Prepared;

/// Follows a frame while it is drawn.
pub trait Observer: Sync {
    /// Is told how many tiles are done, and how many there are.
    fn advance(&self, _done: usize, _total: usize) {}

    /// Is asked before each flock of packets, so even a very slow frame stops promptly.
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
        let Some(sprites) = &scene.sprites else { return self.draw_tiles(scene, &mut [], observer) };
        let (size, mut solids) = (scene.settings.size, None);
        if !scene.instances.is_empty() {
            let alone =
                Scene { settings: Settings { background_alpha: 0.0, ..scene.settings }, ..scene.clone() };
            let mut z = vec![0.0; size.area() + LANES];
            solids = Some(Solids { picture: self.draw_tiles(&alone, &mut z[..size.area()], observer)?, z });
        }
        Some(stage::draw(sprites, solids.as_ref(), size, self.level))
    }

    /// Draws the 3D part. Unless it is empty, `z` gets the world z of each pixel's first opaque hit.
    fn draw_tiles(&self, scene: &Scene, z: &mut [f32], observer: &dyn Observer) -> Option<Picture> {
        let size = scene.settings.size;
        let frame = Frame::new(scene, &self.prepared, self.level);
        let mut picture = Picture::blank(size, scene.settings.background_alpha < 1.0);

        let (counts, width) = (Tile::counts(size), size.width() as usize);
        let (done, total) = (AtomicUsize::new(0), (counts.x * counts.y) as usize);
        let band = width * Tile::SIZE.y as usize;
        let z_bands = z.chunks_mut(band).chain(std::iter::repeat_with(Default::default));
        let bands: Vec<_> = picture.pixels_mut().chunks_mut(band).zip(z_bands).collect();
        bands.into_par_iter().enumerate().with_max_len(1).try_for_each(|(row, (pixels, z))| {
            let tiles = cut_into_tiles(pixels, width).into_par_iter().zip(cut_into_tiles(z, width));
            tiles.enumerate().with_max_len(1).try_for_each(|(column, (pixels, z))| {
                let (tile, planes) =
                    (Tile::at(UVec2::new(column as u32, row as u32), size), Planes { pixels, z });
                dispatch!(self.level, simd => frame.draw_tile(simd, tile, planes, observer))?;
                observer.advance(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                Some(())
            })
        })?;
        Some(picture)
    }
}

/// The rows of each tile in a band, so that every worker has slices of its own.
fn cut_into_tiles<T>(band: &mut [T], width: usize) -> Vec<Vec<&mut [T]>> {
    let (columns, rows) = (width.div_ceil(Tile::SIZE.x as usize), band.len() / width);
    let mut tiles: Vec<Vec<&mut [T]>> = (0..columns).map(|_| Vec::with_capacity(rows)).collect();
    for row in band.chunks_mut(width) {
        tiles.iter_mut().zip(row.chunks_mut(Tile::SIZE.x as usize)).for_each(|(tile, part)| tile.push(part));
    }
    tiles
}
