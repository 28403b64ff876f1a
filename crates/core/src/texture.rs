//! Textures and environment maps from pixels in memory.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use shaders_cpu::color::TransferFunction;
use shaders_cpu::environment::{self, EnvironmentMap};
use shaders_cpu::texture;

use crate::error::{SceneError, require_finite, require_length, require_within};
use crate::image::Size;

/// RGBA pixels with straight alpha, in rows from the top.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pixels<'a> {
    /// Eight bits for each channel.
    Rgba8(&'a [[u8; 4]]),
    /// Sixteen bits for each channel.
    Rgba16(&'a [[u16; 4]]),
}

/// What a texture's pixels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureUsage {
    /// Colours with this transfer function, or with the identity, data such as normals.
    Color(TransferFunction),
    /// An alpha mask. If every pixel is opaque, the green channel is the mask.
    Mask,
}

impl TextureUsage {
    fn transfer(self) -> TransferFunction {
        match self {
            Self::Color(transfer) => transfer,
            Self::Mask => TransferFunction::Identity,
        }
    }
}

/// An immutable image with its mipmaps. Clones share the texels, and are equal.
#[derive(Clone, Debug)]
pub struct Texture(pub(crate) Arc<texture::Texture>);

/// The linear value of each 16-bit sRGB value.
static FROM_SRGB: LazyLock<Vec<u16>> =
    LazyLock::new(|| (0..=u16::MAX).map(|stored| decode(stored, TransferFunction::Srgb)).collect());

fn decode(stored: u16, transfer: TransferFunction) -> u16 {
    (transfer.decode(f64::from(stored) / 65535.0) * 65535.0).round() as u16
}

fn decode_by_table(stored: u16, transfer: TransferFunction) -> u16 {
    if transfer == TransferFunction::Srgb { FROM_SRGB[usize::from(stored)] } else { stored }
}

impl Texture {
    /// Copies the pixels, and builds the mipmaps.
    pub fn new(size: Size, pixels: Pixels<'_>, usage: TextureUsage) -> Result<Self, SceneError> {
        match pixels {
            Pixels::Rgba8(pixels) => Self::from_8_bit::<4>(size, Cow::Borrowed(pixels.as_flattened()), usage),
            Pixels::Rgba16(pixels) => {
                let linear = |stored| decode_by_table(stored, usage.transfer());
                Self::convert::<_, 4>(size, Cow::Borrowed(pixels.as_flattened()), usage, linear, |alpha| {
                    alpha
                })
            }
        }
    }

    /// Like [`Texture::new`], for an image of 8-bit grey, grey and alpha, RGB or RGBA, by its number of `channels`.
    /// It frees the bytes as it converts them, so the image is never held twice.
    pub fn from_bytes(
        size: Size,
        channels: usize,
        bytes: Vec<u8>,
        usage: TextureUsage,
    ) -> Result<Self, SceneError> {
        require_within("channels", channels, 1..=4)?;
        let convert =
            [Self::from_8_bit::<1>, Self::from_8_bit::<2>, Self::from_8_bit::<3>, Self::from_8_bit::<4>]
                [channels - 1];
        convert(size, Cow::Owned(bytes), usage)
    }

    fn from_8_bit<const N: usize>(
        size: Size,
        bytes: Cow<'_, [u8]>,
        usage: TextureUsage,
    ) -> Result<Self, SceneError> {
        let table: [u16; 256] = std::array::from_fn(|stored| decode(stored as u16 * 257, usage.transfer()));
        Self::convert::<_, N>(
            size,
            bytes,
            usage,
            |stored| table[usize::from(stored)],
            |alpha| u16::from(alpha) * 257,
        )
    }

    fn convert<T: Copy, const N: usize>(
        size: Size,
        source: Cow<'_, [T]>,
        usage: TextureUsage,
        linear: impl Fn(T) -> u16,
        opacity: impl Fn(T) -> u16,
    ) -> Result<Self, SceneError> {
        require_length("pixels", source.len() / N, size.area())?;
        let color =
            |pixel: &[T; N]| std::array::from_fn(|channel| linear(pixel[if N < 3 { 0 } else { channel }]));
        let own_alpha = |pixel: &[T; N]| if N.is_multiple_of(2) { opacity(pixel[N - 1]) } else { u16::MAX };
        let pixels = source.as_chunks::<N>().0;
        let is_grey_mask =
            usage == TextureUsage::Mask && pixels.iter().all(|pixel| own_alpha(pixel) == u16::MAX);
        let alpha = |pixel: &[T; N]| if is_grey_mask { color(pixel)[1] } else { own_alpha(pixel) };
        let premultiplied = |pixel: &[T; N]| {
            let alpha = alpha(pixel);
            let [red, green, blue] = color(pixel)
                .map(|channel: u16| ((u32::from(channel) * u32::from(alpha) + 32767) / 65535) as u16);
            [red, green, blue, alpha]
        };
        let texture = match pixels.iter().map(alpha).fold(u16::MAX, u16::min) {
            u16::MAX => texture::Texture::opaque(size.width(), size.height(), convert_rows(source, color)),
            min_alpha => texture::Texture::with_alpha(
                size.width(),
                size.height(),
                min_alpha,
                convert_rows(source, premultiplied),
            ),
        };
        Ok(Self(texture.into()))
    }

    /// Whether some texel's alpha is lower than `cutoff`.
    pub fn has_alpha_below(&self, cutoff: f32) -> bool {
        self.0.has_alpha_below(cutoff)
    }
}

/// Converts rows, which must be asked for from the bottom up. An owned source shrinks as they are.
fn convert_rows<T: Copy, Texel, const N: usize>(
    mut source: Cow<'_, [T]>,
    texel_of: impl Fn(&[T; N]) -> Texel,
) -> impl FnMut(usize, &mut [Texel]) {
    const ROWS_BETWEEN_SHRINKS: usize = 64;
    move |y, row| {
        let start = y * row.len() * N;
        row.iter_mut().zip(source[start..].as_chunks().0).for_each(|(texel, pixel)| *texel = texel_of(pixel));
        if let (Cow::Owned(source), 0) = (&mut source, y % ROWS_BETWEEN_SHRINKS) {
            source.truncate(start);
            source.shrink_to_fit();
        }
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// An equirectangular environment map, with its middle toward -Z and its top toward +Y. Clones share the texels.
#[derive(Clone, Debug)]
pub struct Environment {
    map: Arc<EnvironmentMap>,
    /// Multiplies its radiance.
    pub strength: f32,
    /// Its rotation about Y, in radians.
    pub rotation: f64,
}

impl Environment {
    /// From linear radiance in rows from the top. HDR files often hold a few texels that are negative or not
    /// finite, and those count as black.
    pub fn new(size: Size, radiance: impl ExactSizeIterator<Item = Vec3>) -> Result<Self, SceneError> {
        require_length("radiance", radiance.len(), size.area())?;
        let map = EnvironmentMap::new([size.width() as usize, size.height() as usize], radiance);
        Ok(Self { map: map.into(), strength: 1.0, rotation: 0.0 })
    }

    /// From 16-bit RGB pixels that are encoded with `transfer`.
    pub fn from_rgb16(
        size: Size,
        pixels: &[[u16; 3]],
        transfer: TransferFunction,
    ) -> Result<Self, SceneError> {
        let linear = |stored: u16| f32::from(decode_by_table(stored, transfer)) / 65535.0;
        Self::new(size, pixels.iter().map(|pixel| pixel.map(linear).into()))
    }

    pub(crate) fn to_shader(&self) -> Result<environment::Environment, SceneError> {
        require_within("environment.strength", self.strength, 0.0..=f32::MAX)?;
        require_finite("environment.rotation", self.rotation.is_finite())?;
        let turn = (self.rotation / std::f64::consts::TAU).rem_euclid(1.0) as f32;
        Ok(environment::Environment { map: self.map.clone(), strength: self.strength, rotation_turns: turn })
    }
}
