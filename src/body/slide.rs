//! The robust solver's move: short steps, each ended by a push.

use glam::DVec3;

use crate::bsp::{Bsp, Contact, IGNORED_OVERLAP, Observer, Pusher, Shape, StepKind};

/// Longest step, in radii. Below 1, the centre cannot cross a wall between two pushes.
pub const MAX_STEP: f64 = 0.4;

/// A move that needs more steps than this is cut short. Its steps are never made longer.
pub const MAX_STEPS: f64 = 64.0;

/// The step in tight places, in radii. A full step can hop the neck of a slot that is 8% too
/// narrow; this one only where the slot is within 0.13% of fitting.
const FINE_STEP: f64 = 0.05;

/// How deep the straight way between a step's two ends may cut an edge, in radii.
const MAX_DIP: f64 = 0.001;

/// A step that gains less than this share of its length is stuck, and so are all after it.
const STUCK: f64 = 1e-7;

/// The moves of one body in one tick.
pub(super) struct Slide<'a, O> {
    pub tree: &'a Bsp,
    pub radius: f64,
    pub pusher: &'a mut Pusher,
    pub contacts: &'a mut Vec<Contact>,
    pub observer: &'a mut O,
}

impl<O: Observer> Slide<'_, O> {
    /// The whole move of a sphere: where it ends up, and whether it is clear of the level there.
    pub fn run(mut self, start: DVec3, way: DVec3) -> (DVec3, bool) {
        let way = way.clamp_length_max(MAX_STEPS * MAX_STEP * self.radius);
        self.pusher.begin(self.tree, start, Shape::sphere(self.radius), way.length(), self.observer);
        if let Some(clear) = self.push_out(start) {
            return (self.glide(clear, way), true);
        }
        let end = self.squeeze(start, way);
        let clear = if end == start { None } else { self.push_out(end) };
        (clear.unwrap_or(end), clear.is_some())
    }

    /// Moves a body that is clear of the level.
    pub fn glide(&mut self, from: DVec3, way: DVec3) -> DVec3 {
        let faults = self.pusher.tuning.faults;
        let longest = if faults.no_sub_steps { way.length() } else { MAX_STEP * self.radius };
        self.in_steps(from, way, longest, if faults.any() { Self::step_unchecked } else { Self::step })
    }

    fn step_unchecked(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        let to = self.pusher.push(self.tree, from + step, self.observer).unwrap_or(from);
        self.accept(from, from + step, to, StepKind::Pushed)
    }

    /// Moves a body that does not fit, no deeper into anything, so that it can be steered out.
    pub fn squeeze(&mut self, from: DVec3, way: DVec3) -> DVec3 {
        self.in_steps(from, way, MAX_STEP * self.radius, Self::step_cautiously)
    }

    pub fn push_out(&mut self, position: DVec3) -> Option<DVec3> {
        let clear = self.pusher.push(self.tree, position, self.observer)?;
        self.keep_contacts(clear);
        Some(clear)
    }

    fn in_steps(&mut self, from: DVec3, way: DVec3, longest: f64, take: fn(&mut Self, DVec3, DVec3) -> DVec3) -> DVec3 {
        let count = (way.length() / longest).ceil();
        let step = way / count.max(1.0);
        let mut position = from;
        for _ in 0..count as u32 {
            let before = position;
            position = take(self, position, step);
            if position.distance(before) < STUCK * step.length() {
                break;
            }
        }
        position
    }

    fn step(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        let (wish, fine_step) = (from + step, FINE_STEP * self.radius);
        if step.length() <= fine_step {
            return self.step_finely(from, step);
        }
        if let Some(to) = self.try_push(from, step)
            && !self.pusher.dips_between(self.tree, from, to, MAX_DIP * self.radius, self.observer)
        {
            return self.accept(from, wish, to, StepKind::Pushed);
        }
        self.observer.step(from, wish, from, StepKind::Refined);
        self.in_steps(from, step, fine_step, Self::step_finely)
    }

    fn step_finely(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        match self.try_push(from, step) {
            Some(to) => self.accept(from, from + step, to, StepKind::Pushed),
            None => self.step_cautiously(from, step),
        }
    }

    fn step_cautiously(&mut self, from: DVec3, step: DVec3) -> DVec3 {
        let to = self.pusher.step_cautiously(self.tree, from, from + step, self.furthest(step), self.observer);
        self.accept(from, from + step, to, StepKind::Cautious)
    }

    /// A push that ends further away than the step asked for would throw the body.
    fn try_push(&mut self, from: DVec3, step: DVec3) -> Option<DVec3> {
        self.pusher.push(self.tree, from + step, self.observer).filter(|to| to.distance(from) <= self.furthest(step))
    }

    fn furthest(&self, step: DVec3) -> f64 {
        step.length() + IGNORED_OVERLAP * self.radius
    }

    fn accept(&mut self, from: DVec3, wish: DVec3, to: DVec3, kind: StepKind) -> DVec3 {
        self.observer.step(from, wish, to, kind);
        self.keep_contacts(to);
        to
    }

    /// Keeps the latest contact with each triangle.
    fn keep_contacts(&mut self, position: DVec3) {
        for contact in self.pusher.contacts(position) {
            self.contacts.retain(|earlier| earlier.triangle != contact.triangle);
            self.contacts.push(contact);
        }
    }
}
