//! A way to watch the real builders and searches, step by step.
//!
//! Each builder and search is generic over an observer. The public functions pass `()`, which watches nothing
//! and compiles to nothing. No method returns a value, so an observer cannot change a result.

use super::NodeId;
use super::build::SideCounts;
use crate::geom::{Plane, Triangle};

#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait BuildObserver {
    /// An observer that ignores all events sets this to false. Only then may the build use threads,
    /// since their events would arrive in no fixed order.
    const IS_WATCHING: bool = true;

    /// The builder is about to choose a plane for these pieces, each with its source triangle's index.
    fn node_started(&mut self, node: NodeId, pieces: impl Iterator<Item = (u32, Triangle)>, tolerance: f32) {}
    /// The builder tried `plane` for `node`. The plane has no score if a rule of the builder dropped it.
    fn candidate(&mut self, node: NodeId, plane: Plane, counts: SideCounts, score: Option<f64>) {}
    /// The plane of `node` crossed `triangle`, or a piece of it.
    fn triangle_cut(&mut self, node: NodeId, triangle: u32) {}
}

impl BuildObserver for () {
    const IS_WATCHING: bool = false;
}

/// Why a search skipped a subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SkipReason {
    /// The query stays on the other side of the parent's plane, or does not reach the plane of a node's own triangles.
    OtherSide,
    /// The query misses the subtree's bounds.
    OutOfBounds,
    /// The segment hits something before it reaches the subtree.
    PastHit,
    /// The body reaches the subtree, but a triangle nearer than anything there was already found.
    PastNearest,
}

#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait SearchObserver {
    /// False lets a search leave out the work that it would do only to report it, and lets a body go on
    /// with the gather of an earlier move.
    const IS_WATCHING: bool = true;

    /// The search entered `node`.
    fn node_visited(&mut self, node: NodeId) {}
    /// The search skipped `node` and its whole subtree.
    fn node_skipped(&mut self, node: NodeId, reason: SkipReason) {}
    /// A segment's search has come back to `node` from its near side. It tests the node's own triangles
    /// next, unless it skips them for this reason.
    fn node_resumed(&mut self, node: NodeId, skipped_for: Option<SkipReason>) {}
    /// The search tested `triangle`. It is `found` if the segment crosses it, or the body may reach it.
    fn triangle_tested(&mut self, triangle: u32, found: bool) {}
}

impl SearchObserver for () {
    const IS_WATCHING: bool = false;
}
