//! The window, and all that differs between platforms: dialogs, background work, saving and settings.
//!
//! `desktop` and `web` export the same names, and the one that is built is called `host`. The rest of the
//! viewer uses only the names that are exported here.

mod clicks;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod display;
mod input;
mod job;
mod shell;
#[cfg(target_family = "wasm")]
mod web;
mod window;

#[cfg(not(target_family = "wasm"))]
use desktop as host;
pub use host::{
    FILES, FileWatch, OPEN_HINT, can_reopen, choose_file, delete_own, download, download_address, drop_in_background,
    expand_home, files_note, full_path, path_to_save, run_viewer, save, save_own, save_place,
};
#[cfg(feature = "cli")]
pub use host::{run_window, thread_clock};
pub use job::Job;
#[cfg(target_family = "wasm")]
use web as host;
