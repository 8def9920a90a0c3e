//! The one place where commands are carried out.

use super::{Session, StudyCommand, View};
use crate::inspect::coloring::Coloring;
use crate::level::{Basis, Frame, Level, Pose, Request};
use crate::sim::Mode;
use crate::viewer::command::{Activity, Command, Switch};
use crate::viewer::player::SPEED;

/// Pinning one more drops the oldest.
const MAX_PINS: usize = 2;

impl Session {
    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Rebuild(options) => self.start_rebuild(options, self.excluded().clone()),
            Command::CancelRebuild => self.jobs.rebuild = None,
            Command::Open(source) => self.start_load(Request::new(source)),
            Command::Browse => self.start_dialog(),
            Command::CancelLoad => self.jobs.load = None,
            Command::SaveTree(path) => self.save_tree(path),
            Command::SetUp(up) => {
                self.level.up_basis = Basis::Chosen;
                self.set_frame(Frame { up, ..self.wanted_frame() });
            }
            Command::SetScale(scale) => self.set_scale(scale),
            Command::SetSolid(name, is_solid) => self.set_solid(name, is_solid),
            Command::SetVisible(name, is_visible) => {
                if is_visible {
                    self.hidden.remove(&name)
                } else {
                    self.hidden.insert(name)
                };
                self.recoat();
            }
            Command::GoToPick => self.go_to_pick(),
            Command::SetBody(setup) => {
                self.set_body(setup);
                if let Coloring::Walkable(_) = self.coloring {
                    self.set_coloring(Coloring::Walkable(self.walker.size.max_slope));
                }
            }
            Command::SetMode(mode) => self.set_mode(mode),
            Command::SetColoring(coloring) => self.set_coloring(coloring),
            Command::NextMode => self.set_mode(match self.player.setup().mode {
                Mode::Fly => Mode::Walk,
                Mode::Walk => Mode::Noclip,
                Mode::Noclip => Mode::Fly,
            }),
            Command::SetSpeed(speed) => self.player.speed = speed.clamp(*SPEED.start(), *SPEED.end()),
            Command::Respawn => self.go_to(self.spawn),
            Command::Pin if self.view.study().is_some() => self.apply_to_study(StudyCommand::SelectHovered),
            Command::Pin => self.pin(),
            Command::ClearPins => self.pins.clear(),
            Command::SetSettings(settings) => self.settings = settings,
            Command::Toggle(switch) => *self.switch(switch) ^= true,
            Command::SetActivity(activity) => self.set_activity(activity),
            Command::TogglePause => {
                self.set_activity(if self.view.rewind().is_some() { Activity::Walk } else { Activity::Inspect })
            }
            Command::Rewind(command) => self.apply_to_rewind(command),
            Command::Study(command) => self.apply_to_study(command),
            Command::OpenLesson(index) => self.open_lesson(index),
            Command::Screenshot => self.wants_screenshot = true,
            Command::RemoveGhost => self.follower = None,
            Command::DismissNotice => self.notice = None,
        }
    }

    /// Only going back to Walk forgets the ticks after the cursor. Learn keeps them for later.
    fn set_activity(&mut self, activity: Activity) {
        if activity == self.activity() || !self.has_level() {
            return;
        }
        let paused = self.view.take_paused();
        let left = std::mem::take(&mut self.view).activity();
        match (activity, paused) {
            (Activity::Walk, paused) => {
                paused.into_iter().for_each(|rewind| self.resume(*rewind));
                if self.lesson.is_some() && self.player.setup().mode == Mode::Noclip {
                    self.set_mode(Mode::Fly);
                }
            }
            (Activity::Inspect, None) => self.pause(),
            (Activity::Inspect, Some(rewind)) => self.view = View::Inspect(rewind),
            (Activity::Learn, paused) => {
                paused.iter().for_each(|rewind| self.player.jump_to(rewind.trace.after));
                self.view = View::Learn(Box::new(self.new_study()), paused);
            }
        }
        if left == Activity::Learn || activity == Activity::Learn {
            (self.coloring, self.jobs.coat) = Default::default();
            self.start_painting();
        }
    }

    fn switch(&mut self, switch: Switch) -> &mut bool {
        match switch {
            Switch::Panels => &mut self.shown.panels,
            Switch::Help => &mut self.shown.help,
            Switch::ThirdPerson => &mut self.shown.third_person,
            Switch::Wireframe => &mut self.shown.wireframe,
            Switch::FullScreen => &mut self.settings.full_screen,
        }
    }

    fn set_scale(&mut self, scale: f64) {
        match Frame::check_scale(scale) {
            Ok(scale) => {
                self.level.scale_basis = Basis::Chosen;
                self.set_frame(Frame { scale, ..self.wanted_frame() });
            }
            Err(error) => self.complain(&error),
        }
    }

    /// The frame in use, or the one that is about to be.
    pub fn wanted_frame(&self) -> Frame {
        self.jobs.wanted_frame.unwrap_or(self.level.frame)
    }

    pub(super) fn set_frame(&mut self, frame: Frame) {
        self.jobs.wanted_frame = Some(frame);
        let level = Level { frame, ..self.level.clone() };
        let found = self.jobs.reframe.ask(level.mesh.faces.len(), move || (frame, level.spawn()));
        self.take_frame(found);
    }

    /// The body keeps its size in metres, and starts again from the new spawn.
    pub(super) fn take_frame(&mut self, found: Option<(Frame, Pose)>) {
        let Some((frame, spawn)) = found.filter(|(frame, _)| Some(*frame) == self.jobs.wanted_frame) else { return };
        self.jobs.wanted_frame = None;
        let setups = self.setups_at(frame.scale);
        (self.level.frame, self.spawn) = (frame, spawn);
        self.start_with(&setups);
        self.follow_level(true);
    }

    fn go_to_pick(&mut self) {
        match self.pick.and_then(|pick| Some((pick.direction, pick.hit?))) {
            Some((forward, hit)) => {
                let pose = self.level.pose_at(&hit, forward, self.player.setup().size.radius);
                self.go_to(pose);
            }
            None => self.say("Point at a surface first"),
        }
    }

    /// A click on nothing clears the pins.
    fn pin(&mut self) {
        match self.pick.filter(|pick| pick.hit.is_some()) {
            Some(pick) => self.pins.push(pick),
            None => self.pins.clear(),
        }
        self.pins.drain(..self.pins.len().saturating_sub(MAX_PINS));
    }
}
