//! Convex polygons, and the convex spaces behind lists of planes. A plane is its outward unit normal and its distance
//! from the origin. Lengths are in map units.

use std::collections::HashSet;

use glam::{DVec3, DVec4, Vec3};

/// Half the width of the square that each face is cut from. No map is larger.
pub const EXTENT: f64 = 262_144.0;

/// A corner that is no further than this from a plane counts as on it.
pub const ON_A_PLANE: f64 = 0.01;

pub type Polygon = Vec<DVec3>;

/// How far a point is outside a plane.
pub fn height(plane: DVec4, point: DVec3) -> f64 {
    point.dot(plane.truncate()) - plane.w
}

/// The least and the greatest height of some points.
pub fn heights<'a>(plane: DVec4, points: impl IntoIterator<Item = &'a DVec3>) -> (f64, f64) {
    let heights = points.into_iter().map(|point| height(plane, *point));
    heights.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)))
}

/// The part of `plane` that is behind all the `others`, clockwise from outside. It is empty if the plane only touches them.
pub fn face(plane: DVec4, others: impl IntoIterator<Item = DVec4>, tolerance: f64) -> Polygon {
    let Some(normal) = plane.truncate().try_normalize() else { return Vec::new() };
    let (u, v) = normal.any_orthonormal_pair();
    let square = [u + v, u - v, -u - v, v - u].map(|corner| normal * plane.w + corner * EXTENT);
    let corners = others.into_iter().fold(square.to_vec(), |polygon, other| behind(&polygon, other, tolerance));
    // The planes of a damaged brush may leave it open.
    if corners.iter().all(|corner| corner.length() < EXTENT) { corners } else { Vec::new() }
}

/// The face of a convex space in its plane number `side`.
pub fn face_of(planes: &[DVec4], side: usize, tolerance: f64) -> Polygon {
    face(planes[side], planes[..side].iter().chain(&planes[side + 1..]).copied(), tolerance)
}

/// A corner that is within `tolerance` of the plane is not cut off.
pub fn behind(polygon: &[DVec3], plane: DVec4, tolerance: f64) -> Polygon {
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        let (start, end) = (height(plane, from), height(plane, to));
        if start <= tolerance {
            kept.push(from);
        }
        if start.min(end) < -tolerance && start.max(end) > tolerance {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

/// The area over the perimeter, which is half the width of a strip.
pub fn area_over_perimeter(polygon: &[DVec3]) -> f64 {
    let Some(&first) = polygon.first() else { return 0.0 };
    let area = edges(polygon).map(|(from, to)| (from - first).cross(to - first)).sum::<DVec3>().length() / 2.0;
    area / edges(polygon).map(|(from, to)| from.distance(to)).sum::<f64>().max(f64::MIN_POSITIVE)
}

fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The corners of a convex space's faces, each once.
pub fn distinct_corners<'a>(of_faces: impl IntoIterator<Item = &'a DVec3>) -> Vec<Vec3> {
    let mut seen = HashSet::new();
    let is_new = |corner: &&DVec3| seen.insert((**corner / ON_A_PLANE).round().as_i64vec3());
    of_faces.into_iter().filter(is_new).map(|corner| corner.as_vec3()).collect()
}
