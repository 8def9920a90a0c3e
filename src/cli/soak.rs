//! The `soak` command. It exists for `benches/soak.rs`, which cannot call the private modules directly.
//! The command is hidden from the help, and may change.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;

use super::level_args::{LevelOptions, open};
use super::output::{Failure, Outcome};
use crate::files::{Disk, write_atomically};
use crate::level::{Level, TreeChoice};
use crate::names::Named;
use crate::sim::recording::write_recording;
use crate::soak::{BrokenRule, Event, soak};
use crate::text::grouped;

#[derive(clap::Args)]
pub struct Arguments {
    level: PathBuf,
    #[arg(long, default_value_t = 1_000_000)]
    ticks: usize,
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// Where the recordings of the events go
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Print the table's header first
    #[arg(long)]
    header: bool,
    #[command(flatten)]
    options: LevelOptions,
}

/// Prints a row of a Markdown table, with the events of each kind in a million ticks.
pub fn run(Arguments { level, ticks, seed, output, header, options }: Arguments) -> Outcome {
    let level = open(&options.request(Some(&level)))?;
    let mut out = io::stdout().lock();
    if header {
        let names: Vec<&str> = BrokenRule::all().map(BrokenRule::name).collect();
        writeln!(out, "| level | ticks | {} |", names.join(" | "))?;
        writeln!(out, "|{}", " --- |".repeat(2 + names.len()))?;
    }
    let outcome = soak(&level, ticks, seed);
    if outcome.ticks < ticks {
        return Err(Failure::Refused(anyhow!("{} has no floor with room for a walker", level.source)));
    }
    write!(out, "| {} | {} |", level.source.title(), grouped(outcome.ticks))?;
    for fault in BrokenRule::all() {
        match outcome.events.iter().filter(|event| event.fault == fault).count() {
            0 => write!(out, " 0 |")?,
            count => write!(out, " {:.1} |", count as f64 * 1e6 / outcome.ticks as f64)?,
        }
    }
    writeln!(out)?;
    outcome.events.iter().try_for_each(|event| save(event, &level, &output))
}

fn save(Event { fault, trip, history }: &Event, level: &Level, folder: &Path) -> Outcome {
    std::fs::create_dir_all(folder)?;
    let path = folder.join(format!("{}-{}-{trip}.run.json", level.source.title(), fault.name()));
    Ok(write_atomically(&path, |out| write_recording(history, level, TreeChoice::default(), &Disk, &path, out))?)
}
