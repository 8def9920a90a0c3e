//! The order in which to draw a classic tree's pieces with no depth buffer.

use glam::Vec3;
use smallvec::SmallVec;

use super::stack::INLINE_DEPTH;
use super::{Bsp, Builder, NodeId, ROOT};
use crate::geom::Triangle;

/// A triangle of a classic tree, or a part that the builder's splits have left of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// The piece's own corners, with the winding of its source.
    pub shape: Triangle,
    /// The source triangle's index in [`Bsp::triangles`].
    pub triangle: usize,
}

enum Visit {
    Subtree(NodeId),
    Node(NodeId),
}

impl Bsp {
    /// Every piece once, in an order in which none hides a later one from `eye`. So they can be
    /// drawn in turn with no depth buffer, or blended. It takes no sorting, only one plane test for
    /// each node.
    ///
    /// Pieces that lie within the builder's tolerance of one plane, 0.001 units, can come in either order.
    ///
    /// Returns `None` for a tree of [`Builder::Fast`], which splits no triangles and so has no such order.
    pub fn back_to_front(&self, eye: Vec3) -> Option<impl Iterator<Item = Piece> + '_> {
        let slots = self.nodes_back_to_front(eye).flat_map(|id| self.nodes[id as usize].slots());
        let pieces = slots.map(|slot| Piece { shape: *self.piece(slot), triangle: self.references[slot] as usize });
        (self.options.builder == Builder::Classic).then_some(pieces)
    }

    /// Each node comes after its subtree on the far side from `eye`, and before that on the near side.
    pub(crate) fn nodes_back_to_front(&self, eye: Vec3) -> impl Iterator<Item = NodeId> + '_ {
        let mut stack = SmallVec::<[_; INLINE_DEPTH]>::from_iter([Visit::Subtree(ROOT)]);
        std::iter::from_fn(move || {
            loop {
                let id = match stack.pop()? {
                    Visit::Node(id) => return Some(id),
                    Visit::Subtree(id) => id,
                };
                let node = &self.nodes[id as usize];
                let (near, far) = node.near_and_far(node.plane.distance(eye) >= 0.0);
                stack.extend(near.map(Visit::Subtree));
                stack.push(Visit::Node(id));
                stack.extend(far.map(Visit::Subtree));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::BuildOptions;
    use crate::testing::{clutter, fast_tree, point, seeded};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn along_any_ray_from_the_eye_each_piece_is_nearer_than_those_before(
            triangles in clutter(),
            eye in point(8.0),
        ) {
            let tree = Bsp::build(triangles.clone(), BuildOptions::default().with_builder(Builder::Classic)).unwrap();
            let pieces: Vec<Piece> = tree.back_to_front(eye).unwrap().collect();
            prop_assert_eq!(pieces.len(), tree.stats().references);
            for target in &triangles {
                let to = eye + (target.corners.iter().sum::<Vec3>() / 3.0 - eye) * 50.0;
                let hits = pieces.iter().filter_map(|piece| Some((piece, eye.lerp(to, piece.shape.intersect(eye, to)?))));
                let hits: Vec<_> = hits.collect();
                for pair in hits.windows(2) {
                    let [(earlier, far), (later, near)] = [pair[0], pair[1]];
                    let gap = earlier.shape.plane().distance(near).abs().min(later.shape.plane().distance(far).abs());
                    prop_assert!(eye.distance(near) <= eye.distance(far) || gap < 0.01, "{earlier:?} hides {later:?}");
                }
            }
        }
    }

    #[test]
    fn a_fast_tree_has_no_order() {
        assert!(fast_tree(&crate::scenes::floor(2)).back_to_front(Vec3::Y).is_none());
    }
}
