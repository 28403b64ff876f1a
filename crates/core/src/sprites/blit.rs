//! Sprite images, and the commands that draw them.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use shaders_cpu::simd::LANES;

use crate::error::{SceneError, SceneErrorKind, require_finite};
use crate::image::Pixel;

/// An 8-bit image with straight alpha. Its pixels are words whose lowest byte is red.
#[derive(Debug)]
pub struct SpriteImage {
    size: UVec2,
    /// Padded by one SIMD vector at each end, so that a whole vector can be loaded on either side of any pixel.
    padded: Vec<i32>,
}

impl SpriteImage {
    /// An image whose pixels, in rows from the top, are `pixel(0)`, `pixel(1)` and so on. It may be empty.
    pub fn from_fn(size: UVec2, pixel: impl Fn(usize) -> Pixel) -> Self {
        let words = (0..size.x as usize * size.y as usize).map(|index| i32::from_le_bytes(pixel(index)));
        Self { size, padded: [0; LANES].into_iter().chain(words).chain([0; LANES]).collect() }
    }

    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The index of a pixel in [`Self::words`].
    #[inline(always)]
    pub(super) fn index(&self, pixel: UVec2) -> usize {
        LANES + pixel.y as usize * self.size.x as usize + pixel.x as usize
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[i32] {
        &self.padded
    }
}

/// A command to draw a rectangle of an image on the screen.
#[derive(Clone, Debug)]
pub struct Blit {
    /// The source image.
    pub image: Arc<SpriteImage>,
    /// The source rectangle's top left corner and size, in texels.
    pub rect: [UVec2; 2],
    /// The screen position of that corner, in pixels. With a negative scale, the image extends left of or above
    /// it.
    pub origin: DVec2,
    /// Screen pixels per texel. A negative component flips the image.
    pub scale: DVec2,
    /// Whether it is sampled bilinearly instead of by nearest neighbour.
    pub is_filtered: bool,
    /// Whether it repeats along x.
    pub repeats: bool,
    /// An RGBA colour that multiplies each texel.
    pub tint: Pixel,
    /// The colour key: texels of this RGB value are transparent.
    pub color_key: Option<[u8; 3]>,
    /// It is hidden where a 3D surface's z is greater than this.
    pub z: Option<f32>,
}

impl Blit {
    /// Draws the whole image at `origin`, unscaled and untinted.
    pub fn of(image: &Arc<SpriteImage>, origin: DVec2) -> Self {
        let rect = [UVec2::ZERO, image.size];
        let scale = DVec2::ONE;
        let tint = [u8::MAX; 4];
        Self {
            image: image.clone(),
            rect,
            origin,
            scale,
            is_filtered: false,
            repeats: false,
            tint,
            color_key: None,
            z: None,
        }
    }

    pub(super) fn validate(&self, place: std::fmt::Arguments<'_>) -> Result<(), SceneError> {
        require_finite(
            place,
            self.origin.is_finite() && self.scale.is_finite() && !self.z.is_some_and(f32::is_nan),
        )?;
        if self.rect[0].saturating_add(self.rect[1]).cmpgt(self.image.size).any() {
            return Err(SceneError::new(
                SceneErrorKind::OutOfRange,
                place,
                "its `rect` reaches outside its image",
            ));
        }
        Ok(())
    }

    /// Whether it draws anything at a position on the screen.
    pub fn hit_test(&self, position: DVec2) -> bool {
        let texel = (position - self.origin) / self.scale;
        texel.min_element() >= 0.0 && texel.cmplt(self.rect[1].as_dvec2()).all() && {
            let [red, green, blue, alpha] = self
                .image
                .words()
                .get(self.image.index(self.rect[0].saturating_add(texel.as_uvec2())))
                .map_or([0; 4], |word| word.to_le_bytes());
            alpha > 0 && self.color_key != Some([red, green, blue])
        }
    }

    /// The pixels whose centres it covers on a screen of this size, as a top left corner and an exclusive end.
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
        (self.rect[1].x > 0 && first.cmplt(end).all()).then_some([first, end])
    }
}
