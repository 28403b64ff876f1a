//! Choosing the 255 colours of a whole animation, and mapping pixels to them.

use std::collections::BTreeSet;

use color_quant::NeuQuant;
use rayon::prelude::*;
use rayster_core::Pixel;

/// The palette index for transparent pixels, which is also the number of opaque colours.
pub const TRANSPARENT_INDEX: u8 = 255;

/// Colours are counted in cells of this many bits for each channel.
const CELL_BITS: u32 = 6;

/// The approximate size of the quantizer's training set.
const TRAINING_SAMPLES: f64 = 200_000.0;

fn is_transparent(pixel: &Pixel) -> bool {
    pixel[3] < 128
}

/// A fixed-size histogram of the colours in all frames of an animation.
#[derive(Default)]
pub struct ColorHistogram {
    /// Every colour, until there are too many for a palette.
    distinct: BTreeSet<[u8; 3]>,
    /// For each cell, the sums of red, green and blue, and the pixel count.
    cells: Vec<[u64; 4]>,
    has_transparency: bool,
}

impl ColorHistogram {
    pub fn count(&mut self, pixels: &[Pixel]) {
        self.cells.resize(1 << (3 * CELL_BITS), [0; 4]);
        self.has_transparency |= pixels.iter().any(is_transparent);
        for &[red, green, blue, _] in pixels.iter().filter(|pixel| !is_transparent(pixel)) {
            if self.distinct.len() <= TRANSPARENT_INDEX.into() {
                self.distinct.insert([red, green, blue]);
            }
            let cell = [red, green, blue]
                .into_iter()
                .fold(0, |cell, channel| cell << CELL_BITS | usize::from(channel >> (8 - CELL_BITS)));
            self.cells[cell]
                .iter_mut()
                .zip([red, green, blue, 1])
                .for_each(|(sum, part)| *sum += u64::from(part));
        }
    }

    pub fn has_transparency(&self) -> bool {
        self.has_transparency
    }

    pub fn palette(&self) -> Palette {
        if self.distinct.len() <= TRANSPARENT_INDEX.into() {
            return Palette::new(self.distinct.iter().copied().collect(), None);
        }
        // Weighting by the square root of the count stops large areas from taking all the palette entries.
        let used =
            || self.cells.iter().filter(|cell| cell[3] > 0).map(|&cell| (cell, (cell[3] as f64).sqrt()));
        let per_weight = TRAINING_SAMPLES / used().map(|(_, weight)| weight).sum::<f64>();
        let repeated = |([red, green, blue, count], weight): ([u64; 4], f64)| {
            let mean = [red, green, blue, 255 * count].map(|sum| (sum / count) as u8);
            std::iter::repeat_n(mean, (weight * per_weight).ceil() as usize)
        };
        let mut training_set: Vec<(u32, Pixel)> =
            (0_u32..).map(|index| index.wrapping_mul(0x9E37_79B9)).zip(used().flat_map(repeated)).collect();
        // NeuQuant learns incrementally, so the samples are shuffled by sorting on a hash of their index.
        training_set.sort_unstable();
        let training_set: Vec<Pixel> = training_set.into_iter().map(|(_, color)| color).collect();
        let network = NeuQuant::new(1, TRANSPARENT_INDEX.into(), training_set.as_flattened());
        Palette::new(network.color_map_rgb().as_chunks().0.to_vec(), Some(network))
    }
}

pub struct Palette {
    /// Without a `network`, this is the sorted list of every colour in the animation.
    colors: Vec<[u8; 3]>,
    padded: Vec<u8>,
    network: Option<NeuQuant>,
}

impl Palette {
    fn new(colors: Vec<[u8; 3]>, network: Option<NeuQuant>) -> Self {
        let mut padded = colors.as_flattened().to_vec();
        padded.resize(256 * 3, 0);
        Self { colors, padded, network }
    }

    /// Red, green and blue for all 256 indices.
    pub fn colors(&self) -> &[u8] {
        &self.padded
    }

    /// Maps pixels to palette indices. Ordered dithering lets an unchanged pixel keep its index between frames.
    pub fn indices(&self, pixels: &[Pixel], width: usize) -> Vec<u8> {
        const BAYER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 2, -3, 1], [4, 0, 3, -1]];
        let index = |(at, pixel @ &[red, green, blue, _]): (usize, &Pixel)| match &self.network {
            _ if is_transparent(pixel) => TRANSPARENT_INDEX,
            None => self.colors.partition_point(|&color| color < [red, green, blue]) as u8,
            Some(network) => {
                let [red, green, blue] = [red, green, blue]
                    .map(|channel| channel.saturating_add_signed(BAYER[at / width % 4][at % width % 4]));
                network.index_of(&[red, green, blue, u8::MAX]) as u8
            }
        };
        pixels.par_iter().enumerate().with_min_len(4096).map(index).collect()
    }
}
