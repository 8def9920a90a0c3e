//! The level's free space, as upright spans on a grid of columns. It comes from the geometry alone.
//!
//! A span is where a ball that is thinner than the body fits. Wherever the body can be, the nearest column has a span,
//! and every wall ends the spans of a column beside it. So the spans tell which moves are worth trying.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError, RwLock};

use glam::{IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::ball_drop::UprightTriangle;
use super::layout::{Layout, LocalLayout};
use crate::WalkerSize;
use crate::geom::{Aabb, Triangle};
use crate::level::Level;

/// The most that a near miss eases a limit, as a fraction of itself. The spans also serve a body that is smaller by this much.
pub const MAX_EASING: f32 = 0.2;

/// The side of a tile, in columns. A tile is made when it is first read.
pub const TILE: i32 = 16;

/// The offsets of a column's neighbours: first the four beside it, in opposite pairs, and then the diagonal ones.
pub const NEIGHBOURS: [IVec2; 8] =
    [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y, IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];

/// The columns, which stand in the middles of square cells.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The width of a cell, in the file's units.
    pub cell: f32,
    pub up: Vec3,
    upright: Mat3,
}

impl Grid {
    pub fn new(level: &Level, size: WalkerSize) -> Self {
        let up = level.frame.up;
        Self { cell: (1.0 - MAX_EASING) * size.radius, up: up.vector(), upright: up.upright() }
    }

    /// Where a point is as seen from above.
    pub fn horizontal(&self, point: Vec3) -> Vec2 {
        (self.upright * point).xz()
    }

    pub fn height(&self, point: Vec3) -> f32 {
        point.dot(self.up)
    }

    /// The part of `vector` that is not along the up axis.
    pub fn flattened(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    pub fn column_of(&self, point: Vec3) -> IVec2 {
        (self.horizontal(point) / self.cell).floor().as_ivec2()
    }

    pub fn point(&self, column: IVec2, height: f32) -> Vec3 {
        let middle = (column.as_vec2() + 0.5) * self.cell;
        self.upright.transpose() * Vec3::new(middle.x, height, middle.y)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The height of the point that the ball rests on. Minus infinity over the void.
    pub floor: f32,
    /// The height of the ball's top where it can rise no further.
    pub ceiling: f32,
    /// The upward part of the normal at the floor.
    pub upward: f32,
    /// The floor's triangle.
    pub triangle: u32,
}

impl Span {
    const ALL_FREE: Self = Self { floor: f32::NEG_INFINITY, ceiling: f32::INFINITY, upward: 0.0, triangle: 0 };

    pub fn is_over_the_void(&self) -> bool {
        self.floor == f32::NEG_INFINITY
    }
}

pub struct Tile {
    /// For each column, row after row, the index of its first span. The last entry is the count of all.
    starts: Vec<u32>,
    spans: Vec<Span>,
    /// In the order of their columns' indices.
    ledges: Vec<(usize, Vec3)>,
    /// For each column, a bit for each of its spans and ledges on which the true body has been found not to stand.
    no_footholds: Vec<AtomicU8>,
}

fn index_in_tile(column: IVec2) -> usize {
    ((column.y & (TILE - 1)) * TILE + (column.x & (TILE - 1))) as usize
}

impl Tile {
    /// From the lowest up.
    pub fn spans(&self, column: IVec2) -> &[Span] {
        let index = index_in_tile(column);
        &self.spans[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Many floods ask about the same steep or deadly ground, so each span and ledge remembers that it is no target.
    pub fn has_no_foothold(&self, (column, index): (IVec2, usize)) -> bool {
        self.no_footholds[index_in_tile(column)].load(Relaxed) & 1u8.unbounded_shl(index as u32) != 0
    }

    pub fn note_no_foothold(&self, (column, index): (IVec2, usize)) {
        self.no_footholds[index_in_tile(column)].fetch_or(1u8.unbounded_shl(index as u32), Relaxed);
    }

    /// Points on the ledges beside a column that are too narrow to be any span's floor. The round foot may still stand there.
    pub fn ledges(&self, column: IVec2) -> impl Iterator<Item = Vec3> {
        let index = index_in_tile(column);
        let from_the_first = &self.ledges[self.ledges.partition_point(|(other, _)| *other < index)..];
        from_the_first.iter().take_while(move |(other, _)| *other == index).map(|(_, point)| *point)
    }
}

pub struct Heightfield<'a> {
    pub level: &'a Level,
    pub grid: Grid,
    ball_radius: f32,
    /// A lower span has no room for a body.
    min_height: f32,
    tiles: RwLock<FxHashMap<(IVec2, LocalLayout), Arc<Tile>>>,
}

/// The heights at which one triangle blocks the ball's centre in one column.
struct Blocked {
    column: u16,
    triangle: u32,
    low: f32,
    high: f32,
    /// The height of the point that the ball touches at `high`.
    contact: f32,
}

impl<'a> Heightfield<'a> {
    /// With a `stride` over 1, only every so many columns are kept, and thin walls may pass between them.
    pub fn new(level: &'a Level, size: WalkerSize, stride: i32) -> Self {
        let mut grid = Grid::new(level, size);
        let ball_radius = grid.cell / 2.0;
        grid.cell *= stride as f32;
        let min_height = (1.0 - MAX_EASING) * size.crouch_height();
        Self { level, grid, ball_radius, min_height, tiles: RwLock::default() }
    }

    pub fn reader<'b>(&'b self, layout: &'b Layout) -> SpanReader<'b> {
        SpanReader { field: self, layout, tiles: FxHashMap::default() }
    }

    pub fn tile(&self, key: IVec2, layout: &Layout) -> Arc<Tile> {
        let first = key * TILE;
        let corners = [self.grid.point(first, -f32::MAX), self.grid.point(first + TILE - 1, f32::MAX)];
        let region = Aabb::around(corners).grown(self.grid.cell);
        let key = (key, layout.within(region));
        if let Some(tile) = self.tiles.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(tile);
        }
        let tile = Arc::new(self.rasterise(first, &layout.triangles_near(region)));
        self.tiles.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(&tile));
        tile
    }

    fn rasterise(&self, first: IVec2, triangles: &[(u32, Triangle)]) -> Tile {
        let mut blocks = Vec::new();
        for &triangle in triangles {
            self.add_blocks(triangle, first, &mut blocks);
        }
        blocks.sort_by(|a, b| a.column.cmp(&b.column).then(a.low.total_cmp(&b.low)));

        let no_footholds = (0..TILE * TILE).map(|_| AtomicU8::new(0)).collect();
        let mut tile = Tile { starts: vec![0], spans: Vec::new(), ledges: Vec::new(), no_footholds };
        let mut blocks = blocks.iter().peekable();
        for column in 0..(TILE * TILE) as u16 {
            let mut open = Span::ALL_FREE;
            let mut blocked_up_to = f32::NEG_INFINITY;
            while let Some(block) = blocks.next_if(|block| block.column == column) {
                let ceiling = block.low + self.ball_radius;
                if block.low > blocked_up_to && ceiling - open.floor >= self.min_height {
                    tile.spans.push(Span { ceiling, ..open });
                }
                if block.high > blocked_up_to {
                    blocked_up_to = block.high;
                    let upward = (block.high - block.contact) / self.ball_radius;
                    open = Span { floor: block.contact, upward, triangle: block.triangle, ..Span::ALL_FREE };
                }
            }
            tile.spans.push(open);
            tile.starts.push(tile.spans.len() as u32);
        }
        tile.spans.shrink_to_fit();
        tile.ledges = self.narrow_ledges(&tile, first, triangles);
        tile
    }

    /// Looks along the edges of the triangles that are nearly level, for points that no span has as its floor.
    fn narrow_ledges(&self, tile: &Tile, first: IVec2, triangles: &[(u32, Triangle)]) -> Vec<(usize, Vec3)> {
        let grid = self.grid;
        let is_in_tile = |column: &IVec2| (*column - first).as_uvec2().max_element() < TILE as u32;
        let floors = triangles
            .iter()
            .map(|(_, triangle)| *triangle)
            .filter(|triangle| grid.height(triangle.normal()).abs() > 0.5);
        let edges = floors.flat_map(|Triangle { corners: [a, b, c] }| [[a, b], [b, c], [c, a]]);
        // One for each column and band of height.
        let mut ledges: BTreeMap<(usize, i32), (f32, Vec3)> = BTreeMap::new();
        for point in edges.flat_map(|ends| self.points_in_tile(ends, first)) {
            let (height, middle) = (grid.height(point), grid.column_of(point));
            let around =
                || std::iter::once(IVec2::ZERO).chain(NEIGHBOURS).map(|offset| middle + offset).filter(is_in_tile);
            if around().flat_map(|column| tile.spans(column)).any(|span| (span.floor - height).abs() < grid.cell) {
                continue;
            }
            let has_room = |span: &Span| span.floor < height && span.ceiling >= height + self.min_height;
            for column in around().filter(|column| tile.spans(*column).iter().any(has_room)) {
                let outwards = grid.point(column, height) - point;
                let ledge = (outwards.length(), point + outwards.normalize_or_zero() * self.ball_radius);
                let nearest =
                    ledges.entry((index_in_tile(column), (height / grid.cell).floor() as i32)).or_insert(ledge);
                *nearest = if ledge.0 < nearest.0 { ledge } else { *nearest };
            }
        }
        ledges.into_iter().map(|((index, _), (_, point))| (index, point)).collect()
    }

    /// Points at most a cell apart, along the part of an edge that lies in a tile.
    fn points_in_tile(&self, [from, to]: [Vec3; 2], first: IVec2) -> impl Iterator<Item = Vec3> + use<> {
        let (start, delta) =
            (self.grid.horizontal(from) / self.grid.cell, self.grid.horizontal(to - from) / self.grid.cell);
        let [a, b] = [first.as_vec2() - 0.5, (first + TILE).as_vec2() + 0.5].map(|side| (side - start) / delta);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
        let count =
            if enters <= leaves { ((leaves - enters) * delta.length()).min(2.0 * TILE as f32) as u32 + 2 } else { 0 };
        (0..count).map(move |step| from.lerp(to, enters + (leaves - enters) * step as f32 / (count - 1) as f32))
    }

    fn add_blocks(&self, (triangle, Triangle { corners }): (u32, Triangle), first: IVec2, blocks: &mut Vec<Blocked>) {
        let (cell, radius) = (f64::from(self.grid.cell), f64::from(self.ball_radius));
        let corners @ [a, b, c] = corners.map(|corner| (self.grid.upright * corner).as_dvec3());
        let min = ((a.min(b).min(c).xz() - radius) / cell - 0.5).ceil().as_ivec2().max(first);
        let max = ((a.max(b).max(c).xz() + radius) / cell - 0.5).floor().as_ivec2().min(first + TILE - 1);
        let shape = UprightTriangle::new(corners);
        for y in min.y..=max.y {
            for x in min.x..=max.x {
                if let Some([low, high, contact]) = shape.blocks((IVec2::new(x, y).as_dvec2() + 0.5) * cell, radius) {
                    let column = ((y - first.y) * TILE + x - first.x) as u16;
                    blocks.push(Blocked {
                        column,
                        triangle,
                        low: low as f32,
                        high: high as f32,
                        contact: contact as f32,
                    });
                }
            }
        }
    }
}

/// One thread's way to the spans. It keeps the tiles that it has read, so that it seldom takes the lock.
pub struct SpanReader<'a> {
    pub field: &'a Heightfield<'a>,
    pub layout: &'a Layout,
    tiles: FxHashMap<IVec2, Arc<Tile>>,
}

impl SpanReader<'_> {
    pub fn tile_of(&mut self, column: IVec2) -> &Tile {
        let key = column.div_euclid(IVec2::splat(TILE));
        self.tiles.entry(key).or_insert_with(|| self.field.tile(key, self.layout))
    }

    pub fn spans(&mut self, column: IVec2) -> &[Span] {
        self.tile_of(column).spans(column)
    }

    /// The span that holds a height, with its index in the column.
    pub fn span_at(&mut self, column: IVec2, height: f32) -> Option<(usize, Span)> {
        self.spans(column).iter().copied().enumerate().find(|(_, span)| (span.floor..=span.ceiling).contains(&height))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::level::tests::level_of;
    use crate::testing::{clutter, seeded};

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn span_ends_where_a_cast_ball_stops(triangles in clutter(), radius in 0.3f32..2.0) {
            let level = level_of(&triangles);
            let field = Heightfield::new(&level, WalkerSize { radius, height: 2.0 * radius, ..WalkerSize::default() }, 1);
            let layout = Layout::first(&level, &[]);
            let mut reader = field.reader(&layout);
            for column in (-20..20).flat_map(|x| (-20..20).map(move |y| IVec2::new(x, y))) {
                for span in reader.spans(column) {
                    let middle = field.grid.point(column, f32::midpoint(span.floor.max(-99.0), span.ceiling.min(99.0)));
                    let stop = |height: f32| {
                        let hit = level.tree.cast_sphere(middle, middle.with_y(height), field.ball_radius);
                        hit.map_or(height, |hit| middle.y + (height - middle.y) * hit.t)
                    };
                    let lowest = (span.floor + span.upward * field.ball_radius).max(-100.0);
                    let highest = (span.ceiling - field.ball_radius).min(100.0);
                    prop_assert!((stop(-100.0) - lowest).abs() < 0.01, "{span:?} stops at {}", stop(-100.0));
                    prop_assert!((stop(100.0) - highest).abs() < 0.01, "{span:?} stops at {}", stop(100.0));
                }
            }
        }
    }
}
