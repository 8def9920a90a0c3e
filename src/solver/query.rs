//! Distance queries between one body and the level, answered from a cache of nearby triangles.

use glam::DVec3;

use super::cache::TriangleCache;
use super::{PreciseContact, Shape, SolverObserver};
use crate::WorldView;
use crate::bsp::GatherRegion;

/// How far a gather reaches beyond what is needed now, in radii, so that later queries can reuse
/// it. The least covers a walker's gap to its ground, and the most is about one step of a slide.
const MIN_MARGIN: f64 = 0.01;
const MAX_MARGIN: f64 = 0.5;

/// While each move starts where the last one ended, a gather reaches further than its margin by a lookahead,
/// so that it serves several ticks. These are the least and the most, in radii.
const MIN_LOOKAHEAD: f64 = 1.0 / 16.0;
const MAX_LOOKAHEAD: f64 = 2.0;

/// The lookahead doubles after a gather of fewer packs than this, and halves after a crowded one.
/// Every query tests all the packs, so in a dense mesh a long lookahead costs more than it saves.
const SPARSE_PACKS: usize = 8;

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

    /// Whether the body would sink in by over `depth` on the straight line between two clear positions.
    pub(super) fn sinks_between(
        &mut self,
        world: &WorldView,
        from: DVec3,
        to: DVec3,
        depth: f64,
        observer: &mut impl SolverObserver,
    ) -> bool {
        let delta = to - from;
        let reach = self.shape.radius - depth;
        if !(self.cache.covers(from, reach) && self.cache.covers(to, reach)) {
            self.cover(world, from.midpoint(to), reach + delta.length() / 2.0, observer);
        }
        self.cache.candidates_along(from, to, reach).any(|id| {
            let triangle = world.triangle(id);
            let at_end = triangle.nearest_to_segment(to, self.shape.axis);
            let leaving = at_end.distance * at_end.normal.dot(delta);
            if leaving <= 0.0 {
                return false;
            }
            // Beside an edge or a corner the squared distance is a parabola. Its slope is linear, so
            // the slopes at the two ends give the place of closest approach.
            let at_start = triangle.nearest_to_segment(from, self.shape.axis);
            let nearing = -at_start.distance * at_start.normal.dot(delta);
            let closest = from + delta * (nearing / (nearing + leaving));
            nearing > 0.0 && triangle.nearest_to_segment(closest, self.shape.axis).distance < reach
        })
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
        } else if self.cache.pack_count() < SPARSE_PACKS {
            self.lookahead = (2.0 * self.lookahead).min(MAX_LOOKAHEAD);
        }
    }
}
