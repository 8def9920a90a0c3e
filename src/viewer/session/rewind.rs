//! The paused history: a cursor in it, its figures, and the selected tick run again.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec3};

use super::comparison::Comparison;
use super::{Session, View};
use crate::files;
use crate::inspect::body::draw_trail;
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::inspect::trace::{Deed, Trace};
use crate::inspect::vitals::{CSV_HEADER, Examiner, Vitals, write_csv_row};
use crate::level::Level;
use crate::sim::ghost::Variant;
use crate::sim::history::History;
use crate::sim::recording::Recording;
use crate::sim::{Sim, State};
use crate::viewer::camera::Camera;
use crate::viewer::job::Job;
use crate::viewer::orbit::Orbit;

/// How much of the path is drawn on each side of the cursor, in ticks.
pub const TRAIL: usize = 300;

/// How far before the cursor a ghost sets out, where no range is chosen, in seconds.
const GHOST_LEAD: f32 = 5.0;

#[derive(Clone, Debug, PartialEq)]
pub enum RewindCommand {
    Seek(usize),
    StepTicks(isize),
    SelectRow(usize),
    StepRows(isize),
    NextMark,
    TogglePlay,
    Set(RewindOptions),
    Compare(Variant),
    StopComparing,
    SaveRecording(PathBuf),
    SaveCsv(PathBuf),
}

/// What the panels set directly.
#[derive(Clone, Debug, PartialEq)]
pub struct RewindOptions {
    /// Of real time.
    pub play_speed: f32,
    pub is_first_person: bool,
    pub looks_at_contact: bool,
    pub exaggeration: f32,
    pub checks_brute_force: bool,
    pub ghost_follows_live: bool,
    /// The ticks to save, and to give to a ghost.
    pub range: Range<usize>,
}

pub struct Rewind {
    /// Never empty.
    pub history: Arc<History>,
    pub tick: usize,
    pub trace: Trace,
    pub row: usize,
    pub is_playing: bool,
    pub options: RewindOptions,
    pub orbit: Orbit,
    /// One for each tick, once `review` has ended.
    pub vitals: Vec<Vitals>,
    pub review: Option<Job<Vec<Vitals>>>,
    pub comparison: Option<Comparison>,
    pub comparing: Option<Job<Comparison>>,
    /// How far playing is into the next tick.
    tick_share: f32,
}

/// A sim that is about to run one of a history's ticks.
fn sim_before(history: &History, tick: usize) -> Sim {
    Sim::new(history.before(tick), history.tick_rate)
}

impl Rewind {
    pub fn new(history: History, level: &Level, yaw: f32) -> Self {
        let tick = history.len() - 1;
        let trace = Trace::of(sim_before(&history, tick), level, &history.input(tick));
        let size = 7.0 * trace.after.setup.size.radius + 1.5 * trace.after.eye_height();
        let mut rewind = Self {
            options: RewindOptions {
                play_speed: 0.25,
                is_first_person: false,
                looks_at_contact: false,
                exaggeration: 1.0,
                checks_brute_force: false,
                ghost_follows_live: false,
                range: 0..history.len(),
            },
            history: Arc::new(history),
            tick,
            row: trace.rows.len() - 1,
            trace,
            is_playing: false,
            orbit: Orbit { yaw: yaw + 0.12, pitch: -0.85, distance: size },
            vitals: Vec::new(),
            review: None,
            comparison: None,
            comparing: None,
            tick_share: 0.0,
        };
        rewind.start_review(level);
        rewind
    }

    fn start_review(&mut self, level: &Level) {
        let (history, level, with_brute_force) =
            (Arc::clone(&self.history), level.clone(), self.options.checks_brute_force);
        let mut sim = sim_before(&history, 0);
        self.review = Some(Job::start(move |loading| {
            let mut examiner = Examiner::new(&level, with_brute_force);
            let examine = |(done, input)| {
                ensure!(!loading.building.is_cancelled(), "cancelled");
                loading.building.reach(done as f64 / history.len() as f64);
                Ok(examiner.tick(&mut sim, &input))
            };
            history.inputs().enumerate().map(examine).collect()
        }));
    }

    pub fn finish_jobs(&mut self, patience: Duration) -> Result<()> {
        if let Some(vitals) = Job::take_outcome(&mut self.review, patience) {
            self.vitals = vitals?;
        }
        if let Some(comparison) = Job::take_outcome(&mut self.comparing, patience) {
            self.comparison = Some(comparison?);
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.is_playing || self.review.is_some() || self.comparing.is_some()
    }

    pub fn seek(&mut self, level: &Level, tick: usize) {
        self.tick = tick.min(self.history.len() - 1);
        self.trace = Trace::of(sim_before(&self.history, self.tick), level, &self.history.input(self.tick));
        self.row = self.trace.rows.len() - 1;
    }

    pub fn advance(&mut self, level: &Level, seconds: f32) {
        if self.is_playing {
            self.tick_share += seconds * self.options.play_speed * self.history.tick_rate;
            self.seek(level, self.tick + self.tick_share as usize);
            self.tick_share = self.tick_share.fract();
            self.is_playing = self.tick + 1 < self.history.len();
        }
    }

    /// The first tick of the next run of marks. After the last run comes the first.
    fn next_mark(&self) -> Option<usize> {
        let marks = |tick: usize| self.vitals[tick].marks;
        let starts = || {
            (0..self.vitals.len()).filter(|&tick| marks(tick).any() && (tick == 0 || marks(tick - 1) != marks(tick)))
        };
        starts().find(|&tick| tick > self.tick).or_else(|| starts().next())
    }

    fn ghosts_first_tick(&self) -> usize {
        let lead = (GHOST_LEAD * self.history.tick_rate) as usize;
        if self.options.range == (0..self.history.len()) {
            self.tick.saturating_sub(lead)
        } else {
            self.options.range.start
        }
    }

    fn start_comparing(&mut self, level: &Level, variant: Variant, first: usize) {
        let (history, level, sim) = (Arc::clone(&self.history), level.clone(), sim_before(&self.history, first));
        self.comparing =
            Some(Job::start(move |loading| Comparison::run(&history, first, &sim, &level, variant, &loading.building)));
    }

    /// The last direction that the player looked in, up to the cursor.
    pub fn look(&self) -> Option<Vec3> {
        (0..=self.tick).rev().take(10_000).find_map(|tick| self.history.input(tick).look)
    }

    /// The point that the camera circles. `None` in the player's own view.
    pub fn focus(&self, level: &Level) -> Option<Vec3> {
        let (low, high) = self.trace.after.core(level.frame.up.vector());
        let focus = match self.trace.rows[self.row].deed {
            Deed::Pass { contact, .. } if self.options.looks_at_contact => contact.point,
            _ => low.lerp(high, 0.3),
        };
        (!self.options.is_first_person).then_some(focus)
    }

    /// `own` is the camera that the player would have.
    pub fn camera(&self, level: &Level, own: Camera, viewport: UVec2) -> Camera {
        if let Some(focus) = self.focus(level) {
            return self.orbit.camera(focus, level.frame, viewport);
        }
        let (Trace { before, after, .. }, up) = (&self.trace, level.frame.up.vector());
        let (yaw, pitch) = self.look().map_or((own.yaw, own.pitch), |look| level.frame.angles(look));
        let eye = |state: &State| state.position + up * state.eye_height();
        let eye = eye(before).lerp(eye(after), if self.is_playing { self.tick_share } else { 1.0 });
        Camera { eye, yaw, pitch, clearance: 0.2 * after.setup.size.radius, ..own }
    }

    pub fn draw(&self, level: &Level, list: &mut DrawList) {
        if self.options.is_first_person {
            return;
        }
        let near = self.tick.saturating_sub(TRAIL)..(self.tick + TRAIL).min(self.history.len());
        draw_trail(
            level,
            near.map(|tick| (self.history.input(tick).teleport.is_some(), self.history.after(tick))),
            palette::BODY,
            list,
        );
        if let Some(comparison) = &self.comparison {
            comparison.draw(level, &self.history, self.tick, list);
        }
        self.trace.draw(level, self.row, self.options.exaggeration, list);
    }
}

impl Session {
    pub(super) fn apply_to_rewind(&mut self, command: RewindCommand) {
        let (level, Some(rewind)) = (&self.level, self.view.rewind_mut()) else { return };
        let was_playing = std::mem::take(&mut rewind.is_playing);
        match command {
            RewindCommand::Seek(tick) => rewind.seek(level, tick),
            RewindCommand::StepTicks(by) => rewind.seek(level, rewind.tick.saturating_add_signed(by)),
            RewindCommand::SelectRow(row) => rewind.row = row.min(rewind.trace.rows.len() - 1),
            RewindCommand::StepRows(by) => {
                rewind.row = (rewind.row as isize + by).rem_euclid(rewind.trace.rows.len() as isize) as usize
            }
            RewindCommand::NextMark => match rewind.next_mark() {
                Some(tick) => rewind.seek(level, tick),
                None if rewind.review.is_some() => self.say("The ticks are still being checked"),
                None => self.say("No tick looks wrong"),
            },
            RewindCommand::TogglePlay => {
                if !was_playing && rewind.tick + 1 == rewind.history.len() {
                    rewind.seek(level, rewind.options.range.start);
                }
                rewind.is_playing = !was_playing;
            }
            RewindCommand::Set(options) => {
                rewind.is_playing = was_playing;
                if std::mem::replace(&mut rewind.options, options).checks_brute_force
                    != rewind.options.checks_brute_force
                {
                    rewind.start_review(level);
                }
            }
            RewindCommand::Compare(variant) => rewind.start_comparing(level, variant, rewind.ghosts_first_tick()),
            RewindCommand::StopComparing => (rewind.comparison, rewind.comparing) = (None, None),
            RewindCommand::SaveRecording(path) => {
                let (part, level, tree) =
                    (rewind.history.part(rewind.options.range.clone()), level.clone(), self.request.tree);
                self.start_save(path, move |path| Recording::save(&part, &level, tree, path));
            }
            RewindCommand::SaveCsv(path) => {
                let (range, level) = (rewind.options.range.clone(), level.clone());
                let (part, mut sim) = (rewind.history.part(range.clone()), sim_before(&rewind.history, range.start));
                self.start_save(path, move |path| {
                    let mut examiner = Examiner::new(&level, false);
                    files::write_text(path, "csv", |out| {
                        writeln!(out, "{CSV_HEADER}")?;
                        (range.start + 1..).zip(part.inputs()).try_for_each(|(tick, input)| {
                            let vitals = examiner.tick(&mut sim, &input);
                            write_csv_row(out, &level, tick, &sim, &vitals)
                        })
                    })
                });
            }
        }
    }

    pub(super) fn pause(&mut self) {
        if self.history.is_empty() {
            self.tick_once(Default::default());
        }
        let mut rewind = Rewind::new(self.history.clone(), &self.level, self.player.yaw);
        rewind.options.ghost_follows_live = self.follower.is_some();
        if let Some(follower) = self.follower.take() {
            rewind.start_comparing(
                &self.level,
                follower.ghost.variant,
                self.history.len().saturating_sub(follower.age),
            );
        }
        self.view = View::Inspect(Box::new(rewind));
    }

    /// Goes on from the cursor. What came after it is forgotten.
    pub(super) fn resume(&mut self, rewind: Rewind) {
        self.history = rewind.history.part(0..rewind.tick + 1);
        self.player.jump_to(rewind.trace.after);
        self.player.sim.tick_rate = self.history.tick_rate;
        self.remember(rewind.trace.after.setup);
        if let Some(look) = rewind.look() {
            self.player.face(&self.level, look);
        }
        let follows = rewind.options.ghost_follows_live;
        self.follower = rewind
            .comparison
            .filter(|_| follows)
            .map(|comparison| comparison.into_follower(rewind.tick, rewind.trace.after));
    }

    /// Plays a recording from its start, through the player's eyes if it says where they looked.
    pub(super) fn play(&mut self, history: History) {
        self.player.jump_to(history.start());
        let has_looks = history.inputs().any(|input| input.look.is_some());
        self.history = history;
        self.pause();
        if let Some(rewind) = self.view.rewind_mut() {
            rewind.seek(&self.level, 0);
            (rewind.is_playing, rewind.options.play_speed, rewind.options.is_first_person) = (true, 1.0, has_looks);
        }
    }
}
