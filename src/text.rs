//! Wording for messages and labels: counts, lengths, and names from a user's file made safe to show.

/// Escapes control characters, which could send commands to a terminal, and bidirectional overrides, which
/// could reorder a label.
pub fn printable(text: &str) -> String {
    let needs_escape = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if needs_escape(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A parser's error, whose message can quote the file.
pub fn printable_error(error: impl ToString) -> anyhow::Error {
    anyhow::anyhow!(printable(&error.to_string()))
}

/// A word or a name in quotes, cut short if it is too long for a message.
pub fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 120;
    match text.char_indices().nth(MAX_CHARS) {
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
    let suffix = if count == 1 {
        ""
    } else if noun.ends_with("sh") {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{suffix}", grouped(count))
}

/// Formats a length in µm, mm or m, whichever suits it, to about three digits.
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

/// As in "7.2 m²" or "1,883 m²".
pub fn area(square_metres: f32) -> String {
    if square_metres < 10.0 {
        format!("{square_metres:.1} m²")
    } else {
        format!("{} m²", grouped(square_metres.round() as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_are_spelled_out() {
        assert_eq!(quoted("a\x1b[2J\u{202e}é"), r#""a\u{1b}[2J\u{202e}é""#);
    }
}
