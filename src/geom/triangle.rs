use glam::{DVec3, Vec3, Vec3A};
use smallvec::SmallVec;

use super::{Aabb, Plane, PreciseTriangle, Segment};

/// A triangle whose area is under this fraction of its longest edge squared has no reliable normal.
/// Real levels hold useful triangles at 1e-4.
const SLIVER: f64 = 1e-6;

/// Past this coordinate, squared distances would overflow `f32`.
const MAX_COORDINATE: f32 = 1e15;

/// Where a triangle lies against a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Front,
    Back,
    Cut,
}

/// What [`Triangle::split`] leaves on each side of a plane. The pieces keep the triangle's winding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    front: SmallVec<[Triangle; 2]>,
    back: SmallVec<[Triangle; 2]>,
}

impl Split {
    /// The pieces in front of the plane: two at most.
    pub fn front(&self) -> &[Triangle] {
        &self.front
    }

    /// The pieces behind the plane: two at most.
    pub fn back(&self) -> &[Triangle] {
        &self.back
    }
}

/// Three corners, counter-clockwise when seen from the front.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Triangle {
    /// The corners.
    pub corners: [Vec3; 3],
}

impl Triangle {
    /// The triangle with these corners.
    pub const fn new(a: Vec3, b: Vec3, c: Vec3) -> Self {
        Self { corners: [a, b, c] }
    }

    /// The unit vector that points to the front, or zero if the triangle has no area.
    pub fn normal(&self) -> Vec3 {
        self.precise().normal.as_vec3()
    }

    /// The plane that the triangle lies in.
    pub fn plane(&self) -> Plane {
        Plane::through(self.corners[0], self.normal())
    }

    /// The area.
    pub fn area(&self) -> f32 {
        let [a, b, c] = self.precise_corners();
        ((b - a).cross(c - a).length() / 2.0) as f32
    }

    /// Whether a tree would leave this triangle out. That happens if its area is negligible for its
    /// size, or if a coordinate is not finite or is beyond ±10¹⁵.
    #[inline]
    pub fn is_degenerate(&self) -> bool {
        !self.is_in_range() || is_sliver(self.precise_corners())
    }

    #[inline]
    pub(crate) fn is_in_range(&self) -> bool {
        self.corners.iter().all(|corner| Vec3A::from(*corner).abs().cmple(Vec3A::splat(MAX_COORDINATE)).all())
    }

    /// Whether `point` projects onto the triangle, edges included, from either side.
    pub fn is_above(&self, point: Vec3) -> bool {
        self.precise().is_above(point.as_dvec3())
    }

    /// Where the segment crosses the triangle, from either side: 0 at `from` and 1 at `to`.
    ///
    /// The test is watertight: no segment slips between triangles that share an edge or a corner.
    pub fn intersect(&self, from: Vec3, to: Vec3) -> Option<f32> {
        Segment::new(from.as_dvec3(), to.as_dvec3()).crossing(self.precise_corners())
    }

    /// Cuts the triangle by `plane` into two or three pieces.
    ///
    /// A corner within `tolerance` of the plane belongs to both sides, so the triangle is cut only
    /// if it reaches beyond the tolerance on both sides. Otherwise the triangle stays whole. A
    /// triangle that lies in the plane counts as in front.
    pub fn split(&self, plane: &Plane, tolerance: f32) -> Split {
        let mut split = Split::default();
        match self.side(plane, tolerance) {
            Side::Front => split.front.push(*self),
            Side::Back => split.back.push(*self),
            Side::Cut => {
                let distances = self.corners.map(|corner| plane.distance(corner));
                split.front = self.part_in_front(distances, tolerance);
                split.back = self.part_in_front(distances.map(|d| -d), tolerance);
            }
        }
        split
    }

    pub(crate) fn side(&self, plane: &Plane, tolerance: f32) -> Side {
        let distances = self.corners.map(|corner| plane.distance(corner));
        let reaches_front = distances.iter().any(|&d| d > tolerance);
        let reaches_back = distances.iter().any(|&d| d < -tolerance);
        match (reaches_front, reaches_back) {
            (true, true) => Side::Cut,
            (false, true) => Side::Back,
            (_, false) => Side::Front,
        }
    }

    /// Clips the triangle to the front of a plane, given each corner's signed distance from that plane.
    fn part_in_front(&self, distances: [f32; 3], tolerance: f32) -> SmallVec<[Triangle; 2]> {
        let mut outline = SmallVec::<[Vec3; 4]>::new();
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let here = distances[i];
            let next = distances[j];
            if here >= -tolerance {
                outline.push(self.corners[i]);
            }
            if here.min(next) < -tolerance && here.max(next) > tolerance {
                let t = f64::from(here) / (f64::from(here) - f64::from(next));
                outline.push(self.corners[i].as_dvec3().lerp(self.corners[j].as_dvec3(), t).as_vec3());
            }
        }
        outline[1..].windows(2).map(|edge| Triangle::new(outline[0], edge[0], edge[1])).collect()
    }

    #[inline]
    pub(crate) fn precise(&self) -> PreciseTriangle {
        PreciseTriangle::new(self.precise_corners())
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners;
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    #[inline]
    pub(crate) fn precise_corners(&self) -> [DVec3; 3] {
        let [a, b, c] = self.corners;
        [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]
    }
}

/// How far the segment from `from` to `from + axis` is beyond a triangle, along the unit vector `direction`.
/// Whatever the direction, the two are at least that far apart.
#[inline]
pub(crate) fn gap_along([a, b, c]: [DVec3; 3], direction: DVec3, from: DVec3, axis: DVec3) -> f64 {
    let gaps = DVec3::new(direction.dot(from - a), direction.dot(from - b), direction.dot(from - c));
    gaps.min_element() + direction.dot(axis).min(0.0)
}

impl From<[Vec3; 3]> for Triangle {
    fn from(corners: [Vec3; 3]) -> Self {
        Self { corners }
    }
}

/// Whether a triangle's area is negligible for the length of its longest edge. The corners must be finite.
#[inline]
pub(crate) fn is_sliver([a, b, c]: [DVec3; 3]) -> bool {
    let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    (b - a).cross(c - a).length() <= 2.0 * SLIVER * longest_squared
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    const FLAT: Triangle = Triangle::new(Vec3::ZERO, vec3(0.0, 0.0, 2.0), vec3(2.0, 0.0, 0.0));

    #[test]
    fn front_is_where_the_corners_run_counter_clockwise() {
        assert_eq!(FLAT.normal(), Vec3::Y);
        assert_eq!(FLAT.plane().distance(vec3(9.0, -3.0, 9.0)), -3.0);
        assert_eq!(FLAT.area(), 2.0);
    }

    #[test]
    fn is_above_holds_on_both_sides_and_on_edges() {
        assert!(FLAT.is_above(vec3(0.5, 7.0, 0.5)));
        assert!(FLAT.is_above(vec3(0.5, -7.0, 0.5)));
        assert!(FLAT.is_above(vec3(1.0, 1.0, 1.0)));
        assert!(!FLAT.is_above(vec3(1.1, 1.0, 1.0)));
    }

    #[test]
    fn segment_crosses_from_either_side_and_only_between_its_ends() {
        let at = |y| vec3(0.5, y, 0.5);
        assert_eq!(FLAT.intersect(at(1.0), at(-3.0)), Some(0.25));
        assert_eq!(FLAT.intersect(at(-3.0), at(1.0)), Some(0.75));
        assert_eq!(FLAT.intersect(at(3.0), at(1.0)), None);
        assert_eq!(FLAT.intersect(at(0.0), at(0.0)), None);
        assert_eq!(FLAT.intersect(vec3(-1.0, 0.0, 0.5), vec3(3.0, 0.0, 0.5)), None);
    }

    #[test]
    fn degenerate_is_judged_at_the_triangles_own_scale() {
        let with_apex = |apex| Triangle::new(Vec3::ZERO, Vec3::X, apex);
        assert!(!Triangle::from(FLAT.corners.map(|c| c * 1e-12)).is_degenerate());
        assert!(!with_apex(vec3(0.5, 1e-4, 0.0)).is_degenerate());
        for apex in [vec3(0.5, 1e-7, 0.0), Vec3::X, Vec3::NAN, Vec3::INFINITY] {
            assert!(with_apex(apex).is_degenerate(), "{apex}");
        }
    }

    const ROOF: Triangle = Triangle::new(vec3(-2.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(0.0, 2.0, 0.0));

    /// The number of pieces and their area, in front and behind.
    fn cut_by(normal: Vec3, offset: f32) -> [(usize, f32); 2] {
        let split = ROOF.split(&Plane { normal, offset }, 0.001);
        [split.front(), split.back()].map(|pieces| {
            for piece in pieces {
                assert_eq!(piece.normal(), ROOF.normal(), "{piece:?}");
            }
            (pieces.len(), pieces.iter().map(Triangle::area).sum())
        })
    }

    #[test]
    fn cut_across_two_edges_makes_three_pieces() {
        assert_eq!(cut_by(Vec3::Y, 1.0), [(1, 1.0), (2, 3.0)]);
    }

    #[test]
    fn corner_within_the_tolerance_belongs_to_both_sides() {
        let [(front, _), (back, _)] = cut_by(Vec3::X, 0.0005);
        assert_eq!((front, back), (1, 1));
    }

    #[test]
    fn triangle_that_only_touches_the_plane_stays_whole() {
        assert_eq!(cut_by(Vec3::Y, 1.9995), [(0, 0.0), (1, 4.0)]);
        assert_eq!(cut_by(Vec3::Y, 0.0005), [(1, 4.0), (0, 0.0)]);
    }

    #[test]
    fn triangle_in_the_plane_is_in_front() {
        assert_eq!(cut_by(Vec3::NEG_Z, 0.0005), [(1, 4.0), (0, 0.0)]);
    }
}
