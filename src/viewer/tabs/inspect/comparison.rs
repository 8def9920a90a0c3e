//! A ghost's run beside the original's, over a paused history.

use anyhow::Result;

use crate::Progress;
use crate::inspect::body::{draw_body, draw_trail};
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::inspect::trace::Trace;
use crate::level::Level;
use crate::sim::State;
use crate::sim::checker::TickChecker;
use crate::sim::ghost::{Ghost, GhostSettings};
use crate::sim::history::History;
use crate::task::report_and_yield;
use crate::viewer::play::{LiveGhost, TRAIL_TICKS};

/// Two bodies have parted once they are this many radii apart.
const PARTED_RADII: f32 = 0.002;

/// Another engine's body may be this many of its skins further off, since it keeps one from a floor and a wall at once.
const ALLOWED_SKINS: f32 = 1.5;

pub struct Comparison {
    /// The tick at which the ghost sets out.
    pub first_tick: usize,
    /// The first tick after which the two bodies have parted.
    pub parts_at: Option<usize>,
    /// How many of the ghost's own ticks look wrong.
    pub marked: usize,
    /// The ghost's state after each tick from `first_tick` on.
    states: Vec<State>,
    /// From each of those states to the original's.
    distances: Vec<f32>,
    ghost: Ghost,
}

impl Comparison {
    pub async fn run(
        history: &History,
        first_tick: usize,
        level: &Level,
        settings: GhostSettings,
        progress: &Progress,
    ) -> Result<Self> {
        let ghost = Ghost::new(&history.sim_before(first_tick), level, settings, progress).await?;
        let ghosts_level = ghost.level.clone();
        let mut checker = TickChecker::new(&ghosts_level, false);
        let mut this = Self { first_tick, parts_at: None, marked: 0, states: Vec::new(), distances: Vec::new(), ghost };
        let skin = history.logged.as_ref().map_or(0.0, |logged| logged.skin);
        for tick in first_tick..history.len() {
            report_and_yield(progress, tick - first_tick, history.len() - first_tick).await;
            this.ghost.sim.tick_rate = history.rate_of(tick);
            let stats = checker.tick(&mut this.ghost.sim, &settings.input_for(&history.input(tick)));
            let state = this.ghost.sim.state.clone();
            let distance = state.position.distance(history.after(tick).position);
            if this.parts_at.is_none() && distance > PARTED_RADII * state.body.radius() + ALLOWED_SKINS * skin {
                this.parts_at = Some(tick);
            }
            this.marked += usize::from(stats.verdict.marks.any());
            this.states.push(state);
            this.distances.push(distance);
        }
        Ok(this)
    }

    /// The ghost's own tick run again, once it has set out.
    pub fn trace(&self, history: &History, tick: usize) -> Option<Trace> {
        let Ghost { sim, level, settings } = &self.ghost;
        let mut sim = sim.clone();
        sim.tick_rate = history.rate_of(tick);
        sim.state = match tick.checked_sub(self.first_tick)? {
            0 => settings.state_for(history.before(tick)),
            ticks => self.states[ticks - 1].clone(),
        };
        Some(Trace::of(sim, level, &settings.input_for(&history.input(tick))))
    }

    fn state(&self, tick: usize) -> Option<&State> {
        self.states.get(tick.checked_sub(self.first_tick)?)
    }

    pub fn distance(&self, tick: usize) -> Option<f32> {
        self.distances.get(tick.checked_sub(self.first_tick)?).copied()
    }

    /// `with_body` is false where the ghost's trace draws that.
    pub fn draw(&self, level: &Level, history: &History, tick: usize, with_body: bool, list: &mut DrawList) {
        let trail = (tick.saturating_sub(TRAIL_TICKS)..tick + TRAIL_TICKS)
            .filter_map(|tick| self.state(tick).map(|state| (history.input(tick).teleport.is_some(), state.clone())));
        draw_trail(level, trail, palette::GHOST, list);
        if let Some(state) = self.state(tick) {
            let up = level.frame.up.vector();
            if with_body {
                draw_body(level, state, palette::GHOST, list);
            }
            list.label(state.lower_center(up) - up * 1.6 * state.body.radius(), "ghost", palette::GHOST);
        }
    }

    /// A ghost that goes on from where this one is at `tick`. Before it has set out, that is where
    /// the original is.
    pub fn live_ghost(&self, history: &History, tick: usize) -> LiveGhost {
        let mut ghost = self.ghost.clone();
        ghost.sim.state = self.state(tick).cloned().unwrap_or(ghost.settings.state_for(history.after(tick)));
        LiveGhost::new(ghost, (tick + 1).saturating_sub(self.first_tick))
    }
}
