//! A sphere whose solver is broken on purpose, for the lessons that show why each rule is there.
//!
//! It finds contacts and solves planes with the real solver's parts. It has none of the real
//! solver's fallbacks, because they would hide the faults.

use glam::DVec3;

use super::contact::{IGNORED_OVERLAP, POLISHED_OVERLAP, PreciseContact, Shape};
use super::planes::{ContactPlane, PlaneSet};
use super::push::DEFAULT_MAX_PASSES;
use super::query::BodyQuery;
use super::slide::{MAX_MOVE, MAX_STEP, in_steps};
use super::{SolverObserver, StepKind};
use crate::WorldView;
use crate::geom::Feature;

/// The rules of the solver that are switched off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Faults {
    /// A push ends after its first contact.
    pub one_pass: bool,
    /// Edges and corners do not push.
    pub faces_only: bool,
    /// The overlapping triangles push one after another in order of index, and no plane is kept.
    pub listed_order: bool,
    /// A tick's whole move is one step.
    pub no_substeps: bool,
    /// A platform does not carry the walker. The sphere is never carried anyway.
    pub no_carry: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct FaultySphere {
    /// The passes of the last slide.
    pub passes: u32,
    faults: Faults,
    query: BodyQuery,
    planes: PlaneSet,
}

impl FaultySphere {
    /// `None` if no rule is switched off.
    pub fn new(faults: Faults) -> Option<Self> {
        let sphere = Self { passes: 0, faults, query: BodyQuery::default(), planes: PlaneSet::default() };
        (faults != Faults::default()).then_some(sphere)
    }

    pub fn slide(
        &mut self,
        world: &WorldView,
        from: DVec3,
        delta: DVec3,
        radius: f64,
        observer: &mut impl SolverObserver,
    ) -> DVec3 {
        let delta = delta.clamp_length_max(MAX_MOVE * radius);
        self.passes = 0;
        self.query.begin(world, from, Shape::sphere(radius), delta.length(), observer);
        let start = self.push(world, from, observer);
        let max_length = if self.faults.no_substeps { delta.length() } else { MAX_STEP * radius };
        in_steps(start, delta, max_length, |from, step| {
            let to = self.push(world, from + step, observer);
            observer.step(from, to, StepKind::Pushed);
            to
        })
    }

    fn push(&mut self, world: &WorldView, mut wish: DVec3, observer: &mut impl SolverObserver) -> DVec3 {
        let shape = self.query.shape();
        self.planes.reset(shape, None);
        let mut position = wish;
        let max_passes = if self.faults.one_pass { 1 } else { DEFAULT_MAX_PASSES };
        for pass in 0..max_passes {
            let ignored_overlap = if pass == 0 { IGNORED_OVERLAP } else { POLISHED_OVERLAP };
            let Some(contact) = self.next_contact(world, position, ignored_overlap, observer) else { break };
            if self.faults.listed_order {
                wish = position;
                self.planes.reset(shape, None);
            }
            self.passes += 1;
            self.planes.add(ContactPlane::new(contact, position));
            let Some(solved) = self.planes.solve_and_refresh(&mut self.query, world, wish) else { break };
            position = solved;
            observer.pass(&contact.rounded(), shape.radius - contact.nearest.distance, position);
        }
        position
    }

    fn next_contact(
        &mut self,
        world: &WorldView,
        position: DVec3,
        ignored_overlap: f64,
        observer: &mut impl SolverObserver,
    ) -> Option<PreciseContact> {
        let Faults { faces_only, listed_order, .. } = self.faults;
        let gap = -ignored_overlap * self.query.shape().radius;
        let overlapping = self.query.contacts(world, position, gap, observer);
        let mut pushing = overlapping.filter(|contact| !faces_only || contact.nearest.feature == Feature::Face);
        if listed_order {
            pushing.next()
        } else {
            pushing.min_by(|a, b| a.nearest.distance.total_cmp(&b.nearest.distance))
        }
    }
}
