//! The nodes along a segment, nearest first. Segments and sphere casts both search this way.

use glam::{Vec3, Vec3A};

use super::observer::SkipReason;
use super::{Bsp, Node, NodeId, ROOT, SearchObserver, Stack};
use crate::geom::Aabb;

/// An interval of the segment, where 0 is the segment's start and 1 is its end.
#[derive(Clone, Copy, Default)]
struct Span {
    start: f32,
    end: f32,
}

impl Span {
    /// Clips the span to `bounds`, by the slab test.
    ///
    /// `from` is the segment's start twice: one copy to measure `bounds.min` from, and one for
    /// `bounds.max`. By shifting the two copies apart, the caller grows every box at no cost.
    #[inline]
    fn clip_to(self, bounds: &Aabb, from: [Vec3A; 2], inverse_delta: Vec3A) -> Self {
        let low = (Vec3A::from(bounds.min) - from[0]) * inverse_delta;
        let high = (Vec3A::from(bounds.max) - from[1]) * inverse_delta;
        self.starting_from(low.min(high).max_element()).ending_by(low.max(high).min_element())
    }

    /// This and the next take one instruction each, where `f32::max` and `f32::min` take several.
    #[inline]
    fn starting_from(self, start: f32) -> Self {
        Self { start: if start > self.start { start } else { self.start }, ..self }
    }

    #[inline]
    fn ending_by(self, end: f32) -> Self {
        Self { end: if end < self.end { end } else { self.end }, ..self }
    }

    /// Splits the span at a thick plane, into a part that ends where the segment leaves the slab
    /// and a part that starts where the segment enters it. The two overlap inside the slab.
    ///
    /// The segment's height over the slab's middle is `start_height + rate × t`. `rate` must not be negative.
    #[inline]
    fn split(self, start_height: f32, rate: f32, half_thickness: f32) -> [Self; 2] {
        let inverse_rate = 1.0 / (rate + f32::MIN_POSITIVE);
        let enters = (-half_thickness - start_height) * inverse_rate;
        let leaves = (half_thickness - start_height) * inverse_rate;
        [self.ending_by(leaves), self.starting_from(enters)]
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.start > self.end
    }

    #[inline]
    fn reason_to_skip(self, first_hit: f32, if_empty: SkipReason) -> Option<SkipReason> {
        if self.is_empty() { Some(if_empty) } else { (first_hit < self.start).then_some(SkipReason::PastHit) }
    }
}

/// What a search has yet to do: a node's subtree, or only the triangles that lie in its plane.
#[derive(Clone, Copy, Default)]
struct Visit {
    id: NodeId,
    span: Span,
    is_own_only: bool,
}

impl Bsp {
    /// Calls `test_node` for each node whose triangles may be within `margin` of the segment from
    /// `from` to `from + delta`. The order is the near side of a plane, the node itself, and the far side.
    ///
    /// `test_node` returns the fraction of the segment at the first hit so far, or infinity. Nodes
    /// that lie wholly beyond that hit are skipped.
    #[inline]
    pub(super) fn traverse<O: SearchObserver>(
        &self,
        from: Vec3,
        delta: Vec3,
        margin: f32,
        observer: &mut O,
        mut test_node: impl FnMut(&Node, &mut O) -> f32,
    ) {
        // Clamped, because a segment that lies in a box's face would otherwise give 0 × ∞, which is NaN.
        let inverse_delta = Vec3A::from(delta).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        // Measuring from these two points has the effect of growing every box by `margin`.
        let shifted_from = [Vec3A::from(from) + margin, Vec3A::from(from) - margin];

        let mut first_hit = f32::INFINITY;
        let mut later = Stack::of(Visit { id: ROOT, span: Span { start: 0.0, end: 1.0 }, is_own_only: false });
        while let Some(Visit { id, span: mut reached, is_own_only }) = later.pop() {
            if is_own_only {
                let skipped_for = reached.reason_to_skip(first_hit, SkipReason::OtherSide);
                observer.node_resumed(id, skipped_for);
                if skipped_for.is_none() {
                    first_hit = test_node(&self.nodes[id as usize], observer);
                }
                continue;
            }
            if let Some(reason) = reached.reason_to_skip(first_hit, SkipReason::OtherSide) {
                observer.node_skipped(id, reason);
                continue;
            }
            let mut next = Some(id);
            while let Some(id) = next {
                let node = &self.nodes[id as usize];
                let span = reached.clip_to(&node.bounds, shifted_from, inverse_delta);
                let if_empty = if reached.is_empty() { SkipReason::OtherSide } else { SkipReason::OutOfBounds };
                if let Some(reason) = span.reason_to_skip(first_hit, if_empty) {
                    observer.node_skipped(id, reason);
                    break;
                }
                observer.node_visited(id);
                if node.front.or(node.back).is_none() && node.plane.normal == Vec3::ZERO {
                    first_hit = test_node(node, observer);
                    break;
                }

                // Which child is next depends on neither span, so the CPU can fetch it while it works them out.
                let height = node.plane.distance(from);
                let front_is_near = height >= 0.0;
                let (near, far) = node.near_and_far(front_is_near);
                let rate = node.plane.normal.dot(delta);
                let start_height = height * 1f32.copysign(rate);
                let parts @ [before, after] = span.split(start_height, rate.abs(), node.thickness + margin);
                let moves_away = front_is_near != rate.is_sign_negative();
                let far_part = parts[usize::from(!moves_away)];
                // An observer is told of a part that is not reached when its turn comes. Otherwise it is dropped now.
                let is_wanted = |part: Span| O::IS_WATCHING || !part.is_empty();
                if let Some(far) = far {
                    later.push_if(is_wanted(far_part), Visit { id: far, span: far_part, is_own_only: false });
                }
                if !node.references.is_empty() {
                    let in_plane = Span { start: after.start, end: before.end };
                    later.push_if(is_wanted(in_plane), Visit { id, span: in_plane, is_own_only: true });
                }
                next = near;
                reached = parts[usize::from(moves_away)];
            }
        }
    }
}
