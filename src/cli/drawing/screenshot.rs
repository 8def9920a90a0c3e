use std::path::PathBuf;

use anyhow::anyhow;
use glam::UVec2;

use super::view_args::{CameraOptions, open_to_draw};
use crate::cli::body_args::CheckOptions;
use crate::cli::level_args::{LevelOptions, level_help};
use crate::cli::output::{Failure, Outcome};
use crate::files::{Disk, write_atomically};
use crate::level::check_not_a_source;
use crate::render::write_png;
use crate::viewer::{self, EXPOSURE, LoadedLevel, Settings, ViewOptions};

const MAX_SIDE: u32 = 8192;

/// Draw one frame to a PNG file, with the window's renderer and no display
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = level_help() + " [default: courtyard]")]
    level: Option<PathBuf>,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE.png", value_parser = png_path)]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    #[command(flatten)]
    camera: CameraOptions,
    /// Draw every surface in one plain colour
    #[arg(long)]
    clay: bool,
    /// Draw what is solid, and nothing else
    #[arg(long)]
    collision_view: bool,
    /// How bright the level is drawn; each step of 1 doubles its light
    #[arg(long, value_name = "STOPS", default_value = "0", allow_negative_numbers = true, value_parser = stops)]
    exposure: f32,
    /// Leave out the lines at creases and silhouettes
    #[arg(long)]
    no_lines: bool,
    /// Leave out the ambient occlusion
    #[arg(long)]
    no_occlusion: bool,
    /// Leave out the panels, the crosshair and the pick
    #[arg(long)]
    no_overlay: bool,
    /// Check the level, and draw the reached ground and the findings from above
    #[arg(long, conflicts_with_all = ["eye", "look_at", "view"])]
    check: bool,
    #[command(flatten)]
    check_options: CheckOptions,
    #[command(flatten)]
    options: LevelOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut loaded =
        open_to_draw(&arguments.options.request_for(arguments.level.as_deref(), arguments.check_options.preset()))?;
    let LoadedLevel { level, spawn, setup, .. } = &loaded;
    check_not_a_source(level, &Disk, &arguments.output).map_err(Failure::Refused)?;
    let check = arguments.check.then(|| arguments.check_options.settings(level, setup));
    let check = check.transpose().map_err(Failure::Refused)?;
    if check.is_none() && arguments.check_options != CheckOptions::default() {
        return Err(Failure::Refused(anyhow!("--start and the body options are only for --check; add that flag")));
    }
    loaded.spawn = arguments.camera.pose(&loaded).map_err(Failure::Refused)?.unwrap_or(*spawn);
    let settings = Settings {
        exposure: arguments.exposure,
        edge_lines: !arguments.no_lines,
        ambient_occlusion: !arguments.no_occlusion,
        ..Settings::default()
    };
    let view = ViewOptions {
        panels: !arguments.no_overlay,
        clay: arguments.clay,
        collision: arguments.collision_view,
        ..ViewOptions::new(settings)
    };
    let picture = viewer::screenshot(loaded, arguments.size, view, check)?;
    Ok(write_atomically(&arguments.output, |out| write_png(&picture, out))?)
}

fn stops(text: &str) -> Result<f32, String> {
    let stops = text.parse().ok().filter(|stops| EXPOSURE.contains(stops));
    stops.ok_or(format!("write a number from {} to {}", EXPOSURE.start(), EXPOSURE.end()))
}

fn png_path(text: &str) -> Result<PathBuf, String> {
    let is_png = text.to_ascii_lowercase().ends_with(".png");
    is_png.then(|| text.into()).ok_or("the name must end in .png".into())
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |word: &str| word.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or(format!("write it like 1920x1080, with each side from 1 to {MAX_SIDE}"))
}
