//! Comparing pictures, and testing worlds against reference pictures.

mod comparison;
mod markup;
mod suite;

pub use comparison::{Comparison, Difference};
pub use suite::{Outcome, Suite, Summary, TestResult, assert_references};

use std::path::Path;

use crate::assets::decode_image;
use crate::base::diagnostic::Error;
use crate::base::picture::Picture;
use crate::base::size::Size;

impl Picture {
    /// Reads a PNG, JPEG, TGA, BMP or GIF file. Sixteen-bit channels are rounded to eight.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let image = decode_image(path.as_ref())?.into_rgba8();
        Self::from_pixels(Size::new(image.width(), image.height())?, image.as_chunks().0.to_vec())
    }
}
