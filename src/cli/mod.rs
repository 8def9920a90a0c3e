//! The command line, with a file for each subcommand.

mod audit;
mod body_args;
mod build;
mod check;
mod check_recordings;
#[cfg(feature = "viewer")]
mod drawing;
mod info;
mod level_args;
#[cfg(not(feature = "viewer"))]
mod no_drawing;
mod output;
mod path_args;
mod query;
mod replay;
mod soak;
mod sweep;
mod tick_times;
mod values;
mod verify;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

#[cfg(feature = "viewer")]
use self::drawing::{frame_times, screenshot, window};
#[cfg(not(feature = "viewer"))]
use self::no_drawing::{screenshot, window};
use self::output::{Failure, print_message};
use crate::level::BuiltIn;

const ABOUT: &str = "Walk through a level and see its collision";

#[derive(Parser)]
#[command(name = "bspwalk", version, max_term_width = 100, about = ABOUT, long_about = long_about())]
#[command(override_usage = window::USAGE)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Arguments),
    Build(build::Arguments),
    Check(check::Arguments),
    Query(query::Arguments),
    Replay(replay::Arguments),
    Verify(verify::Arguments),
    Sweep(sweep::Arguments),
    Screenshot(screenshot::Arguments),
    #[cfg(feature = "viewer")]
    #[command(hide = true)]
    FrameTimes(frame_times::Arguments),
    #[command(hide = true)]
    Soak(soak::Arguments),
    #[command(hide = true)]
    Audit(audit::Arguments),
    #[command(hide = true)]
    TickTimes(tick_times::Arguments),
}

/// Runs the program on the process's arguments.
pub fn run() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("bspwalk=warn")).init();
    let mut command = Arguments::command().after_help(closing_help(false)).after_long_help(closing_help(true));
    let matches = command.get_matches_mut();
    let has_window_arguments =
        matches.ids().any(|id| matches.value_source(id.as_str()) == Some(clap::parser::ValueSource::CommandLine));
    if let Some(name) = matches.subcommand_name()
        && has_window_arguments
    {
        let message =
            format!("put the level and its options after the command, as in `bspwalk {name} castle.obj --up z`");
        command.error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match arguments.command {
        None => window::run(arguments.window),
        Some(Command::Info(arguments)) => info::run(arguments),
        Some(Command::Build(arguments)) => build::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Query(arguments)) => query::run(arguments),
        Some(Command::Replay(arguments)) => replay::run(arguments),
        Some(Command::Verify(arguments)) => verify::run(arguments),
        Some(Command::Sweep(arguments)) => sweep::run(arguments),
        #[cfg(feature = "viewer")]
        Some(Command::FrameTimes(arguments)) => frame_times::run(arguments),
        Some(Command::Audit(arguments)) => audit::run(arguments),
        Some(Command::TickTimes(arguments)) => tick_times::run(arguments),
        Some(Command::Soak(arguments)) => soak::run(arguments),
        Some(Command::Screenshot(arguments)) => screenshot::run(arguments),
    };
    let (code, error) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Refused(error)) => (2, error),
        Err(Failure::Other(error)) => (1, error),
    };
    // A broken pipe means that a reader such as `head` has all that it wants, so no message is printed.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        print_message("error", &format!("{error:#}"));
    }
    ExitCode::from(code)
}

fn long_about() -> String {
    format!(
        "{ABOUT}.\n\n{} Coordinates and lengths, in and out, are in the level file's own axes and units.",
        window::ABOUT
    )
}

fn closing_help(is_long: bool) -> String {
    let list = |of_levels: bool| -> String {
        let chosen = BuiltIn::ALL.iter().filter(|scene| scene.is_a_level() == of_levels);
        chosen.map(|scene| format!("  {:16}{}\n", scene.name, scene.about)).collect()
    };
    let levels = list(true);
    let scenes = if is_long { format!("Test scenes:\n{}\n", list(false)) } else { String::new() };
    format!(
        "Built-in levels:\n{levels}\n{scenes}\
         Examples:\n  \
           bspwalk check castle.obj --preset unreal -o findings\n  \
           bspwalk verify castle.obj path.csv --anchor center\n  \
           bspwalk info castle.obj --builder classic --cut-weight 8\n  \
           bspwalk build castle.glb -o castle.bspw --exclude water\n\
         {}\n\
         Input that is refused exits with 2, and any other failure with 1.",
        window::EXAMPLES
    )
}
