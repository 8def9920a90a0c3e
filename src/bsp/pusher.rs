//! Pushing a sphere or a capsule out of the level, the shortest way.
//!
//! Each pass takes the deepest contact, keeps its tangent plane, and moves to the point nearest the
//! wished-for one that is clear of all planes so far. Deepest first is what hides seams: over a
//! floor the face below is nearer than any neighbour's edge, and once it is resolved no edge overlaps.

use glam::DVec3;

use super::nearby::{Nearby, Neighbour, Region};
use super::obstacle::{Obstacle, Shape, Walls};
use super::tuning::Tuning;
use super::{Bsp, Contact, Observer};
use crate::geom::{Feature, HalfSpace, nearest_inside};

/// Overlap under this many radii counts as none, so that a body at rest stays at rest.
pub(crate) const IGNORED_OVERLAP: f64 = 1e-4;

/// Once a push has begun, it goes on to this overlap where it can. A sphere that is pressed hard
/// would otherwise roll off a triangle's edge into its neighbour, and catch on the seam.
const POLISHED_OVERLAP: f64 = 1e-7;

/// How far it may move for that, in radii: twice the roll that the ignored overlap allows.
const MAX_POLISH: f64 = 0.03;

/// Longest push, in radii. Between walls that are almost parallel, the way out can be miles off.
const MAX_PUSH: f64 = 32.0;

/// How often one pass takes its planes again. A slide needs a few; a deep push between edges, dozens.
const MAX_RETAKES: u32 = 32;

/// A plane that would turn by less than this many radians is not worth taking again.
const SETTLED_TURN: f64 = 1e-5;

/// Rounding that the plane solver may ignore, in radii.
const SOLVER_SLACK: f64 = 1e-8;

/// What a gather takes in beyond the need of the moment, in radii, so that it lasts a while: at
/// least enough for the gap to the ground, and at most one step.
const SPARE_REACH: (f64, f64) = (0.01, 0.5);

/// A contact, with what the walker and the inspector need of it at full precision.
pub(crate) struct Touch {
    pub contact: Contact,
    pub point: DVec3,
    /// The triangle's own normal.
    pub face: DVec3,
    /// Negative where the body overlaps.
    #[cfg_attr(not(feature = "app"), expect(dead_code))]
    pub gap: f64,
}

/// The pushes of one move, and the buffers that they reuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pusher {
    pub tuning: Tuning,
    pub shape: Shape,
    pub walls: Option<Walls>,
    pub(super) nearby: Nearby,
    /// What each gather of this move takes in beyond its need.
    spare: f64,
    obstacles: Vec<Obstacle>,
    /// One for each obstacle.
    spaces: Vec<HalfSpace>,
    /// Since [`begin`](Self::begin).
    pub passes: u32,
}

impl Pusher {
    /// Starts a move of about `distance`. One gather serves all of a short one.
    pub fn begin(&mut self, tree: &Bsp, center: DVec3, shape: Shape, distance: f64, observer: &mut impl Observer) {
        (self.shape, self.walls, self.passes) = (shape, None, 0);
        let (least, most) = SPARE_REACH;
        self.spare = (distance + least * shape.radius).min(most * shape.radius);
        self.gather(tree, center, shape.radius, self.spare, observer);
    }

    /// Changes the body in the middle of a move.
    pub fn reshape(&mut self, tree: &Bsp, center: DVec3, shape: Shape, observer: &mut impl Observer) {
        self.shape = shape;
        self.gather(tree, center, shape.radius, self.spare, observer);
    }

    /// Each contact within `gap` of a body at `position`.
    pub fn touches<'a, O: Observer>(
        &'a mut self,
        tree: &'a Bsp,
        position: DVec3,
        gap: f64,
        observer: &mut O,
    ) -> impl Iterator<Item = Touch> + use<'a, O> {
        self.cover(tree, position, self.shape.radius + gap, observer);
        let near = self.nearby.within(tree, position, self.shape.radius + gap);
        let radius = self.shape.radius;
        near.map(move |found @ (neighbour, nearest)| Touch {
            contact: Obstacle::new(found, position).contact(),
            point: nearest.point,
            face: neighbour.facet.normal,
            gap: nearest.distance - radius,
        })
    }

    /// The nearest place to `wish` where the sphere is clear, if it finds one.
    pub fn push(&mut self, tree: &Bsp, mut wish: DVec3, observer: &mut impl Observer) -> Option<DVec3> {
        observer.wish(wish);
        let Tuning { max_passes, faults } = self.tuning;
        self.obstacles.clear();
        self.spaces.clear();
        let Some(mut obstacle) = self.deepest(tree, wish, IGNORED_OVERLAP, observer) else { return Some(wish) };
        let room_at_wish = obstacle.nearest.distance - 2.0 * IGNORED_OVERLAP * self.shape.radius;
        let (mut position, mut is_clear) = (wish, false);
        for _ in 0..if faults.one_pass { 1 } else { max_passes } {
            if faults.listed_order {
                wish = position;
                self.obstacles.clear();
                self.spaces.clear();
            }
            self.passes += 1;
            self.obstacles.push(obstacle);
            self.spaces.push(obstacle.half_space(self.shape.radius, self.walls));
            let solved =
                self.settle(wish).filter(|at| !is_clear || at.distance(position) <= MAX_POLISH * self.shape.radius);
            observer.pass(
                &obstacle.contact(),
                self.shape.radius - obstacle.nearest.distance,
                solved.unwrap_or(position),
            );
            let Some(solved) = solved else { break };
            position = solved;
            let deepest = self.deepest(tree, position, POLISHED_OVERLAP, observer);
            // No triangle lies on a way that the empty balls around its two ends cover.
            let room = room_at_wish + deepest.map_or(self.shape.radius, |next| next.nearest.distance);
            let crossed = if position.distance(wish) > room { self.crossed(tree, wish, position) } else { None };
            let Some(next) = crossed.or(deepest) else {
                return Some(position);
            };
            is_clear = !next.is_fixed && next.nearest.distance >= self.shape.radius * (1.0 - IGNORED_OVERLAP);
            obstacle = next;
        }
        (is_clear || faults.any()).then_some(position)
    }

    /// Goes from `from` towards `wish`, staying behind the tangent plane of everything in range.
    ///
    /// The planes bound a convex room around `from`, so this cannot pass through anything. It is
    /// only a fallback, because the planes of a flat floor's seams make it bump.
    pub fn step_cautiously(
        &mut self,
        tree: &Bsp,
        from: DVec3,
        wish: DVec3,
        longest: f64,
        observer: &mut impl Observer,
    ) -> DVec3 {
        let radius = self.shape.radius;
        self.cover(tree, from, radius + longest, observer);
        self.obstacles.clear();
        self.obstacles.extend(self.nearby.within(tree, from, radius + longest).map(|found| Obstacle::new(found, from)));
        self.passes += 1;
        // Where there is no room to get clear, it is enough to get no deeper.
        for keeps_overlap in [false, true] {
            let clearance =
                |obstacle: &Obstacle| if keeps_overlap { obstacle.nearest.distance.min(radius) } else { radius };
            self.spaces.clear();
            self.spaces
                .extend(self.obstacles.iter().map(|obstacle| obstacle.half_space(clearance(obstacle), self.walls)));
            if let Some(position) = self.solve(wish).filter(|at| at.distance(from) <= longest) {
                return position;
            }
        }
        from
    }

    /// Whether the sphere would sink in by over `depth` on the straight way between two clear places.
    pub fn dips_between(
        &mut self,
        tree: &Bsp,
        from: DVec3,
        to: DVec3,
        depth: f64,
        observer: &mut impl Observer,
    ) -> bool {
        let way = to - from;
        let reach = self.shape.radius - depth;
        if !(self.nearby.covers(from, reach) && self.nearby.covers(to, reach)) {
            self.cover(tree, from.midpoint(to), reach + way.length() / 2.0, observer);
        }
        self.nearby.along(from, to, reach).any(|fence| {
            let neighbour = Neighbour::of(tree, fence.index);
            let at_end = neighbour.facet.nearest_to_segment(to, self.shape.axis);
            let leaving = at_end.distance * at_end.normal.dot(way);
            if leaving <= 0.0 {
                return false;
            }
            // Past an edge or a corner the squared distance is a parabola, so its slope is linear.
            let at_start = neighbour.facet.nearest_to_segment(from, self.shape.axis);
            let nearing = -at_start.distance * at_start.normal.dot(way);
            let closest = from + way * (nearing / (nearing + leaving));
            nearing > 0.0 && neighbour.facet.nearest_to_segment(closest, self.shape.axis).distance < reach
        })
    }

    /// What holds the sphere at `position`, the outcome of the last push or cautious step.
    pub fn contacts(&self, position: DVec3) -> impl Iterator<Item = Contact> {
        let holds = move |space: &HalfSpace| space.margin(position) < IGNORED_OVERLAP * self.shape.radius;
        (self.obstacles.iter().zip(&self.spaces)).filter(move |(_, space)| holds(space)).map(|(o, _)| o.contact())
    }

    pub(super) fn cover(&mut self, tree: &Bsp, point: DVec3, reach: f64, observer: &mut impl Observer) {
        if !self.nearby.covers(point, reach) {
            self.gather(tree, point, reach, f64::INFINITY, observer);
        }
    }

    fn gather(&mut self, tree: &Bsp, center: DVec3, reach: f64, band: f64, observer: &mut impl Observer) {
        self.nearby.gather(tree, Region { center, axis: self.shape.axis, reach: reach + self.spare, band }, observer);
    }

    /// Of equal contacts this is the one with the lowest index.
    fn deepest(&mut self, tree: &Bsp, position: DVec3, ignored: f64, observer: &mut impl Observer) -> Option<Obstacle> {
        let reach = self.shape.radius * (1.0 - ignored);
        let faults = self.tuning.faults;
        let chosen = if faults.any() {
            self.cover(tree, position, reach, observer);
            let mut overlapping = self
                .nearby
                .within(tree, position, reach)
                .filter(|(_, nearest)| !faults.faces_only || nearest.feature == Feature::Face);
            if faults.listed_order {
                overlapping.next()
            } else {
                overlapping.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
            }
        } else {
            if !self.nearby.covers_nearest(position, reach) {
                self.gather(tree, position, reach, self.spare, observer);
            }
            self.nearby.nearest(tree, position, reach)
        };
        chosen.map(|found| Obstacle::new(found, position))
    }

    /// The first triangle that the centre has passed through or landed on, seen from where it came.
    fn crossed(&self, tree: &Bsp, from: DVec3, to: DVec3) -> Option<Obstacle> {
        let (margin, middle) = (IGNORED_OVERLAP * self.shape.radius, self.shape.axis / 2.0);
        let beyond = to + (to - from).normalize_or_zero() * margin;
        let measure = |index| self.nearby.measure(tree, index, from);
        // A centre that starts on a triangle came from neither side.
        let counts = |index| tree.has_area(index) && measure(index).1.distance > margin;
        let index = tree.first_crossing(from + middle, beyond + middle, counts, &mut ())?.index;
        Some(Obstacle::new(measure(index), from).fixed())
    }

    fn solve(&self, wish: DVec3) -> Option<DVec3> {
        nearest_inside(&self.spaces, wish, SOLVER_SLACK * self.shape.radius)
            .filter(|at| at.distance(wish) <= MAX_PUSH * self.shape.radius)
    }

    /// Solves, then takes the planes again where that led, until they stop turning.
    ///
    /// The plane of an edge or a corner is only right near where it was taken. Stale ones hold the
    /// sphere off, and it shakes in a slot that is a little too narrow.
    fn settle(&mut self, wish: DVec3) -> Option<DVec3> {
        let mut position = self.solve(wish)?;
        // A lone plane was taken at `wish` itself, and the push is along its normal unless it was set upright.
        let rounds = if self.obstacles.len() > 1 || self.walls.is_some() { MAX_RETAKES } else { 0 };
        let Shape { radius, axis } = self.shape;
        for _ in 0..rounds {
            let mut turned = false;
            for (obstacle, space) in self.obstacles.iter_mut().zip(&mut self.spaces) {
                if !obstacle.is_fixed && space.margin(position) < IGNORED_OVERLAP * radius {
                    obstacle.measure_again(position, axis);
                    let old = std::mem::replace(space, obstacle.half_space(radius, self.walls));
                    let shift = (space.margin(position) - old.margin(position)).abs();
                    turned |= !space.normal.abs_diff_eq(old.normal, SETTLED_TURN) || shift > POLISHED_OVERLAP * radius;
                }
            }
            match turned.then(|| self.solve(wish)) {
                Some(Some(nearer)) => position = nearer,
                _ => break,
            }
        }
        Some(position)
    }
}
