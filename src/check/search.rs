//! Grows the graph in batches of moves. A batch runs on every core and is then merged in order, so the result does not
//! depend on the number of threads.

use std::collections::BTreeMap;
use std::f32::consts::SQRT_2;
use std::hash::BuildHasher;

use fastrand::Rng;
use glam::{IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::aims::{Aim, FlightArc, SpanId, Targets, find_aims};
use super::driver::Driver;
use super::graph::{Edge, Graph, Place, PlaceId, Tape, Travel};
use super::heightfield::{Heightfield, NEIGHBOURS, Span};
use super::monitor::Monitor;
use super::mover::{Move, MoveEnd, Mover, World};
use super::openings::{Openings, SQUARE};
use super::regions::{RegionId, Regions};
use super::settings::CheckSettings;
use crate::task::yield_now;

/// The places in a batch of walks.
const WALK_BATCH: usize = 4096;

/// The flights in a batch. It is small, since the ground that one flight finds makes the next ones needless.
const FLIGHT_BATCH: usize = 16;

/// A target is aimed at from up to this many places, one after the other. Each is within the next many cells of the last.
const AIM_ROUNDS: usize = 3;
const RETRY_CELLS: i32 = 3;

/// One place on a rim in this many also makes a random move.
const WANDER_SPACING: u64 = 6;

/// Places by the square that they lie in. Those of one square are flooded from together.
type Squares = BTreeMap<[i32; 2], Vec<PlaceId>>;

/// A move that has left the level.
pub struct Fall {
    pub from: PlaceId,
    pub kind: Travel,
    pub tape: Tape,
    pub last_ground: Vec3,
    /// Where the body first had nothing under it.
    pub exit: Vec3,
}

/// A move whose last tick may have broken one of the solver's rules, or whose flight has no end.
pub struct Suspect {
    pub from: PlaceId,
    pub tape: Tape,
    pub never_lands: bool,
}

/// What flights are after.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// Ground that has no place, and in the true body's search any fall.
    NewGround,
    /// A place in a region that is not among these, and perhaps a fall.
    WayOut { regions: &'a Regions, known: &'a FxHashSet<RegionId>, falls: bool },
}

pub struct Search<'a> {
    pub field: &'a Heightfield<'a>,
    pub settings: CheckSettings,
    pub monitor: &'a Monitor,
    pub graph: Graph,
    pub falls: Vec<Fall>,
    pub suspects: Vec<Suspect>,
    pub ticks: u64,
    /// No move starts from a place of a greater [`Place::depth`].
    pub max_depth: u32,
    /// In a search with an eased limit, what the true body reaches.
    reached: Option<&'a Graph>,
    /// The columns where a fall has left the level.
    exits: FxHashSet<IVec2>,
    openings: Openings,
    /// The first place that no walk has been tried from.
    pub walked: PlaceId,
    /// The same for drops, jumps and random moves.
    pub flown: [PlaceId; 3],
}

impl<'a> Search<'a> {
    pub fn from_the_starts(field: &'a Heightfield<'a>, settings: CheckSettings, monitor: &'a Monitor) -> Self {
        let place = |start: &crate::sim::State| {
            Place::new(start.position, field.grid.column_of(start.position), start.crouched)
        };
        let starts: Vec<Place> = settings.starts.iter().map(place).collect();
        Self::new(field, settings, monitor, starts, None)
    }

    /// With `reached`, it searches for what that lacks, and `starts` lie in it.
    pub fn new(
        field: &'a Heightfield<'a>,
        settings: CheckSettings,
        monitor: &'a Monitor,
        starts: Vec<Place>,
        reached: Option<&'a Graph>,
    ) -> Self {
        Self {
            graph: Graph::new(field.grid, settings.walker.size().radius, starts),
            field,
            settings,
            monitor,
            falls: Vec::new(),
            suspects: Vec::new(),
            ticks: 0,
            max_depth: u32::MAX,
            reached,
            exits: FxHashSet::default(),
            openings: Openings::default(),
            walked: 0,
            flown: [0; 3],
        }
    }

    pub fn is_full(&self) -> bool {
        self.graph.places.len() >= self.settings.max_places
    }

    pub fn has_ended_early(&self) -> bool {
        self.is_full() || self.monitor.is_stopped()
    }

    pub fn regions(&self) -> Regions {
        Regions::of(&self.graph, self.falls.iter().map(|fall| fall.from))
    }

    /// Goes on until every kind of move has been tried from every place. A kind waits until the easier ones find
    /// nothing new, since a flight is only aimed at ground that has not been reached.
    pub async fn explore(&mut self) {
        loop {
            self.walk_everywhere().await;
            let end = self.graph.ids().end;
            let Some(stage) = self.flown.iter().position(|next| *next < end).filter(|_| !self.has_ended_early()) else {
                return;
            };
            let waiting = std::mem::replace(&mut self.flown[stage], end)..end;
            let mut sources: Vec<PlaceId> = waiting.filter(|id| self.graph[*id].depth <= self.max_depth).collect();
            match stage {
                0 | 1 => self.fly(&sources, stage == 1, Wanted::NewGround).await,
                _ if self.reached.is_none() => {
                    sources.retain(|id| {
                        self.graph[*id].is_on_a_rim() && seed_of(&self.graph[*id]).is_multiple_of(WANDER_SPACING)
                    });
                    self.wander(&sources).await;
                }
                _ => {}
            }
        }
    }

    pub async fn walk_everywhere(&mut self) {
        while self.walked < self.graph.ids().end && !self.has_ended_early() {
            let batch = self.walked..self.graph.ids().end.min(self.walked + WALK_BATCH as u32);
            self.walked = batch.end;
            // One direction at a time, so that no two places walk to the same new column.
            for offset in NEIGHBOURS {
                let is_needed = |place: &Place| {
                    let sides = [offset * IVec2::X, offset * IVec2::Y];
                    place.depth <= self.max_depth
                        && !sides.iter().all(|side| *side == IVec2::ZERO || place.is_open_towards(*side))
                };
                let ids: Vec<PlaceId> = batch.clone().filter(|id| is_needed(&self.graph[*id])).collect();
                self.run(&ids, |mover, id| mover.walk(*id, offset)).await;
            }
            if self.reached.is_none() {
                self.openings.survey(&self.graph, &mut self.field.reader(), self.walked);
                self.monitor.show(&self.graph, &self.field.level.frame);
            }
        }
    }

    /// One random move from each of `ids`, which may name a place several times.
    pub async fn wander(&mut self, ids: &[PlaceId]) {
        let repeats = ids.chunk_by(PlaceId::eq).flat_map(|repeats| repeats.iter().copied().zip(0..));
        let turns: Vec<(PlaceId, u64)> = repeats.collect();
        for batch in turns.chunks(WALK_BATCH).take_while(|_| !self.monitor.is_stopped()) {
            self.run(batch, |mover, (id, turn)| {
                mover.wander(*id, &mut Rng::with_seed(seed_of(&mover.world.graph[*id]) ^ turn))
            })
            .await;
        }
    }

    /// Flies from `sources` at all that is wanted and in range.
    pub async fn fly(&mut self, sources: &[PlaceId], jumps: bool, wanted: Wanted<'_>) {
        let mut arc =
            FlightArc { size: self.settings.walker.size(), speed: self.settings.speed, jumps, max_length: f32::MAX };
        let can_jump = arc.size.jump_height > 0.0;
        let rounds = match (jumps, can_jump) {
            (true, false) => 0,
            // Whatever a drop misses narrowly, a jump gets to.
            (false, true) => 1,
            _ => AIM_ROUNDS,
        };
        let mut squares = self.by_square(sources);
        let mut missed: Option<FxHashSet<SpanId>> = None;
        let mut failed = FxHashSet::default();
        for _ in 0..rounds {
            let mut aims = self.aims(&squares, arc, wanted, missed.is_none()).await;
            aims.retain(|aim| missed.as_ref().is_none_or(|missed| missed.contains(&aim.target)));
            let mut found = FxHashSet::default();
            let mut pending = aims.iter();
            loop {
                let is_open = |aim: &&Aim| self.is_still_wanted(aim, wanted, &found);
                let batch: Vec<&Aim> = pending.by_ref().filter(is_open).take(FLIGHT_BATCH).collect();
                if batch.is_empty() || self.has_ended_early() {
                    break;
                }
                let ends =
                    self.run(&batch, |mover, aim| mover.fly_at(aim, jumps, |end| wanted.is_met_by(aim, end))).await;
                found.extend(ends.iter().filter_map(|end| wanted.way_out(end)));
                if wanted.has_a_way_back(&found) {
                    return;
                }
                self.walk_everywhere().await;
            }
            aims.retain(|aim| self.is_still_wanted(aim, wanted, &found));
            squares = self.neighbours_of(aims.iter().map(|aim| aim.from).collect(), sources, &mut failed);
            let longest = aims.iter().map(|aim| aim.path.len()).max().unwrap_or(0) + 2 * RETRY_CELLS as usize;
            arc.max_length = longest as f32 * SQRT_2 * self.graph.grid.cell;
            missed = Some(aims.iter().map(|aim| aim.target).collect());
        }
    }

    /// The places among `sources`, which are in order, that lie round some that have just failed and have not failed yet.
    fn neighbours_of(
        &self,
        just_failed: Vec<PlaceId>,
        sources: &[PlaceId],
        failed: &mut FxHashSet<PlaceId>,
    ) -> Squares {
        failed.extend(&just_failed);
        let around = just_failed.iter().flat_map(|id| self.graph.around(self.graph[*id].feet, RETRY_CELLS));
        let mut ids: Vec<PlaceId> =
            around.filter(|id| !failed.contains(id) && sources.binary_search(id).is_ok()).collect();
        ids.sort_unstable();
        ids.dedup();
        self.by_square(&ids)
    }

    pub fn by_square(&self, ids: &[PlaceId]) -> Squares {
        let mut squares = Squares::new();
        for &id in ids {
            squares.entry(self.graph[id].column.div_euclid(IVec2::splat(SQUARE)).to_array()).or_default().push(id);
        }
        squares
    }

    /// The best aim at each target, the likeliest first. With `prunes`, it leaves out the places and the flights that a
    /// jump from another place does better than.
    pub async fn aims(&self, squares: &Squares, arc: FlightArc, wanted: Wanted<'_>, prunes: bool) -> Vec<Aim> {
        let squares: Vec<&Vec<PlaceId>> = squares.values().collect();
        let prunes = prunes && self.reached.is_none();
        let mut aims = Vec::new();
        for part in squares.chunks(slice_length(1)).take_while(|_| !self.monitor.is_stopped()) {
            aims.par_extend(part.par_iter().flat_map_iter(|sources| {
                let mut targets =
                    WantedSpans { search: self, wanted, prunes, driver: Driver::new(self.field.level, &self.settings) };
                let take_offs = (prunes && matches!(wanted, Wanted::NewGround))
                    .then(|| self.openings.take_offs(&self.graph, sources, arc));
                find_aims(self.field, &self.graph, take_offs.as_deref().unwrap_or(sources), arc, &mut targets)
            }));
            yield_now().await;
        }
        let order = |aim: &Aim| (aim.target.0.to_array(), aim.target.1);
        aims.sort_by(|a, b| b.spare_height.total_cmp(&a.spare_height).then(order(a).cmp(&order(b))));
        let mut targets = FxHashSet::default();
        aims.retain(|aim| targets.insert(aim.target));
        aims
    }

    fn is_still_wanted(&self, aim: &Aim, wanted: Wanted, found: &FxHashSet<WayOut>) -> bool {
        match (wanted, aim.landing) {
            (Wanted::NewGround, Some(landing)) => self.world().is_new_at(landing),
            (Wanted::NewGround, None) => self.wants_a_fall(aim.target.0),
            (Wanted::WayOut { .. }, Some(landing)) => {
                let way_out = self.graph.place_at(landing).and_then(|id| wanted.way_out(&MoveEnd::Known(id)));
                way_out.is_none_or(|way_out| !found.contains(&way_out))
            }
            (Wanted::WayOut { .. }, None) => !found.contains(&WayOut::Fall),
        }
    }

    fn wants_a_fall(&self, column: IVec2) -> bool {
        let mut columns = NEIGHBOURS.iter().map(|offset| column + offset).chain([column]);
        self.reached.is_none() && !columns.any(|column| self.exits.contains(&column))
    }

    fn world(&self) -> World<'_> {
        World { field: self.field, settings: &self.settings, graph: &self.graph, reached: self.reached }
    }

    /// Makes the moves of each task, adds them to the graph, and returns their ends.
    async fn run<T: Sync>(&mut self, tasks: &[T], make: impl Fn(&mut Mover, &T) + Sync) -> Vec<MoveEnd> {
        let moves_of = |mover: &mut Mover, task: &T| {
            make(mover, task);
            (std::mem::take(&mut mover.moves), std::mem::take(&mut mover.driver.tick_count))
        };
        let mut results = Vec::new();
        for part in tasks.chunks(slice_length(FLIGHT_BATCH)) {
            let least_share = part.len().div_ceil(4 * rayon::current_num_threads());
            results
                .par_extend(part.par_iter().with_min_len(least_share).map_init(|| Mover::new(self.world()), moves_of));
            yield_now().await;
        }
        let first_new = self.graph.ids().end;
        let mut ends = Vec::new();
        for (task, (mut moves, ticks)) in tasks.iter().zip(results) {
            self.ticks += ticks;
            // An earlier task has made the place that this one would. With that place known, the moves may end otherwise.
            if moves.iter().any(|made| self.is_taken_since(first_new, &made.end)) {
                let (again, ticks) = moves_of(&mut Mover::new(self.world()), task);
                self.ticks += ticks;
                moves = again;
            }
            ends.extend(moves.into_iter().map(|made| self.merge(made)));
        }
        ends
    }

    fn is_taken_since(&self, first_new: PlaceId, end: &MoveEnd) -> bool {
        let MoveEnd::New(place) = end else { return false };
        let mut latest = self.graph.in_column(place.column).take_while(|id| *id >= first_new);
        latest.any(|id| self.graph.is_at_height(id, self.graph.grid.height(place.feet)))
    }

    fn merge(&mut self, Move { from, kind, tape, is_reversible, end }: Move) -> MoveEnd {
        let to = match end {
            MoveEnd::Known(known) => known,
            MoveEnd::New(mut place) => {
                place.first_travel = self.graph[from].first_travel.max(kind);
                place.depth = self.graph[from].depth + u32::from(is_reversible);
                self.graph.add(place)
            }
            MoveEnd::Fell { last_ground, exit } => {
                self.exits.insert(self.graph.grid.column_of(exit));
                self.falls.push(Fall { from, kind, tape: tape.unwrap_or_default(), last_ground, exit });
                return end;
            }
            MoveEnd::Suspect | MoveEnd::NeverLands => {
                let never_lands = matches!(end, MoveEnd::NeverLands);
                self.suspects.push(Suspect { from, tape: tape.unwrap_or_default(), never_lands });
                return end;
            }
        };
        if is_reversible {
            self.graph.link_both_ways(from, to, kind);
        } else {
            self.graph.link(from, Edge { to, kind, tape, ..Edge::default() });
        }
        end
    }
}

/// It depends on where a place is, and not on when it was found.
fn seed_of(place: &Place) -> u64 {
    Rng::with_seed(FxBuildHasher.hash_one(place.column)).u64(..)
}

/// How many items to work on before the next yield. Where there is only one thread, a browser's page must share it.
pub fn slice_length(if_single_threaded: usize) -> usize {
    if rayon::current_num_threads() == 1 { if_single_threaded } else { 1024 }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum WayOut {
    Region(RegionId),
    Fall,
}

impl Wanted<'_> {
    fn way_out(self, end: &MoveEnd) -> Option<WayOut> {
        let Self::WayOut { regions, known, falls } = self else { return None };
        match *end {
            MoveEnd::Known(id) => regions.of_place(id).filter(|region| !known.contains(region)).map(WayOut::Region),
            MoveEnd::Fell { .. } => falls.then_some(WayOut::Fall),
            _ => None,
        }
    }

    fn is_met_by(self, aim: &Aim, end: &MoveEnd) -> bool {
        match end {
            MoveEnd::New(_) => matches!(self, Self::NewGround),
            MoveEnd::Fell { .. } => aim.landing.is_none(),
            _ => self.way_out(end).is_some(),
        }
    }

    fn has_a_way_back(self, found: &FxHashSet<WayOut>) -> bool {
        let Self::WayOut { regions, .. } = self else { return false };
        found.iter().any(|way| matches!(way, WayOut::Region(region) if regions.list[*region].returns))
    }
}

struct WantedSpans<'a> {
    search: &'a Search<'a>,
    wanted: Wanted<'a>,
    prunes: bool,
    driver: Driver<'a>,
}

impl Targets for WantedSpans<'_> {
    fn landing(&mut self, column: IVec2, point: Vec3) -> Option<Vec3> {
        let world = self.search.world();
        let height = world.graph.grid.height(point);
        match self.wanted {
            Wanted::NewGround if world.is_new(column, height) => {
                self.driver.foothold_near(point).filter(|feet| world.is_new_at(*feet))
            }
            Wanted::NewGround => None,
            Wanted::WayOut { .. } => {
                let place = world.graph.place_in(column, height)?;
                self.wanted.way_out(&MoveEnd::Known(place)).map(|_| world.graph[place].feet)
            }
        }
    }

    fn wants_a_fall(&self, column: IVec2) -> bool {
        match self.wanted {
            Wanted::NewGround => self.search.wants_a_fall(column),
            Wanted::WayOut { falls, .. } => falls,
        }
    }

    fn take_off_height(&self, column: IVec2, span: &Span) -> Option<f32> {
        let graph = &self.search.graph;
        let place = graph.place_in(column, span.floor).filter(|_| self.prunes)?;
        self.wanted.way_out(&MoveEnd::Known(place)).is_none().then(|| graph.grid.height(graph[place].feet))
    }
}
