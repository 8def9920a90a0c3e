//! One tick: an input goes in, and a state comes out.

use glam::Vec3;
use smallvec::SmallVec;

use super::effects::{Effects, Event, Sensed};
use super::gait::{Gait, choose_gait};
use super::sensors::{sense_the_body, sense_the_player};
use super::{BodyConfig, Input, SphereConfig, State, WalkerConfig};
use crate::body::WalkObserver;
use crate::entity::{Cause, Effect, Mover, Phase};
use crate::geom::Aabb;
use crate::level::{Level, Nearby};
use crate::solver::{DEFAULT_MAX_PASSES, FaultySphere};
use crate::{Contact, Ride, Sphere, WalkState, Walker};

/// A mover that would crush the body is made late by these shares of a tick, one after the other, until there is room.
const DELAYS: [f64; 3] = [0.5, 0.25, 0.25];

/// The most tries of one tick. It is enough for three movers to wait.
const MAX_TRIES: usize = 3 * DELAYS.len() + 1;

/// Ticks in a second, in the window and by default in a recording.
pub const TICK_RATE: f32 = 60.0;

/// What the solver did in a tick.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub contacts: Vec<Contact>,
    pub ground: Option<Contact>,
    /// The contact with ground that is too steep to walk on, if that holds the walker up.
    pub steep_ground: Option<Contact>,
    pub passes: u32,
    /// Whether the body does not fit where it is.
    pub is_stuck: bool,
    pub ride: Ride,
    pub gait: Gait,
    pub events: Vec<Event>,
    pub sensed: Sensed,
}

impl Report {
    /// Whether more than the player's wish and a carry has moved the body.
    pub fn is_forced(&self) -> bool {
        self.ride.pushed != Vec3::ZERO
            || self.gait != Gait::OnFoot
            || self.events.iter().any(|event| event.moves_the_body())
    }
}

#[derive(Clone, Debug)]
pub struct Sim {
    pub state: State,
    /// What the solver did in the last tick.
    pub report: Report,
    pub tick_rate: f32,
    /// The most passes in one push.
    pub max_passes: u32,
    /// In a lesson, this flies in place of the real sphere.
    pub faulty_sphere: Option<FaultySphere>,
    /// False only in a lesson.
    pub is_carried: bool,
    nearby: Nearby,
    /// The bodies of the last ticks, kept so that their buffers are reused.
    sphere: Option<Sphere>,
    walker: Option<Walker>,
}

impl Sim {
    pub fn new(state: State, tick_rate: f32) -> Self {
        let report = Report::default();
        Self {
            state,
            report,
            tick_rate,
            max_passes: DEFAULT_MAX_PASSES,
            faulty_sphere: None,
            is_carried: true,
            nearby: Nearby::default(),
            sphere: None,
            walker: None,
        }
    }

    pub fn tick(&mut self, level: &Level, input: &Input, observer: &mut impl WalkObserver) {
        self.state = self.state.before_move(input, level.frame.up.vector());
        // The position is rounded as a recording would round it, so that a replay from any tick is exact.
        self.state.position = level.frame.local(level.frame.in_file(self.state.position));
        self.clear_report();
        if level.entities.is_empty() {
            self.nearby.find(level, Aabb::EMPTY);
            self.nearby.pose(level, &self.state.level, &self.state.level);
            return self.move_body(level, input, observer);
        }
        let ride_seconds = if self.state.level.phase == Phase::Running { 1.0 / self.tick_rate } else { 0.0 };
        self.nearby.find_with_ride(level, self.reach_of_tick(level, input), ride_seconds);
        match self.state.level.phase {
            Phase::Running => self.tick_with_the_level(level, input, observer),
            Phase::Held => self.tick_in_a_held_level(level, input, observer),
            Phase::Died | Phase::Exited => {}
            Phase::Paused | Phase::Unknown => {
                self.nearby.hold(level, &self.state.level);
                self.move_body(level, input, observer);
            }
        }
    }

    fn clear_report(&mut self) {
        self.report.contacts.clear();
        self.report = Report { contacts: std::mem::take(&mut self.report.contacts), ..Report::default() };
    }

    /// A box around all that the body may touch or feel for in its own move.
    fn reach_of_tick(&self, level: &Level, input: &Input) -> Aabb {
        let State { body, vertical_speed, air_velocity, momentum, .. } = self.state;
        let mut speed = input.velocity.length() + vertical_speed.abs() + air_velocity.length() + momentum.length();
        let mut margin = 2.0 * body.radius();
        if let BodyConfig::Walk(walker) = body {
            let size = walker.size();
            let gradient = size.max_slope.to_radians().tan().max(1.0);
            speed = speed * (1.0 + gradient)
                + (2.0 * size.gravity * size.jump_height).sqrt()
                + size.gravity / self.tick_rate;
            margin +=
                2.0 * size.step_height + size.radius * gradient + size.height - size.height_when(self.state.crouched);
        }
        Aabb::around(self.state.capsule(level.frame.up.vector()).ends).grown(margin + speed / self.tick_rate)
    }

    /// The movers move, then the body does, and then the entities that it has set off act.
    fn tick_with_the_level(&mut self, level: &Level, input: &Input, observer: &mut impl WalkObserver) {
        let (before, seconds) = (self.state.clone(), 1.0 / f64::from(self.tick_rate));
        let mut next = before.level.clone();
        next.clock += seconds;

        let mut delayed: SmallVec<[u32; MAX_TRIES]> = SmallVec::new();
        loop {
            self.nearby.pose(level, &before.level, &next);
            self.state.level = next;
            self.move_body(level, input, observer);
            let Some(id) = self.report.ride.crushed_by.and_then(Mover::entity_of) else { break };
            let delay = DELAYS.get(delayed.iter().filter(|other| **other == id).count());
            let Some((delay, mover)) =
                delay.zip(level.entities[id as usize].mover.as_ref()).filter(|_| delayed.len() + 1 < MAX_TRIES)
            else {
                break;
            };
            delayed.push(id);
            next = std::mem::replace(&mut self.state, before.clone()).level;
            mover.motion.delay(id, &mut next, delay * seconds);
            self.clear_report();
            observer.started_over();
        }
        let mut effects = Effects::new(level, &mut self.state, &mut self.report.events);
        sense_the_player(&mut effects, &self.nearby.ids, &before, input);
        effects.deliver_signals();
        self.report.sensed = effects.sensed;
    }

    fn tick_in_a_held_level(&mut self, level: &Level, input: &Input, observer: &mut impl WalkObserver) {
        let mut before = self.state.clone();
        self.nearby.hold(level, &before.level);
        self.move_body(level, input, observer);
        let mut effects = Effects::new(level, &mut self.state, &mut self.report.events);
        sense_the_body(&mut effects, &self.nearby.ids, &before, input);
        if !effects.state.level.signals().is_empty() {
            effects.deliver_signals();
            // A trigger may have switched on a teleporter that the body is in, and the next tick would not know.
            if !effects.events.iter().any(|event| event.moves_the_body()) {
                sense_the_body(&mut effects, &self.nearby.ids, &before, input);
            }
        }
        self.report.sensed = effects.sensed;
        before.level.phase = self.state.level.phase;
        self.state.level = before.level;
    }

    fn move_body(&mut self, level: &Level, input: &Input, observer: &mut impl WalkObserver) {
        let (body, displacement) = (self.state.body, input.velocity / self.tick_rate);
        let position = match body {
            BodyConfig::Noclip(_) => self.state.position + displacement,
            BodyConfig::Fly(sphere) => self.fly(level, sphere, displacement, observer),
            BodyConfig::Walk(walker) => return self.walk(level, walker, input, observer),
        };
        self.state = State::at(position, body).in_level(std::mem::take(&mut self.state.level));
    }

    fn fly(
        &mut self,
        level: &Level,
        config: SphereConfig,
        displacement: Vec3,
        observer: &mut impl WalkObserver,
    ) -> Vec3 {
        let (from, radius) = (self.state.position, config.radius());
        let world = self.nearby.view(level, &self.state.level);
        if let Some(sphere) = &mut self.faulty_sphere {
            let end = sphere.slide(&world, from.into(), displacement.into(), radius.into(), observer);
            self.report.passes = sphere.passes;
            return end.as_vec3();
        }
        self.sphere.take_if(|sphere| sphere.radius() != radius || sphere.solver() != config.solver);
        let sphere = self.sphere.get_or_insert_with(|| Sphere::with_valid_radius(radius).with_solver(config.solver));
        sphere.push_solver.max_passes = self.max_passes;
        let motion = sphere.slide_observed(&world, from, displacement, observer);
        self.report.contacts.extend(motion.contacts);
        self.report.passes = motion.passes;
        self.report.is_stuck = !motion.resolved;
        self.report.ride = motion.ride;
        motion.position
    }

    fn walk(&mut self, level: &Level, config: WalkerConfig, input: &Input, observer: &mut impl WalkObserver) {
        let (size, up, seconds) = (config.size(), level.frame.up.vector(), 1.0 / self.tick_rate);
        self.walker.take_if(|walker| walker.size() != size || walker.up() != up);
        let walker = self.walker.get_or_insert_with(|| Walker::with_valid_size(size, up));
        walker.push_solver.max_passes = self.max_passes;
        walker.is_carried = self.is_carried;

        let world = self.nearby.view(level, &self.state.level);
        let State { position, vertical_speed, air_velocity, momentum, grounded, crouched, .. } = self.state;
        let before = WalkState { feet: position, vertical_speed, air_velocity, momentum, grounded, crouched };
        let ids =
            if matches!(self.state.level.phase, Phase::Running | Phase::Held) { &self.nearby.ids[..] } else { &[] };
        let near = ids.iter().map(|id| (*id, &level.entities[*id as usize]));
        let volumes = near.filter(|(id, entity)| entity.is_on(*id, &self.state.level)).map(|(_, entity)| entity);
        let chosen = choose_gait(level, volumes, &world, walker, before, input, seconds);
        let stride = walker.step_observed(&world, chosen.state, chosen.wish, seconds, observer);
        self.report.contacts.extend(stride.contacts);
        self.report.ground = stride.ground;
        self.report.steep_ground = stride.steep_ground;
        self.report.passes = stride.passes;
        self.report.is_stuck = !stride.resolved;
        self.report.ride = stride.ride;
        self.report.gait = chosen.gait;
        let state = &mut self.state;
        WalkState {
            feet: state.position,
            vertical_speed: state.vertical_speed,
            air_velocity: state.air_velocity,
            momentum: state.momentum,
            grounded: state.grounded,
            crouched: state.crouched,
        } = stride.state;
        if chosen.gait == Gait::Swimming && !state.grounded {
            state.vertical_speed = chosen.sinking_speed;
        }
    }
}

impl Sim {
    /// Sends every entity a signal, as if a map fired them all at once. Those that would end the run are passed over.
    pub fn set_off_all(&mut self, level: &Level) {
        let mut effects = Effects::new(level, &mut self.state, &mut self.report.events);
        for (id, entity) in level.entities.with_ids().filter(|(_, entity)| !entity.behavior.effect.moves_bodies()) {
            if !matches!(entity.behavior.effect, Effect::Kill | Effect::Exit { .. }) {
                effects.set_off(id, Cause::Signal);
            }
        }
    }
}

/// A walker's state after some ticks in the middle of a level whose entities have all been set off.
#[cfg(any(test, fuzzing))]
pub fn run_with_all_set_off(level: &Level, ticks: usize) -> State {
    let body = super::Bodies::first_in(level).for_mode(super::Mode::Walk);
    let mut sim = Sim::new(State::at(level.bounds().center(), body).in_level(level.first_state()), TICK_RATE);
    sim.set_off_all(level);
    let input =
        Input { velocity: Vec3::X * level.frame.units(1.0), uses: true, look: Some(Vec3::X), ..Input::default() };
    (0..ticks).for_each(|_| sim.tick(level, &input, &mut ()));
    sim.state
}
