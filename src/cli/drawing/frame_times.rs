//! The `frame-times` command. It exists for `benches/frames.rs`, which cannot call the private viewer
//! directly. The command is hidden from the help, and may change.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use glam::UVec2;

use super::view_args::open_to_draw;
use crate::cli::level_args::LevelOptions;
use crate::cli::output::Outcome;
use crate::viewer;

const SIZE: UVec2 = UVec2::new(1920, 1080);

#[derive(clap::Args)]
pub struct Arguments {
    level: Option<PathBuf>,
    /// For each view
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    #[command(flatten)]
    options: LevelOptions,
}

/// Prints a row of a Markdown table for each view.
pub fn run(arguments: Arguments) -> Outcome {
    let loaded = open_to_draw(&arguments.options.request(arguments.level.as_deref()))?;
    let triangles = crate::text::grouped(loaded.level.stats.triangles);
    let times = viewer::time_frames(loaded, SIZE, arguments.frames)?;
    for (view, frames) in &times.views {
        let cpu = median_and_worst(frames.iter().map(|frame| frame.cpu).collect());
        let gpu = median_and_worst(frames.iter().map(|frame| frame.gpu).collect());
        writeln!(io::stdout(), "| {triangles} | {view} | {cpu} | {gpu} | {} |", times.adapter)?;
    }
    Ok(())
}

fn median_and_worst(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, worst] = [times.len() / 2, times.len() - 1].map(|place| times[place].as_secs_f64() * 1e3);
    format!("{median:.1} ({worst:.1})")
}
