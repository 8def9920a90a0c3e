//! Where the diagram puts each node. Only unfolded nodes are placed, so the tree's size costs nothing.

use std::collections::HashMap;

use egui::{Rect, Vec2, vec2};

use crate::bsp::NodeId;
use crate::inspect::navigator::TreeNavigator;

/// A long chain is folded this many levels under the top of the diagram.
pub const MAX_LEVELS: usize = 100;

pub struct PlacedNode {
    pub node: NodeId,
    /// The column and the level. Two nodes of a level are at least one column apart.
    pub at: Vec2,
    pub is_folded: bool,
}

/// As in Reingold and Tilford's layout, two subtrees are pushed together until they touch, with their parent
/// midway above. The front is always to the left and the back to the right.
#[derive(Default)]
pub struct TreeLayout {
    /// Children come before their parents.
    pub nodes: Vec<PlacedNode>,
    places: HashMap<NodeId, Vec2>,
}

/// For each level of a subtree, its leftmost and rightmost column, measured from the subtree's root.
type Outline = Vec<[f32; 2]>;

impl TreeLayout {
    pub fn new(navigator: &TreeNavigator, top: NodeId, is_unfolded: impl Fn(NodeId) -> bool) -> Self {
        let mut layout = Self::default();
        layout.place(navigator, top, 0, &is_unfolded);
        layout.places = layout.nodes.iter().map(|placed| (placed.node, placed.at)).collect();
        layout
    }

    /// Places a subtree with its root in column 0.
    fn place(
        &mut self,
        navigator: &TreeNavigator,
        node: NodeId,
        level: usize,
        is_unfolded: &impl Fn(NodeId) -> bool,
    ) -> Outline {
        let has_children = navigator.is_placed(node) && navigator.size(node) > 1;
        let is_folded = has_children && (!is_unfolded(node) || level == MAX_LEVELS);
        let children = navigator.tree.node(node);
        let [(front_start, front), (back_start, back)] = [children.front, children.back].map(|child| {
            let child = child.filter(|_| has_children && !is_folded);
            (
                self.nodes.len(),
                child.map(|child| self.place(navigator, child, level + 1, is_unfolded)).unwrap_or_default(),
            )
        });
        let half = front.iter().zip(&back).map(|(left, right)| left[1] - right[0] + 1.0).fold(1.0, f32::max) / 2.0;
        for (index, placed) in self.nodes.iter_mut().enumerate().skip(front_start) {
            placed.at.x += if index < back_start { -half } else { half };
        }
        self.nodes.push(PlacedNode { node, at: vec2(0.0, level as f32), is_folded });

        let under = (0..front.len().max(back.len())).map(|below| {
            let left = front.get(below).map(|row| row.map(|column| column - half));
            let right = back.get(below).map(|row| row.map(|column| column + half));
            [left.or(right).unwrap_or_default()[0], right.or(left).unwrap_or_default()[1]]
        });
        std::iter::once([0.0; 2]).chain(under).collect()
    }

    pub fn place_of(&self, node: NodeId) -> Option<Vec2> {
        self.places.get(&node).copied()
    }

    pub fn bounds(&self) -> Rect {
        self.nodes.iter().fold(Rect::NOTHING, |bounds, placed| bounds.union(Rect::from_pos(placed.at.to_pos2())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Level;

    #[test]
    fn no_two_nodes_overlap_and_the_front_is_to_the_left() {
        let navigator = TreeNavigator::new(&Level::built_in("courtyard"));
        let layout = TreeLayout::new(&navigator, navigator.top, |node| node % 7 != 3);
        assert!(layout.nodes.len() > 100, "{} nodes", layout.nodes.len());
        for (index, placed) in layout.nodes.iter().enumerate() {
            for other in layout.nodes[..index].iter().filter(|other| other.at.y == placed.at.y) {
                assert!(placed.at.x - other.at.x > 0.999, "nodes {} and {}", other.node, placed.node);
            }
            if let Some(parent) = navigator.parent(placed.node).and_then(|parent| layout.place_of(parent)) {
                assert_eq!(placed.at.x < parent.x, navigator.is_front_child(placed.node), "node {}", placed.node);
            }
        }
    }
}
