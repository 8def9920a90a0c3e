use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use glam::DVec3;
use indicatif::HumanBytes;
use serde::Serialize;

use super::level_args::{LevelOptions, level_help, open, warn};
use super::output::{Outcome, write_json};
use crate::formats::CollisionRules;
use crate::level::{Basis, Level, locate_spawn};
use crate::mesh::{Collision, Convention, GameMode, Up};
use crate::names::Named;
use crate::text::{counted, grouped, quoted};

/// Describe a level and its tree
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: LevelOptions,
}

#[derive(Serialize)]
struct Info<'a> {
    triangles: usize,
    skipped: usize,
    area: f64,
    bounds: Bounds,
    up: Up,
    up_basis: Basis,
    scale: f64,
    scale_basis: Basis,
    #[serde(flatten)]
    collision: CollisionOutput,
    collider_triangles: usize,
    exclude: &'a BTreeSet<String>,
    entities: usize,
    unknown_classes: &'a BTreeMap<String, usize>,
    spawn: DVec3,
    tree: Tree,
    warnings: Vec<String>,
}

/// What has decided which triangles are solid.
#[derive(Serialize)]
pub struct CollisionOutput {
    collision: CollisionRules,
    conventions: BTreeSet<Convention>,
    game_mode: Option<GameMode>,
}

impl CollisionOutput {
    pub fn of(level: &Level) -> Self {
        let Collision { conventions, game_mode, .. } = &level.mesh.collision;
        Self { collision: level.read_options.collision, conventions: conventions.clone(), game_mode: *game_mode }
    }
}

#[derive(Serialize)]
struct Bounds {
    min: DVec3,
    max: DVec3,
}

#[derive(Serialize)]
struct Tree {
    builder: &'static str,
    cut_weight: f32,
    unbalance_weight: f32,
    nodes: usize,
    leaves: usize,
    depth: usize,
    cuts: usize,
    references: usize,
    bytes: usize,
    build_seconds: f64,
}

pub fn run(arguments: Arguments) -> Outcome {
    let level = open(&arguments.options.request(Some(&arguments.level)))?;
    print(&level, arguments.json)
}

pub fn print(level: &Level, json: bool) -> Outcome {
    let info = describe(level);
    let out = &mut io::stdout().lock();
    if json {
        write_json(out, &info)?;
    } else {
        write_table(out, level, &info)?;
    }
    Ok(())
}

fn describe(level: &Level) -> Info<'_> {
    let summary = level.mesh.summary;
    let options = level.tree.options();
    let stats = level.stats;
    let spawn = locate_spawn(level);
    warn(&level.source, &spawn.warnings, ", which `info --json` lists");
    Info {
        triangles: summary.kept,
        skipped: summary.skipped,
        area: summary.area,
        bounds: Bounds { min: summary.min, max: summary.max },
        up: level.frame.up,
        up_basis: level.up_basis,
        scale: level.frame.scale,
        scale_basis: level.scale_basis,
        collision: CollisionOutput::of(level),
        collider_triangles: summary.colliders,
        exclude: &level.excluded,
        entities: level.entities.len(),
        unknown_classes: &level.map.unknown_classes,
        spawn: level.frame.in_file(spawn.pose.eye),
        tree: Tree {
            builder: options.builder.name(),
            cut_weight: options.cut_weight,
            unbalance_weight: options.unbalance_weight,
            nodes: stats.nodes,
            leaves: stats.leaves,
            depth: stats.depth,
            cuts: stats.cuts,
            references: stats.references,
            bytes: stats.bytes,
            build_seconds: stats.build_time.as_secs_f64(),
        },
        warnings: level.mesh.warnings.iter().cloned().chain(level.unit_warning()).chain(spawn.warnings).collect(),
    }
}

fn write_table(out: &mut impl Write, level: &Level, info: &Info) -> io::Result<()> {
    let Info { tree, bounds, .. } = info;
    let note =
        |basis, flag| if basis == Basis::Guessed { format!(" (a guess; {flag} sets it)") } else { String::new() };
    let rows = [
        ("level", level.source.to_string()),
        ("triangles", format!("{}, and {} skipped", grouped(info.triangles), grouped(info.skipped))),
        ("area", format!("{:.3}", info.area)),
        ("bounds", format!("{:.3} to {:.3}", bounds.min, bounds.max)),
        ("up", format!("{:?}{}", info.up, note(info.up_basis, "--up"))),
        ("scale", format!("{} m a unit{}", info.scale, note(info.scale_basis, "--scale"))),
        ("collision", level.describe_collision()),
        (
            "colliders",
            if info.collider_triangles > 0 { counted(info.collider_triangles, "triangle") } else { String::new() },
        ),
        ("not solid", list_names(info.exclude)),
        (
            "entities",
            if info.entities > 0 { format!("{} that move or act", grouped(info.entities)) } else { String::new() },
        ),
        ("not known", level.map.describe_unknown_classes().unwrap_or_default()),
        ("spawn", format!("{:.3}", info.spawn)),
        (
            "builder",
            format!("{}, cut weight {}, unbalance weight {}", tree.builder, tree.cut_weight, tree.unbalance_weight),
        ),
        ("nodes", grouped(tree.nodes)),
        ("leaves", grouped(tree.leaves)),
        ("depth", grouped(tree.depth)),
        ("cuts", grouped(tree.cuts)),
        ("references", grouped(tree.references)),
        ("memory", HumanBytes(tree.bytes as u64).to_string()),
        ("build time", format!("{:.1?}", level.stats.build_time)),
    ];
    rows.iter().filter(|(_, value)| !value.is_empty()).try_for_each(|(name, value)| writeln!(out, "{name:12}{value}"))
}

fn list_names(names: &BTreeSet<String>) -> String {
    const MAX_LISTED: usize = 20;
    let rest = names
        .len()
        .checked_sub(MAX_LISTED + 1)
        .map(|more| format!("and {} more, which --json lists", grouped(more + 1)));
    names.iter().take(MAX_LISTED).map(|name| quoted(name)).chain(rest).collect::<Vec<_>>().join(", ")
}
