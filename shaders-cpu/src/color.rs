//! Tone mapping, and transfer functions between linear and encoded colour.

use crate::simd::{Float, Int, Simd, Vector};

/// How encoded colour values relate to linear ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransferFunction {
    /// The sRGB transfer function.
    Srgb,
    /// Encoded values are linear.
    Identity,
}

impl TransferFunction {
    /// Converts an encoded value in 0..=1 to linear.
    pub fn decode(self, encoded: f64) -> f64 {
        match self {
            Self::Identity => encoded,
            Self::Srgb if encoded <= 0.04045 => encoded / 12.92,
            Self::Srgb => libm::pow((encoded + 0.055) / 1.055, 2.4),
        }
    }

    /// Converts linear values to the nearest 8-bit code, clamping them to 0..=1.
    #[inline(always)]
    pub fn encode<S: Simd>(self, linear: Float<S>) -> Int<S> {
        // A polynomial fit of the sRGB curve in the fourth root of its input, within 0.003 of an 8-bit step.
        const CURVE: [f32; 6] = [-0.061629705, 0.164974, 1.2442139, -0.5575557, 0.27275226, -0.06275899];
        let linear = linear.clamp(0.0, 1.0);
        let encoded = match self {
            Self::Identity => linear,
            Self::Srgb => linear.le(0.0031308).select(linear * 12.92, linear.sqrt().sqrt().polynomial(CURVE)),
        };
        (encoded * 255.0 + 0.5).to_int()
    }

    /// Encodes linear colours as RGBA8 pixels, with `alpha` in 0..=255.
    #[inline(always)]
    pub fn pack<S: Simd>(self, color: Vector<S>, alpha: Int<S>) -> Int<S> {
        self.encode(color.x) | self.encode(color.y) << 8 | self.encode(color.z) << 16 | alpha << 24
    }
}

/// A tone-mapping operator, from HDR radiance to linear display values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMap {
    /// Clamps each channel to 0..=1.
    Clamp,
    /// `c / (1 + c)` for each channel.
    Reinhard,
    /// Leaves colours below 0.6 unchanged, and compresses and desaturates brighter ones toward white.
    Soft,
    /// No tone mapping, for floating-point output.
    Unbounded,
}

impl ToneMap {
    /// Maps linear radiance to a linear display colour.
    #[inline(always)]
    pub fn apply<S: Simd>(self, linear: Vector<S>) -> Vector<S> {
        const KNEE: f32 = 0.6;
        // A finite ceiling keeps the quotients below from being NaN.
        let limit = if self == Self::Clamp { 1.0 } else { 1e30 };
        let c =
            Vector::new(linear.x.clamp(0.0, limit), linear.y.clamp(0.0, limit), linear.z.clamp(0.0, limit));
        match self {
            Self::Clamp | Self::Unbounded => c,
            Self::Reinhard => Vector::new(c.x / (c.x + 1.0), c.y / (c.y + 1.0), c.z / (c.z + 1.0)),
            Self::Soft => {
                let peak = c.max_element();
                let bright = peak.gt(KNEE);
                if bright.none() {
                    return c;
                }
                let mapped_peak = 1.0 - 0.16 / (peak - 0.2);
                let saturation = 1.0 / (0.1 * (peak - mapped_peak) + 1.0);
                bright.select(c * (mapped_peak / peak * saturation) + mapped_peak * (1.0 - saturation), c)
            }
        }
    }
}
