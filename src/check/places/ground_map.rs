//! The reached ground as a grid seen from above, packed so that a shader can look up any point in it.

use std::sync::Arc;

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::graph::{Graph, Place, PlaceId, Travel};
use crate::level::Frame;

/// An entry is a height in metres, as an `f32`, whose lowest [`FLAG_WIDTH`] bits are replaced by these three.
const ACCESS_MASK: u32 = 15;
const HAS_NEXT: u32 = 16;
const IS_ENTRY: u32 = 32;
const FLAG_WIDTH: u32 = 6;

/// What it takes to get to some ground. `shaders/reach.wgsl` has the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    By(Travel),
    NoWayOn,
}

impl Access {
    pub const ALL: [Self; 9] = [
        Self::By(Travel::Walk),
        Self::By(Travel::Crouch),
        Self::By(Travel::Jump),
        Self::By(Travel::Ladder),
        Self::By(Travel::Swim),
        Self::By(Travel::Ride),
        Self::By(Travel::Launch),
        Self::By(Travel::Teleport),
        Self::NoWayOn,
    ];

    pub fn title(self) -> &'static str {
        if let Self::By(travel) = self { travel.means() } else { "no way on" }
    }

    pub fn of(needs: Travel, is_trapped: bool) -> Self {
        if is_trapped { Self::NoWayOn } else { Self::By(needs) }
    }

    fn index(self) -> u32 {
        if let Self::By(travel) = self { travel as u32 } else { Self::ALL.len() as u32 - 1 }
    }
}

/// It is in world space: metres, with Y up.
#[derive(Debug)]
pub struct GroundMap {
    /// The first column's x and z, in cells.
    pub origin: IVec2,
    /// How many columns there are along x and along z.
    pub size: IVec2,
    pub cell: f32,
    /// A word for each column, row after row, and then the lists of the columns that have several storeys.
    /// A column's word is zero, or its only entry, or the index of its list shifted past the flags.
    pub words: Arc<[u32]>,
    /// The heights of the lowest and the highest ground.
    pub heights: [f32; 2],
    /// In square metres.
    pub area: f32,
    /// Those that it has, in their order.
    pub accesses: Vec<Access>,
}

impl GroundMap {
    /// The words fit into a square texture of this side, which every GPU has.
    const MAX_SIDE: usize = 2048;

    /// A place with no access is left out.
    pub(in crate::check) fn of(graph: &Graph, frame: &Frame, access: impl Fn(PlaceId) -> Option<Access>) -> Self {
        let mut maps = (1..).filter_map(|stride| Self::of_every_nth_column(graph, frame, &access, stride));
        maps.next().expect("a long enough stride leaves a single column")
    }

    /// `None` if there would be too many words.
    fn of_every_nth_column(
        graph: &Graph,
        frame: &Frame,
        access: impl Fn(PlaceId) -> Option<Access>,
        stride: i32,
    ) -> Option<Self> {
        let coarse = |column: IVec2| column.div_euclid(IVec2::splat(stride));
        let origin = coarse(graph.columns().fold(graph[0].column, IVec2::min));
        let size = coarse(graph.columns().fold(graph[0].column, IVec2::max)) - origin + 1;
        let fits = |words: usize| (words <= Self::MAX_SIDE.pow(2)).then_some(words);
        let mut words = vec![0; fits(size.x as usize * size.y as usize)?];
        let height = |place: &Place| frame.metres(graph.grid.height(place.feet));
        let entry = |id: PlaceId| {
            Some(height(&graph[id]).to_bits() >> FLAG_WIDTH << FLAG_WIDTH | IS_ENTRY | access(id)?.index())
        };
        for column in graph.columns() {
            let IVec2 { x, y } = coarse(column) - origin;
            let index = (y * size.x + x) as usize;
            if words[index] != 0 {
                continue;
            }
            let list = words.len();
            words.extend(graph.in_column(column).filter_map(entry).map(|entry| entry | HAS_NEXT));
            if words.len() == list {
                continue;
            }
            *words.last_mut()? &= !HAS_NEXT;
            words[index] = if words.len() == list + 1 { words.pop()? } else { (list as u32) << FLAG_WIDTH };
        }
        fits(words.len())?;
        let heights = || graph.reached().map(|id| height(&graph[id]));
        let used = graph.reached().filter_map(&access).fold(0u32, |used, access| used | 1 << access.index());
        Some(Self {
            origin,
            size,
            cell: frame.metres(graph.grid.cell) * stride as f32,
            words: words.into(),
            heights: [heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max)],
            area: frame.square_metres(graph.area()),
            accesses: Access::ALL.into_iter().filter(|access| used >> access.index() & 1 != 0).collect(),
        })
    }

    /// Each column that may have ground, in cells from the world's origin.
    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        (0..self.size.y).flat_map(move |y| (0..self.size.x).map(move |x| self.origin + IVec2::new(x, y)))
    }

    /// The height of each reached ground in a column, and what it takes.
    pub fn in_column(&self, column: IVec2) -> impl Iterator<Item = (f32, Access)> {
        let entries = self.entries(column.saturating_sub(self.origin)).unwrap_or_default();
        entries.iter().map(|entry| (f32::from_bits(*entry), Access::ALL[(entry & ACCESS_MASK) as usize]))
    }

    fn entries(&self, column: IVec2) -> Option<&[u32]> {
        if column.min_element() < 0 || column.cmpge(self.size).any() {
            return None;
        }
        let index = (column.y * self.size.x + column.x) as usize;
        let first = match self.words[index] {
            0 => return None,
            word if word & IS_ENTRY != 0 => index,
            word => (word >> FLAG_WIDTH) as usize,
        };
        self.words[first..].split_inclusive(|entry| entry & HAS_NEXT == 0).next()
    }

    /// The highest reached ground under a point of world space.
    pub fn under(&self, point: Vec3) -> Option<(f32, Access)> {
        let entries = self.in_column((point.xz() / self.cell).floor().as_ivec2());
        entries.filter(|(height, _)| *height <= point.y).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
