//! The places that the walker has stood in, and the moves between them that it has made.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::check::space::heightfield::{Grid, NEIGHBOURS};
use crate::check::space::needs::{GateId, Needs};
use crate::entity::EntityId;
use crate::sim::rules::Controls;

pub type PlaceId = u32;

/// Stands for no place or edge. An `Option` would make a place half as large again.
const NONE: u32 = u32::MAX;

/// What a player must do to get somewhere. A way is known by the last of these that it takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Travel {
    /// Walking, and dropping off edges.
    #[default]
    Walk,
    /// Walking under something low.
    Crouch,
    /// A jump.
    Jump,
    /// Climbing a ladder.
    Ladder,
    /// Swimming.
    Swim,
    /// Being carried by a lift or a platform.
    Ride,
    /// Being thrown by a launcher or a jump pad.
    Launch,
    /// Going through a teleporter.
    Teleport,
}

impl Travel {
    pub(crate) fn sentence(self) -> String {
        let means =
            ["only walking", "crouching", "a jump", "a ladder", "swimming", "a ride", "a launcher", "a teleporter"];
        format!("It takes {}.", means[self as usize])
    }

    /// As in "The player gets here by ...".
    pub(crate) fn means(self) -> &'static str {
        ["walking", "crouching", "jumping", "ladder", "swimming", "riding", "launcher", "teleporter"][self as usize]
    }
}

/// The controls of each tick of a move.
pub type Tape = Arc<[Controls]>;

/// A move that ends exactly at a place, so that any path of edges can be played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    pub to: PlaceId,
    pub kind: Travel,
    /// Beyond what it takes to be at the place that it leads from.
    pub needs: Needs,
    /// `None` if it is enough to head straight for the place, or on a ride to wait.
    pub tape: Option<Tape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    Ground,
    /// At the surface of some water, or under its ceiling. Swimmers go from column to column there.
    Afloat,
    /// On the bottom, under a place that is afloat.
    Sunk,
    /// No real place: it stands for dying, or for one exit.
    Ending,
}

/// How a place depends on the gates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Footing {
    pub needs: Needs,
    /// The gate that the body stands on, and its station.
    pub carrier: Option<(GateId, u8)>,
    /// The index of the search's layout in which the place was found.
    pub layout: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// In the middle of the column, unless something is in the way there, or the body has landed here.
    pub feet: Vec3,
    pub column: IVec2,
    pub crouched: bool,
    pub kind: PlaceKind,
    /// False if the search has gone through a gate that no real run gets through.
    is_reached: bool,
    footing: u32,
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
            kind: PlaceKind::Ground,
            is_reached: true,
            footing: 0,
            first_travel,
            depth: 0,
            beside: [NONE; 4],
            latest_edge: NONE,
            earlier_in_column: NONE,
        }
    }

    #[must_use]
    pub fn of_kind(self, kind: PlaceKind) -> Self {
        Self { kind, ..self }
    }

    /// How the places [beside](Self::beside) it are got to.
    fn travel_beside(&self) -> Travel {
        if self.kind == PlaceKind::Afloat { Travel::Swim } else { Travel::Walk }
    }

    pub fn beside(&self) -> impl Iterator<Item = PlaceId> + use<> {
        self.beside.into_iter().filter(|id| *id != NONE)
    }

    pub fn is_open_towards(&self, offset: IVec2) -> bool {
        side_of(offset).is_some_and(|side| self.beside[side] != NONE)
    }

    /// Whether a wall, an edge or rough ground lies next to it.
    pub fn is_on_a_rim(&self) -> bool {
        self.kind == PlaceKind::Ground && self.beside.contains(&NONE)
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
    /// The exits, whose places follow that of death. A search with an eased limit has no endings.
    pub exits: Vec<EntityId>,
    footings: Vec<Footing>,
    footing_ids: FxHashMap<Footing, u32>,
    /// For each footing, whether its places exist in the layout that is being searched.
    is_present: Vec<bool>,
}

impl std::ops::Index<PlaceId> for Graph {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id as usize]
    }
}

impl Graph {
    pub fn new(grid: Grid, radius: f32, starts: impl IntoIterator<Item = (Place, Footing)>) -> Self {
        let mut graph = Self {
            grid,
            places: Vec::new(),
            start_count: 0,
            same_ground: radius,
            edges: Vec::new(),
            latest_in_column: FxHashMap::default(),
            ground_cells: 0,
            exits: Vec::new(),
            footings: vec![Footing::default()],
            footing_ids: FxHashMap::from_iter([(Footing::default(), 0)]),
            is_present: vec![true],
        };
        for (start, footing) in starts {
            graph.start_count = graph.add(start, footing) + 1;
        }
        graph
    }

    /// Call before any other place is added. Each exit comes with its position.
    pub fn add_endings(&mut self, exits: impl Iterator<Item = (EntityId, Vec3)>) {
        let ending = |position| Place::new(position, IVec2::ZERO, false).of_kind(PlaceKind::Ending);
        self.places.push(ending(self.places[0].feet));
        for (exit, position) in exits {
            self.exits.push(exit);
            self.places.push(ending(position));
        }
    }

    pub fn death(&self) -> PlaceId {
        self.start_count
    }

    /// In the order of [`Self::exits`].
    pub fn exit_places(&self) -> std::ops::Range<PlaceId> {
        self.death() + 1..self.death() + 1 + self.exits.len() as PlaceId
    }

    pub fn ids(&self) -> std::ops::Range<PlaceId> {
        0..self.places.len() as PlaceId
    }

    /// The places where the player can be.
    pub fn reached(&self) -> impl Iterator<Item = PlaceId> {
        self.ids().filter(|id| self[*id].is_reached && self[*id].kind != PlaceKind::Ending)
    }

    /// The reached places on dry ground that exist with the gates at these stations.
    pub fn ground_at(&self, stations: &[u8]) -> impl Iterator<Item = PlaceId> {
        self.reached().filter(|id| self[*id].kind == PlaceKind::Ground && self.footing(*id).needs.are_met_at(stations))
    }

    pub fn footing(&self, id: PlaceId) -> &Footing {
        &self.footings[self[id].footing as usize]
    }

    /// From now on, the columns have only the places that exist with the gates at these stations.
    pub fn show_layout(&mut self, stations: &[u8]) {
        self.is_present = self.footings.iter().map(|footing| footing.needs.are_met_at(stations)).collect();
    }

    /// From now on, the columns have the places of every layout that `is_reached` is true for.
    pub fn keep_reached(&mut self, is_reached: impl Fn(PlaceId) -> bool) {
        self.is_present.fill(true);
        (0..).zip(&mut self.places).for_each(|(id, place)| place.is_reached = is_reached(id));
        self.ground_cells = self.reached().filter(|id| self.is_first_on_its_ground(*id)).count();
    }

    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.latest_in_column.keys().copied().filter(|column| self.in_column(*column).next().is_some())
    }

    /// Those that are afloat too. The latest place is first.
    pub fn all_in_column(&self, column: IVec2) -> impl Iterator<Item = PlaceId> {
        let earlier = |id: &PlaceId| Some(self[*id].earlier_in_column).filter(|id| *id != NONE);
        let ids = std::iter::successors(self.latest_in_column.get(&column).copied(), earlier);
        ids.filter(|id| self[*id].is_reached && self.is_present[self[*id].footing as usize])
    }

    /// The places on the ground or on the bottom. The latest is first.
    pub fn in_column(&self, column: IVec2) -> impl Iterator<Item = PlaceId> {
        self.all_in_column(column).filter(|id| self[*id].kind != PlaceKind::Afloat)
    }

    pub fn afloat_in(&self, column: IVec2) -> impl Iterator<Item = PlaceId> {
        self.all_in_column(column).filter(|id| self[*id].kind == PlaceKind::Afloat)
    }

    pub fn columns_around(&self, point: Vec3, reach: i32) -> impl Iterator<Item = IVec2> + use<> {
        let middle = self.grid.column_of(point);
        (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |y| middle.saturating_add(IVec2::new(x, y))))
    }

    /// The places in the columns up to `reach` columns from that of `point`, at any height.
    pub fn around(&self, point: Vec3, reach: i32) -> impl Iterator<Item = PlaceId> {
        self.columns_around(point, reach).flat_map(|column| self.in_column(column))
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

    /// One place for each cell of the reached ground.
    pub fn ground(&self) -> impl Iterator<Item = PlaceId> {
        self.reached().filter(|id| self.is_first_on_its_ground(*id))
    }

    fn is_first_on_its_ground(&self, id: PlaceId) -> bool {
        self.place_in(self[id].column, self.grid.height(self[id].feet)) == Some(id)
    }

    pub fn add(&mut self, place: Place, footing: Footing) -> PlaceId {
        let id = self.ids().end;
        let footing = *self.footing_ids.entry(footing).or_insert_with_key(|footing| {
            self.footings.push(footing.clone());
            self.is_present.push(true);
            self.footings.len() as u32 - 1
        });
        let earlier_in_column = self.latest_in_column.insert(place.column, id).unwrap_or(NONE);
        self.places.push(Place { earlier_in_column, footing, ..place });
        self.ground_cells += usize::from(self.is_first_on_its_ground(id));
        id
    }

    pub fn link(&mut self, from: PlaceId, edge: Edge) {
        let is_as_good =
            |known: &Edge| known.to == edge.to && known.kind <= edge.kind && known.needs.beyond(&edge.needs).is_empty();
        let is_known = self[from].beside.contains(&edge.to) || self.edges_but_beside(from).any(is_as_good);
        if from != edge.to && !is_known {
            let earlier = std::mem::replace(&mut self.places[from as usize].latest_edge, self.edges.len() as u32);
            self.edges.push((edge, earlier));
        }
    }

    /// Notes a straight move that can be made in both directions. `needs` has those of both places.
    pub fn link_both_ways(&mut self, from: PlaceId, to: PlaceId, kind: Travel, needs: &Needs) {
        let [there, back] = [from, to].map(|id| needs.beyond(&self.footing(id).needs));
        let is_free = |side: &usize| self[from].beside[*side] == NONE && self[to].beside[side ^ 1] == NONE;
        if let Some(side) = side_of(self[to].column - self[from].column).filter(is_free)
            && [from, to].iter().all(|id| self[*id].travel_beside() == kind)
            && there.is_empty()
            && back.is_empty()
        {
            self.places[from as usize].beside[side] = to;
            self.places[to as usize].beside[side ^ 1] = from;
        } else {
            self.link(from, Edge { to, kind, needs: there, tape: None });
            self.link(to, Edge { to: from, kind, needs: back, tape: None });
        }
    }

    pub fn edges_from(&self, id: PlaceId) -> impl Iterator<Item = Edge> {
        let kind = self[id].travel_beside();
        self[id].beside().map(move |to| Edge { to, kind, ..Edge::default() }).chain(self.edges_but_beside(id).cloned())
    }

    /// All edges but those to the places beside, each with the place that it leads from.
    pub fn listed_edges(&self) -> impl Iterator<Item = (PlaceId, &Edge)> {
        self.ids().flat_map(|id| self.edges_but_beside(id).map(move |edge| (id, edge)))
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
        let cells = ids.iter().filter(|id| self.is_first_on_its_ground(**id)).count();
        cells.max(ids.len().min(1)) as f32 * self.grid.cell.powi(2)
    }
}
