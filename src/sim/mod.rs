//! A fixed tick over a level, the rules of play, the history and recordings of ticks, and the rules that mark a bad one.

mod body;
pub mod checker;
mod gait;
pub mod ghost;
pub mod history;
pub mod judge;
pub mod marks;
mod overrides;
pub mod placement;
pub mod presets;
pub mod recording;
pub mod rules;
mod state;
pub mod surroundings;
mod tick;
pub mod triggers;
#[cfg(test)]
mod world_tests;

pub use body::{Bodies, BodyConfig, Mode, SPEED, SphereConfig, WalkerConfig};
pub use gait::Gait;
pub use overrides::{BodyOverrides, Quantity, WalkerOverrides, WalkerSetting};
pub use state::{Input, State};
pub use tick::{Report, Sim, TICK_RATE};
