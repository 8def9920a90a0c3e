//! The search for the triangles around a body, and what is kept of them.

use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::observer::SkipReason;
use super::{Bsp, Node, ROOT, SearchObserver, Stack};
use crate::geom::{Aabb, DistanceBounds, Lanes, Pack, PackedAxis, ROUNDING, Vec3x4};

/// A gather that has found more packs than this is crowded.
const CROWDED_PACKS: usize = 32;

/// How many triangles a gather remembers having tested.
const MAILBOXES: usize = 128;

/// What a gather searches: the space around the segment from `center` to `center + axis`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GatherRegion {
    pub center: DVec3,
    /// Zero for a sphere.
    pub axis: DVec3,
    /// How far from the segment a triangle may be.
    pub reach: f64,
    /// The gather may leave out triangles that are over this much further away than the nearest one. A body
    /// that is deep in a dense mesh has thousands of triangles in reach, and its push needs only the nearest.
    pub band: f64,
    /// How much of `reach` is only for later moves. The gather gives that up in a dense mesh.
    pub spare_reach: f64,
}

/// What a gather has found out, besides its triangles.
pub(crate) struct Gathered {
    /// No triangle within this distance of the segment was left out.
    pub reach: f64,
    /// An upper bound on the distance to the nearest triangle, or infinity if none was found.
    pub nearest_bound: f64,
    /// Whether the mesh was so dense that the spare reach was given up.
    pub is_crowded: bool,
}

/// The state of one gather.
struct Search<'a> {
    axis: PackedAxis,
    /// Starts as the region's reach. It shrinks to `nearest_bound + band` as triangles are found, and to
    /// `needed_reach` once the gather is crowded.
    reach: f32,
    /// The reach without what is spare.
    needed_reach: f32,
    band: f32,
    /// An upper bound on the distance to the nearest triangle so far.
    nearest_bound: f32,
    /// A triangle that was cut is in several leaves. This small hash table of the latest triangles to be
    /// tested catches most of those repeats.
    mailboxes: [u32; MAILBOXES],
    found: &'a mut Vec<GatheredPack>,
}

impl Search<'_> {
    #[inline]
    fn is_first_test_of(&mut self, index: u32) -> bool {
        std::mem::replace(&mut self.mailboxes[index as usize % MAILBOXES], index) != index
    }

    /// Adds a separating plane for each of the node's own triangles that may be in reach.
    fn collect_triangles(&mut self, tree: &Bsp, node: &Node, observer: &mut impl SearchObserver) {
        for (pack, indices) in tree.packs_of(node) {
            let lanes = pack.may_reach(&self.axis, self.reach) & Lanes::first(indices.len());
            for (lane, &index) in indices.iter().enumerate() {
                observer.triangle_tested(index, lanes.has(lane));
            }
            if !lanes.any() {
                continue;
            }
            let indices = std::array::from_fn(|lane| indices[lane.min(indices.len() - 1)]);
            let lanes = lanes & Lanes::matching(indices, |index| self.is_first_test_of(index) && tree.has_area(index));
            if lanes.any() {
                self.add_planes(pack, indices, lanes);
            }
        }
    }

    #[inline]
    fn add_planes(&mut self, pack: &Pack, indices: [u32; 4], lanes: Lanes) {
        let DistanceBounds { normal, lower, upper } = pack.distance_bounds(&self.axis);
        // Allow for the rounding in `gaps_after`, whose shift is no longer than the reach.
        let gap = lanes.select(lower - ROUNDING * self.reach, Vec4::INFINITY);
        let mut planes = SeparatingPlanes { normal, gap };
        planes.retain_within(self.reach);
        if !planes.occupied().any() {
            return;
        }
        self.found.push(GatheredPack { indices, planes });
        self.nearest_bound = self.nearest_bound.min(lanes.select(upper, Vec4::INFINITY).min_element());
        self.reach = self.reach.min(self.nearest_bound + self.band);
        if self.is_crowded() {
            self.reach = self.reach.min(self.needed_reach);
        }
    }

    fn is_crowded(&self) -> bool {
        self.found.len() > CROWDED_PACKS
    }
}

impl Bsp {
    /// Fills `found` with a separating plane for every triangle in `region`. Triangles outside the
    /// region may be included too, and a triangle may appear more than once.
    pub(crate) fn gather(
        &self,
        region: GatherRegion,
        found: &mut Vec<GatheredPack>,
        observer: &mut impl SearchObserver,
    ) -> Gathered {
        let from = region.center.as_vec3();
        let axis = region.axis.as_vec3();
        let half_axis = axis / 2.0;
        let middle = from + half_axis;
        let bounds = Aabb::around([from, from + axis]);
        let slack = ROUNDING * (region.reach as f32 + bounds.magnitude());
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        found.clear();
        let mut search = Search {
            axis: PackedAxis::new(from, axis),
            reach: region.reach as f32 + slack,
            needed_reach: (region.reach - region.spare_reach) as f32 + slack,
            band: region.band as f32 + 2.0 * slack,
            nearest_bound: f32::INFINITY,
            mailboxes: [u32::MAX; MAILBOXES],
            found,
        };

        let full_reach = search.reach;
        let skip_reason =
            |gap: f32, if_too_far: SkipReason| if gap <= full_reach { SkipReason::PastNearest } else { if_too_far };

        let mut far_sides = Stack::of(ROOT);
        while let Some(start) = far_sides.pop() {
            // Descend through the near children first, since their triangles shrink the reach. A bounds
            // test seldom ends such a descent, so only its first node and nodes with triangles get one.
            let mut next = Some(start);
            while let Some(id) = next {
                let node = &self.nodes[id as usize];
                let has_triangles = !node.references.is_empty();
                let squared_gap = if has_triangles || id == start { node.bounds.squared_gap_to(min, max) } else { 0.0 };
                if squared_gap > search.reach * search.reach {
                    observer.node_skipped(id, skip_reason(squared_gap.sqrt(), SkipReason::OutOfBounds));
                    break;
                }
                observer.node_visited(id);
                if has_triangles {
                    search.collect_triangles(self, node, observer);
                }
                let height = node.plane.distance(middle);
                let (near, far) = node.near_and_far(height >= 0.0);
                let gap_to_far_side = height.abs() - node.plane.normal.dot(half_axis).abs() - node.thickness;
                if let Some(far) = far {
                    let is_in_reach = gap_to_far_side <= search.reach;
                    far_sides.push_if(is_in_reach, far);
                    if !is_in_reach {
                        observer.node_skipped(far, skip_reason(gap_to_far_side, SkipReason::OtherSide));
                    }
                }
                next = near;
            }
        }
        let is_crowded = search.is_crowded();
        if search.reach < full_reach {
            search.found.retain_mut(|GatheredPack { planes, .. }| {
                planes.retain_within(search.reach);
                planes.occupied().any()
            });
        }
        let nearest_bound = f64::from(search.nearest_bound + slack);
        let reach = if is_crowded { region.reach - region.spare_reach } else { region.reach };
        Gathered { reach: reach.min(nearest_bound + region.band), nearest_bound, is_crowded }
    }
}

/// Up to four triangles that a gather has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GatheredPack {
    pub indices: [u32; 4],
    pub planes: SeparatingPlanes,
}

/// For each of four triangles, a plane between the triangle and a body's axis.
///
/// The body cannot reach a triangle without reaching its plane, and one dot product tests all four planes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeparatingPlanes {
    /// Points from the triangle towards the axis.
    pub normal: Vec3x4,
    /// The distance from the plane to the axis. Infinite in a lane that holds no triangle.
    pub gap: Vec4,
}

impl SeparatingPlanes {
    pub const EMPTY: Self = Self { normal: Vec3x4::ZERO, gap: Vec4::INFINITY };

    /// Lower bounds on the distances to the triangles, once the axis has moved by `shift`.
    #[inline]
    pub fn gaps_after(&self, shift: Vec3x4) -> Vec4 {
        self.gap + self.normal.dot(shift)
    }

    #[inline]
    pub fn occupied(&self) -> Lanes {
        Lanes::less_than(self.gap, Vec4::INFINITY)
    }

    /// Empties each lane whose gap is over `reach`.
    #[inline]
    pub fn retain_within(&mut self, reach: f32) {
        self.gap = Vec4::select(self.gap.cmpgt(Vec4::splat(reach)), Vec4::INFINITY, self.gap);
    }

    #[inline]
    pub fn replace(&mut self, lane: usize, normal: Vec3, gap: f32) {
        self.normal.set_lane(lane, normal);
        self.gap.as_mut()[lane] = gap;
    }
}
