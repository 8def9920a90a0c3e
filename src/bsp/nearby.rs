//! The triangles around a body, gathered once and then asked about many times.

use glam::{DVec3, Vec3};

use super::{Bsp, Observer};
use crate::geom::{Facet, Nearest};

/// One triangle near the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub index: u32,
    pub facet: Facet,
}

impl Neighbour {
    pub fn of(tree: &Bsp, index: u32) -> Self {
        Self { index, facet: Facet::new(&tree.triangles[index as usize]) }
    }
}

/// A plane between a triangle and the body, as that was when it was gathered.
///
/// The body cannot reach the triangle without reaching the plane, which one dot product can tell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fence {
    pub index: u32,
    /// Towards the body.
    pub normal: Vec3,
    pub gap: f32,
}

impl Fence {
    fn gap_after(&self, shift: Vec3) -> f64 {
        (self.gap + self.normal.dot(shift)).into()
    }
}

/// A search around the segment from `center` to `center + axis`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Region {
    pub center: DVec3,
    /// Zero for a sphere.
    pub axis: DVec3,
    pub reach: f64,
    /// Nothing is wanted that is further than this beyond the nearest triangle. A body that is deep
    /// in a dense mesh has thousands in reach, and needs only the nearest.
    pub band: f64,
}

/// At least the triangles within some reach of a body, in order of index.
///
/// How many more it holds depends on the tree. No answer does, since each ends in an exact test.
#[derive(Clone, Debug, Default)]
pub(super) struct Nearby {
    region: Region,
    /// Some triangle is no further than this from the region's segment.
    closest: f64,
    fences: Vec<Fence>,
}

impl Nearby {
    pub fn gather(&mut self, tree: &Bsp, region: Region, observer: &mut impl Observer) {
        self.closest = tree.gather(region, &mut self.fences, observer);
        self.region = Region { reach: region.reach.min(self.closest + region.band), ..region };
        self.fences.sort_unstable_by_key(|fence| fence.index);
        self.fences.dedup_by_key(|fence| fence.index);
        observer.gathered(self.fences.iter().map(|fence| fence.index));
    }

    /// Whether the last gather holds everything within `reach` of `point`.
    pub fn covers(&self, point: DVec3, reach: f64) -> bool {
        let room = self.region.reach - reach;
        room >= 0.0 && self.region.center.distance_squared(point) <= room * room
    }

    /// Whether it holds the nearest of those.
    pub fn covers_nearest(&self, point: DVec3, reach: f64) -> bool {
        self.covers(point, reach) || self.covers(point, self.closest + self.region.center.distance(point))
    }

    /// How far a covered `point` can go along the unit vector `direction`, and stay covered.
    pub fn covered_run(&self, point: DVec3, direction: DVec3, reach: f64) -> f64 {
        let (offset, room) = (point - self.region.center, self.region.reach - reach);
        let ahead = offset.dot(direction);
        (ahead * ahead + room * room - offset.length_squared()).max(0.0).sqrt() - ahead
    }

    /// At least the triangles that the body comes within `reach` of, as it moves between two places.
    pub fn along(&self, from: DVec3, to: DVec3, reach: f64) -> impl Iterator<Item = &Fence> {
        let (from, to) = (self.shift(from), self.shift(to));
        self.fences.iter().filter(move |fence| fence.gap_after(from) <= reach || fence.gap_after(to) <= reach)
    }

    /// Exactly the triangles that are closer than `reach` to the body at `point`, each with its nearest point.
    pub fn within(&self, tree: &Bsp, point: DVec3, reach: f64) -> impl Iterator<Item = (Neighbour, Nearest)> {
        let shift = self.shift(point);
        (self.fences.iter().filter(move |fence| fence.gap_after(shift) <= reach))
            .map(move |fence| self.measure(tree, fence.index, point))
            .filter(move |(_, nearest)| nearest.distance < reach)
    }

    /// The nearest of those, and of equal ones the first.
    pub fn nearest(&self, tree: &Bsp, point: DVec3, reach: f64) -> Option<(Neighbour, Nearest)> {
        let shift = self.shift(point);
        self.least(
            reach,
            // A capsule that pierces a triangle is at a negative distance, which no fence bounds.
            |fence| Some(fence.gap_after(shift)).filter(|gap| *gap > 0.0).unwrap_or(f64::NEG_INFINITY),
            |fence, _| Some(self.measure(tree, fence.index, point)).map(|found| (found.1.distance, found)),
        )
    }

    /// The least of `run`, which gives how far the body can go from `from` along the unit vector
    /// `direction` until it is within `reach` of a triangle. It is told the least so far.
    pub fn shortest_run(
        &self,
        (from, direction): (DVec3, DVec3),
        reach: f64,
        limit: f64,
        run: impl Fn(&Fence, f64) -> Option<f64>,
    ) -> Option<f64> {
        let (shift, direction) = (self.shift(from), direction.as_vec3());
        let to_fence = |fence: &Fence| {
            let (gap, share) = (fence.gap_after(shift) - reach, -fence.normal.dot(direction));
            if gap > 0.0 { gap / f64::from(share.max(0.0) + crate::geom::ROUNDING) } else { 0.0 }
        };
        self.least(limit, to_fence, |fence, least| run(fence, least).map(|run| (run, run)))
    }

    /// What `exact` gives with the least value under `limit`, and of equal ones the first. `bound` is
    /// never over that value. The lowest bound is tried first, as it mostly rules out all the others.
    fn least<T>(
        &self,
        mut limit: f64,
        bound: impl Fn(&Fence) -> f64,
        exact: impl Fn(&Fence, f64) -> Option<(f64, T)>,
    ) -> Option<T> {
        let (mut likeliest, mut lowest) = (None, limit);
        for fence in &self.fences {
            let bound = bound(fence);
            if bound < lowest {
                (likeliest, lowest) = (Some(fence), bound);
            }
        }
        let likeliest = likeliest?;
        let (mut best, mut best_index) = (None, 0);
        for fence in std::iter::once(likeliest).chain(self.fences.iter().filter(|fence| fence.index != likeliest.index))
        {
            if (bound(fence), fence.index) < (limit, best_index)
                && let Some((value, found)) = exact(fence, limit)
                && (value, fence.index) < (limit, best_index)
            {
                (best, limit, best_index) = (Some(found), value, fence.index);
            }
        }
        best
    }

    /// Any triangle, gathered or not, with its nearest point to the body at `point`.
    pub fn measure(&self, tree: &Bsp, index: u32, point: DVec3) -> (Neighbour, Nearest) {
        let neighbour = Neighbour::of(tree, index);
        (neighbour, neighbour.facet.nearest_to_segment(point, self.region.axis))
    }

    /// From where the fences were measured, which is the centre as `f32` has it.
    fn shift(&self, point: DVec3) -> Vec3 {
        (point - self.region.center.as_vec3().as_dvec3()).as_vec3()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{clutter, every_tree, point, room, seeded};

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn whatever_a_gather_claims_to_cover_agrees_with_brute_force(
            loose in clutter(),
            bodies in proptest::collection::vec((point(3.0), prop_oneof![Just(Vec3::ZERO), point(1.0)], point(0.1), 0.1..1.5), 40),
        ) {
            let level = [loose, room(2.0, 6)].concat();
            for tree in every_tree(&level) {
                for &(center, axis, shift, reach) in &bodies {
                    let (center, axis, at) = (center.as_dvec3(), axis.as_dvec3(), center.as_dvec3() + shift.as_dvec3());
                    let distances = tree.members().map(|(index, t)| (index as u32, Facet::new(t).nearest_to_segment(at, axis).distance));
                    let expected: Vec<(u32, f64)> = distances.filter(|(_, distance)| *distance < reach).collect();
                    let plain = |(neighbour, nearest): (Neighbour, Nearest)| (neighbour.index, nearest.distance);
                    for band in [0.4, f64::INFINITY] {
                        let mut nearby = Nearby::default();
                        nearby.gather(&tree, Region { center, axis, reach: reach + 0.2, band }, &mut ());
                        prop_assert!(nearby.covers_nearest(at, reach) && (nearby.covers(at, reach) || band.is_finite()));
                        let nearest = expected.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
                        prop_assert_eq!(nearby.nearest(&tree, at, reach).map(plain), nearest);
                        if nearby.covers(at, reach) {
                            prop_assert_eq!(&nearby.within(&tree, at, reach).map(plain).collect::<Vec<_>>(), &expected);
                        }
                    }
                }
            }
        }
    }
}
