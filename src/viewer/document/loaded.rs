//! Opening a level or a recording for the viewer. It is slow, and runs as a background job.

use std::path::Path;

use anyhow::{Context, Result};

use crate::Bsp;
use crate::files::Files;
use crate::formats::{FileKind, identify, load_textures};
use crate::level::{Level, LevelRequest, Pose, Source, Spawn, locate_spawn, open_level};
use crate::mesh::Mesh;
use crate::render::RenderMesh;
use crate::setup::{Setup, resolve_setup};
use crate::sim::Bodies;
use crate::sim::history::History;
use crate::sim::presets::Preset;
use crate::sim::recording::Recording;
use crate::task::{TaskProgress, timed};
use crate::viewer::fingerprint::Fingerprint;
use crate::viewer::platform::FileWatch;
use crate::viewer::setup_store::{SetupOrigin, SetupStore};

/// A level with all the slow work done that showing it takes.
pub struct LoadedLevel {
    pub level: Level,
    pub spawn: Pose,
    pub fingerprint: Fingerprint,
    /// About the starts and the textures, which the mesh's own warnings do not cover.
    pub later_warnings: Vec<String>,
    /// The first that is about a start.
    pub spawn_warning: Option<String>,
    pub(super) scenery: Option<Bsp>,
    pub(super) render_mesh: RenderMesh,
    /// What opens this level again. For a recording, that is the recording's level.
    pub(super) request: LevelRequest,
    pub(super) watch: FileWatch,
    /// The bodies to start with, in place of those that were in use.
    pub bodies: Option<Bodies>,
    /// Where to start, in place of the spawn.
    pub first_pose: Option<Pose>,
    /// What the level was opened with. The part that is in `level` has been applied.
    pub setup: Setup,
    pub origin: SetupOrigin,
    pub recording: Option<LoadedRecording>,
}

/// A recording whose ticks have all been run.
pub struct LoadedRecording {
    pub history: History,
    pub warning: Option<String>,
}

impl LoadedLevel {
    /// Finds the spawn of a level that `request` has opened, and makes its mesh ready to draw.
    pub async fn prepare(level: Level, request: LevelRequest, files: &dyn Files) -> Self {
        let Spawn { pose: spawn, warnings: mut later_warnings, .. } = locate_spawn(&level);
        let spawn_warning = later_warnings.first().cloned();
        let render_mesh = prepare_mesh(&level.mesh, files, &mut later_warnings).await;
        let watch = FileWatch::default();
        Self {
            fingerprint: Fingerprint::of(&level.mesh),
            scenery: level.scenery_tree().await,
            level,
            spawn,
            later_warnings,
            spawn_warning,
            render_mesh,
            request,
            watch,
            bodies: None,
            first_pose: None,
            setup: Setup::default(),
            origin: SetupOrigin::default(),
            recording: None,
        }
    }

    /// The request may name a level, a setup or a recording.
    pub async fn open(
        request: LevelRequest,
        store: &SetupStore,
        files: &dyn Files,
        progress: &TaskProgress,
    ) -> Result<Self> {
        if let Source::File(path) = &request.source
            && matches!(identify(files, path), Ok(FileKind::Recording))
        {
            return Self::open_recording(path, files, progress).await.with_context(|| request.source.to_string());
        }
        let opened = request.source.clone();
        let (request, from_file) = resolve_setup(request, files)?;
        let mut origin = store.recall(&opened, from_file.as_ref(), 0);
        let mut loaded = Self::open_level(origin.stored.fill(request.clone()), files, progress).await?;
        // Only the open level tells whose setup that was.
        let namesake = if from_file.is_some() { 0 } else { store.namesake_number(&opened, &loaded.fingerprint) };
        if namesake > 0 {
            origin = store.recall(&opened, None, namesake);
            let own_request = origin.stored.fill(request);
            if own_request != loaded.request {
                drop(loaded);
                loaded = Self::open_level(own_request, files, progress).await?;
            }
        }
        let setup = origin.stored.clone();
        let has_own_body =
            setup.body.is_some() || Preset::of_level(&loaded.level).is_some() || !loaded.level.entities.is_empty();
        let bodies = has_own_body.then(|| setup.bodies(&loaded.level)).transpose()?;
        Ok(Self { bodies, setup, origin, ..loaded })
    }

    async fn open_recording(path: &Path, files: &dyn Files, progress: &TaskProgress) -> Result<Self> {
        progress.begin("reading");
        let recording = Recording::read(files, path)?;
        let request = recording.request(files, path);
        Recording::check_level_is_there(files, &request.source)?;
        let loaded = Self::open_level(request, files, progress).await?;
        let script = recording.script(&loaded.level)?;
        let (history, time) = timed(script.run(&loaded.level, &progress.begin("running the ticks"))).await;
        let history = history?;
        log::debug!("ran {} ticks in {} s", history.len(), time.as_secs_f64());
        let ends_elsewhere = recording.warning_about_end(&loaded.level.frame, &history.end());
        let warning = recording.warning_about(&loaded.level).or(ends_elsewhere);
        Ok(Self { recording: Some(LoadedRecording { history, warning }), ..loaded })
    }

    pub async fn open_level(request: LevelRequest, files: &dyn Files, progress: &TaskProgress) -> Result<Self> {
        let mut watch = FileWatch::start(&request.source);
        let level = open_level(&LevelRequest { forgives_roles: true, ..request.clone() }, files, progress).await?;
        watch.add_files_of(&level);
        progress.begin("preparing to draw").reach(1.0);
        Ok(Self { watch, ..Self::prepare(level, request, files).await })
    }
}

/// A texture that cannot be read adds to `warnings`.
pub(super) async fn prepare_mesh(mesh: &Mesh, files: &dyn Files, warnings: &mut Vec<String>) -> RenderMesh {
    let textures = load_textures(mesh, files, warnings).await;
    RenderMesh::new(mesh, textures).await
}
