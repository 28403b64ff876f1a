//! Textures, stored so that filtering is cheap.
//!
//! Texels are decoded and premultiplied beforehand, at 16 bits a channel. Each level repeats its first
//! column and row at the far side, so a bilinear tap is two 16-byte loads that never have to wrap.

mod filter;
mod mipmap;

pub use filter::{Filter, TexCoord, Texels};

use crate::simd::{LANES, Row};

/// Linear, premultiplied red, green, blue and alpha.
pub type Texel = [u16; 4];

/// An image and its box-filtered mip chain, down to one texel.
#[derive(Debug)]
pub struct Texture {
    width: u32,
    height: u32,
    texels: Vec<Texel>,
    /// The index of each level's first texel.
    level_offsets: Row<i32>,
    last_level: u32,
    min_alpha: u16,
}

impl Texture {
    /// The longest side that a texture may have.
    pub const MAX_SIDE: u32 = 1 << (LANES - 2);

    /// Builds a texture whose rows, from the top, are written by `fill`.
    ///
    /// # Panics
    /// If a side is 0 or longer than [`Self::MAX_SIDE`].
    pub fn new(width: u32, height: u32, mut fill: impl FnMut(usize, &mut [Texel])) -> Self {
        assert!(width.min(height) > 0 && width.max(height) <= Self::MAX_SIDE);
        let last_level = width.max(height).ilog2();
        let size = |level: u32| [width, height].map(|side| (side >> level).max(1) as usize);
        let stored = |level: u32| (size(level)[0] + 1) * (size(level)[1] + 1);
        let mut texels = vec![[0; 4]; (0..=last_level).map(stored).sum()];
        let mut level_offsets = Row::default();
        let mut min_alpha = u16::MAX;

        let (mut larger, mut rest) = texels.split_at_mut(stored(0));
        write_level(larger, size(0), |y, row| {
            fill(y, row);
            min_alpha = row.iter().fold(min_alpha, |min, texel| min.min(texel[3]));
        });
        for level in 1..=last_level {
            level_offsets.0[level as usize] = level_offsets.0[level as usize - 1] + larger.len() as i32;
            let smaller;
            (smaller, rest) = rest.split_at_mut(stored(level));
            let mut downsampler = mipmap::Downsampler::new(larger, size(level - 1), size(level));
            write_level(smaller, size(level), |y, row| downsampler.write_row(y, row));
            larger = smaller;
        }
        Self { width, height, texels, level_offsets, last_level, min_alpha }
    }

    /// Whether some texel's alpha is lower than `cutoff`.
    pub fn has_alpha_below(&self, cutoff: f32) -> bool {
        f32::from(self.min_alpha) < cutoff * f32::from(u16::MAX)
    }
}

fn write_level(level: &mut [Texel], [width, height]: [usize; 2], mut fill: impl FnMut(usize, &mut [Texel])) {
    let stride = width + 1;
    for (y, row) in level.chunks_exact_mut(stride).take(height).enumerate() {
        fill(y, &mut row[..width]);
        row[width] = row[0];
    }
    level.copy_within(..stride, height * stride);
}
