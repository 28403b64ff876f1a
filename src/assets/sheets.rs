//! The images of sprites and layers: files as they are, and text in the built-in font.

use std::path::Path;

use font8x8::{BASIC_FONTS, BLOCK_FONTS, BOX_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::UVec2;

use super::{Assets, Log};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{abridged, lines};
use crate::scene::SpriteImage;
use crate::world::{Document, Located, WorldDesc};

pub fn load(path: &Path) -> Result<SpriteImage, Diagnostic> {
    let image = super::decode_image(path)?.into_rgba8();
    Ok(SpriteImage::new(image.dimensions().into(), image.pixels().map(|pixel| pixel.0)))
}

fn glyph(character: char) -> Option<[u8; 8]> {
    let fonts: [&dyn UnicodeFonts; 5] = [&BASIC_FONTS, &LATIN_FONTS, &GREEK_FONTS, &BOX_FONTS, &BLOCK_FONTS];
    fonts.into_iter().find_map(|font| font.get(character))
}

/// White letters, eight pixels square, with a pixel between lines.
pub fn text_bitmap(text: &str) -> SpriteImage {
    const SIDE: usize = 8;
    let glyphs = |line: &str| {
        line.chars().map(|character| glyph(character).or(glyph('?')).unwrap_or_default()).collect()
    };
    let rows: Vec<Vec<[u8; SIDE]>> = lines(text).map(glyphs).collect();
    let width = rows.iter().map(Vec::len).max().unwrap_or(0) * SIDE;
    let height = (rows.len() * (SIDE + 1)).saturating_sub(1);
    let pixel = |at: usize| {
        let x = at % width;
        let y = at / width;
        let bits = rows[y / (SIDE + 1)].get(x / SIDE).and_then(|glyph| glyph.get(y % (SIDE + 1)));
        [u8::MAX, u8::MAX, u8::MAX, bits.map_or(0, |bits| (bits >> (x % SIDE) & 1) * u8::MAX)]
    };
    SpriteImage::new(UVec2::new(width as u32, height as u32), (0..width * height).map(pixel))
}

/// Reports the frames that lie outside their images, and the letters that the font lacks.
pub fn check(world: &WorldDesc, assets: &Assets, document: &Document, log: &mut Log) {
    for sprite in world.objects.iter().filter_map(|object| object.sprite()) {
        if let Some(text) = &sprite.fields.text
            && let Some(missing) = text.value.chars().find(|&character| glyph(character).is_none())
        {
            document.report(
                &mut log.report,
                text.span,
                Diagnostic::warning(format!("the pixel font has no `{missing}`, so it shows `?`")),
            );
        }
        for frame in sprite.frames() {
            let (Some(Located { value: rect @ [x, y, width, height], span }), Some(sheet)) =
                (&frame.rect, assets.sheet_of(sprite, frame))
            else {
                continue;
            };
            let end = UVec2::new(*x, *y).saturating_add(UVec2::new(*width, *height));
            if width.min(height) == &0 || end.cmpgt(sheet.size).any() {
                let name = sprite.texture_of(frame).map_or("the text".into(), |name| abridged(&name.value));
                let message = format!(
                    "the `rect` {rect:?} is empty or reaches outside {name}, which is {}x{}",
                    sheet.size.x, sheet.size.y
                );
                document.report(
                    &mut log.report,
                    *span,
                    Diagnostic::error(message).with_help("a rect is [x, y, width, height]"),
                );
            }
        }
    }
}
