//! The point of the level that is nearest to a given point.

use glam::{Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::{Bsp, ColliderId, Node, ROOT, Stack};
use crate::geom::{Feature, Lanes, Nearest, Pack, PackedAxis, ROUNDING};

/// The outcome of [`Bsp::closest_point`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoint {
    /// The point on the triangle.
    pub point: Vec3,
    /// The unit vector from there towards the given point. If the two coincide, it is the triangle's normal.
    pub normal: Vec3,
    /// The distance between the two points.
    pub distance: f32,
    /// The triangle's index in [`Bsp::triangles`].
    pub triangle: usize,
    /// The collider, in a query of a [`World`](crate::World).
    pub collider: ColliderId,
    /// Whether the point is on the triangle's face, an edge or a corner.
    pub feature: Feature,
}

impl Bsp {
    /// The nearest point of the level to `point`, if it is no further than `max_distance`.
    ///
    /// `max_distance` may be infinite, though a short one makes the search quicker. Of equally near
    /// triangles, the one with the lowest index wins. A point that is not finite has no nearest point.
    ///
    /// ```
    /// # use bspwalk::geom::Triangle;
    /// # use bspwalk::glam::vec3;
    /// # let floor = Triangle::new(vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0));
    /// # let tree = bspwalk::Bsp::build([floor], Default::default())?;
    /// assert_eq!(tree.closest_point(vec3(1.0, 2.0, 0.0), 5.0).unwrap().point, vec3(1.0, 0.0, 0.0));
    /// assert_eq!(tree.closest_point(vec3(1.0, 2.0, 0.0), 1.5), None);
    /// # Ok::<(), bspwalk::BuildError>(())
    /// ```
    pub fn closest_point(&self, point: Vec3, max_distance: f32) -> Option<ClosestPoint> {
        if !(point.is_finite() && max_distance >= 0.0) {
            return None;
        }
        let (index, Nearest { point, normal, distance, feature }) = Search::new(self, point, max_distance).run()?;
        Some(ClosestPoint {
            point: point.as_vec3(),
            normal: normal.as_vec3(),
            distance: distance as f32,
            triangle: index as usize,
            collider: ColliderId::default(),
            feature,
        })
    }
}

/// The search tests in `f32`, and puts off the exact tests until it has this many candidates or ends.
/// By then it has found nearer triangles than most of them.
const MAX_CANDIDATES: usize = 16;

/// A triangle that may be the nearest.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    index: u32,
    lower_bound: f32,
    /// The pack's copy of the triangle is already in the CPU's cache, unlike `Bsp::triangles`.
    pack: &'a Pack,
    lane: usize,
}

/// The state of one search.
struct Search<'a> {
    tree: &'a Bsp,
    point: Vec3,
    packed_point: PackedAxis,
    max_distance: f32,
    /// No triangle that is further than this can be the nearest, even allowing for rounding.
    reach: f32,
    candidates: SmallVec<[Candidate<'a>; MAX_CANDIDATES]>,
    best: Option<(u32, Nearest)>,
}

impl<'a> Search<'a> {
    #[inline]
    fn new(tree: &'a Bsp, point: Vec3, max_distance: f32) -> Self {
        let packed_point = PackedAxis::new(point, Vec3::ZERO);
        let reach = with_rounding(max_distance);
        Self { tree, point, packed_point, max_distance, reach, candidates: SmallVec::new(), best: None }
    }

    #[inline]
    fn run(&mut self) -> Option<(u32, Nearest)> {
        let point = Vec3A::from(self.point);
        let plane_error = ROUNDING * point.abs().max_element();
        let mut far_sides = Stack::of((ROOT, 0.0));
        while let Some((start, gap)) = far_sides.pop() {
            let mut next = Some(start).filter(|_| gap <= self.reach);
            while let Some(id) = next {
                let node = &self.tree.nodes[id as usize];
                if node.bounds.squared_gap_to(point, point) > self.reach * self.reach {
                    break;
                }
                if !node.references.is_empty() {
                    self.collect_candidates(node);
                }
                let height = node.plane.distance(self.point);
                let (near, far) = node.near_and_far(height >= 0.0);
                if let Some(far) = far {
                    let gap = height.abs() - node.thickness - plane_error;
                    far_sides.push_if(gap <= self.reach, (far, gap));
                }
                next = near;
            }
        }
        self.measure_candidates();
        self.best
    }

    #[inline]
    fn collect_candidates(&mut self, node: &Node) {
        for (pack, indices) in self.tree.packs_of(node) {
            if !pack.may_reach(&self.packed_point, self.reach).any() {
                continue;
            }
            let distances = pack.distance_bounds(&self.packed_point);
            // A triangle with no area is never the answer, so it must not rule others out.
            if !self.tree.has_zero_area_triangles {
                self.reach = self.reach.min(with_rounding(distances.upper.min_element()));
            }
            let out_of_reach = Lanes::less_than(Vec4::splat(self.reach), distances.lower);
            for lane in (Lanes::first(indices.len()) & !out_of_reach).iter() {
                if self.candidates.len() == MAX_CANDIDATES {
                    self.measure_candidates();
                }
                let lower_bound = distances.lower.as_ref()[lane];
                self.candidates.push(Candidate { index: indices[lane], lower_bound, pack, lane });
            }
        }
    }

    #[inline]
    fn measure_candidates(&mut self) {
        while let Some(Candidate { index, lower_bound, pack, lane }) = self.candidates.pop() {
            let (best_distance, best_index) = match self.best {
                Some((index, nearest)) => (nearest.distance, index),
                None => (self.max_distance.into(), u32::MAX),
            };
            if lower_bound > self.reach || index == best_index || !self.tree.has_area(index) {
                continue;
            }
            let nearest = pack.triangle(lane).precise().nearest(self.point.into());
            if (nearest.distance, index) < (best_distance, best_index) {
                self.best = Some((index, nearest));
                self.reach = self.reach.min(with_rounding(nearest.distance as f32));
            }
        }
    }
}

#[inline]
fn with_rounding(distance: f32) -> f32 {
    distance * (1.0 + ROUNDING)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::scenes;
    use crate::testing::{clearance, clutter, every_tree, fast_tree, point, seeded};

    #[test]
    fn limit_is_included_and_a_senseless_query_finds_nothing() {
        let floor = fast_tree(&scenes::floor(1));
        let distance = |point, limit| floor.closest_point(point, limit).map(|closest| closest.distance);
        assert_eq!(distance(Vec3::Y, 1.0), Some(1.0));
        assert_eq!(distance(Vec3::ZERO, 0.0), Some(0.0));
        assert_eq!(distance(Vec3::Y * 1e30, f32::INFINITY), Some(1e30));
        for (point, limit) in [(Vec3::Y, 0.999), (Vec3::NAN, 9.0), (Vec3::Y, f32::NAN), (Vec3::ZERO, -1.0)] {
            assert_eq!(distance(point, limit), None, "{point} within {limit}");
        }
    }

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn closest_point_agrees_with_brute_force_in_any_tree(
            level in clutter(),
            queries in proptest::collection::vec((point(12.0), prop_oneof![0.0f32..6.0, Just(f32::INFINITY)]), 40),
        ) {
            let trees = every_tree(&level);
            for (point, limit) in queries {
                let found = trees[0].closest_point(point, limit);
                for tree in &trees {
                    prop_assert_eq!(tree.closest_point(point, limit), found);
                }
                let expected = clearance(&level, point);
                prop_assert_eq!(found.is_some(), expected <= limit, "{} away, within {}", expected, limit);
                if let Some(found) = found {
                    prop_assert!((found.distance - expected).abs() < 1e-5, "{found:?}, and not {expected}");
                    prop_assert!(clearance(&level[found.triangle..=found.triangle], found.point) < 1e-5, "{found:?} is off its triangle");
                    prop_assert!((found.point + found.normal * found.distance).abs_diff_eq(point, 1e-4), "{found:?} for {point}");
                }
            }
        }
    }
}
