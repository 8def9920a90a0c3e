//! The one place where commands are carried out.

use super::{Session, StudyCommand};
use crate::inspect::coloring::Coloring;
use crate::level::{Basis, Frame, Request};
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
                self.set_frame(Frame { up, ..self.level.frame });
            }
            Command::SetScale(scale) => self.set_scale(scale),
            Command::SetSolid(name, is_solid) => self.set_solid(name, is_solid),
            Command::SetVisible(name, is_visible) => {
                if is_visible {
                    self.hidden.remove(&name)
                } else {
                    self.hidden.insert(name)
                };
                self.repaint();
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
            Command::Pin if self.study.is_some() => self.apply_to_study(StudyCommand::SelectHovered),
            Command::Pin => self.pin(),
            Command::ClearPins => self.pins.clear(),
            Command::SetSettings(settings) => self.settings = settings,
            Command::Toggle(switch) => *self.switch(switch) ^= true,
            Command::SetActivity(activity) => self.set_activity(activity),
            Command::TogglePause => {
                self.set_activity(if self.rewind.is_some() { Activity::Walk } else { Activity::Inspect })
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
        if self.study.take().is_some() || activity == Activity::Learn {
            self.coloring = Coloring::None;
            self.start_painting();
        }
        self.rewind = self.rewind.take().or(self.rewind_set_aside.take());
        match activity {
            Activity::Walk => {
                self.resume();
                if self.lesson.is_some() && self.player.setup().mode == Mode::Noclip {
                    self.set_mode(Mode::Fly);
                }
            }
            Activity::Inspect if self.rewind.is_none() => self.pause(),
            Activity::Inspect => {}
            Activity::Learn => {
                self.rewind_set_aside = self.rewind.take();
                self.rewind_set_aside.iter().for_each(|rewind| self.player.jump_to(rewind.trace.after));
                self.start_study();
            }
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
                self.set_frame(Frame { scale, ..self.level.frame });
            }
            Err(error) => self.complain(&error),
        }
    }

    /// The body keeps its size in metres, and starts again from the new spawn.
    fn set_frame(&mut self, frame: Frame) {
        let setups = self.setups_at(frame.scale);
        self.level.frame = frame;
        self.spawn = self.level.spawn();
        self.start_with(&setups);
        self.follow_level(true);
    }

    fn set_coloring(&mut self, coloring: Coloring) {
        if std::mem::replace(&mut self.coloring, coloring) != coloring {
            self.start_painting();
        }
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
