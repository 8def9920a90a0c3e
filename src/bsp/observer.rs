//! A way to watch the real builders and queries, step by step.
//!
//! Each of them is generic over an [`Observer`]. The public functions pass `()`, which hears
//! nothing and compiles to nothing. An observer only watches: no method returns a value.

use glam::DVec3;

use super::build::Tally;
use super::{Contact, NodeId};
use crate::geom::{Plane, Triangle};

/// Why a search passed over a subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    /// The query stays on the other side of the parent's plane.
    OtherSide,
    /// The query misses the subtree's bounds.
    OutOfBounds,
    /// The segment has hit something before it gets there.
    PastHit,
    /// A body reaches it, but has already found a triangle that is nearer than anything there.
    PastNearest,
}

/// How one step of a slide ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepKind {
    /// The push was taken as it came.
    Pushed,
    /// The push was dropped, to cover the same ground in shorter steps.
    Refined,
    /// The push was dropped for a move within the planes around the last position.
    Cautious,
}

/// A part of a walker's tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Out of whatever it overlaps at the start.
    Free,
    Sideways,
    /// Up, to try a step.
    Lift,
    /// Down to the ground.
    Drop,
    Rise,
    Fall,
    /// A move that is only tried, to learn whether there is room.
    Trial,
}

/// What became of a walker's attempt to step up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Taken,
    NoGround,
    TooHigh,
    NoFurther,
}

#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait Observer {
    /// False lets a build use threads, and a search leave out what it does only to tell of it.
    const IS_WATCHING: bool = true;

    /// A builder is about to choose a plane for these pieces, each with its source's index.
    fn sorting(&mut self, node: NodeId, pieces: impl Iterator<Item = (u32, Triangle)>, tolerance: f32) {}
    /// A builder tried `plane` for `node`. It has no score if a rule of the builder dropped it.
    fn candidate(&mut self, node: NodeId, plane: Plane, tally: Tally, score: Option<f64>) {}
    /// The plane of `node` crossed `triangle`, or a piece of it.
    fn triangle_cut(&mut self, node: NodeId, triangle: u32) {}

    /// A search entered `node`.
    fn node_visited(&mut self, node: NodeId) {}
    /// A search passed over `node` and all that is under it.
    fn node_skipped(&mut self, node: NodeId, why: Skip) {}
    /// A search tested `triangle`: whether the segment crosses it, or it is in the sphere's reach.
    fn triangle_tested(&mut self, triangle: u32, found: bool) {}
    /// A search around a body has ended, and kept `triangles`.
    fn gathered(&mut self, triangles: impl Iterator<Item = u32>) {}

    /// A push begins, with the body put at `position`.
    fn wish(&mut self, position: DVec3) {}
    /// One pass of a push took `contact`, which overlapped by `depth`, and moved to `position`.
    fn pass(&mut self, contact: &Contact, depth: f64, position: DVec3) {}
    /// One step of a slide wished to go from `from` to `wish`, and got to `to`.
    fn step(&mut self, from: DVec3, wish: DVec3, to: DVec3, kind: StepKind) {}

    /// A walker begins a part of its tick, which is to take it from `from` to `wish`.
    fn phase(&mut self, phase: Phase, from: DVec3, wish: DVec3) {}
    /// That part was a cast, which got to `to`.
    fn cast(&mut self, to: DVec3, is_stopped: bool) {}
    /// A walker has judged the attempt that has just ended.
    fn verdict(&mut self, verdict: Verdict) {}
}

impl Observer for () {
    const IS_WATCHING: bool = false;
}
