//! What has happened: the input of each tick, and the state that it led to.
//!
//! Nothing else is kept. A tick depends only on its input and the state before it, so running it again gives its details.

use std::collections::VecDeque;
use std::ops::Range;

use glam::Vec3;

use super::checker::{TickChecker, TickStats};
use super::{Input, Sim, State, TICK_RATE};
use crate::Progress;
use crate::level::Level;
use crate::task::report_and_yield;

/// How many ticks back the direction of the view is searched for. It is limited since every frame searches.
const LOOK_SEARCH_TICKS: usize = 10_000;

/// How much of live play is kept.
const KEPT_SECONDS: f32 = 600.0;

/// The longest recording or logged path that the window opens. This many ticks take about 200 MB.
pub const MAX_TICKS: usize = 1_000_000;

/// The most ticks a second in a recording that the window opens, since it has to run them in real time.
pub const MAX_TICK_RATE: f32 = 1000.0;

/// The shortest and the longest time, in seconds, that our body is given to follow a logged move.
const LOGGED_SECONDS: (f64, f64) = (1e-6, 10.0);

/// What is known of a path that another engine made.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    /// Of each sample, in seconds.
    pub times: Vec<f64>,
    /// The gap that its body keeps from the level.
    pub skin: f32,
}

/// Ticks are indexed from 0 here. [`number`](Self::number) gives what a user sees.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub tick_rate: f32,
    start: State,
    ticks: VecDeque<(Input, State)>,
    /// With this, each tick is a sample of a log, and running it again does not give the state that is kept.
    pub logged: Option<Logged>,
}

impl History {
    pub fn new(start: State, tick_rate: f32) -> Self {
        Self { tick_rate, start, ticks: VecDeque::new(), logged: None }
    }

    /// Of ticks that have been run already, however many they are.
    pub fn of_ticks(start: State, tick_rate: f32, ticks: Vec<(Input, State)>) -> Self {
        Self { tick_rate, start, ticks: ticks.into(), logged: None }
    }

    /// `ticks` must not be empty.
    pub fn of_log(ticks: Vec<(Input, State)>, logged: Logged) -> Self {
        let mean_rate = (ticks.len() - 1) as f64 / (logged.times[ticks.len() - 1] - logged.times[0]);
        let tick_rate = if mean_rate.is_normal() { (mean_rate as f32).min(MAX_TICK_RATE) } else { TICK_RATE };
        Self { logged: Some(logged), ..Self::of_ticks(ticks[0].1.clone(), tick_rate, ticks) }
    }

    /// Runs every tick again, and judges it.
    pub async fn check_ticks(&self, level: &Level, with_brute_force: bool, progress: &Progress) -> Vec<TickStats> {
        let mut checker = TickChecker::new(level, with_brute_force);
        let mut sim = self.sim_before(0);
        let mut stats = Vec::with_capacity(self.len());
        for input in self.inputs() {
            report_and_yield(progress, stats.len(), self.len()).await;
            stats.push(checker.tick(&mut sim, &input));
        }
        stats
    }

    /// A sim that is about to run `tick` again.
    pub fn sim_before(&self, tick: usize) -> Sim {
        Sim::new(self.before(tick), self.rate_of(tick))
    }

    /// One over the tick's length in seconds.
    pub fn rate_of(&self, tick: usize) -> f32 {
        match &self.logged {
            Some(Logged { times, .. }) if tick > 0 => {
                (times[tick] - times[tick - 1]).clamp(LOGGED_SECONDS.0, LOGGED_SECONDS.1).recip() as f32
            }
            _ => self.tick_rate,
        }
    }

    /// The time at the tick's end, in seconds.
    pub fn time(&self, tick: usize) -> f64 {
        self.logged.as_ref().map_or((tick + 1) as f64 / f64::from(self.tick_rate), |logged| logged.times[tick])
    }

    pub fn noun(&self) -> &'static str {
        if self.logged.is_some() { "sample" } else { "tick" }
    }

    /// As `replay` and `verify` print it: ticks count from 1, and samples from 0.
    pub fn number(&self, tick: usize) -> usize {
        tick + usize::from(self.logged.is_none())
    }

    /// As in "tick 30".
    pub fn name(&self, tick: usize) -> String {
        format!("{} {}", self.noun(), self.number(tick))
    }

    /// Adds a tick, and drops the oldest one once ten minutes are kept.
    pub fn push(&mut self, input: Input, state: State) {
        if self.ticks.len() as f32 >= KEPT_SECONDS * self.tick_rate
            && let Some((_, oldest)) = self.ticks.pop_front()
        {
            self.start = oldest;
        }
        self.ticks.push_back((input, state));
    }

    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ticks.is_empty()
    }

    pub fn start(&self) -> State {
        self.start.clone()
    }

    pub fn end(&self) -> State {
        self.before(self.len())
    }

    pub fn before(&self, tick: usize) -> State {
        tick.checked_sub(1).map_or_else(|| self.start(), |previous| self.after(previous))
    }

    pub fn after(&self, tick: usize) -> State {
        self.ticks[tick].1.clone()
    }

    pub fn input(&self, tick: usize) -> Input {
        self.ticks[tick].0
    }

    /// Where the player last looked, at or shortly before this tick. A recording need not hold that.
    pub fn last_look(&self, tick: usize) -> Option<Vec3> {
        (0..=tick).rev().take(LOOK_SEARCH_TICKS).find_map(|tick| self.input(tick).look)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.ticks.iter().map(|(input, _)| *input)
    }

    /// The state after each tick.
    pub fn states(&self) -> impl Iterator<Item = State> {
        self.ticks.iter().map(|(_, state)| state.clone())
    }

    pub fn part(&self, ticks: Range<usize>) -> Self {
        Self::of_ticks(self.before(ticks.start), self.tick_rate, self.ticks.range(ticks).cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::sim::{BodyConfig, SphereConfig};

    #[test]
    fn only_the_last_ten_minutes_are_kept() {
        let at = |tick: u32| {
            State::at(Vec3::X * tick as f32, BodyConfig::Fly(SphereConfig::default_for(&Default::default())))
        };
        let mut history = History::new(at(0), 2.0);
        (1..=1500).for_each(|tick| history.push(Input::default(), at(tick)));
        assert_eq!(history.len(), 1200);
        assert_eq!(history.start(), at(300));
        assert_eq!(history.after(1199), at(1500));
    }
}
