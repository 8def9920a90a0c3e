//! The one place where commands are carried out.

use super::Session;
use crate::level::{Basis, Frame, Request};
use crate::sim::{Mode, Setup};
use crate::viewer::command::{Command, Switch};
use crate::viewer::player::{Player, SPEED};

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
            Command::SetBody(setup) => self.player.set_body(setup),
            Command::NextMode => self.next_mode(),
            Command::SetSpeed(speed) => self.player.speed = speed.clamp(*SPEED.start(), *SPEED.end()),
            Command::Respawn => self.player.go_to(&self.level, self.spawn),
            Command::Pin => self.pin(),
            Command::ClearPins => self.pins.clear(),
            Command::SetSettings(settings) => self.settings = settings,
            Command::Toggle(switch) => *self.switch(switch) ^= true,
            Command::DismissNotice => self.notice = None,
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
        let old = std::mem::replace(&mut self.level.frame, frame);
        self.spawn = self.level.spawn();
        let setup = self.player.setup().scaled((old.scale / frame.scale) as f32);
        let speed = self.player.speed;
        self.player = Player::new(&self.level, self.spawn, setup);
        self.player.speed = speed;
    }

    fn go_to_pick(&mut self) {
        match self.pick.and_then(|pick| Some((pick.direction, pick.hit?))) {
            Some((forward, hit)) => {
                let pose = self.level.pose_at(&hit, forward, self.player.setup().radius);
                self.player.go_to(&self.level, pose);
            }
            None => self.say("Point at a surface first"),
        }
    }

    fn next_mode(&mut self) {
        let setup = self.player.setup();
        let (mode, notice) = match setup.mode {
            Mode::Fly => (Mode::Noclip, "Noclip: nothing stops you"),
            Mode::Noclip => (Mode::Fly, "Flying"),
        };
        self.player.set_body(Setup { mode, ..setup });
        self.say(notice);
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
