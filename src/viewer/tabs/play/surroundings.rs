//! What is worked out about the player's surroundings as they move: what holds them up, and the plan's walls.

use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use crate::geom::Plane;
use crate::inspect::held_up::why_held_up;
use crate::inspect::slice::SliceLines;
use crate::level::Level;
use crate::sim::State;
use crate::viewer::latest::Latest;
use crate::viewer::play::Player;

/// The reason is worked out again once the direction's cosine with the last one is under this.
const SAME_DIRECTION: f32 = 0.98;

/// The plan is cut again once the body is this many metres higher or lower, or this many away.
const PLAN_CLIMB: f32 = 0.2;
const PLAN_TRAVEL: f32 = 10.0;

#[derive(Default)]
pub struct Surroundings {
    /// The state and the direction that `reason` was asked for.
    held_up: Option<(State, Vec3)>,
    reason: Latest<Option<String>>,
    pub shows_plan: bool,
    /// The point that `walls` were cut through.
    cut_at: Option<Vec3>,
    pub walls: Latest<SliceLines>,
}

impl Surroundings {
    /// It stays until the body has moved on, so that it can be read with no key held.
    pub fn why_held_up(&self) -> Option<&str> {
        self.reason.get().as_deref().filter(|_| self.held_up.is_some() && !self.reason.is_busy())
    }

    pub fn update(&mut self, level: &Level, player: &Player) {
        self.update_reason(level, player);
        if self.shows_plan {
            self.update_walls(level, &player.sim.state);
        }
    }

    fn update_reason(&mut self, level: &Level, player: &Player) {
        let state = player.sim.state.clone();
        self.held_up.take_if(|(then, _)| {
            then.position.distance(state.position) > 0.25 * state.body.radius()
                || (then.body, then.crouched) != (state.body, state.crouched)
        });
        if let Some(direction) = player.velocity().try_normalize()
            && player.is_held_up()
            && self.held_up.clone().is_none_or(|(_, then)| then.dot(direction) < SAME_DIRECTION)
        {
            self.held_up = Some((state.clone(), direction));
            let level = level.clone();
            self.reason.request_in_background(move || why_held_up(&level, state, direction));
        }
    }

    fn update_walls(&mut self, level: &Level, state: &State) {
        let (frame, up) = (level.frame, level.frame.up.vector());
        let middle = state.lower_center(up).midpoint(state.upper_center(up));
        let is_near = |cut_at: Vec3| {
            (cut_at - middle).dot(up).abs() < frame.units(PLAN_CLIMB)
                && cut_at.distance(middle) < frame.units(PLAN_TRAVEL)
        };
        if !self.cut_at.is_some_and(is_near) {
            self.cut_at = Some(middle);
            self.walls.request_slice(level, Plane::through(middle, up), middle);
        }
    }

    pub fn on_level_change(&mut self) {
        *self = Self { shows_plan: self.shows_plan, ..Self::default() };
    }

    pub fn poll_jobs(&mut self, timeout: Duration) -> Result<()> {
        self.reason.poll(timeout)?;
        self.walls.poll(timeout)
    }

    pub fn is_busy(&self) -> bool {
        self.reason.is_busy() || self.walls.is_busy() || (self.shows_plan && self.cut_at.is_none())
    }
}
