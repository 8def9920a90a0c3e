//! The interactive program: keys become inputs, the body ticks, and the state is drawn.
//!
//! A key, a panel or the event loop never changes the viewer itself. It makes a
//! [`Command`](command::Command), and [`Viewer::apply`](app::Viewer::apply) hands that to its owner.

mod app;
mod command;
mod document;
mod file_choice;
mod fingerprint;
mod frame;
#[cfg(feature = "cli")]
mod frame_times;
mod goal_answers;
mod keys;
mod latest;
mod lessons;
mod level_check;
mod link;
#[cfg(test)]
mod link_tests;
mod linking;
mod loader;
mod notices;
#[cfg(feature = "cli")]
mod offscreen;
mod orbit;
mod overlay;
mod platform;
mod play;
mod report_saving;
mod sandbox;
mod saves;
mod settings;
mod setup_memory;
mod setup_store;
#[cfg(test)]
mod setup_tests;
mod shortcuts;
mod tab_command;
mod tabs;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tints;
mod view;
mod widgets;
mod window;
mod workspace;

pub use window::run_viewer;
#[cfg(feature = "cli")]
pub use {
    app::Start,
    document::LoadedLevel,
    frame_times::time_frames,
    lessons::{LESSONS, OpenLesson, read_course},
    offscreen::screenshot,
    settings::{EXPOSURE, Settings},
    view::ViewOptions,
    window::{Stop, run_window},
};
