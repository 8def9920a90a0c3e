//! The start of a file, from which its format is identified.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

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

/// The text from the first line that starts with `{`.
fn from_first_object(text: &str) -> Option<&str> {
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with('{') {
            return Some(&text[offset..]);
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
    /// The syntax error that has ended the parsing. Text that merely ends too soon has none.
    pub mistake: Option<serde_json::Error>,
}

impl JsonOutline {
    fn parse(json: &str) -> Self {
        let mut outline = Self::default();
        let parsed = serde_json::Deserializer::from_str(json).deserialize_map(&mut outline);
        Self { mistake: parsed.err().filter(serde_json::Error::is_syntax), ..outline }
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
            let is_format = field == "format";
            self.fields.push(field);
            if is_format {
                self.format = object.next_value::<serde_json::Value>()?.as_str().map(String::from);
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
