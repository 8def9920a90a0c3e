//! Bytes to text. Every reader goes through this.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Decodes UTF-8, UTF-16 with its byte-order mark, or a legacy encoding. The mark is dropped.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    guess_encoding(bytes).decode(bytes).0
}

/// The same as UTF-8, for a file that is too large to hold. `first_lines` are its start, and decide the encoding.
pub fn decode_stream<R: Read>(first_lines: &[u8], file: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(guess_encoding(first_lines)))
        .bom_override(true)
        .strip_bom(true)
        .build(file)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector reads under 10 MB a second, so it is only given the lines that can change its answer.
    if str::from_utf8(bytes).is_err() {
        for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_ascii()) {
            detector.feed(line, false);
        }
    }
    detector.feed(&[], true);
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_encodings_give_the_same_text() {
        let text = "o pièce détachée\n";
        let marked = format!("\u{feff}{text}");
        for bytes in [
            text.into(),
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ] {
            assert_eq!(decode_text(&bytes), text);
        }
    }

    #[test]
    fn legacy_names_are_read_however_far_apart_they_are() {
        let vertices = "v 0 0 0\n".repeat(150_000);
        for (encoding, short, name) in
            [(encoding_rs::WINDOWS_1252, "pré", "o pièce détachée"), (encoding_rs::GBK, "门", "o 房间的墙壁")]
        {
            let bytes = encoding.encode(&format!("o {short}\n{vertices}{name}\n")).0.into_owned();
            assert_eq!(decode_text(&bytes).lines().last(), Some(name));
        }
    }
}
