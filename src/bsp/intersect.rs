use glam::Vec3;

use super::observer::Skip;
use super::{Bsp, NodeId, Observer, ROOT, ROUNDING, Stack};
use crate::geom::{Aabb, Segment};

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

    /// The part inside `bounds`.
    fn within(self, bounds: Aabb, from: Vec3, inverse_delta: Vec3) -> Option<Self> {
        let (low, high) = ((bounds.min - from) * inverse_delta, (bounds.max - from) * inverse_delta);
        let start = self.start.max(low.min(high).max_element());
        let end = self.end.min(low.max(high).min_element());
        (start <= end).then_some(Self { start, end })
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
        let inverse_delta = delta.recip().clamp(Vec3::MIN, Vec3::MAX);
        let slack = ROUNDING * from.abs().max(to.abs()).max_element();

        let mut first: Option<(f32, u32)> = None;
        let mut stack: Stack<(NodeId, Span)> = Stack::new();
        stack.push((ROOT, Span { start: 0.0, end: 1.0 }));
        while let Some((id, span)) = stack.pop() {
            let node = &self.nodes[id as usize];
            let Some(span) = span.within(node.bounds.grown(slack), from, inverse_delta) else {
                observer.node_skipped(id, Skip::OutOfBounds);
                continue;
            };
            if first.is_some_and(|(t, _)| t < span.start) {
                observer.node_skipped(id, Skip::PastHit);
                continue;
            }
            observer.node_visited(id);
            for &index in &self.references[node.slots()] {
                let crossing = segment.crossing(self.triangles[index as usize].precise_corners());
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
