//! A logged path that is open in the inspector: reading it, and judging it again when its settings change.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::formats::path::{PathLog, read_path};
use crate::level::Level;
use crate::sim::checker::TickStats;
use crate::sim::history::{History, MAX_TICKS};
use crate::sim::{Bodies, Mode, SphereConfig};
use crate::task::TaskProgress;
use crate::verify::{Advice, PathSettings, advise, history_of, remark_on_rounding, without_platforms};
use crate::viewer::platform::{FILES, Job};

#[derive(Clone)]
pub struct OpenPath {
    pub file: PathBuf,
    pub settings: PathSettings,
    pub advice: Option<Advice>,
    pub remarks: Vec<String>,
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
            Self { file, settings, advice: None, remarks: Vec::new(), log }.judge(level, progress).await
        })
    }

    pub fn start_judging(&self, level: &Level) -> Job<JudgedPath> {
        let (path, level) = (self.clone(), level.clone());
        Job::start(async move |progress| path.judge(level, progress).await)
    }

    /// Whether both come from one reading of a file.
    pub fn is_same_log(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.log, &other.log)
    }

    async fn judge(self, level: Level, progress: &TaskProgress) -> Result<JudgedPath> {
        let (level, left_out) = without_platforms(&level, &self.log.platforms).await?;
        let rounding = remark_on_rounding(&level, &self.log.samples, self.settings);
        let remarks = self.log.remarks().into_iter().chain(rounding).chain(left_out).collect();
        let (history, stats) =
            history_of(&level, &self.log.samples, self.settings, &progress.begin("judging the path")).await;
        let advice = advise(&level, &self.log.samples, self.settings).await;
        Ok(JudgedPath { path: Self { advice, remarks, ..self }, history, stats })
    }
}

/// The bodies that `verify` would take. The window starts with a smaller sphere in a user's level, to get through its doors.
pub fn bodies_of_a_log(own: Bodies, mode: Option<Mode>, level: &Level) -> Bodies {
    let is_unchanged = (own.sphere.radius() / Bodies::first_in(level).sphere.radius() - 1.0).abs() < 1e-4;
    let sphere = if is_unchanged { SphereConfig::default_for(&level.frame) } else { own.sphere };
    Bodies { mode: mode.unwrap_or(Mode::Walk), sphere, ..own }
}
