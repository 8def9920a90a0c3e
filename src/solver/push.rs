//! Pushing a sphere or a capsule out of the level, the shortest way.
//!
//! Each pass takes the deepest contact, keeps its tangent plane, and moves to the position nearest
//! the wished-for one that is clear of all planes so far. Taking the deepest first hides seams: over
//! a floor, the face below is deeper than any neighbour's edge, and once the face is resolved no
//! edge overlaps.

use glam::DVec3;

use super::contact::{Contact, IGNORED_OVERLAP, POLISHED_OVERLAP, PreciseContact, Shape};
use super::planes::{ContactPlane, PlaneSet};
use super::query::BodyQuery;
use super::{ClimbLimit, SolverObserver};
use crate::WorldView;

pub(crate) const DEFAULT_MAX_PASSES: u32 = 16;

/// How far a body that is already clear may be moved to reach [`POLISHED_OVERLAP`], in radii. It is
/// twice as far as [`IGNORED_OVERLAP`] lets a body roll off an edge.
const MAX_POLISH: f64 = 0.03;

/// The pushes of one move, and the buffers that they reuse.
#[derive(Clone, Debug)]
pub(crate) struct PushSolver {
    /// A body that still overlaps after this many passes of one push is taken not to fit.
    pub max_passes: u32,
    /// The passes of all pushes since [`begin`](Self::begin).
    pub passes: u32,
    pub query: BodyQuery,
    planes: PlaneSet,
    /// Apart from `planes`, which must keep the contacts of the last push.
    pub(super) passage_planes: PlaneSet,
}

impl Default for PushSolver {
    fn default() -> Self {
        Self {
            max_passes: DEFAULT_MAX_PASSES,
            passes: 0,
            query: BodyQuery::default(),
            planes: PlaneSet::default(),
            passage_planes: PlaneSet::default(),
        }
    }
}

impl PushSolver {
    /// Starts a move of about `distance`.
    pub fn begin(
        &mut self,
        world: &WorldView,
        start: DVec3,
        shape: Shape,
        distance: f64,
        observer: &mut impl SolverObserver,
    ) {
        self.passes = 0;
        self.query.begin(world, start, shape, distance, observer);
    }

    /// The position nearest to `wish` where the body is clear of the level, if one is found.
    pub fn push(
        &mut self,
        world: &WorldView,
        wish: DVec3,
        climb_limit: Option<ClimbLimit>,
        observer: &mut impl SolverObserver,
    ) -> Option<DVec3> {
        observer.push_started(wish);
        let radius = self.query.shape().radius;
        self.planes.reset(self.query.shape(), climb_limit);
        let Some(deepest) = self.query.deepest(world, wish, IGNORED_OVERLAP, observer) else { return Some(wish) };
        let room_at_wish = deepest.nearest.distance - 2.0 * IGNORED_OVERLAP * radius;

        let mut plane = ContactPlane::new(deepest, wish);
        let mut position = wish;
        let mut is_clear = false;
        for _ in 0..self.max_passes {
            self.passes += 1;
            self.planes.add(plane);
            let solved = self.planes.solve_and_refresh(&mut self.query, world, wish);
            let solved = solved.filter(|solved| !is_clear || solved.distance(position) <= MAX_POLISH * radius);
            let depth = radius - plane.contact.nearest.distance;
            observer.pass(&plane.contact.rounded(), depth, solved.unwrap_or(position));
            let Some(solved) = solved else { break };
            debug_assert!(solved.is_finite(), "a push from {wish} ended at {solved}");
            position = solved;

            let deepest = self.query.deepest(world, position, POLISHED_OVERLAP, observer);
            // There is an empty ball around each end of the push. If the two cover the whole of it,
            // it crossed no triangle, and the segment test is saved.
            let room = room_at_wish + deepest.map_or(radius, |contact| contact.nearest.distance);
            let crossed = if position.distance(wish) > room { self.crossed_plane(world, wish, position) } else { None };
            let Some(next) = crossed.or(deepest.map(|contact| ContactPlane::new(contact, position))) else {
                return Some(position);
            };
            is_clear = !next.is_fixed && next.contact.nearest.distance >= radius * (1.0 - IGNORED_OVERLAP);
            plane = next;
        }
        is_clear.then_some(position)
    }

    /// Goes from `from` towards `wish`, at most `max_distance`, staying behind the tangent plane of
    /// every triangle in range.
    ///
    /// Those planes bound a convex region around `from`, so this cannot pass through anything. It is
    /// only a fallback, because the planes of a flat floor's seams make the body bump.
    pub fn step_cautiously(
        &mut self,
        world: &WorldView,
        from: DVec3,
        wish: DVec3,
        max_distance: f64,
        climb_limit: Option<ClimbLimit>,
        observer: &mut impl SolverObserver,
    ) -> DVec3 {
        self.passes += 1;
        self.planes.reset(self.query.shape(), climb_limit);
        for contact in self.query.contacts(world, from, max_distance, observer) {
            self.planes.add(ContactPlane::new(contact, from));
        }
        let is_in_range = |position: &DVec3| position.distance(from) <= max_distance;
        let position = self.planes.solve(wish).filter(is_in_range).or_else(|| {
            // Where there is no room to get clear, it is enough to get no deeper.
            self.planes.allow_existing_overlap();
            self.planes.solve(wish).filter(is_in_range)
        });
        match position {
            Some(position) if climb_limit.is_some() => {
                // An upright wall only stands in for a slope at the height where the slope was measured.
                // A roof may have pushed the body lower than that, and so into the slope.
                self.planes.remove_climb_limit();
                self.planes.solve(position).filter(is_in_range).unwrap_or(from)
            }
            _ => position.unwrap_or(from),
        }
    }

    /// What holds the body at `position`, which is the result of the last push or cautious step.
    pub fn contacts(&self, position: DVec3) -> impl Iterator<Item = Contact> {
        self.planes.touching(position)
    }

    /// The plane of the first triangle that the body's centre went through or landed on between
    /// `from` and `to`, facing `from`.
    fn crossed_plane(&self, world: &WorldView, from: DVec3, to: DVec3) -> Option<ContactPlane> {
        let Shape { radius, axis } = self.query.shape();
        let margin = IGNORED_OVERLAP * radius;
        let beyond = to + (to - from).normalize_or_zero() * margin;
        let measure = |id| PreciseContact::measure(world, id, from, axis);
        // A centre that starts on a triangle came from neither side, so it cannot cross that one.
        let can_be_crossed = |id| measure(id).nearest.distance > margin;
        let crossed = world.first_crossing(from + axis / 2.0, beyond + axis / 2.0, can_be_crossed)?;
        Some(ContactPlane { contact: measure(crossed), measured_at: from, is_fixed: true })
    }
}
