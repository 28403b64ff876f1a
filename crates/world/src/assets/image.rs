//! Decoding image files, which are recognised by their content.

use std::io::BufReader;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayster_core::diagnostic::{Diagnostic, SourceLocation};
use rayster_core::{Environment, Pixels, Size, Texture, TextureUsage, TransferFunction};

use crate::files;
use crate::files::unreadable;
use crate::limits::{ASSET_BYTES, TEXTURE_SIDE};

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

pub fn load_texture(path: &Path, usage: TextureUsage) -> Result<Texture, Diagnostic> {
    let image = decode(path)?;
    let size = Size::clamped(image.width(), image.height());
    let usage = match usage {
        TextureUsage::Color(_) if is_linear(&image) => TextureUsage::Color(TransferFunction::Identity),
        usage => usage,
    };
    Ok(if image.color().bytes_per_pixel() > image.color().channel_count() {
        Texture::new(size, Pixels::Rgba16(image.into_rgba16().as_chunks().0), usage)?
    } else {
        Texture::new(size, Pixels::Rgba8(image.into_rgba8().as_chunks().0), usage)?
    })
}

/// Whether an image has floats, which are never encoded.
fn is_linear(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

pub fn load_panorama(path: &Path, transfer: TransferFunction) -> Result<Environment, Diagnostic> {
    let image = decode(path)?;
    let size = Size::clamped(image.width(), image.height());
    Ok(if is_linear(&image) {
        Environment::new(size, image.into_rgb32f().pixels().map(|texel| texel.0.into()))?
    } else {
        Environment::from_rgb16(size, image.into_rgb16().as_chunks().0, transfer)?
    })
}
