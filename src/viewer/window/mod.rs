//! The window: its input, its surface, and the event loop of each platform.

mod clicks;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod display;
mod input;
mod motion;
mod open_window;
mod shell;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub use desktop::run_viewer;
#[cfg(target_family = "wasm")]
pub use web::run_viewer;
#[cfg(feature = "cli")]
pub use {desktop::run_window, open_window::Stop};
