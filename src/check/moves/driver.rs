//! Steers the real walker by the rules of play, and keeps the controls of each tick.

use glam::Vec3;

use crate::check::places::graph::{Place, PlaceKind, Travel};
use crate::check::space::gates::Presence;
use crate::check::space::layout::Layout;
use crate::check::space::settings::{CheckSettings, MAX_FLIGHT_TICKS};
use crate::entity::{EntityId, LevelState, Mover, Phase};
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::effects::Event;
use crate::sim::rules::Controls;
use crate::sim::{BodyConfig, Gait, Input, Sim, State, TICK_RATE};
use crate::{Capsule, Contact, WalkerSize};

/// A body is at a place if it is within this many radii.
const ARRIVED: f32 = 0.01;

/// The same for a body that water, a stream or a mover keeps from standing quite still. A dive also drifts by at most this.
pub const ADRIFT: f32 = 0.2;

/// A tick that gains at least this fraction of what it asks for is free, and one that gains less than the next is stalled.
const FREE: f32 = 0.99;
pub const STALLED: f32 = 0.02;

/// A body that is put somewhere may sink for this many ticks, by half a radius in each, to find a foothold.
const FOOTHOLD_TICKS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkEnd {
    /// Nothing was in the way, and the ground was smooth, so the same way can be walked back.
    Free,
    /// The body is on the ground, as near as it gets.
    Hindered,
    /// The body is in the air, in water or on a ladder, or the run has ended.
    Airborne,
}

/// The body after a tick.
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    pub feet: Vec3,
    pub crouched: bool,
    pub gait: Gait,
    pub travel: Travel,
    /// The mover that it stands on.
    pub carrier: Option<EntityId>,
}

/// A moment to go back to.
#[derive(Clone)]
pub struct Mark {
    pub state: State,
    ticks: usize,
}

pub struct Driver<'a> {
    pub level: &'a Level,
    pub sim: Sim,
    pub size: WalkerSize,
    pub tape: Vec<Controls>,
    /// The body before the tape, and after each of its ticks.
    pub trail: Vec<Trace>,
    /// The input of each tick of the tape, if they are kept for a recording.
    pub inputs: Option<Vec<Input>>,
    /// The entities that have noticed the body, each with the length of the tape at that tick.
    pub sensed: Vec<(usize, EntityId)>,
    /// What the body is stood in.
    pub level_state: LevelState,
    /// The length of the tape at each tick that looks as if it broke one of the solver's rules.
    pub suspect_ticks: Vec<usize>,
    /// All that were run, whether or not they are on the tape.
    pub tick_count: u64,
    speed: f32,
}

impl<'a> Driver<'a> {
    pub fn new(level: &'a Level, settings: &CheckSettings, layout: &Layout) -> Self {
        Self::in_state(level, settings, layout.state.unshared())
    }

    pub fn in_state(level: &'a Level, settings: &CheckSettings, level_state: LevelState) -> Self {
        Self {
            level,
            sim: Sim::new(settings.start_state(), TICK_RATE),
            size: settings.walker.size(),
            tape: Vec::new(),
            trail: Vec::new(),
            inputs: None,
            sensed: Vec::new(),
            level_state,
            suspect_ticks: Vec::new(),
            tick_count: 0,
            speed: settings.speed,
        }
    }

    /// Stands the body somewhere, with an empty tape.
    pub fn stand(&mut self, feet: Vec3, crouched: bool) {
        let state = State { grounded: true, crouched, ..State::at(feet, self.sim.state.body) };
        self.rewind(&Mark { state: state.in_level(self.level_state.clone()), ticks: 0 });
        self.trail.clear();
        self.trail.push(Trace { feet, crouched, gait: Gait::OnFoot, travel: Travel::Walk, carrier: None });
    }

    pub fn put_at(&mut self, place: &Place) {
        self.stand(place.feet, place.crouched);
        if place.kind != PlaceKind::Ground {
            self.sim.state.grounded = false;
            self.trail[0].gait = Gait::Swimming;
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { state: self.sim.state.clone(), ticks: self.tape.len() }
    }

    pub fn rewind(&mut self, mark: &Mark) {
        self.sim.state.clone_from(&mark.state);
        self.tape.truncate(mark.ticks);
        self.trail.truncate(mark.ticks + 1);
        self.inputs.iter_mut().for_each(|inputs| inputs.truncate(mark.ticks));
        self.sensed.truncate(self.sensed.partition_point(|(tick, _)| *tick <= mark.ticks));
        self.suspect_ticks.retain(|tick| *tick <= mark.ticks);
    }

    /// The entities that have noticed the body since a mark, with repeats.
    pub fn sensed_since(&self, mark: &Mark) -> impl Iterator<Item = EntityId> {
        let ticks = mark.ticks;
        self.sensed.iter().rev().take_while(move |(tick, _)| *tick > ticks).map(|(_, id)| *id)
    }

    pub fn feet(&self) -> Vec3 {
        self.sim.state.position
    }

    pub fn last(&self) -> Trace {
        self.trail[self.trail.len() - 1]
    }

    pub fn presence(&self, trace: &Trace) -> Presence {
        let heights = [self.size.radius, self.size.height_when(trace.crouched) - self.size.radius];
        let ends = heights.map(|height| trace.feet + self.level.frame.up.vector() * height);
        (Capsule { ends, radius: self.size.radius }, trace.carrier)
    }

    /// Whether the player has died or has left by an exit.
    pub fn has_ended(&self) -> bool {
        self.sim.state.level.has_ended()
    }

    /// Whether the body is on foot and on the ground, and plays on.
    pub fn is_grounded(&self) -> bool {
        self.sim.state.grounded && matches!(self.last().gait, Gait::OnFoot | Gait::Blown) && !self.has_ended()
    }

    pub fn is_swimming(&self) -> bool {
        self.last().gait == Gait::Swimming && !self.is_thrown() && !self.has_ended()
    }

    pub fn is_climbing(&self) -> bool {
        self.last().gait == Gait::Climbing && !self.is_thrown() && !self.has_ended()
    }

    /// Whether the last tick has launched or teleported the body.
    pub fn is_thrown(&self) -> bool {
        self.last().travel >= Travel::Launch
    }

    /// The distance that running covers in one tick.
    pub fn stride(&self) -> f32 {
        self.speed / TICK_RATE
    }

    /// The checker sprints while it is crouched, which gives the running speed. Creeping would only take more ticks.
    pub fn input(&self, controls: Controls) -> Input {
        self.sim.input_for(Controls { sprint: self.sim.state.crouched, ..controls }, self.speed)
    }

    pub fn tick(&mut self, controls: Controls) {
        self.tick_with(controls, self.input(controls));
    }

    /// It stops if the run ends.
    pub fn play(&mut self, tape: &[Controls]) {
        for controls in tape {
            if !self.has_ended() {
                self.tick(*controls);
            }
        }
    }

    /// A tick in which the player only looks, and perhaps presses or shoots.
    pub fn glance(&mut self, look: Vec3, uses: bool) {
        let controls = Controls { crouch: self.sim.state.crouched, ..Controls::default() };
        self.tick_with(controls, Input { look: Some(look), uses, ..self.input(controls) });
    }

    /// A tick in which the player only changes bodies.
    pub fn change_body(&mut self, body: BodyConfig) {
        let controls = Controls { crouch: self.sim.state.crouched, ..Controls::default() };
        self.tick_with(controls, Input { body: Some(body), ..self.input(controls) });
    }

    fn tick_with(&mut self, controls: Controls, input: Input) {
        self.inputs.iter_mut().for_each(|inputs| inputs.push(input));
        let State { position: before, grounded: was_grounded, .. } = self.sim.state;
        self.sim.tick(self.level, &input, &mut ());
        self.tape.push(controls);
        self.tick_count += 1;
        let Sim { state, report, .. } = &self.sim;
        let travel = match report.gait {
            _ if report.events.iter().any(|event| event.is_a_teleport()) => Travel::Teleport,
            _ if report.events.contains(&Event::Launched) => Travel::Launch,
            Gait::Blown if !state.grounded => Travel::Launch,
            Gait::Swimming => Travel::Swim,
            Gait::Climbing => Travel::Ladder,
            _ if controls.jump => Travel::Jump,
            _ if state.crouched => Travel::Crouch,
            _ => Travel::Walk,
        };
        let carrier = report.ground.and_then(|ground| Mover::entity_of(ground.collider));
        self.trail.push(Trace { feet: state.position, crouched: state.crouched, gait: report.gait, travel, carrier });
        self.sensed.extend(report.sensed.iter().map(|id| (self.tape.len(), *id)));
        let is_too_far = self.flat_offset_to(before).length() > self.stride() + ARRIVED * self.size.radius;
        if report.is_stuck || (was_grounded && self.is_grounded() && is_too_far && !report.is_forced()) {
            self.suspect_ticks.push(self.tape.len());
        }
    }

    pub fn flat_offset_to(&self, target: Vec3) -> Vec3 {
        (target - self.feet()).reject_from_normalized(self.level.frame.up.vector())
    }

    /// The direction that runs at `target`, and stops over it.
    pub fn towards(&self, target: Vec3) -> Vec3 {
        (self.flat_offset_to(target) / self.stride()).clamp_length_max(1.0)
    }

    pub fn is_at(&self, feet: Vec3) -> bool {
        let tolerance = if self.last().gait == Gait::OnFoot { ARRIVED } else { ADRIFT };
        (self.is_grounded() || self.is_swimming()) && self.feet().distance(feet) < tolerance * self.size.radius
    }

    /// Walks at `target` until the body is over it, gets no nearer, or leaves the ground.
    /// Going on while it slides is what finds a door that is hardly wider than the body.
    pub fn walk_towards(&mut self, target: Vec3, crouch: bool) -> WalkEnd {
        let gradient = self.size.max_slope.to_radians().tan();
        let mut end = WalkEnd::Free;
        let mut distance = self.flat_offset_to(target).length();
        while distance > ARRIVED.powi(2) * self.size.radius {
            let (before, asked) = (self.feet(), distance.min(self.stride()));
            self.tick(Controls { direction: self.towards(target), crouch, ..Controls::default() });
            if !self.is_grounded() {
                return WalkEnd::Airborne;
            }
            let rest = self.flat_offset_to(target).length();
            let gain = (std::mem::replace(&mut distance, rest) - rest) / asked;
            let rise = (self.feet() - before).dot(self.level.frame.up.vector()).abs();
            let is_rounding = asked < ARRIVED * self.size.radius;
            if !is_rounding && (gain < FREE || rise * FREE > asked * gradient || self.overhangs_an_edge()) {
                end = WalkEnd::Hindered;
            }
            if gain < STALLED {
                break;
            }
        }
        end
    }

    /// A body that has rolled up over an edge may run off it on the way back.
    fn overhangs_an_edge(&self) -> bool {
        let (triangles, up) = (self.level.tree.triangles(), self.level.frame.up.vector() * self.size.radius);
        let is_on_a_face = |ground: Contact| ground.normal.dot(triangles[ground.triangle].normal()).abs() > FREE;
        let [above, below] = [self.feet() + up, self.feet() - 0.5 * up];
        !self.sim.report.ground.is_some_and(is_on_a_face)
            && self.level.query(&self.sim.state.level, Aabb::around([above, below]), |world| {
                world.intersect(above, below).is_none()
            })
    }

    /// The direction that swims at `target`. The level and the upright part are limited apart, so that the body slides along a lip at speed.
    pub fn swimming_towards(&self, target: Vec3) -> Vec3 {
        let up = self.level.frame.up.vector();
        let rise = ((target - self.feet()).dot(up) / self.stride()).clamp(-1.0, 1.0);
        (self.towards(target) + up * rise).clamp_length_max(1.0)
    }

    /// Swims at `target` until the body is there, gets no nearer, or is out of the water.
    pub fn swim_towards(&mut self, target: Vec3, crouch: bool) {
        let mut stalls = 0;
        let mut nearest = self.feet().distance(target);
        while nearest > 0.1 * ADRIFT * self.size.radius && stalls < 2 && self.is_swimming() {
            self.tick(Controls { direction: self.swimming_towards(target), crouch, ..Controls::default() });
            let distance = self.feet().distance(target);
            let is_plunging = self.sim.state.vertical_speed < 0.0;
            stalls =
                if nearest - distance > STALLED * nearest.min(self.stride()) || is_plunging { 0 } else { stalls + 1 };
            nearest = if is_plunging { distance } else { nearest.min(distance) };
        }
    }

    /// Swims straight up, or down with a `sign` of -1, as far as the body gets without sliding aside.
    pub fn swim_vertically(&mut self, sign: f32, crouch: bool) {
        let (start, direction) = (self.feet(), self.level.frame.up.vector() * sign);
        for _ in 0..MAX_FLIGHT_TICKS {
            let before = self.mark();
            self.tick(Controls { direction, crouch, ..Controls::default() });
            let is_plunging = self.sim.state.vertical_speed < 0.0;
            if !self.is_swimming() {
                return;
            }
            if !is_plunging && self.flat_offset_to(start).length() > ADRIFT * self.size.radius {
                return self.rewind(&before);
            }
            if !is_plunging && self.feet().distance(before.state.position) < STALLED * self.stride() {
                return;
            }
        }
    }

    /// Walks or swims straight at `target`, whichever the body does now.
    pub fn head_for(&mut self, target: Vec3, crouch: bool) {
        if self.is_swimming() {
            self.swim_towards(target, crouch);
        } else if self.is_grounded() {
            self.walk_towards(target, crouch);
        }
    }

    /// Returns whether a straight move gets to `feet`. If not, it is taken back.
    pub fn try_to_reach(&mut self, feet: Vec3, crouch: bool) -> bool {
        let before = self.mark();
        self.head_for(feet, crouch);
        let has_arrived = self.is_at(feet);
        if !has_arrived {
            self.rewind(&before);
        }
        has_arrived
    }

    /// Where the crouched body comes to stand if it is put at `feet`, if that is near. Volumes do not act on it.
    /// It leaves the tape empty.
    pub fn foothold_near(&mut self, feet: Vec3) -> Option<Vec3> {
        self.stand(feet, true);
        self.sim.state.grounded = false;
        self.sim.state.level.phase = Phase::Paused;
        // A paused level whose clock has not run is taken as it is modelled.
        self.sim.state.level.clock = if self.level.entities.is_empty() { 0.0 } else { f64::MIN_POSITIVE };
        for _ in 0..FOOTHOLD_TICKS {
            self.sim.state.vertical_speed = -0.5 * self.size.radius * TICK_RATE;
            self.tick(Controls { crouch: true, ..Controls::default() });
            if self.is_grounded() || self.sim.report.is_stuck {
                break;
            }
        }
        let foothold = self.feet();
        let is_near = self.is_grounded() && foothold.distance(feet) < 0.5 * FOOTHOLD_TICKS as f32 * self.size.radius;
        self.stand(foothold, true);
        is_near.then_some(foothold)
    }
}
