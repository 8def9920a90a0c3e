//! Whether a body can really get from one end of a step to the other.
//!
//! Both ends are clear, but the line between them may cut an edge. Mostly the body has only slid round that edge.
//! It may also have hopped the neck of a slot that is too narrow for it. A clear path round the cut tells the two apart.

use glam::DVec3;

use super::planes::{ContactPlane, PlaneSet};
use super::query::BodyQuery;
use super::{ClimbLimit, SolverObserver};
use crate::WorldView;

/// How deep a clear path may cut into an edge, in radii.
const MAX_CORNER_CUT: f64 = 0.001;

/// How far a path may bend away from a cut, in radii. The longest step round an edge cuts it by 0.02.
const MAX_BEND: f64 = 0.05;

/// How often a path's lines may be bent in turn. One bend clears one edge.
pub(super) const MAX_NESTED_BENDS: u32 = 2;

pub(super) struct PassageTest<'a, O> {
    pub world: &'a WorldView<'a>,
    pub query: &'a mut BodyQuery,
    /// A buffer.
    pub planes: &'a mut PlaneSet,
    pub climb_limit: Option<ClimbLimit>,
    pub observer: &'a mut O,
}

impl<O: SolverObserver> PassageTest<'_, O> {
    /// Whether a clear path of a few straight lines was found between two clear positions.
    pub fn connects(&mut self, from: DVec3, to: DVec3, bends_left: u32) -> bool {
        let max_cut = MAX_CORNER_CUT * self.query.shape().radius;
        let Some(cut) = self.query.deepest_between(self.world, from, to, max_cut, self.observer) else { return true };
        bends_left > 0
            && self.corner_beside(cut).is_some_and(|corner| {
                self.connects(from, corner, bends_left - 1) && self.connects(corner, to, bends_left - 1)
            })
    }

    /// A clear position for the path to bend at, beside the deepest point of a cut. The neck of a slot has none.
    fn corner_beside(&mut self, cut: DVec3) -> Option<DVec3> {
        let shape = self.query.shape();
        self.planes.reset(shape, self.climb_limit);
        for contact in self.query.contacts(self.world, cut, MAX_CORNER_CUT * shape.radius, self.observer) {
            self.planes.add(ContactPlane::new(contact, cut));
        }
        // The tangents at the two ends of an arc meet twice as far from its chord as the arc is.
        let bend = 2.0 * (self.planes.solve(cut)? - cut);
        let is_clear = bend.length() <= MAX_BEND * shape.radius
            && self.query.deepest(self.world, cut + bend, MAX_CORNER_CUT, self.observer).is_none();
        is_clear.then_some(cut + bend)
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::geom::Triangle;
    use crate::scenes;
    use crate::solver::Shape;
    use crate::testing::fast_tree;

    const RADIUS: f64 = 0.5;

    fn connects(scene: &[Triangle], from: DVec3, to: DVec3) -> bool {
        let tree = fast_tree(scene);
        let world = &WorldView::from(&tree);
        let query = &mut BodyQuery::default();
        query.begin(world, from, Shape::sphere(RADIUS), from.distance(to), &mut ());
        assert!(query.deepest_between(world, from, to, MAX_CORNER_CUT * RADIUS, &mut ()).is_some(), "nothing is cut");
        let planes = &mut PlaneSet::default();
        PassageTest { world, query, planes, climb_limit: None, observer: &mut () }.connects(from, to, MAX_NESTED_BENDS)
    }

    /// The two ends of a step of 0.4 radii round the edge of a slot, at `x = -width / 2`.
    fn step_round_an_edge(width: f32) -> [DVec3; 2] {
        let x = RADIUS * 0.96f64.sqrt() - f64::from(width) / 2.0;
        [0.2, -0.2].map(|z| dvec3(x, 2.0, z * RADIUS))
    }

    #[test]
    fn step_round_an_edge_is_taken_only_if_the_body_fits_past_it() {
        for (width, fits) in [(3.0, true), (1.03, true), (0.995, false), (0.985, false)] {
            let [from, to] = step_round_an_edge(width);
            assert_eq!(connects(&scenes::slot(width), from, to), fits, "a slot of {width}");
        }
    }
}
