//! Keeps the open level's setup remembered as it changes, and the list of recent levels up to date.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::notices::Notices;
use super::platform::{self, FILES};
use super::setup_store::{SetupOrigin, SetupStore, remember_setup};
use crate::level::Source;
use crate::setup::{Setup, read_setup};

pub struct SetupMemory {
    store: SetupStore,
    recent_levels: Vec<PathBuf>,
    origin: SetupOrigin,
    /// The setup that needs no remembering, since the slot or the setup file has it.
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

    /// The level or the setup file that the open level's setup is remembered for.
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

    /// False the first time that a save would replace a setup which the user may never have seen.
    pub fn may_save_to(&mut self, path: &Path) -> bool {
        let is_known = self.replaceable.replace(path.into()).is_some_and(|known| known == path);
        is_known || self.is_setup_file(path) || read_setup(FILES, path).is_err()
    }

    fn is_setup_file(&self, path: &Path) -> bool {
        self.setup_file().and_then(Source::file).is_some_and(|opened| FILES.canonical(opened) == FILES.canonical(path))
    }

    /// Call after any save. The changes that were remembered apart from the opened setup file are now in it.
    pub fn on_saved(&mut self, path: &Path) -> Result<()> {
        if self.is_setup_file(path)
            && let Some(opened) = &self.origin.opened
            && let Some(old_slot) = self.origin.slot.take()
        {
            platform::delete_own(&old_slot)?;
            self.origin.slot = self.store.slot(opened, Some(&read_setup(FILES, path)?.1));
        }
        Ok(())
    }

    /// Writes the setup if it has changed. After a failure it is not tried again, so that the error shows once.
    pub fn remember(&mut self, setup: Setup, level: &Source) -> Result<()> {
        let Some(slot) = self.origin.slot.take() else { return Ok(()) };
        if self.last_stored.as_ref() != Some(&setup) {
            // Another window on the same level may have written to the slot since.
            let merged = match (&self.last_stored, read_setup(FILES, &slot)) {
                (Some(last_stored), Ok((_, in_slot))) => setup.merged(last_stored, in_slot),
                _ => setup.clone(),
            };
            remember_setup(&slot, &merged, level)?;
            log::debug!("setup remembered, with {} goals and {} views", setup.goals.len(), setup.views.len());
            self.last_stored = Some(setup);
        }
        self.origin.slot = Some(slot);
        Ok(())
    }

    /// Deletes the remembered setup. Returns what to open again to be rid of it.
    pub fn forget(&mut self) -> Result<Option<Source>> {
        let Some(slot) = self.origin.slot.take() else { return Ok(None) };
        platform::delete_own(&slot)?;
        Ok(self.origin.opened.clone())
    }
}
