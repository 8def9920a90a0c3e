//! What `check` prints and records, in the file's own coordinates and units.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::info::CollisionOutput;
use super::output::print_message;
use crate::check::{Ending, Exit, FindingKind, Matches, Proof, Report, Spot, Travel, Witness, describe_reach};
use crate::files::{Disk, write_atomically};
use crate::level::{Level, StartBasis, TreeChoice};
use crate::names::{ByName, Named};
use crate::sim::TICK_RATE;
use crate::sim::history::History;
use crate::sim::recording::{check_recording_path, write_recording};
use crate::text::{area, quoted};

/// The most unreached pieces that the sentences name.
const MAX_PIECES: usize = 5;

#[derive(Serialize)]
pub struct ReportOutput {
    #[serde(flatten)]
    collision: CollisionOutput,
    start: DVec3,
    starts: Vec<DVec3>,
    start_basis: StartBasis,
    complete: bool,
    reached_area: f32,
    floor_area: Option<f32>,
    unreached: Vec<PieceOutput>,
    ticks: u64,
    seconds: f64,
    findings: Vec<FindingOutput>,
    pub goals: Vec<GoalOutput>,
    exits: Vec<ExitOutput>,
}

#[derive(Serialize)]
struct ExitOutput {
    position: DVec3,
    name: String,
    reached: bool,
    summary: String,
    steps: Vec<StepOutput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closest: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closest_recording: Option<String>,
}

#[derive(Serialize)]
struct StepOutput {
    text: String,
    position: DVec3,
    seconds: f32,
}

#[derive(Serialize)]
struct PieceOutput {
    position: DVec3,
    area: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
}

#[derive(Serialize)]
struct FindingOutput {
    kind: ByName<FindingKind>,
    position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<f32>,
    accepted: bool,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<String>,
}

#[derive(Default, Serialize)]
pub struct GoalOutput {
    position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<String>,
    pub reached: bool,
    returns: bool,
    needs: Option<Travel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closest: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rocket_jump_from: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    return_recording: Option<String>,
}

pub struct Recorder<'a> {
    pub level: &'a Level,
    pub report: &'a Report,
    pub tree: TreeChoice,
    pub folder: Option<&'a Path>,
    pub failures: AtomicUsize,
}

impl Recorder<'_> {
    fn save(&self, name: &str, witness: &Witness) -> Option<String> {
        self.folder?;
        self.save_route(name, self.report.route(self.level, witness))
    }

    /// Returns the recording's path, if one was written. A failure is printed and counted, so that it costs no report.
    fn save_route(&self, name: &str, history: Option<History>) -> Option<String> {
        let path = self.folder?.join(format!("{name}.run.json"));
        let written = check_recording_path(&Disk, &path).and_then(|()| {
            let history = history.ok_or_else(|| anyhow::anyhow!("the walker does not bear out the way of {name}"))?;
            write_atomically(&path, |out| write_recording(&history, self.level, self.tree, &Disk, &path, out))
        });
        if let Err(error) = written {
            print_message("error", &format!("{error:#}"));
            self.failures.fetch_add(1, Ordering::Relaxed);
            return None;
        }
        Some(path.display().to_string())
    }
}

pub fn describe(recorder: &Recorder, goals: &[Spot], matches: &Matches) -> ReportOutput {
    let Recorder { level, report, .. } = *recorder;
    let mut findings = Vec::new();
    for of_one_kind in report.findings.chunk_by(|a, b| a.kind == b.kind) {
        for (number, finding) in (1..).zip(of_one_kind) {
            findings.push(FindingOutput {
                kind: ByName(finding.kind),
                position: level.frame.in_file(finding.position),
                object: finding.object(level).map(String::from),
                limit: finding.eased.map(|(setting, _)| setting.name()),
                value: finding.eased.map(|(_, value)| value),
                area: finding.area,
                accepted: matches.is_covered[findings.len()],
                summary: finding.summary.clone(),
                recording: recorder.save(&format!("{}-{number}", finding.kind.name()), &finding.witness),
            });
        }
    }
    let pieces = report.coverage.iter().flat_map(|coverage| &coverage.unreached).map(|piece| PieceOutput {
        position: level.frame.in_file(piece.position),
        area: piece.area,
        object: piece.object(level).map(String::from),
    });
    ReportOutput {
        collision: CollisionOutput::of(level),
        start: level.frame.in_file(report.settings.first_start()),
        starts: report.settings.starts.iter().map(|start| level.frame.in_file(start.position)).collect(),
        start_basis: report.settings.start_basis,
        complete: report.ending == Ending::Complete,
        reached_area: report.reached_area(),
        floor_area: report.coverage.as_ref().map(|coverage| coverage.floor_area),
        unreached: pieces.collect(),
        ticks: report.ticks,
        seconds: report.time.as_secs_f64(),
        findings,
        goals: goals.par_iter().enumerate().map(|(index, goal)| describe_goal(recorder, index + 1, goal)).collect(),
        exits: (1..).zip(&report.exits).map(|(number, exit)| describe_exit(recorder, number, exit)).collect(),
    }
}

fn describe_exit(recorder: &Recorder, number: usize, exit: &Exit) -> ExitOutput {
    let (frame, reached) = (recorder.level.frame, exit.is_reached());
    let steps = exit.steps.iter().map(|step| StepOutput {
        text: step.text.clone(),
        position: frame.in_file(step.position),
        seconds: step.tick as f32 / TICK_RATE,
    });
    let save = |suffix| recorder.save(&format!("exit-{number}{suffix}"), &exit.witness);
    ExitOutput {
        position: frame.in_file(exit.position),
        name: exit.name.clone(),
        reached,
        summary: exit.summary.clone(),
        steps: steps.collect(),
        closest: exit.closest.map(|closest| frame.in_file(closest)),
        recording: if reached { save("") } else { None },
        closest_recording: if reached { None } else { save("-closest") },
    }
}

fn describe_goal(recorder: &Recorder, number: usize, goal: &Spot) -> GoalOutput {
    let Recorder { level, report, .. } = *recorder;
    let item = goal.name.clone().filter(|_| goal.is_an_item);
    let output = GoalOutput { position: goal.position, name: goal.name.clone(), item, ..GoalOutput::default() };
    let Some(Proof { reach, there, and_back }) = report.prove(level, goal, recorder.folder.is_some()) else {
        let (frame, point) = (level.frame, level.frame.local(goal.position));
        let rocket_jump_from = report.rocket_jump_to(level, point).map(|feet| frame.in_file(feet));
        return GoalOutput { closest: Some(frame.in_file(report.closest(level, point))), rocket_jump_from, ..output };
    };
    let recording = recorder.save_route(&format!("goal-{number}"), there);
    let way_back = reach.returns.then(|| recorder.save_route(&format!("goal-{number}-back"), and_back));
    GoalOutput {
        reached: true,
        returns: reach.returns,
        needs: Some(reach.needs),
        recording,
        return_recording: way_back.flatten(),
        ..output
    }
}

fn place(point: DVec3) -> String {
    format!("{:.2},{:.2},{:.2}", point.x, point.y, point.z)
}

/// `name` in quotes after `lead`, or nothing.
fn named(lead: &str, name: &Option<String>) -> String {
    name.as_ref().map(|name| format!("{lead}{}", quoted(name))).unwrap_or_default()
}

fn write_exit(out: &mut impl Write, exit: &ExitOutput) -> io::Result<()> {
    write!(out, "\nExit at {}, {}\n  {}", place(exit.position), quoted(&exit.name), exit.summary)?;
    if let Some(closest) = exit.closest {
        write!(out, "\n  The player gets nearest at {}.", place(closest))?;
    }
    for (number, step) in (1..).zip(&exit.steps) {
        write!(out, "\n  {number:>2}. {} (at {})", step.text, place(step.position))?;
    }
    let recordings =
        [named("\n  Its recording is ", &exit.recording), named("\n  The way there is ", &exit.closest_recording)];
    writeln!(out, "{}", recordings.concat())
}

pub fn write_sentences(out: &mut impl Write, level: &Level, report: &Report, output: &ReportOutput) -> io::Result<()> {
    let starts = match (output.starts.len(), output.start_basis) {
        (1, StartBasis::Guessed) => format!("a guessed start at {}", place(output.start)),
        (1, _) => place(output.start),
        (count, _) => format!("its {count} starts"),
    };
    let (coverage, collision) = (report.describe_coverage(&level.frame), level.describe_collision());
    writeln!(
        out,
        "From {starts}, the player reaches {coverage} in {} (collision: {collision}). The check took {:.1} s.",
        level.source, output.seconds
    )?;
    if output.findings.is_empty() && output.complete {
        writeln!(out, "It found no fall, no trap and no near miss.")?;
    }
    output.exits.iter().try_for_each(|exit| write_exit(out, exit))?;
    for FindingOutput { kind, position, object, accepted, summary, recording, .. } in &output.findings {
        let accepted = if *accepted { " (accepted)" } else { "" };
        write!(out, "\n{} at {}{}{accepted}\n  {summary}", kind.0.title(), place(*position), named(", by ", object))?;
        writeln!(out, "{}", named("\n  Its recording is ", recording))?;
    }
    for GoalOutput { position, name, returns, needs, closest, rocket_jump_from, recording, return_recording, .. } in
        &output.goals
    {
        write!(
            out,
            "\nGoal at {}{}\n  {}",
            place(*position),
            named(", ", name),
            describe_reach(*needs, *returns, output.complete)
        )?;
        if let Some(closest) = closest {
            write!(
                out,
                " The nearest place is {} away, at {}.",
                level.frame.length(closest.distance(*position) as f32),
                place(*closest)
            )?;
        }
        if let Some(take_off) = rocket_jump_from {
            write!(out, " A rocket jump from {} would serve.", place(*take_off))?;
        }
        writeln!(
            out,
            "{}{}",
            named("\n  Its recording is ", recording),
            named("\n  That of the way back is ", return_recording)
        )?;
    }
    if !output.unreached.is_empty() {
        writeln!(out, "\nThe largest floors that are not reached")?;
    }
    for PieceOutput { position, area: size, object } in output.unreached.iter().take(MAX_PIECES) {
        writeln!(
            out,
            "  {} at {}{}",
            area(level.frame.square_metres(*size)),
            place(*position),
            named(", on ", object)
        )?;
    }
    Ok(())
}
