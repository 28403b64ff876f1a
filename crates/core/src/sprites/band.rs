//! A horizontal band of the screen, into which sprites are blended sixteen pixels at a time.

use std::ops::Range;

use glam::{DVec2, UVec2};
use shaders_cpu::blend;
use shaders_cpu::simd::{Int, LANES, Simd};

use super::{Blit, resample};
use crate::image::Pixel;

/// A depth tolerance, so that a surface at exactly the sprite's z doesn't hide it through rounding.
const Z_EPSILON: f32 = 1.0 / 64.0;

pub struct Band<'a> {
    rows: Range<u32>,
    width: usize,
    /// Each row is padded by one SIMD vector, so a blend never needs a partial store.
    pixels: Vec<i32>,
    is_opaque: bool,
    /// The world z of the 3D surface at each pixel of the whole screen.
    surface_z: Option<&'a [f32]>,
    /// One resampled row, for blits that aren't pixel-aligned copies.
    scratch: Vec<i32>,
}

impl<'a> Band<'a> {
    pub fn new(rows: Range<u32>, width: u32, background: Pixel, surface_z: Option<&'a [f32]>) -> Self {
        let pixels = vec![i32::from_le_bytes(background); (width as usize + LANES) * rows.len()];
        Self {
            rows,
            width: width as usize,
            pixels,
            is_opaque: background[3] == u8::MAX,
            surface_z,
            scratch: Vec::new(),
        }
    }

    /// Draws the part of a blit that is in this band. `[first, end]` is its [`Blit::covered`] rectangle.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, blit: &Blit, [first, end]: [UVec2; 2]) {
        let is_direct = !blit.repeats
            && blit.scale.abs() == DVec2::ONE
            && blit.scale.y > 0.0
            && blit.origin == blit.origin.floor();
        let is_mirrored = is_direct && blit.scale.x < 0.0;
        let count = (end.x - first.x) as usize;
        let key = blit
            .color_key
            .filter(|_| is_direct)
            .map(|[red, green, blue]| i32::from_le_bytes([red, green, blue, 0]));
        let hidden_by = self.surface_z.zip(blit.z.map(|z| z + Z_EPSILON + z.abs() * 1e-6));
        let lanes = simd.ints(std::array::from_fn(|lane| lane as i32));
        let corner = ((first.as_dvec2() + 0.5 - blit.origin) * blit.scale).as_uvec2();

        for y in first.y.max(self.rows.start)..end.y.min(self.rows.end) {
            let (source, start) = if is_direct {
                (blit.image.words(), blit.image.index(blit.rect[0] + corner + UVec2::new(0, y - first.y)))
            } else {
                resample::row(blit, first.x..end.x, y, &mut self.scratch);
                (&*self.scratch, 0)
            };
            let row =
                &mut self.pixels[(y - self.rows.start) as usize * (self.width + LANES) + first.x as usize..];
            for done in (0..count).step_by(LANES) {
                let mut src = match is_mirrored {
                    true => load(simd, source, start - done + 1 - LANES).permute(lanes ^ (LANES as i32 - 1)),
                    false => load(simd, source, start + done),
                };
                let mut shown = lanes.lt((count - done) as i32);
                if let Some(key) = key {
                    shown &= !(src & 0x00FF_FFFF).eq(key);
                }
                if let Some((surface, z)) = hidden_by {
                    shown &= load(
                        simd,
                        bytemuck::cast_slice(surface),
                        y as usize * self.width + first.x as usize + done,
                    )
                    .as_float_bits()
                    .le(z);
                }
                if blit.tint != [u8::MAX; 4] {
                    src = blend::tinted(src, blit.tint);
                }
                let src = shown.select(src, simd.splat_int(0));
                let dst = load(simd, row, done);
                let blended =
                    if self.is_opaque { blend::over_opaque(src, dst) } else { blend::over(src, dst) };
                row[done..done + LANES].copy_from_slice(&blended.to_array());
            }
        }
    }

    /// Copies the band to `target`, upscaled by `zoom` with nearest-neighbour sampling.
    pub fn enlarge_into(&self, target: &mut [Pixel], zoom: usize) {
        let width = self.width * zoom;
        for (source, rows) in self.pixels.chunks(self.width + LANES).zip(target.chunks_mut(width * zoom)) {
            match zoom {
                1 => rows.iter_mut().zip(source).for_each(|(pixel, word)| *pixel = word.to_le_bytes()),
                _ => rows[..width]
                    .chunks_mut(zoom)
                    .zip(source)
                    .for_each(|(run, word)| run.fill(word.to_le_bytes())),
            }
            (1..zoom).for_each(|copy| rows.copy_within(..width, copy * width));
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[i32], start: usize) -> Int<S> {
    simd.ints(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[start..start + LANES])))
}
