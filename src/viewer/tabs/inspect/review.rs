//! A paused history with a cursor in it: the figures of every tick, and the selected tick run again.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::comparison::Comparison;
use super::cursor::Cursor;
use crate::level::Level;
use crate::sim::checker::TickStats;
use crate::sim::ghost::GhostSettings;
use crate::sim::history::History;
use crate::viewer::platform::Job;
use crate::viewer::tab_command::InspectOptions;

/// How long before the cursor a ghost sets out where no range is chosen, in seconds.
const GHOST_LEAD: f32 = 5.0;

pub struct Review {
    /// Never empty.
    pub history: Arc<History>,
    pub cursor: Cursor,
    pub is_playing: bool,
    /// How far playing is into the next tick, from 0 to 1.
    pub tick_fraction: f32,
    pub options: InspectOptions,
    /// One for each tick, once `stats_job` has ended.
    pub stats: Vec<TickStats>,
    pub stats_job: Option<Job<Vec<TickStats>>>,
    pub comparison: Option<Comparison>,
    pub comparison_job: Option<Job<Comparison>>,
}

impl Review {
    /// The cursor starts on the last tick.
    pub fn new(history: Arc<History>, level: &Level) -> Self {
        let mut review = Self::with_stats(history, Vec::new(), level);
        review.start_checking(level);
        review
    }

    pub fn with_stats(history: Arc<History>, stats: Vec<TickStats>, level: &Level) -> Self {
        Self {
            options: InspectOptions {
                play_speed: 0.25,
                is_first_person: false,
                is_plain_player: false,
                looks_at_contact: false,
                exaggeration: 1.0,
                checks_brute_force: false,
                stops_at_hold_ups: false,
                ghost_follows_live: false,
                range: 0..history.len(),
            },
            cursor: Cursor::at(history.len() - 1, &history, None, level),
            history,
            is_playing: false,
            tick_fraction: 0.0,
            stats,
            stats_job: None,
            comparison: None,
            comparison_job: None,
        }
    }

    fn start_checking(&mut self, level: &Level) {
        let (history, level) = (Arc::clone(&self.history), level.clone());
        let with_brute_force = self.options.checks_brute_force;
        self.stats_job = Some(Job::start(async move |progress| {
            Ok(history.check_ticks(&level, with_brute_force, &progress.begin("checking")).await)
        }));
    }

    pub fn set_options(&mut self, level: &Level, options: InspectOptions) {
        let old = std::mem::replace(&mut self.options, options);
        if old.checks_brute_force != self.options.checks_brute_force {
            self.start_checking(level);
        }
    }

    pub fn poll_jobs(&mut self, level: &Level, timeout: Duration) -> Result<()> {
        if let Some(stats) = Job::take_finished(&mut self.stats_job, timeout) {
            self.stats = stats?;
        }
        if let Some(comparison) = Job::take_finished(&mut self.comparison_job, timeout) {
            let comparison = comparison?;
            self.comparison = Some(comparison);
            self.seek(level, self.cursor.tick);
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.is_playing || self.stats_job.is_some() || self.comparison_job.is_some()
    }

    pub fn seek(&mut self, level: &Level, tick: usize) {
        self.cursor = Cursor::at(tick.min(self.history.len() - 1), &self.history, self.comparison.as_ref(), level);
    }

    pub fn stop_comparing(&mut self, level: &Level) {
        self.comparison = None;
        self.comparison_job = None;
        self.seek(level, self.cursor.tick);
    }

    /// At the end of the history, playing starts over at the start of the range.
    pub fn start_playing(&mut self, level: &Level) {
        if self.cursor.tick + 1 == self.history.len() {
            self.seek(level, self.options.range.start);
        }
        self.is_playing = true;
    }

    pub fn play_from(&mut self, level: &Level, tick: usize) {
        self.seek(level, tick);
        self.options.play_speed = 1.0;
        self.options.is_first_person = self.history.inputs().any(|input| input.look.is_some());
        self.is_playing = true;
    }

    pub fn advance(&mut self, level: &Level, seconds: f32) {
        if self.is_playing {
            self.tick_fraction += seconds * self.options.play_speed * self.history.tick_rate;
            self.seek(level, self.cursor.tick + self.tick_fraction as usize);
            self.tick_fraction = self.tick_fraction.fract();
            self.is_playing = self.cursor.tick + 1 < self.history.len();
        }
    }

    /// The first tick of the next run of ticks with the same marks. After the last run comes the first.
    pub fn next_mark(&self) -> Option<usize> {
        let kind = |tick: usize| {
            let verdict = self.stats[tick].verdict;
            (verdict.marks, verdict.is_held_up && self.options.stops_at_hold_ups)
        };
        let starts_a_run =
            |&tick: &usize| kind(tick) != Default::default() && (tick == 0 || kind(tick - 1) != kind(tick));
        (self.cursor.tick + 1..self.stats.len()).chain(0..self.stats.len()).find(starts_a_run)
    }

    /// The tick at which a new ghost sets out.
    pub fn ghost_start(&self) -> usize {
        if self.history.logged.is_some() {
            (self.cursor.tick + 1).min(self.history.len() - 1)
        } else if self.options.range == (0..self.history.len()) {
            self.cursor.tick.saturating_sub((GHOST_LEAD * self.history.tick_rate) as usize)
        } else {
            self.options.range.start
        }
    }

    pub fn start_comparing(&mut self, level: &Level, settings: GhostSettings, first_tick: usize) {
        let (history, level) = (Arc::clone(&self.history), level.clone());
        self.comparison_job = Some(Job::start(async move |progress| {
            let running = progress.begin("running the ghost");
            Comparison::run(&history, first_tick, &level, settings, &running).await
        }));
    }
}
