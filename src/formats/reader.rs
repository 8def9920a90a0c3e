//! What every reader is given, and what it returns.

use std::collections::BTreeSet;
use std::path::Path;
use std::pin::Pin;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::head::FileHead;
use crate::files::{Files, by_address_space};
use crate::mesh::{GameMode, Mesh, Up};
use crate::{Bsp, Progress};

/// The largest level file or buffer file that is read.
pub const MAX_FILE_BYTES: u64 = by_address_space(4 << 30, 256 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A modelling program writes it.
    Export,
    GameMap,
    /// `bspwalk build` writes it.
    SavedTree,
    /// The Learn tab writes it.
    Sandbox,
}

/// One row of the table of readers.
#[derive(Debug)]
pub struct Reader {
    /// What users call the format, for help and error messages.
    pub names: &'static [&'static str],
    /// The format's file extensions, in lower case, for the file dialog.
    pub extensions: &'static [&'static str],
    pub role: Role,
    /// Whether the format is a list of lines, so that a half-written file can still be valid.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only a reload asks"))]
    pub is_line_based: bool,
    /// A file that starts with one of these has this format, whatever else it looks like.
    pub signatures: &'static [&'static [u8]],
    /// Whether a file that starts with no known signature has this format.
    pub looks_like: fn(&FileHead) -> bool,
    pub read: fn(ReadInput<'_>) -> ReadFuture<'_>,
    /// The names of the files that a file with these bytes refers to, for fetching them before it is read.
    pub references: fn(&[u8]) -> Vec<String>,
}

/// How it is decided what is solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum CollisionRules {
    /// What the level's engine would collide with
    #[default]
    Auto,
    /// The same, and a name that ends in _col always has Godot's suffix
    Godot,
    /// Every triangle of the file
    All,
}

/// The choices that change what a reader makes of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub collision: CollisionRules,
    /// `None` for the mode that the map was made for.
    pub game_mode: Option<GameMode>,
}

pub struct ReadInput<'a> {
    pub bytes: Vec<u8>,
    /// The file's path in `files`. Its materials, buffers and textures are looked for relative to this path.
    pub path: &'a Path,
    pub files: &'a dyn Files,
    pub options: ReadOptions,
    pub progress: &'a Progress,
}

/// A read under way, which advances in slices.
pub type ReadFuture<'a> = Pin<Box<dyn Future<Output = Result<Contents>> + 'a>>;

/// What a level file holds.
pub struct Contents {
    pub mesh: Mesh,
    /// The file's up axis. `None` where the format does not state it.
    pub up: Option<Up>,
    /// Metres in one of the file's units. `None` where the format does not state it.
    pub scale: Option<f64>,
    /// The same, where only a comment states it.
    pub commented_scale: Option<f64>,
    pub tree: Option<Bsp>,
    /// The names of the objects and materials that the file does not mean to be solid.
    pub excluded: BTreeSet<String>,
}

impl Contents {
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh, up: None, scale: None, commented_scale: None, tree: None, excluded: BTreeSet::new() }
    }

    #[must_use]
    pub fn with_frame(self, up: Up, scale: f64) -> Self {
        Self { up: Some(up), scale: Some(scale), ..self }
    }
}
