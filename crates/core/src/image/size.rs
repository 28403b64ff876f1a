//! The size of a picture.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Error;
use crate::limits::PICTURE_SIDE;

/// A width and a height in pixels, each from 1 to 16384.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// A size, if both sides are within the limits.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        if width.min(height) == 0 || width.max(height) > PICTURE_SIDE {
            return Err(Error::new(format!(
                "the size {width}x{height} has a side outside 1 to {PICTURE_SIDE}"
            )));
        }
        Ok(Self { width, height })
    }

    /// The nearest size that is within the limits.
    pub fn clamped(width: u32, height: u32) -> Self {
        Self { width: width.clamp(1, PICTURE_SIDE), height: height.clamp(1, PICTURE_SIDE) }
    }

    /// Pixels across.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(self) -> u32 {
        self.height
    }

    /// How many pixels it has.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The width and the height as a vector.
    pub fn as_uvec2(self) -> glam::UVec2 {
        glam::UVec2::new(self.width, self.height)
    }

    /// The same in floating point.
    pub fn as_dvec2(self) -> glam::DVec2 {
        self.as_uvec2().as_dvec2()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X', '×']).map(|(w, h)| (w.trim().parse(), h.trim().parse()));
        let size = match sides {
            Some((Ok(width), Ok(height))) => Self::new(width, height).ok(),
            _ => None,
        };
        size.ok_or_else(|| {
            format!("a size is WIDTHxHEIGHT, such as 1280x720, with sides from 1 to {PICTURE_SIDE}")
        })
    }
}
