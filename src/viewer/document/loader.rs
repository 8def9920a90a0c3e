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
    /// Another level, by the level, setup or recording that the user named. The commands are applied once it is open.
    Open { opened: Source, then: Vec<Command> },
    /// A newer version of the open level.
    Reload,
}

pub struct Load {
    pub request: LevelRequest,
    purpose: LoadPurpose,
    job: Job<LoadedLevel>,
}

/// The file that a link names.
struct Download {
    link: Link,
    job: Job<PathBuf>,
}

/// A new load cancels the one that is under way.
pub struct Loader {
    load: Option<Load>,
    download: Option<Download>,
    choice: Option<LevelChoice>,
    /// Kept until a level is open, since the user may first have to choose one.
    flags: Option<LaunchFlags>,
    dialog: Option<Job<Option<PathBuf>>>,
    store: SetupStore,
}

impl Loader {
    pub fn new(store: SetupStore) -> Self {
        Self { load: None, download: None, choice: None, flags: None, dialog: None, store }
    }

    pub fn current(&self) -> Option<&Load> {
        self.load.as_ref()
    }

    /// The name of what is being downloaded or opened, and its progress.
    pub fn activity(&self) -> Option<(String, &TaskProgress)> {
        let load = self.load.as_ref().map(|load| (load.request.source.title(), load.job.progress()));
        load.or_else(|| Some(("The link's file".into(), self.download.as_ref()?.job.progress())))
    }

    pub fn choice(&self) -> Option<&LevelChoice> {
        self.choice.as_ref()
    }

    pub fn ask(&mut self, choice: LevelChoice) {
        self.cancel();
        self.choice = Some(choice);
    }

    pub fn start_download(&mut self, address: &str, link: Link) -> Result<()> {
        let job = platform::download(address, references)?;
        self.cancel();
        self.download = Some(Download { link, job });
        Ok(())
    }

    /// The link and the path of its file, if the download ends within `timeout`.
    pub fn poll_download(&mut self, timeout: Duration) -> Option<(Link, Result<PathBuf>)> {
        let result = self.download.as_ref()?.job.poll(timeout)?;
        Some((self.download.take()?.link, result))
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
        self.cancel();
        self.load = Some(Load { purpose: LoadPurpose::Open { opened: request.source.clone(), then }, request, job });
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
        self.load = Some(Load { request, purpose: LoadPurpose::Reload, job });
    }

    pub fn cancel(&mut self) {
        self.load = None;
        self.download = None;
        self.choice = None;
    }

    /// The load's result, if it ends within `timeout`. An archive of several levels gives a [choice](Self::choice) instead.
    pub fn poll(&mut self, timeout: Duration) -> Option<(Result<LoadedLevel>, LoadPurpose)> {
        let result = self.load.as_ref()?.job.poll(timeout)?;
        let Load { request, purpose, .. } = self.load.take()?;
        match result.map_err(|error| error.downcast::<SeveralLevels>()) {
            Ok(loaded) => {
                self.flags = None;
                Some((Ok(loaded), purpose))
            }
            Err(Ok(SeveralLevels { archive, levels })) => {
                let heading =
                    format!("{} holds {}", Source::File(archive.clone()).title(), counted(levels.len(), "level"));
                let sources =
                    levels.into_iter().map(|entry| Source::Packed { archive: archive.clone(), entry }).collect();
                let then = if let LoadPurpose::Open { then, .. } = purpose { then } else { Vec::new() };
                self.choice = Some(LevelChoice { heading, sources, request, then });
                None
            }
            Err(Err(error)) => Some((Err(error), purpose)),
        }
    }

    pub fn browse(&mut self) {
        self.dialog.get_or_insert_with(platform::choose_file);
    }

    /// `Some` once the dialog has closed, with the file that was chosen in it.
    pub fn poll_dialog(&mut self) -> Option<Result<Option<PathBuf>>> {
        Job::take_finished(&mut self.dialog, Duration::ZERO)
    }
}
