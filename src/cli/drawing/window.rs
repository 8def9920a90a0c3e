use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use glam::DVec3;

use super::view_args::CameraOptions;
use crate::cli::body_args::BodyOptions;
use crate::cli::level_args::{LevelOptions, level_help};
use crate::cli::output::{Failure, Outcome, print_message};
use crate::cli::path_args::PathArguments;
use crate::cli::values::point;
use crate::files::Disk;
use crate::formats::{FileKind, identify};
use crate::viewer::{self, LoadedLevel, OpenLesson, Start, Stop};

pub const ABOUT: &str = "With no command, this opens a window on LEVEL.";
pub const USAGE: &str = "bspwalk [LEVEL] [OPTIONS]\n       bspwalk COMMAND ...";
pub const EXAMPLES: &str = "  bspwalk castle.obj\n  bspwalk screenshot castle.obj -o castle.png\n";

#[derive(clap::Args)]
#[group(id = "window")]
pub struct Arguments {
    #[arg(help = level_help() + " [default: courtyard]")]
    level: Option<PathBuf>,
    /// Start in one of the built-in lessons, or of those in LEVEL if that is a file of lessons
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "look_at", "view"])]
    lesson: Option<usize>,
    /// Show a path that a game has logged, in the inspector
    #[arg(long, value_name = "FILE", conflicts_with = "lesson")]
    path: Option<PathBuf>,
    /// Check the level, and show the finding at this point. A report has this command for each of its findings
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, conflicts_with_all = ["lesson", "path"])]
    finding: Option<DVec3>,
    /// Where the feet start in that check [default: the level's own starts, or under the spawn]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, requires = "finding")]
    start: Option<DVec3>,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    options: LevelOptions,
    #[command(flatten)]
    body: BodyOptions,
    #[command(flatten)]
    fit: PathArguments,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { level, lesson, path, finding, start, camera, options, body, fit } = arguments;
    let has_path = path.is_some();
    if !has_path && fit != PathArguments::default() {
        return Err(Failure::Refused(anyhow!("the path options need a path; give --path FILE")));
    }
    let lesson = chosen_lesson(level.as_deref(), lesson).map_err(Failure::Refused)?;
    if lesson.is_some()
        && (has_path || (&camera, &options, &body) != (&Default::default(), &Default::default(), &Default::default()))
    {
        print_message("warning", "a lesson brings its own level, body and view, so the other options are not used");
    }
    let mode = body.mode;
    let body = if has_path { body.for_path().map_err(Failure::Refused)? } else { body };
    let apply_flags = move |loaded: &mut LoadedLevel| {
        loaded.bodies = Some(body.applied_to(loaded.setup.bodies(&loaded.level)?, &loaded.level.frame)?);
        loaded.first_pose = camera.pose(loaded)?;
        Ok(())
    };
    let (level, flags) = (options.request_for(level.as_deref(), body.preset()).into(), Arc::new(apply_flags));
    let start = match (lesson, path, finding) {
        (Some(lesson), ..) => Start::Lesson(lesson),
        (None, Some(file), _) => Start::Path { level, flags, file, mode, options: fit.options() },
        (None, None, Some(finding)) => Start::Finding { level, flags, finding, start },
        (None, None, None) => Start::Level(level, Some(flags)),
    };
    viewer::run_window(start).map_err(|stop| match stop {
        Stop::Level(error) => Failure::Refused(error),
        Stop::Machine(error) => Failure::Other(error),
    })
}

/// `None` if neither the level nor `--lesson` names a lesson.
fn chosen_lesson(level: Option<&Path>, number: Option<usize>) -> Result<Option<OpenLesson>> {
    let course = match (level, number) {
        (Some(file), _) if matches!(identify(&Disk, file), Ok(FileKind::Lessons)) => viewer::read_course(&Disk, file)?,
        (_, None) => return Ok(None),
        (Some(_), Some(_)) => bail!("a lesson brings its own level; leave the level out, or name a file of lessons"),
        (None, Some(_)) => viewer::LESSONS.clone(),
    };
    OpenLesson::numbered(course, number).map(Some)
}
