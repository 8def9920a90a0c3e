//! Open a level as the program does, walk it and check it, from a game's own tests. It needs the feature `cli`.
//!
//! ```no_run
//! use bspwalk::playtest::Level;
//!
//! let level = Level::open("causeway")?;
//! let report = level.check()?;
//! assert_eq!(report.failures, [""; 0]);
//! assert!(report.exits[0].steps.iter().any(|step| step == "take \"gold key\""));
//! # Ok::<(), bspwalk::playtest::Error>(())
//! ```
//!
//! Positions and lengths are in the file's own axes and units.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use crate::check::{CheckSettings, Monitor, check_level, spots_of};
pub use crate::check::{FindingKind, Travel};
use crate::entity::RoleKind;
use crate::files::Disk;
use crate::level::{LevelRequest, Source, find_spawn, open_level, starts_of_a_check};
use crate::report::{CheckedLevel, Content};
use crate::setup::{Setup, resolve_setup};
use crate::sim::{Bodies, SPEED, WalkerConfig};
use crate::task::{TaskProgress, run_to_end};
use crate::{Collider, Isometry, WalkerSize, World};

/// Why a level cannot be opened or checked. The message is for people.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// An open level, with the player, the goals and the accepted findings of its setup.
#[derive(Clone)]
pub struct Level {
    level: crate::level::Level,
    setup: Setup,
    bodies: Bodies,
}

/// What `bspwalk check` would say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Why the level fails, as in "2 traps". It passes if there is nothing here.
    pub failures: Vec<String>,
    /// What casts doubt on the verdict, such as a guessed unit or a class of a map that is not understood.
    pub warnings: Vec<String>,
    /// By kind, and then the largest first.
    pub findings: Vec<Finding>,
    /// In the level's order.
    pub exits: Vec<Exit>,
    /// Those of the setup, and then those of roles.
    pub goals: Vec<Goal>,
}

/// What a designer must know about one spot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// Of the feet.
    pub position: Vec3,
    /// One or two sentences.
    pub summary: String,
    /// Whether the setup accepts it.
    pub is_accepted: bool,
}

/// A way out of the level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exit {
    /// Its object's or its entity's.
    pub name: String,
    /// Whether the walker has played the level to it.
    pub is_reached: bool,
    /// What must be done, in order.
    pub steps: Vec<String>,
    /// How long that takes, or what is missing.
    pub summary: String,
}

/// A place that must be reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Goal {
    /// `None` for a point.
    pub name: Option<String>,
    /// The least that it takes to get there. `None` if it is not reached.
    pub needs: Option<Travel>,
}

impl Level {
    /// Opens a level's file, a setup or a built-in scene.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let request = LevelRequest::new(Source::named(&Disk, path.as_ref(), Path::new("")));
        let (request, setup) = resolve_setup(request, &Disk).map_err(Error)?;
        let setup = setup.unwrap_or_default();
        let level = run_to_end(open_level(&setup.fill(request), &Disk, &TaskProgress::default())).map_err(Error)?;
        Ok(Self { bodies: setup.bodies(&level).map_err(Error)?, level, setup })
    }

    /// The same level for another player, who runs at `speed` units a second.
    pub fn with_player(mut self, size: WalkerSize, speed: f32) -> Result<Self, Error> {
        self.bodies.walker = WalkerConfig::new(size).map_err(|error| Error(error.into()))?;
        self.bodies.speed = self.level.frame.metres(speed);
        match SPEED.contains(&self.bodies.speed) {
            true => Ok(self),
            false => Err(Error(anyhow::anyhow!("the speed must be from {} to {} m/s", SPEED.start(), SPEED.end()))),
        }
    }

    /// The size of the level's player.
    pub fn walker_size(&self) -> WalkerSize {
        self.bodies.walker.size()
    }

    /// One of the axes.
    pub fn up(&self) -> Vec3 {
        self.level.frame.up.vector()
    }

    /// Where the player's feet come to rest at the first start.
    pub fn start(&self) -> Result<Vec3, Error> {
        Ok(self.in_file(self.settings()?.first_start()))
    }

    /// All that is solid, with each door and lift as a collider of its own, where it starts.
    pub fn world(&self) -> World {
        let (level, state, mut world) = (&self.level, self.level.first_state(), World::new());
        let in_file = |pose: Isometry| Isometry { translation: self.in_file(pose.translation), ..pose };
        world.add(Collider::new(Arc::clone(&level.still_tree)).with_pose(in_file(Isometry::IDENTITY)));
        for (id, mover) in level.movers() {
            if let Some(pose) = level.entities[id as usize].pose(id, &state) {
                world.add(mover.collider.clone().with_pose(in_file(pose)));
            }
        }
        world
    }

    /// Runs a whole check, on every core.
    pub fn check(&self) -> Result<Report, Error> {
        let (level, mut settings) = (&self.level, self.settings()?);
        settings.forbidden = spots_of(level, &self.setup.forbidden, RoleKind::Forbidden).map_err(Error)?;
        let spots = spots_of(level, &self.setup.goals, RoleKind::Goal).map_err(Error)?;
        let report = run_to_end(check_level(level, settings, &TaskProgress::default(), &Monitor::default()));
        let accepted = &self.setup.accepted;
        let checked = CheckedLevel { level, report: &report, goals: &spots, accepted, allowed: &[], changes: None };
        let Content { failures, warnings, findings, exits, goals, .. } = run_to_end(Content::of(checked, None));

        let findings = findings.into_iter().map(|entry| Finding {
            kind: entry.kind.0,
            position: entry.position.as_vec3(),
            summary: entry.summary,
            is_accepted: entry.accepted,
        });
        let exits = exits.into_iter().map(|entry| Exit {
            name: entry.name,
            is_reached: entry.reached,
            steps: entry.steps.into_iter().map(|step| step.text).collect(),
            summary: entry.summary,
        });
        let goals = goals.into_iter().map(|entry| Goal { name: entry.name, needs: entry.needs });
        Ok(Report { failures, warnings, findings: findings.collect(), exits: exits.collect(), goals: goals.collect() })
    }

    fn settings(&self) -> Result<CheckSettings, Error> {
        let starts = starts_of_a_check(&self.level, || find_spawn(&self.level).eye).map_err(Error)?;
        CheckSettings::new(&self.level, &starts, self.bodies.walker, self.bodies.speed).map_err(Error)
    }

    fn in_file(&self, point: Vec3) -> Vec3 {
        self.level.frame.in_file(point).as_vec3()
    }
}
