use glam::{DVec2, DVec3, dvec2};

/// A segment, prepared for the watertight test of Woop, Benthin and Wald (2013).
///
/// Space is sheared so that the segment runs along one axis. A corner then lands on the same spot
/// for every triangle that shares it, and neighbours agree on which side of their edge the segment
/// passes. Möller–Trumbore rounds differently in each triangle, and leaks.
pub(crate) struct Segment {
    pub from: DVec3,
    /// The two axes across the segment, then the one that it runs along most.
    pub axes: [usize; 3],
    pub shear: DVec2,
    run: f64,
}

impl Segment {
    #[inline]
    pub fn new(from: DVec3, to: DVec3) -> Self {
        let delta = to - from;
        let along = delta.abs().max_position();
        let axes = [(along + 1) % 3, (along + 2) % 3, along];
        let (delta, run) = (delta.to_array(), delta.to_array()[along]);
        Self { from, axes, shear: dvec2(delta[axes[0]], delta[axes[1]]) / run, run }
    }

    /// The fraction of the segment at which it crosses the triangle.
    pub fn crossing(&self, corners: [DVec3; 3]) -> Option<f32> {
        let [x, y, z] = self.axes;
        let flatten = |corner: DVec3| {
            let p = (corner - self.from).to_array();
            (dvec2(p[x], p[y]) - self.shear * p[z], p[z])
        };
        let ((a, a_depth), (b, b_depth), (c, c_depth)) =
            (flatten(corners[0]), flatten(corners[1]), flatten(corners[2]));
        let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        if weights.min_element() < 0.0 && weights.max_element() > 0.0 {
            return None;
        }
        // A segment with no length, or one in the triangle's plane, gives NaN, which no range holds.
        let t = weights.dot(DVec3::new(a_depth, b_depth, c_depth)) / (weights.element_sum() * self.run);
        (0.0..=1.0).contains(&t).then_some(t.abs() as f32)
    }
}
