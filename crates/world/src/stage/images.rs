//! The images of sprites and layers: files as they are, and text in the built-in font.

use font8x8::{BASIC_FONTS, BLOCK_FONTS, BOX_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::UVec2;
use image::DynamicImage;
use rayster_core::diagnostic::{Diagnostic, Report, abridged};
use rayster_core::sprites::SpriteImage;
use rayster_import::text::lines;

use super::schema::{Sprite, SpriteFrame};
use crate::format::{Document, Located, WorldDesc};

/// Converts a decoded image to 8-bit RGBA.
pub(crate) fn from_image(image: DynamicImage) -> SpriteImage {
    let image = image.into_rgba8();
    SpriteImage::from_fn(image.dimensions().into(), |index| image.as_chunks().0[index])
}

fn glyph(character: char) -> Option<[u8; 8]> {
    let fonts: [&dyn UnicodeFonts; 5] = [&BASIC_FONTS, &LATIN_FONTS, &GREEK_FONTS, &BOX_FONTS, &BLOCK_FONTS];
    fonts.into_iter().find_map(|font| font.get(character))
}

/// White letters, eight pixels square, with a pixel between lines.
pub(crate) fn text_bitmap(text: &str) -> SpriteImage {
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
    SpriteImage::from_fn(UVec2::new(width as u32, height as u32), pixel)
}

/// Reports frames that lie outside their images, and characters that the font lacks.
pub(crate) fn check<'a>(
    world: &WorldDesc,
    image_of: impl Fn(&Sprite, &SpriteFrame) -> Option<&'a SpriteImage>,
    document: &Document,
    report: &mut Report,
) {
    for sprite in world.objects.iter().filter_map(|object| object.sprite()) {
        if let Some(text) = &sprite.fields.text
            && let Some(missing) = text.value.chars().find(|&character| glyph(character).is_none())
        {
            document.report(
                report,
                text.span,
                Diagnostic::warning(format!("the pixel font has no `{missing}`, so it shows `?`")),
            );
        }
        for frame in sprite.frames() {
            let Some(Located { value: rect @ [x, y, width, height], span }) = &frame.rect else { continue };
            let Some(sheet) = image_of(sprite, frame) else { continue };
            let end = UVec2::new(*x, *y).saturating_add(UVec2::new(*width, *height));
            if width.min(height) == &0 || end.cmpgt(sheet.size()).any() {
                let name = sprite.texture_of(frame).map_or("the text".into(), |name| abridged(&name.value));
                let message = format!(
                    "the `rect` {rect:?} is empty or reaches outside {name}, which is {}x{}",
                    sheet.size().x,
                    sheet.size().y
                );
                document.report(
                    report,
                    *span,
                    Diagnostic::error(message).with_help("a rect is [x, y, width, height]"),
                );
            }
        }
    }
}
