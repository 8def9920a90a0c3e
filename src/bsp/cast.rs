//! Moving a body in a straight line until it first touches something.

use glam::DVec3;

use super::nearby::{Fence, Neighbour};
use super::obstacle::Shape;
use super::pusher::{IGNORED_OVERLAP, Pusher};
use super::{Bsp, Observer};
use crate::geom::Facet;

/// A triangle that faces the motion by less than this share is passed, not hit.
const MIN_SHARE: f64 = 0.001;

/// A gap under this many radii is a touch.
const TOUCH: f64 = 1e-7;

/// A face needs one advance, and a grazed edge about a dozen.
const MAX_ADVANCES: u32 = 32;

/// A long cast goes in legs of this many radii, so that it gathers little beyond its first touch.
const LEG: f64 = 1.0;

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
        let Shape { radius, axis } = self.shape;
        let reach = radius * (1.0 + TOUCH);
        let run = |fence: &Fence, limit| {
            let facet = Neighbour::of(tree, fence.index).facet;
            let advance = |radius, limit| advance(&facet, from, axis, direction, radius, limit);
            // A body that leans on a wall grazes every edge in it, and those must not stop it.
            advance(radius, limit).filter(|_| advance(radius * (1.0 - 2.0 * IGNORED_OVERLAP), f64::INFINITY).is_some())
        };
        // The ground is mostly so near that the tick's own gather holds it.
        self.cover(tree, from, reach, observer);
        let mut covered = self.nearby.covered_run(from, direction, reach).min(length);
        loop {
            let first = self.nearby.shortest_run((from, direction), reach, covered.next_up(), run);
            if first.is_some() || covered >= length {
                return first;
            }
            let end = (covered + LEG * radius).min(length);
            self.cover(tree, from + direction * covered.midpoint(end), reach + (end - covered) / 2.0, observer);
            covered = end;
        }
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
