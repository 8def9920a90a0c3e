//! The flags that every command with a level takes.

use std::path::Path;

use super::output::{Failure, Outcome, print_message, run_with_bar};
use crate::Builder;
use crate::files::Disk;
use crate::formats::{CollisionRules, describe_level_files};
use crate::level::{Level, LevelRequest, Source, TreeChoice, open_level};
use crate::mesh::{GameMode, Up};
use crate::setup::{Setup, resolve_setup};
use crate::sim::presets::Preset;

pub fn level_help() -> String {
    format!("An {}, a setup, or a built-in scene's name", describe_level_files())
}

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Level options")]
pub struct LevelOptions {
    /// The file's axis that points up [default: the file's, or a guess]
    #[arg(long, ignore_case = true)]
    up: Option<Up>,
    /// How long one of the file's units is, such as 0.01 for centimetres [default: the file's, or a guess]
    #[arg(long, value_name = "METRES_PER_UNIT", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// How the tree's planes are chosen [default: fast]
    #[arg(long, ignore_case = true, value_parser = super::values::one_of::<Builder>())]
    builder: Option<Builder>,
    /// The cost of each triangle that a plane cuts [default: 3]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    cut_weight: Option<f32>,
    /// The cost of each triangle that one side of a plane has more than the other [default: 1]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    unbalance_weight: Option<f32>,
    /// How it is decided what is solid [default: auto, or godot with that preset]
    #[arg(long, ignore_case = true, value_name = "RULES")]
    collision: Option<CollisionRules>,
    /// The mode whose entities a game map has [default: normal if it has monsters and an exit, ctf if flags, else deathmatch]
    #[arg(long, ignore_case = true, value_name = "MODE", value_parser = super::values::one_of::<GameMode>())]
    game_mode: Option<GameMode>,
    /// An object or a material that is not solid, such as water or 'bush*'. May be given several times
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,
    /// An object or a material that is solid though its file says otherwise
    #[arg(long, value_name = "NAME")]
    solid: Vec<String>,
}

impl LevelOptions {
    /// For a command that has a body. Its preset tells which engine the level is for.
    pub fn request_for(self, level: Option<&Path>, preset: Option<Preset>) -> LevelRequest {
        LevelRequest { is_for_godot: preset == Some(Preset::Godot), ..self.request(level) }
    }

    pub fn request(self, level: Option<&Path>) -> LevelRequest {
        let Self { up, scale, builder, cut_weight, unbalance_weight, collision, game_mode, exclude, solid } = self;

        let source = level.map(|name| Source::named(&Disk, name, Path::new(""))).unwrap_or_default();
        LevelRequest {
            up,
            scale,
            collision,
            game_mode,
            exclude,
            solid,
            tree: TreeChoice { builder, cut_weight, unbalance_weight },
            ..LevelRequest::new(source)
        }
    }
}

/// Opens a level or a setup's level with a progress bar, and prints its warnings.
pub fn open(request: &LevelRequest) -> Outcome<Level> {
    Ok(open_with_setup(request)?.0)
}

/// The setup is an empty one unless `request` names a setup file.
pub fn open_with_setup(request: &LevelRequest) -> Outcome<(Level, Setup)> {
    let (request, setup) = resolve_setup(request.clone(), &Disk).map_err(Failure::Refused)?;
    let setup = setup.unwrap_or_default();
    let request = setup.fill(request);
    let level = run_with_bar(async |progress| open_level(&request, &Disk, progress).await).map_err(Failure::Refused)?;
    warn(&level.source, &level.mesh.warnings, ", which `info --json` lists");
    warn(&level.source, level.unit_warning().as_slice(), "");
    Ok((level, setup))
}

pub fn warn(source: &Source, warnings: &[String], where_listed: &str) {
    const MAX_SHOWN: usize = 5;
    for warning in warnings.iter().take(MAX_SHOWN) {
        print_message("warning", &format!("{source}: {warning}"));
    }
    if warnings.len() > MAX_SHOWN {
        print_message("warning", &format!("{source}: and {} more{where_listed}", warnings.len() - MAX_SHOWN));
    }
}
