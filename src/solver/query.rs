//! Distance queries between one body and the level, answered from a cache of nearby triangles.

use glam::DVec3;

use super::cache::TriangleCache;
use super::{PreciseContact, Shape, SolverObserver};
use crate::WorldView;
use crate::bsp::GatherRegion;
use crate::geom::{PreciseTriangle, ROUNDING, order_of_touch};
use crate::world::{SphereTouch, TriangleId};

/// How far a gather reaches beyond what is needed now, in radii, so that later queries can reuse
/// it. The least covers a walker's gap to its ground, and the most is about one step of a slide.
const MIN_MARGIN: f64 = 0.01;
const MAX_MARGIN: f64 = 0.5;

/// While each move starts where the last one ended, a gather reaches further than its margin by a lookahead,
/// so that it serves several ticks. These are the least and the most, in radii.
const MIN_LOOKAHEAD: f64 = 1.0 / 16.0;
const MAX_LOOKAHEAD: f64 = 2.0;

/// The lookahead doubles after a gather of fewer triangles than this, and halves after a crowded one.
/// Every query tests all of them, so in a dense mesh a long lookahead costs more than it saves.
const SPARSE_TRIANGLES: usize = 18;

/// Past this many triangles in the cache, the tree finds those near a small ball sooner than their planes do.
const DENSE_TRIANGLES: usize = 64;

/// Searches the tree only when the body leaves the region that the last search covered, even in an earlier move.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyQuery {
    shape: Shape,
    /// How far each gather of this move reaches beyond what it needs.
    margin: f64,
    /// In radii. Zero in a move that does not follow on from the last.
    lookahead: f64,
    cache: TriangleCache,
}

impl BodyQuery {
    /// Starts a move of about `distance`. One gather serves the whole of a short move.
    ///
    /// A move that is watched always starts with a gather, so that what is shown does not depend on the move before.
    pub fn begin<O: SolverObserver>(
        &mut self,
        world: &WorldView,
        start: DVec3,
        shape: Shape,
        distance: f64,
        observer: &mut O,
    ) {
        debug_assert!(shape.radius > 0.0, "a body's radius is {}", shape.radius);
        self.shape = shape;
        self.margin = (distance + MIN_MARGIN * shape.radius).min(MAX_MARGIN * shape.radius);
        let follows_on = !O::IS_WATCHING && self.cache.is_around(world, start, shape.axis);
        self.lookahead = if follows_on { self.lookahead.max(MIN_LOOKAHEAD) } else { 0.0 };
        if !(follows_on && self.cache.covers(start, shape.radius + self.margin)) {
            self.gather(world, start, shape.radius, self.margin, observer);
        }
    }

    /// Changes the body in the middle of a move.
    pub fn set_shape(&mut self, world: &WorldView, position: DVec3, shape: Shape, observer: &mut impl SolverObserver) {
        self.shape = shape;
        self.gather(world, position, shape.radius, self.margin, observer);
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// A contact with each triangle that is within `gap` of the body's surface, in order of index.
    pub fn contacts<'a, O: SolverObserver>(
        &'a mut self,
        world: &'a WorldView<'a>,
        position: DVec3,
        gap: f64,
        observer: &mut O,
    ) -> impl Iterator<Item = PreciseContact> + use<'a, O> {
        let reach = self.shape.radius + gap;
        self.cover(world, position, reach, observer).within(world, position, reach)
    }

    /// The deepest contact that overlaps by more than `ignored_overlap` radii. Of equally deep
    /// contacts, the one with the lowest index wins.
    pub fn deepest(
        &mut self,
        world: &WorldView,
        position: DVec3,
        ignored_overlap: f64,
        observer: &mut impl SolverObserver,
    ) -> Option<PreciseContact> {
        let reach = self.shape.radius * (1.0 - ignored_overlap);
        if !self.cache.covers_nearest(position, reach) {
            self.gather(world, position, reach, self.margin, observer);
        }
        self.cache.nearest(world, position, reach)
    }

    /// The contact with one triangle, however far away.
    #[inline]
    pub(super) fn measure(&mut self, world: &WorldView, id: TriangleId, position: DVec3) -> PreciseContact {
        self.cache.measure(world, id, position)
    }

    /// Where the body sinks in deepest on the straight line between two clear positions, if that is by over `depth`.
    pub(super) fn deepest_between(
        &mut self,
        world: &WorldView,
        from: DVec3,
        to: DVec3,
        depth: f64,
        observer: &mut impl SolverObserver,
    ) -> Option<DVec3> {
        let reach = self.shape.radius - depth;
        if !(self.cache.covers(from, reach) && self.cache.covers(to, reach)) {
            self.cover(world, from.midpoint(to), reach + from.distance(to) / 2.0, observer);
        }
        self.cache.deepest_between(world, from, to, reach)
    }

    /// The first touch of a small ball that moves near the body. It is the same as the world's own cast gives, and is
    /// several times as quick where the body's last gather holds the ball's whole way.
    pub fn cast_ball(&self, world: &WorldView, from: DVec3, to: DVec3, radius: f64) -> Option<SphereTouch> {
        let is_covered = |end| self.cache.covers_ball_in_base(end, radius);
        if self.cache.triangle_count() > DENSE_TRIANGLES || !(is_covered(from) && is_covered(to)) {
            return world.cast_sphere_precisely(from, to, radius);
        }
        let reach = radius + f64::from(ROUNDING) * (self.shape.radius + self.shape.axis.length());
        let (low, high) = (from.min(to) - reach, from.max(to) + reach);
        // A plane that separates a triangle from the body's whole axis also bounds its distance to any point.
        let touches = self.cache.candidates_along(from, to, reach).filter_map(|id| {
            let corners @ [a, b, c] = world.corners(id);
            if (a.min(b).min(c).cmpgt(high) | a.max(b).max(c).cmplt(low)).any() {
                return None;
            }
            Some((order_of_touch(&PreciseTriangle::new(corners), from, to - from, radius)?, id))
        });
        let ((t, _), triangle) = touches.reduce(|first, other| if other < first { other } else { first })?;
        Some(SphereTouch { t, triangle, nearest: world.triangle(triangle).nearest(from + (to - from) * t) })
    }

    /// The cache, which now holds every triangle within `reach` of the body's axis at `position`.
    pub(super) fn cover(
        &mut self,
        world: &WorldView,
        position: DVec3,
        reach: f64,
        observer: &mut impl SolverObserver,
    ) -> &mut TriangleCache {
        if !self.cache.covers(position, reach) {
            self.gather(world, position, reach, f64::INFINITY, observer);
        }
        &mut self.cache
    }

    fn gather(&mut self, world: &WorldView, center: DVec3, reach: f64, band: f64, observer: &mut impl SolverObserver) {
        let lookahead = self.lookahead * self.shape.radius;
        let region = GatherRegion {
            center,
            axis: self.shape.axis,
            reach: reach + self.margin + lookahead,
            band: band + lookahead,
            spare_reach: (lookahead - MIN_LOOKAHEAD * self.shape.radius).max(0.0),
        };
        let is_crowded = self.cache.gather(world, region, observer);
        if is_crowded {
            self.lookahead /= 2.0;
        } else if self.cache.triangle_count() < SPARSE_TRIANGLES {
            self.lookahead = (2.0 * self.lookahead).min(MAX_LOOKAHEAD);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{clutter, fast_tree, point, seeded};

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn ball_that_is_cast_near_a_body_touches_what_it_does_in_the_tree(
            level in clutter(),
            casts in proptest::collection::vec((point(3.0), point(1.0), point(0.9), point(0.9)), 40),
        ) {
            let tree = fast_tree(&level);
            let world = WorldView::from(&tree);
            let mut query = BodyQuery::default();
            for (center, axis, from, to) in casts {
                query.begin(&world, center.into(), Shape { radius: 1.0, axis: axis.into() }, 0.5, &mut ());
                let [from, to] = [center + from, center + axis + to].map(DVec3::from);
                let summary = |touch: SphereTouch| (touch.t, touch.triangle, touch.nearest.point);
                let expected = world.cast_sphere_precisely(from, to, 0.15).map(summary);
                prop_assert_eq!(query.cast_ball(&world, from, to, 0.15).map(summary), expected);
            }
        }
    }
}
