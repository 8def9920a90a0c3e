//! A logged path that is open in the inspector: reading it, and judging it again when its settings change.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use crate::formats::path::{PathLog, read_path};
use crate::level::Level;
use crate::sim::checker::TickStats;
use crate::sim::history::{History, MAX_TICKS};
use crate::task::TaskProgress;
use crate::verify::{Advice, PathSettings, advise, history_of};
use crate::viewer::platform::{FILES, Job};

#[derive(Clone)]
pub struct OpenPath {
    pub file: PathBuf,
    pub settings: PathSettings,
    pub advice: Option<Advice>,
    pub caveats: Vec<&'static str>,
    log: Arc<PathLog>,
}

pub struct JudgedPath {
    pub path: OpenPath,
    pub history: History,
    pub stats: Vec<TickStats>,
}

impl OpenPath {
    pub fn start_reading(file: PathBuf, settings: PathSettings, level: &Level) -> Job<JudgedPath> {
        let level = level.clone();
        Job::start(async move |progress| {
            let log = read_path(FILES, &file, MAX_TICKS, &progress.begin("reading the path")).await;
            let log = Arc::new(log.with_context(|| file.display().to_string())?);
            Ok(Self { file, settings, advice: None, caveats: log.caveats().collect(), log }
                .judge(level, progress)
                .await)
        })
    }

    pub fn start_judging(&self, level: &Level) -> Job<JudgedPath> {
        let (path, level) = (self.clone(), level.clone());
        Job::start(async move |progress| Ok(path.judge(level, progress).await))
    }

    /// Whether both come from one reading of a file.
    pub fn is_same_log(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.log, &other.log)
    }

    async fn judge(self, level: Level, progress: &TaskProgress) -> JudgedPath {
        let (history, stats) =
            history_of(&level, &self.log.samples, self.settings, &progress.begin("judging the path")).await;
        let advice = advise(&level, &self.log.samples, self.settings).await;
        JudgedPath { path: Self { advice, ..self }, history, stats }
    }
}
