//! The setups, the drawings and the recent levels that the window keeps by itself, in the user's own folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::platform::{self, FILES};
use crate::files::decode_text;
use crate::formats::SETUP_FORMAT;
use crate::level::Source;
use crate::setup::{Setup, read_setup, write_setup};

const RECENT_FILE: &str = "recent.json";
const MAX_RECENT: usize = 10;
/// For the recent levels, and for the levels of one name.
const MAX_LIST_BYTES: u64 = 1 << 20;

/// The default has no folder, and so keeps nothing.
#[derive(Clone, Default)]
pub struct SetupStore {
    folder: Option<PathBuf>,
    /// Whether a path tells levels apart. A browser gives only a dropped file's name.
    pub has_paths: bool,
    /// Whether levels open as if nothing were remembered of them.
    pub is_forgetting: bool,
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
    /// The setup that was read, without the flags or the link that the level was opened with.
    pub stored: Setup,
    /// Why the remembered setup was passed over.
    pub error: Option<anyhow::Error>,
}

#[derive(Serialize, Deserialize)]
struct RecentFile {
    levels: Vec<PathBuf>,
}

/// The dropped levels that have one name, in the order in which they first came.
#[derive(Default, Serialize, Deserialize)]
struct NamesakesFile {
    levels: Vec<Fingerprint>,
}

impl SetupStore {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, has_paths: platform::HAS_PATHS, is_forgetting: false }
    }

    /// The setup to open `opened` with. `from_file` is its contents, if it is a setup file. `namesake` is the level's
    /// [number](Self::namesake_number) among those of its name.
    pub fn recall(&self, opened: &Source, from_file: Option<&Setup>, namesake: usize) -> SetupOrigin {
        if opened.file().is_none() {
            return SetupOrigin::default();
        }
        let slot = self.slot(opened, from_file, namesake);
        let origin = SetupOrigin {
            opened: Some(opened.clone()),
            is_setup_file: from_file.is_some(),
            stored: from_file.cloned().unwrap_or_default(),
            ..SetupOrigin::default()
        };
        let remembered = slot.as_ref().filter(|slot| !self.is_forgetting && FILES.exists(slot));
        match remembered.map(|slot| read_setup(FILES, slot)) {
            Some(Ok((_, stored))) => SetupOrigin { is_recalled: true, slot, stored, ..origin },
            Some(Err(error)) => {
                let error = error.context("No change to this level is remembered until this file is mended or deleted");
                SetupOrigin { error: Some(error), ..origin }
            }
            None => SetupOrigin { slot, ..origin },
        }
    }

    /// Changes to a setup file have a slot of their own, so that they leave the user's own setup of the level
    /// alone. That slot also depends on the file's contents, so that a newer file wins over older changes.
    pub fn slot(&self, opened: &Source, from_file: Option<&Setup>, namesake: usize) -> Option<PathBuf> {
        let number = if namesake == 0 { String::new() } else { format!("{namesake}.") };
        let extension = number + SETUP_FORMAT.extension;
        self.path_for("setups", opened, &serde_json::to_vec(&from_file).ok()?, &extension)
    }

    /// Where the drawings in a sandbox are remembered. `walls` stands for the walls that it has before any edit.
    pub fn drawing_slot(&self, sandbox: &Source, walls: &[u8]) -> Option<PathBuf> {
        self.path_for("drawings", sandbox, walls, "txt")
    }

    fn path_for(&self, subfolder: &str, source: &Source, contents: &[u8], extension: &str) -> Option<PathBuf> {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(source.absolute_name(FILES).as_os_str().as_encoded_bytes());
        hasher.update(contents);
        let title: String = source.title().chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        Some(self.folder.as_ref()?.join(subfolder).join(format!("{title}-{:08x}.{extension}", hasher.finalize())))
    }

    /// Which of the dropped levels of its name this one is, from 0. A level that is like none of them gets a new number.
    pub fn namesake_number(&self, level: &Source, fingerprint: &Fingerprint) -> usize {
        let is_only_a_name =
            !self.has_paths && level.file().is_some_and(|file| platform::download_address(file).is_none());
        let Some(path) = self.path_for("setups", level, &[], "levels.json").filter(|_| is_only_a_name) else {
            return 0;
        };
        let NamesakesFile { mut levels } = read_list(&path).unwrap_or_default();
        let alike = levels.iter().enumerate().filter(|(_, known)| known.is_like(fingerprint));
        let likest = alike.max_by(|(_, a), (_, b)| a.likeness(fingerprint).total_cmp(&b.likeness(fingerprint)));
        let number = likest.map_or(levels.len(), |(number, _)| number);
        levels.resize(levels.len().max(number + 1), Fingerprint::default());
        levels[number] = fingerprint.clone();
        if let Err(error) = platform::save_own(&path, |out| Ok(serde_json::to_writer(out, &NamesakesFile { levels })?))
        {
            log::warn!("levels of this name will not be told apart: {error:#}");
        }
        number
    }

    /// The newest first. A list that cannot be read is an empty one.
    pub fn recent_levels(&self) -> Vec<PathBuf> {
        let file = self.folder.as_ref().and_then(|folder| read_list::<RecentFile>(&folder.join(RECENT_FILE)));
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

fn read_list<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&decode_text(&FILES.read(path, MAX_LIST_BYTES).ok()?)).ok()
}

pub fn remember_setup(slot: &Path, setup: &Setup, level: &Source) -> Result<()> {
    platform::save_own(slot, |out| write_setup(setup, &level.absolute_name(FILES), out))
        .context("This level's setup will not be remembered")
}
