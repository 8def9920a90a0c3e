//! The window: keys become inputs, the session ticks, and its state is drawn.
//!
//! A panel or a key never changes the session itself. It returns a [`Command`](command::Command),
//! and `Session::apply` carries that out.

mod app;
mod camera;
mod command;
mod controls;
mod display;
mod frame_times;
mod job;
mod lessons;
mod offscreen;
mod orbit;
mod player;
mod render;
mod screenshot;
mod session;
mod settings;
mod ui;

pub use app::{Stop, run};
pub use frame_times::time_frames;
pub use lessons::LESSONS;
pub use screenshot::{save_png, screenshot};
pub use session::Prepared;
