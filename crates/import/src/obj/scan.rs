//! Deciding whether tobj can take a file as it is.
//!
//! tobj reports most of what it can't read, so this looks only for what it would get wrong in silence. It skips
//! keywords that it doesn't know, such as `V`. It divides a position by its weight. It shifts colours when only some
//! vertices have them. It draws a polyline as a face. And it makes up a `vt` or `vn` for a corner without a valid one.

use std::io::BufRead;
use std::path::Path;

use super::metadata::{Metadata, NORMAL, POSITION, UV, absolute_index, attribute_of, is_face};
use super::statements::{is_plain_decimal, statements};
use crate::limits::{FACE_CORNERS, MAGNITUDE, TRIANGLES};

/// The metadata of an ordinary file, or `None` for one that needs repair.
pub(super) fn scan(source: &mut impl BufRead, path: &Path) -> Option<Metadata> {
    let mut metadata = Metadata::default();
    let mut colored_vertices = 0;
    let mut buffer = Vec::new();
    let mut line_number = 0;
    while source.read_until(b'\n', &mut buffer).ok()? > 0 {
        line_number += 1;
        match buffer.trim_ascii() {
            [b'v', b' ' | b'\t', rest @ ..] => {
                let count = count_numbers(rest).filter(|count| matches!(count, 3 | 6))?;
                colored_vertices += usize::from(count == 6);
                metadata.vertex_counts[POSITION] += 1;
            }
            [b'v', kind @ (b't' | b'n'), b' ' | b'\t', rest @ ..] => {
                count_numbers(rest)?;
                metadata.vertex_counts[if *kind == b't' { UV } else { NORMAL }] += 1;
            }
            [b'f', b' ' | b'\t', rest @ ..] => scan_face(rest, &mut metadata)?,
            _ => scan_other(str::from_utf8(&buffer).ok()?, line_number, path, &mut metadata)?,
        }
        // A carriage return by itself ends a line, but not for tobj.
        if memchr::memchr(b'\r', buffer.strip_suffix(b"\r\n").unwrap_or(&buffer)).is_some() {
            return None;
        }
        buffer.clear();
    }
    let are_colors_uniform = colored_vertices == 0
        || colored_vertices == metadata.vertex_counts[POSITION] && metadata.colors.is_empty();
    (are_colors_uniform && metadata.face_count > 0).then_some(metadata)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b' ' || byte == b'\t').filter(|word| !word.is_empty())
}

/// `None` unless every word is a number within the limits.
fn count_numbers(text: &[u8]) -> Option<usize> {
    let is_in_range =
        |word| str::from_utf8(word).is_ok_and(|word| word.parse().is_ok_and(|x: f64| x.abs() <= MAGNITUDE));
    words(text).try_fold(0, |count, word| (is_plain_decimal(word) || is_in_range(word)).then_some(count + 1))
}

/// Counts a face, if all its corners have the same form.
fn scan_face(text: &[u8], metadata: &mut Metadata) -> Option<()> {
    let mut corners = words(text).map(|corner| corner_form(corner, &metadata.vertex_counts));
    let form = corners.next()??;
    let count = corners.try_fold(1, |count, other| (other? == form).then_some(count + 1))?;
    if !(3..=FACE_CORNERS).contains(&count) {
        return None;
    }
    metadata.has_uvs |= form[UV];
    metadata.count_face(count);
    (metadata.triangle_count <= TRIANGLES).then_some(())
}

/// Which attributes a corner has. `None` for an index that tobj would take as absent, or would overflow on.
fn corner_form(corner: &[u8], defined: &[usize; 3]) -> Option<[bool; 3]> {
    const MAX_DIGITS: usize = 10;
    let mut form = [false; 3];
    for (attribute, index) in corner.split(|&byte| byte == b'/').enumerate() {
        *form.get_mut(attribute)? = match index {
            [] => false,
            [b'1'..=b'9', ..] if index.len() <= MAX_DIGITS => true,
            [b'-', ..] => {
                absolute_index(str::from_utf8(index).ok()?, *defined.get(attribute)?).map(|_| true)?
            }
            _ => return None,
        };
    }
    Some(form)
}

/// Records a line that is neither a vertex attribute nor a face, if tobj also sees it as neither.
fn scan_other(line: &str, line_number: usize, path: &Path, metadata: &mut Metadata) -> Option<()> {
    let is_continued = line.trim_end().ends_with('\\') && !line.contains('#');
    let is_control = |byte: u8| byte.is_ascii_control() && !b"\t\r\n".contains(&byte);
    if is_continued || line.bytes().any(is_control) {
        return None;
    }
    let Some(mut statement) = statements(line).next() else { return Some(()) };
    statement.line = line_number;
    let keyword = statement.keyword();
    let is_polyline = keyword == "l" && line.split_whitespace().count() != 3;
    let is_same_keyword = keyword.starts_with('#') || line.split_whitespace().next() == Some(keyword);
    if is_polyline || !is_same_keyword || is_face(keyword) || attribute_of(keyword).is_some() {
        return None;
    }
    metadata.record(&statement, path);
    Some(())
}
