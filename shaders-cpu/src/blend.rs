//! Alpha blending of 8-bit RGBA pixels with straight alpha. A pixel is a 32-bit word with red in its lowest byte.

use crate::simd::{Int, Simd};

const EVEN_BYTES: i32 = 0x00FF_00FF;

/// Divides both 16-bit halves of each word by 255, rounding to nearest.
#[inline(always)]
fn div_255<S: Simd>(halves: Int<S>) -> Int<S> {
    let halves = halves + 0x0080_0080;
    (halves + (halves >> 8 & EVEN_BYTES)) >> 8 & EVEN_BYTES
}

/// Multiplies each channel by the tint's.
#[inline(always)]
pub fn tinted<S: Simd>(pixels: Int<S>, tint: [u8; 4]) -> Int<S> {
    let [red, green, blue, alpha] = tint.map(i32::from);
    let low = pixels & EVEN_BYTES;
    let high = pixels >> 8 & EVEN_BYTES;
    div_255((low & 0xFF) * red + (low & !0xFF) * blue)
        | div_255((high & 0xFF) * green + (high & !0xFF) * alpha) << 8
}

/// Porter-Duff source-over for an opaque destination. Each multiplication handles two channels.
#[inline(always)]
pub fn over_opaque<S: Simd>(src: Int<S>, dst: Int<S>) -> Int<S> {
    let alpha = src >> 24 & 0xFF;
    let dst_weight = alpha ^ 0xFF;
    let red_blue = div_255((src & EVEN_BYTES) * alpha + (dst & EVEN_BYTES) * dst_weight);
    let green = div_255((src >> 8 & 0xFF) * alpha + (dst >> 8 & 0xFF) * dst_weight);
    red_blue | green << 8 | 0xFF << 24
}

/// Porter-Duff source-over for a destination of any alpha.
#[inline(always)]
pub fn over<S: Simd>(src: Int<S>, dst: Int<S>) -> Int<S> {
    let alpha = (src >> 24 & 0xFF).to_float();
    let dst_weight = (dst >> 24 & 0xFF).to_float() * (255.0 - alpha) / 255.0;
    let src_weight = alpha / (alpha + dst_weight).max(f32::MIN_POSITIVE);
    let mut blended = (alpha + dst_weight + 0.5).to_int() << 24;
    for shift in [0, 8, 16] {
        blended |= ((dst >> shift & 0xFF).to_float().lerp((src >> shift & 0xFF).to_float(), src_weight)
            + 0.5)
            .to_int()
            << shift;
    }
    blended
}
