//! Resamples one row of a blit that is scaled, repeated or off the pixel grid.

use std::ops::Range;

use glam::{DVec2, UVec2, Vec4};
use shaders_cpu::simd::LANES;

use super::Blit;

/// Fills `row` with the blit's pixels in `columns` of screen row `y`, followed by one SIMD vector of padding.
pub fn row(blit: &Blit, columns: Range<u32>, y: u32, row: &mut Vec<i32>) {
    let [corner, size] = blit.rect;
    let words = blit.image.words();
    // Clamp to the source rectangle, so that neighbouring frames of the sheet never bleed in.
    let texel = |position: DVec2| {
        let word = words[blit.image.index(corner + position.as_uvec2().min(size - 1))];
        if blit.color_key.is_some_and(|key| word.to_le_bytes()[..3] == key) { 0 } else { word }
    };
    let position = |x: u32| (UVec2::new(x, y).as_dvec2() + 0.5 - blit.origin) / blit.scale;
    row.clear();
    if blit.repeats {
        let start = blit.image.index(corner + UVec2::new(0, (position(0).y as u32).min(size.y - 1)));
        let skipped = (-blit.origin.x).rem_euclid(size.x.into()) as usize;
        row.extend(words[start..start + size.x as usize].iter().cycle().skip(skipped).take(columns.len()));
    } else if blit.is_filtered {
        row.extend(columns.map(|x| bilinear(position(x) - 0.5, texel)));
    } else {
        row.extend(columns.map(|x| texel(position(x))));
    }
    row.extend([0; LANES]);
}

/// Interpolates with premultiplied alpha, so that transparent texels leave no fringe.
fn bilinear(position: DVec2, texel: impl Fn(DVec2) -> i32) -> i32 {
    let premultiplied = |step: DVec2| {
        let color = Vec4::from(texel(position.floor() + step).to_le_bytes().map(f32::from));
        (color * color.w).with_w(color.w)
    };
    let within = (position - position.floor()).as_vec2();
    let mix = |a: Vec4, b: Vec4, amount: f32| a + (b - a) * amount;
    let across = |step: DVec2| mix(premultiplied(step), premultiplied(step + DVec2::X), within.x);
    let sum = mix(across(DVec2::ZERO), across(DVec2::Y), within.y);
    i32::from_le_bytes(((sum / sum.w.max(1e-6)).with_w(sum.w) + 0.5).as_u8vec4().into())
}
