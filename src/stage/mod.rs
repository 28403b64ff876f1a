//! Drawing a stage's flat images, in bands of the screen that are spread over threads.
//!
//! Sprites are unlit and keep their bytes: alpha blends the 8-bit values, as 2D engines do.

mod band;
mod resample;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use shaders_cpu::dispatch;
use shaders_cpu::lanes::Isa;

use crate::base::picture::Picture;
use crate::base::size::Size;
use crate::scene::{Blit, SpriteImage, Sprites};
use band::Band;

/// Rows in a band. A band of a wide screen should still fit a core's own cache.
const BAND: u32 = 32;

/// The 3D objects of a stage.
pub struct Solids {
    /// Transparent where there are none.
    pub picture: Picture,
    /// The z of the surface in each pixel, or minus infinity, and then a row of lanes to spare.
    pub z: Vec<f32>,
}

pub fn draw(sprites: &Sprites, solids: Option<&Solids>, screen: Size, level: Isa) -> Picture {
    let solid_layer = solids.map(|solids| {
        Blit::of(
            &Arc::new(SpriteImage::new(screen.as_uvec2(), solids.picture.pixels().iter().copied())),
            DVec2::ZERO,
        )
    });
    let mut bands: Vec<Vec<(&Blit, [UVec2; 2])>> = vec![Vec::new(); screen.height().div_ceil(BAND) as usize];
    for blit in sprites.under.iter().chain(&solid_layer).chain(&sprites.over) {
        let Some(covered @ [first, end]) = blit.covered(screen.as_uvec2()) else { continue };
        bands[(first.y / BAND) as usize..end.y.div_ceil(BAND) as usize]
            .iter_mut()
            .for_each(|band| band.push((blit, covered)));
    }

    let size = Size::clamped(screen.width() * sprites.zoom, screen.height() * sprites.zoom);
    let mut picture = Picture::blank(size, sprites.background[3] < u8::MAX);
    let targets = picture.pixels_mut().par_chunks_mut(size.width() as usize * (BAND * sprites.zoom) as usize);
    targets.zip(bands).enumerate().with_max_len(1).for_each(|(index, (target, blits))| {
        let top = index as u32 * BAND;
        let mut band = Band::new(
            top..screen.height().min(top + BAND),
            screen.width(),
            sprites.background,
            solids.map(|solids| &*solids.z),
        );
        dispatch!(level, simd => for (blit, covered) in &blits {
            band.draw(simd, blit, *covered);
        });
        band.enlarge_into(target, sprites.zoom as usize);
    });
    picture
}
