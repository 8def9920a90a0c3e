//! What the two builders share: their options, and the tree as it grows.

mod choice;
mod classic;
mod fast;
mod options;
mod tally;
#[cfg(test)]
mod tests;

use std::num::NonZeroU32;
use std::time::Instant;

pub use options::{BuildError, BuildOptions, Builder};
pub(crate) use tally::Tally;

use super::{Bsp, Node, NodeId, Observer, Progress};
use crate::geom::{Pack, Plane, Triangle};

impl Bsp {
    /// Compiles a tree from `triangles`, which are numbered from 0 in the order given.
    ///
    /// [Degenerate](Triangle::is_degenerate) triangles are left out, and the others keep their
    /// numbers. With none left the tree is empty, and nothing collides.
    ///
    /// # Errors
    ///
    /// If the weights make no sense, or the tree would outgrow [`BuildOptions::max_bytes`].
    pub fn build(triangles: impl IntoIterator<Item = Triangle>, options: BuildOptions) -> Result<Self, BuildError> {
        Self::build_with_progress(triangles, options, &Progress::new())
    }

    /// As [`build`](Self::build), while other threads follow or cancel it through `progress`.
    ///
    /// # Errors
    ///
    /// Those of [`build`](Self::build), and [`BuildError::Cancelled`].
    pub fn build_with_progress(
        triangles: impl IntoIterator<Item = Triangle>,
        options: BuildOptions,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        options.validate()?;
        // One past the limit is enough to refuse the rest unread.
        let most = options.byte_limit() / size_of::<Triangle>() + 1;
        Self::build_observed(triangles.into_iter().take(most).collect(), |_| true, options, None, progress, &mut ())
    }

    /// Only the triangles whose index `is_solid` holds for go into the tree.
    /// With `forced`, that node takes the candidate of that turn, whatever it scores.
    pub(crate) fn build_observed(
        triangles: Vec<Triangle>,
        is_solid: impl Fn(usize) -> bool,
        options: BuildOptions,
        forced: Option<(NodeId, usize)>,
        progress: &Progress,
        observer: &mut impl Observer,
    ) -> Result<Self, BuildError> {
        let started = Instant::now();
        let mut draft = Draft { tree: Self::unbuilt(Vec::new(), options), triangles: &triangles, forced, progress };
        draft.check(0)?;
        let numbered = (0..).zip(&triangles);
        let usable: Vec<u32> = numbered
            .filter(|&(index, t)| is_solid(index as usize) && !t.is_degenerate())
            .map(|(index, _)| index)
            .collect();
        match options.builder {
            Builder::Classic if !usable.is_empty() => classic::grow(&mut draft, usable, observer)?,
            // A classic node needs a triangle, so the fast builder makes the empty tree's one leaf.
            _ => fast::grow(&mut draft, usable, observer)?,
        }
        draft.check(draft.tree.pack_count().saturating_mul(size_of::<Pack>()))?;
        let mut tree = draft.tree;
        tree.triangles = triangles;
        tree.nodes.shrink_to_fit();
        tree.references.shrink_to_fit();
        tree.pieces.shrink_to_fit();
        tree.finish();
        tree.build_time = started.elapsed();
        progress.reach(1.0);
        Ok(tree)
    }
}

/// Where a node that is yet to be built will hang.
#[derive(Clone, Copy)]
enum Link {
    Root,
    FrontOf(NodeId),
    BackOf(NodeId),
}

/// A tree that is being built.
struct Draft<'a> {
    /// With no triangles of its own yet.
    tree: Bsp,
    triangles: &'a [Triangle],
    forced: Option<(NodeId, usize)>,
    progress: &'a Progress,
}

impl Draft<'_> {
    fn next_id(&self) -> NodeId {
        self.tree.nodes.len() as NodeId
    }

    /// What a candidate for the next node is ranked by: its score, unless it is forced.
    fn rank(&self, turn: usize, score: f64) -> f64 {
        if self.forced == Some((self.next_id(), turn)) { f64::NEG_INFINITY } else { score }
    }

    fn add_node(&mut self, link: Link, plane: Option<Plane>, thickness: f32, triangles: &[u32]) {
        self.hang_next(link);
        let tree = &mut self.tree;
        let first = tree.references.len() as u32;
        tree.references.extend(triangles);
        tree.nodes.push(Node::new(plane.unwrap_or_default(), thickness, first..tree.references.len() as u32));
    }

    fn hang_next(&mut self, link: Link) {
        let child = NonZeroU32::new(self.next_id());
        match link {
            Link::Root => {}
            Link::FrontOf(parent) => self.tree.nodes[parent as usize].front = child,
            Link::BackOf(parent) => self.tree.nodes[parent as usize].back = child,
        }
    }

    /// An empty draft of the same build, for a subtree.
    #[cfg(feature = "parallel")]
    fn branch(&self) -> Self {
        Self { tree: Bsp::unbuilt(Vec::new(), self.tree.options), ..*self }
    }

    /// Takes over a branch's nodes, as if they had been added here.
    #[cfg(feature = "parallel")]
    fn graft(&mut self, link: Link, Self { tree: branch, .. }: Self) {
        self.hang_next(link);
        let (first_id, first_slot) = (self.next_id(), self.tree.references.len() as u32);
        self.tree.nodes.extend(branch.nodes.into_iter().map(|node| Node {
            front: node.front.map(|child| child.saturating_add(first_id)),
            back: node.back.map(|child| child.saturating_add(first_id)),
            references: node.references.start + first_slot..node.references.end + first_slot,
            ..node
        }));
        self.tree.references.extend(branch.references);
        self.tree.cuts += branch.cuts;
    }

    /// Stops a build that is cancelled, or that is sure to outgrow its limit by `bytes_to_come`.
    fn check(&self, bytes_to_come: usize) -> Result<(), BuildError> {
        let max_bytes = self.tree.options.byte_limit();
        if self.progress.is_cancelled() {
            Err(BuildError::Cancelled)
        } else if (self.tree.bytes() + size_of_val(self.triangles)).saturating_add(bytes_to_come) > max_bytes {
            Err(BuildError::TooLarge { max_bytes })
        } else {
            Ok(())
        }
    }
}
