//! The triangles around a body, gathered from the tree once and then queried many times.

use glam::{DVec3, Vec4};

use super::{PreciseContact, SolverObserver};
use crate::bsp::{GatherRegion, Gathered, SeparatingPlanes};
use crate::geom::{Aabb, Lanes, ROUNDING, Vec3x4, gap_along};
use crate::world::{Placed, Transform, TriangleId, bounds_of_segment};
use crate::{Bsp, ColliderId, WorldView};

/// Holds every triangle within some reach of a body.
///
/// It may hold more triangles, and which those are depends on the tree and on earlier moves. No answer
/// depends on either, since the separating planes only rule triangles out and an exact test decides the rest.
#[derive(Clone, Debug, Default)]
pub(super) struct TriangleCache {
    /// The id of the base tree that was searched, and the same for each posed collider.
    base: Option<u64>,
    posed: Vec<Source>,
    /// The box that those colliders were chosen by.
    searched: Option<Aabb>,
    region: GatherRegion,
    /// Where the planes' gaps are measured from: the region's centre, rounded to `f32`.
    origin: DVec3,
    /// Some triangle is no further than this from the region's segment.
    nearest_bound: f64,
    planes: Vec<SeparatingPlanes>,
    /// The collider of each pack of planes. Empty if all are the base's.
    colliders: Vec<ColliderId>,
    /// Buffers for the gathers and the queries.
    local_planes: Vec<SeparatingPlanes>,
    candidates: Vec<Entry>,
    bounds: Vec<Vec4>,
}

/// A collider, its tree's id and its pose.
type Source = (ColliderId, u64, Transform);

fn source_of(placed: Placed) -> Source {
    (placed.id, placed.tree.id(), placed.transform)
}

/// A triangle, and the place of its plane in the cache.
#[derive(Clone, Copy, Debug)]
struct Entry {
    id: TriangleId,
    pack: u32,
    lane: u8,
}

impl TriangleCache {
    /// Returns whether the gather was [crowded](Gathered::is_crowded).
    pub fn gather(&mut self, world: &WorldView, region: GatherRegion, observer: &mut impl SolverObserver) -> bool {
        self.planes.clear();
        self.colliders.clear();
        self.posed.clear();
        let nothing = Gathered { reach: region.reach, nearest_bound: f64::INFINITY, is_crowded: false };
        let mut gathered = world.base().map_or(nothing, |tree| tree.gather(region, &mut self.planes, observer));
        self.base = world.base().map(Bsp::id);
        let searched = bounds_of_segment(region.center, region.center + region.axis, region.reach);
        self.searched = Some(searched);
        for placed in world.posed_near(searched) {
            let own = self.gather_posed(placed, region);
            gathered.reach = gathered.reach.min(own.reach);
            gathered.nearest_bound = gathered.nearest_bound.min(own.nearest_bound);
            gathered.is_crowded |= own.is_crowded;
        }
        let Gathered { reach, nearest_bound, is_crowded } = gathered;
        self.region = GatherRegion { reach, ..region };
        self.origin = region.center.as_vec3().into();
        self.nearest_bound = nearest_bound;
        let triangles = self.planes.iter().flat_map(|planes| planes.occupied().iter().map(|lane| planes.indices[lane]));
        observer.gathered(triangles);
        is_crowded
    }

    /// Searches a collider's tree in its own coordinates, and turns the planes that it finds into the world's.
    fn gather_posed(&mut self, placed: Placed, region: GatherRegion) -> Gathered {
        let Placed { id, tree, transform } = placed;
        let center = transform.local_point(region.center);
        // The two searches round their centres to `f32` differently.
        let magnitude = center.abs().max_element() + region.center.abs().max_element();
        let slack = f64::from(ROUNDING) * (magnitude + region.reach + region.axis.length());
        let (reach, band) = (region.reach + slack, region.band + slack);
        let local = GatherRegion { center, axis: transform.local_vector(region.axis), reach, band, ..region };
        let gathered = tree.gather(local, &mut self.local_planes, &mut ());

        let rotation = transform.rotation.as_mat3();
        self.colliders.resize(self.planes.len(), ColliderId::default());
        self.planes.extend(self.local_planes.iter().map(|planes| SeparatingPlanes {
            indices: planes.indices,
            normal: Vec3x4::new(std::array::from_fn(|lane| rotation * planes.normal.lane(lane))),
            gap: planes.gap - slack as f32,
        }));
        self.colliders.resize(self.planes.len(), id);
        self.posed.push(source_of(placed));
        gathered
    }

    #[inline]
    fn entry(&self, pack: usize, lane: usize) -> Entry {
        let collider = self.colliders.get(pack).copied().unwrap_or_default();
        let id = TriangleId { collider, index: self.planes[pack].indices[lane] };
        Entry { id, pack: pack as u32, lane: lane as u8 }
    }

    /// How many packs of planes each query has to test.
    pub fn pack_count(&self) -> usize {
        self.planes.len()
    }

    /// Whether the last gather met the same trees in the same poses, was for a body with this axis, and reached `position`.
    pub fn is_around(&self, world: &WorldView, position: DVec3, axis: DVec3) -> bool {
        let has_same_colliders = |searched| world.posed_near(searched).map(source_of).eq(self.posed.iter().copied());
        self.base == world.base().map(Bsp::id)
            && self.region.axis == axis
            && self.covers(position, 0.0)
            && self.searched.is_some_and(has_same_colliders)
    }

    /// Whether the cache holds every triangle within `reach` of the body's axis at `position`.
    pub fn covers(&self, position: DVec3, reach: f64) -> bool {
        let room = self.region.reach - reach;
        room >= 0.0 && self.region.center.distance_squared(position) <= room * room
    }

    /// Whether the cache holds the nearest triangle within `reach`, if there is one.
    pub fn covers_nearest(&self, position: DVec3, reach: f64) -> bool {
        self.covers(position, reach)
            || self.covers(position, self.nearest_bound + self.region.center.distance(position))
    }

    /// How far the body can go from a covered `position` along the unit vector `direction`, and stay covered.
    pub fn covered_distance(&self, position: DVec3, direction: DVec3, reach: f64) -> f64 {
        let offset = position - self.region.center;
        let room = self.region.reach - reach;
        let ahead = offset.dot(direction);
        (ahead * ahead + room * room - offset.length_squared()).max(0.0).sqrt() - ahead
    }

    /// Every triangle that may come within `reach` of the body's axis as it moves from `from` to `to`.
    pub fn candidates_along(&self, from: DVec3, to: DVec3, reach: f64) -> impl Iterator<Item = TriangleId> {
        let (from, to) = (self.shift(from), self.shift(to));
        self.planes.iter().enumerate().flat_map(move |(pack, planes)| {
            let gaps = planes.gaps_after(from).min(planes.gaps_after(to));
            may_be_within(gaps, reach).iter().map(move |lane| self.entry(pack, lane).id)
        })
    }

    /// Exactly the triangles that are closer than `reach` to the body's axis at `position`, in order of index.
    pub fn within(&mut self, world: &WorldView, position: DVec3, reach: f64) -> impl Iterator<Item = PreciseContact> {
        let shift = self.shift(position);
        self.candidates.clear();
        for pack in 0..self.planes.len() {
            for lane in may_be_within(self.planes[pack].gaps_after(shift), reach).iter() {
                self.candidates.push(self.entry(pack, lane));
            }
        }
        self.candidates.sort_unstable_by_key(|entry| entry.id);
        self.candidates.dedup_by_key(|entry| entry.id);
        let contacts = (0..self.candidates.len()).map(move |i| self.measure(world, self.candidates[i], position));
        contacts.filter(move |contact| contact.nearest.distance < reach)
    }

    /// The nearest triangle that is closer than `reach`. Of equally near ones, the lowest index wins.
    pub fn nearest(&mut self, world: &WorldView, position: DVec3, reach: f64) -> Option<PreciseContact> {
        let shift = self.shift(position);
        let lower_bounds = |planes: &SeparatingPlanes| {
            let gaps = planes.gaps_after(shift);
            // A capsule that pierces a triangle is at a negative distance, which the plane cannot bound.
            Vec4::select(gaps.cmpgt(Vec4::ZERO), gaps, Vec4::NEG_INFINITY)
        };
        self.branch_and_bound(reach, lower_bounds, |cache, entry, _| {
            let contact = cache.measure(world, entry, position);
            Some((contact.nearest.distance, contact))
        })
    }

    /// The shortest distance under `limit` that the body travels from `from` along the unit vector
    /// `direction` before its axis is within `reach` of a triangle.
    ///
    /// `distance_to_touch` gives that distance for one triangle. It may give up beyond its second argument.
    pub fn first_touch(
        &mut self,
        from: DVec3,
        direction: DVec3,
        reach: f64,
        limit: f64,
        distance_to_touch: impl Fn(TriangleId, f64) -> Option<f64>,
    ) -> Option<f64> {
        let shift = self.shift(from);
        let backwards = Vec3x4::splat(-direction.as_vec3());
        let distances_to_planes = |planes: &SeparatingPlanes| {
            let gaps = (planes.gaps_after(shift) - reach as f32).max(Vec4::ZERO);
            gaps / (planes.normal.dot(backwards).max(Vec4::ZERO) + ROUNDING)
        };
        self.branch_and_bound(limit, distances_to_planes, |_, entry, limit| {
            distance_to_touch(entry.id, limit).map(|distance| (distance, distance))
        })
    }

    /// Finds the triangle with the least exact value under `limit`, and returns what `exact` gave for it.
    ///
    /// `lower_bounds` is cheap, and never exceeds the exact values. The triangle with the lowest bound
    /// is measured first, since its value mostly rules out all the others. Ties go to the lowest index.
    fn branch_and_bound<T>(
        &mut self,
        mut limit: f64,
        lower_bounds: impl Fn(&SeparatingPlanes) -> Vec4,
        exact: impl Fn(&mut Self, Entry, f64) -> Option<(f64, T)>,
    ) -> Option<T> {
        self.bounds.clear();
        self.bounds.extend(self.planes.iter().map(lower_bounds));
        let likeliest = self.lowest_bound(limit)?;
        let mut best = None;
        let mut best_id = TriangleId::default();
        if let Some((value, found)) = exact(self, likeliest, limit).filter(|(value, _)| *value < limit) {
            best = Some(found);
            best_id = likeliest.id;
            limit = value;
        }
        for pack in 0..self.planes.len() {
            for lane in may_be_within(self.bounds[pack], limit).iter() {
                let entry = self.entry(pack, lane);
                if entry.id != likeliest.id
                    && let Some((value, found)) = exact(self, entry, limit)
                    && (value, entry.id) < (limit, best_id)
                {
                    best = Some(found);
                    best_id = entry.id;
                    limit = value;
                }
            }
        }
        best
    }

    /// The triangle that has the lowest of `bounds`, unless all are over `limit`.
    #[inline]
    fn lowest_bound(&self, limit: f64) -> Option<Entry> {
        let lowest = self.bounds.iter().copied().fold(Vec4::INFINITY, Vec4::min);
        let lane = may_be_within(lowest, limit.min(lowest.min_element().into())).iter().next()?;
        let pack = self.bounds.iter().position(|bounds| bounds.as_ref()[lane] == lowest.as_ref()[lane])?;
        Some(self.entry(pack, lane))
    }

    /// Measures a triangle exactly, and replaces its plane with the one that is best at `position`.
    ///
    /// The next queries are close by, so the new plane rules the triangle out of most of them.
    #[inline]
    fn measure(&mut self, world: &WorldView, entry: Entry, position: DVec3) -> PreciseContact {
        let triangle = world.triangle(entry.id);
        let contact = PreciseContact::between(entry.id, &triangle, position, self.region.axis);
        let normal = contact.nearest.normal;
        let gap = gap_along(triangle.corners, normal, self.origin, self.region.axis) as f32;
        let rounding = ROUNDING * (self.region.reach as f32 + gap.abs());
        self.planes[entry.pack as usize].replace(entry.lane.into(), normal.as_vec3(), gap - rounding);
        contact
    }

    /// How far the body is from where the gaps are measured.
    #[inline]
    fn shift(&self, position: DVec3) -> Vec3x4 {
        Vec3x4::splat((position - self.origin).as_vec3())
    }
}

/// The lanes whose lower bound is not over `limit`. Rounding the limit loses none, since the bounds are `f32` too.
#[inline]
fn may_be_within(lower_bounds: Vec4, limit: f64) -> Lanes {
    Lanes::at_most(lower_bounds, Vec4::splat((limit as f32).min(f32::MAX)))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{clutter, every_tree, fast_tree, point, room, seeded};

    fn id(index: u32) -> TriangleId {
        TriangleId { index, ..TriangleId::default() }
    }

    fn index_and_distance(contact: PreciseContact) -> (u32, f64) {
        (contact.id.index, contact.nearest.distance)
    }

    #[test]
    fn gather_gives_up_its_spare_reach_only_in_a_dense_mesh() {
        let center = glam::dvec3(1.5, 1.5, 0.0);
        for (cells, expected_reach) in [(2, 1.75), (32, 0.75)] {
            let tree = fast_tree(&room(2.0, cells));
            let world = WorldView::from(&tree);
            let region = GatherRegion { center, axis: DVec3::ZERO, reach: 1.75, band: f64::INFINITY, spare_reach: 1.0 };
            let mut cache = TriangleCache::default();
            assert_eq!(cache.gather(&world, region, &mut ()), cells == 32);
            assert_eq!(cache.region.reach, expected_reach);
            let is_in_reach = |index| {
                PreciseContact::measure(&world, id(index), center, DVec3::ZERO).nearest.distance < expected_reach
            };
            let expected: Vec<u32> = (0..tree.triangles().len() as u32).filter(|index| is_in_reach(*index)).collect();
            assert_eq!(
                cache.within(&world, center, expected_reach).map(|contact| contact.id.index).collect::<Vec<_>>(),
                expected
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn whatever_a_gather_claims_to_cover_agrees_with_brute_force(
            loose in clutter(),
            bodies in proptest::collection::vec((point(3.0), prop_oneof![Just(Vec3::ZERO), point(1.0)], point(0.1), 0.1..1.5), 40),
        ) {
            let level = [loose, room(2.0, 6)].concat();
            for tree in every_tree(&level) {
                let world = WorldView::from(&tree);
                for &(center, axis, shift, reach) in &bodies {
                    let (center, axis) = (center.as_dvec3(), axis.as_dvec3());
                    let at = center + shift.as_dvec3();
                    let all = tree.solid_triangles().map(|(index, _)| PreciseContact::measure(&world, id(index as u32), at, axis));
                    let expected: Vec<_> = all.map(index_and_distance).filter(|(_, distance)| *distance < reach).collect();
                    let nearest = expected.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
                    for (band, spare_reach) in [(0.4, 0.0), (f64::INFINITY, 0.0), (f64::INFINITY, 2.0)] {
                        let mut cache = TriangleCache::default();
                        cache.gather(&world, GatherRegion { center, axis, reach: reach + 0.2 + spare_reach, band, spare_reach }, &mut ());
                        // A query elsewhere replaces some of the planes.
                        cache.within(&world, center - shift.as_dvec3(), reach).for_each(drop);
                        prop_assert!(cache.covers_nearest(at, reach), "at {at}, reach {reach}, band {band}");
                        prop_assert_eq!(cache.nearest(&world, at, reach).map(index_and_distance), nearest);
                        if cache.covers(at, reach) {
                            prop_assert_eq!(&cache.within(&world, at, reach).map(index_and_distance).collect::<Vec<_>>(), &expected);
                            let all_covered = tree.solid_triangles().filter(|(index, _)| {
                                PreciseContact::measure(&world, id(*index as u32), center, axis).nearest.distance < cache.region.reach
                            });
                            prop_assert_eq!(all_covered.count(), cache.within(&world, center, cache.region.reach).count());
                        } else {
                            prop_assert!(band.is_finite(), "with no band, {at} is not covered to {reach}");
                        }
                    }
                }
            }
        }
    }
}
