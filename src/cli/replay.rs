use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use glam::DVec3;
use serde::Serialize;

use super::body_args::BodyOptions;
use super::level_args::open;
use super::output::{Failure, MarksOutput, Outcome, print_message, write_json};
use super::path_args::FaultArguments;
use super::values::{distance, one_of, point};
use crate::Solver;
use crate::files::Disk;
use crate::level::{Length, Level, Source};
use crate::names::Named;
use crate::sim::checker::{CSV_HEADER, TickChecker, write_csv_row};
use crate::sim::marks::{Mark, Marks};
use crate::sim::recording::{Recording, Script};
use crate::sim::tally::{Judged, Tally};
use crate::sim::{self, Sim, State};
use crate::text::{counted, length, printable};

/// Run a recording with no window, and list the ticks that look wrong
///
/// Save a recording from the window's Inspect view, or write one like this:
///
/// {"version": 1, "level": "courtyard", "start": [0, 2, 15],
///  "inputs": [{"ticks": 120, "velocity": [3, -3, 0]}]}
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The recording
    file: PathBuf,
    /// Print the state after each tick, as one JSON object a line
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print each tick as a row of CSV
    #[arg(long)]
    csv: bool,
    /// Exit with 1 if any tick has a fault. --strict implies it
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    faults: FaultArguments,
    /// Exit with 1 unless the run ends at X,Y,Z, or where it was `recorded` to
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true, value_parser = end)]
    expect_end: Option<End>,
    /// How far from that place it may end
    #[arg(long, value_name = "LENGTH", default_value = "0.01m", requires = "expect_end", value_parser = distance)]
    within: Length,
    /// Also check each tick against all the triangles, with no tree
    #[arg(long)]
    brute_force: bool,
    /// Run in this level, instead of the one that the recording names
    #[arg(long)]
    level: Option<PathBuf>,
    /// Fly with this solver, instead of the recorded one
    #[arg(long, ignore_case = true, value_parser = one_of::<Solver>())]
    solver: Option<Solver>,
    #[command(flatten, next_help_heading = "Body options, which replace what was recorded")]
    body: BodyOptions,
}

#[derive(Clone, Copy)]
enum End {
    Recorded,
    At(DVec3),
}

fn end(text: &str) -> Result<End, &'static str> {
    if text == "recorded" { Ok(End::Recorded) } else { point(text).map(End::At) }
}

#[derive(Serialize)]
struct Tick {
    tick: usize,
    position: DVec3,
    grounded: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<&'static str>,
    #[serde(flatten)]
    details: Option<MarksOutput>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<String>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { file, level, check, faults, within, .. } = &arguments;
    let refuse = |error: anyhow::Error| Failure::Refused(error.context(file.display().to_string()));
    let recording = Recording::read(&Disk, file).map_err(refuse)?;
    let expected_end = match arguments.expect_end {
        Some(End::Recorded) => {
            Some(recording.end().context("it has no `end`; give --expect-end X,Y,Z").map_err(refuse)?)
        }
        Some(End::At(point)) => Some(point),
        None => None,
    };
    let mut request = recording.request(&Disk, file);
    match level {
        Some(name) => request.source = Source::named(&Disk, name, Path::new("")),
        None => Recording::check_level_is_there(&Disk, &request.source).map_err(refuse)?,
    }
    let level = open(&request)?;
    let mut script = recording.script(&level).map_err(refuse)?;
    let is_overridden = override_bodies(&mut script, &level, &arguments).map_err(Failure::Refused)?;
    if let Some(warning) = recording.warning_about(&level) {
        print_message("warning", &warning);
    }

    let (end, first_fault) = run_ticks(&script, &level, &arguments)?;
    let is_end_of_interest = !is_overridden && expected_end.is_none();
    if let Some(warning) = recording.warning_about_end(&level.frame, &end).filter(|_| is_end_of_interest) {
        print_message("warning", &warning);
    }
    let fail = |message: String| Err(anyhow!("{}: {message}", file.display()).into());
    if let Some((tick, marks)) = first_fault.filter(|_| *check || faults.strict) {
        return fail(format!("tick {tick} is the first to break a rule: {}", marks.names().join(", ")));
    }
    match expected_end.map(|expected| level.frame.local(expected).distance(end.position)) {
        Some(miss) if miss > within.units(&level.frame) => {
            let at = level.frame.rounded_in_file(end.position);
            fail(format!(
                "it ends at {},{},{}, which is {} from where it should",
                at.x,
                at.y,
                at.z,
                length(level.frame.metres(miss))
            ))
        }
        _ => Ok(()),
    }
}

/// Returns whether the flags have changed any of the recorded bodies.
fn override_bodies(
    script: &mut Script,
    level: &Level,
    Arguments { solver, body, .. }: &Arguments,
) -> anyhow::Result<bool> {
    if solver.is_none() && *body == BodyOptions::default() {
        return Ok(false);
    }
    let is_classic_walker = *solver == Some(Solver::Classic) && body.mode == Some(sim::Mode::Walk);
    anyhow::ensure!(!is_classic_walker, "the classic solver only flies; leave out --solver or --mode");
    let has_changed = script.replace_bodies(level.frame.up.vector(), |recorded| {
        Ok(body.overriding(recorded, &level.frame)?.map_sphere(|mut sphere| {
            sphere.solver = solver.unwrap_or(sphere.solver);
            sphere
        }))
    })?;
    if !has_changed {
        print_message(
            "warning",
            "the flags change none of the recorded bodies; only a sphere has a choice of solver, and only a walker has a height",
        );
    }
    Ok(has_changed)
}

/// Prints the ticks or their summary. Returns the last state, and the first tick with marks that fail a check.
fn run_ticks(script: &Script, level: &Level, arguments: &Arguments) -> io::Result<(State, Option<(usize, Marks)>)> {
    let Arguments { json, csv, ref faults, brute_force, .. } = *arguments;
    let (strict, allowed) = (Mark::all().filter(|_| faults.strict).collect(), faults.allowed());
    let mut out = BufWriter::new(io::stdout().lock());
    let mut sim = Sim::new(script.start.clone(), script.tick_rate);
    let mut checker = TickChecker::new(level, brute_force);
    let mut tick = 0;
    let mut tally = Tally::new(level);
    let mut first_fault = None;
    if csv {
        writeln!(out, "{}", CSV_HEADER)?;
    }
    for input in script.inputs() {
        let mut stats = checker.tick(&mut sim, &input);
        stats.verdict.choose_faults(strict, allowed);
        tick += 1;
        let (verdict, time) = (stats.verdict, tick as f64 / f64::from(sim.tick_rate));
        tally.add(&Judged { number: tick, time, state: &sim.state, velocity: input.velocity, verdict });
        first_fault = first_fault.or(verdict.faults.any().then_some((tick, verdict.faults)));
        let events: Vec<String> = sim.report.events.iter().map(|event| event.describe(level)).collect();
        if !json && !csv {
            events.iter().try_for_each(|event| writeln!(out, "tick {tick}: {}", printable(event)))?;
        }
        if json {
            let position = level.frame.in_file(sim.state.position);
            let (marks, details) = (verdict.marks.names(), MarksOutput::of(&verdict));
            write_json(&mut out, &Tick { tick, position, grounded: sim.state.grounded, marks, details, events })?;
        } else if csv {
            write_csv_row(&mut out, &level.frame, tick, sim.tick_rate, &sim.state, &stats)?;
        }
    }
    if !json && !csv {
        let [from, to] = [&script.start, &sim.state].map(|state| level.frame.in_file(state.position));
        writeln!(out, "{} in {}, from {from:.4} to {to:.4}", counted(tick, "tick"), level.source)?;
        writeln!(out, "{}", tally.summary())?;
        tally.write(&mut out, "tick")?;
    }
    out.flush()?;
    Ok((sim.state, first_fault))
}
