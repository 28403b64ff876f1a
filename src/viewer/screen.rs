//! The window's pixels: a picture stretched to fit, and panels of text over it.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::base::picture::{Picture, Pixel};
use crate::base::size::Size;

const GLYPH_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const LINE_HEIGHT: usize = 18;
const PADDING: usize = 6;
const MARGIN: usize = 8;

/// Where a panel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corner {
    TopLeft,
    Center,
    BottomLeft,
}

/// Pixels as 0RGB, the form that windows take.
pub struct Canvas {
    pub pixels: Vec<u32>,
    pub width: usize,
    pub height: usize,
}

impl Canvas {
    pub fn new(size: Size) -> Self {
        Self { pixels: vec![0; size.area()], width: size.width() as usize, height: size.height() as usize }
    }

    /// Fills the canvas with a picture. Where that is see-through, a chequer shows.
    pub fn stretch(&mut self, picture: &Picture) {
        let (width, from) = (self.width, picture.size().as_uvec2().as_usizevec2());
        let columns: Vec<usize> = (0..width).map(|x| (2 * x + 1) * from.x / (2 * width)).collect();
        let mut rows = self.pixels.chunks_mut(width).enumerate().peekable();
        while let Some((y, row)) = rows.next() {
            let source_row = |y: usize| (2 * y + 1) * from.y / (2 * self.height);
            let source = &picture.pixels()[source_row(y) * from.x..][..from.x];
            for (x, (pixel, &column)) in row.iter_mut().zip(&columns).enumerate() {
                *pixel = shown(source[column], x, y);
            }
            while let Some((_, same)) = rows.next_if(|(next, _)| source_row(*next) == source_row(y)) {
                same.copy_from_slice(row);
            }
        }
    }

    /// Writes white text on a translucent panel of the colour `tint`. Long lines are wrapped.
    pub fn panel(&mut self, text: &str, corner: Corner, tint: u32) {
        let room = |length: usize, each: usize| (length.saturating_sub(2 * (MARGIN + PADDING)) / each).max(1);
        let (most_columns, most_lines) = (room(self.width, GLYPH_WIDTH), room(self.height, LINE_HEIGHT));
        let wrap = |line: &str| {
            let characters: Vec<char> = line.chars().chain(line.is_empty().then_some(' ')).collect();
            characters.chunks(most_columns).map(<[char]>::to_vec).collect::<Vec<_>>()
        };
        let lines: Vec<Vec<char>> = text.lines().flat_map(wrap).take(most_lines).collect();
        let width = lines.iter().map(Vec::len).max().unwrap_or(0) * GLYPH_WIDTH + 2 * PADDING;
        let height = lines.len() * LINE_HEIGHT + 2 * PADDING;
        let (left, top) = match corner {
            Corner::TopLeft => (MARGIN, MARGIN),
            Corner::Center => (self.width.saturating_sub(width) / 2, self.height.saturating_sub(height) / 2),
            Corner::BottomLeft => (MARGIN, self.height.saturating_sub(height + MARGIN)),
        };
        for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
            self.blend(x, y, tint, 215);
        }
        for (number, line) in lines.iter().enumerate() {
            for (column, &character) in line.iter().enumerate() {
                self.glyph(
                    character,
                    left + PADDING + column * GLYPH_WIDTH,
                    top + PADDING + 1 + number * LINE_HEIGHT,
                );
            }
        }
    }

    fn glyph(&mut self, character: char, left: usize, top: usize) {
        let raster = |character| get_raster(character, FontWeight::Regular, RasterHeight::Size16);
        let Some(glyph) = raster(character).or_else(|| raster('?')) else { return };
        for (y, row) in glyph.rows().enumerate() {
            row.iter().enumerate().for_each(|(x, &cover)| self.blend(left + x, top + y, 0xFF_FFFF, cover));
        }
    }

    fn blend(&mut self, x: usize, y: usize, color: u32, cover: u8) {
        if let Some(pixel) = self.pixels.get_mut(y * self.width + x).filter(|_| x < self.width) {
            *pixel = mix(*pixel, color, cover);
        }
    }
}

fn shown([red, green, blue, alpha]: Pixel, x: usize, y: usize) -> u32 {
    let color = u32::from_be_bytes([0, red, green, blue]);
    if alpha == u8::MAX {
        color
    } else {
        mix(if (x ^ y) & 16 == 0 { 0x60_6060 } else { 0x80_8080 }, color, alpha)
    }
}

fn mix(under: u32, over: u32, cover: u8) -> u32 {
    let (under, over, cover) = (under.to_be_bytes(), over.to_be_bytes(), u32::from(cover));
    u32::from_be_bytes(std::array::from_fn(|at| {
        ((u32::from(under[at]) * (255 - cover) + u32::from(over[at]) * cover) / 255) as u8
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_stretched_evenly() {
        let mut canvas = Canvas::new(Size::clamped(4, 3));
        canvas.stretch(
            &Picture::from_pixels(Size::clamped(2, 1), vec![[1, 2, 3, 255], [4, 5, 6, 255]]).unwrap(),
        );
        assert_eq!(canvas.pixels, [0x01_0203, 0x01_0203, 0x04_0506, 0x04_0506].repeat(3));
    }

    #[test]
    fn panels_fit_any_window() {
        for (width, height) in [(1, 1), (30, 500), (500, 30), (300, 200)] {
            for corner in [Corner::TopLeft, Corner::Center, Corner::BottomLeft] {
                let mut canvas = Canvas::new(Size::clamped(width, height));
                canvas.panel(&"a long line, with é and 字\n\n".repeat(50), corner, 0xFF_0000);
                assert!(
                    width == 1 || canvas.pixels.iter().any(|pixel| pixel & 0xFF > 128),
                    "{width}x{height} has no text"
                );
            }
        }
    }
}
