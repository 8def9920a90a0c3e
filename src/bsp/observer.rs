//! A way to watch the real searches, step by step.
//!
//! Each search is generic over an observer. The public functions pass `()`, which watches nothing
//! and compiles to nothing. No method returns a value, so an observer cannot change a result.

use super::NodeId;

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
