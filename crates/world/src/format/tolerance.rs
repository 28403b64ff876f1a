//! How far a picture may be from its reference.

use std::fmt;
use std::str::FromStr;

/// How far two pictures may differ and still match. The default is not at all.
///
/// `flip` alone judges by FLIP alone. Otherwise every part must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    /// The largest difference in a channel, out of 255, that is ignored.
    pub levels: Option<u8>,
    /// How many pixels may still differ.
    pub pixels: Option<PixelBudget>,
    /// The greatest FLIP mean, from 0 to 1.
    pub flip: Option<f64>,
}

/// A number of pixels, such as `12` or `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PixelBudget {
    /// An absolute number of pixels.
    Count(u64),
    /// A percentage of the picture's pixels.
    Percent(f64),
}

impl PixelBudget {
    /// Whether this many differing pixels of `total` are within it.
    pub fn allows(self, differing: u64, total: u64) -> bool {
        match self {
            Self::Count(count) => differing <= count,
            // The slack keeps exactly 0.07% of 10,000 from failing by a rounding error.
            Self::Percent(percent) => differing as f64 <= percent * total as f64 / 100.0 + 1e-6,
        }
    }
}

impl FromStr for PixelBudget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let budget = match text.trim().strip_suffix('%') {
            Some(percent) => percent
                .trim()
                .parse()
                .ok()
                .filter(|percent| (0.0..=100.0).contains(percent))
                .map(Self::Percent),
            None => text
                .trim()
                .parse()
                .ok()
                .filter(|count: &f64| *count >= 0.0 && count.fract() == 0.0)
                .map(|count| Self::Count(count as u64)),
        };
        budget.ok_or("a whole number of pixels, or a share such as \"0.1%\"")
    }
}

impl fmt::Display for PixelBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
