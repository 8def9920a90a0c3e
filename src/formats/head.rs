//! The start of a file, from which its format is identified.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::bsp::MAGIC;
use crate::files::{Files, decode_text};

/// How much of a JSON file is parsed. It is the whole of any setup, and most of a larger file is the value of one field.
pub const JSON_BYTES: u64 = 4 << 20;

pub struct FileHead {
    pub bytes: Vec<u8>,
    /// The file's name, in lower case.
    pub name: String,
    /// The extension of the file's name, in lower case.
    pub extension: String,
    /// The bytes as text, without leading white space. `None` for a binary file.
    pub text: Option<String>,
    /// Of the first JSON object that starts a line of that text.
    pub outline: Option<JsonOutline>,
}

impl FileHead {
    /// How many bytes of a file are looked at, unless it is JSON.
    pub const LENGTH: u64 = 4096;

    pub fn read(files: &dyn Files, path: &Path) -> Result<Self> {
        let bytes = files.read_start(path, Self::LENGTH)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = is_text(&bytes).then(|| decode_text(&bytes).trim_end_matches('\0').trim_start().to_owned());
        let mut outline = None;
        if text.as_deref().and_then(from_first_object).is_some() {
            outline = from_first_object(&decode_text(&files.read_start(path, JSON_BYTES)?)).map(JsonOutline::parse);
        }
        Ok(Self { bytes, name, extension, text, outline })
    }

    pub fn starts_with(&self, signature: &[u8]) -> bool {
        self.bytes.starts_with(signature)
            || self.text.as_ref().is_some_and(|text| text.as_bytes().starts_with(signature))
    }

    pub fn is_binary(&self) -> bool {
        self.text.is_none()
    }

    /// The format version that a saved tree or one of the program's JSON files states.
    pub fn version(&self) -> Option<u64> {
        match self.bytes.strip_prefix(MAGIC) {
            Some(rest) => Some(u32::from_le_bytes(*rest.first_chunk()?).into()),
            None => self.json()?.version,
        }
    }

    /// The outline, if nothing stands before its object.
    pub fn json(&self) -> Option<&JsonOutline> {
        self.outline.as_ref().filter(|_| self.starts_with(b"{"))
    }
}

/// A file with a NUL byte is binary, with three exceptions: the NULs are only padding at the end, the file
/// has a byte-order mark as UTF-16 does, or it has at least three OBJ vertex lines.
fn is_text(bytes: &[u8]) -> bool {
    let has_no_inner_nul = bytes.iter().skip_while(|byte| **byte != 0).all(|byte| *byte == 0);
    let vertex_lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| line.starts_with(b"v "));
    has_no_inner_nul || encoding_rs::Encoding::for_bom(bytes).is_some() || vertex_lines.count() >= 3
}

/// The text from the first `{` that starts a line, or that follows a block comment.
fn from_first_object(text: &str) -> Option<&str> {
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with('{') {
            return Some(&text[offset..]);
        }
        if let Some((_, after_comment)) = line.split_once("*/")
            && after_comment.trim_start().starts_with('{')
        {
            return Some(&text[offset + line.len() - after_comment.len()..]);
        }
        offset += line.len();
    }
    None
}

/// The top level of a JSON object, as far as it can be parsed.
#[derive(Default)]
pub struct JsonOutline {
    fields: Vec<String>,
    /// The value of the field `format`.
    pub format: Option<String>,
    /// The value of the field `version`.
    pub version: Option<u64>,
    /// The syntax error that has ended the parsing. Text that merely ends too soon has none.
    pub mistake: Option<serde_json::Error>,
    /// Whether that mistake is the start of a comment.
    pub has_comment: bool,
}

impl JsonOutline {
    fn parse(json: &str) -> Self {
        let mut outline = Self::default();
        let parsed = serde_json::Deserializer::from_str(json).deserialize_map(&mut outline);
        let mistake = parsed.err().filter(serde_json::Error::is_syntax);
        let has_comment = mistake.as_ref().is_some_and(|mistake| {
            let line = json.lines().nth(mistake.line().saturating_sub(1)).unwrap_or_default();
            line.get(mistake.column().saturating_sub(1)..).is_some_and(|rest| rest.starts_with(['/', '#']))
        });
        Self { mistake, has_comment, ..outline }
    }

    pub fn has_any_of(&self, fields: &[&str]) -> bool {
        self.fields.iter().any(|field| fields.contains(&field.as_str()))
    }
}

impl<'de> Visitor<'de> for &mut JsonOutline {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(field) = object.next_key::<String>()? {
            self.fields.push(field.clone());
            match field.as_str() {
                "format" => self.format = object.next_value::<Value>()?.as_str().map(String::from),
                "version" => self.version = object.next_value::<Value>()?.as_u64(),
                _ => _ = object.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}
