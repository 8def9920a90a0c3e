//! The browser. `page/` has the HTML and the JavaScript that `scripts/web` puts beside the compiled program.

mod console;
mod download;
mod event_loop;
mod files;
mod inbox;
mod page;
mod tasks;
mod watch;

pub use download::download;
pub use event_loop::run_viewer;
pub use files::{
    FILES, OPEN_HINT, can_reopen, choose_file, delete_own, download_address, expand_home, files_note, full_path,
    path_to_save, save, save_own, save_place, settings_path,
};
pub use page::{grab_cursor, page_address, set_title};
pub use tasks::{drop_in_background, receive, run_in_background};
pub use watch::FileWatch;
