//! The `audit` command. It exists for `benches/audit.rs`, which cannot call the private modules directly.
//! The command is hidden from the help, and may change.

use std::io::{self, Write};
use std::path::PathBuf;

use super::body_args::CheckOptions;
use super::level_args::{LevelOptions, open};
use super::output::{Outcome, print_message};
use crate::check::audit::{MissKind, audit, random_room};
use crate::check::{Monitor, check_level};
use crate::level::{Level, level_of};
use crate::setup::Setup;
use crate::task::{TaskProgress, run_to_end};
use crate::text::{counted, grouped};

const KINDS: [MissKind; 4] = [MissKind::Ground, MissKind::Fall, MissKind::WayBack, MissKind::Recording];

#[derive(clap::Args)]
pub struct Arguments {
    /// Without it, random rooms are audited
    level: Option<PathBuf>,
    #[arg(long, default_value_t = 100)]
    rooms: u64,
    /// That of the first room
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// In each room or level
    #[arg(long, default_value_t = 20_000)]
    moves: u64,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    options: LevelOptions,
}

/// Prints a row of a Markdown table: the moves, and the misses of each kind.
pub fn run(Arguments { level, rooms, seed, moves, check, options }: Arguments) -> Outcome {
    let mut counts = [0; KINDS.len()];
    let mut audit_one = |level: &Level, name: &str| -> Outcome {
        let settings = check.settings(level, &Setup::default())?;
        let misses = audit(
            level,
            &run_to_end(check_level(level, settings, &TaskProgress::default(), &Monitor::default())),
            moves,
        );
        for (kind, count) in KINDS.iter().zip(&mut counts) {
            let of_kind: Vec<_> = misses.iter().filter(|miss| miss.kind == *kind).collect();
            if let Some(first) = of_kind.first() {
                let [from, to] = [first.from, first.to].map(|point| level.frame.in_file(point));
                print_message(
                    "miss",
                    &format!("{name}: {kind:?} × {}, the first from {from:.3} to {to:.3}", of_kind.len()),
                );
                *count += of_kind.len();
            }
        }
        Ok(())
    };
    let name = match level {
        Some(path) => {
            let level = open(&options.request_for(Some(&path), check.preset()))?;
            audit_one(&level, &level.source.title())?;
            level.source.title()
        }
        None => {
            (seed..seed + rooms)
                .try_for_each(|seed| audit_one(&level_of(&random_room(seed)), &format!("room {seed}")))?;
            counted(rooms as usize, "room")
        }
    };
    let counts = counts.map(|count| count.to_string()).join(" | ");
    Ok(writeln!(io::stdout(), "| {name} | {} | {counts} |", grouped(moves as usize))?)
}
