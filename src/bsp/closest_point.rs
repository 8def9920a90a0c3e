//! The point of the level that is nearest to a given point.

use glam::{Vec3, Vec3A, Vec4};

use super::{Bsp, Child, ColliderId, Node, ROOT, Stack};
use crate::geom::{Feature, JoinedLanes, Lanes, Nearest, PackedAxis, ROUNDING};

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

/// The search tests in `f32`, and puts off the exact tests until it has kept this many packs or ends.
/// By then it has found nearer triangles than most of theirs.
const MAX_KEPT: usize = 8;

/// How many of a node's packs are ranked together. A leaf of the fast builder seldom has more.
const RANKED_PACKS: usize = 8;

/// A pack that may hold the nearest triangle.
#[derive(Clone, Copy, Default)]
struct KeptPack {
    lower_bounds: Vec4,
    /// Its place in `Bsp::packs`.
    pack: u32,
    /// The place of its first triangle in `Bsp::references`.
    slot: u32,
    triangle_count: u32,
}

/// The state of one search. Its time goes to mispredicted branches more than to arithmetic, so it collects
/// the results of many tests in a mask, and branches once on that.
struct Search<'a> {
    tree: &'a Bsp,
    point: Vec3,
    packed_point: PackedAxis,
    max_distance: f32,
    /// No triangle that is further than this can be the nearest, even allowing for rounding.
    reach: f32,
    kept: [KeptPack; MAX_KEPT],
    kept_count: usize,
    best: Option<(u32, Nearest)>,
}

impl<'a> Search<'a> {
    #[inline]
    fn new(tree: &'a Bsp, point: Vec3, max_distance: f32) -> Self {
        let packed_point = PackedAxis::new(point, Vec3::ZERO);
        let reach = with_rounding(max_distance);
        Self { tree, point, packed_point, max_distance, reach, kept: Default::default(), kept_count: 0, best: None }
    }

    #[inline]
    fn run(&mut self) -> Option<(u32, Nearest)> {
        let nodes = &self.tree.nodes;
        let point = Vec3A::from(self.point);
        let plane_error = ROUNDING * point.abs().max_element();
        let squared_gap_to = |child: Child| {
            child.map_or(f32::INFINITY, |id| nodes[id.get() as usize].bounds.squared_gap_to(point, point))
        };
        let mut far_sides = Stack::of((ROOT, 0.0));
        while let Some((start, squared_gap)) = far_sides.pop() {
            let mut next = Some(start).filter(|_| self.is_in_reach(squared_gap));
            while let Some(id) = next {
                let node = &nodes[id as usize];
                let mut first_pack = 0;
                while 4 * first_pack < node.references.len() {
                    self.test_packs(node, first_pack);
                    first_pack += RANKED_PACKS;
                }
                let height = node.plane.distance(self.point);
                let (near, far) = node.near_and_far(height >= 0.0);
                let (front_gap, back_gap) = (squared_gap_to(node.front), squared_gap_to(node.back));
                let (near_gap, far_gap) =
                    std::hint::select_unpredictable(height >= 0.0, (front_gap, back_gap), (back_gap, front_gap));
                if let Some(far) = far {
                    let far_gap = (height.abs() - node.thickness - plane_error).max(0.0).powi(2).max(far_gap);
                    far_sides.push_if(self.is_in_reach(far_gap), (far, far_gap));
                }
                next = near.filter(|_| self.is_in_reach(near_gap));
            }
        }
        self.measure_kept();
        self.best
    }

    #[inline]
    fn is_in_reach(&self, squared_gap: f32) -> bool {
        squared_gap <= self.reach * self.reach
    }

    /// Tests up to [`RANKED_PACKS`] of the node's packs, from its pack number `first`. The one with the nearest
    /// box goes first, since its triangles mostly rule out the other packs.
    #[inline]
    fn test_packs(&mut self, node: &Node, first: usize) {
        let count = (node.references.len().div_ceil(4) - first).min(RANKED_PACKS);
        let mut squared_gaps = [f32::INFINITY; RANKED_PACKS];
        // The bits of a gap sort as the gap does. The lowest of them are given up for the pack's number.
        let mut least_key = usize::MAX;
        for (number, pack) in self.tree.packs[node.first_pack as usize + first..][..count].iter().enumerate() {
            squared_gaps[number] = pack.squared_box_gaps(&self.packed_point).min_element();
            least_key = least_key.min(squared_gaps[number].to_bits() as usize & !(RANKED_PACKS - 1) | number);
        }
        let mut next = least_key % RANKED_PACKS;
        if !self.is_in_reach(squared_gaps[next]) {
            return;
        }
        let mut untested = (1u32 << count) - 1;
        while untested != 0 {
            self.test_pack(node, first + next);
            let squared_reach = Vec4::splat(self.reach * self.reach);
            let in_reach = |gaps: &[f32]| Vec4::from_slice(gaps).cmple(squared_reach).bitmask();
            untested &= !(1 << next) & (in_reach(&squared_gaps[..4]) | in_reach(&squared_gaps[4..]) << 4);
            next = untested.trailing_zeros() as usize;
        }
    }

    #[inline]
    fn test_pack(&mut self, node: &Node, number: usize) {
        let pack = node.first_pack + number as u32;
        let slot = node.references.start + 4 * number as u32;
        let distances = self.tree.packs[pack as usize].distance_bounds(&self.packed_point);
        // A triangle with no area is never the answer, so it must not rule others out.
        if !self.tree.has_zero_area_triangles {
            self.reach = self.reach.min(with_rounding(distances.upper.min_element()));
        }
        if self.kept_count >= MAX_KEPT {
            self.measure_kept();
        }
        let kept =
            KeptPack { lower_bounds: distances.lower, pack, slot, triangle_count: (node.references.end - slot).min(4) };
        self.kept[self.kept_count] = kept;
        self.kept_count += usize::from(self.lanes_in_reach(&kept).any());
    }

    #[inline]
    fn lanes_in_reach(&self, kept: &KeptPack) -> Lanes {
        Lanes::first(kept.triangle_count as usize) & !Lanes::less_than(Vec4::splat(self.reach), kept.lower_bounds)
    }

    fn measure_kept(&mut self) {
        let count = std::mem::take(&mut self.kept_count);
        let in_reach: JoinedLanes = self.kept[..count].iter().map(|kept| self.lanes_in_reach(kept)).collect();
        for (place, lane) in in_reach {
            let KeptPack { pack, slot, .. } = self.kept[place];
            let index = self.tree.references[slot as usize + lane];
            let (best_distance, best_index) = match self.best {
                Some((index, nearest)) => (nearest.distance, index),
                None => (self.max_distance.into(), u32::MAX),
            };
            if index == best_index || !self.tree.has_area(index) {
                continue;
            }
            // The pack's copy of the triangle is already in the CPU's cache, unlike `Bsp::triangles`.
            let nearest = self.tree.packs[pack as usize].triangle(lane).precise().nearest(self.point.into());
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
