//! A fixed tick over a level, the rules of play, the history and recordings of ticks, and the rules that mark a bad one.

mod body;
pub mod checker;
mod contacts;
pub mod effects;
mod gait;
pub mod ghost;
pub mod history;
pub mod judge;
mod lasting;
#[cfg(test)]
mod map_tests;
pub mod marks;
mod overrides;
pub mod placement;
pub mod presets;
pub mod recording;
pub mod rules;
pub mod sensors;
mod state;
pub mod surroundings;
pub mod tally;
mod tick;
#[cfg(test)]
mod world_tests;

pub use body::{Bodies, BodyConfig, Mode, SPEED, SphereConfig, WalkerConfig};
pub use gait::Gait;
pub use overrides::{BodyOverrides, Quantity, WalkerOverrides, WalkerSetting};
pub use state::{Input, State};
#[cfg(any(test, fuzzing))]
pub use tick::run_with_all_set_off;
pub use tick::{Report, Sim, TICK_RATE};

/// Opens any bytes as a level, and sets off all its entities, for `fuzz/`.
#[cfg(fuzzing)]
pub fn fuzz_open(bytes: &[u8]) {
    if let Some(level) = crate::level::open_bytes(bytes) {
        run_with_all_set_off(&level, 30);
    }
}
