//! Keeps the open level's setup remembered as it changes, and the list of recent levels up to date.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::notices::Notices;
use super::platform::{self, FILES, saved_files};
use super::setup_store::{SetupOrigin, SetupStore, remember_setup};
use crate::level::Source;
use crate::setup::{Setup, read_setup};

pub struct SetupMemory {
    store: SetupStore,
    recent_levels: Vec<PathBuf>,
    origin: SetupOrigin,
    /// The setup that needs no remembering, since the slot or the setup file has it, or a link has brought it.
    last_stored: Option<Setup>,
    /// A setup file that the user has written or has been warned about, while this level was open.
    replaceable: Option<PathBuf>,
}

impl SetupMemory {
    pub fn new(store: SetupStore) -> Self {
        Self {
            recent_levels: store.recent_levels(),
            store,
            origin: SetupOrigin::default(),
            last_stored: None,
            replaceable: None,
        }
    }

    pub fn recent_levels(&self) -> &[PathBuf] {
        &self.recent_levels
    }

    pub fn is_remembering(&self) -> bool {
        self.origin.slot.is_some() && self.origin.opened.is_some()
    }

    /// The setup file that the level was opened by.
    pub fn setup_file(&self) -> Option<&Source> {
        self.origin.opened.as_ref().filter(|_| self.origin.is_setup_file)
    }

    /// Call once another level is open, with the setup that it has then.
    pub fn on_open(&mut self, mut origin: SetupOrigin, setup: Setup, notices: &mut Notices) {
        if let Some(error) = origin.error.take() {
            notices.show_error(&error);
        }
        if let Some(opened) = &origin.opened {
            if origin.is_setup_file && origin.is_recalled {
                notices.show_notice(&format!("You have changed this setup since {} was saved", opened.title()));
            }
            if let Err(error) = self.store.add_recent(opened) {
                log::warn!("the recent levels will not be remembered: {error:#}");
            }
            self.recent_levels = self.store.recent_levels();
        }
        self.last_stored = origin.is_setup_file.then_some(setup);
        self.origin = origin;
        self.replaceable = None;
    }

    /// Call once a link is open, with the setup that it has led to. Only what the user changes from there is remembered.
    pub fn on_link_open(&mut self, setup: Setup) {
        self.last_stored = Some(setup);
    }

    /// Whether `origin` is the open level's too.
    pub fn is_same_origin(&self, origin: &SetupOrigin) -> bool {
        let is_same_setup = origin.slot.is_some() || !origin.is_setup_file;
        origin.opened.is_some()
            && origin.opened == self.origin.opened
            && origin.slot == self.origin.slot
            && is_same_setup
    }

    pub fn store(&self) -> &SetupStore {
        &self.store
    }

    /// False the first time that a save would replace a setup which the user may never have seen.
    pub fn may_save_to(&mut self, path: &Path) -> bool {
        let is_known = self.replaceable.replace(path.into()).is_some_and(|known| known == path);
        is_known || self.is_setup_file(path) || read_setup(saved_files(), path).is_err()
    }

    fn is_setup_file(&self, path: &Path) -> bool {
        self.setup_file().and_then(Source::file).is_some_and(|opened| FILES.canonical(opened) == FILES.canonical(path))
    }

    /// Call after any save. The changes that were remembered apart from the opened setup file are now in it, unless
    /// the save was a download, which leaves that file as it was.
    pub fn on_saved(&mut self, path: &Path) -> Result<()> {
        if self.is_setup_file(path)
            && saved_files().exists(path)
            && let Some(opened) = &self.origin.opened
            && let Some(old_slot) = self.origin.slot.take()
        {
            platform::delete_own(&old_slot)?;
            self.origin.stored = read_setup(FILES, path)?.1;
            self.origin.slot = self.store.slot(opened, Some(&self.origin.stored), 0);
        }
        Ok(())
    }

    /// Writes the setup if it has changed. After a failure it is not tried again, so that the error shows once.
    pub fn remember(&mut self, setup: Setup, level: &Source) -> Result<()> {
        let Some(slot) = self.origin.slot.take() else { return Ok(()) };
        if self.last_stored.as_ref() != Some(&setup) {
            // Another window on the same level may have written to the slot since.
            let in_slot = read_setup(FILES, &slot).map_or_else(|_| self.origin.stored.clone(), |(_, in_slot)| in_slot);
            let merged = self.last_stored.as_ref().map_or_else(|| setup.clone(), |base| setup.merged(base, in_slot));
            remember_setup(&slot, &merged, level)?;
            log::debug!("setup remembered, with {} goals and {} views", setup.goals.len(), setup.views.len());
            self.last_stored = Some(setup);
        }
        self.origin.slot = Some(slot);
        Ok(())
    }

    /// What to open again to be rid of the remembered setup.
    pub fn opened(&self) -> Option<&Source> {
        self.origin.opened.as_ref()
    }

    pub fn delete_remembered(&mut self) -> Result<()> {
        self.origin.slot.take().map_or(Ok(()), |slot| platform::delete_own(&slot))
    }
}
