//! Drawing 2D images in order, in bands of the screen that are spread over threads.
//!
//! Sprites are unlit and keep their bytes: alpha blends the 8-bit values, as 2D engines do.

mod band;
mod blit;
mod resample;

pub use blit::{Blit, SpriteImage};

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::simd::{Isa, LANES};

use crate::error::{SceneError, require_within};
use crate::image::{Image, Pixel, Size};
use crate::limits::PICTURE_SIDE;
use band::Band;

/// Rows in a band. A band of a wide screen should still fit a core's own cache.
const BAND: u32 = 32;

/// The 2D layers under and over a scene. See [`CommittedScene::render_with_sprites`](crate::CommittedScene::render_with_sprites).
#[derive(Clone, Debug)]
pub struct Sprites {
    /// The colour behind everything.
    pub background: Pixel,
    /// What is drawn before the scene, in order.
    pub under: Vec<Blit>,
    /// What is drawn after it.
    pub over: Vec<Blit>,
    /// A whole-number enlargement of the finished picture.
    pub zoom: u32,
}

/// The rendered scene, as one more layer.
pub(crate) struct SceneLayer {
    blit: Blit,
    /// The z of the surface in each pixel, or minus infinity, padded by one SIMD load.
    z: Vec<f32>,
}

impl SceneLayer {
    pub fn new(color: &Image, z: Image<f32>) -> Self {
        let image = SpriteImage::from_fn(color.size().as_uvec2(), |index| color.pixels()[index]);
        let mut z = z.into_pixels();
        z.extend([0.0; LANES]);
        Self { blit: Blit::of(&Arc::new(image), DVec2::ZERO), z }
    }
}

impl Sprites {
    pub(crate) fn validate(&self, screen: Size) -> Result<(), SceneError> {
        require_within("sprites.zoom", self.zoom, 1..=PICTURE_SIDE / screen.as_uvec2().max_element())?;
        for (name, blits) in [("under", &self.under), ("over", &self.over)] {
            blits
                .iter()
                .enumerate()
                .try_for_each(|(index, blit)| blit.validate(format_args!("sprites.{name}[{index}]")))?;
        }
        Ok(())
    }

    pub(crate) fn draw(&self, scene_layer: Option<&SceneLayer>, screen: Size, isa: Isa) -> Image {
        let mut bands: Vec<Vec<(&Blit, [UVec2; 2])>> =
            vec![Vec::new(); screen.height().div_ceil(BAND) as usize];
        for blit in self.under.iter().chain(scene_layer.map(|layer| &layer.blit)).chain(&self.over) {
            let Some(covered @ [first, end]) = blit.covered(screen.as_uvec2()) else { continue };
            bands[(first.y / BAND) as usize..end.y.div_ceil(BAND) as usize]
                .iter_mut()
                .for_each(|band| band.push((blit, covered)));
        }

        let size = Size::clamped(screen.width() * self.zoom, screen.height() * self.zoom);
        let mut picture = Image::zeroed(size);
        let targets =
            picture.pixels_mut().par_chunks_mut(size.width() as usize * (BAND * self.zoom) as usize);
        targets.zip(bands).enumerate().with_max_len(1).for_each(|(index, (target, blits))| {
            let top = index as u32 * BAND;
            let mut band = Band::new(
                top..screen.height().min(top + BAND),
                screen.width(),
                self.background,
                scene_layer.map(|layer| &*layer.z),
            );
            dispatch!(isa, simd => for (blit, covered) in &blits {
                band.draw(simd, blit, *covered);
            });
            band.enlarge_into(target, self.zoom as usize);
        });
        picture
    }
}
