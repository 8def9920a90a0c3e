//! Linux, Windows and macOS.

mod dialog;
mod event_loop;
mod links;
mod storage;
#[cfg(feature = "cli")]
mod thread_clock;
mod threads;
mod watch;
mod window_system;

pub use dialog::{OPEN_HINT, choose_file, files_note};
pub use event_loop::run_viewer;
pub use links::{download, download_address, page_address};
pub use storage::{
    FILES, can_reopen, delete_own, expand_home, full_path, path_to_save, save, save_own, save_place, settings_path,
};
pub use threads::{drop_in_background, receive, run_in_background};
pub use watch::FileWatch;
pub use window_system::{grab_cursor, set_title};
#[cfg(feature = "cli")]
pub use {event_loop::run_window, thread_clock::thread_clock};
