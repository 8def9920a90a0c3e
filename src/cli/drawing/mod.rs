//! The commands that need a graphics adapter.

pub mod frame_times;
pub mod screenshot;
mod view_args;
pub mod window;
