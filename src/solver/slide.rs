//! The robust solver's move: short steps, each ended by a push.

use glam::DVec3;

use super::passage::{MAX_NESTED_BENDS, PassageTest};
use super::{ClimbLimit, Contact, IGNORED_OVERLAP, PushSolver, Shape, SolverObserver, StepKind};
use crate::WorldView;

/// Longest step, in radii. Below 1, the centre cannot cross a wall between two pushes.
pub(crate) const MAX_STEP: f64 = 0.4;

/// Longest move of one tick, in radii. A longer move is cut short, so that its steps stay short.
pub(crate) const MAX_MOVE: f64 = 64.0 * MAX_STEP;

/// The step in tight places, in radii. A full step can hop the neck of a slot that is 8% too
/// narrow. A fine step can only do so where the slot is within 0.13% of fitting.
const FINE_STEP: f64 = 0.05;

/// A step of up to this many radii that cuts an edge is simply done again in fine steps, which are then few.
const SHORT_STEP: f64 = 4.0 * FINE_STEP;

/// A step that covers less than this fraction of its length is blocked, and the later steps of the
/// same move would be too.
const BLOCKED: f64 = 1e-7;

/// A body that starts a tick with less overlap than the first of these, in radii, is pushed no further than the second.
const RESTING_OVERLAP: f64 = 0.001;
const MAX_RESTING_PUSH: f64 = 0.005;

/// How far from a body that does not fit room is looked for, in radii.
const ESCAPE_DISTANCE: f64 = 1.5;

/// The moves of one body in one tick. [`PushSolver::begin`] must have been called.
pub(crate) struct Slide<'a, O> {
    pub world: &'a WorldView<'a>,
    pub solver: &'a mut PushSolver,
    /// Collects the latest contact with each triangle.
    pub contacts: &'a mut Vec<Contact>,
    pub observer: &'a mut O,
    pub climb_limit: Option<ClimbLimit>,
}

impl<O: SolverObserver> Slide<'_, O> {
    pub fn radius(&self) -> f64 {
        self.solver.query.shape().radius
    }

    /// A position close by where the body is clear of the level, if one is found.
    pub fn push_out(&mut self, position: DVec3) -> Option<DVec3> {
        let Some(clear) = self.solver.push(self.world, position, None, self.observer) else {
            return self.escape_sideways(position);
        };
        // Between two faces that are almost parallel, an overlap that rounding has left takes a long push.
        let is_long = clear.distance_squared(position) > (MAX_RESTING_PUSH * self.radius()).powi(2);
        if is_long && self.solver.query.deepest(self.world, position, RESTING_OVERLAP, self.observer).is_none() {
            return Some(position);
        }
        self.keep_contacts(clear);
        Some(clear)
    }

    /// Between two parallel faces a push has no solution, even right at the mouth of the gap. So this
    /// looks along the deepest face for room, and slides back from there as far as the body fits.
    fn escape_sideways(&mut self, position: DVec3) -> Option<DVec3> {
        let Shape { radius, axis } = self.solver.query.shape();
        let deepest = self.solver.query.deepest(self.world, position, IGNORED_OVERLAP, self.observer)?;
        let (u, v) = deepest.nearest.normal.any_orthonormal_pair();
        for direction in [u, v, -u, -v, u + v, u - v, v - u, -u - v] {
            let candidate = position + direction.normalize() * ESCAPE_DISTANCE * radius;
            let is_in_sight =
                |from: DVec3| self.world.first_crossing(from, from + candidate - position, |_| true).is_none();
            if self.solver.query.deepest(self.world, candidate, IGNORED_OVERLAP, self.observer).is_none()
                && is_in_sight(position + axis / 2.0)
            {
                return Some(self.slide(candidate, position - candidate));
            }
        }
        None
    }

    /// Moves a body that is clear of the level by `delta`, along whatever it meets.
    pub fn slide(&mut self, from: DVec3, delta: DVec3) -> DVec3 {
        in_steps(from, delta, MAX_STEP * self.radius(), |from, step| self.step(from, step))
    }

    /// Moves a body that does not fit, but no deeper into anything, so that it can be steered out.
    pub fn move_while_overlapping(&mut self, from: DVec3, delta: DVec3) -> DVec3 {
        in_steps(from, delta, MAX_STEP * self.radius(), |from, step| self.cautious_step(from, step))
    }

    fn step(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        let fine_length = FINE_STEP * self.radius();
        if step.length() <= fine_length {
            return self.fine_step(from, step);
        }
        let max_bends = if step.length() > SHORT_STEP * self.radius() { MAX_NESTED_BENDS } else { 0 };
        if let Some(to) = self.try_push(from, step)
            && self.passage_test().connects(from, to, max_bends)
        {
            return self.accept(from, to, StepKind::Pushed);
        }
        self.observer.step(from, from, StepKind::Refined);
        in_steps(from, step, fine_length, |from, step| self.fine_step(from, step))
    }

    fn passage_test(&mut self) -> PassageTest<'_, O> {
        let PushSolver { query, passage_planes: planes, .. } = self.solver;
        PassageTest { world: self.world, query, planes, climb_limit: self.climb_limit, observer: self.observer }
    }

    fn fine_step(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        match self.try_push(from, step) {
            Some(to) => self.accept(from, to, StepKind::Pushed),
            None => self.cautious_step(from, step),
        }
    }

    fn cautious_step(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        let max_distance = self.max_distance(step);
        let to =
            self.solver.step_cautiously(self.world, from, from + step, max_distance, self.climb_limit, self.observer);
        self.accept(from, to, StepKind::Cautious)
    }

    /// Rejects a push that ends further away than the step is long, since it would throw the body.
    fn try_push(&mut self, from: DVec3, step: DVec3) -> Option<DVec3> {
        let to = self.solver.push(self.world, from + step, self.climb_limit, self.observer)?;
        (to.distance_squared(from) <= self.max_distance(step).powi(2)).then_some(to)
    }

    fn max_distance(&self, step: DVec3) -> f64 {
        // A sloping roof that acts as an upright wall turns a rise into a move sideways, on top of that rise.
        // The product stays outside of `map_or`. There, the compiler would also run it on the leftover bytes
        // of a `None`, which are often denormal and then take a sixth of a sphere's tick.
        let up = self.climb_limit.map_or(DVec3::ZERO, |limit| limit.up);
        let rise = step.dot(up).max(0.0);
        step.length() + rise + IGNORED_OVERLAP * self.radius()
    }

    fn accept(&mut self, from: DVec3, to: DVec3, kind: StepKind) -> DVec3 {
        debug_assert!(from.distance(to) < self.radius(), "the step from {from} to {to} could cross a wall");
        self.observer.step(from, to, kind);
        self.keep_contacts(to);
        to
    }

    pub(super) fn keep_contacts(&mut self, position: DVec3) {
        for contact in self.solver.contacts(position) {
            self.contacts.retain(|earlier| !earlier.is_with_the_triangle_of(&contact));
            self.contacts.push(contact);
        }
    }
}

/// Divides `delta` into equal steps of at most `max_length`, and takes them until one is blocked.
pub(super) fn in_steps(
    from: DVec3,
    delta: DVec3,
    max_length: f64,
    mut take_step: impl FnMut(DVec3, DVec3) -> DVec3,
) -> DVec3 {
    let count = (delta.length() / max_length).ceil();
    let step = delta / count.max(1.0);
    let mut position = from;
    for _ in 0..count as u32 {
        let before = position;
        position = take_step(position, step);
        if position.distance_squared(before) < BLOCKED * BLOCKED * step.length_squared() {
            break;
        }
    }
    position
}
