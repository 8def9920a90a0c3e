//! The slides and casts that a walker's tick is made of. A position is the centre of the lower ball.

use glam::DVec3;

use super::WalkerSize;
use super::manifold::Manifold;
use super::observer::{Phase, WalkObserver};
use crate::solver::{self, ClimbLimit, Contact, Slide, StepLimit};

/// A ledge may be higher than the step height by this many radii, for rounding.
pub(super) const STEP_SLACK: f64 = 0.002;

/// A walker's sizes as the solver uses them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub up: DVec3,
    pub radius: f64,
    pub gravity: f64,
    /// The highest ledge that can be stepped up.
    pub step: f64,
    /// A contact is walkable if the dot product of its normal with `up` is at least this.
    pub cosine: f64,
    /// The rise of the steepest walkable slope, for each unit sideways.
    pub gradient: f64,
}

impl Limits {
    pub fn new(size: &WalkerSize, up: DVec3) -> Self {
        let radius = f64::from(size.radius);
        let cosine = size.walkable_cosine();
        let step = f64::from(size.step_height) + STEP_SLACK * radius;
        Self { up, radius, gravity: size.gravity.into(), step, cosine, gradient: cosine.acos().tan() }
    }

    pub fn horizontal(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    pub fn is_walkable(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.cosine
    }
}

/// What a walker keeps from tick to tick so that it need not allocate.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    /// What the body touches at the last position that [`CapsuleMover::touch`] was given.
    pub manifold: Manifold,
    /// The contacts of the moves that were accepted.
    pub accepted: Vec<Contact>,
    /// Where a probe's contacts go, to be thrown away.
    probed: Vec<Contact>,
}

pub(super) struct CapsuleMover<'a, O> {
    /// It collects the contacts of the move that is being tried.
    pub slide: Slide<'a, O>,
    pub limits: &'a Limits,
    pub buffers: &'a mut Buffers,
    /// Set during [`probe`](Self::probe).
    pub is_probing: bool,
}

impl<O: WalkObserver> CapsuleMover<'_, O> {
    /// Slides along whatever the body meets. A contact that is too steep acts as an upright wall, and
    /// so does an edge above `step`.
    pub fn slide_along_walls(&mut self, phase: Phase, from: DVec3, delta: DVec3, step: Option<StepLimit>) -> DVec3 {
        let Limits { up, cosine, .. } = *self.limits;
        self.slide(phase, from, delta, Some(ClimbLimit { up, cosine, step }))
    }

    /// Up by `rise`, or down if that is negative, along the true slope of whatever the body meets.
    pub fn slide_vertically(&mut self, phase: Phase, from: DVec3, rise: f64) -> DVec3 {
        self.slide(phase, from, self.limits.up * rise, None)
    }

    /// In any direction, along the true slope of whatever the body meets.
    pub fn slide_freely(&mut self, from: DVec3, delta: DVec3) -> DVec3 {
        self.slide(Phase::Float, from, delta, None)
    }

    fn slide(&mut self, phase: Phase, from: DVec3, delta: DVec3, climb_limit: Option<ClimbLimit>) -> DVec3 {
        if delta == DVec3::ZERO {
            return from;
        }
        self.report(phase, from, from + delta);
        self.slide.climb_limit = climb_limit;
        self.slide.slide(from, delta)
    }

    /// How far the body gets along the unit vector `direction`, if something stops it within `length`.
    pub fn cast(&mut self, phase: Phase, from: DVec3, direction: DVec3, length: f64) -> Option<f64> {
        self.report(phase, from, from + direction * length);
        let Slide { world, solver, observer, .. } = &mut self.slide;
        let distance = solver::cast(&mut solver.query, world, from, direction, length, *observer);
        observer.cast(from + direction * distance.unwrap_or(length), distance.is_some());
        distance
    }

    /// Fills the manifold with what is within `gap` radii of the body's surface.
    pub fn touch(&mut self, position: DVec3, gap: f64) -> &mut Manifold {
        let Limits { up, radius, .. } = *self.limits;
        let contacts = self.slide.solver.query.contacts(self.slide.world, position, gap * radius, self.slide.observer);
        self.buffers.manifold.collect(contacts, up, radius);
        &mut self.buffers.manifold
    }

    /// Makes moves that only look around. Their contacts are not reported.
    pub fn probe<T>(&mut self, moves: impl FnOnce(&mut Self) -> T) -> T {
        debug_assert!(!self.is_probing, "probes do not nest");
        std::mem::swap(self.slide.contacts, &mut self.buffers.probed);
        self.is_probing = true;
        let result = moves(self);
        self.is_probing = false;
        self.slide.contacts.clear();
        std::mem::swap(self.slide.contacts, &mut self.buffers.probed);
        result
    }

    /// Accepts the contacts of the move that was being tried, and keeps only the latest with each triangle.
    pub fn accept_contacts(&mut self) {
        let contacts = &mut self.buffers.accepted;
        contacts.append(self.slide.contacts);
        let mut index = 0;
        while let Some(contact) = contacts.get(index) {
            if contacts[index + 1..].iter().any(|later| later.is_with_the_triangle_of(contact)) {
                contacts.remove(index);
            } else {
                index += 1;
            }
        }
    }

    fn report(&mut self, phase: Phase, from: DVec3, wish: DVec3) {
        self.slide.observer.phase(if self.is_probing { Phase::Trial } else { phase }, from, wish);
    }
}
