//! Loading and rebuilding in the background. The open level stays until the new one is whole.

use std::time::Duration;

use anyhow::Result;

use super::Session;
use crate::BuildOptions;
use crate::inspect::pick::Pick;
use crate::level::{Level, Pose, Request};
use crate::viewer::job::Job;
use crate::viewer::render::Scenery;

/// A level with all the slow work done that showing it takes.
pub struct Prepared {
    pub level: Level,
    pub spawn: Pose,
    pub scenery: Scenery,
}

impl Prepared {
    pub fn new(level: Level) -> Self {
        Self { spawn: level.spawn(), scenery: Scenery::new(&level.mesh), level }
    }
}

impl Session {
    pub fn start_load(&mut self, request: Request) {
        self.load = Some(Job::start(move |loading| Ok(Prepared::new(request.open(loading)?))));
    }

    pub(super) fn start_rebuild(&mut self, options: BuildOptions) {
        let level = self.level.clone();
        self.rebuild = Some(Job::start(move |loading| Ok(level.rebuilt(options, &loading.building)?)));
    }

    /// Takes in the jobs that end within `patience`. Fails with the reason if one of them did.
    pub fn finish_jobs(&mut self, patience: Duration) -> Result<()> {
        if let Some(loaded) = Job::finish(&mut self.load, patience) {
            *self = Self { shown: self.shown, has_steered: self.has_steered, ..Self::new(loaded?, self.settings) };
            self.log_tree();
        }
        if let Some(rebuilt) = Job::finish(&mut self.rebuild, patience) {
            let old = std::mem::replace(&mut self.level, rebuilt?);
            self.previous_tree = Some((old.tree.options(), old.stats));
            for pick in self.pins.iter_mut().chain(&mut self.pick) {
                *pick = Pick::cast(&self.level, pick.from, pick.direction);
            }
            self.log_tree();
        }
        Ok(())
    }

    fn log_tree(&self) {
        let (options, stats) = (self.level.tree.options(), self.level.stats);
        log::debug!("tree of {} nodes at weights {}:{}", stats.nodes, options.cut_weight, options.unbalance_weight);
    }
}
