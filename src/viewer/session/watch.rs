//! Noticing that the open level's files have changed.
//!
//! It polls, which works alike on every platform and network drive, and however an exporter
//! replaces the file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use crate::level::{Format, Level, Source, identify_file};

/// More files than this would make polling slow. The level's own comes first.
const MOST_FILES: usize = 100;

/// Polls in a row that must see no further change before a file is taken to be written.
const QUIET_POLLS: u32 = 2;

/// `None` for a file that is not there.
type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

#[derive(Clone, Debug, Default)]
pub struct Watch {
    files: Vec<PathBuf>,
    /// As they were when they were read.
    read: Vec<Stamp>,
    /// As they were at the last poll.
    seen: Vec<Stamp>,
    quiet_polls: u32,
    is_text_with_last_line_end: bool,
}

impl Watch {
    /// Start this before the file is read, so that a change meanwhile is noticed.
    pub fn start(source: &Source) -> Self {
        let Source::File(path) = source else { return Self::default() };
        let is_text_with_last_line_end =
            identify_file(path).is_ok_and(|format| format == Format::Obj) && ends_a_line(path);
        Self { files: vec![path.clone()], read: vec![stamp(path)], is_text_with_last_line_end, ..Self::default() }
    }

    pub fn add_files_of(&mut self, level: &Level) {
        for path in level.mesh.files().take(MOST_FILES) {
            self.files.push(path.clone());
            self.read.push(stamp(path));
        }
    }

    /// True once for each change, when it has settled.
    pub fn poll(&mut self) -> bool {
        let now: Vec<Stamp> = self.files.iter().map(|path| stamp(path)).collect();
        self.quiet_polls = if now == self.seen { self.quiet_polls.saturating_add(1) } else { 0 };
        self.seen = now;
        let is_due = self.seen != self.read && self.quiet_polls >= QUIET_POLLS && self.seen[0].is_some();
        if is_due {
            self.read.clone_from(&self.seen);
        }
        is_due
    }

    /// Half an OBJ file can be a valid one. But an exporter that ended its last line before will again.
    pub fn check_is_whole(&self) -> Result<()> {
        if let Some(path) = self.files.first().filter(|_| self.is_text_with_last_line_end) {
            ensure!(ends_a_line(path), "{}: it ends in the middle of a line, so it seems half written", path.display());
        }
        Ok(())
    }
}

fn ends_a_line(path: &Path) -> bool {
    let mut last = [0];
    let read =
        File::open(path).and_then(|mut file| file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)));
    read.is_ok() && last == *b"\n"
}
