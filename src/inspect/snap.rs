//! Moving a pick onto a corner or an edge that is near it on the screen.

use std::f32::consts::TAU;

use glam::Vec3;

use super::pick::Pick;
use crate::Hit;
use crate::level::Level;

/// How far from the ray a corner or an edge draws the pick, in radians. That is about ten pixels.
const SNAP_ANGLE: f32 = 0.015;

/// Rays round the pick's own, which find the triangles near it.
const RING_RAYS: u32 = 8;

/// Two faces whose normals have a cosine over this are one flat surface.
const FLAT_COSINE: f32 = 0.999;

/// A corner wins over an edge. Edges inside a flat surface, such as a quad's diagonal, do not count.
pub fn snapped(level: &Level, pick: Pick) -> Pick {
    // The edges are known only where they are modelled.
    if pick.hit.is_some_and(|hit| level.mover_of(hit.triangle).is_some()) {
        return pick;
    }
    let (u, v) = pick.direction.any_orthonormal_pair();
    let ring = (0..RING_RAYS).map(|ray| {
        let (sin, cos) = (ray as f32 / RING_RAYS as f32 * TAU).sin_cos();
        Pick::cast(level, pick.from, (pick.direction + (u * cos + v * sin) * SNAP_ANGLE).normalize())
    });
    let (mut corners, mut on_edges) = (Vec::new(), Vec::new());
    for hit in std::iter::once(pick).chain(ring).filter_map(|pick| pick.hit) {
        for edge in sharp_edges(level, hit.triangle) {
            corners.extend(edge.map(|point| Hit { point, ..hit }));
            on_edges.push(Hit { point: nearest_to_ray(edge, &pick), ..hit });
        }
    }
    let angle = |hit: &Hit| (hit.point - pick.from).normalize_or_zero().distance(pick.direction);
    let is_in_sight = |hit: &Hit| level.tree.intersect(pick.from, pick.from.lerp(hit.point, 0.99)).is_none();
    let nearest = |hits: Vec<Hit>| {
        hits.into_iter()
            .filter(|hit| angle(hit) < SNAP_ANGLE && is_in_sight(hit))
            .min_by(|a, b| angle(a).total_cmp(&angle(b)))
    };
    Pick { hit: nearest(corners).or_else(|| nearest(on_edges)).or(pick.hit), ..pick }
}

/// A triangle's edges at which its surface ends or bends.
fn sharp_edges(level: &Level, index: usize) -> impl Iterator<Item = [Vec3; 2]> {
    let triangle = level.tree.triangles()[index];
    let ([a, b, c], normal) = (triangle.corners, triangle.normal());
    [[a, b], [b, c], [c, a]].into_iter().filter(move |&[from, to]| {
        let outwards = (to - from).cross(normal) * 1e-3;
        let beyond = level.tree.closest_point(from.midpoint(to) + outwards, 0.1 * outwards.length());
        beyond.is_none_or(|beyond| level.tree.triangles()[beyond.triangle].normal().dot(normal).abs() < FLAT_COSINE)
    })
}

fn nearest_to_ray([from, to]: [Vec3; 2], pick: &Pick) -> Vec3 {
    let [start, along] = [from - pick.from, to - from].map(|vector| vector.reject_from_normalized(pick.direction));
    from.lerp(to, (-start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::level::tests::level_of;
    use crate::testing::cuboid;

    #[test]
    fn pick_snaps_to_corners_and_edges_but_not_to_a_diagonal() {
        let level = level_of(&cuboid(-Vec3::ONE, Vec3::ONE));
        let eye = Vec3::Z * 6.0;
        for (aim, expected) in [
            (vec3(0.97, 0.96, 1.0), Vec3::ONE),
            (vec3(1.03, 1.02, 1.0), Vec3::ONE),
            (vec3(0.95, 0.0, 1.0), vec3(1.0, 0.0, 1.0)),
            (vec3(0.03, 0.0, 1.0), vec3(0.03, 0.0, 1.0)),
        ] {
            let point = snapped(&level, Pick::cast(&level, eye, (aim - eye).normalize())).hit.unwrap().point;
            assert!(point.abs_diff_eq(expected, 1e-4), "{aim} snaps to {point}");
        }
    }
}
