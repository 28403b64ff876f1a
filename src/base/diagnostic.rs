//! Errors and warnings that say what is wrong and where.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use super::text::{lines, printable};

/// Whether a problem stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The work went on.
    Warning,
    /// It didn't.
    Error,
}

/// A place in a user's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceLocation {
    /// `path`, `path:line` or `path:line:column`.
    label: String,
    /// The source line, and the characters of it that are meant.
    excerpt: Option<(String, Range<usize>)>,
}

/// How many characters of a long line are shown on each side of the place.
const CONTEXT: usize = 60;

impl SourceLocation {
    pub fn file(path: &Path) -> Self {
        Self { label: path.display().to_string(), excerpt: None }
    }

    pub fn line(path: &Path, number: usize, line: &str) -> Self {
        Self::within(format!("{}:{number}", path.display()), line, 0..line.len())
    }

    /// The bytes `span` of a whole file's `text`.
    pub fn span(path: &Path, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let number = lines(&text[..line_start]).count() + 1;
        let column = text[line_start..start].chars().count() + 1;
        let line = lines(&text[line_start..]).next().unwrap_or("");
        let label = format!("{}:{number}:{column}", path.display());
        Self::within(label, line, start - line_start..span.end.max(start) - line_start)
    }

    /// The bytes `span` of one `line`.
    pub fn within(label: String, line: &str, span: Range<usize>) -> Self {
        let (before, rest) = line.split_at(line.floor_char_boundary(span.start));
        let before = before.trim_start();
        let skipped = before.chars().count().saturating_sub(CONTEXT);
        let mut shown: String = before.chars().skip(skipped).collect();
        let first = shown.chars().count();
        let marked = rest[..rest.floor_char_boundary(span.len())].chars().take(CONTEXT).count().max(1);
        shown.extend(rest.chars().take(marked + CONTEXT));
        Self { label, excerpt: Some((shown, first..first + marked)) }
    }
}

/// One error or warning. Its `Display` form is ready for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    place: Option<SourceLocation>,
    help: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), place: None, help: Vec::new() }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub(crate) fn at(self, place: SourceLocation) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.severity == Severity::Error { "error: " } else { "warning: " })?;
        if let Some(place) = &self.place {
            write!(f, "{}: ", printable(&place.label))?;
        }
        f.write_str(&printable(&self.message))?;
        if let Some(SourceLocation { excerpt: Some((line, marked)), .. }) = &self.place {
            write!(
                f,
                "\n  | {}\n  | {}{}",
                printable(line),
                " ".repeat(marked.start),
                "^".repeat(marked.len())
            )?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  = {}", printable(help)))
    }
}

/// Why something couldn't be done: at least one error, and any warnings found on the way.
#[derive(Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// An error that the warnings before it explain.
    pub(crate) fn after(warnings: &[Diagnostic], error: Diagnostic) -> Self {
        Self([warnings, &[error]].concat())
    }

    /// Everything that was found, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// `unwrap` and `main` print the debug form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Collects the problems of a world and its assets, so that they can all be told at once.
#[derive(Debug, Default)]
pub(crate) struct Report {
    found: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

/// Past this many errors, or warnings, the rest are only counted.
const MOST_SHOWN: usize = 100;

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.add_with(diagnostic.severity, || diagnostic);
    }

    /// Finding a place takes a pass over the file, so `make` is called only for what will be shown.
    pub fn add_with(&mut self, severity: Severity, make: impl FnOnce() -> Diagnostic) {
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MOST_SHOWN {
            self.found.push(make());
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.errors += other.errors.saturating_sub(MOST_SHOWN);
        self.warnings += other.warnings.saturating_sub(MOST_SHOWN);
        other.found.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    /// The warnings, if there were no errors.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        let unshown = self.errors + self.warnings - self.found.len();
        if unshown > 0 {
            self.found.push(Diagnostic::warning(format!("{unshown} more problems are not shown")));
        }
        if self.errors == 0 { Ok(self.found) } else { Err(Error(self.found)) }
    }
}
