use glam::{DVec3, Vec3};

use super::{Bsp, ColliderId, SearchObserver};
use crate::geom::{Lanes, PackedSegment, ROUNDING, Segment, Triangle};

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
    /// The collider, in a query of a [`World`](crate::World).
    pub collider: ColliderId,
}

impl Hit {
    #[inline]
    pub(crate) fn new([from, to]: [Vec3; 2], t: f32, face_normal: Vec3, collider: ColliderId, index: u32) -> Self {
        Self {
            t,
            point: from.as_dvec3().lerp(to.as_dvec3(), t.into()).as_vec3(),
            normal: if face_normal.dot(to - from) > 0.0 { Vec3::ZERO - face_normal } else { face_normal },
            triangle: index as usize,
            collider,
        }
    }
}

/// The first triangle that a segment crosses, and the fraction `t` of the segment at which it does.
pub(crate) struct Crossing {
    pub t: f32,
    pub index: u32,
    /// Copied from its pack, which is already in the CPU's cache, unlike `Bsp::triangles`.
    pub triangle: Triangle,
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

    pub(crate) fn intersect_observed(&self, from: Vec3, to: Vec3, observer: &mut impl SearchObserver) -> Option<Hit> {
        if !(to - from).is_finite() {
            return None;
        }
        let Crossing { t, index, triangle } =
            self.first_crossing(from.as_dvec3(), to.as_dvec3(), |_| true, observer)?;
        Some(Hit::new([from, to], t, triangle.normal(), ColliderId::default(), index))
    }

    /// The first triangle that the segment crosses, ignoring any for whose index `filter` is false.
    pub(crate) fn first_crossing<O: SearchObserver>(
        &self,
        from: DVec3,
        to: DVec3,
        filter: impl Fn(u32) -> bool,
        observer: &mut O,
    ) -> Option<Crossing> {
        let segment = Segment::new(from, to);
        let packed_segment = PackedSegment::new(&segment);
        let delta = (to - from).as_vec3();
        let from = from.as_vec3();
        let slack = ROUNDING * from.abs().max(to.as_vec3().abs()).max_element();

        let mut first = Crossing { t: f32::INFINITY, index: 0, triangle: Triangle::default() };
        self.traverse(from, delta, slack, observer, |node, observer| {
            for (pack, indices) in self.packs_of(node) {
                let lanes = Lanes::first(indices.len());
                let candidates = lanes & pack.may_cross(&packed_segment, slack);
                // An observer is also told about the triangles that the SIMD test has ruled out.
                let reported = if O::IS_WATCHING { lanes } else { candidates };
                for lane in reported.iter() {
                    let index = indices[lane];
                    let triangle = pack.triangle(lane);
                    let crossing =
                        if candidates.has(lane) { segment.crossing(triangle.precise_corners()) } else { None };
                    observer.triangle_tested(index, crossing.is_some());
                    if let Some(t) = crossing
                        && (t, index) < (first.t, first.index)
                        && filter(index)
                    {
                        first = Crossing { t, index, triangle };
                    }
                }
            }
            first.t
        });
        first.t.is_finite().then_some(first)
    }
}
