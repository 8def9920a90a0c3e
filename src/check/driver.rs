//! Steers the real walker by the rules of play, and keeps the controls of each tick.

use glam::Vec3;

use super::settings::CheckSettings;
use crate::level::Level;
use crate::sim::rules::Controls;
use crate::sim::{Input, Sim, State, TICK_RATE};
use crate::{Contact, WalkerSize};

/// A body is at a place if it is within this many radii.
const ARRIVED: f32 = 0.01;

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
    Airborne,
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
    /// Whether the body has been crouched in a tick since it was [stood](Self::stand) somewhere.
    pub has_crouched: bool,
    /// The length of the tape at each tick that looks as if it broke one of the solver's rules.
    pub suspect_ticks: Vec<usize>,
    /// All that were run, whether or not they are on the tape.
    pub tick_count: u64,
    speed: f32,
}

impl<'a> Driver<'a> {
    pub fn new(level: &'a Level, settings: &CheckSettings) -> Self {
        Self {
            level,
            sim: Sim::new(settings.start_state(), TICK_RATE),
            size: settings.walker.size(),
            tape: Vec::new(),
            has_crouched: false,
            suspect_ticks: Vec::new(),
            tick_count: 0,
            speed: settings.speed,
        }
    }

    /// Stands the body somewhere, with an empty tape.
    pub fn stand(&mut self, feet: Vec3, crouched: bool) {
        let state = State { grounded: true, crouched, ..State::at(feet, self.sim.state.body) };
        self.rewind(&Mark { state, ticks: 0 });
        self.has_crouched = false;
    }

    pub fn mark(&self) -> Mark {
        Mark { state: self.sim.state.clone(), ticks: self.tape.len() }
    }

    pub fn rewind(&mut self, mark: &Mark) {
        self.sim.state.clone_from(&mark.state);
        self.tape.truncate(mark.ticks);
        self.suspect_ticks.retain(|tick| *tick <= mark.ticks);
    }

    pub fn feet(&self) -> Vec3 {
        self.sim.state.position
    }

    pub fn is_grounded(&self) -> bool {
        self.sim.state.grounded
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
        let State { position: before, grounded: was_grounded, .. } = self.sim.state;
        self.sim.tick(self.level, &self.input(controls), &mut ());
        self.tape.push(controls);
        self.tick_count += 1;
        self.has_crouched |= self.sim.state.crouched;
        let is_too_far = self.flat_offset_to(before).length() > self.stride() + ARRIVED * self.size.radius;
        if self.sim.report.is_stuck || (was_grounded && self.is_grounded() && is_too_far) {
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
        self.is_grounded() && self.feet().distance(feet) < ARRIVED * self.size.radius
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
        let (tree, up) = (&self.level.paused_tree, self.level.frame.up.vector() * self.size.radius);
        let is_on_a_face = |ground: Contact| ground.normal.dot(tree.triangles()[ground.triangle].normal()).abs() > FREE;
        !self.sim.report.ground.is_some_and(is_on_a_face)
            && tree.intersect(self.feet() + up, self.feet() - 0.5 * up).is_none()
    }

    /// Returns whether a straight walk gets to `feet`. If not, it is taken back.
    pub fn try_walk_to(&mut self, feet: Vec3, crouch: bool) -> bool {
        let before = self.mark();
        self.walk_towards(feet, crouch);
        let has_arrived = self.is_at(feet);
        if !has_arrived {
            self.rewind(&before);
        }
        has_arrived
    }

    /// Where the crouched body comes to stand if it is put at `feet`, if that is near. It leaves the tape empty.
    pub fn foothold_near(&mut self, feet: Vec3) -> Option<Vec3> {
        self.stand(feet, true);
        self.sim.state.grounded = false;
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
