//! What lies between the entries of a list or an object.

use std::ops::Range;

/// Space, comments and at most one comma. Positions are in the whole text.
#[derive(Default)]
pub struct Gap {
    pub comma: Option<usize>,
    /// The first line break that isn't within a comment.
    pub line_end: Option<usize>,
    pub has_comment: bool,
}

impl Gap {
    pub fn scan(text: &str, Range { start: mut at, end }: Range<usize>) -> Self {
        let mut gap = Self::default();
        while let Some(next) = text.get(at..end).and_then(|rest| rest.chars().next()) {
            let rest = &text[at..end];
            match next {
                ',' => gap.comma = Some(at),
                '\r' | '\n' => gap.line_end = gap.line_end.or(Some(at)),
                '/' => gap.has_comment = true,
                _ => {}
            }
            at += match () {
                () if rest.starts_with("//") => rest.find(['\r', '\n']).unwrap_or(rest.len()),
                () if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |close| close + 4),
                () => next.len_utf8(),
            };
        }
        gap
    }
}

/// The line break and the indentation that start the line which holds a position, unless that is the first.
pub fn lead_of(text: &str, at: usize) -> Option<String> {
    let line_break = text[..at].rfind(['\r', '\n'])?;
    let start = if text[..=line_break].ends_with("\r\n") { line_break - 1 } else { line_break };
    let line = &text[line_break + 1..at];
    Some(text[start..at - line.trim_start_matches([' ', '\t']).len()].to_owned())
}
