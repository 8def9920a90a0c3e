//! The convex hull of points, by quickhull. The points are snapped to a grid, so that every test of a side is exact.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

/// The most distinct points in a hull.
pub(crate) const MAX_HULL_POINTS: usize = 100_000;

/// The cells along each axis. With more, a volume would overflow an `i64`.
const GRID: f64 = (1 << 20) as f64;

/// Quickhull takes quadratic time on contrived points, so it gives up after this many tests for each.
const MAX_TESTS_PER_POINT: usize = 1000;

struct Face {
    corners: [usize; 3],
    /// The points in front of it that no other face has taken.
    outside: Vec<usize>,
    is_removed: bool,
}

struct Hull {
    points: Vec<I64Vec3>,
    faces: Vec<Face>,
    /// The face that each directed edge belongs to.
    face_of_edge: FxHashMap<[usize; 2], usize>,
    tests: usize,
}

/// The hull's triangles, facing outwards. Points in one plane give one side of a polygon. `None` if the points lie on
/// a line, or are too many. Those that are not finite are left out.
pub(crate) fn convex_hull(points: impl IntoIterator<Item = DVec3>) -> Option<Vec<[DVec3; 3]>> {
    let points: Vec<DVec3> = points.into_iter().filter(|point| point.is_finite()).collect();
    let min = points.iter().copied().reduce(DVec3::min)?;
    let size = (points.iter().copied().reduce(DVec3::max)? - min).max(DVec3::splat(f64::MIN_POSITIVE));
    let mut snapped: Vec<_> = points.into_iter().map(|p| (((p - min) / size * GRID).round().as_i64vec3(), p)).collect();
    snapped.sort_by_key(|(on_grid, _)| on_grid.to_array());
    snapped.dedup_by_key(|(on_grid, _)| *on_grid);
    if snapped.len() > MAX_HULL_POINTS {
        return None;
    }
    let mut hull = Hull::tetrahedron(snapped.iter().map(|(on_grid, _)| *on_grid).collect())?;
    let mut next = 0;
    while next < hull.faces.len() && hull.tests <= MAX_TESTS_PER_POINT * snapped.len() {
        hull.expand(next);
        next += 1;
    }
    let is_kept = |face: &&Face| !face.is_removed && face.corners.iter().all(|corner| *corner < snapped.len());
    let triangles = hull.faces.iter().filter(is_kept).map(|face| face.corners.map(|corner| snapped[corner].1));
    (next == hull.faces.len()).then(|| triangles.collect())
}

fn edges([a, b, c]: [usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

impl Hull {
    /// Points in one plane get one more beside that plane, whose faces the caller leaves out.
    fn tetrahedron(mut points: Vec<I64Vec3>) -> Option<Self> {
        let (a, b) = (0, points.len() - 1);
        let normal_with = |c: usize| (points[b] - points[a]).cross(points[c] - points[a]);
        let c = (0..points.len()).max_by_key(|c| normal_with(*c).abs().max_element())?;
        let normal = Some(normal_with(c)).filter(|normal| *normal != I64Vec3::ZERO)?;
        let mut d = (0..points.len()).max_by_key(|d| (points[*d] - points[a]).dot(normal).abs())?;
        if (points[d] - points[a]).dot(normal) == 0 {
            d = points.len();
            points.push(points[a] + normal.signum());
        }
        let [b, c] = if (points[d] - points[a]).dot(normal) > 0 { [c, b] } else { [b, c] };
        let mut hull = Self { points, faces: Vec::new(), face_of_edge: FxHashMap::default(), tests: 0 };
        hull.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], (0..hull.points.len()).collect());
        Some(hull)
    }

    /// Positive in front of the face.
    fn height(&self, corners: [usize; 3], point: usize) -> i64 {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        (b - a).cross(c - a).dot(self.points[point] - a)
    }

    /// Those of `loose` that are in front of none of the new faces are inside the hull.
    fn add_faces(&mut self, faces: impl IntoIterator<Item = [usize; 3]>, mut loose: Vec<usize>) {
        for corners in faces {
            self.tests += 1 + loose.len();
            let outside = loose.extract_if(.., |point| self.height(corners, *point) > 0).collect();
            self.face_of_edge.extend(edges(corners).map(|edge| (edge, self.faces.len())));
            self.faces.push(Face { corners, outside, is_removed: false });
        }
    }

    /// Takes in the point that is furthest in front of a face: removes the faces that it sees, and joins it to their rim.
    fn expand(&mut self, first: usize) {
        let Face { corners, outside, .. } = &self.faces[first];
        let Some(&apex) = outside.iter().max_by_key(|point| self.height(*corners, **point)) else { return };
        let mut pending = vec![first];
        let mut loose = Vec::new();
        let mut new_faces = Vec::new();
        self.faces[first].is_removed = true;
        while let Some(face) = pending.pop() {
            loose.append(&mut self.faces[face].outside);
            for [from, to] in edges(self.faces[face].corners) {
                let neighbour = self.face_of_edge[&[to, from]];
                if self.height(self.faces[neighbour].corners, apex) <= 0 {
                    new_faces.push([from, to, apex]);
                } else if !std::mem::replace(&mut self.faces[neighbour].is_removed, true) {
                    pending.push(neighbour);
                }
            }
        }
        self.add_faces(new_faces, loose);
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn area_vector([a, b, c]: &[DVec3; 3]) -> DVec3 {
        (b - a).cross(c - a) / 2.0
    }

    #[test]
    fn flat_points_give_their_polygon_and_a_line_gives_nothing() {
        let notched = [(0.0, 0.0), (2.0, 0.0), (1.0, 1.0), (2.0, 2.0), (0.0, 2.0)].map(|(x, z)| dvec3(x, 5.0, z));
        let area: f64 = convex_hull(notched).unwrap().iter().map(|triangle| area_vector(triangle).length()).sum();
        assert_eq!(area, 4.0);
        assert_eq!(convex_hull([DVec3::ZERO, DVec3::ONE, DVec3::ONE * 2.0, DVec3::NAN]), None);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        /// On a coarse lattice, many points share a line or a plane.
        #[test]
        fn hull_is_closed_and_holds_every_point(lattice in proptest::collection::vec([0..5, 0..5, 0..5], 0..60)) {
            let corners = [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]];
            let points: Vec<DVec3> = lattice.into_iter().chain(corners).map(|p: [i32; 3]| p.map(f64::from).into()).collect();
            let hull = convex_hull(points.iter().copied()).unwrap();
            prop_assert_eq!(hull.iter().map(area_vector).sum::<DVec3>(), DVec3::ZERO);
            for triangle in &hull {
                let height = |point: &DVec3| (point - triangle[0]).dot(area_vector(triangle));
                prop_assert!(points.iter().all(|point| height(point) <= 0.0), "{:?} has a point in front", triangle);
            }
        }
    }
}
