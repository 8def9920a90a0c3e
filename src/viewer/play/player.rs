//! From frames to ticks: the look, the eased velocity, and the body between two ticks.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::time::Duration;

use glam::{Vec2, Vec3};
use web_time::Instant;

use crate::Contact;
use crate::entity::{LevelState, Moment};
use crate::geom::Feature;
use crate::level::{Level, Pose};
use crate::sim::rules::Controls;
use crate::sim::{BodyConfig, Gait, Input, Mode, Sim, State, TICK_RATE};
use crate::viewer::keys::Steering;

/// The fraction of the difference from the wished velocity that one tick makes up.
const EASING: f32 = 0.25;

/// The eye follows a step or a crouch smoothly. This fraction of its lag is left after each tick.
const EYE_LAG: f32 = 0.8;

/// The furthest that the eye lags, as a fraction of the walker's height.
const MAX_EYE_LAG: f32 = 0.4;

/// A body that gets less than this fraction of the way that it was asked to is held up.
const HELD_UP_PROGRESS: f32 = 0.03;

/// A mean of a measured time that follows the last eight or so measurements.
pub fn running_mean(mean: Option<Duration>, newest: Duration) -> Duration {
    (mean.unwrap_or(newest) * 7 + newest) / 8
}

/// The body between two ticks.
pub struct ShownBody {
    pub state: State,
    pub eye: Vec3,
}

/// The body at the end of a tick. Frames interpolate between two of these.
#[derive(Clone, Copy, PartialEq)]
struct Keyframe {
    position: Vec3,
    /// Above `position`, with the eye's lag.
    eye_height: f32,
}

impl Keyframe {
    fn of(state: &State) -> Self {
        Self { position: state.position, eye_height: state.eye_height() }
    }
}

pub struct Player {
    pub sim: Sim,
    pub yaw: f32,
    pub pitch: f32,
    /// How long a tick's move takes, averaged over the last few.
    pub move_time: Option<Duration>,
    /// The contacts of the last tick that pushed or moved the body. They stay on show while it rests.
    pub contacts: Vec<Contact>,
    /// Where the walker last stood on a face, and not on an edge.
    pub safe_ground: Option<State>,
    /// The velocity of the last tick, and any teleport or new body that waits for the next one.
    input: Input,
    /// Whether the teleport that waits ends where there is only room to crouch.
    arrives_crouched: bool,
    before: Keyframe,
    after: Keyframe,
    /// The level's state before the last tick.
    level_before: LevelState,
}

impl Player {
    pub fn new(state: State) -> Self {
        Self {
            yaw: 0.0,
            pitch: 0.0,
            move_time: None,
            contacts: Vec::new(),
            safe_ground: None,
            input: Input::default(),
            arrives_crouched: false,
            before: Keyframe::of(&state),
            after: Keyframe::of(&state),
            level_before: state.level.clone(),
            sim: Sim::new(state, TICK_RATE),
        }
    }

    /// The level, `fraction` of the way through the last tick.
    pub fn moment(&self, fraction: f32) -> Moment {
        Moment { before: self.level_before.clone(), after: self.sim.state.level.clone(), fraction }
    }

    /// Has the next tick start the level again.
    pub fn restart_level(&mut self) {
        self.input.restart = true;
    }

    /// Has the next tick press or shoot what the player looks at.
    pub fn use_what_is_aimed_at(&mut self) {
        self.input.uses = true;
    }

    /// The body as the next tick's move will find it.
    pub fn next_state(&self, level: &Level) -> State {
        let state = self.sim.state.before_move(&self.input, level.frame.up.vector());
        State { crouched: state.crouched || self.arrives_crouched, ..state }
    }

    /// The body that the next tick will move.
    pub fn body(&self) -> BodyConfig {
        self.input.body.unwrap_or(self.sim.state.body)
    }

    /// What the last tick asked for.
    pub fn velocity(&self) -> Vec3 {
        self.input.velocity
    }

    /// Whether the last tick was asked to move, and got almost nowhere.
    pub fn is_held_up(&self) -> bool {
        let asked = self.input.velocity / self.sim.tick_rate;
        let progress = (self.after.position - self.before.position - self.sim.report.ride.carried).dot(asked);
        let is_steered =
            !self.sim.state.is_coasting() && !self.sim.report.is_forced() && !self.sim.state.level.has_ended();
        progress < HELD_UP_PROGRESS * asked.length_squared() && is_steered
    }

    pub fn set_body(&mut self, body: BodyConfig) {
        self.input.body = Some(body);
    }

    pub fn teleport(&mut self, position: Vec3, is_crouched: bool) {
        self.arrives_crouched = is_crouched;
        self.input.teleport = Some(position);
        self.input.velocity = Vec3::ZERO;
    }

    /// Puts the body into a state that it did not tick into, with nothing left over from before.
    pub fn set_state(&mut self, state: State) {
        *self = Self { yaw: self.yaw, pitch: self.pitch, ..Self::new(state) };
    }

    pub fn face(&mut self, level: &Level, direction: Vec3) {
        (self.yaw, self.pitch) = level.frame.angles(direction);
    }

    /// Where the eye is and which way it looks, including a teleport that the next tick has yet to make.
    pub fn pose(&self, level: &Level) -> Pose {
        let (state, frame) = (self.next_state(level), level.frame);
        Pose { eye: state.eye(frame.up.vector()), forward: frame.direction(self.yaw, self.pitch) }
    }

    /// By radians to the right and down.
    pub fn turn(&mut self, by: Vec2) {
        self.yaw = (self.yaw - by.x) % TAU;
        self.pitch = (self.pitch - by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Whether nothing would change with no key held.
    pub fn is_at_rest(&self) -> bool {
        let state = &self.sim.state;
        let is_falling = state.body.mode() == Mode::Walk
            && !state.grounded
            && !self.sim.report.is_stuck
            && !matches!(self.sim.report.gait, Gait::Swimming | Gait::Climbing);
        !self.has_pending_input() && self.before == self.after && !is_falling
    }

    /// Whether something waits for the next tick, such as a teleport or a restart.
    pub fn has_pending_input(&self) -> bool {
        self.input != Input::default()
    }

    /// The next tick's input, with these keys held. `speed` is in metres a second.
    pub fn steer(&mut self, level: &Level, Steering { direction: keys, is_fast }: Steering, speed: f32) -> Input {
        let frame = level.frame;
        // A swimmer is steered as a flyer is.
        let walks = self.body().mode() == Mode::Walk && self.sim.report.gait != Gait::Swimming;
        let right = frame.direction(self.yaw - FRAC_PI_2, 0.0);
        let forward = frame.direction(self.yaw, if walks { 0.0 } else { self.pitch });
        let direction = right * keys.x + forward * keys.z + frame.up.vector() * if walks { 0.0 } else { keys.y };
        let direction = direction.clamp_length_max(1.0);
        let crouch = std::mem::take(&mut self.arrives_crouched) || keys.y < 0.0;
        let controls = Controls { direction, jump: walks && keys.y > 0.0, crouch: walks && crouch, sprint: is_fast };
        let speed = frame.units(speed);
        let wish = self.sim.input_for(controls, speed);
        let eased = self.input.velocity.lerp(wish.velocity, EASING);
        // Easing in the air would carry a sprint into the jump, and shorten a jump from a standstill.
        let is_exact = self.sim.is_airborne_with(controls) || eased.distance(wish.velocity) < 0.01 * speed;
        let velocity = if is_exact { wish.velocity } else { eased };

        let look = Some(frame.direction(self.yaw, self.pitch));
        let input = Input {
            velocity,
            look,
            body: self.input.body,
            teleport: self.input.teleport,
            restart: self.input.restart,
            uses: self.input.uses,
            ..wish
        };
        self.input = Input { velocity, crouch: input.crouch, ..Input::default() };
        input
    }

    pub fn tick(&mut self, level: &Level, input: &Input) {
        let up = level.frame.up.vector();
        let from = self.sim.state.before_move(input, up);
        let is_placed = input.teleport.is_some() || from.body.mode() != self.sim.state.body.mode();
        let was_on_a_face = self.is_on_a_face();
        let started = Instant::now();
        self.sim.tick(level, input, &mut ());
        self.move_time = Some(running_mean(self.move_time, started.elapsed()));

        let state = self.sim.state.clone();
        let has_met_a_teleporter = self.sim.report.events.iter().any(|event| event.is_a_teleport());
        let is_teleported = is_placed || has_met_a_teleporter;
        let from = if has_met_a_teleporter { State { position: state.position, ..from } } else { from };
        self.level_before = from.level.clone();
        self.yaw = (self.yaw + self.sim.report.ride.turned) % TAU;
        if let Some(facing) = self.sim.report.events.iter().find_map(|event| event.new_facing(level)) {
            self.face(level, facing);
        }
        self.before =
            if is_teleported { Keyframe::of(&State { crouched: state.crouched, ..from.clone() }) } else { self.after };
        let eye_height = state.eye_height() + self.eye_lag(&from, was_on_a_face, up);
        self.after = Keyframe { position: state.position, eye_height };

        let has_moved = is_teleported || state.position != from.position;
        if has_moved || input.body.is_some() || !self.sim.report.contacts.is_empty() {
            self.contacts.clone_from(&self.sim.report.contacts);
        }
        if self.is_on_a_face() && self.sim.report.ground.is_some_and(|ground| level.mover_of(ground.triangle).is_none())
        {
            self.safe_ground = Some(state.clone());
        }
        if has_moved {
            log::debug!("body at {}", level.frame.in_file(state.position));
        }
    }

    fn is_on_a_face(&self) -> bool {
        self.sim.report.ground.is_some_and(|ground| ground.feature == Feature::Face)
    }

    /// How far above its true height the eye is shown, after a tick that started at `from`.
    fn eye_lag(&self, from: &State, was_on_a_face: bool, up: Vec3) -> f32 {
        let state = &self.sim.state;
        let BodyConfig::Walk(walker) = state.body else { return 0.0 };
        // A ramp is smooth already, and an eye that lagged on it would sag.
        let is_tilted = self.sim.report.ground.is_some_and(|ground| ground.normal.dot(up) < 0.9999);
        let is_on_a_ramp = was_on_a_face && self.is_on_a_face() && is_tilted;
        let has_stepped = from.grounded && state.grounded && !is_on_a_ramp;
        let climbed =
            if has_stepped { (state.position - from.position - self.sim.report.ride.carried).dot(up) } else { 0.0 };

        let max_lag = MAX_EYE_LAG * walker.size().height;
        let lag = ((self.before.eye_height - climbed - state.eye_height()) * EYE_LAG).clamp(-max_lag, max_lag);
        if lag.abs() < 0.001 * max_lag { 0.0 } else { lag }
    }

    /// The body and its eye, `fraction` of the way through the last tick.
    pub fn shown(&self, level: &Level, fraction: f32) -> ShownBody {
        let (up, last) = (level.frame.up.vector(), self.sim.state.clone());
        let between = State { position: self.before.position.lerp(self.after.position, fraction), ..last.clone() };
        if last.body.mode() == Mode::Noclip {
            return ShownBody { eye: between.position, state: between };
        }
        // A fast body can go around a corner in one tick, and the straight line then cuts through the corner.
        let cuts_a_corner = level.still_tree.intersect(last.lower_center(up), between.lower_center(up)).is_some();
        let state = if cuts_a_corner { last } else { between };

        let eye_height = self.before.eye_height + (self.after.eye_height - self.before.eye_height) * fraction;
        let (inside, eye) = (state.lower_center(up), state.position + up * eye_height);
        // An eye that lags into a crouch must not be left above a low ceiling.
        let ceiling = level.still_tree.intersect(inside, eye);
        ShownBody { state, eye: ceiling.map_or(eye, |hit| inside.lerp(eye, 0.95 * hit.t)) }
    }
}
