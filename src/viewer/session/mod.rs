//! What the window shows, with no window: the level, the player and the user's choices.

mod apply;
mod jobs;
mod scene;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use jobs::Prepared;

use super::controls::Steering;
use super::job::Job;
use super::player::Player;
use super::render::Scenery;
use super::settings::Settings;
use crate::inspect::draw::Tint;
use crate::inspect::pick::Pick;
use crate::level::{Level, Pose};
use crate::sim::Setup;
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
    pub settings: Settings,
    pub shown: Shown,
    /// Under the crosshair or the cursor.
    pub pick: Option<Pick>,
    /// The newest last.
    pub pins: Vec<Pick>,
    /// The tree before the last rebuild.
    pub previous_tree: Option<(BuildOptions, Stats)>,
    pub load: Option<Job<Prepared>>,
    pub rebuild: Option<Job<Level>>,
    pub notice: Option<Notice>,
    /// Scenery that the renderer is yet to take.
    pub new_scenery: Option<Scenery>,
    /// Whether the player has moved yet, and so needs no more hints.
    pub has_steered: bool,
    /// From one frame to the next, averaged over the last few.
    pub frame_time: Duration,
    spawn: Pose,
    tints: Arc<[Tint]>,
}

impl Session {
    pub fn new(Prepared { level, spawn, scenery }: Prepared, settings: Settings) -> Self {
        Self {
            player: Player::new(&level, spawn, Setup::new(&level.frame)),
            level,
            settings,
            shown: Shown { panels: true, help: false, third_person: false, wireframe: false },
            pick: None,
            pins: Vec::new(),
            previous_tree: None,
            load: None,
            rebuild: None,
            notice: None,
            new_scenery: Some(scenery),
            has_steered: false,
            frame_time: Duration::ZERO,
            spawn,
            tints: Arc::default(),
        }
    }

    /// False while the first level is on its way.
    pub fn has_level(&self) -> bool {
        !self.level.mesh.faces.is_empty()
    }

    /// Whether the next frame would differ even if the user did nothing.
    pub fn is_busy(&self) -> bool {
        let has_fading_notice = self.notice.as_ref().is_some_and(|notice| !notice.is_error);
        self.load.is_some() || self.rebuild.is_some() || has_fading_notice || !self.player.is_at_rest()
    }

    pub fn advance(&mut self, steering: Steering, seconds: f32) {
        self.has_steered |= steering.way != glam::Vec3::ZERO;
        self.player.advance(&self.level, steering, seconds);
        self.notice.take_if(|notice| {
            notice.seconds_left -= seconds;
            notice.seconds_left < 0.0
        });
    }

    /// Shows a message for a few seconds, unless an error is waiting to be read.
    pub fn say(&mut self, text: impl Into<String>) {
        if self.notice.as_ref().is_none_or(|notice| !notice.is_error) {
            let text = text.into();
            self.notice = Some(Notice { seconds_left: 2.0 + text.len() as f32 / 20.0, text, is_error: false });
        }
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        let text = crate::text::printable(&format!("{error:#}"));
        log::warn!("{text}");
        self.notice = Some(Notice { text, is_error: true, seconds_left: f32::INFINITY });
    }
}
