//! Where in a user's input a problem is.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::printable;

/// A place in a file, a flag or a function's argument. It displays as `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    path: PathBuf,
    line: Option<usize>,
    column: Option<usize>,
    pub(super) excerpt: Option<Excerpt>,
}

/// Part of a source line, without control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    pub text: String,
    /// The bytes of `text` that the message is about.
    pub marked: Range<usize>,
}

impl Excerpt {
    /// Characters that are kept on each side of the place. A minified file is one line of any length.
    const CONTEXT: usize = 60;

    fn new(line: &str, span: Range<usize>) -> Self {
        let first_chars =
            |text: &str| text.char_indices().nth(Self::CONTEXT).map_or(text.len(), |(at, _)| at);
        let (before, rest) = line.split_at(line.floor_char_boundary(span.start));
        let start = before.char_indices().nth_back(Self::CONTEXT - 1).map_or(0, |(at, _)| at);
        let (marked, after) = rest.split_at(first_chars(&rest[..rest.floor_char_boundary(span.len())]));
        let [before, marked, after] =
            [before[start..].trim_start(), marked, &after[..first_chars(after)]].map(printable);
        Self { marked: before.len()..before.len() + marked.len(), text: [before, marked, after].concat() }
    }
}

impl SourceLocation {
    /// A whole file.
    pub fn file(path: &Path) -> Self {
        Self { path: path.to_owned(), line: None, column: None, excerpt: None }
    }

    /// The whole of line `number`, counted from 1, whose text is `line`.
    pub fn whole_line(path: &Path, number: usize, line: &str) -> Self {
        Self { line: Some(number), ..Self::within(path, line, 0..line.len()) }
    }

    /// The bytes `span` of a file whose whole text is `text`. Lines may end in LF, CR LF or CR.
    pub fn span(path: &Path, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let earlier = &text[..line_start];
        let line = text[line_start..].split(['\n', '\r']).next().unwrap_or_default();
        Self {
            line: Some(earlier.matches(['\n', '\r']).count() - earlier.matches("\r\n").count() + 1),
            column: Some(text[line_start..start].chars().count() + 1),
            ..Self::within(path, line, start - line_start..span.end.max(start) - line_start)
        }
    }

    /// The bytes `span` of an input that has one line, such as a flag's value.
    pub fn within(name: &Path, line: &str, span: Range<usize>) -> Self {
        Self { excerpt: Some(Excerpt::new(line, span)), ..Self::file(name) }
    }

    /// The file, or the name of the flag or argument.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The character within the line, counted from 1.
    pub fn column(&self) -> Option<usize> {
        self.column
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.path.to_string_lossy()))?;
        self.line.into_iter().chain(self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}
