//! The interactive program: keys become inputs, the body ticks, and the state is drawn.
//!
//! A key, a panel or the event loop never changes the viewer itself. It makes a
//! [`Command`](command::Command), and [`Viewer::apply`](app::Viewer::apply) hands that to its owner.

mod app;
mod command;
mod document;
mod file_choice;
mod frame;
#[cfg(feature = "cli")]
mod frame_times;
mod keys;
mod latest;
mod level_check;
mod link;
mod notices;
#[cfg(feature = "cli")]
mod offscreen;
mod orbit;
mod overlay;
mod platform;
mod play;
mod sandbox;
mod saves;
mod settings;
mod setup_memory;
mod setup_store;
#[cfg(test)]
mod setup_tests;
mod shortcuts;
mod start;
mod tab_id;
mod tabs;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tints;
mod view;
mod widgets;
mod workspace;

pub use platform::run_viewer;
#[cfg(feature = "cli")]
pub use {
    document::LoadedLevel,
    frame_times::time_frames,
    offscreen::screenshot,
    platform::run_window,
    settings::{EXPOSURE, Settings},
    start::{Start, Stop},
    tabs::learn::{LESSONS, OpenLesson, read_course},
    view::ViewOptions,
};
