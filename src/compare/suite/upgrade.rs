//! References that another version drew. Pixels are only guaranteed equal within one version.

use std::io::BufReader;
use std::path::Path;

use rayster_core::diagnostic::abridged;
use rayster_world::files;
use semver::Version;

use crate::compare::comparison::count_differing;
use crate::picture::{Picture, SOFTWARE, SOFTWARE_KEYWORD};

/// An older reference passes if at most one pixel in `ONE_PIXEL_IN` differs by more than `LEVELS`.
const LEVELS: u8 = 2;
const ONE_PIXEL_IN: usize = 200;

/// The `Software` text of a reference that another version of rayster wrote.
pub struct OtherVersion(String);

impl OtherVersion {
    pub fn of(reference: &Path) -> Option<Self> {
        let file = BufReader::new(files::open(reference, u64::MAX).ok()?);
        let reader = png::Decoder::new(file).read_info().ok()?;
        let chunk =
            reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == SOFTWARE_KEYWORD)?;
        (chunk.text.starts_with("rayster ") && chunk.text != SOFTWARE).then(|| Self(chunk.text.clone()))
    }

    /// Whether it is an older version, and the pictures differ no more than an upgrade may make them.
    pub fn accepts(&self, expected: &Picture, actual: &Picture) -> bool {
        let parse = |software: &str| Version::parse(software.strip_prefix("rayster ")?).ok();
        parse(&self.0).zip(parse(SOFTWARE)).is_some_and(|(other, own)| other.cmp_precedence(&own).is_lt())
            && expected.size() == actual.size()
            && count_differing(expected, actual, LEVELS) <= actual.size().area() / ONE_PIXEL_IN
    }

    /// The note on a test that passed only because of [`Self::accepts`].
    pub fn update_note(&self) -> String {
        format!(
            "differs slightly from a reference that was drawn by {}; update it with --update",
            abridged(&self.0)
        )
    }

    /// The note on a test that failed.
    pub fn failure_note(&self) -> String {
        let other = abridged(&self.0);
        format!(
            "the reference was drawn by {other}, and this is {SOFTWARE}; pictures may change between versions"
        )
    }
}
