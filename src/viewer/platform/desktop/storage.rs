//! The user's files and the dialog that opens them, and where the program keeps its own files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use web_time::Instant;

use crate::files::{Disk, Files, folder_of, write_atomically};
use crate::formats::openable_extensions;
use crate::text::printable;
use crate::viewer::platform::job::Job;

/// Where the viewer reads levels from.
pub static FILES: &dyn Files = &Disk;

/// Nobody cancels a file dialog this fast. An answer within this time means that no dialog was shown.
const NO_DIALOG: Duration = Duration::from_millis(400);

/// For the empty field that a file is opened by.
pub const OPEN_HINT: &str = "path of a file";

/// Whether the user's files come with their whole paths, and not only with their names.
pub const HAS_PATHS: bool = true;

/// The files among which a save lands, and which it could replace.
pub fn saved_files() -> &'static dyn Files {
    FILES
}

/// Call when the files that came last have opened, or have failed to. A disk keeps them either way.
pub fn end_batch(_has_opened: bool) {}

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

/// How files get into the program and out of it, for the File panel.
pub fn files_note() -> String {
    let dropping = if can_drop_files() { "You can also drop a file on the window. " } else { "" };
    format!("{dropping}An open file is read again when it changes.")
}

/// winit reports no dropped files on Wayland, which it uses if either of these variables is set.
fn can_drop_files() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || !(is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"))
}

/// The job ends with `None` if the user cancels.
pub fn choose_file() -> Job<Option<PathBuf>> {
    let extensions: Vec<&str> = openable_extensions().collect();
    // macOS wants a dialog made on the main thread, but any thread may wait for it.
    let choice = rfd::AsyncFileDialog::new()
        .set_title("Open a level")
        .add_filter("Levels, setups, recordings and paths", &extensions)
        .add_filter("All files", &["*"])
        .pick_file();
    let started = Instant::now();
    Job::start(async move |_| {
        let path = pollster::block_on(choice).map(|file| file.path().to_owned());
        ensure!(
            path.is_some() || started.elapsed() > NO_DIALOG,
            "This desktop has no file dialog. Type the path in the File panel, {}or install zenity.",
            if can_drop_files() { "drop the file on the window, " } else { "" }
        );
        Ok(path)
    })
}
