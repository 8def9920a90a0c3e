//! The viewer in a page.

mod console;
mod event_loop;
mod inbox;

pub use event_loop::run_viewer;
