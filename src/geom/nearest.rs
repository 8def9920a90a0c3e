use glam::DVec3;

/// A normal that is within this many radians of a right angle to a segment counts as perpendicular.
const PERPENDICULAR_TOLERANCE: f64 = 1e-9;

/// The part of a triangle that is nearest to a point or a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    /// The inside of the triangle.
    Face,
    /// An edge, between its ends.
    Edge,
    /// A corner.
    Corner,
}

/// A triangle, ready for distance queries.
///
/// The queries run in `f64`. Rounding error grows with the triangle's size, and in `f32` it would
/// make a body shake on a ground plane that is kilometres wide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreciseTriangle {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// The normal before it is divided by its length. A test of a sign uses this, and need not wait for the division.
    area_vector: DVec3,
}

/// The point of a triangle that is nearest to a query point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub point: DVec3,
    /// The unit vector towards the query point. If the query point lies on the triangle, this is the
    /// triangle's own normal.
    pub normal: DVec3,
    pub distance: f64,
    pub feature: Feature,
}

impl PreciseTriangle {
    #[inline]
    pub fn new(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        let area_vector = (b - a).cross(c - a);
        Self { corners, normal: area_vector.normalize_or_zero(), area_vector }
    }

    pub fn is_above(&self, point: DVec3) -> bool {
        self.normal != DVec3::ZERO && self.is_outside_edges(point) == [false; 3]
    }

    /// How far `point` can move along `direction` and stay [above](Self::is_above) the triangle.
    pub fn distance_to_rim(&self, point: DVec3, direction: DVec3) -> f64 {
        let distance_to_edge = |(from, to): (DVec3, DVec3)| {
            let outwards = (to - from).cross(self.normal);
            let rate = outwards.dot(direction);
            if rate > 0.0 { outwards.dot(from - point) / rate } else { f64::INFINITY }
        };
        self.edges().into_iter().map(distance_to_edge).fold(f64::INFINITY, f64::min)
    }

    pub fn nearest(&self, to: DVec3) -> Nearest {
        let mut point = to;
        let mut feature = Feature::Face;
        let mut min_distance_squared = f64::INFINITY;
        for ((start, end), is_outside) in self.edges().into_iter().zip(self.is_outside_edges(to)) {
            if is_outside {
                let (on_edge, edge_feature) = nearest_on_edge(start, end, to);
                let distance_squared = on_edge.distance_squared(to);
                if distance_squared < min_distance_squared {
                    point = on_edge;
                    feature = edge_feature;
                    min_distance_squared = distance_squared;
                }
            }
        }
        if feature == Feature::Face {
            return self.nearest_on_face(to);
        }
        let distance = min_distance_squared.sqrt();
        // This close to an edge, the direction from the edge is only rounding noise, so use the face's normal.
        if distance <= 1e-12 * (self.corners[0] - to).abs().max_element() {
            return self.nearest_on_face(to);
        }
        Nearest { point, normal: (to - point) / distance, distance, feature }
    }

    /// The point of the triangle that is nearest to the segment from `from` to `from + axis`. The
    /// segment may have no length.
    ///
    /// If the segment pierces the triangle, the distance is negative. Its size is then the shorter of
    /// the two moves along the triangle's normal that would pull the segment out.
    #[inline]
    pub fn nearest_to_segment(&self, from: DVec3, axis: DVec3) -> Nearest {
        let at_start = self.nearest(from);
        // The distance is convex along the segment, so if it grows from the start, the start is nearest.
        let growth = at_start.normal.dot(axis);
        if growth >= 0.0 || growth >= -PERPENDICULAR_TOLERANCE * axis.length() {
            at_start
        } else {
            self.nearest_past_start(from, axis, at_start)
        }
    }

    /// The rest of [`nearest_to_segment`](Self::nearest_to_segment), where the distance falls from the start.
    fn nearest_past_start(&self, from: DVec3, axis: DVec3, at_start: Nearest) -> Nearest {
        let start_height = self.normal.dot(from - self.corners[0]);
        let end_height = self.normal.dot(from + axis - self.corners[0]);
        let to_plane = start_height / (start_height - end_height);
        let crossing = from + axis * to_plane;
        let line_crosses = to_plane > 0.0 && to_plane.is_finite() && self.is_above(crossing);
        if line_crosses && start_height * end_height < 0.0 {
            let (longer, shorter) = if start_height.abs() > end_height.abs() {
                (start_height, end_height)
            } else {
                (end_height, start_height)
            };
            return Nearest {
                point: crossing,
                normal: self.normal * longer.signum(),
                distance: -shorter.abs(),
                feature: Feature::Face,
            };
        }
        // The distance is convex, so the segment is nearest where its whole line is, or else at its end.
        let fraction = if line_crosses { 1.0 } else { self.closest_approach(from, axis).clamp(0.0, 1.0) };
        let nearest = self.nearest(from + axis * fraction);
        if nearest.distance < at_start.distance { nearest } else { at_start }
    }

    /// The `t` at which the line `from + axis × t` comes nearest to the triangle's edges.
    fn closest_approach(&self, from: DVec3, axis: DVec3) -> f64 {
        // Seen along `axis`, the line is the origin. Each corner has a place in that view, and a `t`.
        let dual_axis = axis * axis.length_squared().recip();
        let project = |corner: DVec3| {
            let t = (corner - from).dot(dual_axis);
            (corner - from - axis * t, t)
        };
        let [a, b, c] = [project(self.corners[0]), project(self.corners[1]), project(self.corners[2])];
        let mut closest = 0.0;
        let mut min_distance_squared = f64::INFINITY;
        for ((start, start_t), (end, end_t)) in [(a, b), (b, c), (c, a)] {
            let edge = end - start;
            let along_edge = -start.dot(edge) / edge.length_squared();
            // An edge that is parallel to the line gives NaN, and its start is as near as any of it.
            let along_edge = if along_edge > 0.0 { along_edge.min(1.0) } else { 0.0 };
            let distance_squared = (start + edge * along_edge).length_squared();
            if distance_squared < min_distance_squared {
                closest = start_t + (end_t - start_t) * along_edge;
                min_distance_squared = distance_squared;
            }
        }
        closest
    }

    fn nearest_on_face(&self, to: DVec3) -> Nearest {
        let height = self.normal.dot(to - self.corners[0]);
        let normal = if height < 0.0 { -self.normal } else { self.normal };
        Nearest { point: to - self.normal * height, normal, distance: height.abs(), feature: Feature::Face }
    }

    #[inline]
    pub(super) fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    /// For each of the [`edges`](Self::edges), whether `point` is on its outer side.
    #[inline]
    fn is_outside_edges(&self, point: DVec3) -> [bool; 3] {
        let [a, b, c] = self.corners;
        // These are barycentric weights, which add up to the squared length of the area vector.
        let across = (point - a).cross(self.area_vector);
        let (weight_of_c, weight_of_b) = ((b - a).dot(across), (a - c).dot(across));
        [weight_of_c < 0.0, weight_of_b + weight_of_c > self.area_vector.length_squared(), weight_of_b < 0.0]
    }
}

fn nearest_on_edge(a: DVec3, b: DVec3, to: DVec3) -> (DVec3, Feature) {
    let t = (to - a).dot(b - a) / a.distance_squared(b);
    if t <= 0.0 {
        (a, Feature::Corner)
    } else if t >= 1.0 {
        (b, Feature::Corner)
    } else {
        (a + (b - a) * t, Feature::Edge)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, dvec3, vec3};

    use super::*;
    use crate::geom::Triangle;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn segments_nearest_point_agrees_with_sampling(points in proptest::array::uniform5(crate::testing::point(2.0))) {
            let [a, b, c, from, axis] = points;
            let triangle = Triangle::new(a, b, c);
            let found = triangle.precise().nearest_to_segment(from.into(), axis.into());
            let sampled = (0..=400).map(|i| crate::testing::clearance(&[triangle], from + axis * i as f32 / 400.0)).fold(f32::MAX, f32::min);
            let excess = f64::from(sampled) - found.distance.max(0.0);
            proptest::prop_assert!((-1e-5..0.005).contains(&excess), "sampling gives {sampled} for {found:?}");
            let along_normal = |end: Vec3| found.normal.dot(end.as_dvec3() - found.point);
            let separation = along_normal(from).min(along_normal(from + axis));
            proptest::prop_assert!((separation - found.distance).abs() < 1e-5, "{separation} along the normal of {found:?}");
        }
    }

    #[test]
    fn rim_is_the_first_edge_ahead() {
        let triangle = Triangle::new(Vec3::ZERO, vec3(0.0, 0.0, 4.0), vec3(4.0, 0.0, 0.0)).precise();
        let distances =
            [DVec3::X, DVec3::NEG_X, DVec3::NEG_Z].map(|to| triangle.distance_to_rim(dvec3(1.0, 0.0, 0.5), to));
        assert_eq!(distances, [2.5, 1.0, 0.5]);
    }

    #[test]
    fn nearest_point_is_on_the_face_an_edge_or_a_corner() {
        let triangle = Triangle::new(Vec3::ZERO, vec3(0.0, 0.0, 4.0), vec3(4.0, 0.0, 0.0)).precise();
        for (from, point, distance, feature) in [
            (dvec3(1.0, -2.0, 1.0), dvec3(1.0, 0.0, 1.0), 2.0, Feature::Face),
            (dvec3(-3.0, 4.0, 1.0), dvec3(0.0, 0.0, 1.0), 5.0, Feature::Edge),
            (dvec3(7.0, 0.0, -4.0), dvec3(4.0, 0.0, 0.0), 5.0, Feature::Corner),
        ] {
            let nearest = triangle.nearest(from);
            assert_eq!((nearest.point, nearest.distance, nearest.feature), (point, distance, feature));
            assert!((point + nearest.normal * distance).abs_diff_eq(from, 1e-12), "{nearest:?} from {from}");
        }
    }
}
