//! From frames to ticks: the look, the eased velocity, and the body between two ticks.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use super::controls::Steering;
use crate::Contact;
use crate::level::{Level, Pose};
use crate::sim::{Input, Mode, Setup, Sim, State, TICK_RATE};

/// In metres a second.
pub const SPEED: RangeInclusive<f32> = 0.1..=200.0;
const DEFAULT_SPEED: f32 = 4.0;
const FASTER: f32 = 3.0;

/// The share of the way to the asked velocity that one tick goes.
const EASING: f32 = 0.25;

/// After a longer stall, in seconds, the lost time is not made up.
const LONGEST_FRAME: f32 = 0.5;

/// A running mean of a measured time.
pub fn smoothed(mean: Option<Duration>, newest: Duration) -> Duration {
    (mean.unwrap_or(newest) * 7 + newest) / 8
}

pub struct Player {
    pub sim: Sim,
    pub yaw: f32,
    pub pitch: f32,
    pub speed: f32,
    /// How long a tick's move takes, averaged over the last few.
    pub move_time: Option<Duration>,
    /// Those of the last tick that pushed or moved the body, so that they stay on show at rest.
    pub contacts: Vec<Contact>,
    /// Its velocity lasts. The rest waits for the next tick.
    input: Input,
    previous_position: Vec3,
    /// How far the clock is into the next tick, from 0 to 1.
    progress: f32,
}

impl Player {
    pub fn new(level: &Level, pose: Pose, setup: Setup) -> Self {
        let (yaw, pitch) = level.frame.angles(pose.forward);
        Self {
            sim: Sim::new(State { position: pose.eye, setup }, TICK_RATE).expect("the window only offers valid bodies"),
            yaw,
            pitch,
            speed: DEFAULT_SPEED,
            move_time: None,
            contacts: Vec::new(),
            input: Input::default(),
            previous_position: pose.eye,
            progress: 0.0,
        }
    }

    /// The body as the next tick will have it.
    pub fn setup(&self) -> Setup {
        self.input.set.unwrap_or(self.sim.state.setup)
    }

    pub fn set_body(&mut self, setup: Setup) {
        self.input.set = Some(setup);
    }

    pub fn go_to(&mut self, level: &Level, pose: Pose) {
        (self.yaw, self.pitch) = level.frame.angles(pose.forward);
        (self.input.teleport, self.input.velocity) = (Some(pose.eye), Vec3::ZERO);
    }

    /// Keeps the body at its place in the file, when the level has come back with another origin.
    pub fn move_origin(&mut self, level: &Level, old_origin: glam::DVec3) {
        self.previous_position = level.frame.local(old_origin + self.sim.state.position.as_dvec3());
        (self.sim.state.position, self.input.teleport) = (self.previous_position, None);
        self.contacts.clear();
    }

    /// By radians to the right and down.
    pub fn turn(&mut self, by: Vec2) {
        self.yaw = (self.yaw - by.x) % TAU;
        self.pitch = (self.pitch - by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Whether nothing would change with no key held.
    pub fn is_at_rest(&self) -> bool {
        self.input == Input::default() && self.previous_position == self.sim.state.position
    }

    /// Runs the ticks that fall into a frame of this length, and returns whether there were any.
    pub fn advance(&mut self, level: &Level, steering: Steering, seconds: f32) -> bool {
        self.progress += seconds.min(LONGEST_FRAME) * TICK_RATE;
        let ticks = self.progress >= 1.0;
        while self.progress >= 1.0 {
            self.progress -= 1.0;
            self.ease_towards(self.wished_velocity(level, steering), level.frame.units(self.speed));
            self.tick(level);
        }
        ticks
    }

    fn wished_velocity(&self, level: &Level, steering: Steering) -> Vec3 {
        let frame = level.frame;
        let (right, forward) = (frame.direction(self.yaw - FRAC_PI_2, 0.0), frame.direction(self.yaw, self.pitch));
        let way = right * steering.way.x + frame.up.vector() * steering.way.y + forward * steering.way.z;
        way.clamp_length_max(1.0) * frame.units(self.speed) * if steering.is_fast { FASTER } else { 1.0 }
    }

    fn ease_towards(&mut self, wish: Vec3, speed: f32) {
        let eased = self.input.velocity.lerp(wish, EASING);
        self.input.velocity = if eased.distance(wish) < 0.01 * speed { wish } else { eased };
    }

    fn tick(&mut self, level: &Level) {
        let input = self.input;
        self.input = Input { velocity: input.velocity, ..Input::default() };
        self.previous_position = input.teleport.unwrap_or(self.sim.state.position);
        let (before, started) = (self.sim.state.position, Instant::now());
        self.sim.tick(level, &input).expect("the window only offers valid bodies");
        self.move_time = Some(smoothed(self.move_time, started.elapsed()));
        if self.sim.state.position != before || input.set.is_some() || !self.sim.report.contacts.is_empty() {
            self.contacts.clone_from(&self.sim.report.contacts);
        }
        if self.sim.state.position != before {
            log::debug!("body at {}", level.frame.in_file(self.sim.state.position));
        }
    }

    /// Where the body is shown: between its last two ticks.
    pub fn shown_position(&self, level: &Level) -> Vec3 {
        let State { position, setup } = self.sim.state;
        // A fast body can go around a corner in one tick, and the straight way then leads through it.
        let cuts_a_corner =
            setup.mode != Mode::Noclip && level.tree.intersect(self.previous_position, position).is_some();
        if cuts_a_corner { position } else { self.previous_position.lerp(position, self.progress) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn motion_is_smooth_and_the_same_at_any_frame_rate() {
        let level = Level::built_in("tiled-floor");
        let paths = [16, 64, 256].map(|frames| {
            let mut player = Player::new(&level, level.spawn(), Setup::new(&level.frame));
            let frame = |_| {
                player.advance(&level, Steering { way: Vec3::Z, is_fast: false }, 1.0 / frames as f32);
                player.shown_position(&level)
            };
            (0..frames).map(frame).collect::<Vec<_>>()
        });
        assert!(paths.iter().all(|path| path.last() == paths[0].last()));
        for pair in paths[2][128..].windows(2) {
            assert!((pair[0].distance(pair[1]) * 256.0 - DEFAULT_SPEED).abs() < 0.01);
        }
    }
}
