//! Ticking the player's body, and changing its mode, its size and its place.

use super::Session;
use crate::level::Pose;
use crate::sim::history::History;
use crate::sim::placement::find_room;
use crate::sim::{Mode, Setup, State};
use crate::viewer::controls::Steering;

/// After a longer stall, in seconds, the lost time is not made up.
const LONGEST_FRAME: f32 = 0.5;

/// A walker this many metres under the level has fallen out of it.
const ABYSS: f32 = 5.0;

impl Session {
    /// Runs the ticks that fall into a frame of this length, and returns whether there were any.
    pub(super) fn run_ticks(&mut self, steering: Steering, seconds: f32) -> bool {
        self.tick_share += seconds.min(LONGEST_FRAME) * self.player.sim.tick_rate;
        let ticks = self.tick_share >= 1.0;
        while self.tick_share >= 1.0 {
            self.tick_share -= 1.0;
            self.tick_once(steering);
        }
        ticks
    }

    pub(super) fn tick_once(&mut self, steering: Steering) {
        let input = self.player.steer(&self.level, steering);
        let was_stuck = self.player.sim.report.is_stuck;
        self.player.tick(&self.level, &input);
        if self.player.sim.report.is_stuck && !was_stuck {
            self.say("The body does not fit here");
        }
        self.history.push(input, self.player.sim.state);
        if let Some(follower) = &mut self.follower {
            follower.tick(&input);
        }
        self.catch_fall();
    }

    /// Call when the old ticks would no longer run as they did.
    pub(super) fn start_new_history(&mut self) {
        self.view.take_paused();
        self.follower = None;
        self.history = History::new(self.player.sim.state, self.player.sim.tick_rate);
    }

    fn catch_fall(&mut self) {
        let (state, frame) = (self.player.sim.state, self.level.frame);
        if state.setup.mode != Mode::Walk
            || (self.level.bounds().min - state.position).dot(frame.up.vector()) < frame.units(ABYSS)
        {
            return;
        }
        if let Some(ground) = self.player.safe_ground.take() {
            self.player.teleport(ground);
            self.say("You fell out of the level, and are back on the last safe ground");
        } else {
            self.player.set_body(self.sphere);
            self.go_to(self.spawn);
            self.say("You fell out of the level with no ground to go back to, and are flying again");
        }
    }

    /// The body of a mode, with the sizes that the user last gave it.
    pub fn setup_for(&self, mode: Mode) -> Setup {
        Setup { mode, ..if mode == Mode::Walk { self.walker } else { self.sphere } }
    }

    /// A setup that makes no sense is passed over.
    pub(super) fn set_body(&mut self, setup: Setup) {
        if setup.check().is_ok() {
            self.remember(setup);
            self.player.set_body(setup);
        }
    }

    pub(super) fn remember(&mut self, setup: Setup) {
        match setup.mode {
            Mode::Walk => self.walker = setup,
            Mode::Fly | Mode::Noclip => self.sphere = Setup { mode: Mode::Fly, ..setup },
        }
    }

    /// Starts again at the spawn. The first body is the one to use, and the others are for their modes.
    pub fn start_with(&mut self, setups: &[Setup]) {
        setups.iter().rev().for_each(|setup| self.remember(*setup));
        let room = find_room(&self.level, setups[0], self.spawn.eye, self.spawn.eye);
        self.player
            .jump_to(room.map_or(State::at(self.spawn.eye, self.sphere), |position| State::at(position, setups[0])));
        self.player.face(&self.level, self.spawn.forward);
        self.start_new_history();
        if room.is_none() {
            self.say("This body has no room at the spawn");
        }
    }

    /// The bodies in use, for a level whose unit is `scale` metres: they keep their size in metres.
    pub(super) fn setups_at(&self, scale: f64) -> [Setup; 3] {
        let factor = (self.level.frame.scale / scale) as f32;
        [self.player.setup(), self.sphere, self.walker].map(|setup| Setup { size: setup.size.scaled(factor), ..setup })
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        let (now, setup) = (self.player.next_state(&self.level), self.setup_for(mode));
        let eye = now.position + self.level.frame.up.vector() * now.eye_height();
        let room = |eye| find_room(&self.level, setup, eye, self.spawn.eye);
        // Noclip can end anywhere, and must be possible to leave.
        let Some(position) = room(eye).or_else(|| room(self.spawn.eye).filter(|_| now.setup.mode == Mode::Noclip))
        else {
            return self.say("That body has no room here");
        };
        self.player.set_body(setup);
        self.player.teleport(position);
        self.say(match mode {
            Mode::Fly => "Flying",
            Mode::Walk => "Walking: Space jumps, C crouches",
            Mode::Noclip => "Noclip: nothing stops you",
        });
    }

    pub(super) fn go_to(&mut self, pose: Pose) {
        match find_room(&self.level, self.player.setup(), pose.eye, self.spawn.eye) {
            Some(position) => {
                self.player.teleport(position);
                self.player.face(&self.level, pose.forward);
            }
            None => self.say("The body has no room there"),
        }
    }
}
