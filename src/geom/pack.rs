//! Four triangles at once, in SIMD and in `f32`.
//!
//! These tests are conservative, and only rule triangles out. Each triangle that passes is then tested
//! alone in `f64`, so no answer depends on which triangles share a pack.

use glam::{Vec3, Vec4};

use super::simd::{Lanes, Vec3x4};
use super::{Aabb, Plane, ROUNDING, Segment, Triangle};

/// A shorter vector cannot be normalised in `f32`, because its squared length is too near underflow.
const MIN_LENGTH: f32 = 1e-15;

/// Four triangles, one in each SIMD lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pack {
    corners: [Vec3x4; 3],
}

/// Bounds on the distance from each of four triangles to a segment.
pub(crate) struct DistanceBounds {
    /// A unit vector from each triangle towards the segment, or zero if no direction was found.
    pub normal: Vec3x4,
    /// The gap along `normal`. After the segment moves by `shift`, the distance is still at least
    /// `lower + normal · shift`.
    pub lower: Vec4,
    pub upper: Vec4,
}

/// A [`Segment`] in `f32`, copied to every lane. Its shear projects the whole segment onto one point.
pub(crate) struct PackedSegment {
    axes: [usize; 3],
    /// The start's coordinates, in the order of `axes`.
    from: [Vec4; 3],
    shear: [Vec4; 2],
}

impl PackedSegment {
    #[inline]
    pub fn new(segment: &Segment) -> Self {
        let [x, y, z] = segment.axes;
        let from = segment.from.as_vec3().to_array();
        let shear = segment.shear.as_vec2();
        Self {
            axes: segment.axes,
            from: [Vec4::splat(from[x]), Vec4::splat(from[y]), Vec4::splat(from[z])],
            shear: [Vec4::splat(shear.x), Vec4::splat(shear.y)],
        }
    }
}

/// A body's axis, copied to every lane: the segment in the middle of a capsule, or the centre of a sphere.
pub(crate) struct PackedAxis {
    from: Vec3x4,
    /// The vector from `from` to the other end, and its length. `None` for a sphere.
    delta: Option<(Vec3x4, f32)>,
    /// The corners of the axis's bounding box.
    min: Vec3x4,
    max: Vec3x4,
}

impl PackedAxis {
    #[inline]
    pub fn new(from: Vec3, delta: Vec3) -> Self {
        Self {
            from: Vec3x4::splat(from),
            delta: (delta != Vec3::ZERO).then(|| (Vec3x4::splat(delta), delta.length())),
            min: Vec3x4::splat(from.min(from + delta)),
            max: Vec3x4::splat(from.max(from + delta)),
        }
    }
}

impl Pack {
    /// Packs the triangles of one to four items. The last triangle is repeated in any spare lanes.
    #[inline]
    pub fn new<T>(items: &[T], triangle: impl Fn(&T) -> Triangle) -> Self {
        debug_assert!((1..=4).contains(&items.len()), "a pack of {} triangles", items.len());
        let lane = |lane: usize| triangle(&items[lane.min(items.len() - 1)]).corners;
        let [p, q, r, s] = [lane(0), lane(1), lane(2), lane(3)];
        let corner = |i: usize| Vec3x4::new([p[i], q[i], r[i], s[i]]);
        Self { corners: [corner(0), corner(1), corner(2)] }
    }

    #[inline]
    pub fn triangle(&self, lane: usize) -> Triangle {
        let [a, b, c] = &self.corners;
        Triangle::new(a.lane(lane), b.lane(lane), c.lane(lane))
    }

    /// The minimum and the maximum corner of each triangle's bounding box.
    #[inline]
    fn boxes(&self) -> (Vec3x4, Vec3x4) {
        let [a, b, c] = self.corners;
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The box around all the triangles of `packs`.
    #[inline]
    pub fn bounds<'a>(packs: impl Iterator<Item = &'a Self>) -> Aabb {
        let mut low = Vec3x4::splat(Aabb::EMPTY.min);
        let mut high = Vec3x4::splat(Aabb::EMPTY.max);
        for (pack_low, pack_high) in packs.map(Self::boxes) {
            low = low.min(pack_low);
            high = high.max(pack_high);
        }
        Aabb {
            min: Vec3::new(low[0].min_element(), low[1].min_element(), low[2].min_element()),
            max: Vec3::new(high[0].max_element(), high[1].max_element(), high[2].max_element()),
        }
    }

    /// The signed distances from `plane` of each triangle's lowest and highest corner. They match
    /// [`Plane::distance`] bit for bit.
    #[inline]
    pub fn heights(&self, plane: &Plane) -> (Vec4, Vec4) {
        let normal = Vec3x4::splat(plane.normal);
        let a = normal.dot(self.corners[0]);
        let b = normal.dot(self.corners[1]);
        let c = normal.dot(self.corners[2]);
        (a.min(b).min(c) - plane.offset, a.max(b).max(c) - plane.offset)
    }

    /// As [`heights`](Self::heights) for a plane whose normal is a coordinate axis, at a third of the cost.
    #[inline]
    pub fn heights_along(&self, axis: usize, offset: f32) -> (Vec4, Vec4) {
        let [a, b, c] = &self.corners;
        (a[axis].min(b[axis]).min(c[axis]) - offset, a[axis].max(b[axis]).max(c[axis]) - offset)
    }

    /// The triangles that the segment's line may cross. No crossed triangle is left out, provided that
    /// rounding to `f32` has moved the line by no more than `slack`.
    #[inline]
    pub fn may_cross(&self, PackedSegment { axes: [x, y, z], from, shear }: &PackedSegment, slack: f32) -> Lanes {
        let project = |corner: &Vec3x4| {
            let depth = corner[*z] - from[2];
            (corner[*x] - from[0] - shear[0] * depth, corner[*y] - from[1] - shear[1] * depth, depth.abs())
        };
        let (ax, ay, a_depth) = project(&self.corners[0]);
        let (bx, by, b_depth) = project(&self.corners[1]);
        let (cx, cy, c_depth) = project(&self.corners[2]);
        // The edge functions. The line misses a triangle if two of them clearly differ in sign.
        let u = bx * cy - by * cx;
        let v = cx * ay - cy * ax;
        let w = ax * by - ay * bx;
        let width = ax.abs().max(ay.abs()).max(bx.abs().max(by.abs())).max(cx.abs().max(cy.abs()));
        let error = slack + ROUNDING * (width + a_depth.max(b_depth).max(c_depth));
        let margin = (width + error) * error + f32::MIN_POSITIVE;
        !(Lanes::less_than(u.min(v).min(w), -margin) & Lanes::less_than(margin, u.max(v).max(w)))
    }

    /// The triangles whose bounding box is within `reach` of the bounding box of `axis`.
    #[inline]
    pub fn may_reach(&self, axis: &PackedAxis, reach: f32) -> Lanes {
        !Lanes::less_than(Vec4::splat(reach * reach), self.squared_box_gaps(axis))
    }

    /// The squared distance from each triangle's bounding box to that of `axis`.
    #[inline]
    pub fn squared_box_gaps(&self, axis: &PackedAxis) -> Vec4 {
        let (low, high) = self.boxes();
        let separation = (low - axis.max).max(axis.min - high).max(Vec3x4::ZERO);
        separation.dot(separation)
    }

    /// Bounds the distance from each triangle to `axis`.
    ///
    /// This guesses a nearest pair of points, one on the triangle and one on the axis. Their distance
    /// is the upper bound, and the gap between the two shapes along the line through the points is the
    /// lower bound. A poor guess, as for a sliver, makes the bounds loose, but never wrong.
    #[inline(always)] // Left to itself, the compiler returns all five vectors through memory.
    pub fn distance_bounds(&self, axis: &PackedAxis) -> DistanceBounds {
        // All points below are relative to the corner `a`.
        let [a, b, c] = self.corners;
        let ab = b - a;
        let ac = c - a;
        let start = axis.from - a;
        let size =
            ab.dot(ab).max(ac.dot(ac)).max(start.dot(start)).sqrt() + axis.delta.map_or(0.0, |(_, length)| length);
        let nearest_on_triangle = |point: Vec3x4| {
            let (s, t) = nearest_barycentric(ab, ac, point);
            ab * s + ac * t
        };
        let to_axis = match axis.delta {
            None => start - nearest_on_triangle(start),
            // Each step to the nearest point of the other shape brings the pair closer. The last is to the axis,
            // since a normal that leans along the axis loses that fraction of the axis's whole length.
            Some((delta, length)) => {
                let dual_delta = delta * Vec4::splat((length * length).recip());
                let nearest_on_axis = |point: Vec3x4| start + delta * saturate((point - start).dot(dual_delta));
                let centroid = (ab + ac) * Vec4::splat(1.0 / 3.0);
                let on_triangle = nearest_on_triangle(nearest_on_axis(centroid));
                nearest_on_axis(on_triangle) - on_triangle
            }
        };
        let length = to_axis.dot(to_axis).sqrt();
        let has_direction = length.cmpgt(Vec4::splat(MIN_LENGTH)) & length.cmplt(Vec4::INFINITY);
        let normal = (to_axis * length.recip()).map(|component| Vec4::select(has_direction, component, Vec4::ZERO));

        // Project both shapes onto the normal, as in a separating axis test.
        let triangle_max = normal.dot(ab).max(normal.dot(ac)).max(Vec4::ZERO);
        let axis_min =
            normal.dot(start) + axis.delta.map_or(Vec4::ZERO, |(delta, _)| normal.dot(delta).min(Vec4::ZERO));
        let error = ROUNDING * size + MIN_LENGTH;
        let upper = Vec4::select(length.cmplt(Vec4::INFINITY), length + error, Vec4::INFINITY);
        DistanceBounds { normal, lower: axis_min - triangle_max - error, upper }
    }
}

#[inline]
fn saturate(fraction: Vec4) -> Vec4 {
    fraction.max(Vec4::ZERO).min(Vec4::ONE)
}

/// The `s` and `t` for which `s × ab + t × ac` is the triangle's nearest point to `point`. The
/// triangle's corners are the origin, `ab` and `ac`.
#[inline]
fn nearest_barycentric(ab: Vec3x4, ac: Vec3x4, point: Vec3x4) -> (Vec4, Vec4) {
    let bb = ab.dot(ab);
    let bc = ab.dot(ac);
    let cc = ac.dot(ac);
    let pb = point.dot(ab);
    let pc = point.dot(ac);
    // Returns the fraction along an edge of its nearest point, and a cost to compare edges by: the
    // squared distance to that nearest point, minus the squared distance to the edge's start.
    let on_edge = |along: Vec4, squared_length: Vec4| {
        let fraction = saturate(along / squared_length);
        (fraction, fraction * (fraction * squared_length - along - along))
    };
    let (on_ab, ab_cost) = on_edge(pb, bb);
    let (on_ac, ac_cost) = on_edge(pc, cc);
    let (on_bc, bc_cost) = on_edge(pc - pb + bb - bc, bb - bc - bc + cc);
    let prefers_ab = ab_cost.cmplt(ac_cost);
    // The third edge starts at `b`, so its cost must first be made relative to `a` like the others.
    let prefers_bc = (bc_cost + bb - pb - pb).cmplt(ab_cost.min(ac_cost));
    let edge_s = Vec4::select(prefers_bc, Vec4::ONE - on_bc, Vec4::select(prefers_ab, on_ab, Vec4::ZERO));
    let edge_t = Vec4::select(prefers_bc, on_bc, Vec4::select(prefers_ab, Vec4::ZERO, on_ac));

    let inverse_determinant = (bb * cc - bc * bc).recip();
    let s = (cc * pb - bc * pc) * inverse_determinant;
    let t = (bb * pc - bc * pb) * inverse_determinant;
    let is_inside = s.cmpgt(Vec4::ZERO) & t.cmpgt(Vec4::ZERO) & (s + t).cmplt(Vec4::ONE);
    (Vec4::select(is_inside, s, edge_s), Vec4::select(is_inside, t, edge_t))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{point, seeded};

    /// Triangles from a millimetre to kilometres wide, and from fat to a sliver. Each passes close to the origin.
    fn triangle_near_origin() -> impl Strategy<Value = Triangle> {
        (point(1.0), point(1.0), point(1.0), -3..5, -6..1).prop_map(|(near, long, short, size, thinness)| {
            let long = long * 10f32.powi(size);
            let short = short * 10f32.powi(size + thinness);
            Triangle::new(near - long - short, near + long, near + short)
        })
    }

    fn scale() -> impl Strategy<Value = f32> {
        prop_oneof![4 => Just(1.0), 1 => Just(1e10), 1 => Just(1e-22)]
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn distance_bounds_enclose_the_true_distance_also_after_a_move(
            triangle in triangle_near_origin(),
            (from, axis, shift) in (point(1.0), prop_oneof![Just(Vec3::ZERO), point(2.0)], point(0.5)),
            scale in scale(),
        ) {
            let triangle = Triangle::from(triangle.corners.map(|corner| corner * scale));
            let precise = triangle.precise();
            let [from, axis, shift] = [from, axis, shift].map(|v| v * scale);
            prop_assume!(precise.normal != glam::DVec3::ZERO);
            let distance = |at| precise.nearest_to_segment(at, axis.as_dvec3()).distance.max(0.0);
            let bounds = Pack::new(&[triangle], |t| *t).distance_bounds(&PackedAxis::new(from, axis));
            let range = f64::from(bounds.lower.x)..=f64::from(bounds.upper.x);
            let before = distance(from.as_dvec3());
            prop_assert!(range.contains(&before), "{before} is not in {range:?}");
            let lower_after = bounds.lower.x + bounds.normal.lane(0).dot(shift);
            let after = distance(from.as_dvec3() + shift.as_dvec3());
            prop_assert!(f64::from(lower_after) <= after, "{after} is under its bound of {lower_after}");
        }

        #[test]
        fn distance_bounds_are_tight_for_a_point_and_a_fat_triangle(corners in [point(1.0), point(1.0), point(1.0)], at in point(2.0)) {
            let triangle = Triangle::from(corners);
            let DistanceBounds { lower, upper, .. } = Pack::new(&[triangle], |t| *t).distance_bounds(&PackedAxis::new(at, Vec3::ZERO));
            let may_be_loose = triangle.area() < 0.1 || upper.x < 0.1;
            if !may_be_loose {
                prop_assert!(upper.x - lower.x < 0.01, "the bounds are {} and {}", lower.x, upper.x);
            }
        }

        #[test]
        fn distance_bounds_are_tight_for_a_tall_capsule_beside_a_small_triangle(corners in [point(0.02), point(0.02), point(0.02)]) {
            let capsule = PackedAxis::new(Vec3::new(0.4, -1.0, 0.0), Vec3::Y * 2.0);
            let DistanceBounds { lower, upper, .. } = Pack::new(&[Triangle::from(corners)], |t| *t).distance_bounds(&capsule);
            prop_assert!(upper.x - lower.x < 0.005, "the bounds are {} and {}", lower.x, upper.x);
        }

        #[test]
        fn no_crossing_is_ruled_out_even_on_an_edge(
            triangle in triangle_near_origin(),
            (from, fraction) in (point(30.0), prop_oneof![Just(0.0), 0.0f32..1.0]),
            scale in scale(),
        ) {
            let triangle = Triangle::from(triangle.corners.map(|corner| corner * scale));
            let [a, b, _] = triangle.precise_corners();
            let from = (from * scale).as_dvec3();
            let segment = Segment::new(from, from.lerp(a.lerp(b, fraction.into()), 2.0));
            prop_assert!(Pack::new(&[triangle], |t| *t).may_cross(&PackedSegment::new(&segment), 0.0).any());
        }
    }

    #[test]
    fn a_line_that_passes_by_is_ruled_out() {
        let pack = Pack::new(&[Triangle::new(Vec3::ZERO, Vec3::X, Vec3::Z)], |t| *t);
        let beside = glam::dvec3(0.501, 1.0, 0.501);
        assert!(!pack.may_cross(&PackedSegment::new(&Segment::new(beside, beside.with_y(-1.0))), 0.0).any());
    }
}
