//! Text as people save it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and otherwise Windows-1252.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| (guess(&bytes), 0));
    bytes.drain(..mark);
    let mut text = if encoding == UTF_8 {
        String::from_utf8(bytes)
            .unwrap_or_else(|not| WINDOWS_1252.decode_without_bom_handling(not.as_bytes()).0.into_owned())
    } else {
        encoding.decode_without_bom_handling(&bytes).0.into_owned()
    };
    // Some old tools pad a file with zeros or end it with Ctrl-Z, and some mark its order twice.
    text.truncate(text.trim_end_matches(['\0', '\x1A']).len());
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    text
}

/// Writes text in the encoding of the bytes that it replaces, with their byte order mark.
pub fn encode_like(text: &str, old: &[u8]) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(old).unwrap_or_else(|| (guess(old), 0));
    // Such a character was typed into a string, where JSON can escape it.
    let narrow = |c: char| match WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])) {
        (bytes, _, false) => bytes.into_owned(),
        _ => c
            .encode_utf16(&mut [0; 2])
            .iter()
            .flat_map(|unit| format!("\\u{unit:04x}").into_bytes())
            .collect(),
    };
    let body: Vec<u8> = match encoding {
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if mark == 0 && str::from_utf8(old).is_err() => text.chars().flat_map(narrow).collect(),
        _ => text.into(),
    };
    [&old[..mark], &body].concat()
}

/// The formats that we read all begin with an ASCII character, which in UTF-16 has one zero byte.
fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [0, 1..=255, ..] => UTF_16BE,
        [1..=255, 0, ..] => UTF_16LE,
        _ => UTF_8,
    }
}

/// The lines of a text, whether they end in LF, CR LF or a bare CR.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or("");
        Some(line)
    })
}
