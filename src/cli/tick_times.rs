//! The `tick-times` command. It exists for `benches/movers.rs`, which cannot call the private modules directly.
//! The command is hidden from the help, and may change.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::level_args::open;
use super::output::Outcome;
use crate::Progress;
use crate::files::Disk;
use crate::sim::Sim;
use crate::sim::recording::Recording;
use crate::task::run_to_end;

const ROUNDS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    recording: PathBuf,
    /// Set off every entity once a second
    #[arg(long)]
    set_off_all: bool,
}

/// Prints the microseconds of a tick in the best round, and the share of ticks that ride. Then it keeps the whole history.
pub fn run(Arguments { recording: path, set_off_all }: Arguments) -> Outcome {
    let recording = Recording::read(&Disk, &path)?;
    let level = open(&recording.request(&Disk, &path))?;
    let script = recording.script(&level)?;
    let (mut best, mut rides) = (Duration::MAX, 0);
    for _ in 0..ROUNDS {
        let mut sim = Sim::new(script.start.clone(), script.tick_rate);
        let started = Instant::now();
        for (tick, input) in script.inputs().enumerate() {
            if set_off_all && tick % 60 == 0 {
                sim.set_off_all(&level);
            }
            sim.tick(&level, &input, &mut ());
            rides += usize::from(sim.report.ride.carrier.is_some());
        }
        best = best.min(started.elapsed());
    }
    let ticks = run_to_end(script.run(&level, &Progress::new()))?.len() as f64;
    let share = 100.0 * rides as f64 / ROUNDS as f64 / ticks;
    Ok(writeln!(io::stdout(), "{:.2} µs | {share:.0}%", best.as_secs_f64() * 1e6 / ticks)?)
}
