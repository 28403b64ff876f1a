//! The window's pixels: a picture stretched to fit.

use rayster_core::{Image, Pixel};
use rayster_world::draw2d::blend;

/// Scales a picture to fill `screen`, over a checkerboard where it is transparent.
pub fn stretch(picture: &Image, screen: &mut Image) {
    let [from, to] = [picture.size(), screen.size()].map(|size| size.as_uvec2().as_usizevec2());
    let columns: Vec<usize> = (0..to.x).map(|x| (2 * x + 1) * from.x / (2 * to.x)).collect();
    let source_row = |y: usize| (2 * y + 1) * from.y / (2 * to.y);
    let mut rows = screen.pixels_mut().chunks_mut(to.x).enumerate().peekable();
    while let Some((y, row)) = rows.next() {
        let source = &picture.pixels()[source_row(y) * from.x..][..from.x];
        for (x, (pixel, &column)) in row.iter_mut().zip(&columns).enumerate() {
            *pixel = shown(source[column], x, y);
        }
        while let Some((_, same)) = rows.next_if(|(next, _)| source_row(*next) == source_row(y)) {
            same.copy_from_slice(row);
        }
    }
}

fn shown(color: Pixel, x: usize, y: usize) -> Pixel {
    if color[3] == u8::MAX {
        return color;
    }
    let mut chequer = if (x ^ y) & 16 == 0 { [96, 96, 96, 255] } else { [128, 128, 128, 255] };
    blend(&mut chequer, color, 1.0);
    chequer
}

/// Converts pixels to minifb's 0RGB format.
pub fn pack(screen: &Image, words: &mut Vec<u32>) {
    words.clear();
    words.extend(screen.pixels().iter().map(|&pixel| u32::from_be_bytes(pixel) >> 8));
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayster_core::Size;

    #[test]
    fn a_preview_is_stretched_evenly() {
        let mut screen = Image::zeroed(Size::clamped(4, 3));
        let mut words = Vec::new();
        stretch(&Image::new(Size::clamped(2, 1), vec![[1, 2, 3, 255], [4, 5, 6, 255]]).unwrap(), &mut screen);
        pack(&screen, &mut words);
        assert_eq!(words, [0x01_0203, 0x01_0203, 0x04_0506, 0x04_0506].repeat(3));
    }
}
