//! Trees of some of a tree's triangles, which keep their numbers. A level's movers and what stands still are such parts.

use std::sync::Arc;

use super::{Bsp, BuildOptions, Node};

impl Bsp {
    /// A new tree of the triangles with these indices, which are in order.
    pub(crate) fn part(&self, indices: &[u32]) -> Self {
        let triangles = indices.iter().map(|index| self.triangles[*index as usize]);
        let mut part = Self::build(triangles, BuildOptions::default()).expect("a part is smaller than its whole");
        part.references.iter_mut().for_each(|local| *local = indices[*local as usize]);
        Self { triangles: Arc::clone(&self.triangles), ..part }
    }

    /// This tree, with the same planes, but without the triangles for whose index `is_left_out` is true.
    pub(crate) fn without(&self, is_left_out: impl Fn(u32) -> bool) -> Self {
        let mut rest = Self::unbuilt(Arc::clone(&self.triangles), self.options);
        rest.has_zero_area_triangles = self.has_zero_area_triangles;
        for node in &self.nodes {
            let first = rest.references.len() as u32;
            for slot in node.slots().filter(|slot| !is_left_out(self.references[*slot])) {
                rest.references.push(self.references[slot]);
                rest.pieces.extend(self.pieces.get(slot));
            }
            rest.nodes.push(Node { references: first..rest.references.len() as u32, ..node.clone() });
        }
        rest.finish();
        rest
    }
}
