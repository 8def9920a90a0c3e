//! The easiest way from the starts to each place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Edge, Graph, PlaceId, Travel};

/// A tree of ways, with the starts as its roots.
pub struct Ways {
    /// A root is its own.
    previous: Vec<PlaceId>,
    needs: Vec<Option<Travel>>,
}

/// Grows the tree from the easiest ways on, and among those from the shortest.
pub struct WaySearch<'a> {
    graph: &'a Graph,
    pub ways: Ways,
    /// The bits of a length that is not negative sort as the length does.
    pending: BinaryHeap<Reverse<(Travel, u32, PlaceId, PlaceId)>>,
    /// Of the way to the place that was added last.
    needs: Travel,
    length: f32,
}

impl<'a> WaySearch<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let ways = Ways { previous: vec![0; graph.places.len()], needs: vec![None; graph.places.len()] };
        let pending = (0..graph.start_count).map(|id| Reverse((Travel::Walk, 0, id, id))).collect();
        Self { graph, ways, pending, needs: Travel::Walk, length: 0.0 }
    }

    pub fn add_next(&mut self) -> Option<PlaceId> {
        loop {
            let Reverse((needs, length, id, previous)) = self.pending.pop()?;
            if self.ways.needs[id as usize].is_none() {
                self.ways.needs[id as usize] = Some(needs);
                self.ways.previous[id as usize] = previous;
                self.needs = needs;
                self.length = f32::from_bits(length);
                return Some(id);
            }
        }
    }

    /// A move that is offered late, when its key has been found, also takes what the way to the key took.
    pub fn offer(&mut self, from: PlaceId, to: PlaceId, kind: Travel) {
        if self.ways.needs[to as usize].is_none() {
            let length = self.length + self.graph[from].feet.distance(self.graph[to].feet);
            self.pending.push(Reverse((self.needs.max(kind), length.to_bits(), to, from)));
        }
    }
}

impl Ways {
    /// Along the edges that `allows` lets through, whatever they need of the gates.
    pub fn along(graph: &Graph, allows: impl Fn(&Edge) -> bool) -> Self {
        let mut search = WaySearch::new(graph);
        while let Some(id) = search.add_next() {
            graph.edges_from(id).filter(&allows).for_each(|edge| search.offer(id, edge.to, edge.kind));
        }
        search.ways
    }

    /// `None` if no way leads there.
    pub fn needs(&self, id: PlaceId) -> Option<Travel> {
        self.needs[id as usize]
    }

    /// This place, the one before it, and so on back to a start.
    pub fn back_from(&self, id: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(id), |id| Some(self.previous[*id as usize]).filter(|previous| previous != id))
    }

    pub fn to(&self, id: PlaceId) -> Vec<PlaceId> {
        let mut way: Vec<PlaceId> = self.back_from(id).collect();
        way.reverse();
        way
    }
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, Vec3};

    use super::*;
    use crate::WalkerSize;
    use crate::check::places::graph::{Footing, Place};
    use crate::check::space::heightfield::Grid;
    use crate::check::space::needs::Needs;
    use crate::level::Level;

    #[test]
    fn way_is_the_easiest_that_is_allowed() {
        let place = |x: i32| Place::new(Vec3::X * x as f32, IVec2::X * x, false);
        let grid = Grid::new(&Level::built_in("stairs"), WalkerSize::default());
        let mut graph = Graph::new(grid, 0.35, [(place(0), Footing::default())]);
        let [far, goal] = [9, 2].map(|x| graph.add(place(x), Footing::default()));
        graph.link(0, Edge { to: goal, kind: Travel::Jump, ..Edge::default() });
        graph.link(0, Edge { to: far, ..Edge::default() });
        graph.link_both_ways(far, goal, Travel::Crouch, &Needs::default());
        for (barred, way, needs) in [(far, vec![0, goal], Travel::Jump), (0, vec![0, far, goal], Travel::Crouch)] {
            let ways = Ways::along(&graph, |edge| edge.to != barred);
            assert_eq!(ways.to(goal), way);
            assert_eq!(ways.needs(goal), Some(needs));
        }
    }
}
