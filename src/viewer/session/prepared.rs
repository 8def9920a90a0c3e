//! Opening a level or a recording for the window, on any thread.

use std::path::Path;

use anyhow::{Context, Result};

use super::watch::Watch;
use crate::level::{Format, Level, Loading, Pose, Request, Source, identify_file};
use crate::sim::history::History;
use crate::sim::recording::Recording;
use crate::viewer::render::Scenery;

/// A level with all the slow work done that showing it takes.
pub struct Prepared {
    pub level: Level,
    pub spawn: Pose,
    pub scenery: Scenery,
    pub(super) watch: Watch,
    pub(super) playback: Option<Playback>,
}

/// A recording that was opened, already run.
pub(super) struct Playback {
    pub history: History,
    /// For its level.
    pub request: Request,
    pub warning: Option<String>,
}

impl Prepared {
    pub fn new(level: Level) -> Self {
        Self {
            spawn: level.spawn(),
            scenery: Scenery::new(&level.mesh),
            level,
            watch: Watch::default(),
            playback: None,
        }
    }

    pub(super) fn open(request: &Request, loading: &Loading) -> Result<Self> {
        match &request.source {
            Source::File(path) if identify_file(path).is_ok_and(|format| format == Format::Recording) => {
                Self::open_recording(path, loading).with_context(|| request.source.to_string())
            }
            _ => Self::open_level(request, loading),
        }
    }

    fn open_recording(path: &Path, loading: &Loading) -> Result<Self> {
        let recording = Recording::read(path)?;
        let request = recording.request(path);
        Recording::check_level_is_there(&request.source)?;
        let prepared = Self::open_level(&request, loading)?;
        let history = History::of(&recording.script(&prepared.level.frame)?, &prepared.level, &loading.building)?;
        Ok(Self {
            playback: Some(Playback { history, request, warning: recording.warning_about(&prepared.level) }),
            ..prepared
        })
    }

    fn open_level(request: &Request, loading: &Loading) -> Result<Self> {
        let mut watch = Watch::start(&request.source);
        let level = request.open(loading)?;
        watch.add_files_of(&level);
        Ok(Self { watch, ..Self::new(level) })
    }
}
