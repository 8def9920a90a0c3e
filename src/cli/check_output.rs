//! What `check` prints and records, in the file's own coordinates and units.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;
use serde::Serialize;

use super::info::CollisionOutput;
use super::output::print_message;
use crate::check::{Ending, FindingKind, Matches, Report, Spot, Travel, Witness, describe_reach};
use crate::files::{Disk, write_atomically};
use crate::level::{Level, StartBasis, TreeChoice};
use crate::names::{ByName, Named};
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
    pub complete: bool,
    reached_area: f32,
    floor_area: Option<f32>,
    unreached: Vec<PieceOutput>,
    ticks: u64,
    seconds: f64,
    pub findings: Vec<FindingOutput>,
    pub goals: Vec<GoalOutput>,
}

#[derive(Serialize)]
struct PieceOutput {
    position: DVec3,
    area: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
}

#[derive(Serialize)]
pub struct FindingOutput {
    pub kind: ByName<FindingKind>,
    position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<f32>,
    pub accepted: bool,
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
    recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    return_recording: Option<String>,
}

pub struct Recorder<'a> {
    pub level: &'a Level,
    pub report: &'a Report,
    pub tree: TreeChoice,
    pub folder: Option<&'a Path>,
    pub failures: usize,
}

impl Recorder<'_> {
    /// Returns the recording's path, if one was written. A failure is printed and counted, so that it costs no report.
    fn save(&mut self, name: &str, witness: &Witness) -> Option<String> {
        let path = self.folder?.join(format!("{name}.run.json"));
        let written = check_recording_path(&Disk, &path).and_then(|()| {
            let history = self.report.route(self.level, witness);
            let history = history.ok_or_else(|| anyhow::anyhow!("the walker does not bear out the way of {name}"))?;
            write_atomically(&path, |out| write_recording(&history, self.level, self.tree, &Disk, &path, out))
        });
        if let Err(error) = written {
            print_message("error", &format!("{error:#}"));
            self.failures += 1;
            return None;
        }
        Some(path.display().to_string())
    }
}

pub fn describe(recorder: &mut Recorder, goals: &[Spot], matches: &Matches) -> ReportOutput {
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
        goals: (1..).zip(goals).map(|(number, goal)| describe_goal(recorder, number, goal)).collect(),
    }
}

fn describe_goal(recorder: &mut Recorder, number: usize, goal: &Spot) -> GoalOutput {
    let Recorder { level, report, .. } = *recorder;
    let item = goal.name.clone().filter(|_| goal.is_an_item);
    let output = GoalOutput { position: goal.position, name: goal.name.clone(), item, ..GoalOutput::default() };
    let Some(reach) = report.reach(level, goal) else {
        let closest = report.closest(level.frame.local(goal.position));
        return GoalOutput { closest: Some(level.frame.in_file(closest)), ..output };
    };
    let recording = recorder.save(&format!("goal-{number}"), &reach.witness);
    let way_back = reach.returns.then(|| recorder.save(&format!("goal-{number}-back"), &reach.witness.and_back()));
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
    for FindingOutput { kind, position, object, accepted, summary, recording, .. } in &output.findings {
        let accepted = if *accepted { " (accepted)" } else { "" };
        write!(out, "\n{} at {}{}{accepted}\n  {summary}", kind.0.title(), place(*position), named(", by ", object))?;
        writeln!(out, "{}", named("\n  Its recording is ", recording))?;
    }
    for GoalOutput { position, name, returns, needs, closest, recording, return_recording, .. } in &output.goals {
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
