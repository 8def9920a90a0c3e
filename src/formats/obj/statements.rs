//! Splits OBJ and MTL text into statements and words, whatever its line ends and letter case, and reads its first comments.

use std::borrow::Cow;

use crate::files::decode_text;
use crate::formats::head::FileHead;

/// The words for each unit, and its length in metres.
const UNITS: [(&[&str], f64); 6] = [
    (&["meters", "metres", "m"], 1.0),
    (&["centimeters", "centimetres", "cm"], 0.01),
    (&["millimeters", "millimetres", "mm"], 0.001),
    (&["inches", "in"], 0.0254),
    (&["feet", "ft"], 0.3048),
    (&["yards"], 0.9144),
];

/// One line, with the lines that continue it.
pub struct Statement<'a> {
    /// The number of the statement's first line, counted from 1.
    pub line: usize,
    /// Whether the file ends on this statement with no line end, which suggests that the file was cut short.
    pub is_unfinished: bool,
    text: Cow<'a, str>,
}

/// Every statement that is not blank or a comment. Lines may end in LF, CRLF or CR.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut rest = text.trim_end_matches(['\0', '\x1a']);
    let mut lines = (1..).map_while(move |number| {
        let end = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        let (line, tail) = rest.split_at(end.unwrap_or(rest.len()));
        // Text that was converted to CRLF twice has CR CR LF at each line end.
        let line_end = ["\r\r\n", "\r\n", "\r", "\n"].into_iter().find(|end| tail.starts_with(end)).unwrap_or("");
        let any_left = !rest.is_empty();
        rest = &tail[line_end.len()..];
        any_left.then(|| (number, line.trim_start_matches('\u{feff}').trim(), end.is_none()))
    });
    std::iter::from_fn(move || {
        let (line, first, mut is_unfinished) = lines.find(|(_, text, _)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        let mut last = first;
        while is_continued(last) {
            text.to_mut().pop();
            let Some((_, next, next_is_unfinished)) = lines.next() else { break };
            last = next;
            is_unfinished = next_is_unfinished;
            text.to_mut().extend([" ", last]);
        }
        Some(Statement { line, is_unfinished, text })
    })
}

/// Whether `line` ends in a backslash that continues it on the next line. A backslash does not count in a
/// comment, or where it looks like the end of a Windows folder such as `C:\parts\`.
fn is_continued(line: &str) -> bool {
    let after_word = |before: &str| before.ends_with(char::is_alphabetic) || before.contains('\\');
    line.strip_suffix('\\')
        .is_some_and(|before| !before.contains(" #") && (before.ends_with(char::is_whitespace) || !after_word(before)))
}

impl Statement<'_> {
    fn split(&self) -> (&str, &str) {
        let (word, rest) = self.text.split_once(char::is_whitespace).unwrap_or((&self.text, ""));
        // In `f5 6 7` the space after the keyword is missing. No keyword starts with one of these and a number.
        let (letters, number) = word.split_at(word.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(word.len()));
        let lacks_space = number.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.'))
            && ["f", "v", "vt", "vn"].iter().any(|keyword| letters.eq_ignore_ascii_case(keyword));
        if lacks_space { self.text.split_at(letters.len()) } else { (word, rest) }
    }

    /// The first word, in lower case.
    pub fn keyword(&self) -> Cow<'_, str> {
        match self.split().0 {
            word if word.bytes().any(|byte| byte.is_ascii_uppercase()) => word.to_ascii_lowercase().into(),
            word => word.into(),
        }
    }

    /// The words after the keyword, up to a comment.
    pub fn words(&self) -> std::str::SplitWhitespace<'_> {
        let rest = self.split().1;
        let comment = rest.match_indices('#').find(|&(at, _)| !is_windows_non_finite(&rest[..at], &rest[at + 1..]));
        rest[..comment.map_or(rest.len(), |(at, _)| at)].split_whitespace()
    }

    /// Everything after the keyword, as one name. Only a `#` with white space on both sides starts a comment
    /// here, since 3ds Max makes names like `Material #25`.
    pub fn name(&self) -> &str {
        let rest = self.split().1;
        let is_gap = |c: Option<char>| c.is_none_or(char::is_whitespace);
        let stands_alone = |at: usize| is_gap(rest[..at].chars().next_back()) && is_gap(rest[at + 1..].chars().next());
        let comment = rest.match_indices('#').find(|&(at, _)| stands_alone(at));
        rest[..comment.map_or(rest.len(), |(at, _)| at)].trim()
    }
}

/// Whether a `#` between `before` and `after` is part of a number like `1.#QNAN`, as Windows programs print it.
fn is_windows_non_finite(before: &str, after: &str) -> bool {
    let starts_with = |name: &str| after.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    (before.ends_with("1.") || before.ends_with("1,")) && ["QNAN", "SNAN", "IND", "INF"].into_iter().any(starts_with)
}

/// Reads a number with a decimal point or comma, or one of the spellings of a non-finite one.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let is_windows = word.split_once('#').is_some_and(|(before, after)| is_windows_non_finite(before, after));
        if is_windows || word.trim_start_matches(['-', '+']).to_ascii_lowercase().starts_with("nan(") {
            return Some(f64::NAN);
        }
        word.replacen(',', ".", 1).parse().ok()
    })
}

/// What the comments at the start of an OBJ or MTL file say.
#[derive(Clone, Copy, Default)]
pub struct Header {
    /// From a line such as SketchUp's `# File units = inches`.
    pub scale: Option<f64>,
    /// Blender writes linear colours, where other programs write sRGB.
    pub is_from_blender: bool,
}

impl Header {
    pub fn of(file: &[u8]) -> Self {
        let text = decode_text(&file[..file.len().min(FileHead::LENGTH as usize)]).to_lowercase();
        let mut comments = text.split(['\n', '\r']).filter_map(|line| line.trim().strip_prefix('#')).map(str::trim);
        Self {
            scale: comments.clone().find_map(stated_scale),
            is_from_blender: comments.any(|comment| comment.starts_with("blender")),
        }
    }
}

fn stated_scale(comment: &str) -> Option<f64> {
    let (key, value) = comment.split_once(['=', ':'])?;
    let is_about_units = matches!(key.trim(), "file units" | "units" | "unit");
    UNITS.iter().find(|(words, _)| is_about_units && words.contains(&value.trim())).map(|(_, metres)| *metres)
}
