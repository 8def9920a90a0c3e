//! A browser hands over a copy of a file, so no change of the file is ever seen.

use anyhow::Result;

use crate::level::{Level, Source};

#[derive(Clone, Debug, Default)]
pub struct FileWatch {}

impl FileWatch {
    pub fn start(_: &Source) -> Self {
        Self {}
    }

    pub fn add_files_of(&mut self, _: &Level) {}

    pub fn poll(&mut self) -> bool {
        false
    }

    pub fn check_is_whole(&self) -> Result<()> {
        Ok(())
    }
}
