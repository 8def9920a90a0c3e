use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use glam::DVec3;
use serde::Serialize;

use super::body_args::BodyOptions;
use super::level_args::{LevelOptions, level_help, open_with_setup};
use super::output::{Failure, Outcome, print_message, run_with_bar, write_json};
use super::path_args::PathArguments;
use crate::files::Disk;
use crate::formats::path::{Sample, read_path};
use crate::level::Level;
use crate::sim::marks::{Verdict, describe_marks};
use crate::sim::{SphereConfig, State};
use crate::task::run_to_end;
use crate::text::{counted, grouped};
use crate::verify::{PathSettings, advise, verify};

/// The most samples in a path. They take about 300 MB.
const MAX_SAMPLES: usize = 5_000_000;

/// Judge a path that your own game has logged, and list what went wrong
///
/// PATH is a table with the columns x, y and z, and perhaps time, vx, vy, vz, grounded, crouched and
/// teleport. The velocity is the one that was handed to the move. It may also be JSON Lines. The body walks
/// unless --mode says otherwise, and a sphere's radius is 0.5m. The exit code is 1 if any sample is marked.
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    /// The log
    path: PathBuf,
    /// Print every sample, as one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    fit: PathArguments,
    #[command(flatten)]
    options: LevelOptions,
    #[command(flatten)]
    body: BodyOptions,
}

#[derive(Serialize)]
struct JudgedSample {
    sample: usize,
    position: DVec3,
    gap: f32,
    triangle: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crossed: Option<u32>,
    marks: Vec<&'static str>,
}

/// Samples in a row with the same marks.
struct Stretch {
    first: usize,
    last: usize,
    /// The sample that is deepest in a wall, or else the first.
    worst: (State, Verdict),
}

impl Stretch {
    fn write(&self, out: &mut impl Write, level: &Level, samples: &[Sample]) -> io::Result<()> {
        let Self { first, last, worst: (state, verdict) } = self;
        let which = if first == last { format!("sample {first}") } else { format!("samples {first} to {last}") };
        let (time, DVec3 { x, y, z }) = (samples[*first].time, level.frame.rounded_in_file(state.position));
        writeln!(out, "{which}, at {time:.3} s and {x},{y},{z}: {}", describe_marks(level, verdict))
    }
}

pub fn run(Arguments { level, path, json, fit, options, body }: Arguments) -> Outcome {
    let log =
        run_with_bar(async |progress| read_path(&Disk, &path, MAX_SAMPLES, &progress.begin("reading the path")).await)
            .map_err(|error| Failure::Refused(error.context(path.display().to_string())))?;
    let (level, setup) = open_with_setup(&options.request_for(Some(&level), body.preset()))?;
    let mut defaults = setup.bodies(&level).map_err(Failure::Refused)?;
    if setup.body.is_none() {
        defaults.sphere = SphereConfig::default_for(&level.frame);
    }
    let body =
        body.for_path().and_then(|body| body.applied_to(defaults, &level.frame)).map_err(Failure::Refused)?.current();
    let settings = PathSettings { body, options: fit.options() };

    let mut out = BufWriter::new(io::stdout().lock());
    let marked = if json {
        write_samples(&mut out, &level, &log.samples, settings)
    } else {
        write_stretches(&mut out, &level, &log.samples, settings)
    }?;
    for caveat in log.caveats().filter(|_| !json) {
        writeln!(out, "{caveat}")?;
    }
    out.flush()?;
    if let Some(advice) = run_to_end(advise(&level, &log.samples, settings)) {
        print_message("warning", &format!("{}: {advice}", path.display()));
    }
    match marked {
        0 => Ok(()),
        _ => Err(anyhow!("{}: {} marked", path.display(), counted(marked, "sample")).into()),
    }
}

/// Returns how many samples are marked.
fn write_samples(out: &mut impl Write, level: &Level, samples: &[Sample], settings: PathSettings) -> io::Result<usize> {
    let mut marked = 0;
    for (sample, (step, Verdict { marks, gap, nearest, crossed, .. })) in verify(level, samples, settings).enumerate() {
        let position = level.frame.in_file(step.after.position);
        write_json(out, &JudgedSample { sample, position, gap, triangle: nearest, crossed, marks: marks.names() })?;
        marked += usize::from(marks.any());
    }
    Ok(marked)
}

/// Returns how many samples are marked.
fn write_stretches(
    out: &mut impl Write,
    level: &Level,
    samples: &[Sample],
    settings: PathSettings,
) -> io::Result<usize> {
    let mut marked = 0;
    let mut open: Option<Stretch> = None;
    for (index, (step, verdict)) in verify(level, samples, settings).enumerate() {
        if let Some(ended) = open.take_if(|stretch| stretch.worst.1.marks != verdict.marks) {
            ended.write(out, level, samples)?;
        }
        if verdict.marks.any() {
            marked += 1;
            let stretch =
                open.get_or_insert(Stretch { first: index, last: index, worst: (step.after.clone(), verdict) });
            stretch.last = index;
            if verdict.gap < stretch.worst.1.gap.min(0.0) {
                stretch.worst = (step.after, verdict);
            }
        }
    }
    open.map_or(Ok(()), |last| last.write(out, level, samples))?;
    let seconds = samples[samples.len() - 1].time - samples[0].time;
    writeln!(out, "{} over {seconds:.2} s, {} marked", counted(samples.len(), "sample"), grouped(marked))?;
    Ok(marked)
}
