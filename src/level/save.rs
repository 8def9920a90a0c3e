//! Saving a level's tree, with checks that no source file or unrelated file is overwritten.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Level;
use crate::files::Files;
use crate::formats::{FileKind, Role, bspw, check_replaces_only};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TreeFormat {
    /// This program's own, with either builder
    Bspw,
    /// That of ATI's 2006 SDK, with the classic builder
    Ati,
}

impl TreeFormat {
    /// A name that ends in `.bsp` means the ATI format.
    pub fn for_name(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("bsp")) { Self::Ati } else { Self::Bspw }
    }
}

/// Fails if writing to `path` would destroy a file that the level is read from.
pub fn check_not_a_source(level: &Level, files: &dyn Files, path: &Path) -> Result<()> {
    let Some(level_path) = level.source.file() else { return Ok(()) };
    let Some(target) = files.canonical(path) else { return Ok(()) };
    let is_source = level
        .mesh
        .files()
        .map(PathBuf::as_path)
        .chain([level_path])
        .any(|file| files.canonical(file).as_ref() == Some(&target));
    ensure!(!is_source, "{} is a file that the level is read from; choose another name", path.display());
    Ok(())
}

/// Fails unless `path` is free, or holds a saved tree other than the level's own file.
pub fn check_tree_path(level: &Level, files: &dyn Files, path: &Path) -> Result<()> {
    check_not_a_source(level, files, path)?;
    check_replaces_only(
        files,
        path,
        "saved tree",
        crate::bsp::VERSION.into(),
        |kind| matches!(kind, FileKind::Level(reader) if reader.role == Role::SavedTree),
    )
}

pub fn write_tree(level: &Level, format: TreeFormat, out: &mut dyn Write) -> Result<()> {
    let Level { tree, mesh, frame, excluded, .. } = level;
    match format {
        TreeFormat::Ati => Ok(tree.save_ati_around(frame.origin, out)?),
        TreeFormat::Bspw => bspw::write(tree, mesh, frame.up, frame.scale, excluded, level.nodes_with_roles()?, out),
    }
}
