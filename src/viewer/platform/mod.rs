//! What the viewer needs of its platform: files, saving, dialogs, downloads and background work.
//!
//! `desktop` and `web` export the same names, and the one that is built is called `host`. Only the browser's own
//! event loop uses more of `web` than the names that are exported here.

#[cfg(not(target_family = "wasm"))]
mod desktop;
mod job;
#[cfg(target_family = "wasm")]
pub mod web;

#[cfg(not(target_family = "wasm"))]
use desktop as host;
pub use host::{
    FILES, FileWatch, HAS_PATHS, OPEN_HINT, can_reopen, choose_file, copy_text, delete_own, download, download_address,
    end_batch, expand_home, files_note, full_path, grab_cursor, mouse_counts, page_address, path_to_save, save,
    save_own, save_place, saved_files, set_title, settings_path,
};
pub use job::{Job, drop_in_background};
#[cfg(target_family = "wasm")]
use web as host;
