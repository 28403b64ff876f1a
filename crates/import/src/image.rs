//! Decoding images, which are recognised by their content.

use std::io::{BufRead, Seek};
use std::path::Path;

use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Luma, Pixel};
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
        Texture::from_bytes(size, image.color().channel_count().into(), image.into_bytes(), usage)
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

/// The luma of an image, with the weights of BT.709. The `image` crate's own conversion fuses a multiply-add on some
/// CPUs, so its result depends on the machine.
pub fn into_luma16(image: DynamicImage) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    let from_u8 = |channel: u8| f32::from(channel) * (1.0 / 255.0);
    let from_u16 = |channel: u16| f32::from(channel) * (1.0 / 65535.0);
    match image {
        DynamicImage::ImageRgb8(image) => luma(&image, from_u8),
        DynamicImage::ImageRgba8(image) => luma(&image, from_u8),
        DynamicImage::ImageRgb16(image) => luma(&image, from_u16),
        DynamicImage::ImageRgba16(image) => luma(&image, from_u16),
        DynamicImage::ImageRgb32F(image) => luma(&image, |channel| channel),
        DynamicImage::ImageRgba32F(image) => luma(&image, |channel| channel),
        grey => grey.into_luma16(),
    }
}

fn luma<P: Pixel>(
    image: &ImageBuffer<P, Vec<P::Subpixel>>,
    to_float: impl Fn(P::Subpixel) -> f32,
) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    const WEIGHTS: [f32; 3] = [0.21264784, 0.7151792, 0.07217304];
    ImageBuffer::from_fn(image.width(), image.height(), |x, y| {
        let channels = image.get_pixel(x, y).channels();
        let [red, green, blue] = [0, 1, 2].map(|channel| to_float(channels[channel]) * WEIGHTS[channel]);
        Luma([((red + green + blue) * 65535.0).round() as u16])
    })
}

/// Floating-point images hold linear values.
fn is_linear(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn luma_is_rounded_after_each_operation() {
        // A fused multiply-add gives another value for each of the last three.
        for (color, expected) in [
            ([255, 255, 255], 65535),
            ([86, 84, 119], 22346),
            ([150, 173, 203], 43760),
            ([208, 205, 113], 51142),
        ] {
            assert_eq!(into_luma16(RgbImage::from_pixel(1, 1, Rgb(color)).into()).into_raw(), [expected]);
        }
    }

    #[test]
    #[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
    fn luma_equals_the_image_crates_where_that_fuses_nothing() {
        let colors = RgbImage::from_fn(256, 256, |x, y| Rgb([x as u8, y as u8, (x * 7 + y * 13) as u8]));
        let image = DynamicImage::from(colors);
        let wide = [image.to_rgba16().into(), image.to_rgb32f().into(), image.to_luma8().into()];
        for image in wide.into_iter().chain([image]) {
            assert!(into_luma16(image.clone()) == image.to_luma16(), "{:?}", image.color());
        }
    }
}
