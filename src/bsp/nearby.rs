//! The triangles around a body. This is all that the robust solver asks of the tree.

use glam::{DVec3, Vec3, Vec3A};

use super::observer::Skip;
use super::{Bsp, NodeId, Observer, ROOT, ROUNDING, Stack};
use crate::geom::{Aabb, Facet, Nearest};

/// One triangle near the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub index: u32,
    pub facet: Facet,
}

/// What a cheap test knows of a neighbour: its box and its plane.
#[derive(Clone, Copy, Debug)]
struct Outline {
    /// The box, stretched against the body's axis, so that the body counts as a point.
    min: DVec3,
    max: DVec3,
    /// The plane likewise becomes a slab: its normal, its middle and half its thickness.
    normal: DVec3,
    offset: f64,
    half_thickness: f64,
}

impl Outline {
    fn new(facet: &Facet, axis: DVec3) -> Self {
        let ([a, b, c], normal) = (facet.corners, facet.normal);
        let (min, max) = (a.min(b).min(c) - axis.max(DVec3::ZERO), a.max(b).max(c) - axis.min(DVec3::ZERO));
        let rise = normal.dot(axis) / 2.0;
        Self { min, max, normal, offset: normal.dot(a) - rise, half_thickness: rise.abs() }
    }

    /// False only if the body stays over `reach` from the triangle on the straight way between two places.
    fn may_touch(&self, from: DVec3, to: DVec3, reach: f64) -> bool {
        let (start, end) = (self.normal.dot(from) - self.offset, self.normal.dot(to) - self.offset);
        if start.min(end).max(-start.max(end)) > reach + self.half_thickness {
            return false;
        }
        (self.min - from.max(to)).max(from.min(to) - self.max).max(DVec3::ZERO).length_squared() <= reach * reach
    }
}

/// The triangles that may be within some reach of a segment, in order of index.
///
/// Which of them are kept depends only on the triangles, so it is the same list from any tree.
#[derive(Clone, Debug, Default)]
pub(super) struct Nearby {
    center: DVec3,
    /// From the centre to the segment's other end. Zero for a sphere.
    axis: DVec3,
    reach: f64,
    neighbours: Vec<Neighbour>,
    /// One for each neighbour, kept apart so that a scan of them stays in the cache.
    outlines: Vec<Outline>,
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
        self.outlines.clear();
        for &index in &self.indices {
            let facet = Facet::new(&tree.triangles[index as usize]);
            let outline = Outline::new(&facet, axis);
            // Only a tree from an ATI file holds triangles with no area.
            let is_near = facet.normal != DVec3::ZERO && outline.may_touch(center, center, reach);
            observer.triangle_tested(index, is_near);
            if is_near {
                self.neighbours.push(Neighbour { index, facet });
                self.outlines.push(outline);
            }
        }
    }

    /// Whether the last gather holds everything within `reach` of `point`.
    pub fn covers(&self, point: DVec3, reach: f64) -> bool {
        self.center.distance(point) + reach <= self.reach
    }

    /// At least the triangles that the segment comes within `reach` of, as it moves between two places.
    pub fn along(&self, from: DVec3, to: DVec3, reach: f64) -> impl Iterator<Item = &Neighbour> {
        let pairs = self.outlines.iter().zip(&self.neighbours);
        pairs.filter(move |(outline, _)| outline.may_touch(from, to, reach)).map(|(_, neighbour)| neighbour)
    }

    /// Exactly the triangles that are closer than `reach` to the segment at `point`, each with its nearest point.
    pub fn within(&self, point: DVec3, reach: f64) -> impl Iterator<Item = (&Neighbour, Nearest)> {
        (self.along(point, point, reach))
            .map(move |neighbour| (neighbour, neighbour.facet.nearest_to_segment(point, self.axis)))
            .filter(move |(_, nearest)| nearest.distance < reach)
    }

    /// The nearest of those, and of equal ones the first. Each that is found narrows the search.
    pub fn nearest(&self, point: DVec3, mut reach: f64) -> Option<(&Neighbour, Nearest)> {
        let mut found = None;
        for (outline, neighbour) in self.outlines.iter().zip(&self.neighbours) {
            if outline.may_touch(point, point, reach.max(0.0)) {
                let nearest = neighbour.facet.nearest_to_segment(point, self.axis);
                if nearest.distance < reach {
                    (found, reach) = (Some((neighbour, nearest)), nearest.distance);
                }
            }
        }
        found
    }
}

impl Bsp {
    /// Adds at least the triangles within `reach` of the segment, some of them more than once.
    fn collect_near(&self, center: Vec3, axis: Vec3, reach: f32, found: &mut Vec<u32>, observer: &mut impl Observer) {
        let core = Aabb::around([center, center + axis]);
        let reach = reach + ROUNDING * (reach + core.magnitude());
        let (low, high) = (Vec3A::from(core.min), Vec3A::from(core.max));
        let is_in_reach =
            |min: Vec3A, max: Vec3A| (min - high).max(low - max).max(Vec3A::ZERO).length_squared() <= reach * reach;
        let mut stack: Stack<NodeId> = Stack::new();
        stack.push(ROOT);
        while let Some(id) = stack.pop() {
            let node = &self.nodes[id as usize];
            if !is_in_reach(node.bounds.min.into(), node.bounds.max.into()) {
                observer.node_skipped(id, Skip::OutOfBounds);
                continue;
            }
            observer.node_visited(id);
            for &index in &self.references[node.slots()] {
                let [a, b, c] = self.triangles[index as usize].corners.map(Vec3A::from);
                if is_in_reach(a.min(b).min(c), a.max(b).max(c)) {
                    found.push(index);
                }
            }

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
