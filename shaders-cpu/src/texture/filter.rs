//! Nearest, bilinear and trilinear sampling. Textures repeat.

use super::Texture;
use crate::simd::{Float, Int, LANES, Simd, Vector};

/// A texture filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Nearest-neighbour sampling of mip level 0.
    Nearest,
    /// Bilinear interpolation in mip level 0.
    Bilinear,
    /// Bilinear interpolation in the two mip levels nearest the pixel's footprint, blended linearly.
    Trilinear,
}

/// Texture coordinates, with (0, 0) at the image's top left and (1, 1) at its bottom right.
#[derive(Clone, Copy)]
pub struct TexCoord<S: Simd> {
    /// The horizontal and vertical coordinates.
    pub uv: [Float<S>; 2],
    /// The derivatives of `uv` per pixel in x, then in y. Only [`Filter::Trilinear`] reads them.
    pub derivatives: [[Float<S>; 2]; 2],
}

/// Filtered texels.
#[derive(Clone, Copy)]
pub struct Texels<S: Simd> {
    /// Linear and not premultiplied.
    pub color: Vector<S>,
    /// From 0 to 1.
    pub alpha: Float<S>,
}

const UNORM16_SCALE: f32 = 1.0 / u16::MAX as f32;

/// Premultiplied colour and alpha, from 0 to 65535.
#[derive(Clone, Copy)]
struct Premultiplied<S: Simd>(Vector<S>, Float<S>);

impl<S: Simd> Premultiplied<S> {
    #[inline(always)]
    fn unpack(red_green: Float<S>, blue_alpha: Float<S>) -> Self {
        let rg = red_green.to_bits();
        let ba = blue_alpha.to_bits();
        let color =
            Vector::new((rg & 0xFFFF).to_float(), (rg >> 16 & 0xFFFF).to_float(), (ba & 0xFFFF).to_float());
        Self(color, (ba >> 16 & 0xFFFF).to_float())
    }

    #[inline(always)]
    fn lerp(self, other: Self, amount: Float<S>) -> Self {
        Self(self.0 + (other.0 - self.0) * amount, self.1.lerp(other.1, amount))
    }
}

impl Texture {
    /// The texels at `coord`. Any input is safe, NaN included.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, coord: &TexCoord<S>, filter: Filter) -> Texels<S> {
        if self.min_alpha < u16::MAX {
            let Premultiplied(color, alpha) = self.filtered::<S, 4>(coord, filter);
            return Texels { color: color * (1.0 / alpha.max(1.0)), alpha: alpha / f32::from(u16::MAX) };
        }
        // Leaving the alpha unused lets the compiler drop a quarter of the arithmetic.
        let Premultiplied(color, _) = self.filtered::<S, 3>(coord, filter);
        Texels { color: color * UNORM16_SCALE, alpha: color.simd().splat(1.0) }
    }

    #[inline(always)]
    fn filtered<S: Simd, const N: usize>(&self, coord: &TexCoord<S>, filter: Filter) -> Premultiplied<S> {
        let simd = coord.uv[0].simd();
        let uv = [coord.uv[0].fract().clamp(0.0, 1.0), coord.uv[1].fract().clamp(0.0, 1.0)];
        if filter == Filter::Nearest {
            self.nearest::<S, N>(uv)
        } else {
            let level =
                if filter == Filter::Trilinear { self.level(&coord.derivatives) } else { simd.splat(0.0) };
            let fine = self.bilinear::<S, N>(uv, level.to_int());
            if level.fract().gt(0.0).any() {
                let coarse = self.bilinear::<S, N>(uv, (level.to_int() + 1).min(self.last_level as i32));
                fine.lerp(coarse, level.fract())
            } else {
                fine
            }
        }
    }

    #[inline(always)]
    fn level<S: Simd>(&self, [x, y]: &[[Float<S>; 2]; 2]) -> Float<S> {
        let width = self.width as f32;
        let height = self.height as f32;
        let [xu, xv] = [x[0] * width, x[1] * height];
        let [yu, yv] = [y[0] * width, y[1] * height];
        let longer_squared = (xu * xu + xv * xv).max(yu * yu + yv * yv);
        (longer_squared.max(1.0).log2() * 0.5).min(self.last_level as f32)
    }

    #[inline(always)]
    fn nearest<S: Simd, const N: usize>(&self, [u, v]: [Float<S>; 2]) -> Premultiplied<S> {
        let x = (u * self.width as f32).to_int().min(self.width as i32 - 1);
        let y = (v * self.height as f32).to_int().min(self.height as i32 - 1);
        self.pair::<S, N>(y * (self.width as i32 + 1) + x)[0]
    }

    #[inline(always)]
    fn bilinear<S: Simd, const N: usize>(&self, [u, v]: [Float<S>; 2], level: Int<S>) -> Premultiplied<S> {
        let simd = level.simd();
        let width = (simd.splat_int(self.width as i32) >> level).max(1);
        let height = (simd.splat_int(self.height as i32) >> level).max(1);
        let (x, fx) = texel_before(u, width);
        let (y, fy) = texel_before(v, height);
        let stride = width + 1;
        let index = simd.ints(self.level_offsets.0).permute(level) + y * stride + x;
        let [top_left, top_right] = self.pair::<S, N>(index);
        let [left, right] = self.pair::<S, N>(index + stride);
        top_left.lerp(top_right, fx).lerp(left.lerp(right, fx), fy)
    }

    /// The texels at `index` and those to their right, if each has `N` channels.
    #[inline(always)]
    fn pair<S: Simd, const N: usize>(&self, index: Int<S>) -> [Premultiplied<S>; 2] {
        let indices: [u32; LANES] = bytemuck::cast(index.to_array());
        let words = index.simd().gather(
            #[inline(always)]
            |lane| {
                let at = indices[lane] as usize * N;
                bytemuck::pod_read_unaligned(bytemuck::cast_slice::<u16, u8>(&self.channels[at..at + 8]))
            },
        );
        let left = Premultiplied::unpack(words[0], words[1]);
        if N == 4 {
            return [left, Premultiplied::unpack(words[2], words[3])];
        }
        // Without alpha, the second texel's channels come one place earlier. Neither fourth value is used.
        let Premultiplied(Vector { x: green, y: blue, .. }, _) = Premultiplied::unpack(words[2], words[3]);
        [left, Premultiplied(Vector::new(left.1, green, blue), left.1)]
    }
}

/// The last texel whose centre is not past `position`, and how far it is to the next one's.
#[inline(always)]
fn texel_before<S: Simd>(position: Float<S>, length: Int<S>) -> (Int<S>, Float<S>) {
    let position = position * length.to_float() - 0.5;
    let texel = position.floor().to_int();
    (texel.lt(0).select(length - 1, texel), position.fract())
}
