//! When a moving sphere first touches a triangle.

use glam::DVec3;

use super::PreciseTriangle;

/// A test that only saves work leaves a sphere that may graze an edge to the full one.
const CLEARLY_MORE: f64 = 1.001;

/// The time of a moving sphere's [first touch](sweep_sphere) with a triangle, and the distance between the two then.
/// Of several touches, the one with the least such pair counts.
#[inline]
pub(crate) fn order_of_touch(triangle: &PreciseTriangle, from: DVec3, delta: DVec3, radius: f64) -> Option<(f64, f64)> {
    let t = sweep_sphere(triangle, from, delta, radius)?;
    Some((t, if t == 0.0 { triangle.nearest(from).distance } else { radius }))
}

/// The fraction of `delta` after which a sphere that starts at `from` first touches the triangle.
/// It is 0 if the sphere touches or overlaps the triangle at the start.
///
/// The centres at which the sphere touches form the triangle grown by the radius: a slab over the
/// face, a cylinder around each edge and a ball around each corner. This casts a ray against those.
fn sweep_sphere(triangle: &PreciseTriangle, from: DVec3, delta: DVec3, radius: f64) -> Option<f64> {
    let height = triangle.normal.dot(from - triangle.corners[0]);
    if height.abs() > radius {
        let closing_rate = -triangle.normal.dot(delta) * height.signum();
        let gap = height.abs() - radius;
        if closing_rate < gap {
            return None;
        }
        let t = gap / closing_rate;
        if triangle.is_above(from + delta * t) {
            return Some(t);
        }
    } else if triangle.nearest(from).distance <= radius {
        return Some(0.0);
    }

    let stays_outside = |(start, end): (DVec3, DVec3)| {
        let outwards = (end - start).cross(triangle.normal);
        let gap = outwards.dot(from - start) + outwards.dot(delta).min(0.0);
        gap > 0.0 && gap * gap > CLEARLY_MORE * radius * radius * outwards.length_squared()
    };
    if triangle.edges().into_iter().any(stays_outside) {
        return None;
    }
    let mut first = f64::INFINITY;
    for (start, end) in triangle.edges() {
        let offset = from - start;
        let edge = end - start;
        if let Some(t) = enter_ball(offset, delta, radius) {
            first = first.min(t);
        }
        // Seen along the edge, its cylinder is a circle.
        if let Some(t) = enter_ball(offset.reject_from(edge), delta.reject_from(edge), radius)
            && (0.0..=edge.length_squared()).contains(&(offset + delta * t).dot(edge))
        {
            first = first.min(t);
        }
    }
    (first <= 1.0).then_some(first)
}

/// The `t` at which `from + delta × t` enters a ball around the origin from outside.
///
/// It works from the closest approach. The textbook's discriminant would lose a grazing touch to
/// cancellation where the ray starts far away.
fn enter_ball(from: DVec3, delta: DVec3, radius: f64) -> Option<f64> {
    let closest = -from.dot(delta) / delta.length_squared();
    let squared_half_chord = radius * radius - (from + delta * closest).length_squared();
    let is_ahead = closest > 0.0 && from.length_squared() >= radius * radius;
    (is_ahead && squared_half_chord >= 0.0)
        .then(|| (closest - (squared_half_chord / delta.length_squared()).sqrt()).max(0.0))
}
