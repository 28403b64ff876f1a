//! Colours as a world file writes them.

use std::fmt;

use glam::{DVec3, DVec4};
use rayster_core::TransferFunction;
use serde_json::{Value as Schema, json};

use super::reader::{FromNode, Reader};
use super::syntax::Node;
use crate::spelling::probably_meant;

/// Encoded red, green, blue and straight alpha, from 0 to 255. Interpolating keyframes gives fractions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub DVec4);

const NAMES: [(&str, [u8; 3]); 16] = [
    ("Black", [0, 0, 0]),
    ("White", [255, 255, 255]),
    ("Gray", [191, 191, 191]),
    ("DarkGray", [128, 128, 128]),
    ("Red", [255, 0, 0]),
    ("Green", [0, 255, 0]),
    ("Blue", [0, 0, 255]),
    ("Cyan", [0, 255, 255]),
    ("Magenta", [255, 0, 255]),
    ("Yellow", [255, 255, 0]),
    ("DarkRed", [128, 0, 0]),
    ("DarkGreen", [0, 128, 0]),
    ("DarkBlue", [0, 0, 128]),
    ("DarkCyan", [0, 128, 128]),
    ("DarkMagenta", [128, 0, 128]),
    ("DarkYellow", [128, 128, 0]),
];

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self(DVec4::new(0.0, 0.0, 0.0, 255.0));
    /// Opaque white.
    pub const WHITE: Self = Self(DVec4::splat(255.0));
    /// Opaque yellow, the platform's default.
    pub const YELLOW: Self = Self(DVec4::new(255.0, 255.0, 0.0, 255.0));

    /// Linear RGB, from 0 to 1.
    pub fn to_linear(self, transfer: TransferFunction) -> DVec3 {
        self.0.truncate().map(|channel| transfer.decode(channel / 255.0))
    }

    /// Alpha, from 0 to 1.
    pub fn opacity(self) -> f64 {
        self.0.w / 255.0
    }

    /// RGBA, rounded to 8 bits.
    pub fn bytes(self) -> [u8; 4] {
        self.0.round().as_u8vec4().into()
    }

    fn from_channels(channels: &[f64]) -> Option<Self> {
        let color = match *channels {
            [red, green, blue] => DVec4::new(red, green, blue, 255.0),
            [red, green, blue, alpha] => DVec4::new(red, green, blue, alpha),
            _ => return None,
        };
        // Fractions are refused: whoever writes 0.5 means half, not 0.5 of 255.
        channels.iter().all(|c| (0.0..=255.0).contains(c) && c.fract() == 0.0).then_some(Self(color))
    }

    /// Parses a colour name, hexadecimal digits, or "R,G,B" with an optional alpha.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some((_, channels)) = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            return Self::from_channels(&channels.map(f64::from));
        }
        if text.contains(',') {
            return Self::from_channels(
                &text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<Vec<_>>>()?,
            );
        }
        let digits: Vec<u32> =
            text.strip_prefix('#').unwrap_or(text).chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        let channels: Vec<f64> = match digits.len() {
            3 if text.starts_with('#') || text.parse::<u32>().is_err() => {
                digits.iter().map(|digit| f64::from(digit * 17)).collect()
            }
            6 | 8 => digits.chunks(2).map(|pair| f64::from(pair[0] * 16 + pair[1])).collect(),
            _ => return None,
        };
        Self::from_channels(&channels)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, alpha] = self.bytes();
        write!(f, "#{red:02X}{green:02X}{blue:02X}")?;
        if alpha < u8::MAX { write!(f, "{alpha:02X}") } else { Ok(()) }
    }
}

impl FromNode for Color {
    fn read(node: &Node, reader: &mut Reader<'_>) -> Option<Self> {
        // On the command line, a colour such as 303236 arrives as a number.
        let text = node.text().unwrap_or(if node.span.source > 0 { reader.written(node) } else { "" });
        let color = match node.list() {
            Some(items) => items
                .iter()
                .map(Node::number)
                .collect::<Option<Vec<_>>>()
                .and_then(|all| Self::from_channels(&all)),
            None => Self::parse(text),
        };
        color.or_else(|| {
            let accepted =
                r##""#RRGGBB", "#RRGGBBAA", "R,G,B" in whole numbers up to 255, or a name such as DarkRed"##;
            reader.reject_with(node, accepted, probably_meant(text, NAMES.map(|(name, _)| name)))
        })
    }

    fn schema() -> Schema {
        let channel = json!({ "type": "integer", "minimum": 0, "maximum": 255 });
        json!({ "anyOf": [
            { "type": "string", "examples": NAMES.map(|(name, _)| name) },
            { "type": "array", "items": channel, "minItems": 3, "maxItems": 4 },
        ] })
    }

    fn to_json(&self) -> Option<Schema> {
        Some(self.to_string().into())
    }
}
