//! A ghost beside the original: over a paused history, or following live.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::rewind::TRAIL;
use crate::Progress;
use crate::inspect::body::{draw_body, draw_trail};
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::inspect::vitals::Examiner;
use crate::level::Level;
use crate::sim::ghost::{Ghost, Variant};
use crate::sim::history::History;
use crate::sim::{Input, Sim, State};

/// Two bodies have parted once they are this many radii apart.
const PARTED: f32 = 0.002;

pub struct Comparison {
    /// The tick at which the ghost sets out. The lists start there.
    pub first: usize,
    pub distances: Vec<f32>,
    pub parts_at: Option<usize>,
    /// How many of the ghost's own ticks look wrong.
    pub marked: usize,
    states: Vec<State>,
    ghost: Ghost,
}

impl Comparison {
    /// `sim` is about to run the tick `first`.
    pub fn run(
        history: &History,
        first: usize,
        sim: &Sim,
        level: &Level,
        variant: Variant,
        progress: &Progress,
    ) -> Result<Self> {
        let mut ghost = Ghost::new(sim, level, variant, progress)?;
        let ghosts_level = ghost.level.clone();
        let (mut examiner, mut states, mut marked) = (Examiner::new(&ghosts_level, false), Vec::new(), 0);
        for input in history.inputs().skip(first) {
            ensure!(!progress.is_cancelled(), "cancelled");
            let input = ghost.its_own(&input);
            marked += usize::from(examiner.tick(&mut ghost.sim, &input).marks.any());
            states.push(ghost.sim.state);
        }
        let pairs = || states.iter().zip(history.states().skip(first));
        let distances: Vec<f32> = pairs().map(|(ghost, original)| ghost.position.distance(original.position)).collect();
        let parts_at =
            distances.iter().zip(&states).position(|(distance, state)| *distance > PARTED * state.setup.size.radius);
        Ok(Self { first, distances, parts_at: parts_at.map(|ticks| first + ticks), marked, states, ghost })
    }

    fn state(&self, tick: usize) -> Option<&State> {
        self.states.get(tick.checked_sub(self.first)?)
    }

    pub fn distance(&self, tick: usize) -> Option<f32> {
        self.distances.get(tick.checked_sub(self.first)?).copied()
    }

    pub fn draw(&self, level: &Level, history: &History, tick: usize, list: &mut DrawList) {
        let near = (tick.saturating_sub(TRAIL)..tick + TRAIL)
            .filter_map(|tick| self.state(tick).map(|state| (history.input(tick).teleport.is_some(), *state)));
        draw_trail(level, near, palette::GHOST, list);
        if let Some(state) = self.state(tick) {
            draw_body(level, state, palette::GHOST, list);
            list.label(
                state.core(level.frame.up.vector()).0 - level.frame.up.vector() * 1.6 * state.setup.size.radius,
                "ghost",
                palette::GHOST,
            );
        }
    }

    /// The ghost goes on from where it is at `tick`, or else from where the original is.
    pub fn into_follower(self, tick: usize, original: State) -> Follower {
        let state =
            self.state(tick).copied().unwrap_or(State { setup: self.ghost.variant.change(original.setup), ..original });
        let mut ghost = self.ghost;
        ghost.sim.state = state;
        Follower { ghost, age: (tick + 1).saturating_sub(self.first), trail: VecDeque::new() }
    }
}

pub struct Follower {
    pub ghost: Ghost,
    /// The ticks since it set out.
    pub age: usize,
    trail: VecDeque<(bool, State)>,
}

impl Follower {
    pub fn tick(&mut self, input: &Input) {
        let (input, Ghost { sim, level, .. }) = (self.ghost.its_own(input), &mut self.ghost);
        sim.tick(level, &input, &mut ());
        self.age += 1;
        self.trail.push_back((input.teleport.is_some(), sim.state));
        self.trail.drain(..self.trail.len().saturating_sub(TRAIL));
    }

    pub fn draw(&self, list: &mut DrawList) {
        draw_trail(&self.ghost.level, self.trail.iter().copied(), palette::GHOST, list);
        draw_body(&self.ghost.level, &self.ghost.sim.state, palette::GHOST, list);
    }
}
