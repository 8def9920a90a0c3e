use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use glam::DVec3;
use serde::Serialize;

use super::body_args::CheckOptions;
use super::info::CollisionOutput;
use super::level_args::{LevelOptions, level_help, open_with_setup};
use super::output::{Failure, Outcome, print_message, run_with_bar, write_json};
use super::values::{one_of, point};
use crate::check::{
    Effort, Ending, FindingKind, KnownFinding, Monitor, Report, Witness, check_level, describe_reach, match_findings,
    unmatched,
};
use crate::files::{Disk, write_atomically};
use crate::level::{Level, TreeChoice, format_point};
use crate::names::{ByName, Named};
use crate::sim::recording::{check_recording_path, write_recording};
use crate::text::{area, counted, quoted};

/// Find where a walker can go, fall out or be trapped
///
/// It exits with 1 if there is a fall, a trap or a fault that is neither allowed nor accepted in a setup, if a goal is not
/// reached, or if the level is too large to finish.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    /// A point that the walker must get to. May be given several times
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    goal: Vec<DVec3>,
    /// Make a goal of each item of a Quake map
    #[arg(long)]
    items: bool,
    /// A kind of finding that does not fail the check. May be given several times
    #[arg(long, value_name = "KIND", ignore_case = true, value_delimiter = ',', value_parser = one_of::<FindingKind>())]
    allow: Vec<FindingKind>,
    /// Write a recording of each finding and each goal that is reached into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Stop after about this many square metres [default: 735000 with the default radius]
    #[arg(long, value_name = "SQUARE_METRES", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..))]
    max_area: Option<u32>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    check: CheckOptions,
    #[command(flatten)]
    options: LevelOptions,
}

/// The report in the file's own coordinates and units.
#[derive(Serialize)]
struct ReportOutput {
    #[serde(flatten)]
    collision: CollisionOutput,
    start: DVec3,
    complete: bool,
    reached_area: f32,
    ticks: u64,
    seconds: f64,
    findings: Vec<FindingOutput>,
    goals: Vec<GoalOutput>,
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

#[derive(Serialize)]
struct GoalOutput {
    position: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<String>,
    reached: bool,
    returns: bool,
    needs: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<String>,
}

pub fn run(Arguments { level, goal, items, allow, output, max_area, json, check, options }: Arguments) -> Outcome {
    let request = options.request_for(Some(&level), check.preset());
    let (level, setup) = open_with_setup(&request)?;
    let mut settings = check.settings(&level, &setup).map_err(Failure::Refused)?;
    if let Some(area) = max_area {
        let places = area as f32 / level.frame.square_metres(settings.cell().powi(2));
        settings.max_places = (places as usize).min(i32::MAX as usize);
    }
    let mut goals: Vec<(Option<&str>, DVec3)> =
        setup.goals.iter().chain(&goal).map(|position| (None, *position)).collect();
    if items {
        level
            .items()
            .next()
            .with_context(|| format!("{} has no items; leave --items out", level.source))
            .map_err(Failure::Refused)?;
        goals.extend(level.items().map(|(name, position)| (Some(name), position)));
    }
    if let Some(folder) = &output {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    let report = run_with_bar(async |progress| check_level(&level, settings, progress, &Monitor::default()).await);
    let acceptances = match_findings(&setup.accepted, &report.known_findings(&level.frame));
    let mut recorder =
        Recorder { level: &level, report: &report, tree: request.tree, folder: output.as_deref(), failures: 0 };
    let output = describe(&mut recorder, &goals, &acceptances);

    if let Some(warning) = report.warning(&level) {
        print_message("warning", &format!("{warning} The flags are --scale, --exclude and --max-area."));
    }
    if output.complete {
        warn_of_unused(&setup.accepted, &acceptances);
    }
    let mut out = io::stdout().lock();
    if json {
        write_json(&mut out, &output)?;
    } else {
        write_sentences(&mut out, &level, &output)?;
    }
    verdict(&output, &allow).map_err(|error| anyhow!("{} fails the check: {error}", level.source))?;
    match recorder.failures {
        0 => Ok(()),
        count => Err(anyhow!("{} could not be written", counted(count, "recording")).into()),
    }
}

fn warn_of_unused(accepted: &[KnownFinding], acceptances: &[Option<usize>]) {
    for (index, KnownFinding { kind, position, .. }) in unmatched(accepted, acceptances) {
        let (kind, place) = (kind.0.name(), format_point(*position));
        let advice = format!("remove accepted[{index}] from the setup, or it will accept a new one there");
        print_message("warning", &format!("the accepted {kind} at {place} was not found; if it is mended, {advice}"));
    }
}

struct Recorder<'a> {
    level: &'a Level,
    report: &'a Report,
    tree: TreeChoice,
    folder: Option<&'a Path>,
    failures: usize,
}

impl Recorder<'_> {
    /// Returns the recording's path, if one was written. A failure is printed and counted, so that it costs no report.
    fn save(&mut self, name: &str, number: usize, witness: &Witness) -> Option<String> {
        let path = self.folder?.join(format!("{name}-{number}.run.json"));
        let written = check_recording_path(&Disk, &path).and_then(|()| {
            let history = self.report.route(self.level, witness);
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

fn describe(recorder: &mut Recorder, goals: &[(Option<&str>, DVec3)], acceptances: &[Option<usize>]) -> ReportOutput {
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
                accepted: acceptances[findings.len()].is_some(),
                summary: finding.summary.clone(),
                recording: recorder.save(finding.kind.name(), number, &finding.witness),
            });
        }
    }
    let goal = |(number, &(item, position)): (usize, &(Option<&str>, DVec3))| {
        let item = item.map(String::from);
        let Some(reach) = report.reach(level, level.frame.local(position)) else {
            return GoalOutput { position, item, reached: false, returns: false, needs: None, recording: None };
        };
        let recording = recorder.save("goal", number, &reach.witness);
        GoalOutput { position, item, reached: true, returns: reach.returns, needs: Some(reach.needs), recording }
    };
    ReportOutput {
        collision: CollisionOutput::of(level),
        start: level.frame.in_file(report.settings.start),
        complete: report.ending == Ending::Complete,
        reached_area: report.reached_area(),
        ticks: report.ticks,
        seconds: report.time.as_secs_f64(),
        findings,
        goals: (1..).zip(goals).map(goal).collect(),
    }
}

fn write_sentences(out: &mut impl Write, level: &Level, report: &ReportOutput) -> io::Result<()> {
    let place = |point: DVec3| format!("{:.2},{:.2},{:.2}", point.x, point.y, point.z);
    let write_recording = |out: &mut dyn Write, recording: &Option<String>| match recording {
        Some(path) => writeln!(out, "  Its recording is {}", quoted(path)),
        None => Ok(()),
    };
    writeln!(
        out,
        "From {}, the player reaches {} of {} (collision: {}). The check took {:.1} s.",
        place(report.start),
        area(level.frame.square_metres(report.reached_area)),
        level.source,
        level.describe_collision(),
        report.seconds
    )?;
    if report.findings.is_empty() && report.complete {
        writeln!(out, "It found no fall, no trap and no near miss.")?;
    }
    for FindingOutput { kind, position, object, accepted, summary, recording, .. } in &report.findings {
        let object = object.as_ref().map(|name| format!(", by {}", quoted(name))).unwrap_or_default();
        let accepted = if *accepted { " (accepted)" } else { "" };
        writeln!(out, "\n{} at {}{object}{accepted}\n  {summary}", kind.0.title(), place(*position))?;
        write_recording(out, recording)?;
    }
    for GoalOutput { position, item, returns, needs, recording, .. } in &report.goals {
        let sentence = describe_reach(*needs, *returns, report.complete);
        let item = item.as_ref().map(|name| format!(", {}", quoted(name))).unwrap_or_default();
        writeln!(out, "\nGoal at {}{item}\n  {sentence}", place(*position))?;
        write_recording(out, recording)?;
    }
    Ok(())
}

fn verdict(report: &ReportOutput, allowed: &[FindingKind]) -> Result<()> {
    let mut reasons = Vec::new();
    for kind in [FindingKind::Fall, FindingKind::Trap, FindingKind::Fault] {
        let count = report.findings.iter().filter(|finding| finding.kind.0 == kind && !finding.accepted).count();
        if count > 0 && !allowed.contains(&kind) {
            reasons.push(counted(count, kind.name()));
        }
    }
    let missed = report.goals.iter().filter(|goal| !goal.reached).count();
    if missed > 0 {
        reasons.push(format!("{} not reached", counted(missed, "goal")));
    }
    if !report.complete {
        reasons.push("the search is not complete".into());
    }
    ensure!(reasons.is_empty(), reasons.join(", "));
    Ok(())
}
