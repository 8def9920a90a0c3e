//! The folder that `check -o` writes its recordings into.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};

use super::output::print_message;
use crate::check::FindingKind;
use crate::files::{Disk, Files, write_atomically};
use crate::level::{Level, TreeChoice};
use crate::names::Named;
use crate::sim::history::History;
use crate::sim::recording::{Recording, check_recording_path, write_recording};
use crate::text::counted;

const EXTENSION: &str = ".run.json";

/// A recording that fails is printed and counted, so that it costs no report.
pub struct RecordingFolder<'a> {
    level: &'a Level,
    tree: TreeChoice,
    folder: &'a Path,
    /// Those that this run has written, or has been refused.
    tried: Mutex<Vec<PathBuf>>,
    failures: AtomicUsize,
}

impl<'a> RecordingFolder<'a> {
    pub fn create(folder: &'a Path, level: &'a Level, tree: TreeChoice) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        Ok(Self { level, tree, folder, tried: Mutex::default(), failures: 0.into() })
    }

    /// Returns the recording's path, if it was written.
    pub fn save(&self, name: &str, history: Option<History>) -> Option<String> {
        let path = self.folder.join(format!("{name}{EXTENSION}"));
        let written =
            history.with_context(|| format!("the walker does not bear out the way of {name}")).and_then(|history| {
                self.tried.lock().expect("no thread panics with it").push(path.clone());
                check_recording_path(&Disk, &path)?;
                write_atomically(&path, |out| write_recording(&history, self.level, self.tree, &Disk, &path, out))
            });
        self.count_failure(written).then(|| path.display().to_string())
    }

    /// Deletes this level's recordings of earlier runs. It fails if one could not be, or if one of this run was not written.
    pub fn finish(&self) -> Result<()> {
        let tried = self.tried.lock().expect("no thread panics with it");
        for path in Disk.list(self.folder) {
            let is_ours = path.file_name().and_then(|name| name.to_str()).is_some_and(is_named_by_a_check);
            // Whatever else has such a name is the user's.
            if is_ours && !tried.contains(&path) && self.is_outdated(&path) {
                let context = || format!("cannot delete {}, which is from an earlier run", path.display());
                self.count_failure(delete(&path).with_context(context));
            }
        }
        let count = self.failures.load(Ordering::Relaxed);
        ensure!(count == 0, "{} could not be written or deleted", counted(count, "recording"));
        Ok(())
    }

    /// Whether it is a recording of this level, or of one that has been renamed or deleted.
    fn is_outdated(&self, path: &Path) -> bool {
        let Ok(recording) = Recording::read(&Disk, path) else { return false };
        let source = recording.request(&Disk, path).source;
        source.absolute_name(&Disk) == self.level.source.absolute_name(&Disk)
            || Recording::check_level_is_there(&Disk, &source).is_err()
    }

    /// Returns whether it went well.
    fn count_failure(&self, result: Result<()>) -> bool {
        if let Err(error) = &result {
            print_message("error", &format!("{error:#}"));
            self.failures.fetch_add(1, Ordering::Relaxed);
        }
        result.is_ok()
    }
}

fn delete(path: &Path) -> Result<()> {
    ensure!(!std::fs::metadata(path)?.permissions().readonly(), "it is read-only");
    Ok(std::fs::remove_file(path)?)
}

/// As `near-miss-2.run.json` and `goal-1-back.run.json` are.
fn is_named_by_a_check(name: &str) -> bool {
    let Some(stem) = name.strip_suffix(EXTENSION) else { return false };
    let subjects = FindingKind::all().map(|kind| (kind.name(), ""));
    let mut patterns =
        subjects.chain([("goal", ""), ("goal", "-back"), ("exit", ""), ("exit", "-closest"), ("gained", "")]);
    patterns.any(|(subject, suffix)| {
        let number = stem.strip_prefix(subject).and_then(|rest| rest.strip_prefix('-')?.strip_suffix(suffix));
        number.is_some_and(|number| number.parse::<u32>().is_ok_and(|parsed| parsed.to_string() == number))
    })
}
