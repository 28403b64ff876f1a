//! From light to bytes: tone mapping and the sRGB curve.

use crate::simd::{Float, Int, Simd, Vector};

/// How stored colours relate to amounts of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransferFunction {
    /// The sRGB curve.
    Srgb,
    /// They are the same thing.
    Identity,
}

impl TransferFunction {
    /// The amount of light for a stored value in 0..=1.
    pub fn decode(self, encoded: f64) -> f64 {
        match self {
            Self::Identity => encoded,
            Self::Srgb if encoded <= 0.04045 => encoded / 12.92,
            Self::Srgb => libm::pow((encoded + 0.055) / 1.055, 2.4),
        }
    }

    /// The nearest byte for an amount of light.
    #[inline(always)]
    pub fn encode<S: Simd>(self, linear: Float<S>) -> Int<S> {
        // In the fourth root the curve is nearly a parabola; this is within 0.003 of a level.
        const CURVE: [f32; 6] = [-0.061629705, 0.164974, 1.2442139, -0.5575557, 0.27275226, -0.06275899];
        let linear = linear.clamp(0.0, 1.0);
        let encoded = match self {
            Self::Identity => linear,
            Self::Srgb => linear.le(0.0031308).select(linear * 12.92, linear.sqrt().sqrt().polynomial(CURVE)),
        };
        (encoded * 255.0 + 0.5).to_int()
    }

    /// Pixels whose bytes in memory are red, green, blue and `alpha`.
    #[inline(always)]
    pub fn pack<S: Simd>(self, color: Vector<S>, alpha: Int<S>) -> Int<S> {
        self.encode(color.x) | self.encode(color.y) << 8 | self.encode(color.z) << 16 | alpha << 24
    }
}

/// How unbounded light is brought into 0..=1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMap {
    /// Cuts each channel off at 1.
    Clamp,
    /// `c / (1 + c)` for each channel.
    Reinhard,
    /// Leaves colours under 0.6 alone, and rolls brighter ones off toward white.
    Soft,
    /// Leaves light as it is, for a picture that holds floats.
    Unbounded,
}

impl ToneMap {
    /// The displayed colour for an amount of light.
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
