use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;

use super::body_args::CheckOptions;
use super::check_recordings::RecordingFolder;
use super::info::CollisionOutput;
use super::level_args::{LevelOptions, level_help, open_with_setup};
use super::output::{Failure, Outcome, print_message, run_with_bar, write_json};
use super::values::{one_of, target};
use crate::check::{
    Baseline, Changes, CheckSettings, Ending, FindingKind, KnownFinding, KnownGround, Matches, Monitor, Report, Spot,
    check_level, spots_of,
};
use crate::entity::{RoleKind, Target};
use crate::files::{Disk, folder_of, write_atomically};
use crate::formats::{FileKind, identify};
use crate::level::{KnownNames, Level, LevelRequest, format_point};
use crate::names::Named;
use crate::report::{CheckedLevel, Content, Opener, Recorder, check_report_path, read_baseline, write_sentences};
use crate::setup::{Setup, check_setup_path, read_setup, write_setup};
use crate::task::run_to_end;
use crate::text::{counted, quoted};

/// Find whether a level can be finished, and where a walker can go, fall out or be trapped
///
/// It exits with 1 if there is a fall, an escape, a trap, a forbidden place or a fault that is neither allowed nor accepted in a setup,
/// if a goal is not reached, if the level has exits and none is reached, or if the search is not complete.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    /// A point, or objects or nodes such as 'Chest*', that the walker must get to. May be given several times
    #[arg(long, value_name = "X,Y,Z|NAME", allow_hyphen_values = true, value_parser = target)]
    goal: Vec<Target>,
    /// A point, or objects or nodes, that the walker must never get to. May be given several times
    #[arg(long, value_name = "X,Y,Z|NAME", allow_hyphen_values = true, value_parser = target)]
    forbid: Vec<Target>,
    /// Make a goal of each item of a Quake map
    #[arg(long)]
    items: bool,
    /// A kind of finding that does not fail the check. May be given several times
    #[arg(long, value_name = "KIND", ignore_case = true, value_delimiter = ',', value_parser = one_of::<FindingKind>())]
    allow: Vec<FindingKind>,
    /// Write today's findings as accepted into the setup that LEVEL names
    #[arg(long)]
    accept_all: bool,
    /// Why they are accepted. It goes with those that have no note yet
    #[arg(long, value_name = "TEXT", requires = "accept_all")]
    note: Option<String>,
    /// What --json printed for an earlier version of the level, to say what has changed
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write a page with plans (.html), or a comment for a pull request (.md). May be given several times
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// The address of the browser version, for the report's links [default in a page: http://localhost:8000/]
    #[arg(long, value_name = "ADDRESS", requires = "report", value_parser = site)]
    site: Option<String>,
    /// Write a recording of each finding, each exit and each goal into this folder, and delete this level's from earlier runs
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

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    collision: CollisionOutput,
    #[serde(flatten)]
    content: &'a Content,
    ground: KnownGround,
}

/// All that can be refused is looked at before the search, which may take minutes.
struct Job {
    request: LevelRequest,
    level: Level,
    setup: Setup,
    settings: CheckSettings,
    goals: Vec<Spot>,
    baseline: Option<Baseline>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Job { request, level, setup, settings, goals, baseline } = prepare(&arguments)?;
    let folder = arguments.output.as_deref().map(|folder| RecordingFolder::create(folder, &level, request.tree));
    let folder = folder.transpose()?;
    for path in &arguments.report {
        let folder = folder_of(path);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }

    let report = run_with_bar(async |progress| check_level(&level, settings, progress, &Monitor::default()).await);
    if let Some(warning) = report.warning(&level) {
        let flags =
            if report.ending == Ending::TooLarge { " The flags are --scale, --exclude and --max-area." } else { "" };
        print_message("warning", &format!("{warning}{flags}"));
    }
    let matches = report.matches(&setup.accepted, &level.frame);
    let mut accepted = setup.accepted.clone();
    if arguments.accept_all {
        accepted = accept(&arguments, &level, &report, &setup.accepted, &matches)?;
    } else if report.ending == Ending::Complete {
        warn_of_loose_acceptances(&setup.accepted, &matches);
    }

    let changes = baseline.map(|baseline| Changes::since(&baseline, &report, &level.frame));
    let (allowed, changes) = (&arguments.allow, changes.as_ref());
    let checked = CheckedLevel { level: &level, report: &report, goals: &goals, accepted: &accepted, allowed, changes };
    let save = folder.as_ref().map(|folder| |name: &str, history| folder.save(name, history));
    let content = run_to_end(Content::of(checked, save.as_ref().map(|save| save as Recorder)));
    let recorded = folder.as_ref().map_or(Ok(()), RecordingFolder::finish);
    let opener = Opener { site: arguments.site, ..opener(&request, &level) };
    let opener = opener.with_check(&level, &report.settings, setup.bodies(&level)?);
    // The files come first, since a reader of the output may close its pipe early.
    let written = arguments.report.iter().try_for_each(|path| {
        let text = run_to_end(check_report_path(&Disk, path)?.text(checked, &content, &opener));
        write_atomically(path, |out| Ok(out.write_all(text.as_bytes())?))
    });
    if arguments.json {
        let (collision, ground) = (CollisionOutput::of(&level), KnownGround::of(&report, &level.frame));
        write_json(&mut io::stdout().lock(), &Output { collision, content: &content, ground })?;
    } else {
        write_sentences(&mut io::stdout().lock(), checked, &content)?;
    }
    written?;
    if !arguments.accept_all && !content.failures.is_empty() {
        return Err(anyhow!("{} fails the check: {}", level.source, content.failures.join(", ")).into());
    }
    Ok(recorded?)
}

fn prepare(arguments: &Arguments) -> Outcome<Job> {
    if arguments.accept_all {
        check_accepts(&arguments.level).map_err(Failure::Refused)?;
    }
    for path in &arguments.report {
        check_report_path(&Disk, path).map_err(Failure::Refused)?;
    }
    let request = arguments.options.clone().request_for(Some(&arguments.level), arguments.check.preset());
    let (level, setup) = open_with_setup(&request)?;
    let mut settings = arguments.check.settings(&level, &setup).map_err(Failure::Refused)?;
    if let Some(area) = arguments.max_area {
        settings.limit_area(&level, area as f32);
    }
    let spots = |targets: [&[Target]; 2], role| spots_of(&level, &targets.concat(), role).map_err(Failure::Refused);
    settings.forbidden = spots([&setup.forbidden, &arguments.forbid], RoleKind::Forbidden)?;
    let mut goals = spots([&setup.goals, &arguments.goal], RoleKind::Goal)?;
    if arguments.items {
        goals.extend(item_spots(&level).map_err(Failure::Refused)?);
    }
    let baseline = arguments.baseline.as_deref().map(|path| baseline_for(&level, path));
    Ok(Job { baseline: baseline.transpose().map_err(Failure::Refused)?, request, level, setup, settings, goals })
}

fn baseline_for(level: &Level, path: &Path) -> Result<Baseline> {
    let (baseline, name) =
        read_baseline(&Disk, path).with_context(|| format!("the baseline {} cannot be used", path.display()))?;
    if name != level.source.title() {
        print_message("warning", &format!("the baseline is of {}, and not of {}", quoted(&name), level.source.title()));
    }
    Ok(baseline)
}

/// What the level options have added to the file that was named.
fn opener(request: &LevelRequest, level: &Level) -> Opener {
    let known = KnownNames::of(&level.mesh);
    let names = request.exclude.iter().chain(&request.solid).flat_map(|name| known.matching(name));
    let choices = Setup {
        up: request.up,
        scale: request.scale,
        collision: (request.collision.is_some() || request.is_for_godot).then_some(level.read_options.collision),
        game_mode: request.game_mode,
        solid: names.map(|name| (name.clone(), !level.excluded.contains(&name))).collect(),
        ..Setup::default()
    };
    Opener { source: request.source.clone(), choices, ..Opener::default() }
}

/// It goes into links as it is, so it may hold nothing that would end one.
fn site(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/%".contains(c));
    let is_an_address = ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme));
    (is_plain && is_an_address).then(|| text.into()).ok_or("write an address like https://example.org/bspwalk/")
}

fn item_spots(level: &Level) -> Result<Vec<Spot>> {
    let spots: Vec<Spot> = level.items().map(|(name, position)| Spot::of_item(name, position)).collect();
    ensure!(!spots.is_empty(), "{} has no items; leave --items out", level.source);
    Ok(spots)
}

fn check_accepts(path: &Path) -> Result<()> {
    ensure!(
        matches!(identify(&Disk, path), Ok(FileKind::Setup)),
        "--accept-all writes into a setup, and {} is none; name a setup, which the window's File panel saves",
        path.display()
    );
    check_setup_path(&Disk, path)
}

/// Replaces the setup's accepted findings by those of the report, which keep their notes. Returns the new list.
fn accept(
    arguments: &Arguments,
    level: &Level,
    report: &Report,
    earlier: &[KnownFinding],
    matches: &Matches,
) -> Result<Vec<KnownFinding>> {
    ensure!(report.ending == Ending::Complete, "nothing is accepted, since the search is not complete");
    let path = &arguments.level;
    let (source, mut setup) = read_setup(&Disk, path)?;
    let with_note = |(index, known): (usize, KnownFinding)| {
        let note = Some(matches.note(index, earlier)).filter(|note| !note.is_empty());
        KnownFinding { note: note.or_else(|| arguments.note.clone()).unwrap_or_default(), ..known }
    };
    let found = report.known_findings(&level.frame).into_iter().enumerate();
    if arguments.check == CheckOptions::default() && arguments.options == LevelOptions::default() {
        setup.accepted = found.map(with_note).collect();
        matches.unmet().for_each(|index| tell_of_dropping(&earlier[index]));
    } else {
        // The setup's own walker may meet other ground than this one has, so its acceptances all stay.
        for (known, met) in setup.accepted.iter_mut().zip(&matches.met) {
            if known.note.is_empty() && !met.is_empty() {
                known.note = arguments.note.clone().unwrap_or_default();
            }
        }
        setup.accepted.extend(found.filter(|(index, _)| !matches.is_covered[*index]).map(with_note));
    }
    write_atomically(path, |out| write_setup(&setup, &source.name_from(&Disk, folder_of(path)), out))?;
    print_message("note", &format!("{} now accepts {}", path.display(), counted(setup.accepted.len(), "finding")));
    Ok(setup.accepted)
}

fn tell_of_dropping(KnownFinding { kind, position, note, .. }: &KnownFinding) {
    let note = if note.is_empty() { String::new() } else { format!("; its note was {}", quoted(note)) };
    let what = format!("the {} at {}", kind.0.name(), format_point(*position));
    print_message("note", &format!("{what} was not found, and is no longer accepted{note}"));
}

fn warn_of_loose_acceptances(accepted: &[KnownFinding], matches: &Matches) {
    for index in matches.unmet() {
        let (kind, place) = (accepted[index].kind.0.name(), format_point(accepted[index].position));
        let advice = format!("remove accepted[{index}] from the setup, or it will accept a new one there");
        print_message("warning", &format!("the accepted {kind} at {place} was not found; if it is mended, {advice}"));
    }
    if accepted.iter().any(|known| known.extent.is_some()) {
        let advice = "once the findings are all meant to be there, --accept-all narrows that to their own ground";
        print_message("warning", &format!("the setup accepts whole boxes, as version 1 did; {advice}"));
    }
}
