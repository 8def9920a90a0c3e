//! The player's body, its history and its ghost. Every tab shares them.

mod camera;
mod ghost;
mod live;
mod player;
#[cfg(test)]
mod tests;

pub use camera::{eye_camera, player_camera};
pub use ghost::{LiveGhost, TRAIL_TICKS};
pub use live::{Play, PlayCommand, ResumePoint};
pub use player::{Player, running_mean};
