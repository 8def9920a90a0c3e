//! Read-only access to the nodes, for the classic response and for showing a tree.

use super::{Bsp, NodeId};
use crate::geom::{Plane, Triangle};

#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeView {
    /// `None` in a leaf of a fast tree.
    pub plane: Option<Plane>,
    pub front: Option<NodeId>,
    pub back: Option<NodeId>,
}

#[cfg(feature = "program")]
impl NodeView {
    /// The front child, then the back child.
    pub fn children(self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.front.into_iter().chain(self.back)
    }
}

impl Bsp {
    #[cfg(feature = "program")]
    pub(crate) fn node_count(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub(crate) fn node(&self, id: NodeId) -> NodeView {
        let node = &self.nodes[id as usize];
        let [front, back] = [node.front, node.back].map(|child| child.map(NodeId::from));
        NodeView { plane: Some(node.plane).filter(|plane| plane.normal != glam::Vec3::ZERO), front, back }
    }

    /// Whether the nodes hold pieces that were split from triangles, as the nodes of a classic build do.
    pub(crate) fn has_split_pieces(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// The pieces that a node itself holds, each with the index of its source triangle.
    pub(crate) fn pieces_in(&self, id: NodeId) -> impl ExactSizeIterator<Item = (usize, &Triangle)> {
        self.nodes[id as usize].slots().map(|slot| (self.references[slot] as usize, self.piece(slot)))
    }
}

/// What the tree does not store for each node: its parent, and the number of nodes in its subtree.
/// The root is its own parent, and a subtree's size includes the node at its top.
#[cfg(feature = "program")]
#[derive(Debug)]
pub(crate) struct NodeLinks {
    pub parents: Vec<NodeId>,
    pub sizes: Vec<u32>,
}

#[cfg(feature = "program")]
impl NodeLinks {
    pub fn of(tree: &Bsp) -> Self {
        let mut parents = vec![super::ROOT; tree.nodes.len()];
        let mut sizes = vec![1; tree.nodes.len()];
        for (id, node) in tree.nodes.iter().enumerate().rev() {
            for child in node.children() {
                parents[child] = id as NodeId;
                sizes[id] += sizes[child];
            }
        }
        Self { parents, sizes }
    }
}
