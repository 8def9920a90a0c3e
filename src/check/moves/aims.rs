//! Finds the jumps and the drops that are worth trying, by flooding the air from many places at once.
//!
//! A flight is a little higher and longer here than the body's, and passes narrower gaps, so that none is ruled out
//! wrongly. The flood goes round corners. The real walker then proves each aim.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use crate::WalkerSize;
use crate::check::places::graph::{Graph, PlaceId};
use crate::check::space::heightfield::{Heightfield, NEIGHBOURS, Span, SpanReader};

/// A path along the grid is longer than the straight line by at most the inverse of this.
const GRID_DETOUR: f32 = 0.924;

/// What a flight can gain at its two ends, in cells: the ground goes on past a column, and the round foot overhangs it.
const OVERHANGS: f32 = 3.0;

/// Heights that differ by less than this many radii are alike.
const HEIGHT_SLACK: f32 = 0.05;

/// A flight over more than this many cells is long.
pub const LONG_FLIGHT: usize = 16;

/// A column, and the index of a span in it. Its narrow ledges count on from its spans.
pub type SpanId = (IVec2, usize);

/// A column that a flight passes.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    /// The highest that the feet can be there.
    pub feet: Vec3,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Aim {
    pub from: PlaceId,
    pub target: SpanId,
    /// Where the feet are to land. `None` for a flight out of the level.
    pub landing: Option<Vec3>,
    /// From the place's column to the target's.
    pub path: Vec<Waypoint>,
    /// Of several aims at one target, the one with the most is the likeliest to succeed.
    pub spare_height: f32,
}

impl Aim {
    pub fn is_long(&self) -> bool {
        self.path.len() > LONG_FLIGHT
    }
}

/// What a flood is after.
pub trait Targets {
    /// Where to land, if the ground at `point`, which is in or beside a column, is wanted.
    fn landing(&mut self, id: SpanId, point: Vec3) -> Option<Vec3>;
    fn wants_a_fall(&self, column: IVec2) -> bool;
    /// The height of a place in the span whose own flights are tried too. A lower flight over it is no use.
    fn take_off_height(&self, column: IVec2, span: &Span) -> Option<f32>;
}

/// The highest flight of a body.
#[derive(Clone, Copy)]
pub struct FlightArc {
    pub size: WalkerSize,
    pub speed: f32,
    /// If not, the body runs off an edge.
    pub jumps: bool,
    /// Longer flights are not wanted.
    pub max_length: f32,
}

impl FlightArc {
    pub fn of_a_jump(size: WalkerSize, speed: f32) -> Self {
        Self { size, speed, jumps: true, max_length: f32::MAX }
    }

    pub fn apex(&self) -> f32 {
        if self.jumps { self.size.jump_height } else { 0.0 }
    }

    fn seconds_to_fall(&self, height: f32) -> f32 {
        (2.0 * height.max(0.0) / self.size.gravity).sqrt()
    }

    /// How far the body flies until it is `depth` under its apex.
    pub fn carry(&self, depth: f32) -> f32 {
        self.speed * (self.seconds_to_fall(self.apex()) + self.seconds_to_fall(depth))
    }

    /// How far the body gets before it must be under its apex. It may wait on the way up, so the rise costs no height.
    pub fn plateau(&self, cell: f32) -> f32 {
        self.carry(0.0) + OVERHANGS * cell
    }

    /// How far under its apex the body is, at `distance` beyond the plateau.
    pub fn fall(&self, distance: f32) -> f32 {
        0.5 * self.size.gravity * (distance / self.speed).max(0.0).powi(2)
    }

    pub fn slack(size: &WalkerSize) -> f32 {
        HEIGHT_SLACK * size.radius
    }

    /// How far over its feet the round foot can catch an edge.
    pub fn catch(size: &WalkerSize) -> f32 {
        size.radius * (1.0 - size.walkable_cosine() as f32) + Self::slack(size)
    }
}

/// One flight's arrival in a span.
#[derive(Clone, Copy)]
struct Arrival {
    id: SpanId,
    span: Span,
    height: f32,
    /// Along the grid.
    length: f32,
    /// How far the arc has fallen.
    fall: f32,
    from: PlaceId,
    previous: Option<u32>,
    is_over_a_target: bool,
}

struct Flood<'a, T> {
    field: &'a Heightfield<'a>,
    graph: &'a Graph,
    targets: &'a mut T,
    arc: FlightArc,
    cosine: f32,
    body_height: f32,
    /// How far the arc is level.
    plateau: f32,
    catch: f32,
    lowest: f32,
    /// The columns round the level. Nothing is gained by flying further out.
    bounds: [IVec2; 2],
    arrivals: Vec<Arrival>,
    /// The height and the length of the best arrival in each span. A lower one only matters if it is shorter.
    best: FxHashMap<SpanId, (f32, f32)>,
    pending: BinaryHeap<Reverse<(u32, u32)>>,
    /// What the targets have said of each floor and ledge.
    landings: FxHashMap<SpanId, Option<Vec3>>,
    /// For each target, the best arrival and the landing.
    aims: FxHashMap<SpanId, (u32, Option<Vec3>)>,
}

/// For each target at the rim of wanted ground or of the void, the best flight from any of `sources`.
pub fn find_aims(
    reader: &mut SpanReader,
    graph: &Graph,
    sources: &[PlaceId],
    arc: FlightArc,
    targets: &mut impl Targets,
) -> Vec<Aim> {
    let field = reader.field;
    let bounds = field.level.entities.reach.map_or(field.level.bounds(), |reach| reach.union(field.level.bounds()));
    let bounds = bounds.grown(OVERHANGS * field.grid.cell);
    let [a, b] = [bounds.min, bounds.max].map(|corner| field.grid.column_of(corner));
    let mut flood = Flood {
        field,
        graph,
        targets,
        arc,
        cosine: arc.size.walkable_cosine() as f32,
        body_height: arc.size.crouch_height(),
        plateau: arc.plateau(field.grid.cell),
        catch: FlightArc::catch(&arc.size),
        lowest: field.grid.height(bounds.min),
        bounds: [a.min(b), a.max(b)],
        arrivals: Vec::new(),
        best: FxHashMap::default(),
        pending: BinaryHeap::new(),
        landings: FxHashMap::default(),
        aims: FxHashMap::default(),
    };
    sources.iter().for_each(|from| flood.take_off(reader, *from));
    for index in 0..flood.arrivals.len() as u32 {
        flood.aim_at_ledges(reader, index);
        flood.spread(reader, index);
    }
    while let Some(Reverse((_, index))) = flood.pending.pop() {
        let Arrival { id, height, length, .. } = flood.arrivals[index as usize];
        let (best_height, best_length) = flood.best[&id];
        if height > best_height || length <= best_length {
            flood.aim_at_the_floor(index);
            flood.aim_at_ledges(reader, index);
            flood.spread(reader, index);
        }
    }
    flood.aims.iter().map(|(target, (index, landing))| flood.aim(*target, *index, *landing)).collect()
}

impl<T: Targets> Flood<'_, T> {
    fn landing(&mut self, id: SpanId, point: Vec3) -> Option<Vec3> {
        *self.landings.entry(id).or_insert_with(|| self.targets.landing(id, point))
    }

    fn aim_at_the_floor(&mut self, index: u32) {
        let Arrival { id, span, previous, .. } = self.arrivals[index as usize];
        let previous = self.arrivals[previous.unwrap_or(index) as usize];
        if span.is_over_the_void() {
            if !previous.span.is_over_the_void() && self.targets.wants_a_fall(id.0) {
                self.aims.insert(id, (index, None));
            }
        } else if let Some(landing) = self.landing(id, self.field.grid.point(id.0, span.floor)) {
            self.arrivals[index as usize].is_over_a_target = true;
            // Walks spread over a floor from its rim.
            if !previous.is_over_a_target || (previous.span.floor - span.floor).abs() > self.arc.size.radius {
                self.aims.insert(id, (index, Some(landing)));
            }
        }
    }

    fn aim_at_ledges(&mut self, reader: &mut SpanReader, index: u32) {
        let Arrival { id: (column, _), span, height, .. } = self.arrivals[index as usize];
        let tile = reader.tile_of(column);
        for (number, point) in (tile.spans(column).len()..).zip(tile.ledges(column)) {
            if (span.floor..=height + self.catch).contains(&self.field.grid.height(point))
                && let Some(landing) = self.landing((column, number), point)
            {
                self.aims.insert((column, number), (index, Some(landing)));
            }
        }
    }

    fn take_off(&mut self, reader: &mut SpanReader, from: PlaceId) {
        let place = &self.graph[from];
        let feet = self.field.grid.height(place.feet);
        let Some((index, span)) = reader.span_at(place.column, feet + self.arc.size.radius) else { return };
        let (id, height) = ((place.column, index), self.under_the_ceiling(feet + self.arc.apex(), &span));
        if self.is_an_improvement(id, &span, height, 0.0, 0.0) {
            self.best.insert(id, (height, 0.0));
        }
        let previous = None;
        self.arrivals.push(Arrival {
            id,
            span,
            height,
            length: 0.0,
            fall: 0.0,
            from,
            previous,
            is_over_a_target: false,
        });
    }

    fn under_the_ceiling(&self, height: f32, span: &Span) -> f32 {
        height.min(span.ceiling - self.body_height)
    }

    /// `last_fall` is how far the arc has fallen in its last step.
    fn is_an_improvement(&mut self, id: SpanId, span: &Span, height: f32, length: f32, last_fall: f32) -> bool {
        let from_its_own_floor =
            || (self.targets.take_off_height(id.0, span).map_or(f32::MIN, |feet| feet + self.arc.apex()), 0.0);
        let (best_height, best_length) = *self.best.entry(id).or_insert_with(from_its_own_floor);
        let slack = FlightArc::slack(&self.arc.size);
        // In a fast fall, a little more height is worth less than a cell of range.
        height > best_height + slack + last_fall / 2.0 || (height >= best_height && length < best_length - slack)
    }

    fn spread(&mut self, reader: &mut SpanReader, index: u32) {
        let from = self.arrivals[index as usize];
        let (grid, source, layout) = (self.field.grid, self.graph[from.from].column, reader.layout);
        let heading = from.previous.map_or(IVec2::ZERO, |previous| from.id.0 - self.arrivals[previous as usize].id.0);
        // The height at which each of the four sides is open. A diagonal step between two that are not may pass a wall.
        let mut open_heights = [f32::MIN; 4];
        for (side, offset) in NEIGHBOURS.into_iter().enumerate() {
            let column = from.id.0 + offset;
            if column.cmplt(self.bounds[0]).any() || column.cmpgt(self.bounds[1]).any() {
                continue;
            }
            let length = from.length + offset.as_vec2().length() * grid.cell;
            if length > self.arc.max_length {
                continue;
            }
            let distance = (GRID_DETOUR * length).max((column - source).as_vec2().length() * grid.cell);
            let fall = self.arc.fall(distance - self.plateau).max(from.fall);
            let turns_back = offset.dot(heading) < 0;
            for (span_index, &span) in reader.spans(column).iter().enumerate() {
                let is_under_the_floor = span.ceiling - self.body_height + grid.cell < from.span.floor;
                // Turning back only gains something under a ledge.
                if is_under_the_floor || (turns_back && span.ceiling > from.height + self.body_height) {
                    continue;
                }
                let Some(height) = self.height_in(&from, &span, fall - from.fall) else { continue };
                let crosses_a_wall = |open_heights: [f32; 4]| {
                    let [a, b] = [from.id.0, column].map(|column| grid.point(column, height + grid.cell));
                    let sides = [usize::from(offset.x < 0), 2 + usize::from(offset.y < 0)];
                    sides.iter().any(|side| open_heights[*side] < height) && layout.world().intersect(a, b).is_some()
                };
                if side < 4 {
                    open_heights[side] = height;
                }
                let id = (column, span_index);
                if self.is_an_improvement(id, &span, height, length, fall - from.fall)
                    && (side < 4 || !crosses_a_wall(open_heights))
                {
                    self.best.insert(id, (height, length));
                    self.pending.push(Reverse((length.to_bits(), self.arrivals.len() as u32)));
                    let previous = Some(index);
                    self.arrivals.push(Arrival {
                        id,
                        span,
                        height,
                        length,
                        fall,
                        previous,
                        is_over_a_target: false,
                        ..from
                    });
                }
            }
        }
    }

    /// The highest that the feet can enter a span with, if the arc falls by `fall` on the way.
    fn height_in(&self, from: &Arrival, span: &Span, fall: f32) -> Option<f32> {
        let mut height = from.height - fall;
        // A body slides on along a steep slope, and falls more slowly than in the air.
        let least_descent = (fall * (1.0 - self.cosine.powi(2))).min(self.field.grid.cell / 2.0);
        if span.upward < self.cosine && span.floor < from.height - least_descent {
            height = height.max(span.floor);
        }
        height = self.under_the_ceiling(height, span);
        (height + self.catch >= span.floor.max(self.lowest)).then_some(height)
    }

    fn aim(&self, target: SpanId, index: u32, landing: Option<Vec3>) -> Aim {
        let last = &self.arrivals[index as usize];
        let arrivals = std::iter::successors(Some(last), |arrival| Some(&self.arrivals[arrival.previous? as usize]));
        let waypoint = |at: &Arrival| Waypoint { feet: self.field.grid.point(at.id.0, at.height), span: at.span };
        let mut path: Vec<Waypoint> = arrivals.map(waypoint).collect();
        path.reverse();
        // Of two flights that arrive at their apex, the shorter is the likelier.
        let spare_height =
            last.height - landing.map_or(self.lowest, |feet| self.field.grid.height(feet)) - HEIGHT_SLACK * last.length;
        Aim { from: last.from, target, landing, path, spare_height }
    }
}
