//! The user's files, and where the program keeps its own.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{Disk, Files, folder_of, write_atomically};
use crate::text::printable;

/// Where the viewer reads levels from.
pub static FILES: &dyn Files = &Disk;

/// Saves what `write` writes. The file ends up either whole or as it was.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_atomically(path, write)
}

/// Saves one of the program's own files, and makes its folder if that is missing.
pub fn save_own(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    std::fs::create_dir_all(folder_of(path))?;
    write_atomically(path, write)
}

pub fn delete_own(path: &Path) -> Result<()> {
    if path.exists() {
        std::fs::remove_file(path)?;
    }
    Ok(())
}

/// Whether a level is worth listing as a recent one. A missing file may be on a drive that comes back.
pub fn can_reopen(_: &Path) -> bool {
    true
}

/// Where a file goes whose path the user has typed in place of the suggested one.
pub fn path_to_save(typed: PathBuf, _suggested: &Path) -> PathBuf {
    typed
}

/// For showing the user where a file goes.
pub fn save_place(path: &Path) -> String {
    full_path(path)
}

/// For showing the user where a file is.
pub fn full_path(path: &Path) -> String {
    printable(&std::path::absolute(path).unwrap_or_else(|_| path.into()).to_string_lossy())
}

/// A path as the user typed it, where a leading `~/` means the home folder.
pub fn expand_home(typed: &str) -> PathBuf {
    match (typed.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => typed.into(),
    }
}

/// `BSPWALK_SETTINGS`, or else a file in the system's folder for settings.
pub fn settings_path() -> Option<PathBuf> {
    let chosen = std::env::var_os("BSPWALK_SETTINGS").map(PathBuf::from);
    chosen.or_else(|| Some(dirs::config_dir()?.join("bspwalk").join("settings.json")))
}
