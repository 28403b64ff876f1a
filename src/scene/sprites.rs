//! The flat part of a stage's frame: images, and where and how each is drawn.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use shaders_cpu::lanes::LANES;

use crate::base::picture::Pixel;

/// An 8-bit image with straight alpha. Its pixels are words whose lowest byte is red.
#[derive(Debug)]
pub struct SpriteImage {
    pub size: UVec2,
    /// With a row of lanes to spare at each end, so that whole rows of lanes can be read around any pixel.
    padded: Vec<i32>,
}

impl SpriteImage {
    pub fn new(size: UVec2, pixels: impl Iterator<Item = Pixel>) -> Self {
        Self {
            size,
            padded: [0; LANES].into_iter().chain(pixels.map(i32::from_le_bytes)).chain([0; LANES]).collect(),
        }
    }

    /// The place of a pixel in [`Self::words`].
    #[inline(always)]
    pub fn index(&self, pixel: UVec2) -> usize {
        LANES + pixel.y as usize * self.size.x as usize + pixel.x as usize
    }

    #[inline(always)]
    pub fn words(&self) -> &[i32] {
        &self.padded
    }
}

/// One image, or a part of one, on the screen.
#[derive(Clone, Debug)]
pub struct Blit {
    pub sheet: Arc<SpriteImage>,
    /// The top left and the size of the part.
    pub rect: [UVec2; 2],
    /// Where the part's own top left is on the screen. With a negative scale, the rest lies left of or above it.
    pub origin: DVec2,
    pub scale: DVec2,
    pub is_filtered: bool,
    /// Whether it repeats along x.
    pub repeats: bool,
    pub tint: Pixel,
    /// A colour that is transparent.
    pub key: Option<[u8; 3]>,
    /// It is hidden where a 3D surface's z is greater than this.
    pub z: Option<f32>,
}

impl Blit {
    /// A whole sheet, as it is.
    pub fn of(sheet: &Arc<SpriteImage>, origin: DVec2) -> Self {
        let rect = [UVec2::ZERO, sheet.size];
        let scale = DVec2::ONE;
        let tint = [u8::MAX; 4];
        Self {
            sheet: sheet.clone(),
            rect,
            origin,
            scale,
            is_filtered: false,
            repeats: false,
            tint,
            key: None,
            z: None,
        }
    }

    /// Whether it draws anything at a position on the screen.
    pub fn is_solid_at(&self, position: DVec2) -> bool {
        let texel = (position - self.origin) / self.scale;
        texel.min_element() >= 0.0 && texel.cmplt(self.rect[1].as_dvec2()).all() && {
            let [red, green, blue, alpha] =
                self.sheet.words()[self.sheet.index(self.rect[0] + texel.as_uvec2())].to_le_bytes();
            alpha > 0 && self.key != Some([red, green, blue])
        }
    }

    /// The top left and the end of the pixels on a screen of this size whose centres it covers.
    #[inline]
    pub fn covered(&self, screen: UVec2) -> Option<[UVec2; 2]> {
        let far = self.origin + self.rect[1].as_dvec2() * self.scale;
        let within = |edge: DVec2| (edge - 0.5).ceil().as_uvec2().min(screen);
        let mut first = within(self.origin.min(far));
        let mut end = within(self.origin.max(far));
        if self.repeats {
            first.x = 0;
            end.x = screen.x;
        }
        first.cmplt(end).all().then_some([first, end])
    }
}

/// What a stage draws besides its 3D objects.
#[derive(Clone, Debug)]
pub struct Sprites {
    pub background: Pixel,
    /// In order, under the 3D objects and over them.
    pub under: Vec<Blit>,
    pub over: Vec<Blit>,
    pub zoom: u32,
}
