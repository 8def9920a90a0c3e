//! Takes the place of `drawing` in a build without the feature `viewer`, and tells the user what is missing.

use anyhow::anyhow;

use super::output::Failure;

fn refuse(what: &str) -> Failure {
    Failure::Refused(anyhow!(
        "this build has no {what}, since it was made with only the feature `cli`; begin with a command that \
         `bspwalk --help` lists, or install bspwalk with its default features"
    ))
}

pub mod window {
    use crate::cli::no_drawing::refuse;
    use crate::cli::output::Outcome;

    pub const ABOUT: &str = "This build has no window and no `screenshot`.";
    pub const USAGE: &str = "bspwalk COMMAND ...";
    pub const EXAMPLES: &str = "";

    #[derive(clap::Args)]
    #[group(id = "window")]
    pub struct Arguments {
        #[arg(hide = true, allow_hyphen_values = true)]
        ignored: Vec<std::ffi::OsString>,
    }

    pub fn run(_: Arguments) -> Outcome {
        Err(refuse("window"))
    }
}

pub mod screenshot {
    use crate::cli::no_drawing::refuse;
    use crate::cli::output::Outcome;

    #[derive(clap::Args)]
    #[command(hide = true)]
    pub struct Arguments {
        #[arg(allow_hyphen_values = true)]
        ignored: Vec<std::ffi::OsString>,
    }

    pub fn run(_: Arguments) -> Outcome {
        Err(refuse("`screenshot`"))
    }
}
