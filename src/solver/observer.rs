use glam::DVec3;

use super::Contact;
use crate::bsp::SearchObserver;

/// How one step of a slide ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepKind {
    /// The push's result was accepted.
    Pushed,
    /// The push's result was rejected, and the step is done again in shorter steps.
    Refined,
    /// The push's result was rejected, and the body moved within the planes around its last position.
    Cautious,
}

/// Watches the solver at work. `()` watches nothing, and compiles to nothing.
#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait SolverObserver: SearchObserver {
    /// A search of the tree around the body has ended, and found `triangles`, in no order and some more than once.
    fn gathered(&mut self, triangles: impl Iterator<Item = u32>) {}
    /// Moving colliders have carried the body from `from` by `carried`, and have then pushed it to `to`.
    fn ridden(&mut self, from: DVec3, carried: DVec3, to: DVec3) {}
    /// A push begins, with the body put at `wish` whatever is there.
    fn push_started(&mut self, wish: DVec3) {}
    /// One pass of a push took `contact`, which overlapped by `depth`, and moved the body to `position`.
    fn pass(&mut self, contact: &Contact, depth: f64, position: DVec3) {}
    /// One step of a slide started at `from` and ended at `to`.
    fn step(&mut self, from: DVec3, to: DVec3, kind: StepKind) {}
}

impl SolverObserver for () {}
