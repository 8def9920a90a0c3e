use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use glam::DVec3;
use serde::Serialize;

use super::body_args::BodyOptions;
use super::level_args::{LevelOptions, level_help, open_with_setup};
use super::output::{Failure, MarksOutput, Outcome, print_message, run_with_bar, write_json};
use super::path_args::PathArguments;
use crate::files::Disk;
use crate::formats::path::read_path;
use crate::sim::SphereConfig;
use crate::sim::tally::{Judged, Tally};
use crate::task::run_to_end;
use crate::text::{counted, grouped};
use crate::verify::{PathSettings, advise, remark_on_rounding, verify, without_platforms};

/// The most samples in a path. They take about 320 MB.
const MAX_SAMPLES: usize = 5_000_000;

/// Judge a path that your own game has logged, and list what went wrong
///
/// PATH is a table with the columns x, y and z, and perhaps time, vx, vy, vz, grounded, crouched, teleport, platform and
/// pushed. The velocity is the one that was handed to the move. It may also be JSON. The body walks unless --mode or the
/// log says otherwise, and a sphere's radius is 0.5m. The exit code is 1 if there is a fault.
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
    #[serde(flatten)]
    details: Option<MarksOutput>,
}

pub fn run(Arguments { level, path, json, fit, options, body }: Arguments) -> Outcome {
    let log =
        run_with_bar(async |progress| read_path(&Disk, &path, MAX_SAMPLES, &progress.begin("reading the path")).await)
            .map_err(|error| Failure::Refused(error.context(path.display().to_string())))?;
    let (level, setup) = open_with_setup(&options.request_for(Some(&level), body.preset()))?;
    let (level, left_out) = run_to_end(without_platforms(&level, &log.platforms))?;
    let mut defaults = setup.bodies(&level).map_err(Failure::Refused)?;
    if setup.body.is_none() {
        defaults.sphere = SphereConfig::default_for(&level.frame);
    }
    let bodies = body.for_path().and_then(|body| body.applied_to(defaults, &level.frame)).map_err(Failure::Refused)?;
    let options = fit.options().over(setup.verify, &level.frame);
    let settings = PathSettings { bodies, is_mode_chosen: body.mode.is_some(), options };

    let (mut out, mut tally, samples) = (BufWriter::new(io::stdout().lock()), Tally::new(&level), &log.samples);
    let mut excused = 0;
    for (number, (step, verdict)) in verify(&level, samples, settings).enumerate() {
        excused +=
            usize::from(step.is_forced && !samples[number.saturating_sub(1)..=number].iter().any(|s| s.is_forced));
        let velocity = step.velocity.unwrap_or_default();
        tally.add(&Judged { number, time: samples[number].time, state: &step.after, velocity, verdict });
        if json {
            let sample = JudgedSample {
                sample: number,
                position: level.frame.in_file(step.after.position),
                gap: verdict.gap,
                triangle: verdict.nearest,
                crossed: verdict.crossed,
                marks: verdict.marks.names(),
                details: MarksOutput::of(&verdict),
            };
            write_json(&mut out, &sample)?;
        }
    }
    let excused = (excused > 0).then(|| {
        format!("In {} of the samples it is at a mover or in a volume, and only its place is judged.", grouped(excused))
    });
    let remarks =
        log.remarks().into_iter().chain(remark_on_rounding(&level, samples, settings)).chain(left_out).chain(excused);
    if json {
        remarks.for_each(|remark| print_message("note", &remark));
    } else {
        let seconds = samples[samples.len() - 1].time - samples[0].time;
        writeln!(out, "{} over {seconds:.2} s, with {}", counted(samples.len(), "sample"), tally.summary())?;
        writeln!(out, "{}", remarks.collect::<Vec<_>>().join("\n"))?;
        tally.write(&mut out, "sample")?;
    }
    out.flush()?;
    if let Some(advice) = run_to_end(advise(&level, samples, settings)) {
        print_message("warning", &format!("{}: {advice}", path.display()));
    }
    match tally.faults() {
        0 => Ok(()),
        count => {
            Err(anyhow!("{}: {}: {}", path.display(), counted(count, "fault"), tally.failing_kinds().join(", ")).into())
        }
    }
}
