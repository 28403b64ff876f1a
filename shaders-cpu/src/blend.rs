//! Blending 8-bit pixels with straight alpha. A pixel is a word whose lowest byte is red.

use crate::simd::{Int, Simd};

const TWO_BYTES: i32 = 0x00FF_00FF;

/// Divides both halves of each word by 255, to the nearest whole number.
#[inline(always)]
fn over_255<S: Simd>(halves: Int<S>) -> Int<S> {
    let halves = halves + 0x0080_0080;
    (halves + (halves >> 8 & TWO_BYTES)) >> 8 & TWO_BYTES
}

/// Multiplies each channel by the tint's.
#[inline(always)]
pub fn tinted<S: Simd>(pixels: Int<S>, tint: [u8; 4]) -> Int<S> {
    let [red, green, blue, alpha] = tint.map(i32::from);
    let low = pixels & TWO_BYTES;
    let high = pixels >> 8 & TWO_BYTES;
    over_255((low & 0xFF) * red + (low & !0xFF) * blue)
        | over_255((high & 0xFF) * green + (high & !0xFF) * alpha) << 8
}

/// Lays pixels over opaque ones, two channels in each multiplication.
#[inline(always)]
pub fn over_opaque<S: Simd>(over: Int<S>, under: Int<S>) -> Int<S> {
    let alpha = over >> 24 & 0xFF;
    let rest = alpha ^ 0xFF;
    let red_blue = over_255((over & TWO_BYTES) * alpha + (under & TWO_BYTES) * rest);
    let green = over_255((over >> 8 & 0xFF) * alpha + (under >> 8 & 0xFF) * rest);
    red_blue | green << 8 | 0xFF << 24
}

/// Lays pixels over ones that may be transparent themselves.
#[inline(always)]
pub fn over<S: Simd>(over: Int<S>, under: Int<S>) -> Int<S> {
    let alpha = (over >> 24 & 0xFF).to_float();
    let rest = (under >> 24 & 0xFF).to_float() * (255.0 - alpha) / 255.0;
    let share = alpha / (alpha + rest).max(f32::MIN_POSITIVE);
    let mut blended = (alpha + rest + 0.5).to_int() << 24;
    for shift in [0, 8, 16] {
        blended |= ((under >> shift & 0xFF).to_float().lerp((over >> shift & 0xFF).to_float(), share) + 0.5)
            .to_int()
            << shift;
    }
    blended
}
