//! The desktop's file dialog, which is waited for on a thread of its own.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use web_time::Instant;

use crate::formats::openable_extensions;
use crate::viewer::platform::job::Job;

/// Nobody cancels a file dialog this fast. An answer within this time means that no dialog was shown.
const NO_DIALOG: Duration = Duration::from_millis(400);

/// For the empty field that a file is opened by.
pub const OPEN_HINT: &str = "path of a file";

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
