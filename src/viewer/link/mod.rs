//! Links: what is open, as text that follows the `#` of the page's address. `docs/browser.md` lists the fields.
//!
//! People keep links, so a field never changes its meaning.

mod open;
#[cfg(test)]
mod tests;
mod text;
mod write;

use std::path::PathBuf;

use glam::DVec3;

pub use text::as_link;
pub use write::link_to;

use super::tab_id::TabId;
use super::tabs::learn::LearnProgress;
use crate::level::{BuiltIn, TreeChoice};
use crate::mesh::{FloorPlan, Up};
use crate::sim::Mode;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub scene: Option<&'static BuiltIn>,
    /// The address of a level, a setup, a recording or a file of lessons.
    pub file: Option<String>,
    /// The level to open, if `file` is an archive.
    pub entry: Option<PathBuf>,
    /// Counted from 1, among the lessons of `file`, or else the built-in ones.
    pub lesson: Option<usize>,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    pub tree: TreeChoice,
    /// They replace those of the scene, which is the sandbox unless the link names another.
    pub walls: Option<FloorPlan>,
    pub progress: LearnProgress,
    pub view: LinkedView,
}

/// Where the user is, and in which tab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkedView {
    pub tab: Option<TabId>,
    pub mode: Option<Mode>,
    /// One of the setup's named views.
    pub name: Option<String>,
    pub eye: Option<DVec3>,
    pub look_at: Option<DVec3>,
}
