use glam::{Vec3, Vec3A, Vec4};

use super::observer::Skip;
use super::{Bsp, NodeId, Observer, ROOT, ROUNDING, Stack};
use crate::geom::{Aabb, Segment, Triangle};

/// Where a segment first meets the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the segment: 0 at its start and 1 at its end.
    pub t: f32,
    /// The point on the triangle.
    pub point: Vec3,
    /// The triangle's unit normal, turned to face the segment's start.
    pub normal: Vec3,
    /// The triangle's index in [`Bsp::triangles`].
    pub triangle: usize,
}

/// A part of the segment, in fractions of it.
#[derive(Clone, Copy)]
struct Span {
    start: f32,
    end: f32,
}

impl Span {
    /// The part where `at_zero + rate × t` is not negative.
    fn where_positive(self, at_zero: f32, rate: f32) -> Option<Self> {
        let Self { mut start, mut end } = self;
        if rate > 0.0 {
            start = start.max(-at_zero / rate);
        } else if rate < 0.0 {
            end = end.min(-at_zero / rate);
        } else if at_zero < 0.0 {
            return None;
        }
        (start <= end).then_some(Self { start, end })
    }

    /// The part inside `bounds`, grown by `slack`.
    fn within(self, bounds: &Aabb, slack: f32, from: Vec3A, inverse_delta: Vec3A) -> Option<Self> {
        let low = (Vec3A::from(bounds.min) - slack - from) * inverse_delta;
        let high = (Vec3A::from(bounds.max) + slack - from) * inverse_delta;
        let start = self.start.max(low.min(high).max_element());
        let end = self.end.min(low.max(high).min_element());
        (start <= end).then_some(Self { start, end })
    }
}

/// Two planes through the segment. Most triangles lie wholly to one side of one of them, and this
/// finds that out in SIMD at a fraction of the exact test's cost.
struct Sights {
    from: Vec3A,
    /// The x, y and z of both normals, and of their opposites.
    normals: [Vec4; 3],
}

impl Sights {
    fn new(from: Vec3, delta: Vec3) -> Self {
        let (u, v) =
            delta.try_normalize().map_or((Vec3::ZERO, Vec3::ZERO), |direction| direction.any_orthonormal_pair());
        Self { from: from.into(), normals: [0, 1, 2].map(|axis| Vec4::new(u[axis], v[axis], -u[axis], -v[axis])) }
    }

    fn rule_out(&self, triangle: &Triangle, slack: f32) -> bool {
        let [a, b, c] = triangle.corners.map(|corner| Vec3A::from(corner) - self.from);
        let heights = |p: Vec3A| self.normals[0] * p.x + self.normals[1] * p.y + self.normals[2] * p.z;
        let margin = slack + ROUNDING * a.abs().max(b.abs()).max(c.abs()).max_element();
        heights(a).min(heights(b)).min(heights(c)).cmpgt(Vec4::splat(margin)).any()
    }
}

impl Bsp {
    /// The first hit of the segment from `from` to `to`, on either side of any triangle.
    ///
    /// No segment slips between triangles that share an edge or a corner. Of equal hits, the
    /// triangle with the lowest index wins. A segment with no length, or one that is not finite,
    /// hits nothing.
    pub fn intersect(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.intersect_observed(from, to, &mut ())
    }

    pub(crate) fn intersect_observed(&self, from: Vec3, to: Vec3, observer: &mut impl Observer) -> Option<Hit> {
        if !(to - from).is_finite() {
            return None;
        }
        let (t, index) = self.first_crossing(from, to, observer)?;
        let normal = self.triangles[index as usize].normal();
        Some(Hit {
            t,
            point: from.as_dvec3().lerp(to.as_dvec3(), t.into()).as_vec3(),
            normal: if normal.dot(to - from) > 0.0 { Vec3::ZERO - normal } else { normal },
            triangle: index as usize,
        })
    }

    fn first_crossing(&self, from: Vec3, to: Vec3, observer: &mut impl Observer) -> Option<(f32, u32)> {
        let segment = Segment::new(from.as_dvec3(), to.as_dvec3());
        let delta = to - from;
        // Finite, so that a segment along a box's face gives 0 there instead of NaN.
        let inverse_delta = Vec3A::from(delta).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let sights = Sights::new(from, delta);
        let slack = ROUNDING * from.abs().max(to.abs()).max_element();

        let mut first: Option<(f32, u32)> = None;
        let mut stack: Stack<(NodeId, Span)> = Stack::new();
        stack.push((ROOT, Span { start: 0.0, end: 1.0 }));
        while let Some((id, span)) = stack.pop() {
            let node = &self.nodes[id as usize];
            let Some(span) = span.within(&node.bounds, slack, sights.from, inverse_delta) else {
                observer.node_skipped(id, Skip::OutOfBounds);
                continue;
            };
            if first.is_some_and(|(t, _)| t < span.start) {
                observer.node_skipped(id, Skip::PastHit);
                continue;
            }
            observer.node_visited(id);
            for &index in &self.references[node.slots()] {
                let triangle = &self.triangles[index as usize];
                let crossing =
                    if sights.rule_out(triangle, slack) { None } else { segment.crossing(triangle.precise_corners()) };
                observer.triangle_tested(index, crossing.is_some());
                if let Some(t) = crossing.filter(|&t| first.is_none_or(|first| (t, index) < first)) {
                    first = Some((t, index));
                }
            }

            let (height, rate) = (node.plane.distance(from), node.plane.normal.dot(delta));
            let (front, back) = ((node.front, 1.0), (node.back, -1.0));
            // The near side goes on the stack last, to be searched first.
            for (child, sign) in if rate > 0.0 { [front, back] } else { [back, front] } {
                let Some(child) = child else { continue };
                match span.where_positive(sign * height + node.thickness + slack, sign * rate) {
                    Some(part) => stack.push((child.get(), part)),
                    None => observer.node_skipped(child.get(), Skip::OtherSide),
                }
            }
        }
        first
    }
}
