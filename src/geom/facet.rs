use glam::DVec3;

use super::Triangle;

/// The part of a triangle that is nearest to something.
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
/// They run in `f64`. In `f32` the error grows with the triangle, and a body would shake on a
/// ground plane that is kilometres wide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
}

/// The point of a triangle that is nearest to a given point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub point: DVec3,
    /// The unit vector towards the given point, or to the front if that lies on the triangle.
    pub normal: DVec3,
    pub distance: f64,
    pub feature: Feature,
}

impl Facet {
    pub fn new(triangle: &Triangle) -> Self {
        let corners @ [a, b, c] = triangle.precise_corners();
        Self { corners, normal: (b - a).cross(c - a).normalize_or_zero() }
    }

    pub fn is_above(&self, point: DVec3) -> bool {
        self.normal != DVec3::ZERO && self.edges_facing(point).next().is_none()
    }

    pub fn nearest(&self, to: DVec3) -> Nearest {
        let on_edges = self.edges_facing(to).map(|(a, b)| nearest_on_edge(a, b, to));
        let Some((point, feature)) =
            on_edges.min_by(|(p, _), (q, _)| p.distance_squared(to).total_cmp(&q.distance_squared(to)))
        else {
            return self.nearest_on_face(to);
        };
        let distance = point.distance(to);
        // So close to an edge, the direction from it is only rounding noise.
        if distance <= 1e-12 * (self.corners[0] - to).abs().max_element() {
            return self.nearest_on_face(to);
        }
        Nearest { point, normal: (to - point) / distance, distance, feature }
    }

    fn nearest_on_face(&self, to: DVec3) -> Nearest {
        let height = self.normal.dot(to - self.corners[0]);
        let normal = if height < 0.0 { -self.normal } else { self.normal };
        Nearest { point: to - self.normal * height, normal, distance: height.abs(), feature: Feature::Face }
    }

    /// The edges that have `point` on their outer side.
    fn edges_facing(&self, point: DVec3) -> impl Iterator<Item = (DVec3, DVec3)> {
        let ([a, b, c], normal) = (self.corners, self.normal);
        [(a, b), (b, c), (c, a)]
            .into_iter()
            .filter(move |&(from, to)| (to - from).cross(point - from).dot(normal) < 0.0)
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

    #[test]
    fn nearest_point_is_on_the_face_an_edge_or_a_corner() {
        let facet = Facet::new(&Triangle::new(Vec3::ZERO, vec3(0.0, 0.0, 4.0), vec3(4.0, 0.0, 0.0)));
        for (from, point, distance, feature) in [
            (dvec3(1.0, -2.0, 1.0), dvec3(1.0, 0.0, 1.0), 2.0, Feature::Face),
            (dvec3(-3.0, 4.0, 1.0), dvec3(0.0, 0.0, 1.0), 5.0, Feature::Edge),
            (dvec3(7.0, 0.0, -4.0), dvec3(4.0, 0.0, 0.0), 5.0, Feature::Corner),
        ] {
            let nearest = facet.nearest(from);
            assert_eq!((nearest.point, nearest.distance, nearest.feature), (point, distance, feature));
            assert!((point + nearest.normal * distance).abs_diff_eq(from, 1e-12));
        }
    }
}
