//! `pushSphere` of ATI's 2006 SDK, with its faults: it is here to be compared with.

use glam::Vec3;

use super::observer::Skip;
use super::{Bsp, Contact, NodeId, Observer, ROOT, Stack};
use crate::geom::{Feature, Plane, Triangle};

impl Bsp {
    /// Walks the tree once and pushes at each piece in turn, so the result depends on the tree.
    pub(crate) fn push_sphere_classic(
        &self,
        mut center: Vec3,
        radius: f32,
        contacts: &mut Vec<Contact>,
        observer: &mut impl Observer,
    ) -> Vec3 {
        let mut stack: Stack<NodeId> = Stack::new();
        stack.push(ROOT);
        while let Some(id) = stack.pop() {
            observer.node_visited(id);
            let node = &self.nodes[id as usize];
            // The original chooses the subtrees by the distance from before this node's push.
            let height = node.plane.distance(center);
            for slot in node.slots() {
                let index = self.references[slot];
                let plane = if self.pieces.is_empty() { self.piece(slot).plane() } else { node.plane };
                let touch = touch(self.piece(slot), &plane, center, radius);
                observer.triangle_tested(index, touch.is_some());
                if let Some((point, normal, feature)) = touch {
                    let contact = Contact { point, normal, triangle: index as usize, feature };
                    let depth = radius - normal.dot(center - point);
                    center += normal * depth;
                    observer.pass(&contact, depth.into(), center.as_dvec3());
                    contacts.push(contact);
                }
            }
            for (child, reached) in [(node.back, height < radius), (node.front, height > -radius)] {
                match child {
                    Some(child) if reached => stack.push(child.get()),
                    Some(child) => observer.node_skipped(child.get(), Skip::OtherSide),
                    None => {}
                }
            }
        }
        center
    }
}

/// The point that pushes, and which way. A face always pushes to its front, and corners never push.
fn touch(piece: &Triangle, plane: &Plane, center: Vec3, radius: f32) -> Option<(Vec3, Vec3, Feature)> {
    let height = plane.distance(center);
    if height.abs() >= radius {
        return None;
    }
    if piece.is_above(center) {
        return Some((center - plane.normal * height, plane.normal, Feature::Face));
    }
    let [a, b, c] = piece.corners;
    [(a, b), (b, c), (c, a)].into_iter().find_map(|(start, end)| {
        let t = (center - start).dot(end - start) / start.distance_squared(end);
        let point = start.lerp(end, t);
        let overlaps = t > 0.0 && t < 1.0 && point.distance(center) < radius;
        overlaps.then(|| (point, (center - point).normalize_or(plane.normal), Feature::Edge))
    })
}
