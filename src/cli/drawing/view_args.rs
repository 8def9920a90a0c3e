//! What the commands that draw share: the flags that place the camera, and opening a level with its textures.

use anyhow::{Context, Result};
use glam::DVec3;

use crate::cli::level_args::{open_with_setup, warn};
use crate::cli::output::Outcome;
use crate::cli::values::point;
use crate::files::Disk;
use crate::level::{LevelRequest, Pose};
use crate::setup::view_named;
use crate::task::run_to_end;
use crate::viewer::LoadedLevel;

#[derive(Default, PartialEq, clap::Args)]
pub struct CameraOptions {
    /// Where the camera is [default: the spawn]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    eye: Option<DVec3>,
    /// The point in the middle of the view [default: the way that the spawn faces]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    look_at: Option<DVec3>,
    /// One of the setup's named views
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "look_at"])]
    view: Option<String>,
}

impl CameraOptions {
    /// `None` if no flag is given.
    pub fn pose(&self, LoadedLevel { level, spawn, setup, .. }: &LoadedLevel) -> Result<Option<Pose>> {
        if let Some(name) = &self.view {
            return Ok(Some(view_named(&setup.views, name)?.pose(&level.frame)));
        }
        let pose = spawn.with(self.eye, self.look_at, &level.frame);
        let pose = pose.context("--look-at is where the eye is; name another point")?;
        Ok(self.eye.or(self.look_at).map(|_| pose))
    }
}

/// Opens a level, finds its spawn, and decodes its textures.
pub fn open_to_draw(request: &LevelRequest) -> Outcome<LoadedLevel> {
    let (level, setup) = open_with_setup(request)?;
    let mut loaded = run_to_end(LoadedLevel::prepare(level, request.clone(), &Disk));
    loaded.setup = setup;
    warn(&loaded.level.source, &loaded.later_warnings, "");
    Ok(loaded)
}
