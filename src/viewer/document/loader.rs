//! The level that is on its way, and the file dialog. The open level stays until the new one is whole.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::loaded::LoadedLevel;
use super::open_level::Reload;
use crate::formats::SeveralLevels;
use crate::level::{LevelRequest, Source, references};
use crate::task::TaskProgress;
use crate::text::counted;
use crate::viewer::command::Command;
use crate::viewer::file_choice::LevelChoice;
use crate::viewer::link::Link;
use crate::viewer::platform::{self, FILES, Job};
use crate::viewer::setup_store::SetupStore;
use crate::viewer::start::LaunchFlags;

pub enum LoadPurpose {
    /// Another level. The commands are applied once it is open.
    Open { then: Vec<Command> },
    /// A newer version of the open level.
    Reload,
}

pub struct FinishedLoad {
    pub result: Result<LoadedLevel>,
    /// The level, setup or recording that was named.
    pub source: Source,
    pub purpose: LoadPurpose,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// Fetching the file that a link names.
    Downloading {
        link: Box<Link>,
        job: Job<PathBuf>,
    },
    /// Waiting for the user to pick one of several levels.
    Choosing(LevelChoice),
    Loading {
        request: LevelRequest,
        purpose: LoadPurpose,
        job: Job<LoadedLevel>,
    },
}

/// A new load cancels the one that is under way.
pub struct Loader {
    stage: Stage,
    /// Kept until their load ends, since the user may first have to choose a level.
    flags: Option<LaunchFlags>,
    dialog: Option<Job<Option<PathBuf>>>,
    store: SetupStore,
}

impl Loader {
    pub fn new(store: SetupStore) -> Self {
        Self { stage: Stage::Idle, flags: None, dialog: None, store }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.stage, Stage::Idle)
    }

    #[cfg(any(test, target_family = "wasm"))]
    pub fn is_loading(&self) -> bool {
        matches!(self.stage, Stage::Loading { .. })
    }

    /// What is being opened, or chosen from.
    pub fn source(&self) -> Option<&Source> {
        match &self.stage {
            Stage::Loading { request, .. } | Stage::Choosing(LevelChoice { request, .. }) => Some(&request.source),
            Stage::Idle | Stage::Downloading { .. } => None,
        }
    }

    /// The name of what is being downloaded or opened, and its progress.
    pub fn activity(&self) -> Option<(String, &TaskProgress)> {
        match &self.stage {
            Stage::Downloading { job, .. } => Some(("The link's file".into(), job.progress())),
            Stage::Loading { request, job, .. } => Some((request.source.title(), job.progress())),
            Stage::Idle | Stage::Choosing(_) => None,
        }
    }

    pub fn choice(&self) -> Option<&LevelChoice> {
        if let Stage::Choosing(choice) = &self.stage { Some(choice) } else { None }
    }

    pub fn ask(&mut self, choice: LevelChoice) {
        self.stage = Stage::Choosing(choice);
    }

    pub fn start_download(&mut self, address: &str, link: Link) -> Result<()> {
        self.stage = Stage::Downloading { link: link.into(), job: platform::download(address, references)? };
        Ok(())
    }

    /// The link and the path of its file, if the download ends within `timeout`.
    pub fn poll_download(&mut self, timeout: Duration) -> Option<(Link, Result<PathBuf>)> {
        let Stage::Downloading { job, .. } = &self.stage else { return None };
        let result = job.poll(timeout)?;
        let Stage::Downloading { link, .. } = std::mem::take(&mut self.stage) else { return None };
        Some((*link, result))
    }

    pub fn start(&mut self, request: LevelRequest, then: Vec<Command>) {
        let (own_request, flags, store) = (request.clone(), self.flags.clone(), self.store.clone());
        let job = Job::start(async move |progress| {
            let mut loaded = LoadedLevel::open(own_request, &store, FILES, progress).await?;
            if let Some(apply_flags) = flags.filter(|_| loaded.recording.is_none()) {
                apply_flags(&mut loaded)?;
            }
            Ok(loaded)
        });
        self.stage = Stage::Loading { request, purpose: LoadPurpose::Open { then }, job };
    }

    /// As [`start`](Self::start), with flags that apply once the level is open.
    pub fn start_with(&mut self, request: LevelRequest, flags: Option<LaunchFlags>, then: Vec<Command>) {
        self.flags = flags;
        self.start(request, then);
    }

    pub fn start_reload(&mut self, Reload { request, watch }: Reload) {
        let own_request = request.clone();
        let job = Job::start(async move |progress| {
            watch.check_is_whole()?;
            LoadedLevel::open_level(own_request, FILES, progress).await
        });
        self.stage = Stage::Loading { request, purpose: LoadPurpose::Reload, job };
    }

    pub fn cancel(&mut self) {
        self.stage = Stage::Idle;
        self.flags = None;
    }

    /// The load's result, if it ends within `timeout`. An archive of several levels gives a [choice](Self::choice) instead.
    pub fn poll(&mut self, timeout: Duration) -> Option<FinishedLoad> {
        let Stage::Loading { job, .. } = &self.stage else { return None };
        let result = job.poll(timeout)?;
        let Stage::Loading { request, purpose, .. } = std::mem::take(&mut self.stage) else { return None };
        let Some(SeveralLevels { archive, levels }) = result.as_ref().err().and_then(|error| error.downcast_ref())
        else {
            self.flags = None;
            return Some(FinishedLoad { result, source: request.source, purpose });
        };
        let heading = format!("{} holds {}", Source::File(archive.clone()).title(), counted(levels.len(), "level"));
        let sources =
            levels.iter().map(|entry| Source::Packed { archive: archive.clone(), entry: entry.clone() }).collect();
        let then = if let LoadPurpose::Open { then } = purpose { then } else { Vec::new() };
        self.ask(LevelChoice { heading, sources, request, then });
        None
    }

    pub fn browse(&mut self) {
        self.dialog.get_or_insert_with(platform::choose_file);
    }

    /// `Some` once the dialog has closed, with the file that was chosen in it.
    pub fn poll_dialog(&mut self) -> Option<Result<Option<PathBuf>>> {
        Job::take_finished(&mut self.dialog, Duration::ZERO)
    }
}
