//! Follows a move that has left the ground to its end, through launchers, teleporters, ladders and into water.

use std::f32::consts::{FRAC_PI_4, TAU};
use std::hash::BuildHasher;

use fastrand::Rng;
use glam::Vec3;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::driver::{Driver, STALLED};
use super::mover::{MoveEnd, Mover};
use crate::check::places::graph::{Place, PlaceId, PlaceKind, Travel};
use crate::check::space::settings::MAX_FLIGHT_TICKS;
use crate::entity::{Effect, Phase};
use crate::geom::Aabb;
use crate::sim::rules::Controls;
use crate::sim::{Gait, TICK_RATE};

/// The most places on one ground in one column. There are several only where no walk joins them.
const MAX_PLACES_ALIKE: usize = 4;

/// How many random ways on are tried each time that the body is thrown or takes hold of a ladder. That happens from many places.
const VARIATIONS: usize = 3;

/// The most ladders and pools that one move passes.
const MAX_STOPS: usize = 4;

/// Why a flight is no longer just followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The move has ended, and has been noted if it is of any use.
    Ended,
    Thrown,
    OnALadder,
    InWater,
    Endless,
}

/// Steers at a point for so many seconds, and then lets go. Pressing on for ever can hold a body on a steep slope.
pub fn steer_at(point: Vec3, seconds: f32) -> impl FnMut(&Driver) -> Option<Vec3> {
    let mut ticks = 0..(seconds * TICK_RATE) as u32;
    move |driver| ticks.next().map(|_| driver.towards(point))
}

impl Mover<'_> {
    /// Follows a flight to its end. The body lets go for good once `steer` returns `None`.
    pub fn fly(&mut self, crouch: bool, steer: impl FnMut(&Driver) -> Option<Vec3>) {
        self.last_floor = self.world.graph.grid.height(self.last_ground);
        let has_ended = match self.coast(crouch, steer, true) {
            // A flight that was aimed at some ground has missed it. Walks and approaches try what a throw offers.
            Stop::Thrown
                if self.world.reached.is_some()
                    || (self.landing.is_finite()
                        && self.driver.sim.report.sensed.iter().any(|id| self.world.is_sensed[*id as usize])) =>
            {
                true
            }
            Stop::Thrown => self.steer_a_throw(),
            Stop::OnALadder => self.use_a_ladder(),
            stop => self.finish(stop),
        };
        if !has_ended {
            self.push_with_tape(MoveEnd::Suspect { feet: self.driver.feet(), never_lands: true });
        }
    }

    /// Goes on in the plainest way. Returns false if the flight has no end.
    fn finish(&mut self, mut stop: Stop) -> bool {
        for _ in 0..MAX_STOPS {
            stop = match stop {
                Stop::Ended | Stop::Endless => break,
                Stop::Thrown => self.coast(false, |_| None, false),
                Stop::OnALadder => self.way_up().map_or(Stop::Ended, |towards| self.climb_to_the_end(towards)),
                Stop::InWater => self.surface(),
            };
        }
        stop != Stop::Endless
    }

    pub fn coast(
        &mut self,
        crouch: bool,
        mut steer: impl FnMut(&Driver) -> Option<Vec3>,
        stops_at_a_throw: bool,
    ) -> Stop {
        let (mut has_let_go, mut was_thrown, mut leaps) = (false, false, 0);
        let mut throws: SmallVec<[Vec3; 4]> = SmallVec::new();
        self.exit = None;
        for _ in 0..MAX_FLIGHT_TICKS {
            if let Some(stop) = self.stop(crouch) {
                return stop;
            }
            let (feet, is_thrown) = (self.driver.feet(), self.driver.is_thrown());
            if is_thrown && stops_at_a_throw {
                return Stop::Thrown;
            }
            if is_thrown && !was_thrown && has_let_go {
                if throws.iter().any(|earlier| earlier.distance(feet) < self.driver.size.radius) {
                    return Stop::Endless;
                }
                throws.push(feet);
            }
            was_thrown = is_thrown;
            // Pressing on against a rim that the body does not get onto would leap out of the water again and again.
            leaps += u32::from(self.driver.last().gait == Gait::Leaping);
            let direction = if has_let_go || leaps > 1 { None } else { steer(&self.driver) };
            has_let_go = direction.is_none();
            if let Some(exit) = self.exit_if_lost(has_let_go) {
                self.push_with_tape(MoveEnd::Fell { last_ground: self.last_ground, exit });
                return Stop::Ended;
            }
            let rising_speed = self.driver.sim.state.vertical_speed;
            self.driver.tick(Controls { direction: direction.unwrap_or_default(), crouch, ..Controls::default() });
            self.nearest_approach = self.nearest_approach.min(self.driver.feet().distance(self.landing));
            let slowing = (rising_speed - self.driver.sim.state.vertical_speed) * self.driver.sim.tick_rate;
            self.has_hit_its_head |= slowing > 2.0 * self.driver.size.gravity;
            if is_thrown && has_let_go && self.driver.feet() == feet {
                return Stop::Endless;
            }
        }
        Stop::Endless
    }

    /// `None` while the body is in the air.
    fn stop(&mut self, crouch: bool) -> Option<Stop> {
        if self.driver.is_swimming() {
            return Some(Stop::InWater);
        } else if self.driver.is_climbing() {
            return Some(Stop::OnALadder);
        } else if self.driver.has_ended() {
            self.end_the_run();
        } else if self.driver.is_grounded() {
            self.land(crouch);
        } else if self.driver.sim.report.is_stuck {
            self.note_suspects();
        } else {
            return None;
        }
        Some(Stop::Ended)
    }

    fn end_the_run(&mut self) {
        if self.world.reached.is_some() {
            return;
        }
        let graph = self.world.graph;
        let is_touched = |exit| self.driver.sensed.iter().rev().any(|(_, id)| id == exit);
        let exit = graph.exit_places().zip(&graph.exits).find(|(_, exit)| is_touched(*exit));
        let exit = exit.filter(|_| self.driver.sim.state.level.phase == Phase::Exited);
        self.push_with_tape(exit.map_or(MoveEnd::Died { exit: self.exit }, |(place, _)| MoveEnd::Known(place)));
    }

    /// It depends on where the body is, and not on when it got there.
    fn rng(&self) -> Rng {
        let start = self.world.graph[self.from].column;
        Rng::with_seed(FxBuildHasher.hash_one((start, self.driver.feet().to_array().map(f32::to_bits))))
    }

    /// Lets go, and then steers at random. Returns false if no flight has an end.
    fn steer_a_throw(&mut self) -> bool {
        let (thrown, frame, mut rng) = (self.driver.mark(), self.driver.level.frame, self.rng());
        let mut has_ended = self.finish(Stop::Thrown);
        // Every way into a teleporter comes out at one place, so they share the work.
        let is_a_teleport = self.driver.trail.iter().any(|trace| trace.travel == Travel::Teleport);
        for _ in 0..if is_a_teleport { 1 } else { VARIATIONS } {
            let mut leg = || (frame.direction(rng.f32() * TAU, 0.0), rng.usize(1..=6) * rng.usize(1..=15));
            let legs = [(Vec3::ZERO, leg().1), leg(), leg()];
            let mut directions = legs.into_iter().flat_map(|(direction, ticks)| std::iter::repeat_n(direction, ticks));
            self.driver.rewind(&thrown);
            let stop = self.coast(false, |_| directions.next(), false);
            has_ended |= self.finish(stop);
        }
        // A launcher that throws straight up is left by holding any one direction.
        for eighth in 0..if has_ended { 0 } else { 8u8 } {
            self.driver.rewind(&thrown);
            let stop = self.coast(false, |_| Some(frame.direction(f32::from(eighth) * FRAC_PI_4, 0.0)), false);
            has_ended |= self.finish(stop);
        }
        has_ended
    }

    /// Climbs to each end, and lets go on the way at random.
    fn use_a_ladder(&mut self) -> bool {
        let (caught, frame, mut rng) = (self.driver.mark(), self.driver.level.frame, self.rng());
        let Some(towards) = self.way_up() else { return true };
        for direction in [towards, -towards] {
            let length = self.climb(direction, MAX_FLIGHT_TICKS);
            self.driver.rewind(&caught);
            let stop = self.climb_to_the_end(direction);
            self.finish(stop);
            for _ in 0..VARIATIONS.min(length / 10) {
                self.driver.rewind(&caught);
                self.climb(direction, rng.usize(..length));
                let (away, mut ticks) = (frame.direction(rng.f32() * TAU, 0.0), rng.u32(5..60));
                self.driver.tick(Controls { direction: away, jump: true, ..Controls::default() });
                let steer = |_: &Driver| {
                    ticks = ticks.checked_sub(1)?;
                    Some(away)
                };
                let stop = self.coast(false, steer, false);
                self.finish(stop);
            }
            self.driver.rewind(&caught);
        }
        true
    }

    /// The direction that climbs the ladder that the body holds.
    fn way_up(&mut self) -> Option<Vec3> {
        let (level, before) = (self.driver.level, self.driver.mark());
        let (up, center) = (self.world.graph.grid.up, before.state.lower_center(self.world.graph.grid.up));
        let ladders = level.entities.iter().filter(|entity| matches!(entity.behavior.effect, Effect::Climb { .. }));
        let hulls = ladders.flat_map(|ladder| ladder.hulls.iter());
        let facing =
            hulls.min_by_key(|hull| hull.bounds.squared_gap_to(center.into(), center.into()).to_bits())?.facing(up);
        let rise = |direction: Vec3| {
            self.driver.tick(Controls { direction, ..Controls::default() });
            let rise = (self.driver.feet() - before.state.position).dot(up);
            self.driver.rewind(&before);
            (direction, rise)
        };
        let rises = [facing, -facing, facing.cross(up), -facing.cross(up)].map(rise);
        rises.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(direction, _)| direction)
    }

    /// Holds a direction while the body moves along the ladder. Returns for how many ticks it has.
    fn climb(&mut self, direction: Vec3, max_ticks: usize) -> usize {
        let crouch = self.driver.sim.state.crouched;
        let moves_on = |_: &usize| {
            let before = self.driver.feet();
            self.driver.tick(Controls { direction, crouch, ..Controls::default() });
            self.driver.is_climbing() && self.driver.feet().distance(before) > STALLED * self.driver.stride()
        };
        (0..max_ticks).take_while(moves_on).count()
    }

    fn climb_to_the_end(&mut self, direction: Vec3) -> Stop {
        self.climb(direction, MAX_FLIGHT_TICKS);
        let beyond = self.driver.feet() + direction * 2.0 * self.driver.size.radius;
        self.coast(false, steer_at(beyond, 0.5), false)
    }

    /// Where the body has left the level, if nothing can stop its fall any more.
    fn exit_if_lost(&mut self, has_let_go: bool) -> Option<Vec3> {
        let (level, grid, state) = (self.driver.level, self.world.graph.grid, &self.driver.sim.state);
        let (center, radius) = (state.lower_center(grid.up), self.driver.size.radius);
        let span = self.reader.span_at(grid.column_of(center), grid.height(center));
        self.exit = match span {
            Some((_, span)) if span.is_over_the_void() => {
                self.exit.or(Some(grid.flattened(center) + grid.up * self.last_floor))
            }
            _ => None,
        };
        self.last_floor = span.map(|(_, span)| span.floor).filter(|floor| floor.is_finite()).unwrap_or(self.last_floor);
        if state.has_fallen_out(level) {
            return self.exit.or(Some(state.position));
        }
        let falls_straight =
            state.air_velocity == Vec3::ZERO && state.momentum == Vec3::ZERO && state.vertical_speed <= 0.0;
        let exit = self.exit.filter(|_| has_let_go && falls_straight)?;
        let under_the_level = center - grid.up * grid.height(center - level.bounds().min).max(0.0);
        let shaft = Aabb::around([state.upper_center(grid.up), under_the_level]).grown(radius);
        let meets_a_volume =
            level.entities.iter().any(|entity| !entity.hulls.is_empty() && entity.bounds.overlaps(shaft));
        (!meets_a_volume && self.world.layout.world().cast_sphere(center, under_the_level, radius).is_none())
            .then_some(exit)
    }

    /// Ends a flight at the place that the body has landed at or can walk to, or else at a new one.
    fn land(&mut self, crouch: bool) {
        let (graph, feet) = (self.world.graph, self.driver.feet());
        let (column, height) = (graph.grid.column_of(feet), graph.grid.height(feet));
        if self.world.was_reached(column, height) {
            return self.note_suspects();
        }
        let near =
            graph.around(feet, 1).filter(|id| graph.is_at_height(*id, height) && graph[*id].kind == PlaceKind::Ground);
        self.settle(near.collect(), PlaceKind::Ground, crouch);
    }

    /// Ends a move at one of the places `near`, if one is in the body's column, or else at a new place.
    pub fn settle(&mut self, mut near: SmallVec<[PlaceId; 12]>, kind: PlaceKind, crouch: bool) {
        let (graph, feet) = (self.world.graph, self.driver.feet());
        let column = graph.grid.column_of(feet);
        near.sort_by_key(|id| graph[*id].feet.distance(feet).to_bits());
        let alike = near.iter().filter(|id| graph[**id].column == column).count();
        let end = match near.into_iter().find(|id| alike > 0 && self.driver.try_to_reach(graph[*id].feet, crouch)) {
            Some(known) => MoveEnd::Known(known),
            None if alike < MAX_PLACES_ALIKE => {
                MoveEnd::New(Place::new(feet, column, self.driver.sim.state.crouched).of_kind(kind))
            }
            None => return self.note_suspects(),
        };
        self.push_with_tape(end);
    }
}
