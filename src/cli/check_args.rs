//! The flags that set a check up.

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::body_args::SizeOptions;
use super::values::point;
use crate::check::CheckSettings;
use crate::level::Level;
use crate::setup::Setup;

#[derive(Default, PartialEq, clap::Args)]
pub struct CheckOptions {
    /// Where the walker's feet start [default: under the spawn]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    start: Option<DVec3>,
    #[command(flatten)]
    walker: SizeOptions,
}

impl CheckOptions {
    /// `spawn` finds the eye that the default start is under.
    pub fn settings(&self, level: &Level, setup: &Setup, spawn: impl FnOnce() -> Vec3) -> Result<CheckSettings> {
        let (frame, defaults) = (&level.frame, setup.bodies(level)?);
        let start = self.start.map_or_else(|| level.ground_under(spawn()), |start| frame.local(start));
        CheckSettings::new(level, start, self.walker.walker(defaults, frame)?, self.walker.speed(defaults, frame)?)
    }
}
