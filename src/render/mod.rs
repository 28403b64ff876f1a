//! Drawing a scene: tiles are spread over threads, and each goes from rays to finished pixels in cache.

mod direct;
mod film;
mod frame;
mod path;
mod prepared;

mod surfaces;
mod survey;
mod tiling;

use std::sync::atomic::{AtomicUsize, Ordering};

use shaders_cpu::color::ToneMap;
use shaders_cpu::dispatch;
use shaders_cpu::lanes::{Isa, LANES};

use crate::base::method::Method;
use crate::base::picture::{Picture, Pixel};
use crate::scene::{Scene, Settings, Survey, Tile};
use crate::stage::{self, Solids};
use direct::WhittedIntegrator;
use film::Planes;
use frame::FrameContext;
use path::PathTracer;
use prepared::Prepared;
use tiling::{Rows, for_each_tile};

/// Follows a frame while it is drawn.
pub trait Progress: Sync {
    /// Is told how many tiles are done, and how many there are.
    fn advance(&self, _done: usize, _total: usize) {}

    /// Is given each band of the 3D part as it is finished, with its number from the top.
    fn band(&self, _number: usize, _pixels: &[Pixel]) {}

    /// Is asked before each flock of packets, so even a very slow frame stops promptly.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

enum Integrator<'a> {
    WhittedIntegrator(WhittedIntegrator<'a>),
    Path(PathTracer<'a>),
}

/// A plane that is drawn besides the pixels, unless it is empty.
enum Extra<'a> {
    /// The world z of each pixel's first opaque hit.
    Z(&'a mut [f32]),
    Linear(&'a mut [[f32; 4]]),
}

/// Draws scenes. It keeps what it builds from meshes and instances, so later frames start sooner.
pub struct Painter {
    level: Isa,
    prepared: Prepared,
    /// For an annotation's ground, which is another list of instances.
    ground: Prepared,
}

impl Painter {
    pub fn new(level: Isa) -> Self {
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
    pub fn paint_observed(&mut self, scene: &Scene, observer: &dyn Progress) -> Option<Picture> {
        self.prepare(scene);
        let Some(sprites) = &scene.sprites else {
            let mut picture = self.draw_tiles(scene, Extra::Z(&mut []), observer)?;
            self.annotate(scene, &mut picture);
            return Some(picture);
        };
        let size = scene.settings.size;
        let mut solids = None;
        if !scene.instances.is_empty() {
            let alone =
                Scene { settings: Settings { background_alpha: 0.0, ..scene.settings }, ..scene.clone() };
            let mut z = vec![0.0; size.area() + LANES];
            solids = Some(Solids {
                picture: self.draw_tiles(&alone, Extra::Z(&mut z[..size.area()]), observer)?,
                z,
            });
        }
        Some(stage::draw(sprites, solids.as_ref(), size, self.level))
    }

    /// The 3D part's light before tone mapping, premultiplied by its alpha; and the same cut off as a picture.
    pub fn paint_linear(
        &mut self,
        scene: &Scene,
        observer: &dyn Progress,
    ) -> Option<(Picture, Vec<[f32; 4]>)> {
        self.prepare(scene);
        let unbounded =
            Scene { settings: Settings { tone_map: ToneMap::Unbounded, ..scene.settings }, ..scene.clone() };
        let mut light = bytemuck::zeroed_vec(scene.settings.size.area());
        Some((self.draw_tiles(&unbounded, Extra::Linear(&mut light), observer)?, light))
    }

    /// Draws the 3D part.
    fn draw_tiles(&self, scene: &Scene, extra: Extra<'_>, observer: &dyn Progress) -> Option<Picture> {
        let size = scene.settings.size;
        let frame = FrameContext::new(scene, &self.prepared, self.level);
        let integrator = match scene.settings.method {
            Method::Path => Integrator::Path(PathTracer::new(&frame)),
            Method::Ray | Method::Raster => Integrator::WhittedIntegrator(WhittedIntegrator::new(&frame)),
        };
        let done = AtomicUsize::new(0);
        let total = Tile::counts(size).element_product() as usize;
        let draw = |tile: Tile, planes: Planes<'_>| {
            match &integrator {
                Integrator::WhittedIntegrator(direct) => {
                    dispatch!(self.level, simd => direct.draw_tile(simd, tile, planes, observer))
                }
                Integrator::Path(path) => {
                    dispatch!(self.level, simd => path.draw_tile(simd, tile, planes, observer))
                }
            }?;
            observer.advance(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Some(())
        };
        let mut picture = Picture::blank(size, scene.settings.background_alpha < 1.0);
        match extra {
            Extra::Z(z) => for_each_tile(
                size,
                (picture.pixels_mut(), z),
                |tile, pixels, z| draw(tile, Planes { pixels, z, linear: Rows::UNWANTED }),
                |number, pixels| observer.band(number, pixels),
            ),
            Extra::Linear(linear) => for_each_tile(
                size,
                (picture.pixels_mut(), linear),
                |tile, pixels, linear| draw(tile, Planes { pixels, z: Rows::UNWANTED, linear }),
                |_, _| {},
            ),
        }?;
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

fn survey(scene: &Scene, prepared: &mut Prepared, level: Isa) -> Survey {
    let scene = &Scene { aperture: None, ..scene.clone() };
    prepared.update(scene);
    let frame = FrameContext::new(scene, prepared, level);
    let size = scene.settings.size;
    let mut sightings = vec![None; size.area()];
    for_each_tile::<_, ()>(
        size,
        (&mut sightings, &mut []),
        |tile, rows, _| {
            dispatch!(level, simd => frame.survey_tile(simd, tile, rows));
            Some(())
        },
        |_, _| {},
    );
    Survey { size, sightings }
}
