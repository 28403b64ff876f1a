//! Text in the built-in pixel font: white glyphs eight pixels square, with one pixel between lines.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use font8x8::{BASIC_FONTS, BLOCK_FONTS, BOX_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::UVec2;
use rayster_core::sprites::SpriteImage;
use rayster_import::text::lines;

const SIDE: u32 = 8;
const LINE_HEIGHT: u32 = SIDE + 1;

/// A text is one image unless that would have this many times the pixels of an image for each line.
const MAX_OVERHEAD: u64 = 4;

/// Rows from the top, each with its leftmost pixel in the lowest bit.
type Glyph = [u8; SIDE as usize];

pub(super) fn glyph(character: char) -> Option<Glyph> {
    let fonts: [&dyn UnicodeFonts; 5] = [&BASIC_FONTS, &LATIN_FONTS, &GREEK_FONTS, &BOX_FONTS, &BLOCK_FONTS];
    fonts.into_iter().find_map(|font| font.get(character))
}

/// The bitmap of a text, as pieces that are rasterized when they are first drawn. It is transparent outside them.
#[derive(Debug)]
pub(crate) struct TextBitmap {
    glyphs: Vec<Glyph>,
    /// Each line's range of `glyphs`.
    lines: Vec<Range<u32>>,
    size: UVec2,
    pieces: Vec<Piece>,
}

/// A rectangle of a text's bitmap.
#[derive(Debug)]
pub(super) struct Piece {
    pub min: UVec2,
    /// Exclusive.
    pub max: UVec2,
    image: OnceLock<Arc<SpriteImage>>,
}

impl Piece {
    fn new(min: UVec2, max: UVec2) -> Self {
        Self { min, max, image: OnceLock::new() }
    }

    fn area(&self) -> u64 {
        (self.max - self.min).as_u64vec2().element_product()
    }
}

impl TextBitmap {
    pub(crate) fn new(text: &str) -> Self {
        let mut glyphs = Vec::new();
        let mut add_line = |line: &str| {
            let start = glyphs.len() as u32;
            glyphs.extend(
                line.chars().map(|character| glyph(character).or_else(|| glyph('?')).unwrap_or_default()),
            );
            start..glyphs.len() as u32
        };
        let lines: Vec<Range<u32>> = lines(text).map(&mut add_line).collect();
        let width = |line: &Range<u32>| line.len() as u32 * SIDE;
        let height = (lines.len() as u32 * LINE_HEIGHT).saturating_sub(1);
        let size = UVec2::new(lines.iter().map(width).max().unwrap_or(0), height);

        // A line's piece has a transparent border, so that it is filtered as it would be within the whole bitmap.
        let of_line = |(row, line): (u32, &Range<u32>)| {
            let top = row * LINE_HEIGHT;
            Piece::new(
                UVec2::new(0, top.saturating_sub(1)),
                UVec2::new(width(line) + 1, top + LINE_HEIGHT).min(size),
            )
        };
        let mut pieces: Vec<Piece> =
            (0..).zip(&lines).filter(|(_, line)| !line.is_empty()).map(of_line).collect();
        let whole = Piece::new(UVec2::ZERO, size);
        if whole.area() <= MAX_OVERHEAD * pieces.iter().map(Piece::area).sum::<u64>() {
            pieces = vec![whole];
        }
        Self { glyphs, lines, size, pieces }
    }

    pub(super) fn size(&self) -> UVec2 {
        self.size
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The pixels of one of its pieces.
    pub(super) fn image<'a>(&self, piece: &'a Piece) -> &'a Arc<SpriteImage> {
        let size = piece.max - piece.min;
        let pixel = |index: usize| {
            let UVec2 { x, y } = piece.min + UVec2::new(index as u32 % size.x, index as u32 / size.x);
            let glyph = self.lines[(y / LINE_HEIGHT) as usize].clone().nth((x / SIDE) as usize);
            let bits = glyph.and_then(|glyph| self.glyphs[glyph as usize].get((y % LINE_HEIGHT) as usize));
            [u8::MAX, u8::MAX, u8::MAX, bits.map_or(0, |bits| (bits >> (x % SIDE) & 1) * u8::MAX)]
        };
        piece.image.get_or_init(|| SpriteImage::from_fn(size, pixel).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ragged_text_takes_pixels_for_its_characters_alone() {
        let bitmap = TextBitmap::new(&("x".repeat(900) + &"\n".repeat(900) + "x"));
        assert_eq!(bitmap.size(), UVec2::new(7200, 8108));
        assert_eq!(bitmap.pieces().iter().map(Piece::area).sum::<u64>(), 7200 * 9 + 9 * 9);
    }
}
