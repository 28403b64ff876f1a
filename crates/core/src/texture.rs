//! Textures and environment maps from pixels in memory.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use shaders_cpu::color::TransferFunction;
use shaders_cpu::environment::{self, EnvironmentMap};
use shaders_cpu::texture::{self, Texel};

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
        let transfer = match usage {
            TextureUsage::Color(transfer) => transfer,
            TextureUsage::Mask => TransferFunction::Identity,
        };
        match pixels {
            Pixels::Rgba8(pixels) => {
                let table: [u16; 256] = std::array::from_fn(|stored| decode(stored as u16 * 257, transfer));
                Self::convert(
                    size,
                    pixels,
                    usage,
                    |stored| table[usize::from(stored)],
                    |alpha| u16::from(alpha) * 257,
                )
            }
            Pixels::Rgba16(pixels) => {
                Self::convert(size, pixels, usage, |stored| decode_by_table(stored, transfer), |alpha| alpha)
            }
        }
    }

    fn convert<T: Copy>(
        size: Size,
        pixels: &[[T; 4]],
        usage: TextureUsage,
        linear: impl Fn(T) -> u16,
        opacity: impl Fn(T) -> u16,
    ) -> Result<Self, SceneError> {
        require_length("pixels", pixels.len(), size.area())?;
        let is_grey_mask =
            usage == TextureUsage::Mask && pixels.iter().all(|pixel| opacity(pixel[3]) == u16::MAX);
        let fill = |y: usize, row: &mut [Texel]| {
            for (texel, &[red, green, blue, alpha]) in
                row.iter_mut().zip(&pixels[y * size.width() as usize..])
            {
                let alpha = if is_grey_mask { linear(green) } else { opacity(alpha) };
                let premultiplied =
                    |channel: T| ((u32::from(linear(channel)) * u32::from(alpha) + 32767) / 65535) as u16;
                *texel = [premultiplied(red), premultiplied(green), premultiplied(blue), alpha];
            }
        };
        Ok(Self(Arc::new(texture::Texture::new(size.width(), size.height(), fill))))
    }

    /// Whether some texel's alpha is lower than `cutoff`.
    pub fn has_alpha_below(&self, cutoff: f32) -> bool {
        self.0.has_alpha_below(cutoff)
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
