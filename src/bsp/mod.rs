//! The tree, with a file for each thing done to it.

mod ati;
mod build;
mod cast;
mod classic_push;
mod encoding;
mod intersect;
mod nearby;
mod observer;
mod obstacle;
mod progress;
mod push;
mod saved;
#[cfg(test)]
mod saved_tests;
mod stats;
#[cfg(test)]
mod tests;
mod tuning;
#[cfg(feature = "app")]
mod view;

use std::ops::Range;
use std::time::Duration;

pub use build::{BuildError, BuildOptions, Builder};
pub use intersect::Hit;
pub use progress::Progress;
pub use push::{Contact, Push};
pub use saved::{LoadError, Saved};
pub use stats::Stats;

pub(crate) use observer::{Observer, Phase, StepKind, Verdict};
pub(crate) use obstacle::{Shape, Walls};
pub(crate) use push::{IGNORED_OVERLAP, Pusher, Touch};
#[cfg(feature = "app")]
pub(crate) use {ati::AtiNodes, saved::MAGIC};
#[cfg(feature = "app")]
pub(crate) use {
    build::Tally,
    observer::Skip,
    tuning::{Faults, Tuning},
};

use crate::geom::{Aabb, Plane, Triangle};

/// The most that `f32` rounding can move a distance, as a share of the coordinates involved.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// A binary space partitioning tree over a level's triangles.
///
/// It never changes once built, and any number of threads can query it. Both sides of a triangle
/// collide. Queries test the source triangles, so their answers do not depend on the builder or on
/// its weights.
#[derive(Clone)]
pub struct Bsp {
    /// The source triangles by their index, with those that no node refers to.
    triangles: Vec<Triangle>,
    /// The root is first, and every node comes before its children.
    nodes: Vec<Node>,
    /// Indices into `triangles`. Each node owns a range of them.
    references: Vec<u32>,
    /// The part of its triangle that each reference stands for. Empty where that is all of it: in a
    /// fast tree, and in one from an ATI file, whose pieces are its triangles.
    pieces: Vec<Triangle>,
    options: BuildOptions,
    cuts: usize,
    build_time: Duration,
}

/// An index into a tree's nodes.
pub(crate) type NodeId = u32;

pub(crate) const ROOT: NodeId = 0;

/// A child, if there is one. The root is nobody's child, so its index is free to mean none.
type Child = Option<std::num::NonZeroU32>;

#[derive(Clone, Debug, PartialEq)]
struct Node {
    /// Zero in a leaf of a fast tree.
    plane: Plane,
    /// How far past the plane the builder let each side's triangles reach.
    thickness: f32,
    front: Child,
    back: Child,
    references: Range<u32>,
    /// Around everything in and under the node.
    bounds: Aabb,
}

impl Node {
    fn children(&self) -> impl Iterator<Item = usize> + use<> {
        [self.front, self.back].into_iter().flatten().map(|child| child.get() as usize)
    }

    fn slots(&self) -> Range<usize> {
        self.references.start as usize..self.references.end as usize
    }
}

/// Nodes that a search has yet to visit. Only a deep classic tree spills onto the heap.
type Stack<T> = smallvec::SmallVec<[T; 64]>;

impl Bsp {
    /// The triangles that the tree was built from, in order. Hits and contacts give an index into it.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The options that the tree was built with.
    pub fn options(&self) -> BuildOptions {
        self.options
    }

    /// The triangles that collide, each with its index.
    pub(crate) fn members(&self) -> impl Iterator<Item = (usize, &Triangle)> {
        let mut is_held = vec![false; self.triangles.len()];
        self.references.iter().for_each(|&index| is_held[index as usize] = true);
        self.triangles.iter().enumerate().filter(move |(index, triangle)| is_held[*index] && !triangle.is_degenerate())
    }

    /// The same solid triangles with no planes at all, so that every query is brute force.
    #[cfg(feature = "app")]
    pub(crate) fn as_one_leaf(&self) -> Self {
        let mut flat = Self::unbuilt(self.triangles.clone(), BuildOptions::default());
        flat.references = self.members().map(|(index, _)| index as u32).collect();
        let references = 0..flat.references.len() as u32;
        flat.nodes.push(Node {
            plane: Plane::default(),
            thickness: 0.0,
            front: None,
            back: None,
            references,
            bounds: Aabb::EMPTY,
        });
        flat.fit_bounds();
        flat
    }

    fn unbuilt(triangles: Vec<Triangle>, options: BuildOptions) -> Self {
        let (nodes, references, pieces) = Default::default();
        Self { triangles, nodes, references, pieces, options, cuts: 0, build_time: Duration::ZERO }
    }

    /// The piece that a reference stands for: the whole triangle, in a fast tree.
    fn piece(&self, slot: usize) -> &Triangle {
        self.pieces.get(slot).unwrap_or(&self.triangles[self.references[slot] as usize])
    }

    /// Sets the bounds of every node, children first.
    fn fit_bounds(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            // A piece's corners were rounded when it was cut, so it can fall short of its source.
            let margin = if self.pieces.is_empty() { 0.0 } else { node.thickness };
            let own = node.slots().map(|slot| self.piece(slot).bounds().grown(margin));
            let below = node.children().map(|child| self.nodes[child].bounds);
            self.nodes[index].bounds = own.chain(below).fold(Aabb::EMPTY, Aabb::union);
        }
    }
}

impl std::fmt::Debug for Bsp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bsp").field("options", &self.options).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
