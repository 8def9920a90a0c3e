//! The tree, with a file for each thing done to it.

mod ati;
mod back_to_front;
mod build;
mod cast_sphere;
mod closest_point;
mod encoding;
mod gather;
mod intersect;
mod invariants;
mod nodes;
mod observer;
#[cfg(feature = "program")]
mod parts;
mod saved;
#[cfg(test)]
mod saved_tests;
mod stack;
mod stats;
#[cfg(test)]
mod tests;
mod traverse;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

pub use back_to_front::Piece;
pub use build::{BuildError, BuildOptions, Builder};
pub use cast_sphere::SphereHit;
pub use closest_point::ClosestPoint;
pub use encoding::LoadError;
pub use intersect::Hit;
pub use saved::Saved;
pub use stats::Stats;

pub(crate) use gather::{GatherRegion, Gathered, GatheredPack, SeparatingPlanes};
pub(crate) use observer::{SearchObserver, SkipReason};
#[cfg(feature = "program")]
pub(crate) use {
    ati::AtiNodes,
    build::{BuildObserver, BuildRules, ForcedPlane, SideCounts, WallPick, wall_triangles},
    encoding::VERSION,
    nodes::NodeLinks,
    saved::MAGIC,
};

use self::stack::Stack;
use crate::geom::{Aabb, Pack, Plane, Triangle};

/// A binary space partitioning tree over a level's triangles.
///
/// It never changes once built, and any number of threads can query it. Both sides of a triangle
/// collide. Queries test the source triangles, so their answers do not depend on the builder or on
/// its weights.
#[derive(Clone)]
pub struct Bsp {
    /// Shared by no other tree but a clone, so a body can tell whether its last gather still holds.
    id: u64,
    /// All the source triangles in their original order, including any that no node refers to.
    /// The trees of one level's parts share them.
    triangles: Arc<Vec<Triangle>>,
    /// The root is first, and every node comes before its children.
    nodes: Vec<Node>,
    /// Indices into `triangles`. Each node owns a range of this list, and the ranges are in node order.
    references: Vec<u32>,
    /// Copies of the triangles in `references`, four to a pack for the SIMD tests. Each node starts a new pack.
    packs: Vec<Pack>,
    /// Whether a node refers to a triangle with no area, which only happens in a tree from a file.
    has_zero_area_triangles: bool,
    /// For each reference, the piece of its triangle that the classic builder's splits left in the node.
    /// Empty if every reference stands for a whole triangle. That is so in a fast tree, and in a tree
    /// from an ATI file, where the file's pieces become the source triangles.
    pieces: Vec<Triangle>,
    options: BuildOptions,
    cuts: usize,
    /// `None` for a tree that was loaded.
    build_time: Option<Duration>,
}

/// Names a collider in a [`World`](crate::World). The default is the first that was added, and is also what a plain tree reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(pub(crate) u32);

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
    /// The index in `Bsp::packs` of the node's first pack.
    first_pack: u32,
    /// Encloses the triangles or pieces of the node and of its whole subtree.
    bounds: Aabb,
}

impl Node {
    /// A node with no children yet. [`Bsp::finish`] fills in `first_pack` and `bounds`.
    fn new(plane: Plane, thickness: f32, references: Range<u32>) -> Self {
        Self { plane, thickness, front: None, back: None, references, first_pack: 0, bounds: Aabb::EMPTY }
    }

    fn children(&self) -> impl Iterator<Item = usize> + use<> {
        [self.front, self.back].into_iter().flatten().map(|child| child.get() as usize)
    }

    /// The near child and the far child. The CPU cannot predict which is which, so this does not branch.
    #[inline]
    fn near_and_far(&self, front_is_near: bool) -> (Option<NodeId>, Option<NodeId>) {
        let (near, far) =
            std::hint::select_unpredictable(front_is_near, (self.front, self.back), (self.back, self.front));
        (near.map(NodeId::from), far.map(NodeId::from))
    }

    /// The node's positions in `Bsp::references` and `Bsp::pieces`.
    fn slots(&self) -> Range<usize> {
        self.references.start as usize..self.references.end as usize
    }
}

impl Bsp {
    /// The triangles that the tree was built from, in order. Hits and contacts give an index into it.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The options that the tree was built with.
    pub fn options(&self) -> BuildOptions {
        self.options
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// The box around the triangles that collide.
    pub(crate) fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// The triangles that collide, each with its index.
    pub(crate) fn solid_triangles(&self) -> impl Iterator<Item = (usize, &Triangle)> {
        let mut is_referenced = vec![false; self.triangles.len()];
        for &index in &self.references {
            is_referenced[index as usize] = true;
        }
        self.triangles
            .iter()
            .enumerate()
            .filter(move |(index, triangle)| is_referenced[*index] && !triangle.is_degenerate())
    }

    /// The indices, in order, of the solid triangles whose bounds meet `region`. Some that do not touch it may be left out.
    #[cfg(feature = "program")]
    pub(crate) fn triangles_near(&self, region: Aabb) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending = Stack::of(ROOT);
        while let Some(id) = pending.pop() {
            let node = &self.nodes[id as usize];
            if node.bounds.overlaps(region) {
                let is_near =
                    |index: &&u32| self.triangles[**index as usize].bounds().overlaps(region) && self.has_area(**index);
                found.extend(self.references[node.slots()].iter().filter(is_near));
                self.node(id).children().for_each(|child| pending.push_if(true, child));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A tree of one leaf that holds the same solid triangles, so that every query is brute force.
    #[cfg(feature = "program")]
    pub(crate) fn as_one_leaf(&self) -> Self {
        let mut flat = Self::unbuilt(Arc::clone(&self.triangles), BuildOptions::default());
        flat.references = self.solid_triangles().map(|(index, _)| index as u32).collect();
        flat.nodes.push(Node::new(Plane::default(), 0.0, 0..flat.references.len() as u32));
        flat.finish();
        flat
    }

    /// A tree with no nodes yet, which cannot be queried until it has some and is [finished](Self::finish).
    fn unbuilt(triangles: impl Into<Arc<Vec<Triangle>>>, options: BuildOptions) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            triangles: triangles.into(),
            nodes: Vec::new(),
            references: Vec::new(),
            packs: Vec::new(),
            has_zero_area_triangles: false,
            pieces: Vec::new(),
            options,
            cuts: 0,
            build_time: None,
        }
    }

    /// The piece that the reference at `slot` stands for. In a tree with no pieces, that is the whole triangle.
    fn piece(&self, slot: usize) -> &Triangle {
        self.pieces.get(slot).unwrap_or(&self.triangles[self.references[slot] as usize])
    }

    /// A node's packs, each with the indices of the one to four triangles in it.
    #[inline]
    fn packs_of(&self, node: &Node) -> impl Iterator<Item = (&Pack, &[u32])> {
        self.packs[node.first_pack as usize..].iter().zip(self.references[node.slots()].chunks(4))
    }

    fn pack_count(&self) -> usize {
        self.nodes.iter().map(|node| node.references.len().div_ceil(4)).sum()
    }

    /// Whether a triangle that a node refers to has any area. A triangle with no area has no normal to push along.
    #[inline]
    pub(crate) fn has_area(&self, index: u32) -> bool {
        !self.has_zero_area_triangles || !self.is_zero_area(index)
    }

    fn is_zero_area(&self, index: u32) -> bool {
        self.triangles[index as usize].normal() == glam::Vec3::ZERO
    }

    fn finish_loaded(&mut self) {
        self.has_zero_area_triangles = self.references.iter().any(|&index| self.is_zero_area(index));
        self.finish();
    }

    /// Computes what neither the builders nor the files supply: the packs, and the bounds of every node.
    fn finish(&mut self) {
        self.packs.reserve_exact(self.pack_count());
        for node in &mut self.nodes {
            node.first_pack = self.packs.len() as u32;
            let groups = self.references[node.slots()].chunks(4);
            self.packs.extend(groups.map(|group| Pack::new(group, |index| self.triangles[*index as usize])));
        }
        // In reverse order, a node's children have their bounds before the node needs them.
        for index in (0..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            // An empty box is not grown, since a damaged file's infinite thickness would make it NaN.
            let own_bounds = if self.pieces.is_empty() || node.slots().is_empty() {
                Pack::bounds(self.packs_of(node).map(|(pack, _)| pack))
            } else {
                // A piece's corners were rounded when it was cut, so it can fall short of its source triangle.
                Aabb::around(self.pieces[node.slots()].iter().flat_map(|piece| piece.corners)).grown(node.thickness)
            };
            self.nodes[index].bounds =
                node.children().map(|child| self.nodes[child].bounds).fold(own_bounds, Aabb::union);
        }
        self.debug_assert_invariants();
    }
}

impl std::fmt::Debug for Bsp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bsp").field("options", &self.options).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
