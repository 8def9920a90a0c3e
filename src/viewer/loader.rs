//! The level that is on its way. The open level stays until the new one is whole.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::command::Command;
use super::document::{LoadedLevel, Reload};
use super::file_choice::LevelChoice;
use super::link::Link;
use super::platform::{self, FILES, Job};
use super::setup_store::SetupStore;
use crate::formats::SeveralLevels;
use crate::level::{LevelRequest, Source, references};
use crate::task::TaskProgress;
use crate::text::counted;

/// Applies the flags that only make sense once the level is open, such as the body's sizes.
pub type LaunchFlags = Arc<dyn Fn(&mut LoadedLevel) -> Result<()> + Send + Sync>;

pub enum LoadPurpose {
    /// Another level. The flags and then the commands are applied once it is open.
    Open { flags: Option<LaunchFlags>, then: Vec<Command> },
    /// The open level without its remembered setup, which is deleted once that has worked.
    Forget,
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
    Choosing {
        choice: LevelChoice,
        flags: Option<LaunchFlags>,
    },
    Loading {
        request: LevelRequest,
        purpose: LoadPurpose,
        job: Job<LoadedLevel>,
    },
}

/// A new load cancels the one that is under way.
pub struct Loader {
    stage: Stage,
    store: SetupStore,
}

impl Loader {
    pub fn new(store: SetupStore) -> Self {
        Self { stage: Stage::Idle, store }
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
            Stage::Loading { request, .. } | Stage::Choosing { choice: LevelChoice { request, .. }, .. } => {
                Some(&request.source)
            }
            Stage::Idle | Stage::Downloading { .. } => None,
        }
    }

    /// The name of what is being downloaded or opened, and its progress.
    pub fn activity(&self) -> Option<(String, &TaskProgress)> {
        match &self.stage {
            Stage::Downloading { job, .. } => Some(("The link's file".into(), job.progress())),
            Stage::Loading { request, job, .. } => Some((request.source.title(), job.progress())),
            Stage::Idle | Stage::Choosing { .. } => None,
        }
    }

    pub fn choice(&self) -> Option<&LevelChoice> {
        if let Stage::Choosing { choice, .. } = &self.stage { Some(choice) } else { None }
    }

    pub fn ask(&mut self, choice: LevelChoice) {
        self.stage = Stage::Choosing { choice, flags: None };
    }

    /// Opens the level at this index of the [choice](Self::choice).
    pub fn choose(&mut self, index: usize) {
        if let Stage::Choosing { choice, flags } = &self.stage
            && let Some(source) = choice.sources.get(index)
        {
            let request = LevelRequest { source: source.clone(), ..choice.request.clone() };
            self.start(request, flags.clone(), choice.then.clone());
        }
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

    pub fn start(&mut self, request: LevelRequest, flags: Option<LaunchFlags>, then: Vec<Command>) {
        let (own_request, own_flags, store) = (request.clone(), flags.clone(), self.store.clone());
        let job = Job::start(async move |progress| {
            let mut loaded = LoadedLevel::open(own_request, &store, FILES, progress).await?;
            if let Some(apply_flags) = own_flags.filter(|_| loaded.recording.is_none()) {
                apply_flags(&mut loaded)?;
            }
            Ok(loaded)
        });
        self.stage = Stage::Loading { request, purpose: LoadPurpose::Open { flags, then }, job };
    }

    pub fn start_forgetting(&mut self, opened: Source) {
        let (request, mut store) = (LevelRequest::new(opened), self.store.clone());
        store.is_forgetting = true;
        let own_request = request.clone();
        let job = Job::start(async move |progress| {
            let mut loaded = LoadedLevel::open(own_request, &store, FILES, progress).await?;
            // Without this, the body that is in use would be carried over.
            loaded.bodies = Some(loaded.setup.bodies(&loaded.level)?);
            Ok(loaded)
        });
        self.stage = Stage::Loading { request, purpose: LoadPurpose::Forget, job };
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
    }

    /// The load's result, if it ends within `timeout`. An archive of several levels gives a [choice](Self::choice) instead.
    pub fn poll(&mut self, timeout: Duration) -> Option<FinishedLoad> {
        let Stage::Loading { job, .. } = &self.stage else { return None };
        let result = job.poll(timeout)?;
        let Stage::Loading { request, purpose, .. } = std::mem::take(&mut self.stage) else { return None };
        let Some(SeveralLevels { archive, levels }) = result.as_ref().err().and_then(|error| error.downcast_ref())
        else {
            return Some(FinishedLoad { result, source: request.source, purpose });
        };
        let heading = format!("{} holds {}", Source::File(archive.clone()).title(), counted(levels.len(), "level"));
        let sources =
            levels.iter().map(|entry| Source::Packed { archive: archive.clone(), entry: entry.clone() }).collect();
        let (flags, then) = match purpose {
            LoadPurpose::Open { flags, then } => (flags, then),
            LoadPurpose::Forget | LoadPurpose::Reload => (None, Vec::new()),
        };
        self.stage = Stage::Choosing { choice: LevelChoice { heading, sources, request, then }, flags };
        None
    }
}
