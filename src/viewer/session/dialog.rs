//! The desktop's file dialog, which is waited for on a thread of its own.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::viewer::job::Job;

/// Nobody cancels a file dialog this fast, so there was none.
const NO_DIALOG: Duration = Duration::from_millis(400);

/// The job ends with `None` if the user cancels.
pub fn choose_level() -> Job<Option<PathBuf>> {
    // macOS wants a dialog made on the main thread, but any thread may wait for it.
    let choice = rfd::AsyncFileDialog::new()
        .set_title("Open a level")
        .add_filter("Levels and recordings", &["obj", "gltf", "glb", "bspw", "bsp", "json"])
        .add_filter("All files", &["*"])
        .pick_file();
    let started = Instant::now();
    Job::start(move |_| {
        let path = pollster::block_on(choice).map(|file| file.path().to_owned());
        ensure!(
            path.is_some() || started.elapsed() > NO_DIALOG,
            "This desktop has no file dialog. Type the path, drop the file on the window, or install zenity."
        );
        Ok(path)
    })
}
