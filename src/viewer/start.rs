//! How the viewer starts, and why it may stop by itself.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::document::LoadedLevel;
use super::tabs::learn::OpenLesson;
use crate::level::LevelRequest;
use crate::sim::Mode;
use crate::verify::PathOptions;

/// Applies the flags that only make sense once the level is open, such as the body's sizes.
pub type LaunchFlags = Arc<dyn Fn(&mut LoadedLevel) -> Result<()> + Send + Sync>;

pub enum Start {
    /// A level, or a recording, which brings its own body.
    Level(Box<LevelRequest>, Option<LaunchFlags>),
    /// A level, with a logged path in the inspector.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line names a path"))]
    Path { level: Box<LevelRequest>, flags: LaunchFlags, file: PathBuf, mode: Mode, options: PathOptions },
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line names a lesson"))]
    Lesson(OpenLesson),
}

/// Why the window closed before the user closed it.
pub enum Stop {
    /// The level that the viewer was started on cannot be opened.
    Level(anyhow::Error),
    /// There is no display, or no GPU that works.
    Machine(anyhow::Error),
}
