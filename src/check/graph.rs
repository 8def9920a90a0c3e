//! The places that the walker has stood in, and the moves between them that it has made.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::heightfield::{Grid, NEIGHBOURS};
use crate::sim::rules::Controls;

pub type PlaceId = u32;

/// Stands for no place or edge. An `Option` would make a place half as large again.
const NONE: u32 = u32::MAX;

/// What a player must do to get somewhere. Each is harder than the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Travel {
    #[default]
    Walk,
    Crouch,
    Jump,
}

impl Travel {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Walk => "It takes only walking.",
            Self::Crouch => "It takes crouching.",
            Self::Jump => "It takes a jump.",
        }
    }
}

/// A set of keys and switches, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySet(pub u32);

impl KeySet {
    pub const NONE: Self = Self(0);

    pub fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

/// The controls of each tick of a move.
pub type Tape = Arc<[Controls]>;

/// A move that ends exactly at a place, so that any path of edges can be played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    pub to: PlaceId,
    pub kind: Travel,
    pub needs: KeySet,
    /// `None` if it is enough to walk straight at the place.
    pub tape: Option<Tape>,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// In the middle of the column, unless something is in the way there, or the body has landed here.
    pub feet: Vec3,
    pub column: IVec2,
    pub crouched: bool,
    /// What it took to get here first. A later way may be easier.
    pub first_travel: Travel,
    /// How many free walks from column to column lay on that first way.
    pub depth: u32,
    /// For the first four [`NEIGHBOURS`], the place that an upright walk leads to and back from. Most edges are such.
    beside: [PlaceId; 4],
    latest_edge: u32,
    earlier_in_column: PlaceId,
}

impl Place {
    pub fn new(feet: Vec3, column: IVec2, crouched: bool) -> Self {
        let first_travel = Travel::Walk;
        Self {
            feet,
            column,
            crouched,
            first_travel,
            depth: 0,
            beside: [NONE; 4],
            latest_edge: NONE,
            earlier_in_column: NONE,
        }
    }

    pub fn beside(&self) -> impl Iterator<Item = PlaceId> + use<> {
        self.beside.into_iter().filter(|id| *id != NONE)
    }

    pub fn is_open_towards(&self, offset: IVec2) -> bool {
        side_of(offset).is_some_and(|side| self.beside[side] != NONE)
    }

    /// Whether a wall, an edge or rough ground lies next to it.
    pub fn is_on_a_rim(&self) -> bool {
        self.beside.contains(&NONE)
    }
}

fn side_of(offset: IVec2) -> Option<usize> {
    NEIGHBOURS[..4].iter().position(|side| *side == offset)
}

pub struct Graph {
    pub grid: Grid,
    pub places: Vec<Place>,
    /// The first so many places are where the search began.
    pub start_count: u32,
    /// Places in one column whose heights differ by less than this are on the same ground.
    same_ground: f32,
    /// Each with the index of the edge that was added before it from the same place.
    edges: Vec<(Edge, u32)>,
    latest_in_column: FxHashMap<IVec2, PlaceId>,
    ground_cells: usize,
}

impl std::ops::Index<PlaceId> for Graph {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id as usize]
    }
}

impl Graph {
    pub fn new(grid: Grid, radius: f32, starts: impl IntoIterator<Item = Place>) -> Self {
        let mut graph = Self {
            grid,
            places: Vec::new(),
            start_count: 0,
            same_ground: radius,
            edges: Vec::new(),
            latest_in_column: FxHashMap::default(),
            ground_cells: 0,
        };
        for start in starts {
            graph.start_count = graph.add(start) + 1;
        }
        graph
    }

    pub fn ids(&self) -> std::ops::Range<PlaceId> {
        0..self.places.len() as PlaceId
    }

    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.latest_in_column.keys().copied()
    }

    /// The latest place is first.
    pub fn in_column(&self, column: IVec2) -> impl Iterator<Item = PlaceId> {
        let earlier = |id: &PlaceId| Some(self[*id].earlier_in_column).filter(|id| *id != NONE);
        std::iter::successors(self.latest_in_column.get(&column).copied(), earlier)
    }

    /// The places in the columns up to `reach` columns from that of `point`, at any height.
    pub fn around(&self, point: Vec3, reach: i32) -> impl Iterator<Item = PlaceId> {
        let middle = self.grid.column_of(point);
        let offsets = (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |y| IVec2::new(x, y)));
        offsets.flat_map(move |offset| self.in_column(middle.saturating_add(offset)))
    }

    /// The first place that was found on the ground at `height` in a column.
    pub fn place_in(&self, column: IVec2, height: f32) -> Option<PlaceId> {
        self.in_column(column).filter(|id| self.is_at_height(*id, height)).last()
    }

    pub fn place_at(&self, feet: Vec3) -> Option<PlaceId> {
        self.place_in(self.grid.column_of(feet), self.grid.height(feet))
    }

    pub fn is_at_height(&self, id: PlaceId, height: f32) -> bool {
        (self.grid.height(self[id].feet) - height).abs() < self.same_ground
    }

    pub fn add(&mut self, place: Place) -> PlaceId {
        let id = self.ids().end;
        self.ground_cells += usize::from(self.place_in(place.column, self.grid.height(place.feet)).is_none());
        let earlier_in_column = self.latest_in_column.insert(place.column, id).unwrap_or(NONE);
        self.places.push(Place { earlier_in_column, ..place });
        id
    }

    pub fn link(&mut self, from: PlaceId, edge: Edge) {
        let is_known = |known: Edge| known.to == edge.to && known.kind <= edge.kind && edge.needs.contains(known.needs);
        if from != edge.to && !self.edges_from(from).any(is_known) {
            let earlier = std::mem::replace(&mut self.places[from as usize].latest_edge, self.edges.len() as u32);
            self.edges.push((edge, earlier));
        }
    }

    /// Notes a walk that can be made in both directions.
    pub fn link_both_ways(&mut self, from: PlaceId, to: PlaceId, kind: Travel) {
        let is_free = |side: &usize| self[from].beside[*side] == NONE && self[to].beside[side ^ 1] == NONE;
        if let Some(side) = side_of(self[to].column - self[from].column).filter(is_free)
            && kind == Travel::Walk
        {
            self.places[from as usize].beside[side] = to;
            self.places[to as usize].beside[side ^ 1] = from;
        } else {
            self.link(from, Edge { to, kind, ..Edge::default() });
            self.link(to, Edge { to: from, kind, ..Edge::default() });
        }
    }

    pub fn edges_from(&self, id: PlaceId) -> impl Iterator<Item = Edge> {
        self[id].beside().map(|to| Edge { to, ..Edge::default() }).chain(self.edges_but_beside(id).cloned())
    }

    pub fn edges_but_beside(&self, id: PlaceId) -> impl Iterator<Item = &Edge> {
        let entry = |index: u32| self.edges.get(index as usize);
        std::iter::successors(entry(self[id].latest_edge), move |(_, earlier)| entry(*earlier)).map(|(edge, _)| edge)
    }

    /// In the file's units.
    pub fn area(&self) -> f32 {
        self.ground_cells as f32 * self.grid.cell.powi(2)
    }

    pub fn area_of(&self, ids: &[PlaceId]) -> f32 {
        let is_first_there =
            |&&id: &&PlaceId| self.place_in(self[id].column, self.grid.height(self[id].feet)) == Some(id);
        ids.iter().filter(is_first_there).count().max(ids.len().min(1)) as f32 * self.grid.cell.powi(2)
    }

    /// The ways from `sources` along the edges that `allows` lets through. Each is the easiest, and then about the shortest.
    /// The search ends at the first place for which `is_goal` is true.
    pub fn ways_from(
        &self,
        sources: impl Iterator<Item = PlaceId>,
        keys: KeySet,
        allows: impl Fn(PlaceId, &Edge) -> bool,
        is_goal: impl Fn(PlaceId) -> bool,
    ) -> Ways {
        let count = self.places.len();
        let mut ways = Ways { previous: vec![NONE; count], needs: vec![None; count], goal: None };
        // The bits of a length that is not negative sort as the length does.
        let mut pending: BinaryHeap<_> = sources.map(|id| Reverse((Travel::Walk, 0, id, NONE))).collect();
        while let Some(Reverse((needs, length, id, previous))) = pending.pop() {
            if ways.needs[id as usize].is_some() {
                continue;
            }
            ways.needs[id as usize] = Some(needs);
            ways.previous[id as usize] = previous;
            if is_goal(id) {
                ways.goal = Some(id);
                break;
            }
            for edge in self.edges_from(id) {
                if ways.needs[edge.to as usize].is_none() && keys.contains(edge.needs) && allows(id, &edge) {
                    let length = f32::from_bits(length) + self[id].feet.distance(self[edge.to].feet);
                    pending.push(Reverse((needs.max(edge.kind), length.to_bits(), edge.to, id)));
                }
            }
        }
        ways
    }

    pub fn ways_from_the_starts(&self) -> Ways {
        self.ways_from(0..self.start_count, KeySet::NONE, |_, _| true, |_| false)
    }
}

/// A tree of ways, with some places as its roots.
pub struct Ways {
    previous: Vec<PlaceId>,
    needs: Vec<Option<Travel>>,
    pub goal: Option<PlaceId>,
}

impl Ways {
    /// `None` if no way leads there.
    pub fn needs(&self, id: PlaceId) -> Option<Travel> {
        self.needs[id as usize]
    }

    /// This place, the one before it, and so on back to a root.
    pub fn back_from(&self, id: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(id), |id| Some(self.previous[*id as usize]).filter(|id| *id != NONE))
    }

    pub fn to(&self, id: PlaceId) -> Vec<PlaceId> {
        let mut way: Vec<PlaceId> = self.back_from(id).collect();
        way.reverse();
        way
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WalkerSize;
    use crate::level::Level;

    #[test]
    fn way_is_the_easiest_that_the_keys_allow() {
        let place = |x: i32| Place::new(Vec3::X * x as f32, IVec2::X * x, false);
        let mut graph = Graph::new(Grid::new(&Level::built_in("stairs"), WalkerSize::default()), 0.35, [place(0)]);
        let [far, goal] = [9, 2].map(|x| graph.add(place(x)));
        graph.link(0, Edge { to: goal, kind: Travel::Jump, ..Edge::default() });
        graph.link(0, Edge { to: far, needs: KeySet(2), ..Edge::default() });
        graph.link_both_ways(far, goal, Travel::Crouch);
        for (keys, way, needs) in [(1, vec![0, goal], Travel::Jump), (3, vec![0, far, goal], Travel::Crouch)] {
            let ways = graph.ways_from(0..1, KeySet(keys), |_, _| true, |_| false);
            assert_eq!(ways.to(goal), way);
            assert_eq!(ways.needs(goal), Some(needs));
        }
    }
}
