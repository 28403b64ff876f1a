//! Drawing a scene: tiles are spread over threads, and each goes from rays to finished pixels in cache.

mod film;
mod frame;
mod layers;
mod prepared;
mod shade;
mod surfaces;
mod survey;
mod tiling;

use std::sync::atomic::{AtomicUsize, Ordering};

use shaders_cpu::dispatch;
use shaders_cpu::lanes::{LANES, Level};

use crate::base::method::Method;
use crate::base::picture::Picture;
use crate::scene::{Scene, Settings, Survey, Tile};
use crate::stage::{self, Solids};
use film::Planes;
use frame::Frame;
use prepared::Prepared;
use tiling::for_each_tile;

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
    /// For an annotation's ground, which is another list of instances.
    ground: Prepared,
}

impl Painter {
    pub fn new(level: Level) -> Self {
        Self { level, prepared: Prepared::default(), ground: Prepared::default() }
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
        let Some(sprites) = &scene.sprites else {
            let mut picture = self.draw_tiles(scene, &mut [], observer)?;
            self.annotate(scene, &mut picture);
            return Some(picture);
        };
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

        let (done, total) = (AtomicUsize::new(0), Tile::counts(size).element_product() as usize);
        for_each_tile(size, (picture.pixels_mut(), z), |tile, pixels, z| {
            dispatch!(self.level, simd => frame.draw_tile(simd, tile, Planes { pixels, z }, observer))?;
            observer.advance(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Some(())
        })?;
        Some(picture)
    }

    fn annotate(&mut self, scene: &Scene, picture: &mut Picture) {
        let Some(annotation) = &scene.annotation else { return };
        let settings = Settings { method: Method::Raster, shadows: false, ..scene.settings };
        let ground = Scene { instances: annotation.ground(), settings, ..scene.clone() };
        annotation.mark(picture, &scene.camera, &survey(&ground, &mut self.ground, self.level));
        if scene.settings.labels {
            annotation.label(picture, &scene.camera);
        }
    }

    /// What is at the centre of each pixel.
    pub fn survey(&mut self, scene: &Scene) -> Survey {
        survey(scene, &mut self.prepared, self.level)
    }
}

fn survey(scene: &Scene, prepared: &mut Prepared, level: Level) -> Survey {
    prepared.update(scene);
    let (frame, size) = (Frame::new(scene, prepared, level), scene.settings.size);
    let mut sightings = vec![None; size.area()];
    for_each_tile::<_, ()>(size, (&mut sightings, &mut []), |tile, rows, _| {
        dispatch!(level, simd => frame.survey_tile(simd, tile, rows));
        Some(())
    });
    Survey { size, sightings }
}
