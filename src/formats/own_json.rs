//! The JSON files that people write by hand for this program. Each names its `format` and `version`.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::head::{FileHead, JSON_BYTES, JsonOutline};
use crate::files::decode_text;
use crate::text::printable_error;

pub struct JsonFormat {
    /// The value of `format`.
    pub name: &'static str,
    /// The one that is written. Each earlier one is read too.
    pub version: u64,
    /// The usual end of the file's name.
    pub extension: &'static str,
    pub max_bytes: u64,
}

pub const LESSONS_FORMAT: JsonFormat =
    JsonFormat { name: "bspwalk-lessons", version: 1, extension: "lessons.json", max_bytes: 1 << 20 };

pub const SETUP_FORMAT: JsonFormat =
    JsonFormat { name: "bspwalk-setup", version: 2, extension: "setup.json", max_bytes: JSON_BYTES };

impl JsonFormat {
    /// The name also counts, so that a file whose start is damaged is refused as what it was meant to be.
    pub(super) fn recognises(&self, head: &FileHead) -> bool {
        head.name.ends_with(&format!(".{}", self.extension)) || head.json().is_some_and(|json| self.is_format_of(json))
    }

    pub(super) fn is_format_of(&self, json: &JsonOutline) -> bool {
        json.format.as_deref() == Some(self.name)
    }

    /// `T` must accept `format` and `version`. An error gives its place, as a path of fields and as a line.
    pub fn parse<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        ensure!(bytes.len() as u64 <= self.max_bytes, "it is over {} MiB, which is the limit", self.max_bytes >> 20);
        let json = decode_text(bytes);
        self.check_header(&serde_json::from_str(&json).map_err(printable_error)?)?;
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&json)).map_err(printable_error)
    }

    /// Call this before the rest is parsed, so that a later version is not refused for its new fields.
    pub fn check_header(&self, fields: &Map<String, Value>) -> Result<()> {
        ensure!(
            fields.get("format").is_some_and(|format| format == self.name),
            "its `format` must be \"{}\"",
            self.name
        );
        let version = fields.get("version").and_then(Value::as_u64).context("it has no whole `version`")?;
        ensure!(
            (1..=self.version).contains(&version),
            "it is of version {version}, and this program reads up to version {}",
            self.version
        );
        Ok(())
    }
}
