//! The flags that every command with a level takes.

use std::path::Path;

use super::{Failure, Outcome, progress_bar, tell};
use crate::Builder;
use crate::level::{Level, Loading, Request, Source, TreeChoice, Up};

pub const LEVEL_HELP: &str = "An OBJ, glTF or GLB file, a saved tree (.bspw or .bsp), or a built-in scene's name";

#[derive(clap::Args)]
#[command(next_help_heading = "Level options")]
pub struct LevelOptions {
    /// The file's axis that points up [default: the file's, or a guess]
    #[arg(long, ignore_case = true)]
    up: Option<Up>,
    /// How long one of the file's units is, such as 0.01 for centimetres [default: the file's, or a guess]
    #[arg(long, value_name = "METRES_PER_UNIT", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// How the tree's planes are chosen [default: fast]
    #[arg(long, ignore_case = true, value_parser = crate::names::flag::<Builder>())]
    builder: Option<Builder>,
    /// The cost of each triangle that a plane cuts [default: 3]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    cut_weight: Option<f32>,
    /// The cost of each triangle that one side of a plane has more than the other [default: 1]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    unbalance_weight: Option<f32>,
    /// An object or a material that is not solid, such as water. May be given several times
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,
}

impl LevelOptions {
    pub fn request(self, level: Option<&Path>) -> Request {
        let Self { up, scale, builder, cut_weight, unbalance_weight, exclude } = self;

        let source = level.map(|name| Source::named(name, Path::new(""))).unwrap_or_default();
        Request {
            up,
            scale,
            also_exclude: exclude,
            tree: TreeChoice { builder, cut_weight, unbalance_weight },
            ..Request::new(source)
        }
    }
}

/// Opens a level with a progress bar, and prints its warnings.
pub fn open(request: &Request) -> Outcome<Level> {
    let loading = Loading::default();
    let level = progress_bar::show(|| loading.stage(), || request.open(&loading)).map_err(Failure::Refused)?;
    warn(&level.source, &level.mesh.warnings);
    Ok(level)
}

pub fn warn(source: &Source, warnings: &[String]) {
    const MOST: usize = 5;
    for warning in warnings.iter().take(MOST) {
        tell("warning", &format!("{source}: {warning}"));
    }
    if warnings.len() > MOST {
        tell("warning", &format!("{source}: and {} more, which `info --json` lists", warnings.len() - MOST));
    }
}
