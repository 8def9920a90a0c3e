use std::path::PathBuf;

use anyhow::anyhow;

use super::level_args::{LEVEL_HELP, LevelOptions, open};
use super::{Failure, Outcome, info};
use crate::Builder;
use crate::level::TreeFormat;

/// Compile a level's tree into a file, and describe it as `info` does
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = LEVEL_HELP)]
    level: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The file's format [default: ati if FILE ends in .bsp, else bspw]
    #[arg(long, ignore_case = true)]
    format: Option<TreeFormat>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: LevelOptions,
}

pub fn run(Arguments { level, output, format, json, options }: Arguments) -> Outcome {
    let format = format.unwrap_or(TreeFormat::for_name(&output));
    let mut request = options.request(Some(&level));
    if format == TreeFormat::Ati && *request.tree.builder.get_or_insert(Builder::Classic) != Builder::Classic {
        return Err(Failure::Refused(anyhow!(
            "the ATI format only holds a classic tree; leave out --builder, or write a .bspw"
        )));
    }
    let level = open(&request)?;
    level.check_save_path(&output).map_err(Failure::Refused)?;
    level.save(&output, format)?;
    info::print(&level, json)
}
