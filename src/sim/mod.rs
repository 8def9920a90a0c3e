//! A fixed tick over a level, the rules of play, the history and recordings of ticks, and the rules that mark a bad one.

mod body;
pub mod checker;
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

pub use body::{Bodies, BodyConfig, Mode, SPEED, SphereConfig, WalkerConfig};
pub use overrides::{BodyOverrides, Quantity, WalkerOverrides, WalkerSetting};
pub use state::{Input, State};
pub use tick::{Sim, TICK_RATE};
