//! The one place where commands are carried out.

use super::Session;
use crate::sim::{Mode, Setup};
use crate::viewer::command::{Command, Switch};
use crate::viewer::player::SPEED;

/// Pinning one more drops the oldest.
const MAX_PINS: usize = 2;

impl Session {
    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Rebuild(options) => self.start_rebuild(options),
            Command::CancelRebuild => self.rebuild = None,
            Command::CancelLoad => self.load = None,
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
