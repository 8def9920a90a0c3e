//! Times bspwalk beside Jolt, Rapier, parry and obvhs, on the same inputs and in one run.
//! `docs/performance.md` has the results, and what makes each comparison unfair.

mod controller;
mod generated;
#[cfg(feature = "jolt")]
mod jolt;
mod level;
mod ours;
mod parry;
mod paths;
#[cfg(feature = "jolt")]
mod planted;
mod queries;
mod random;
mod rapier;
mod report;
mod ride;
mod task;
mod travel;
mod trips;
mod wide_bvh;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;

use crate::level::Level;
use crate::ours::Ours;
use crate::queries::{Queries, time_runners};
use crate::report::{Measured, Report};
use crate::ride::{RiderSide, time_riders};
use crate::task::Task;
use crate::travel::{Side, time_trips};
use crate::trips::Obstacles;

/// The classic builder is quadratic, so it is only timed up to this many triangles.
const MAX_CLASSIC_TRIANGLES: usize = 11_000;

#[derive(Parser)]
#[command(about = "Times bspwalk beside Jolt, Rapier, parry and obvhs")]
struct Arguments {
    /// A tab-separated table with the columns name, file, up, scale and floor [default: the generated levels]
    #[arg(long, value_name = "TABLE")]
    levels: Option<PathBuf>,
    /// Only these tasks
    #[arg(long, value_delimiter = ',')]
    tasks: Vec<Task>,
    /// Only these peers, such as jolt,parry
    #[arg(long, value_delimiter = ',')]
    peers: Vec<String>,
    /// Print one JSON object for each comparison
    #[arg(long)]
    json: bool,
    /// Time nothing, and write each controller's paths into this folder, for `bspwalk verify`
    #[arg(long, value_name = "FOLDER")]
    paths: Option<PathBuf>,
    /// With --paths: log Jolt's ordinary play, plant faults in it, and count what this `bspwalk` finds
    #[cfg(feature = "jolt")]
    #[arg(long, value_name = "PROGRAM", requires = "paths")]
    planted: Option<PathBuf>,
    /// Of that play and those faults
    #[cfg(feature = "jolt")]
    #[arg(long, default_value_t = random::SEED, requires = "planted")]
    seed: u64,
}

impl Arguments {
    fn has_task(&self, task: Task) -> bool {
        self.tasks.is_empty() || self.tasks.contains(&task)
    }

    fn has_side(&self, side: &str) -> bool {
        side == "ours" || self.peers.is_empty() || self.peers.iter().any(|peer| peer == side)
    }
}

fn controllers(level: &Level, arguments: &Arguments) -> Result<Vec<Side>> {
    let mut sides: Vec<Side> = vec![
        ("ours", Box::new(Ours::new(level)?)),
        #[cfg(feature = "jolt")]
        ("jolt", Box::new(jolt::Jolt::new(level)?)),
        ("rapier", Box::new(rapier::Rapier::new(level)?)),
    ];
    sides.retain(|(side, _)| arguments.has_side(side));
    Ok(sides)
}

fn write_paths(folder: &Path, level: &Level, arguments: &Arguments) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for (side, mut controller) in controllers(level, arguments)? {
        for (task, trips) in [Task::Fly, Task::Walk].into_iter().zip(paths::logged_trips()) {
            let file = folder.join(format!("{}-{task}-{side}.csv", level.name));
            paths::write_path(&file, level, &trips, controller.as_mut()).with_context(|| file.display().to_string())?;
        }
    }
    Ok(())
}

fn compare_controllers(level: &Level, arguments: &Arguments, report: &mut Report) -> Result<()> {
    for [mean, worst] in [[Task::Fly, Task::FlyWorst], [Task::Walk, Task::WalkWorst]] {
        if !(arguments.has_task(mean) || arguments.has_task(worst)) {
            continue;
        }
        let obstacles = Obstacles::of(level)?;
        let trips = trips::trips(level, mean == Task::Walk, &obstacles)?;
        let results = time_trips(&mut controllers(level, arguments)?, &trips, &obstacles)?;
        if arguments.has_task(mean) {
            report.add(&level.name, mean, &results)?;
        }
        if arguments.has_task(worst) {
            report.add(&level.name, worst, &results.into_iter().map(Measured::worst).collect::<Vec<_>>())?;
        }
    }
    Ok(())
}

fn compare_riders(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let mut sides: Vec<RiderSide> = vec![
        ("ours", ours::rider),
        #[cfg(feature = "jolt")]
        ("jolt", jolt::box_rider),
        #[cfg(feature = "jolt")]
        ("jolt-mesh", jolt::mesh_rider),
        ("rapier", rapier::rider),
    ];
    sides.retain(|(side, _)| arguments.has_side(side));
    report.add("platform", Task::Ride, &time_riders(&sides)?)
}

fn compare_queries(level: &Level, arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (ours, mesh) = (Ours::new(level)?, parry::mesh(level)?);
    let queries = Queries::new(level, &ours.tree);
    for task in Task::QUERIES.into_iter().filter(|task| arguments.has_task(*task)) {
        let mut runners =
            vec![("ours", ours.runner(task, level, &queries)), ("parry", parry::runner(task, level, &mesh, &queries))];
        match task {
            Task::Ray => runners.push(("obvhs", wide_bvh::ray_runner(level, &queries))),
            Task::Push => runners.push(("parry-repeated", parry::repeated_push(&mesh, &queries))),
            Task::Build if level.indices.len() <= MAX_CLASSIC_TRIANGLES => {
                runners.push(("classic", ours::builder(level, bspwalk::Builder::Classic)))
            }
            _ => {}
        }
        runners.retain(|(side, _)| arguments.has_side(side));
        report.add(&level.name, task, &time_runners(task, &mut runners))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let levels = match &arguments.levels {
        Some(table) => Level::read_table(table)?,
        // `bspwalk verify` needs the level too, and has the courtyard built in.
        None if arguments.paths.is_some() => vec![Level::asset("courtyard")?],
        None => generated::levels()?,
    };
    #[cfg(feature = "jolt")]
    if let (Some(program), Some(folder)) = (&arguments.planted, &arguments.paths) {
        return planted::run(&levels, program, folder, arguments.seed);
    }
    let mut report = Report { is_json: arguments.json, ..Report::default() };
    for level in &levels {
        if let Some(folder) = &arguments.paths {
            write_paths(folder, level, &arguments)?;
        } else {
            eprintln!("{}: {} triangles", level.name, level.indices.len());
            compare_controllers(level, &arguments, &mut report)?;
            compare_queries(level, &arguments, &mut report)?;
        }
    }
    if arguments.paths.is_none() && arguments.has_task(Task::Ride) {
        compare_riders(&arguments, &mut report)?;
    }
    report.print_means();
    Ok(())
}
