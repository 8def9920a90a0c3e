//! From frames to ticks: the look, the eased velocity, and the body between two ticks.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use super::controls::Steering;
use crate::Contact;
use crate::geom::Feature;
use crate::level::Level;
use crate::sim::{Input, Mode, Setup, Sim, State, TICK_RATE};

/// In metres a second.
pub const SPEED: RangeInclusive<f32> = 0.1..=200.0;
const DEFAULT_SPEED: f32 = 4.0;
const FASTER: f32 = 3.0;
const CROUCHED: f32 = 0.5;

/// The share of the way to the asked velocity that one tick goes.
const EASING: f32 = 0.25;

/// The share of a step that the eye has yet to follow after a tick.
const EYE_LAG: f32 = 0.8;

/// A running mean of a measured time.
pub fn smoothed(mean: Option<Duration>, newest: Duration) -> Duration {
    (mean.unwrap_or(newest) * 7 + newest) / 8
}

/// The body at the end of a tick, as it is shown.
#[derive(Clone, Copy, PartialEq)]
struct Shown {
    position: Vec3,
    /// Over the position. It trails the body's own over steps and into a crouch.
    eye_height: f32,
}

impl Shown {
    fn of(state: &State) -> Self {
        Self { position: state.position, eye_height: state.eye_height() }
    }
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
    /// Where the feet last stood squarely on something.
    pub safe_ground: Option<Vec3>,
    /// Its velocity lasts. The rest waits for the next tick.
    input: Input,
    before: Shown,
    after: Shown,
}

impl Player {
    pub fn new(state: State) -> Self {
        Self {
            sim: Sim::new(state, TICK_RATE),
            yaw: 0.0,
            pitch: 0.0,
            speed: DEFAULT_SPEED,
            move_time: None,
            contacts: Vec::new(),
            safe_ground: None,
            input: Input::default(),
            before: Shown::of(&state),
            after: Shown::of(&state),
        }
    }

    /// The body as the next tick's move will find it.
    pub fn next_state(&self, level: &Level) -> State {
        self.sim.state.before_move(&self.input, level.frame.up.vector())
    }

    pub fn setup(&self) -> Setup {
        self.input.set.unwrap_or(self.sim.state.setup)
    }

    pub fn set_body(&mut self, setup: Setup) {
        self.input.set = Some(setup);
    }

    pub fn teleport(&mut self, position: Vec3) {
        (self.input.teleport, self.input.velocity) = (Some(position), Vec3::ZERO);
    }

    /// Puts the body into a state that it did not tick into, with nothing left over from before.
    pub fn jump_to(&mut self, state: State) {
        *self = Self { yaw: self.yaw, pitch: self.pitch, speed: self.speed, ..Self::new(state) };
    }

    pub fn face(&mut self, level: &Level, direction: Vec3) {
        (self.yaw, self.pitch) = level.frame.angles(direction);
    }

    /// By radians to the right and down.
    pub fn turn(&mut self, by: Vec2) {
        self.yaw = (self.yaw - by.x) % TAU;
        self.pitch = (self.pitch - by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Whether nothing would change with no key held.
    pub fn is_at_rest(&self) -> bool {
        let state = &self.sim.state;
        let is_falling = state.setup.mode == Mode::Walk && !state.grounded && !self.sim.report.is_stuck;
        self.input == Input::default() && self.before == self.after && !is_falling
    }

    /// The next tick's input, with these keys held.
    pub fn steer(&mut self, level: &Level, Steering { way, is_fast }: Steering) -> Input {
        let (frame, walks) = (level.frame, self.setup().mode == Mode::Walk);
        let right = frame.direction(self.yaw - FRAC_PI_2, 0.0);
        let forward = frame.direction(self.yaw, if walks { 0.0 } else { self.pitch });
        let direction = right * way.x + forward * way.z + frame.up.vector() * if walks { 0.0 } else { way.y };
        let speed = frame.units(self.speed)
            * if is_fast { FASTER } else { 1.0 }
            * if self.sim.state.crouched { CROUCHED } else { 1.0 };
        let wish = direction.clamp_length_max(1.0) * speed;
        let eased = self.input.velocity.lerp(wish, EASING);
        let velocity = if eased.distance(wish) < 0.01 * speed { wish } else { eased };

        let look = Some(frame.direction(self.yaw, self.pitch));
        let input = Input { velocity, jump: walks && way.y > 0.0, crouch: walks && way.y < 0.0, look, ..self.input };
        self.input = Input { velocity, crouch: input.crouch, ..Input::default() };
        input
    }

    pub fn tick(&mut self, level: &Level, input: &Input) {
        let up = level.frame.up.vector();
        let from = self.sim.state.before_move(input, up);
        let is_moved = input.teleport.is_some() || from.setup.mode != self.sim.state.setup.mode;
        let was_on_a_face = self.sim.report.ground.is_some_and(|ground| ground.feature == Feature::Face);
        let started = Instant::now();
        self.sim.tick(level, input, &mut ());
        self.move_time = Some(smoothed(self.move_time, started.elapsed()));

        let (state, report) = (&self.sim.state, &self.sim.report);
        self.before = if is_moved { Shown::of(&from) } else { self.after };
        // A ramp is smooth already, and an eye that trailed on it would sag.
        let is_on_a_ramp = was_on_a_face
            && report.ground.is_some_and(|ground| ground.feature == Feature::Face && ground.normal.dot(up) < 0.9999);
        let climbed = if from.grounded && state.grounded && !is_on_a_ramp {
            (state.position - from.position).dot(up)
        } else {
            0.0
        };
        let most = 0.4 * state.setup.size.height;
        let lag = ((self.before.eye_height - climbed - state.eye_height()) * EYE_LAG).clamp(-most, most);
        let lag = if lag.abs() < 0.001 * most { 0.0 } else { lag };
        self.after = Shown { position: state.position, eye_height: state.eye_height() + lag };

        let has_moved = is_moved || state.position != from.position;
        if has_moved || input.set.is_some() || !report.contacts.is_empty() {
            self.contacts.clone_from(&report.contacts);
        }
        if report.ground.is_some_and(|ground| ground.feature == Feature::Face) {
            self.safe_ground = Some(state.position);
        }
        if has_moved {
            log::debug!("body at {}", level.frame.in_file(state.position));
        }
    }

    /// The body and its eye, `share` of the way through the last tick.
    pub fn shown(&self, level: &Level, share: f32) -> (State, Vec3) {
        let (up, last) = (level.frame.up.vector(), self.sim.state);
        let between = State { position: self.before.position.lerp(self.after.position, share), ..last };
        if last.setup.mode == Mode::Noclip {
            return (between, between.position);
        }
        // A fast body can go around a corner in one tick, and the straight way then leads through it.
        let state = if level.tree.intersect(last.core(up).0, between.core(up).0).is_some() { last } else { between };
        let eye_height = self.before.eye_height + (self.after.eye_height - self.before.eye_height) * share;
        // An eye that trails into a crouch must not be left over a low ceiling.
        let (inside, eye) = (state.core(up).0, state.position + up * eye_height);
        (state, level.tree.intersect(inside, eye).map_or(eye, |hit| inside.lerp(eye, 0.95 * hit.t)))
    }
}
