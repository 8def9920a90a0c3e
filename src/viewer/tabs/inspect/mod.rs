//! The tab that pauses play, goes back through its history, and shows what the solver did in a tick.

mod comparison;
mod cursor;
mod export;
mod panels;
mod path;
mod review;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec3};

use self::cursor::Cursor;
use self::path::{JudgedPath, OpenPath, bodies_of_a_log};
use self::review::Review;
use super::tab::{FrameInfo, Tab, TabContext, TabKind, TabScene, TabView};
use crate::entity::Moment;
use crate::inspect::body::{draw_body, draw_trail};
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::inspect::trace::Trace;
use crate::level::Level;
use crate::render::Camera;
use crate::sim::State;
use crate::verify::PathSettings;
use crate::viewer::command::{Command, WorkspaceCommand};
use crate::viewer::document::{Document, DocumentCommand, LevelChange};
use crate::viewer::keys::{Steering, SteeringKeys};
use crate::viewer::orbit::Orbit;
use crate::viewer::platform::Job;
use crate::viewer::play::{Play, ResumePoint, TRAIL_TICKS, eye_camera};
use crate::viewer::saves::SuggestedPath;
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::tab_command::{InspectCommand, Replay, TabCommand, TabId, Whose};

pub static KIND: TabKind = TabKind {
    name: "Inspect",
    about: "Pause, rewind the last ten minutes, and see inside any tick. The key is P.",
    held_controls: &[("Drag", "Circle around"), ("Wheel", "Zoom")],
    shortcuts: &[
        Shortcut::repeating(&["Left"], "One tick back", Command::inspect(InspectCommand::StepTicks(-1))),
        Shortcut::repeating(&["Right"], "One tick on", Command::inspect(InspectCommand::StepTicks(1))),
        Shortcut::repeating(&["Up"], "The row before, in the tick", Command::inspect(InspectCommand::StepRows(-1))),
        Shortcut::repeating(&["Down"], "The next row", Command::inspect(InspectCommand::StepRows(1))),
        Shortcut::once(&["Space"], "Play or stop", Command::inspect(InspectCommand::TogglePlay)),
        Shortcut::once(&["N"], "The next tick that looks wrong", Command::inspect(InspectCommand::NextMark)),
    ],
    steering_keys: SteeringKeys::None,
    open: |context| Box::new(InspectTab::open(context)),
};

/// In radians.
const FROM_BEHIND_PITCH: f32 = -0.45;

pub struct InspectTab {
    review: Review,
    /// The log that `review` shows, if it does not show the player's own history.
    path: Option<OpenPath>,
    path_job: Option<Job<JudgedPath>>,
    /// Whether `review` shows a finding's route, which the player has no part in.
    is_watching: bool,
    /// Of a watched route that ends in the air: its last tick on the ground, and the height of that.
    last_ground: Option<(usize, f32)>,
    /// While watching, its yaw is measured from where the walker looks.
    orbit: Orbit,
    /// The yaw and the pitch of the first-person view, for ticks that do not say where the player looked.
    look: (f32, f32),
    recording_path: SuggestedPath,
    csv_path: SuggestedPath,
}

impl InspectTab {
    fn open(context: &mut TabContext) -> Self {
        let TabContext { document, play, notices, .. } = context;
        let level = &document.level;
        let mut review = Review::new(play.pause(document, notices), level);
        if let Some(live) = play.ghost.take() {
            review.options.ghost_follows_live = true;
            review.start_comparing(level, live.ghost.settings, review.history.len().saturating_sub(live.age));
        }
        Self::of(review, (play.player.yaw, play.player.pitch), context)
    }

    pub fn watching(Replay { history, first_tick, is_first_person }: Replay, context: &TabContext) -> Self {
        let level = &context.document.level;
        let mut review = Review::new(history, level);
        review.play_from(level, first_tick);
        review.options.is_first_person = is_first_person;
        review.options.is_plain_player = true;
        let orbit = Orbit { yaw: 0.0, pitch: FROM_BEHIND_PITCH, distance: viewing_distance(&review) };
        let (history, up) = (&review.history, context.document.level.frame.up.vector());
        let last_tick = (0..history.len()).rev().find(|tick| history.before(*tick).grounded);
        let last_ground =
            last_tick.filter(|_| !history.end().grounded).map(|tick| (tick, history.before(tick).position.dot(up)));
        Self { is_watching: true, last_ground, orbit, ..Self::of(review, (0.0, 0.0), context) }
    }

    fn of(review: Review, look: (f32, f32), TabContext { document, saves, .. }: &TabContext) -> Self {
        Self {
            orbit: Orbit { yaw: look.0 + 0.12, pitch: -0.85, distance: viewing_distance(&review) },
            look,
            review,
            path: None,
            path_job: None,
            is_watching: false,
            last_ground: None,
            recording_path: SuggestedPath::new(&document.level.source, "run.json", saves),
            csv_path: SuggestedPath::new(&document.level.source, "csv", saves),
        }
    }

    #[cfg(test)]
    pub fn shown_state(&self) -> State {
        self.review.cursor.trace.after.clone()
    }

    /// A path that was only judged again keeps its cursor and its options. A new one starts at its first mark.
    fn show_path(&mut self, level: &Level, JudgedPath { path, history, stats }: JudgedPath) {
        let old = std::mem::replace(&mut self.review, Review::with_stats(Arc::new(history), stats, level));
        if self.path.as_ref().is_some_and(|open| open.is_same_log(&path)) {
            self.review.options = old.options;
            self.review.seek(level, old.cursor.tick);
        } else {
            self.review.seek(level, self.review.next_mark().unwrap_or(0));
            self.orbit.distance = viewing_distance(&self.review);
        }
        self.path = Some(path);
    }

    /// Every command stops the playing, except for a change of the options.
    fn apply_own(&mut self, command: InspectCommand, context: &mut TabContext) {
        let TabContext { document, play, notices, saves, then, .. } = context;
        let (review, level) = (&mut self.review, &document.level);
        let was_playing = std::mem::take(&mut review.is_playing);
        match command {
            InspectCommand::Seek(tick) => review.seek(level, tick),
            InspectCommand::StepTicks(by) => review.seek(level, review.cursor.tick.saturating_add_signed(by)),
            InspectCommand::SelectRow(whose, row) => review.cursor.select(whose, row),
            InspectCommand::StepRows(by) => review.cursor.step_rows(by),
            InspectCommand::NextMark => match review.next_mark() {
                Some(tick) => review.seek(level, tick),
                None if review.stats_job.is_some() => notices.show_notice("The ticks are still being checked"),
                None => notices.show_notice(&format!("No {} looks wrong", review.history.noun())),
            },
            InspectCommand::TogglePlay if was_playing => {}
            InspectCommand::TogglePlay => review.start_playing(level),
            InspectCommand::PlayFrom(tick) => review.play_from(level, tick),
            InspectCommand::Set(options) => {
                review.set_options(level, options);
                review.is_playing = was_playing;
            }
            InspectCommand::Compare(settings) => review.start_comparing(level, settings, review.ghost_start()),
            InspectCommand::StopComparing => review.stop_comparing(level),
            InspectCommand::SaveRecording(path) => {
                export::save_recording(review, document, self.recording_path.resolve(path), saves)
            }
            InspectCommand::SaveCsv(path) => export::save_csv(review, document, self.csv_path.resolve(path), saves),
            InspectCommand::OpenPath(file, mode, options) => {
                let options = options.over(document.path_options, &level.frame);
                let first = PathSettings {
                    bodies: bodies_of_a_log(play.bodies(), mode, level),
                    is_mode_chosen: mode.is_some(),
                    options,
                };
                // The next log mostly comes from the same game as the last.
                let settings = self.path.as_ref().map_or(first, |open| open.settings);
                self.path_job = Some(OpenPath::start_reading(file, settings, level));
            }
            InspectCommand::SetPath(settings) => {
                if let Some(path) = &mut self.path {
                    path.settings = settings;
                    then.push(WorkspaceCommand::Document(DocumentCommand::SetPathOptions(settings.options)));
                    self.path_job = Some(path.start_judging(level));
                }
            }
            InspectCommand::ClosePath => *self = Self::open(context),
        }
    }

    /// The point that the camera circles. `None` in the player's own view.
    fn focus(&self, level: &Level) -> Option<Vec3> {
        let Review { cursor, options, .. } = &self.review;
        let (up, body) = (level.frame.up.vector(), &cursor.trace.after);
        match cursor.selected_row().event.contact() {
            _ if options.is_first_person => None,
            Some(contact) if options.looks_at_contact => Some(contact.point),
            _ => {
                // The camera stays at the opening that the body falls through, or it would show only the void.
                let ground = self.last_ground.filter(|(tick, _)| options.is_plain_player && cursor.tick > *tick);
                let fallen = ground.map_or(0.0, |(_, height)| (height - body.position.dot(up)).max(0.0));
                Some(body.lower_center(up).lerp(body.upper_center(up), 0.3) + up * fallen)
            }
        }
    }
}

fn viewing_distance(review: &Review) -> f32 {
    let state = &review.cursor.trace.after;
    7.0 * state.body.radius() + 1.5 * state.eye_height()
}

impl Tab for InspectTab {
    fn id(&self) -> TabId {
        TabId::Inspect
    }

    /// The tab stays as it is until play resumes, so that a visit to another tab loses nothing.
    fn leave(&mut self, context: &mut TabContext) -> bool {
        if self.path.is_some() {
            return true;
        }
        let Review { history, cursor: Cursor { tick, .. }, comparison, options, .. } = &self.review;
        let follower = comparison.as_ref().filter(|_| options.ghost_follows_live);
        let ghost = follower.map(|comparison| comparison.live_ghost(history, *tick));
        context.play.rewind_to(ResumePoint { history: Arc::clone(history), tick: *tick, ghost });
        true
    }

    fn is_valid(&self, play: &Play) -> bool {
        play.is_paused() || self.path.is_some()
    }

    fn on_level_change(&mut self, _: &LevelChange, TabContext { document, .. }: &mut TabContext) {
        if let Some(path) = &self.path {
            // Until the path is judged again, nothing may name a triangle of the old level.
            self.review.stats.clear();
            self.review.stop_comparing(&document.level);
            self.path_job = Some(path.start_judging(&document.level));
        }
    }

    fn apply(&mut self, command: TabCommand, context: &mut TabContext) {
        match command {
            TabCommand::Inspect(command) => self.apply_own(command, context),
            TabCommand::Mouse(event) => self.orbit.follow_mouse(event, &context.document.level.frame),
            _ => {}
        }
    }

    fn advance(&mut self, _: Steering, seconds: f32, context: &mut TabContext) -> bool {
        self.review.advance(&context.document.level, seconds);
        self.recording_path.refresh(context.saves);
        self.csv_path.refresh(context.saves);
        true
    }

    fn poll_jobs(&mut self, Document { level, .. }: &Document, timeout: Duration) -> Result<()> {
        if let Some(judged) = Job::take_finished(&mut self.path_job, timeout) {
            self.show_path(level, judged?);
        }
        self.review.poll_jobs(level, timeout)
    }

    fn is_busy(&self, _: &Play, _: &Level) -> bool {
        self.review.is_busy() || self.path_job.is_some()
    }

    fn has_orbit_camera(&self) -> bool {
        true
    }

    fn camera(&self, view: &TabView, viewport: UVec2) -> Camera {
        let (review, level) = (&self.review, &view.document.level);
        let look = review.history.last_look(review.cursor.tick).map_or(self.look, |look| level.frame.angles(look));
        if let Some(focus) = self.focus(level) {
            let yaw = self.orbit.yaw + if self.is_watching { look.0 } else { 0.0 };
            return Orbit { yaw, ..self.orbit }.camera(focus, level.frame, viewport);
        }
        let mut camera = eye_camera(view.play, level, view.options, viewport);
        (camera.yaw, camera.pitch) = look;
        let Trace { before, after, .. } = &review.cursor.trace;
        let eye = |state: &State| state.eye(level.frame.up.vector());
        camera.eye = eye(before).lerp(eye(after), if review.is_playing { review.tick_fraction } else { 1.0 });
        camera.clearance = 0.2 * after.body.radius();
        camera
    }

    fn draw(&self, view: &TabView, _: &Camera) -> TabScene {
        let Review { history, cursor, options, comparison, .. } = &self.review;
        let Cursor { tick, selected: (whose, row), .. } = cursor;
        let level = &view.document.level;
        let mut shapes = DrawList::default();
        if !options.is_first_person {
            let ticks = tick.saturating_sub(TRAIL_TICKS)..(tick + TRAIL_TICKS).min(history.len());
            let trail = ticks.map(|tick| (history.input(tick).teleport.is_some(), history.after(tick)));
            draw_trail(level, trail, palette::BODY, &mut shapes);
            if let Some(comparison) = comparison {
                comparison.draw(level, history, *tick, *whose == Whose::Body, &mut shapes);
            }
            if *whose == Whose::Ghost || options.is_plain_player {
                draw_body(level, &cursor.trace.after, palette::BODY, &mut shapes);
            }
            if !options.is_plain_player {
                cursor.trace_of(*whose).draw(level, *row, options.exaggeration, whose.color(), &mut shapes);
            }
        }
        let Trace { before, after, .. } = &cursor.trace_of(*whose);
        let fraction = if options.is_first_person && self.review.is_playing { self.review.tick_fraction } else { 1.0 };
        let moment = Moment { before: before.level.clone(), after: after.level.clone(), fraction };
        TabScene { shapes, moment, focus: self.focus(level), ..TabScene::default() }.with_check(view)
    }

    fn panels(&self, ui: &mut egui::Ui, view: &TabView, _: FrameInfo, commands: &mut Vec<Command>) {
        let paths = panels::SuggestedPaths { recording: self.recording_path.path(), csv: self.csv_path.path() };
        let log = panels::Log { open: self.path.as_ref(), progress: self.path_job.as_ref().map(Job::progress) };
        panels::show(ui, view, &self.review, log, paths, self.is_watching, commands);
    }
}
