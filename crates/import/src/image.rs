//! Decoding images, which are recognised by their content.

use std::io::{BufRead, Seek};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayster_core::diagnostic::{Diagnostic, SourceLocation};
use rayster_core::{Environment, Pixels, SceneError, Size, Texture, TextureUsage, TransferFunction};

use crate::limits::TEXTURE_SIDE;

const FORMATS: &str = "PNG, JPEG, TGA, BMP, GIF, HDR or EXR";

/// Decodes a PNG, JPEG, TGA, BMP, GIF, HDR or EXR image. `path` is only for messages.
pub fn decode(source: impl BufRead + Seek, path: &Path) -> Result<DynamicImage, Diagnostic> {
    let error = |message: String| Diagnostic::error(message).at(SourceLocation::file(path));
    let mut reader = ImageReader::new(source)
        .with_guessed_format()
        .map_err(|cause| error(format!("can't be read: {cause}")))?;
    let recognised = reader.format();
    // TGA has no signature, so it is tried when no other format matches.
    reader.set_format(recognised.unwrap_or(ImageFormat::Tga));
    let is_named_tga = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tga"));
    let decode_error = |cause: image::ImageError| match recognised {
        Some(format) if !format.reading_enabled() => {
            error(format!("this is a {format:?} image, not {FORMATS}"))
        }
        None if !is_named_tga => error(format!("this is not a {FORMATS} image")),
        _ => error(format!("the image is damaged or cut short: {cause}")),
    };

    let mut limits = image::Limits::default();
    limits.max_alloc = Some(u64::from(TEXTURE_SIDE).pow(2) * 16);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(decode_error)?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 || width.max(height) > TEXTURE_SIDE {
        return Err(error(format!(
            "the image is {width}x{height}, and a side must be from 1 to the limit of {TEXTURE_SIDE}"
        )));
    }
    DynamicImage::from_decoder(decoder).map_err(decode_error)
}

/// Makes a texture of an image. A floating-point image is linear, whatever `usage` says.
pub fn into_texture(image: DynamicImage, usage: TextureUsage) -> Result<Texture, SceneError> {
    let size = Size::clamped(image.width(), image.height());
    let usage = match usage {
        TextureUsage::Color(_) if is_linear(&image) => TextureUsage::Color(TransferFunction::Identity),
        usage => usage,
    };
    if image.color().bytes_per_pixel() > image.color().channel_count() {
        Texture::new(size, Pixels::Rgba16(image.into_rgba16().as_chunks().0), usage)
    } else {
        Texture::new(size, Pixels::Rgba8(image.into_rgba8().as_chunks().0), usage)
    }
}

/// Makes an environment map of an equirectangular image. `transfer` applies to integer images only.
pub fn into_environment(image: DynamicImage, transfer: TransferFunction) -> Result<Environment, SceneError> {
    let size = Size::clamped(image.width(), image.height());
    if is_linear(&image) {
        Environment::new(size, image.into_rgb32f().pixels().map(|texel| texel.0.into()))
    } else {
        Environment::from_rgb16(size, image.into_rgb16().as_chunks().0, transfer)
    }
}

/// Floating-point images hold linear values.
fn is_linear(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}
