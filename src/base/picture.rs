//! Finished pixels, and their PNG form.

use std::io::{self, Write};
use std::path::Path;

use super::diagnostic::Error;
use super::files::write_whole;
use super::size::Size;

/// Red, green, blue and straight alpha.
pub type Pixel = [u8; 4];

/// An 8-bit sRGB picture, in rows from the top.
///
/// ```
/// use rayster::{Picture, Size};
///
/// let picture = Picture::from_pixels(Size::new(2, 1)?, vec![[255, 0, 0, 255], [0, 0, 255, 128]])?;
/// let folder = tempfile::tempdir()?;
/// picture.save(folder.path().join("two.png"))?;
/// assert_eq!(Picture::load(folder.path().join("two.png"))?.pixel(1, 0), Some([0, 0, 255, 128]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: Size,
    pixels: Vec<Pixel>,
    /// Whether its PNG has an alpha channel.
    has_alpha: bool,
}

/// What a PNG is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PngUse {
    /// Quick to write.
    Frame,
    /// Small, since it will be kept, and marked with the version that drew it.
    Reference,
}

/// The keyword of the PNG text chunk that names the writer.
pub(crate) const WRITER_KEY: &str = "Software";
pub(crate) const WRITER: &str = concat!("rayster ", env!("CARGO_PKG_VERSION"));

impl Picture {
    /// A picture from its pixels, if there are as many as `size` calls for.
    pub fn from_pixels(size: Size, pixels: Vec<Pixel>) -> Result<Self, Error> {
        if pixels.len() != size.area() {
            return Err(Error::new(format!(
                "a {size} picture has {} pixels, not {}",
                size.area(),
                pixels.len()
            )));
        }
        let has_alpha = pixels.iter().any(|pixel| pixel[3] < u8::MAX);
        Ok(Self { size, pixels, has_alpha })
    }

    /// A picture to be drawn into. Its pixels start as zeros.
    pub(crate) fn blank(size: Size, has_alpha: bool) -> Self {
        Self { size, pixels: bytemuck::zeroed_vec(size.area()), has_alpha }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its pixels, in rows from the top.
    pub fn pixels(&self) -> &[Pixel] {
        &self.pixels
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [Pixel] {
        &mut self.pixels
    }

    /// The pixel `x` from the left and `y` from the top, if the picture has it.
    pub fn pixel(&self, x: u32, y: u32) -> Option<Pixel> {
        let width = self.size.width();
        self.pixels.get(y as usize * width as usize + x as usize).copied().filter(|_| x < width)
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_for(path.as_ref(), PngUse::Frame)
    }

    pub(crate) fn save_for(&self, path: &Path, purpose: PngUse) -> Result<(), Error> {
        Ok(write_whole(path, &self.to_png(purpose))?)
    }

    pub(crate) fn to_png(&self, purpose: PngUse) -> Vec<u8> {
        self.form().encode(self.pixels.chunks(1 << 16), purpose)
    }

    pub(crate) fn form(&self) -> PngForm {
        PngForm { size: self.size, has_alpha: self.has_alpha }
    }
}

/// What a PNG says of a picture before its pixels.
#[derive(Clone, Copy)]
pub(crate) struct PngForm {
    pub size: Size,
    pub has_alpha: bool,
}

impl PngForm {
    /// `parts` are all the pixels in order. They may come while the picture is still being drawn.
    pub fn encode(self, parts: impl Iterator<Item = impl AsRef<[Pixel]>>, purpose: PngUse) -> Vec<u8> {
        let mut png = Vec::new();
        self.write(&mut png, parts, purpose).expect("a picture always encodes into memory");
        png
    }

    fn write(
        self,
        out: impl Write,
        mut parts: impl Iterator<Item = impl AsRef<[Pixel]>>,
        purpose: PngUse,
    ) -> io::Result<()> {
        let mut encoder = self.encoder(out);
        if purpose == PngUse::Reference {
            encoder.set_compression(png::Compression::High);
            encoder.add_text_chunk(WRITER_KEY.into(), WRITER.into())?;
        }
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 18)?;
        parts.try_for_each(|part| stream.write_all(&self.samples(part.as_ref())))?;
        stream.finish()?;
        Ok(writer.finish()?)
    }

    pub fn encoder<W: Write>(self, out: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(out, self.size.width(), self.size.height());
        encoder.set_color(if self.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_compression(png::Compression::Fast);
        encoder
    }

    /// The bytes that [`Self::encoder`] expects.
    pub fn samples(self, pixels: &[Pixel]) -> Vec<u8> {
        if self.has_alpha {
            return pixels.as_flattened().to_vec();
        }
        pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({})", self.size)
    }
}
