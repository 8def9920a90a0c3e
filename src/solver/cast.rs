//! Moving a body in a straight line until it first touches something.

use glam::DVec3;

use super::cache::Sweep;
use super::query::BodyQuery;
use super::{IGNORED_OVERLAP, Shape, SolverObserver};
use crate::WorldView;
use crate::geom::{Nearest, PreciseTriangle};

/// A body that closes in on a triangle by less than this for each unit that it moves is parallel to it.
const PARALLEL: f64 = 1e-9;

/// A body that closes in on a triangle by less than this for each unit that it moves may only graze it.
const GRAZING: f64 = 0.1;

/// A gap under this many radii is a touch.
const TOUCH: f64 = 1e-7;

/// A face needs one advance, and a grazed edge about a dozen.
const MAX_ADVANCES: u32 = 32;

/// A long cast gathers triangles this many radii at a time, so that it gathers few beyond its first touch.
/// In empty space each stretch is twice as long as the last.
const GATHER_LENGTH: f64 = 1.0;

/// How far the body gets along the unit vector `direction`, if it is stopped within `length`.
pub(crate) fn cast(
    query: &mut BodyQuery,
    world: &WorldView,
    from: DVec3,
    direction: DVec3,
    length: f64,
    observer: &mut impl SolverObserver,
) -> Option<f64> {
    debug_assert!(direction.is_normalized(), "a cast's direction is {direction}");
    let Shape { radius, axis } = query.shape();
    let reach = radius * (1.0 + TOUCH);
    // A body that leans on a wall grazes every edge in the wall, and those must not stop it. So
    // a grazing touch only counts if a slightly thinner body would be stopped too.
    let thinner = radius * (1.0 - 2.0 * IGNORED_OVERLAP);
    let sweep = Sweep { from, direction, reach, passing_gap: thinner, passing_length: length + radius };
    let distance_to_touch = |triangle: &PreciseTriangle, at_start, limit| {
        let path = Path { triangle, from, axis, direction };
        let (distance, touch) = path.advance_to_touch(0.0, at_start, radius, limit)?;
        if -touch.normal.dot(direction) < GRAZING {
            let thinner = thinner.min(touch.distance - 0.1 * IGNORED_OVERLAP * radius);
            path.advance_to_touch(distance, touch, thinner, sweep.passing_length)?;
        }
        Some(distance)
    };
    // The ground is mostly so near that the tick's own gather holds it.
    let mut cache = query.cover(world, from, reach, observer);
    let mut covered = cache.covered_distance(from, direction, reach).min(length);
    let mut stride = GATHER_LENGTH * radius;
    loop {
        let first = cache.first_touch(world, &sweep, covered.next_up(), distance_to_touch);
        if first.is_some() || covered >= length {
            return first;
        }
        stride = if cache.triangle_count() == 0 { 2.0 * stride } else { (stride / 2.0).max(GATHER_LENGTH * radius) };
        let end = (covered + stride).max(covered.next_up()).min(length);
        cache = query.cover(world, from + direction * covered.midpoint(end), reach + (end - covered) / 2.0, observer);
        covered = end;
    }
}

/// A body's axis on its way towards one triangle.
struct Path<'a> {
    triangle: &'a PreciseTriangle,
    from: DVec3,
    axis: DVec3,
    direction: DVec3,
}

impl Path<'_> {
    /// The distance between `start` and `end` at which the axis is `radius` from the triangle, and the contact there.
    /// `nearest` is the contact at `start`.
    ///
    /// This is conservative advancement. The distance to a triangle is convex along a line, so these
    /// Newton steps never overshoot the touch.
    fn advance_to_touch(&self, start: f64, mut nearest: Nearest, radius: f64, end: f64) -> Option<(f64, Nearest)> {
        let mut travelled = start;
        let mut advances = 0;
        loop {
            let gap = nearest.distance - radius;
            let closing_rate = -nearest.normal.dot(self.direction);
            if closing_rate < PARALLEL {
                return None;
            }
            if gap <= TOUCH * radius || advances == MAX_ADVANCES {
                return Some((travelled, nearest));
            }
            advances += 1;
            travelled += gap / closing_rate;
            if travelled > end {
                return None;
            }
            nearest = self.triangle.nearest_to_segment(self.from + self.direction * travelled, self.axis);
        }
    }
}
