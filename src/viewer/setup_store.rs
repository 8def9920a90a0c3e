//! The setups and the recent levels that the window keeps by itself, in the user's own folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::platform::{self, FILES};
use crate::files::decode_text;
use crate::formats::SETUP_FORMAT;
use crate::level::Source;
use crate::setup::{Setup, read_setup, write_setup};

const RECENT_FILE: &str = "recent.json";
const MAX_RECENT: usize = 10;
const MAX_RECENT_BYTES: u64 = 1 << 20;

/// The default has no folder, and so keeps nothing.
#[derive(Clone, Default)]
pub struct SetupStore {
    pub folder: Option<PathBuf>,
}

/// Where the open level's setup came from, and where its changes go.
#[derive(Default)]
pub struct SetupOrigin {
    /// The level or the setup file that the user named. `None` for a recording or a built-in scene.
    pub opened: Option<Source>,
    pub is_setup_file: bool,
    /// Whether the setup was taken from `slot`.
    pub is_recalled: bool,
    /// The file that remembers it. `None` if it is not to be remembered.
    pub slot: Option<PathBuf>,
    /// Why the remembered setup was passed over.
    pub error: Option<anyhow::Error>,
}

#[derive(Serialize, Deserialize)]
struct RecentFile {
    levels: Vec<PathBuf>,
}

impl SetupStore {
    /// The setup to open `opened` with. `from_file` is its contents, if it is a setup file.
    pub fn recall(&self, opened: &Source, from_file: Option<Setup>) -> (Setup, SetupOrigin) {
        if opened.file().is_none() {
            return (Setup::default(), SetupOrigin::default());
        }
        let slot = self.slot(opened, from_file.as_ref());
        let mut origin =
            SetupOrigin { opened: Some(opened.clone()), is_setup_file: from_file.is_some(), ..SetupOrigin::default() };
        match slot.as_ref().filter(|slot| FILES.exists(slot)).map(|slot| read_setup(FILES, slot)) {
            Some(Ok((_, setup))) => return (setup, SetupOrigin { is_recalled: true, slot, ..origin }),
            Some(Err(error)) => {
                origin.error =
                    Some(error.context("No change to this level is remembered until this file is mended or deleted"))
            }
            None => origin.slot = slot,
        }
        (from_file.unwrap_or_default(), origin)
    }

    /// Changes to a setup file have a slot of their own, so that they leave the user's own setup of the level
    /// alone. That slot also depends on the file's contents, so that a newer file wins over older changes.
    pub fn slot(&self, opened: &Source, from_file: Option<&Setup>) -> Option<PathBuf> {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(opened.absolute_name(FILES).as_os_str().as_encoded_bytes());
        hasher.update(&serde_json::to_vec(&from_file).ok()?);
        let title: String = opened.title().chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        Some(self.folder.as_ref()?.join("setups").join(format!(
            "{title}-{:08x}.{}",
            hasher.finalize(),
            SETUP_FORMAT.extension
        )))
    }

    /// The newest first. A list that cannot be read is an empty one.
    pub fn recent_levels(&self) -> Vec<PathBuf> {
        let bytes =
            self.folder.as_ref().and_then(|folder| FILES.read(&folder.join(RECENT_FILE), MAX_RECENT_BYTES).ok());
        let file = bytes.and_then(|bytes| serde_json::from_str::<RecentFile>(&decode_text(&bytes)).ok());
        file.map(|file| file.levels.into_iter().take(MAX_RECENT).collect()).unwrap_or_default()
    }

    /// The list is read again first, since another window may have added to it.
    pub fn add_recent(&self, opened: &Source) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let name = opened.absolute_name(FILES);
        let older = self.recent_levels().into_iter().filter(|level| *level != name);
        let levels = std::iter::once(name.clone()).chain(older).take(MAX_RECENT).collect();
        platform::save_own(&folder.join(RECENT_FILE), |out| {
            Ok(serde_json::to_writer_pretty(out, &RecentFile { levels })?)
        })
    }
}

pub fn remember_setup(slot: &Path, setup: &Setup, level: &Source) -> Result<()> {
    platform::save_own(slot, |out| write_setup(setup, &level.absolute_name(FILES), out))
        .context("This level's setup will not be remembered")
}
