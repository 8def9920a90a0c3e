//! The triangles around a body. This is all that the robust solver asks of the tree.

use glam::{DVec3, Vec3};

use super::observer::Skip;
use super::{Bsp, NodeId, Observer, ROOT, ROUNDING, Stack};
use crate::geom::{Aabb, Facet, Nearest};

/// One triangle near the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub index: u32,
    pub facet: Facet,
    /// From the centre of the gather.
    distance: f64,
}

/// Exactly the triangles within some reach of a segment, in order of index: the same list from any tree.
#[derive(Clone, Debug, Default)]
pub(super) struct Nearby {
    center: DVec3,
    /// From the centre to the segment's other end. Zero for a sphere.
    axis: DVec3,
    reach: f64,
    neighbours: Vec<Neighbour>,
    indices: Vec<u32>,
}

impl Nearby {
    pub fn gather(&mut self, tree: &Bsp, center: DVec3, axis: DVec3, reach: f64, observer: &mut impl Observer) {
        (self.center, self.axis, self.reach) = (center, axis, reach);
        self.indices.clear();
        tree.collect_near(center.as_vec3(), axis.as_vec3(), reach as f32, &mut self.indices, observer);
        self.indices.sort_unstable();
        self.indices.dedup();
        self.neighbours.clear();
        for &index in &self.indices {
            let facet = Facet::new(&tree.triangles[index as usize]);
            // Only a tree from an ATI file holds triangles with no area.
            let distance = if facet.normal == DVec3::ZERO {
                f64::INFINITY
            } else {
                facet.nearest_to_segment(center, axis).distance.max(0.0)
            };
            observer.triangle_tested(index, distance <= reach);
            if distance <= reach {
                self.neighbours.push(Neighbour { index, facet, distance });
            }
        }
    }

    /// Whether the last gather holds everything within `reach` of `point`.
    pub fn covers(&self, point: DVec3, reach: f64) -> bool {
        self.center.distance(point) + reach <= self.reach
    }

    /// At least the triangles that come closer than `reach` to the segment, once it is moved to `point`.
    pub fn candidates(&self, point: DVec3, reach: f64) -> impl Iterator<Item = &Neighbour> {
        let furthest = reach + self.center.distance(point);
        self.neighbours.iter().filter(move |neighbour| neighbour.distance <= furthest)
    }

    /// Exactly those, each with its nearest point.
    pub fn within(&self, point: DVec3, reach: f64) -> impl Iterator<Item = (&Neighbour, Nearest)> {
        (self.candidates(point, reach))
            .map(move |neighbour| (neighbour, neighbour.facet.nearest_to_segment(point, self.axis)))
            .filter(move |(_, nearest)| nearest.distance < reach)
    }
}

impl Bsp {
    /// Adds at least the triangles within `reach` of the segment, some of them more than once.
    fn collect_near(&self, center: Vec3, axis: Vec3, reach: f32, found: &mut Vec<u32>, observer: &mut impl Observer) {
        let core = Aabb::around([center, center + axis]);
        let reach = reach + ROUNDING * (reach + core.magnitude());
        let mut stack: Stack<NodeId> = Stack::new();
        stack.push(ROOT);
        while let Some(id) = stack.pop() {
            let node = &self.nodes[id as usize];
            if !node.bounds.is_within(reach, core) {
                observer.node_skipped(id, Skip::OutOfBounds);
                continue;
            }
            observer.node_visited(id);
            let is_near = |index: &&u32| self.triangles[**index as usize].bounds().is_within(reach, core);
            found.extend(self.references[node.slots()].iter().filter(is_near));

            let (height, rise) = (node.plane.distance(center), node.plane.normal.dot(axis));
            for (child, height) in [(node.back, -height - rise.min(0.0)), (node.front, height + rise.max(0.0))] {
                match child {
                    Some(child) if height + node.thickness + reach >= 0.0 => stack.push(child.get()),
                    Some(child) => observer.node_skipped(child.get(), Skip::OtherSide),
                    None => {}
                }
            }
        }
    }
}
