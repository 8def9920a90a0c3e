//! The search for the triangles around a body.

use glam::{Vec3A, Vec4};

use super::nearby::{Fence, Region};
use super::observer::Skip;
use super::{Bsp, Node, NodeId, Observer, ROOT, Stack};
use crate::geom::{Aabb, Core, Lanes, ROUNDING};

/// A search under way.
struct Search<'a> {
    core: Core,
    /// The corners of the core's box.
    low: Vec3A,
    high: Vec3A,
    /// It shrinks to `closest + band`.
    reach: f32,
    band: f32,
    closest: f32,
    fences: &'a mut Vec<Fence>,
}

impl Search<'_> {
    #[inline]
    fn squared_gap(&self, bounds: &Aabb) -> f32 {
        let apart = (Vec3A::from(bounds.min) - self.high).max(self.low - Vec3A::from(bounds.max)).max(Vec3A::ZERO);
        apart.length_squared()
    }

    fn take_from(&mut self, tree: &Bsp, node: &Node, observer: &mut impl Observer) {
        for (pack, indices) in tree.packs_of(node) {
            let lanes = pack.may_reach(&self.core, self.reach) & Lanes::first(indices.len());
            indices.iter().enumerate().for_each(|(lane, &index)| observer.triangle_tested(index, lanes.has(lane)));
            if !lanes.any() {
                continue;
            }
            let gaps = pack.gaps(&self.core);
            for lane in (lanes & !Lanes::under(Vec4::splat(self.reach), gaps.least)).iter() {
                if tree.has_area(indices[lane]) {
                    // A move within the reach is rounded too.
                    let gap = gaps.least.as_ref()[lane] - ROUNDING * self.reach;
                    self.fences.push(Fence { index: indices[lane], normal: gaps.normal.lane(lane), gap });
                    self.closest = self.closest.min(gaps.most.as_ref()[lane]);
                }
            }
            self.reach = self.reach.min(self.closest + self.band);
        }
    }
}

impl Bsp {
    /// Fills `fences` with at least the triangles in `region`, some of them more than once.
    /// Returns a distance within which there is a triangle, or infinity.
    pub(super) fn gather(&self, region: Region, fences: &mut Vec<Fence>, observer: &mut impl Observer) -> f64 {
        let (from, axis) = (region.center.as_vec3(), region.axis.as_vec3());
        let (middle, half_axis, bounds) = (from + axis / 2.0, axis / 2.0, Aabb::around([from, from + axis]));
        let slack = ROUNDING * (region.reach as f32 + bounds.magnitude());
        fences.clear();
        let mut search = Search {
            core: Core::new(from, axis),
            low: bounds.min.into(),
            high: bounds.max.into(),
            reach: region.reach as f32 + slack,
            band: region.band as f32 + 2.0 * slack,
            closest: f32::INFINITY,
            fences,
        };

        let full_reach = search.reach;
        let why = |gap: f32, if_too_far: Skip| if gap <= full_reach { Skip::PastNearest } else { if_too_far };

        let mut far_sides: Stack<NodeId> = Stack::new();
        far_sides.push(ROOT);
        while let Some(start) = far_sides.pop() {
            // Down the near sides first, since what they hold narrows the search. Boxes seldom end
            // that way, so they are only tested where it starts and where there are triangles.
            let mut next = Some(start);
            while let Some(id) = next {
                let node = &self.nodes[id as usize];
                let holds_some = !node.references.is_empty();
                let squared_gap = if holds_some || id == start { search.squared_gap(&node.bounds) } else { 0.0 };
                if squared_gap > search.reach * search.reach {
                    observer.node_skipped(id, why(squared_gap.sqrt(), Skip::OutOfBounds));
                    break;
                }
                observer.node_visited(id);
                if holds_some {
                    search.take_from(self, node, observer);
                }
                let height = node.plane.distance(middle);
                let (near, far) = node.sides(height >= 0.0);
                let beyond = height.abs() - node.plane.normal.dot(half_axis).abs() - node.thickness;
                match far {
                    Some(far) if beyond <= search.reach => far_sides.push(far),
                    Some(far) => observer.node_skipped(far, why(beyond, Skip::OtherSide)),
                    None => {}
                }
                next = near;
            }
        }
        search.fences.retain(|fence| fence.gap <= search.reach);
        (search.closest + slack).into()
    }
}
