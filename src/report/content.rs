//! All that a report says, in the file's own coordinates and units. It is the JSON of `check`, and every other form is made from it.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::Serialize;

use crate::check::{
    Changes, Ending, Exit, FileBox, FindingKind, KnownFinding, KnownTarget, Matches, Piece, Proof, Report, Spot, Step,
    Travel, Witness, describe_reach,
};
use crate::level::{Frame, Level, StartBasis};
use crate::names::{ByName, Named};
use crate::sim::TICK_RATE;
use crate::sim::history::History;
use crate::task::yield_now;
use crate::text::{area, counted, quoted};

/// The most pieces of gained ground that are listed, and of lost.
const MAX_PIECES: usize = 20;

/// A level with its check, and what the check is judged by.
#[derive(Clone, Copy)]
pub struct CheckedLevel<'a> {
    pub level: &'a Level,
    pub report: &'a Report,
    pub goals: &'a [Spot],
    pub accepted: &'a [KnownFinding],
    pub allowed: &'a [FindingKind],
    pub changes: Option<&'a Changes>,
}

/// Saves a route under a name such as `fall-1`, and returns the file's path. The route is `None` if the walker has failed.
pub type Recorder<'a> = &'a (dyn Fn(&str, Option<History>) -> Option<String> + Sync);

#[derive(Serialize)]
pub struct Content {
    pub level: String,
    pub verdict: String,
    /// Why the level fails. It passes if there is nothing here.
    pub failures: Vec<String>,
    /// What casts doubt on the verdict.
    pub warnings: Vec<String>,
    pub start: DVec3,
    pub starts: Vec<DVec3>,
    pub start_basis: StartBasis,
    pub complete: bool,
    pub reached_area: f32,
    pub floor_area: Option<f32>,
    pub unreached: Vec<PieceEntry>,
    pub ticks: u64,
    pub seconds: f64,
    pub findings: Vec<FindingEntry>,
    pub goals: Vec<GoalEntry>,
    pub exits: Vec<ExitEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<ChangesEntry>,
}

#[derive(Serialize)]
pub struct ExitEntry {
    pub position: DVec3,
    pub name: String,
    pub reached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was_reached: Option<bool>,
    pub summary: String,
    pub steps: Vec<StepEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closest: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closest_recording: Option<String>,
}

#[derive(Serialize)]
pub struct StepEntry {
    pub text: String,
    pub position: DVec3,
    pub seconds: f32,
}

#[derive(Serialize)]
pub struct PieceEntry {
    pub position: DVec3,
    pub area: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// Of gained ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Travel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
}

#[derive(Serialize)]
pub struct FindingEntry {
    pub kind: ByName<FindingKind>,
    pub position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<f32>,
    pub accepted: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Whether it is one of the reasons to fail.
    pub fails: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<bool>,
    pub summary: String,
    pub advice: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
    pub ground: Vec<FileBox>,
}

#[derive(Default, Serialize)]
pub struct GoalEntry {
    pub position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    pub reached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was_reached: Option<bool>,
    pub returns: bool,
    pub needs: Option<Travel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closest: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rocket_jump_from: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_recording: Option<String>,
}

#[derive(Serialize)]
pub struct ChangesEntry {
    pub summary: String,
    /// Sentences on exits and goals.
    pub ways: Vec<String>,
    pub gone: Vec<GoneEntry>,
    pub gained: Vec<PieceEntry>,
    pub lost: Vec<PieceEntry>,
}

/// A finding of an earlier report.
#[derive(Serialize)]
pub struct GoneEntry {
    pub kind: ByName<FindingKind>,
    pub position: DVec3,
    pub summary: String,
}

impl Content {
    pub async fn of(checked: CheckedLevel<'_>, recorder: Option<Recorder<'_>>) -> Self {
        let CheckedLevel { level, report, .. } = checked;
        let (frame, describer) = (level.frame, Describer { checked, recorder });
        let mut goals = Vec::new();
        for part in checked.goals.chunks(4 * rayon::current_num_threads()) {
            let first = goals.len() + 1;
            goals.par_extend(part.par_iter().enumerate().map(|(index, goal)| describer.goal(first + index, goal)));
            yield_now().await;
        }
        let matches = report.matches(checked.accepted, &frame);
        let missed_goals = goals.iter().filter(|goal| !goal.reached).count();
        let failures = report.reasons_to_fail(&matches, checked.allowed, missed_goals);
        let unreached = report.coverage.iter().flat_map(|coverage| &coverage.unreached);
        Self {
            level: level.source.title(),
            verdict: report.verdict(&failures),
            failures,
            warnings: report.caveats(level),
            start: frame.in_file(report.settings.first_start()),
            starts: report.settings.starts.iter().map(|start| frame.in_file(start.position)).collect(),
            start_basis: report.settings.start_basis,
            complete: report.ending == Ending::Complete,
            reached_area: report.reached_area(),
            floor_area: report.coverage.as_ref().map(|coverage| coverage.floor_area),
            unreached: unreached
                .map(|piece| PieceEntry::new(level, piece.position, piece.area, piece.object(level)))
                .collect(),
            ticks: report.ticks,
            seconds: report.time.as_secs_f64(),
            findings: describer.findings(&matches),
            goals,
            exits: (1..).zip(&report.exits).map(|(number, exit)| describer.exit(number, exit)).collect(),
            changes: checked.changes.map(|changes| describer.changes(changes)),
        }
    }

    /// As in "From its 2 starts, the player reaches 971 m² of 1,200 m²".
    pub fn describe_coverage(&self, CheckedLevel { level, report, .. }: CheckedLevel) -> String {
        let starts = match (self.starts.len(), self.start_basis) {
            (1, StartBasis::Guessed) => format!("a guessed start at {}", place(self.start)),
            (1, _) => place(self.start),
            (count, _) => format!("its {count} starts"),
        };
        format!("From {starts}, the player reaches {}", report.describe_coverage(&level.frame))
    }
}

impl GoalEntry {
    pub fn describe(&self, frame: &Frame, is_complete: bool) -> String {
        let mut text = describe_reach(self.needs, self.returns, is_complete);
        if let Some(closest) = self.closest {
            let distance = frame.length(closest.distance(self.position) as f32);
            text += &format!(" The nearest place is {distance} away, at {}.", place(closest));
        }
        if let Some(take_off) = self.rocket_jump_from {
            text += &format!(" A rocket jump from {} would serve.", place(take_off));
        }
        text + describe_change(self.was_reached, self.reached)
    }
}

impl ExitEntry {
    pub fn describe(&self) -> String {
        let closest = self.closest.map(|closest| format!(" The player gets nearest at {}.", place(closest)));
        format!("{}{}{}", self.summary, closest.unwrap_or_default(), describe_change(self.was_reached, self.reached))
    }
}

impl PieceEntry {
    fn new(level: &Level, position: Vec3, area: f32, object: Option<&str>) -> Self {
        Self {
            position: level.frame.in_file(position),
            area,
            object: object.map(String::from),
            needs: None,
            recording: None,
        }
    }

    /// As in `12 m² at 1.00,2.00,3.00, on "Roof"`.
    pub fn describe(&self, frame: &Frame) -> String {
        let object = named(", on ", &self.object);
        format!("{} at {}{object}", area(frame.square_metres(self.area)), place(self.position))
    }
}

fn describe_change(was_reached: Option<bool>, is_reached: bool) -> &'static str {
    match (was_reached, is_reached) {
        (Some(true), false) => " It was reached in the baseline.",
        (Some(false), true) => " It was not reached in the baseline.",
        _ => "",
    }
}

pub fn place(point: DVec3) -> String {
    // Adding zero turns -0 into 0.
    let DVec3 { x, y, z } = (point * 100.0).round() / 100.0 + 0.0;
    format!("{x:.2},{y:.2},{z:.2}")
}

/// `name` in quotes after `lead`, or nothing.
pub fn named(lead: &str, name: &Option<String>) -> String {
    name.as_ref().map(|name| format!("{lead}{}", quoted(name))).unwrap_or_default()
}

struct Describer<'a> {
    checked: CheckedLevel<'a>,
    recorder: Option<Recorder<'a>>,
}

impl Describer<'_> {
    fn in_file(&self, point: Vec3) -> DVec3 {
        self.checked.level.frame.in_file(point)
    }

    fn record(&self, name: &str, witness: &Witness) -> Option<String> {
        self.recorder?(name, self.checked.report.route(self.checked.level, witness))
    }

    fn was_reached(&self, name: Option<&str>, position: DVec3) -> Option<bool> {
        self.checked.changes?.was_reached(name, position)
    }

    fn findings(&self, matches: &Matches) -> Vec<FindingEntry> {
        let CheckedLevel { level, report, accepted, allowed, changes, .. } = self.checked;
        let mut entries = Vec::new();
        for of_one_kind in report.findings.chunk_by(|a, b| a.kind == b.kind) {
            for (number, finding) in (1..).zip(of_one_kind) {
                let (index, kind) = (entries.len(), finding.kind);
                let is_accepted = matches.is_covered[index];
                entries.push(FindingEntry {
                    kind: ByName(kind),
                    position: self.in_file(finding.position),
                    object: finding.object(level).map(String::from),
                    limit: finding.eased.map(|(setting, _)| setting.name()),
                    value: finding.eased.map(|(_, value)| value),
                    area: finding.area,
                    accepted: is_accepted,
                    note: if is_accepted { matches.note(index, accepted) } else { String::new() },
                    fails: kind.fails_a_check() && !is_accepted && !allowed.contains(&kind),
                    new: changes.map(|changes| changes.is_new[index]),
                    summary: finding.summary.clone(),
                    advice: finding.advice(),
                    recording: finding
                        .is_played
                        .then(|| self.record(&format!("{}-{number}", kind.name()), &finding.witness))
                        .flatten(),
                    ground: report.known_finding(finding, &level.frame).ground,
                });
            }
        }
        entries
    }

    fn exit(&self, number: usize, exit: &Exit) -> ExitEntry {
        let (position, reached) = (self.in_file(exit.position), exit.is_reached());
        let step = |step: &Step| StepEntry {
            text: step.text.clone(),
            position: self.in_file(step.position),
            seconds: step.tick as f32 / TICK_RATE,
        };
        let record = |suffix| self.record(&format!("exit-{number}{suffix}"), &exit.witness);
        ExitEntry {
            position,
            name: exit.name.clone(),
            reached,
            was_reached: self.was_reached(Some(&exit.name), position),
            summary: exit.summary.clone(),
            steps: exit.steps.iter().map(step).collect(),
            closest: exit.closest.map(|closest| self.in_file(closest)),
            recording: if reached { record("") } else { None },
            closest_recording: if reached { None } else { record("-closest") },
        }
    }

    fn goal(&self, number: usize, goal: &Spot) -> GoalEntry {
        let CheckedLevel { level, report, .. } = self.checked;
        let entry = GoalEntry {
            position: goal.position,
            name: goal.name.clone(),
            item: goal.name.clone().filter(|_| goal.is_an_item),
            was_reached: self.was_reached(goal.name.as_deref(), goal.position),
            ..GoalEntry::default()
        };
        let Some(Proof { reach, there, and_back }) = report.prove(level, goal, self.recorder.is_some()) else {
            let point = level.frame.local(goal.position);
            let rocket_jump_from = report.rocket_jump_to(level, point).map(|feet| self.in_file(feet));
            return GoalEntry { closest: Some(self.in_file(report.closest(level, point))), rocket_jump_from, ..entry };
        };
        let record = |suffix: &str, route| self.recorder?(&format!("goal-{number}{suffix}"), route);
        GoalEntry {
            reached: true,
            returns: reach.returns,
            needs: Some(reach.needs),
            recording: record("", there),
            return_recording: if reach.returns { record("-back", and_back) } else { None },
            ..entry
        }
    }

    fn changes(&self, changes: &Changes) -> ChangesEntry {
        let CheckedLevel { level, report, .. } = self.checked;
        let entry = |piece: &Piece| PieceEntry::new(level, piece.position, piece.area, piece.object(level));
        let gained = |(number, piece): (usize, &Piece)| {
            let spot = Spot::of_ground(self.in_file(piece.position));
            let record = |recorder: Recorder| {
                let route = report.prove(level, &spot, true)?.there?;
                recorder(&format!("gained-{number}"), Some(route))
            };
            let needs = report.reach(level, &spot).map(|reach| reach.needs);
            PieceEntry { needs, recording: self.recorder.and_then(record), ..entry(piece) }
        };
        let gone = |known: &KnownFinding| GoneEntry {
            kind: known.kind,
            position: known.position,
            summary: known.summary.clone(),
        };
        let is_gone =
            |known: &&KnownTarget| !self.checked.goals.iter().any(|goal| known.is(goal.name.as_deref(), goal.position));
        let sentence =
            |goal: &KnownTarget| format!("The goal{} at {} is gone.", named(" ", &goal.name), place(goal.position));
        let gone_goals: Vec<String> = changes.earlier_goals.iter().filter(is_gone).map(sentence).collect();
        let on_goals =
            if gone_goals.is_empty() { String::new() } else { format!("; {} gone", counted(gone_goals.len(), "goal")) };
        ChangesEntry {
            summary: changes.summary(&level.frame) + &on_goals,
            ways: changes.ways.iter().cloned().chain(gone_goals).collect(),
            gone: changes.gone.iter().map(gone).collect(),
            gained: (1..=MAX_PIECES).zip(&changes.gained).map(gained).collect(),
            lost: changes.lost.iter().take(MAX_PIECES).map(entry).collect(),
        }
    }
}
