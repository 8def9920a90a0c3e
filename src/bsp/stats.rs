use std::time::Duration;

use super::{Bsp, Node};
use crate::geom::{Pack, Triangle};

/// The size and shape of a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Source triangles in the tree. Degenerate ones are not counted.
    pub triangles: usize,
    /// Nodes, leaves included.
    pub nodes: usize,
    /// Nodes with no children.
    pub leaves: usize,
    /// Nodes on the longest path from the root to a leaf, both ends included.
    pub depth: usize,
    /// Times that a plane crossed a triangle, or a piece of one.
    pub cuts: usize,
    /// Triangles or pieces that the nodes hold. A triangle that was cut is held more than once.
    pub references: usize,
    /// Memory that the tree takes, its copy of the triangles included.
    pub bytes: usize,
    /// How long the build took. Zero for a tree that was loaded.
    pub build_time: Duration,
    /// Whether the tree was loaded from a file, and not built.
    pub is_loaded: bool,
}

impl Bsp {
    /// Measures the tree, in time proportional to its size.
    pub fn stats(&self) -> Stats {
        let mut depths = vec![1u32; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            for child in node.children() {
                depths[child] = depths[index] + 1;
            }
        }
        Stats {
            triangles: self.solid_triangles().count(),
            nodes: self.nodes.len(),
            leaves: self.nodes.iter().filter(|node| node.children().next().is_none()).count(),
            depth: depths.into_iter().max().unwrap_or(0) as usize,
            cuts: self.cuts,
            references: self.references.len(),
            bytes: self.bytes(),
            build_time: self.build_time.unwrap_or_default(),
            is_loaded: self.build_time.is_none(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        (self.triangles.len() + self.pieces.len()) * size_of::<Triangle>()
            + self.nodes.len() * size_of::<Node>()
            + self.references.len() * size_of::<u32>()
            + self.packs.len() * size_of::<Pack>()
    }
}
