//! What the window remembers between runs.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{files, text};

pub const SENSITIVITY: RangeInclusive<f32> = 0.1..=10.0;
pub const FIELD_OF_VIEW: RangeInclusive<f32> = 30.0..=120.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub sensitivity: f32,
    pub invert_y: bool,
    /// From the view's top edge to its bottom one, in degrees.
    pub field_of_view: f32,
    pub full_screen: bool,
    pub shadows: bool,
    pub anti_aliasing: bool,
    pub text_scale: f32,
    pub light_theme: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: 1.0,
            invert_y: false,
            field_of_view: 65.0,
            full_screen: false,
            shadows: true,
            anti_aliasing: true,
            text_scale: 1.0,
            light_theme: false,
        }
    }
}

impl Settings {
    /// `BSPWALK_SETTINGS`, or else a file in the platform's folder for settings.
    pub fn path() -> Option<PathBuf> {
        let chosen = std::env::var_os("BSPWALK_SETTINGS").map(PathBuf::from);
        chosen.or_else(|| Some(dirs::config_dir()?.join("bspwalk").join("settings.json")))
    }

    /// The defaults if there is no file yet.
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let stored: Self = serde_json::from_str(&text::decode(&files::read(path, 1 << 16)?))?;
        let clamp = |value: f32, range: RangeInclusive<f32>| value.clamp(*range.start(), *range.end());
        Ok(Self {
            sensitivity: clamp(stored.sensitivity, SENSITIVITY),
            field_of_view: clamp(stored.field_of_view, FIELD_OF_VIEW),
            text_scale: clamp(stored.text_scale, 0.75..=2.5),
            ..stored
        })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        std::fs::create_dir_all(files::folder_of(path))?;
        files::write(path, |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_come_back_and_a_file_edited_by_hand_is_made_safe() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.json");
        assert_eq!(Settings::load(&path).unwrap(), Settings::default());
        let changed = Settings { invert_y: true, sensitivity: 2.5, ..Settings::default() };
        changed.save(&path).unwrap();
        assert_eq!(Settings::load(&path).unwrap(), changed);
        std::fs::write(&path, r#"{"field_of_view": 720, "from_a_later_version": 1}"#).unwrap();
        assert_eq!(Settings::load(&path).unwrap(), Settings { field_of_view: 120.0, ..Settings::default() });
    }
}
