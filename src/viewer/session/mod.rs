//! What the window shows, with no window: the level, the player and the user's choices.

mod apply;
mod body;
mod coloring;
mod comparison;
mod dialog;
mod jobs;
mod learn;
mod prepared;
mod rewind;
mod scene;
mod study;
#[cfg(test)]
mod tests;
mod view;
mod watch;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use learn::{MOST_DOT_NODES, MOST_TRIAL_TRIANGLES, StudyCommand};
pub use prepared::Prepared;
pub use rewind::{Rewind, RewindCommand, RewindOptions};
pub use study::{Study, StudyOptions};
pub use view::View;

use self::comparison::Follower;
use self::jobs::Jobs;
use self::watch::Watch;
use super::command::Activity;
use super::controls::Steering;
use super::orbit::Orbit;
use super::player::Player;
use super::render::{Coat, Scenery};
use super::settings::Settings;
use crate::inspect::coloring::{Coloring, Painting};
use crate::inspect::pick::Pick;
use crate::level::{Level, Pose, Request};
use crate::sim::history::History;
use crate::sim::{Mode, Setup, State, TICK_RATE};
use crate::{BuildOptions, Stats};

/// A message for the user. An error stays until it is dismissed.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub seconds_left: f32,
}

/// What is shown, of the things that are not remembered between runs.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub panels: bool,
    pub help: bool,
    pub third_person: bool,
    pub wireframe: bool,
}

pub struct Session {
    pub level: Level,
    pub player: Player,
    pub history: History,
    pub view: View,
    /// The lesson whose scene the level is.
    lesson: Option<usize>,
    pub follower: Option<Follower>,
    pub settings: Settings,
    pub shown: Shown,
    /// Under the crosshair or the cursor.
    pub pick: Option<Pick>,
    /// The newest last.
    pub pins: Vec<Pick>,
    /// The tree before the last rebuild.
    pub previous_tree: Option<(BuildOptions, Stats)>,
    /// The names of the objects and materials that are not drawn.
    pub hidden: BTreeSet<String>,
    /// Those that the mesh has, without the default one.
    pub material_names: Vec<String>,
    /// The mesh's and the scenery's.
    pub warnings: Vec<String>,
    pub coloring: Coloring,
    pub painting: Arc<Painting>,
    /// Whether the next frame is to be saved as a picture.
    pub wants_screenshot: bool,
    pub jobs: Jobs,
    pub notice: Option<Notice>,
    /// Scenery that the renderer is yet to take.
    pub new_scenery: Option<Scenery>,
    /// Whether the player has moved yet, and so needs no more hints.
    pub has_steered: bool,
    /// How long a frame takes, averaged over the last few.
    pub frame_time: Option<Duration>,
    /// What the user has said about this level, to say again when it is reloaded.
    request: Request,
    watch: Watch,
    spawn: Pose,
    /// The bodies as the user last sized them.
    sphere: Setup,
    walker: Setup,
    /// How far the clock is into the next tick, from 0 to 1.
    tick_share: f32,
    coat: Coat,
}

impl Session {
    pub fn new(Prepared { level, spawn, scenery, watch, .. }: Prepared, settings: Settings) -> Self {
        let sphere = Setup::new(Mode::Fly, &level.frame);
        let mut session = Self {
            request: Request::new(level.source.clone()),
            player: Player::new(State::at(spawn.eye, sphere)),
            sphere,
            walker: Setup::new(Mode::Walk, &level.frame),
            tick_share: 0.0,
            coloring: Coloring::None,
            painting: Arc::default(),
            level,
            history: History::new(State::at(spawn.eye, sphere), TICK_RATE),
            view: View::Walk,
            lesson: None,
            wants_screenshot: false,
            follower: None,
            settings,
            shown: Shown { panels: true, help: false, third_person: false, wireframe: false },
            pick: None,
            pins: Vec::new(),
            previous_tree: None,
            hidden: BTreeSet::new(),
            material_names: Vec::new(),
            warnings: Vec::new(),
            jobs: Jobs::default(),
            watch,
            notice: None,
            new_scenery: None,
            has_steered: false,
            frame_time: None,
            spawn,
            coat: Coat::default(),
        };
        session.player.face(&session.level, spawn.forward);
        session.set_scenery(scenery);
        session
    }

    fn set_scenery(&mut self, scenery: Scenery) {
        let mesh = &self.level.mesh;
        self.material_names =
            mesh.materials.iter().map(|material| material.name.clone()).filter(|name| !name.is_empty()).collect();
        self.warnings = [mesh.warnings.as_slice(), &scenery.warnings].concat();
        (self.new_scenery, self.coat) = (Some(scenery), Coat::default());
    }

    pub fn activity(&self) -> Activity {
        self.view.activity()
    }

    /// The orbit camera, if that is the one in use.
    pub fn orbit(&mut self) -> Option<&mut Orbit> {
        match &mut self.view {
            View::Walk => None,
            View::Inspect(rewind) => Some(&mut rewind.orbit),
            View::Learn(study, _) => (!study.options.is_first_person).then_some(&mut study.orbit),
        }
    }

    /// False while the first level is on its way.
    pub fn has_level(&self) -> bool {
        !self.level.mesh.faces.is_empty()
    }

    /// Whether the next frame would differ even if the user did nothing.
    pub fn is_busy(&self) -> bool {
        let has_fading_notice = self.notice.as_ref().is_some_and(|notice| !notice.is_error);
        self.jobs.are_busy()
            || self.view.study().is_some_and(Study::is_busy)
            || has_fading_notice
            || self.view.rewind().map_or(!self.player.is_at_rest(), Rewind::is_busy)
    }

    /// Returns whether the steering was used.
    pub fn advance(&mut self, steering: Steering, seconds: f32) -> bool {
        self.has_steered |= steering.way != glam::Vec3::ZERO;
        self.notice.take_if(|notice| {
            notice.seconds_left -= seconds;
            notice.seconds_left < 0.0
        });
        // Under an orbit camera, the keys go by the way that it faces.
        if let Some(study) = self.view.study().filter(|study| !study.options.is_first_person) {
            (self.player.yaw, self.player.pitch) = (study.orbit.yaw, 0.0);
        }
        match self.view.rewind_mut() {
            Some(rewind) => rewind.advance(&self.level, seconds),
            None => return self.run_ticks(steering, seconds),
        }
        true
    }

    /// Shows a message for a few seconds, unless an error is waiting to be read.
    pub fn say(&mut self, text: impl Into<String>) {
        if self.notice.as_ref().is_none_or(|notice| !notice.is_error) {
            let text = crate::text::printable(&text.into());
            self.notice = Some(Notice { seconds_left: 2.0 + text.len() as f32 / 20.0, text, is_error: false });
        }
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        let text = crate::text::printable(&format!("{error:#}"));
        log::warn!("{text}");
        self.notice = Some(Notice { text, is_error: true, seconds_left: f32::INFINITY });
    }
}
