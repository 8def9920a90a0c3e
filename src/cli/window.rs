use std::path::PathBuf;

use super::level_args::{LEVEL_HELP, LevelOptions};
use super::{Failure, Outcome};
use crate::viewer::{self, Stop};

#[derive(clap::Args)]
#[group(id = "window")]
pub struct Arguments {
    #[arg(help = format!("{LEVEL_HELP} [default: courtyard]"))]
    level: Option<PathBuf>,
    #[command(flatten)]
    options: LevelOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    viewer::run(arguments.options.request(arguments.level.as_deref())).map_err(|stop| match stop {
        Stop::Level(error) => Failure::Refused(error),
        Stop::Machine(error) => Failure::Other(error),
    })
}
