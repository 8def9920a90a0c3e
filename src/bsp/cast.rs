//! Moving a body in a straight line until it first touches something.

use glam::DVec3;

use super::push::{IGNORED_OVERLAP, Pusher};
use super::{Bsp, Observer};
use crate::geom::Facet;

/// A triangle that faces the motion by less than this share is passed, not hit.
const MIN_SHARE: f64 = 0.001;

/// A gap under this many radii is a touch.
const TOUCH: f64 = 1e-7;

/// A face needs one advance, and a grazed edge about a dozen.
const MAX_ADVANCES: u32 = 32;

/// A long cast goes in legs of this many radii, so that it gathers little beyond its first touch.
const LEG: f64 = 2.0;

impl Pusher {
    /// How far the body gets along the unit vector `direction`, if it is stopped within `length`.
    pub fn cast(
        &mut self,
        tree: &Bsp,
        from: DVec3,
        direction: DVec3,
        length: f64,
        observer: &mut impl Observer,
    ) -> Option<f64> {
        let (radius, legs) = (self.shape.radius, (length / (LEG * self.shape.radius)).ceil().max(1.0));
        let leg = length / legs;
        (0..legs as u32).find_map(|done| {
            let start = from + direction * leg * f64::from(done);
            let (middle, reach) = (start + direction * leg / 2.0, radius + leg / 2.0);
            self.cover(tree, middle, reach, observer);
            let first = self.nearby.along(start, start + direction * leg, radius * (1.0 + TOUCH)).fold(
                None,
                |first: Option<f64>, neighbour| {
                    let advance =
                        |radius, length| advance(&neighbour.facet, start, self.shape.axis, direction, radius, length);
                    // A body that leans on a wall grazes every edge in it, and those must not stop it.
                    let stops = |_: &f64| advance(radius * (1.0 - 2.0 * IGNORED_OVERLAP), f64::INFINITY).is_some();
                    advance(radius, first.unwrap_or(leg)).filter(stops).or(first)
                },
            );
            Some(leg * f64::from(done) + first?)
        })
    }
}

/// The distance to a triangle is convex along a line, so these Newton steps never overshoot the touch.
fn advance(facet: &Facet, from: DVec3, axis: DVec3, direction: DVec3, radius: f64, length: f64) -> Option<f64> {
    let mut travelled = 0.0;
    for _ in 0..MAX_ADVANCES {
        let nearest = facet.nearest_to_segment(from + direction * travelled, axis);
        let (gap, share) = (nearest.distance - radius, -nearest.normal.dot(direction));
        if share < MIN_SHARE {
            return None;
        }
        if gap <= TOUCH * radius {
            break;
        }
        travelled += gap / share;
        if travelled > length {
            return None;
        }
    }
    Some(travelled)
}
