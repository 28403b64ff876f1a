//! Decoding image files, which are recognised by their content.

use std::io::BufReader;
use std::path::Path;
use std::sync::LazyLock;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use shaders_cpu::color::TransferFunction;
use shaders_cpu::environment::EnvironmentMap;
use shaders_cpu::texture::{Texel, Texture};

use crate::base::diagnostic::{Diagnostic, SourceLocation};
use crate::base::files::{self, unreadable};
use crate::base::limits::{ASSET_BYTES, TEXTURE_SIDE};

const FORMATS: &str = "PNG, JPEG, TGA, BMP, GIF, HDR or EXR";

pub fn decode(path: &Path) -> Result<DynamicImage, Diagnostic> {
    let refusal = |why: String| Diagnostic::error(why).at(SourceLocation::file(path));
    let file = BufReader::new(files::open(path, ASSET_BYTES)?);
    let mut reader = ImageReader::new(file).with_guessed_format().map_err(|why| unreadable(path, &why))?;
    let recognised = reader.format();
    // TGA has no signature, so it is what remains when nothing else fits.
    reader.set_format(recognised.unwrap_or(ImageFormat::Tga));
    let broken = |why: image::ImageError| match recognised {
        Some(format) if !format.reading_enabled() => {
            refusal(format!("this is a {format:?} image, not {FORMATS}"))
        }
        None if !files::has_extension(path, "tga") => refusal(format!("this is not a {FORMATS} image")),
        _ => refusal(format!("the image is damaged or cut short: {why}")),
    };

    let mut limits = image::Limits::default();
    limits.max_alloc = Some(u64::from(TEXTURE_SIDE).pow(2) * 16);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 || width.max(height) > TEXTURE_SIDE {
        return Err(refusal(format!(
            "the image is {width}x{height}, and a side must be from 1 to the limit of {TEXTURE_SIDE}"
        )));
    }
    DynamicImage::from_decoder(decoder).map_err(broken)
}

/// What an image is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureUsage {
    Color(TransferFunction),
    /// Where a surface is solid: by the image's alpha if it has any, else by its brightness.
    Mask,
}

/// The light for each 16-bit sRGB value.
static FROM_SRGB: LazyLock<Vec<u16>> =
    LazyLock::new(|| (0..=u16::MAX).map(|stored| decoded(stored, TransferFunction::Srgb)).collect());

fn decoded(stored: u16, encoding: TransferFunction) -> u16 {
    (encoding.decode(f64::from(stored) / 65535.0) * 65535.0).round() as u16
}

pub fn load_texture(path: &Path, role: TextureUsage) -> Result<Texture, Diagnostic> {
    let image = decode(path)?;
    let width = image.width();
    let height = image.height();
    let encoding = match role {
        TextureUsage::Color(encoding) if !holds_light(&image) => encoding,
        _ => TransferFunction::Identity,
    };
    if image.color().bytes_per_pixel() > image.color().channel_count() {
        let light = |stored: u16| {
            if encoding == TransferFunction::Srgb { FROM_SRGB[usize::from(stored)] } else { stored }
        };
        Ok(texture([width, height], image.into_rgba16().as_chunks().0, role, light, |alpha| alpha))
    } else {
        let table: [u16; 256] = std::array::from_fn(|stored| decoded(stored as u16 * 257, encoding));
        let light = |stored: u8| table[usize::from(stored)];
        Ok(texture([width, height], image.into_rgba8().as_chunks().0, role, light, |alpha| {
            u16::from(alpha) * 257
        }))
    }
}

/// Whether an image has floats, which are never encoded.
fn holds_light(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

pub fn load_panorama(path: &Path, encoding: TransferFunction) -> Result<EnvironmentMap, Diagnostic> {
    let image = decode(path)?;
    let size = [image.width() as usize, image.height() as usize];
    if holds_light(&image) {
        return Ok(EnvironmentMap::new(size, image.into_rgb32f().pixels().map(|texel| texel.0.into())));
    }
    let light = |stored: u16| {
        f32::from(if encoding == TransferFunction::Srgb { FROM_SRGB[usize::from(stored)] } else { stored })
            / 65535.0
    };
    Ok(EnvironmentMap::new(size, image.into_rgb16().pixels().map(|texel| texel.0.map(light).into())))
}

fn texture<T: Copy>(
    [width, height]: [u32; 2],
    pixels: &[[T; 4]],
    role: TextureUsage,
    light: impl Fn(T) -> u16,
    opacity: impl Fn(T) -> u16,
) -> Texture {
    let by_brightness =
        role == TextureUsage::Mask && pixels.iter().all(|pixel| opacity(pixel[3]) == u16::MAX);
    Texture::new(width, height, |y, row: &mut [Texel]| {
        for (texel, &[red, green, blue, alpha]) in row.iter_mut().zip(&pixels[y * width as usize..]) {
            let alpha = if by_brightness { light(green) } else { opacity(alpha) };
            let premultiplied =
                |channel: T| ((u32::from(light(channel)) * u32::from(alpha) + 32767) / 65535) as u16;
            *texel = [premultiplied(red), premultiplied(green), premultiplied(blue), alpha];
        }
    })
}
