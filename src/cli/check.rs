use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::body_args::CheckOptions;
use super::check_output::{Recorder, describe, write_sentences};
use super::level_args::{LevelOptions, level_help, open_with_setup};
use super::output::{Failure, Outcome, print_message, run_with_bar, write_json};
use super::values::{one_of, target};
use crate::check::{Ending, FindingKind, KnownFinding, Matches, Monitor, Report, Spot, check_level, spots_of};
use crate::entity::{RoleKind, Target};
use crate::files::{Disk, write_atomically};
use crate::formats::{FileKind, identify};
use crate::level::{Level, format_point};
use crate::names::Named;
use crate::setup::{check_setup_path, read_setup, write_setup};
use crate::text::counted;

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
    /// The same, for what it must never get to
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
    /// Write a recording of each finding, each exit, each goal that is reached and its way back into this folder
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

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { level: path, goal, forbid, items, allow, accept_all, output, max_area, json, check, options } =
        arguments;
    if accept_all {
        check_accepts(&path).map_err(Failure::Refused)?;
    }
    let is_the_setups_own = check == CheckOptions::default() && options == LevelOptions::default();
    let request = options.request_for(Some(&path), check.preset());
    let (level, setup) = open_with_setup(&request)?;
    let mut settings = check.settings(&level, &setup).map_err(Failure::Refused)?;
    if let Some(area) = max_area {
        settings.limit_area(&level, area as f32);
    }
    let spots = |targets: [Vec<Target>; 2], role| spots_of(&level, &targets.concat(), role).map_err(Failure::Refused);
    settings.forbidden = spots([setup.forbidden, forbid], RoleKind::Forbidden)?;
    let mut goals = spots([setup.goals, goal], RoleKind::Goal)?;
    if items {
        goals.extend(item_spots(&level).map_err(Failure::Refused)?);
    }
    if let Some(folder) = &output {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }

    let report = run_with_bar(async |progress| check_level(&level, settings, progress, &Monitor::default()).await);
    let mut matches = report.matches(&setup.accepted, &level.frame);
    if let Some(warning) = report.warning(&level) {
        let flags =
            if report.ending == Ending::TooLarge { " The flags are --scale, --exclude and --max-area." } else { "" };
        print_message("warning", &format!("{warning}{flags}"));
    }
    if accept_all {
        // With other flags, what is not found may well be there for the setup's own walker.
        let kept = matches.unmet().filter(|_| !is_the_setups_own).map(|index| setup.accepted[index].clone());
        accept(&path, &level, &report, kept.collect())?;
        matches.is_covered.fill(true);
    } else if report.ending == Ending::Complete {
        warn_of_loose_acceptances(&setup.accepted, &matches);
    }
    let recorder =
        Recorder { level: &level, report: &report, tree: request.tree, folder: output.as_deref(), failures: 0.into() };
    let output = describe(&recorder, &goals, &matches);
    if json {
        write_json(&mut io::stdout().lock(), &output)?;
    } else {
        write_sentences(&mut io::stdout().lock(), &level, &report, &output)?;
    }
    let reasons = report.reasons_to_fail(&matches, &allow, output.goals.iter().filter(|goal| !goal.reached).count());
    if !accept_all && !reasons.is_empty() {
        return Err(anyhow!("{} fails the check: {}", level.source, reasons.join(", ")).into());
    }
    match recorder.failures.into_inner() {
        0 => Ok(()),
        count => Err(anyhow!("{} could not be written", counted(count, "recording")).into()),
    }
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

/// Replaces the setup's accepted findings by those of the report, and `kept`.
fn accept(path: &Path, level: &Level, report: &Report, kept: Vec<KnownFinding>) -> Result<()> {
    ensure!(report.ending == Ending::Complete, "nothing is accepted, since the search is not complete");
    let (source, mut setup) = read_setup(&Disk, path)?;
    setup.accepted = [report.known_findings(&level.frame), kept].concat();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    write_atomically(path, |out| write_setup(&setup, &source.name_from(&Disk, folder), out))?;
    print_message("note", &format!("{} now accepts {}", path.display(), counted(setup.accepted.len(), "finding")));
    Ok(())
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
