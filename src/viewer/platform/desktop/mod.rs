//! Linux, Windows and macOS.

mod storage;
mod watch;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use glam::DVec2;
use winit::window::{CursorGrabMode, Window};

pub use storage::{
    FILES, HAS_PATHS, OPEN_HINT, can_reopen, choose_file, delete_own, end_batch, expand_home, files_note, full_path,
    path_to_save, save, save_own, save_place, saved_files, settings_path,
};
pub use watch::FileWatch;

use super::job::Job;
use crate::files::Files;
use crate::text::quoted;

pub fn set_title(window: &Window, title: &str) {
    window.set_title(title);
}

/// Captures or frees the mouse. Returns whether it is captured now.
pub fn grab_cursor(window: &Window, wanted: bool) -> bool {
    // X11 refuses to lock the cursor, and macOS refuses to confine it.
    let modes: &[_] =
        if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
    modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && wanted
}

pub fn copy_text(egui: &mut egui_winit::State, text: String) {
    egui.set_clipboard_text(text);
}

/// What winit reports as the mouse's raw motion, in the mouse's own counts.
pub fn mouse_counts(_: &Window, motion: DVec2) -> DVec2 {
    motion
}

/// The desktop program opens a link that is pasted into it, but it has no address and never uses the network.
pub fn page_address() -> Option<String> {
    None
}

pub fn download(address: &str, _: fn(&dyn Files, &Path) -> Vec<PathBuf>) -> Result<Job<PathBuf>> {
    bail!("only the browser version opens an address; download {}, and open the file", quoted(address))
}

pub fn download_address(_: &Path) -> Option<String> {
    None
}
