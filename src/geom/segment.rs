use glam::{DVec2, DVec3, dvec2};

/// A triangle that shows less area than this, for its size and distance, is seen edge-on. Its weights
/// are then mostly rounding, and could put the hit anywhere, so it is held to the triangle's outline.
const EDGE_ON: f64 = 1e-7;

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
        let (depths, area) = (DVec3::new(a_depth, b_depth, c_depth), weights.element_sum());
        let mut t = weights.dot(depths) / (area * self.run);
        let widths = a.abs().max(b.abs()).max(c.abs());
        if area.abs() <= EDGE_ON * widths.max_element() * (widths.max_element() + depths.abs().max_element()) {
            let across = widths.max_position();
            let (first, last) = span_over_zero(DVec3::new(a[across], b[across], c[across]), depths / self.run)?;
            t = t.clamp(first, last);
        }
        // A segment with no length, or one exactly in the triangle's plane, gives NaN, which no range holds.
        (0.0..=1.0).contains(&t).then_some(t.abs() as f32)
    }
}

/// The least and the most `y` at which a flat triangle's edges meet `x = 0`, if they do.
fn span_over_zero(xs: DVec3, ys: DVec3) -> Option<(f64, f64)> {
    let meeting = |(i, j): (usize, usize)| {
        let share = xs[i] / (xs[i] - xs[j]);
        Some(ys[i] + (ys[j] - ys[i]) * share).filter(|y| (0.0..=1.0).contains(&share) && y.is_finite())
    };
    let meetings = [(0, 1), (1, 2), (2, 0)].into_iter().filter_map(meeting);
    meetings.map(|y| (y, y)).reduce(|(least, most), (y, _)| (least.min(y), most.max(y)))
}
