//! How a mover moves. Its pose is a function of its record and the clock, so a tick does nothing for a mover that is far off.

use std::f64::consts::TAU;

use glam::{DVec3, Quat, Vec3};

use super::behavior::Cause;
use super::hull::corners_of;
use super::state::{EntityId, LevelState, Moment, Record, Status};
use crate::Isometry;
use crate::geom::Aabb;

/// A player who stays at a mover that toggles does so once in this many seconds.
const TOGGLE_SECONDS: f64 = 1.0;

/// No leg takes less, so that the stops' times differ.
const MIN_LEG_SECONDS: f64 = 1e-6;

/// A pose on a mover's way. It goes from each to the next at a steady speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// In seconds from the first.
    time: f64,
    pub shift: Vec3,
    /// In radians about the axis.
    angle: f32,
    /// Whether a circuit waits here for a signal.
    holds: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// There is at least one.
    stops: Vec<Stop>,
    pub course: Course,
    pub pivot: Vec3,
    /// One of the level's axes, or its opposite.
    pub axis: Vec3,
    /// The radians a second that it turns while it runs.
    pub spin: f64,
    pub wave: Option<Wave>,
}

/// A sine that is added to the pose. `shift` and `angle` are its amplitudes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub shift: Vec3,
    pub angle: f32,
    pub seconds: f64,
    /// By how much of a period it is late.
    pub phase: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    Shuttle(Shuttle),
    Circuit(Circuit),
}

/// It goes out when it is set off, waits, and comes back the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shuttle {
    /// At the far end, in seconds. Infinite if it stays there.
    pub wait: f64,
    /// If it is set off again at the far end, it stays for this long from then. It is at most `wait`.
    pub hold: Option<f64>,
    /// Whether a rider holds it at the far end, whatever its sensor.
    pub is_held_by_a_rider: bool,
    /// Whether it turns round if it is set off on its way back.
    pub reverses: bool,
    /// Whether it is also sent back by being set off.
    pub toggles: bool,
    /// Whether one that toggles sends its outputs both ways.
    pub fires_on_return: bool,
    /// Whether it starts at the far end, and stays there until its first signal.
    pub starts_out: bool,
    /// How long it waits before it sets out, so that a rider gets wholly onto it.
    pub boarding: f64,
}

/// It goes on from stop to stop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Circuit {
    /// The time on its way that it goes on from when it is at the last stop.
    pub loop_from: Option<f64>,
    pub starts_running: bool,
    /// Whether a signal also stops it.
    pub toggles: bool,
}

impl Motion {
    /// It starts `shift` from where it is modelled, and goes nowhere yet.
    pub fn starting_at(shift: Vec3) -> Self {
        let stops = vec![Stop { time: 0.0, shift, angle: 0.0, holds: false }];
        Self {
            stops,
            course: Course::Circuit(Circuit::default()),
            pivot: Vec3::ZERO,
            axis: Vec3::Z,
            spin: 0.0,
            wave: None,
        }
    }

    fn last(&self) -> Stop {
        self.stops[self.stops.len() - 1]
    }

    fn add_leg(&mut self, seconds: f64, stop: Stop) {
        self.stops.push(Stop { time: self.duration() + seconds.max(MIN_LEG_SECONDS), ..stop });
    }

    /// `speed` is above zero.
    pub fn go_to(&mut self, shift: Vec3, speed: f32) {
        let seconds = f64::from(shift.distance(self.last().shift)) / f64::from(speed);
        self.add_leg(seconds, Stop { shift, holds: false, ..self.last() });
    }

    /// In radians, and radians a second.
    pub fn turn_to(&mut self, angle: f32, speed: f32) {
        let seconds = f64::from((angle - self.last().angle).abs()) / f64::from(speed);
        self.add_leg(seconds, Stop { angle, holds: false, ..self.last() });
    }

    pub fn pause(&mut self, seconds: f64) {
        self.add_leg(seconds, Stop { holds: false, ..self.last() });
    }

    pub fn wait_for_a_signal(&mut self) {
        self.add_leg(0.0, Stop { holds: true, ..self.last() });
    }

    /// Starts at the far end, and goes to what was its start.
    pub fn swap_ends(&mut self) {
        let duration = self.duration();
        self.stops.reverse();
        self.stops.iter_mut().for_each(|stop| stop.time = duration - stop.time);
    }

    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    /// The seconds from the first stop to the last.
    pub fn duration(&self) -> f64 {
        self.last().time
    }

    /// From its first stop to the one that is furthest from that.
    pub fn travel(&self) -> Vec3 {
        let offsets = self.stops.iter().map(|stop| stop.shift - self.stops[0].shift);
        offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }

    /// Whether it never comes to an end, once it runs.
    pub fn loops(&self) -> bool {
        matches!(self.course, Course::Circuit(circuit) if circuit.loop_from.is_some() || self.spin != 0.0 || self.wave.is_some())
    }

    pub fn turns(&self) -> bool {
        self.spin != 0.0
            || self.wave.is_some_and(|wave| wave.angle != 0.0)
            || self.stops.iter().any(|stop| stop.angle != 0.0)
    }

    /// How far from the axis a solid reaches, if it turns.
    fn turning_radius(&self, modelled: Aabb) -> f32 {
        let radii = corners_of(modelled).map(|corner| (corner - self.pivot).reject_from_normalized(self.axis).length());
        if self.turns() { radii.into_iter().fold(0.0, f32::max) } else { 0.0 }
    }

    /// Around all the poses of a solid.
    pub fn swept_bounds(&self, modelled: Aabb) -> Aabb {
        let (mut min, mut max) = (modelled.min, modelled.max);
        if self.turns() {
            let (is_along, radius) = (self.axis.cmpne(Vec3::ZERO), self.turning_radius(modelled));
            min = Vec3::select(is_along, min, self.pivot - radius);
            max = Vec3::select(is_along, max, self.pivot + radius);
        }
        let shifts = Aabb::around(self.stops.iter().map(|stop| stop.shift));
        let swing = self.wave.map_or(Vec3::ZERO, |wave| wave.shift.abs());
        Aabb { min: min + shifts.min - swing, max: max + shifts.max + swing }.union(modelled)
    }

    /// The fastest that any point of a solid moves.
    pub fn top_speed(&self, modelled: Aabb) -> f32 {
        let radius = self.turning_radius(modelled);
        let speed = |[from, to]: &[Stop; 2]| {
            (from.shift.distance(to.shift) + (to.angle - from.angle).abs() * radius) / (to.time - from.time) as f32
        };
        let swing = |wave: Wave| (wave.shift.length() + wave.angle.abs() * radius) * (TAU / wave.seconds) as f32;
        self.stops.array_windows().map(speed).fold(0.0, f32::max)
            + self.spin.abs() as f32 * radius
            + self.wave.map_or(0.0, swing)
    }

    fn record(&self, id: EntityId, state: &LevelState) -> Record {
        state.record(id).unwrap_or_else(|| match self.course {
            Course::Shuttle(Shuttle { starts_out: true, .. }) => Record::new(0.0, self.duration(), Status::Stopped),
            Course::Circuit(Circuit { starts_running: true, .. }) => Record::new(0.0, 0.0, Status::Started),
            _ => Record::new(0.0, 0.0, Status::Stopped),
        })
    }

    /// For how long it would have run to be where it is, had it never been stopped or turned round.
    fn run_time(&self, record: Record, clock: f64) -> f64 {
        let elapsed = (clock - record.time).max(0.0);
        match record.status {
            Status::Started => (record.value + elapsed).min(self.next_hold(record.value)),
            Status::Reversed => (record.value - elapsed).max(0.0),
            Status::Stopped | Status::Removed => record.value,
        }
    }

    /// The run time at which it comes to wait for a signal, if it sets out at `start`.
    fn next_hold(&self, start: f64) -> f64 {
        let Course::Circuit(Circuit { loop_from, toggles: true, .. }) = self.course else { return f64::INFINITY };
        let after = |time: f64| self.stops.iter().find(|stop| stop.holds && stop.time > time).map(|stop| stop.time);
        let in_the_next_lap = || Some(after(loop_from?)? + self.duration() - loop_from?);
        after(start).or_else(in_the_next_lap).unwrap_or(f64::INFINITY)
    }

    /// The time on its way, from the first stop to the last, that a run time brings it to.
    fn way_time(&self, run_time: f64) -> f64 {
        let duration = self.duration();
        match self.course {
            Course::Shuttle(Shuttle { wait, .. }) => {
                run_time.min(2.0 * duration + wait - run_time).clamp(0.0, duration)
            }
            Course::Circuit(Circuit { loop_from: Some(from), .. }) if run_time > duration && from < duration => {
                from + (run_time - from).rem_euclid(duration - from)
            }
            Course::Circuit(_) => run_time.clamp(0.0, duration),
        }
    }

    fn shift_and_angle(&self, id: EntityId, state: &LevelState) -> (DVec3, f64) {
        if state.is_as_modelled() {
            return (DVec3::ZERO, 0.0);
        }
        self.shift_and_angle_after(self.run_time(self.record(id, state), state.clock))
    }

    fn shift_and_angle_after(&self, run_time: f64) -> (DVec3, f64) {
        let time = self.way_time(run_time);
        let next = self.stops.partition_point(|stop| stop.time < time).min(self.stops.len() - 1);
        let (from, to) = (self.stops[next.saturating_sub(1)], self.stops[next]);
        let share = if to.time > from.time { (time - from.time) / (to.time - from.time) } else { 0.0 };
        let mut shift = from.shift.as_dvec3().lerp(to.shift.into(), share);
        let mut angle = f64::from(from.angle) + f64::from(to.angle - from.angle) * share + self.spin * run_time;
        if let Some(wave) = self.wave {
            let sine = (TAU * (run_time / wave.seconds - wave.phase)).sin();
            shift += wave.shift.as_dvec3() * sine;
            angle += f64::from(wave.angle) * sine;
        }
        (shift, angle)
    }

    fn isometry(&self, (shift, angle): (DVec3, f64)) -> Isometry {
        if angle == 0.0 {
            return Isometry::from_translation(shift.as_vec3());
        }
        let (rotation, pivot) = (Quat::from_axis_angle(self.axis, angle.rem_euclid(TAU) as f32), self.pivot.as_dvec3());
        Isometry { rotation, translation: (shift + pivot - rotation.as_dquat().normalize() * pivot).as_vec3() }
    }

    pub fn pose(&self, id: EntityId, state: &LevelState) -> Isometry {
        self.isometry(self.shift_and_angle(id, state))
    }

    pub fn pose_after(&self, run_time: f64) -> Isometry {
        self.isometry(self.shift_and_angle_after(run_time))
    }

    /// The run times at which it starts, stops or changes its course, in order, until it has been all the way once.
    pub fn key_times(&self) -> Vec<f64> {
        let mut times: Vec<f64> = self.stops.iter().map(|stop| stop.time).collect();
        match (self.course, self.wave) {
            (Course::Shuttle(Shuttle { wait, .. }), _) if wait.is_finite() => {
                times.extend(self.stops.iter().map(|stop| 2.0 * self.duration() + wait - stop.time))
            }
            (_, Some(Wave { seconds, phase, .. })) => times.extend(
                [(phase + 0.25).rem_euclid(1.0), (phase + 0.75).rem_euclid(1.0), 1.0].map(|share| share * seconds),
            ),
            _ if self.spin != 0.0 && self.travel() == Vec3::ZERO => {
                times = (0..=4).map(|quarter| f64::from(quarter) * TAU / (4.0 * self.spin.abs())).collect()
            }
            _ => {}
        }
        times.sort_by(f64::total_cmp);
        times
    }

    pub fn pose_between(&self, id: EntityId, moment: &Moment) -> Isometry {
        let [before, after] = [&moment.before, &moment.after].map(|state| self.shift_and_angle(id, state));
        let share = f64::from(moment.fraction);
        self.isometry((before.0.lerp(after.0, share), before.1 + (after.1 - before.1) * share))
    }

    /// Whether it will move on with no further cause.
    pub fn is_under_way(&self, id: EntityId, state: &LevelState) -> bool {
        let (record, duration) = (self.record(id, state), self.duration());
        let end = match self.course {
            Course::Shuttle(Shuttle { wait: f64::INFINITY, .. }) => duration,
            Course::Shuttle(Shuttle { wait, .. }) => 2.0 * duration + wait,
            Course::Circuit(_) if self.loops() => f64::INFINITY,
            Course::Circuit(_) => duration,
        };
        let run_time = self.run_time(record, state.clock);
        match record.status {
            Status::Started => run_time < end.min(self.next_hold(record.value)),
            Status::Reversed => run_time > 0.0,
            Status::Stopped | Status::Removed => false,
        }
    }

    /// Whether it waits where it starts.
    pub fn is_at_rest(&self, id: EntityId, state: &LevelState) -> bool {
        let is_back = self.way_time(self.run_time(self.record(id, state), state.clock)) == 0.0;
        (is_back || state.record(id).is_none()) && !self.is_under_way(id, state)
    }

    /// Returns whether it has set out, and so sends its outputs. Its pose at the state's clock does not change.
    pub fn set_off(&self, id: EntityId, state: &mut LevelState, cause: Cause) -> bool {
        match self.course {
            Course::Shuttle(shuttle) => self.set_off_shuttle(shuttle, id, state, cause),
            Course::Circuit(circuit) => self.set_off_circuit(circuit, id, state),
        }
    }

    fn set_off_shuttle(&self, shuttle: Shuttle, id: EntityId, state: &mut LevelState, cause: Cause) -> bool {
        let (record, now) = (self.record(id, state), state.clock);
        let run_time = self.run_time(record, now);
        let (time, is_fresh) = (self.way_time(run_time), state.record(id).is_none());
        let is_out = record.status == Status::Started && run_time <= self.duration() + shuttle.wait;
        if shuttle.starts_out && is_fresh {
            if cause == Cause::Signal {
                state.set(id, Record::new(now, time, Status::Reversed));
            }
            return false;
        }
        if shuttle.toggles {
            // Each mover of a team passes a signal on to all the others, which must count as one.
            let min_age = if cause == Cause::Signal { 0.0 } else { TOGGLE_SECONDS };
            if !is_fresh && now - record.time <= min_age {
                return false;
            }
            state.set(id, Record::new(now, time, if is_out { Status::Reversed } else { Status::Started }));
            return !is_out || shuttle.fires_on_return;
        }
        if is_out {
            self.hold_at_the_far_end(id, state);
            return false;
        }
        if time > 0.0 && !shuttle.reverses {
            return false;
        }
        let boarding = if time == 0.0 { shuttle.boarding } else { 0.0 };
        state.set(id, Record::new(now + boarding, time, Status::Started));
        true
    }

    fn set_off_circuit(&self, circuit: Circuit, id: EntityId, state: &mut LevelState) -> bool {
        let sets_out = !self.is_under_way(id, state);
        if sets_out || circuit.toggles {
            let run_time = self.run_time(self.record(id, state), state.clock);
            // The holds are looked for from a time within the first lap. Rounding must not leave that short of one.
            let has_holds = self.stops.iter().any(|stop| stop.holds);
            let value = if has_holds { self.way_time(run_time) + MIN_LEG_SECONDS / 2.0 } else { run_time };
            state.set(id, Record::new(state.clock, value, if sets_out { Status::Started } else { Status::Stopped }));
        }
        sets_out
    }

    /// Does nothing unless it is a shuttle that waits there.
    pub fn hold_at_the_far_end(&self, id: EntityId, state: &mut LevelState) {
        let Course::Shuttle(Shuttle { wait, hold: Some(hold), .. }) = self.course else { return };
        let (record, end_of_wait) = (self.record(id, state), self.duration() + wait);
        let is_waiting = (self.duration()..=end_of_wait).contains(&self.run_time(record, state.clock));
        if record.status == Status::Started && is_waiting && wait.is_finite() {
            state.set(id, Record::new(state.clock, end_of_wait - hold, Status::Started));
        }
    }

    /// Makes it late by `seconds`, from now on.
    pub fn delay(&self, id: EntityId, state: &mut LevelState, seconds: f64) {
        let record = self.record(id, state);
        if record.status != Status::Stopped {
            state.set(id, Record { time: record.time + seconds, ..record });
        }
    }
}
