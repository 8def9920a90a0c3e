use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::anyhow;

use super::level_args::{LevelOptions, level_help, open};
use super::output::{Failure, Outcome, run_with_bar};
use crate::sweep::{MEASURES, sweep, verdict};

/// Build a tree for each of a range of weights, and measure it
///
/// Work is the nodes entered and the triangles tested, as a mean over 2,000 queries that start near
/// the level's surface: segments of 10 m, and spheres of 0.5 m.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    /// Print CSV with a header row
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    options: LevelOptions,
}

pub fn run(Arguments { level, csv, options }: Arguments) -> Outcome {
    let mut request = options.request(Some(&level));
    if request.tree.cut_weight.or(request.tree.unbalance_weight).is_some() {
        return Err(Failure::Refused(anyhow!(
            "a sweep tries its own weights; leave out --cut-weight and --unbalance-weight"
        )));
    }
    let builder = request.tree.builder.take();
    let level = open(&request)?;
    let builder = builder.unwrap_or(level.tree.options().builder);
    let samples = run_with_bar(async |progress| sweep(&level, builder, progress).await);
    let samples = samples.map_err(|error| Failure::Refused(error.into()))?;

    let mut out = io::stdout().lock();
    let mut write_row = |cells: Vec<String>| {
        let line = if csv { cells.join(",") } else { cells.iter().map(|cell| format!("{cell:>14}")).collect() };
        writeln!(out, "{line}")
    };
    let weights = if csv { ["cut_weight", "unbalance_weight"] } else { ["cut weight", "unbalance"] };
    let measures = MEASURES.map(|(name, key, _)| if csv { key } else { name });
    write_row(weights.into_iter().chain(measures).map(String::from).collect())?;
    for sample in &samples {
        let weights = [sample.options.cut_weight, sample.options.unbalance_weight].map(f64::from);
        let measures = MEASURES.map(|(.., value)| value(sample));
        write_row(weights.into_iter().chain(measures).map(|value| value.to_string()).collect())?;
    }
    if !csv {
        writeln!(out, "{}", verdict(&samples))?;
    }
    Ok(())
}
