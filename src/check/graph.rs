//! The places that the walker has stood in, how it got to each, and which of them have a way back.

use disjoint::DisjointSet;
use glam::{IVec2, IVec3, Mat3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::moves::{Effort, Headings, KeySequence};
use crate::level::Frame;

/// Two bodies in one column are in the same place if their heights differ by less than this many cells.
const SAME_PLACE: f32 = 0.75;

/// Ground in a column is taken to be a place's own if their heights differ by less than this many cells.
/// A slope of 45° rises by one cell across the column.
const SAME_GROUND: f32 = 1.25;

/// Places in one column that are nearer than this many cells count once in an area. No body fits between them.
const SAME_STOREY: f32 = 2.0;

/// Steep ground is remembered in cubes of this many cells.
const PATCH: f32 = 1.5;

pub type PlaceId = u32;

/// The first state in which the walker has stood in a cell. Moves start from exactly that state, so
/// the moves of a place's ancestors are a recording that leads to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub feet: Vec3,
    pub crouched: bool,
    pub parent: Option<PlaceId>,
    /// The move from the parent.
    pub made: KeySequence,
    pub needs: Effort,
    /// Whether a way back to the start is known.
    pub returns: bool,
    /// Whether the body walked here freely, and stands on a face.
    pub is_open: bool,
    /// Whether a move from here has left the level.
    pub has_fallen: bool,
    pub obstacles: Obstacles,
    /// The place that was found before this one in the same column.
    pub earlier_in_column: Option<PlaceId>,
}

/// The headings in which a walk from a place has met something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Obstacles {
    pub blocked: Headings,
    /// Blocked, and less so for a body that crouches.
    pub overhead: Headings,
    /// The body left the ground.
    pub off_edge: Headings,
}

impl Obstacles {
    pub fn any(self) -> Headings {
        self.blocked.union(self.off_edge)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            blocked: self.blocked.union(other.blocked),
            overhead: self.overhead.union(other.overhead),
            off_edge: self.off_edge.union(other.off_edge),
        }
    }
}

pub struct Graph {
    pub places: Vec<Place>,
    /// The width of a cell, in the file's units.
    pub cell: f32,
    pub up: Vec3,
    upright: Mat3,
    /// The patches of steep ground that a body has slid over, each with whether every such slide left the level.
    pub slopes: FxHashMap<IVec3, bool>,
    /// The latest place in each column of cells.
    columns: FxHashMap<IVec2, PlaceId>,
    /// For a place with no way back, the others with none that have a move to it.
    sources: FxHashMap<PlaceId, SmallVec<[PlaceId; 4]>>,
    /// How many places count in the area.
    ground_cells: usize,
}

impl std::ops::Index<PlaceId> for Graph {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id as usize]
    }
}

impl Graph {
    pub fn new(frame: &Frame, cell: f32) -> Self {
        Self {
            places: Vec::new(),
            cell,
            up: frame.up.vector(),
            upright: frame.up.upright(),
            slopes: FxHashMap::default(),
            columns: FxHashMap::default(),
            sources: FxHashMap::default(),
            ground_cells: 0,
        }
    }

    pub fn ids(&self) -> std::ops::Range<PlaceId> {
        0..self.places.len() as PlaceId
    }

    /// Where a point is as seen from above.
    pub fn horizontal(&self, point: Vec3) -> Vec2 {
        (self.upright * point).xz()
    }

    pub fn column_of(&self, point: Vec3) -> IVec2 {
        (self.horizontal(point) / self.cell).floor().as_ivec2()
    }

    pub fn patch_of(&self, feet: Vec3) -> IVec3 {
        (feet / (PATCH * self.cell)).floor().as_ivec3()
    }

    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.columns.keys().copied()
    }

    /// The latest place is first.
    pub fn in_column(&self, column: IVec2) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(self.columns.get(&column).copied(), |&id| self[id].earlier_in_column)
    }

    /// The places in the columns up to `reach` columns from that of `point`, at any height.
    pub fn around(&self, point: Vec3, reach: i32) -> impl Iterator<Item = PlaceId> {
        let middle = self.column_of(point);
        let offsets = (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |y| IVec2::new(x, y)));
        offsets.flat_map(move |offset| self.in_column(middle.saturating_add(offset)))
    }

    /// The place of a body with its feet at `feet`.
    pub fn place_at(&self, feet: Vec3) -> Option<PlaceId> {
        self.in_column(self.column_of(feet)).find(|&id| self.is_within(id, feet, SAME_PLACE))
    }

    /// A place on the ground that `point` is on or near.
    pub fn place_near(&self, point: Vec3) -> Option<PlaceId> {
        self.in_column(self.column_of(point)).find(|&id| self.is_within(id, point, SAME_GROUND))
    }

    /// Whether there is a place at the height of `feet`, in their column or in one next to it.
    pub fn is_beside(&self, feet: Vec3) -> bool {
        self.place_at(feet).is_some() || self.around(feet, 1).any(|id| self.is_within(id, feet, SAME_PLACE))
    }

    fn is_within(&self, id: PlaceId, point: Vec3, cells: f32) -> bool {
        (self[id].feet - point).dot(self.up).abs() < cells * self.cell
    }

    pub fn add(&mut self, place: Place) -> PlaceId {
        let id = self.ids().end;
        let earlier_in_column = self.columns.insert(self.column_of(place.feet), id);
        self.places.push(Place { earlier_in_column, ..place });
        self.ground_cells += usize::from(self.is_first_on_its_ground(id, |_| true));
        id
    }

    /// Notes that a move leads from one place to another.
    pub fn link(&mut self, from: PlaceId, to: PlaceId) {
        if self[from].returns || from == to {
            return;
        }
        if !self[to].returns {
            let sources = self.sources.entry(to).or_default();
            if !sources.contains(&from) {
                sources.push(from);
            }
            return;
        }
        let mut pending = vec![from];
        while let Some(id) = pending.pop() {
            self.places[id as usize].returns = true;
            pending.extend(self.sources.remove(&id).unwrap_or_default());
        }
    }

    /// The places that have a move to `id`. They are kept only while neither end has a way back.
    pub fn sources_of(&self, id: PlaceId) -> &[PlaceId] {
        self.sources.get(&id).map_or(&[], SmallVec::as_slice)
    }

    /// This place, its parent, and so on back to where the search began.
    pub fn ancestry(&self, id: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// In the file's units.
    pub fn area(&self) -> f32 {
        self.ground_cells as f32 * self.cell.powi(2)
    }

    /// The area of some places, whose ids are sorted.
    pub fn area_of(&self, ids: &[PlaceId]) -> f32 {
        let is_member = |id| ids.binary_search(&id).is_ok();
        ids.iter().filter(|&&id| self.is_first_on_its_ground(id, is_member)).count() as f32 * self.cell.powi(2)
    }

    fn is_first_on_its_ground(&self, id: PlaceId, is_member: impl Fn(PlaceId) -> bool) -> bool {
        let mut earlier = std::iter::successors(self[id].earlier_in_column, |&id| self[id].earlier_in_column);
        !earlier.any(|other| self.is_within(other, self[id].feet, SAME_STOREY) && is_member(other))
    }

    /// Divides places with no way back into groups that are joined by moves or lie side by side.
    /// The ids are sorted, and so are those of each group.
    pub fn groups(&self, ids: &[PlaceId]) -> Vec<Vec<PlaceId>> {
        let mut sets = DisjointSet::with_len(ids.len());
        for (index, &id) in ids.iter().enumerate() {
            let feet = self[id].feet;
            let neighbours = self.around(feet, 1).filter(|&other| self.is_within(other, feet, SAME_GROUND));
            for other in neighbours.chain(self.sources_of(id).iter().copied()) {
                if let Ok(other_index) = ids.binary_search(&other) {
                    sets.join(index, other_index);
                }
            }
        }
        sets.sets().into_iter().map(|set| set.into_iter().map(|index| ids[index]).collect()).collect()
    }
}
