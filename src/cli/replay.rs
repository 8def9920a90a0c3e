use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use glam::DVec3;
use serde::Serialize;

use super::level_args::open;
use super::{Failure, Outcome, write_json};
use crate::sim::Sim;
use crate::sim::recording::Recording;

/// Run a recording with no window
///
/// A recording is a JSON file like this one:
///
/// {"version": 1, "level": "courtyard", "start": [0, 2, 15],
///  "inputs": [{"ticks": 120, "velocity": [3, -3, 0]}]}
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The recording
    file: PathBuf,
    /// Print the state after each tick, as one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Tick {
    tick: u64,
    position: DVec3,
    grounded: bool,
}

pub fn run(Arguments { file, json }: Arguments) -> Outcome {
    let refuse = |error: anyhow::Error| Failure::Refused(error.context(file.display().to_string()));
    let recording = Recording::read(&file).map_err(refuse)?;
    let level = open(&recording.request(&file))?;
    let script = recording.script(&level.frame).map_err(refuse)?;

    let mut out = BufWriter::new(io::stdout().lock());
    let mut sim = Sim::new(script.start, script.tick_rate);
    let mut ticks = 0;
    for input in script.inputs() {
        sim.tick(&level, &input, &mut ());
        ticks += 1;
        if json {
            write_json(
                &mut out,
                &Tick { tick: ticks, position: level.frame.in_file(sim.state.position), grounded: sim.state.grounded },
            )?;
        }
    }
    if !json {
        let [from, to] = [script.start, sim.state].map(|state| level.frame.in_file(state.position));
        writeln!(out, "{ticks} ticks in {}, from {from:.4} to {to:.4}", level.source)?;
    }
    Ok(out.flush()?)
}
