//! The triangles around a body, gathered from the tree once and then queried many times.

use glam::{DVec3, Vec3, Vec4};

use super::measurements::{Measurement, Measurements};
use super::{PreciseContact, SolverObserver};
use crate::bsp::{GatherRegion, Gathered, GatheredPack, SeparatingPlanes};
use crate::geom::{Aabb, JoinedLanes, Lanes, Nearest, PreciseTriangle, ROUNDING, Vec3x4};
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
    triangles: Vec<TriangleId>,
    /// A lane for each of `triangles`, in their order.
    planes: Vec<SeparatingPlanes>,
    measurements: Measurements,
    /// Buffers for the gathers and the queries.
    gathered: Vec<GatheredPack>,
    candidates: Vec<Candidate>,
}

/// A collider, its tree's id and its pose.
type Source = (ColliderId, u64, Transform);

fn source_of(placed: Placed) -> Source {
    (placed.id, placed.tree.id(), placed.transform)
}

/// A triangle that its plane has not ruled out of a query.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    /// Its place in `triangles`.
    slot: u32,
    lower_bound: f32,
}

/// A body's move in a straight line, for [`TriangleCache::first_touch`].
pub(super) struct Sweep {
    pub from: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// A triangle is touched when the body's axis comes this near to it.
    pub reach: f64,
    /// A triangle that stays further than `passing_gap` from the axis, over the first `passing_length` of the line, is passed.
    pub passing_gap: f64,
    pub passing_length: f64,
}

impl TriangleCache {
    /// Returns whether the gather was [crowded](Gathered::is_crowded).
    pub fn gather(&mut self, world: &WorldView, region: GatherRegion, observer: &mut impl SolverObserver) -> bool {
        self.triangles.clear();
        self.planes.clear();
        self.posed.clear();
        let mut gathered = Gathered { reach: region.reach, nearest_bound: f64::INFINITY, is_crowded: false };
        if let Some(tree) = world.base() {
            gathered = tree.gather(region, &mut self.gathered, observer);
            self.keep_gathered(ColliderId::default(), |normal, gap| (normal, gap));
        }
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
        self.measurements.reset(self.origin, region.axis);
        observer.gathered(self.triangles.iter().map(|id| id.index));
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
        let gathered = tree.gather(local, &mut self.gathered, &mut ());
        let rotation = transform.rotation.as_mat3();
        self.keep_gathered(id, |normal, gap| (rotation * normal, gap - slack as f32));
        self.posed.push(source_of(placed));
        gathered
    }

    /// Adds what a tree's gather has found. About half of its lanes are empty, and closing them up halves every query.
    #[inline]
    fn keep_gathered(&mut self, collider: ColliderId, to_world: impl Fn(Vec3, f32) -> (Vec3, f32)) {
        for GatheredPack { indices, planes } in &self.gathered {
            for lane in planes.occupied().iter() {
                let slot = self.triangles.len();
                if slot.is_multiple_of(4) {
                    self.planes.push(SeparatingPlanes::EMPTY);
                }
                let (normal, gap) = to_world(planes.normal.lane(lane), planes.gap.as_ref()[lane]);
                self.planes[slot / 4].replace(slot % 4, normal, gap);
                self.triangles.push(TriangleId { collider, index: indices[lane] });
            }
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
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

    /// Whether the cache holds every triangle within `reach` of `point`, and all of them are the base's.
    pub fn covers_ball_in_base(&self, point: DVec3, reach: f64) -> bool {
        let GatherRegion { center, axis, .. } = self.region;
        let along_axis = ((point - center).dot(axis) / (axis.length_squared() + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.posed.is_empty() && self.covers(point - axis * along_axis, reach)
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
            may_be_within(gaps, reach).iter().map(move |lane| self.triangles[4 * pack + lane])
        })
    }

    /// Exactly the triangles that are closer than `reach` to the body's axis at `position`, in order of index.
    pub fn within(&mut self, world: &WorldView, position: DVec3, reach: f64) -> impl Iterator<Item = PreciseContact> {
        let shift = self.shift(position);
        self.select_candidates(reach, |planes| planes.gaps_after(shift));
        let id = |candidate: &Candidate| self.triangles[candidate.slot as usize];
        self.candidates.sort_unstable_by_key(id);
        self.candidates.dedup_by_key(|candidate| id(candidate));
        let contacts =
            (0..self.candidates.len()).map(move |i| self.measure_slot(world, self.candidates[i].slot, position));
        contacts.filter(move |contact| contact.nearest.distance < reach)
    }

    /// The nearest triangle that is closer than `reach`. Of equally near ones, the lowest index wins.
    pub fn nearest(&mut self, world: &WorldView, position: DVec3, reach: f64) -> Option<PreciseContact> {
        let shift = self.shift(position);
        self.select_candidates(reach, |planes| {
            let gaps = planes.gaps_after(shift);
            // A capsule that pierces a triangle is at a negative distance, which the plane cannot bound.
            Vec4::select(gaps.cmpgt(Vec4::ZERO), gaps, Vec4::NEG_INFINITY)
        });
        let (_, id) = self.branch_and_bound(reach, |cache, slot, limit| {
            let is_beyond = cache.measurements.is_known_beyond(cache.triangles[slot as usize], position, limit);
            (!is_beyond).then(|| cache.measure_slot(world, slot, position).nearest.distance)
        })?;
        Some(self.measure(world, id, position))
    }

    /// Where the body's axis is nearest to a triangle between `from` and `to`, if that is closer than `reach`.
    /// Neither end may be so close.
    pub fn deepest_between(&mut self, world: &WorldView, from: DVec3, to: DVec3, reach: f64) -> Option<DVec3> {
        let (start, end) = (self.shift(from), self.shift(to));
        self.select_candidates(reach, |planes| planes.gaps_after(start).min(planes.gaps_after(end)));
        let (_, id) = self.branch_and_bound(reach, |cache, slot, _| {
            let (_, distance) = cache.closest_approach(world, cache.triangles[slot as usize], from, to, reach)?;
            Some(distance)
        })?;
        self.closest_approach(world, id, from, to, reach).map(|(position, _)| position)
    }

    /// The body's position and distance where it passes a triangle, unless it stays beyond `reach`.
    fn closest_approach(
        &mut self,
        world: &WorldView,
        id: TriangleId,
        from: DVec3,
        to: DVec3,
        reach: f64,
    ) -> Option<(DVec3, f64)> {
        let delta = to - from;
        let Measurement { triangle, nearest: at_end, .. } = self.measurements.measure(world, id, to);
        // The distance is convex along the line, so it stays over its tangent at either end.
        let leaving = at_end.normal.dot(delta);
        if leaving <= 0.0 || at_end.distance - leaving >= reach {
            return None;
        }
        let at_start = triangle.nearest_to_segment(from, self.region.axis);
        let nearing = -at_start.normal.dot(delta);
        if nearing <= 0.0 || at_start.distance - nearing >= reach {
            return None;
        }
        // Beside an edge or a corner the squared distance is a parabola. Its slope is linear, so
        // the slopes at the two ends give the place of closest approach.
        let (start_slope, end_slope) = (at_start.distance * nearing, at_end.distance * leaving);
        let closest = from + delta * (start_slope / (start_slope + end_slope));
        Some((closest, triangle.nearest_to_segment(closest, self.region.axis).distance))
    }

    /// The shortest distance under `limit` that the body travels before it touches a triangle.
    ///
    /// `distance_to_touch` gives that distance for one triangle, from its contact at the start. It may give up beyond
    /// its last argument.
    pub fn first_touch(
        &mut self,
        world: &WorldView,
        sweep: &Sweep,
        limit: f64,
        distance_to_touch: impl Fn(&PreciseTriangle, Nearest, f64) -> Option<f64>,
    ) -> Option<f64> {
        let shift = self.shift(sweep.from);
        let backwards = Vec3x4::splat(-sweep.direction.as_vec3());
        self.select_candidates(limit, |planes| {
            let gaps = planes.gaps_after(shift);
            let closing_rates = planes.normal.dot(backwards).max(Vec4::ZERO) + ROUNDING;
            let is_passed =
                (gaps - closing_rates * sweep.passing_length as f32).cmpgt(Vec4::splat(sweep.passing_gap as f32));
            Vec4::select(is_passed, Vec4::INFINITY, (gaps - sweep.reach as f32).max(Vec4::ZERO) / closing_rates)
        });
        let first = self.branch_and_bound(limit, |cache, slot, limit| {
            let measured = cache.measurements.measure(world, cache.triangles[slot as usize], sweep.from);
            distance_to_touch(&measured.triangle, measured.nearest, limit)
        });
        first.map(|(distance, _)| distance)
    }

    /// Measures a triangle exactly. It need not be one that the last gather found.
    #[inline]
    pub fn measure(&mut self, world: &WorldView, id: TriangleId, position: DVec3) -> PreciseContact {
        self.measurements.measure(world, id, position).contact()
    }

    /// Also replaces the triangle's plane with the one that is best at `position`. The next queries are close by,
    /// so the new plane rules the triangle out of most of them.
    #[inline]
    fn measure_slot(&mut self, world: &WorldView, slot: u32, position: DVec3) -> PreciseContact {
        let slot = slot as usize;
        let measured = self.measurements.measure(world, self.triangles[slot], position);
        let gap = measured.gap as f32;
        let rounding = ROUNDING * (self.region.reach as f32 + gap.abs());
        self.planes[slot / 4].replace(slot % 4, measured.nearest.normal.as_vec3(), gap - rounding);
        measured.contact()
    }

    /// Fills `candidates` with the triangles whose lower bound is not over `limit`.
    #[inline]
    fn select_candidates(&mut self, limit: f64, lower_bounds: impl Fn(&SeparatingPlanes) -> Vec4) {
        self.candidates.clear();
        for (group, packs) in self.planes.chunks(JoinedLanes::MAX_MASKS).enumerate() {
            let lanes: JoinedLanes = packs.iter().map(|planes| may_be_within(lower_bounds(planes), limit)).collect();
            for (pack, lane) in lanes {
                let slot = (4 * (JoinedLanes::MAX_MASKS * group + pack) + lane) as u32;
                self.candidates.push(Candidate { slot, lower_bound: lower_bounds(&packs[pack]).as_ref()[lane] });
            }
        }
    }

    /// The candidate with the least exact value under `limit`, and that value. Ties go to the lowest index.
    ///
    /// The candidate with the lowest bound is measured first, since its value mostly rules out all the others.
    #[inline]
    fn branch_and_bound(
        &mut self,
        limit: f64,
        exact: impl Fn(&mut Self, u32, f64) -> Option<f64>,
    ) -> Option<(f64, TriangleId)> {
        let lower_bound = |i: usize| self.candidates[i].lower_bound;
        let likeliest =
            (0..self.candidates.len()).reduce(|a, b| if lower_bound(b) < lower_bound(a) { b } else { a })?;
        self.candidates.swap(0, likeliest);
        let mut best = (limit, TriangleId::default());
        for i in 0..self.candidates.len() {
            let Candidate { slot, lower_bound } = self.candidates[i];
            let id = self.triangles[slot as usize];
            if lower_bound <= best.0 as f32
                && let Some(value) = exact(self, slot, best.0)
                && (value, id) < best
            {
                best = (value, id);
            }
        }
        (best.0 < limit).then_some(best)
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
