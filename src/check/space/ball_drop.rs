//! Where a ball that moves up and down a column touches a triangle.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A triangle with Y up, prepared for many columns.
pub struct UprightTriangle {
    /// It points up, or sideways.
    normal: DVec3,
    edges: [Edge; 3],
}

struct Edge {
    start: DVec3,
    /// As seen from above. The triangle lies to its right.
    direction: DVec2,
    run: f64,
    rise: f64,
}

impl UprightTriangle {
    pub fn new([a, b, c]: [DVec3; 3]) -> Self {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let (normal, b, c) = if normal.y < 0.0 { (-normal, c, b) } else { (normal, b, c) };
        let edge = |(start, end): (DVec3, DVec3)| {
            let (direction, run) = (end - start).xz().normalize_and_length();
            Edge { start, direction, run, rise: end.y - start.y }
        };
        Self { normal, edges: [(a, b), (b, c), (c, a)].map(edge) }
    }

    /// The lowest and the highest centre at which a ball in the column `at` touches the triangle, and the height of the
    /// point that the highest one touches.
    pub fn blocks(&self, at: DVec2, radius: f64) -> Option<[f64; 3]> {
        let (mut low, mut high, mut contact) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        for side in [1.0, -1.0] {
            let on_an_edge = || {
                let touches = self.edges.iter().filter_map(|edge| edge.touch(at, radius, side));
                touches.max_by(|a, b| (side * a[0]).total_cmp(&(side * b[0])))
            };
            let [center, point] = self.touch_face(at, radius, side).or_else(on_an_edge)?;
            low = low.min(center);
            if center > high {
                high = center;
                contact = point;
            }
        }
        Some([low, high, contact])
    }

    /// The heights of the ball's centre and of the contact. `side` is 1 for a ball from above, and −1 from below.
    fn touch_face(&self, at: DVec2, radius: f64, side: f64) -> Option<[f64; 2]> {
        let point = at - self.normal.xz() * radius * side;
        let is_inside = |edge: &Edge| edge.direction.perp_dot(point - edge.start.xz()) <= 0.0;
        (self.normal.y > 1e-6 && self.edges.iter().all(is_inside)).then(|| {
            let corner = self.edges[0].start;
            let height = corner.y - self.normal.xz().dot(point - corner.xz()) / self.normal.y;
            [height + side * radius * self.normal.y, height]
        })
    }
}

impl Edge {
    /// As [`UprightTriangle::touch_face`]. The edge's upright plane cuts a circle from the ball, which leaves a problem in two dimensions.
    fn touch(&self, at: DVec2, radius: f64, side: f64) -> Option<[f64; 2]> {
        let offset = at - self.start.xz();
        let circle_squared = radius.powi(2) - self.direction.perp_dot(offset).powi(2);
        // An upright edge is only touched at its ends, which the other edges have too.
        if circle_squared < 0.0 || self.run == 0.0 {
            return None;
        }
        let along = self.direction.dot(offset);
        let sine = self.rise / DVec2::new(self.run, self.rise).length();
        let touched = (along + side * circle_squared.sqrt() * sine).clamp(0.0, self.run);
        let gap_squared = circle_squared - (touched - along).powi(2);
        let height = self.start.y + self.rise * touched / self.run;
        (gap_squared >= -1e-9 * circle_squared).then(|| [height + side * gap_squared.max(0.0).sqrt(), height])
    }
}
