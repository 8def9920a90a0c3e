//! Text that comes from a user's file.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes UTF-8, UTF-16 or a legacy encoding, and drops a byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        _ if Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok() => UTF_8,
        _ => legacy_encoding(bytes),
    };
    // A byte-order mark overrides the encoding that is given here.
    encoding.decode(bytes).0
}

fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and only lines with names in them tell it anything.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(1000) {
        detector.feed(&line[..line.len().min(4096)], false);
    }
    detector.guess(None, Utf8Detection::Deny)
}

/// Spells out the characters that could steer a terminal or reorder a label.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A word or a name in quotes, cut short if it is too long for a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("\"{}...\"", printable(&text[..end])),
        None => format!("\"{}\"", printable(text)),
    }
}

/// A count with its thousands set apart, as in 12,345.
pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// A count and its noun, as in "1 node" or "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 {
            ""
        } else if noun.ends_with("sh") {
            "es"
        } else {
            "s"
        }
    )
}

/// Metres in the unit that suits them, to about three digits.
pub fn length(metres: f32) -> String {
    match metres.abs() {
        0.0 => "0 mm".into(),
        ..1e-4 => format!("{:.1} µm", metres * 1e6),
        ..0.01 => format!("{:.2} mm", metres * 1e3),
        ..0.1 => format!("{:.1} mm", metres * 1e3),
        ..10.0 => format!("{metres:.3} m"),
        _ => format!("{metres:.1} m"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_encodings_give_the_same_text() {
        let text = "o pièce détachée\n";
        let utf16 =
            |to_bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{text}");
        for bytes in [
            marked.clone().into_bytes(),
            utf16(u16::to_le_bytes, &marked),
            utf16(u16::to_be_bytes, &marked),
            utf16(u16::to_le_bytes, text),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ] {
            assert_eq!(decode(&bytes), text);
        }
    }

    #[test]
    fn escape_codes_are_spelled_out() {
        assert_eq!(quoted("a\x1b[2J\u{202e}é"), r#""a\u{1b}[2J\u{202e}é""#);
    }
}
