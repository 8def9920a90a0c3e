//! The browser. `page/` has the HTML and the JavaScript that `scripts/web` puts beside the compiled program.

mod download;
mod files;
pub mod page;

pub use download::download;
pub use files::{
    FILES, FileWatch, HAS_PATHS, MAX_BATCH_BYTES, OPEN_HINT, begin_batch, can_reopen, choose_file, delete_own,
    download_address, end_batch, expand_home, files_note, full_path, hold, path_to_save, save, save_own, save_place,
    saved_files, settings_path, storage,
};
pub use page::{copy_text, grab_cursor, mouse_counts, page_address, set_title};
