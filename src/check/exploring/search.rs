//! Grows the graph in batches of moves. A batch runs on every core and is then merged in order, so the result does not
//! depend on the number of threads.

use std::hash::BuildHasher;
use std::sync::Arc;

use fastrand::Rng;
use glam::{IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::check::moves::aims::SpanId;
use crate::check::moves::driver::Driver;
use crate::check::moves::mover::{Move, MoveEnd, Mover, World, footing_of};
use crate::check::moves::openings::Openings;
use crate::check::places::graph::{Edge, Footing, Graph, Place, PlaceId, PlaceKind, Tape, Travel};
use crate::check::places::monitor::Monitor;
use crate::check::places::sites::{Sites, has_sites};
use crate::check::places::survey::Survey;
use crate::check::space::gates::Leg;
use crate::check::space::heightfield::{Heightfield, NEIGHBOURS};
use crate::check::space::layout::Layout;
use crate::check::space::needs::{GateId, Needs};
use crate::check::space::settings::CheckSettings;
use crate::check::space::wiring::Wiring;
use crate::entity::{Effect, EntityId};
use crate::geom::Aabb;
use crate::level::foot_of;
use crate::sim::State;
use crate::sim::rules::Controls;
use crate::task::yield_now;

/// The places in a batch of walks.
const WALK_BATCH: usize = 4096;

/// The flights in a batch. It is small, since the ground that one flight finds makes the next ones needless.
pub const FLIGHT_BATCH: usize = 16;

/// One place on a rim in this many also makes a random move.
const WANDER_SPACING: u64 = 6;

/// A move that has left the level.
pub struct Fall {
    pub from: PlaceId,
    pub kind: Travel,
    pub tape: Tape,
    pub needs: Needs,
    pub last_ground: Vec3,
    /// Where the body first had nothing under it.
    pub exit: Vec3,
}

/// A move whose last tick may have broken one of the solver's rules, or whose flight has no end.
pub struct Suspect {
    pub from: PlaceId,
    pub tape: Tape,
    pub needs: Needs,
    pub layout: Arc<Layout>,
    /// Of the feet.
    pub end: Vec3,
    pub never_lands: bool,
}

pub struct Search<'a> {
    pub field: &'a Heightfield<'a>,
    pub settings: CheckSettings,
    pub monitor: &'a Monitor,
    pub wiring: &'a Wiring,
    /// The one that moves are made in now.
    pub layout: Arc<Layout>,
    /// The stations of each layout so far, and the index of the present one.
    pub layouts: Vec<Vec<u8>>,
    layout_index: usize,
    pub graph: Graph,
    pub sites: Sites,
    /// For each entity, whether a move has set it off.
    pub is_sensed: Vec<bool>,
    /// If there are any, flights that pass none of these boxes are left out.
    pub flight_zones: Vec<Aabb>,
    pub falls: Vec<Fall>,
    pub suspects: Vec<Suspect>,
    pub ticks: u64,
    /// No move starts from a place of a greater [`Place::depth`].
    pub max_depth: u32,
    /// In a search with an eased limit, what the true body reaches.
    pub reached: Option<&'a Graph>,
    /// The columns where a fall has left the level.
    pub exits: FxHashSet<IVec2>,
    /// For each target, how many times it has been flown at since a gate has moved.
    pub retries: FxHashMap<SpanId, u8>,
    pub openings: Openings,
    /// The first place that no walk has been tried from.
    pub walked: PlaceId,
    /// The first place that has not yet tried drops, jumps, random moves and moves at entities, in that order.
    pub flown: [PlaceId; 4],
}

impl<'a> Search<'a> {
    pub fn from_the_starts(
        field: &'a Heightfield<'a>,
        settings: CheckSettings,
        wiring: &'a Wiring,
        monitor: &'a Monitor,
    ) -> Self {
        let (level, layout) = (field.level, Arc::new(Layout::first(field.level, &wiring.gates)));
        let mut driver = Driver::new(level, &settings, &layout);
        let place = |start: &State| {
            driver.stand(start.position, start.crouched);
            driver.tick(Controls { crouch: start.crouched, ..Controls::default() });
            let kind = if driver.is_swimming() { PlaceKind::Afloat } else { PlaceKind::Ground };
            let place = Place::new(start.position, field.grid.column_of(start.position), start.crouched);
            (place.of_kind(kind), footing_of(&driver, &wiring.gates, &layout))
        };
        let starts = settings.starts.iter().map(place).collect();
        let mut search = Self::new(field, settings, wiring, monitor, layout, starts, None);
        let exits = level
            .entities
            .with_ids()
            .filter(|(_, entity)| !level.map.is_an_arena && matches!(entity.behavior.effect, Effect::Exit { .. }));
        search.graph.add_endings(exits.map(|(id, exit)| (id, foot_of(exit.rest_bounds, field.grid.up))));
        search
    }

    /// With `reached`, it searches for what that lacks, and `starts` lie in it.
    pub fn new(
        field: &'a Heightfield<'a>,
        settings: CheckSettings,
        wiring: &'a Wiring,
        monitor: &'a Monitor,
        layout: Arc<Layout>,
        starts: Vec<(Place, Footing)>,
        reached: Option<&'a Graph>,
    ) -> Self {
        Self {
            graph: Graph::new(field.grid, settings.walker.size().radius, starts),
            wiring,
            layouts: vec![layout.stations.clone()],
            layout_index: 0,
            layout,
            sites: Sites::new(field.level),
            is_sensed: vec![false; field.level.entities.len()],
            flight_zones: Vec::new(),
            field,
            settings,
            monitor,
            falls: Vec::new(),
            suspects: Vec::new(),
            ticks: 0,
            max_depth: u32::MAX,
            reached,
            exits: FxHashSet::default(),
            retries: FxHashMap::default(),
            openings: Openings::default(),
            walked: 0,
            flown: [0; 4],
        }
    }

    pub fn survey(&self) -> Survey<'_> {
        Survey {
            level: self.field.level,
            settings: &self.settings,
            wiring: self.wiring,
            graph: &self.graph,
            sites: &self.sites,
        }
    }

    pub fn is_full(&self) -> bool {
        self.graph.places.len() >= self.settings.max_places
    }

    pub fn has_ended_early(&self) -> bool {
        self.is_full() || self.monitor.is_stopped()
    }

    /// Finishes with the places that are new, and then holds the gates at other stations.
    pub async fn change_layout(&mut self, stations: &[u8]) {
        if stations == self.layout.stations {
            return;
        }
        self.explore().await;
        self.layout = Arc::new(Layout::new(self.field.level, &self.wiring.gates, stations.to_vec()));
        self.layout_index = self.layouts.iter().position(|known| known == stations).unwrap_or_else(|| {
            self.layouts.push(stations.to_vec());
            self.layouts.len() - 1
        });
        self.graph.show_layout(stations);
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
            sources.retain(|id| self.graph[*id].kind == PlaceKind::Ground || stage == 3);
            match stage {
                0 | 1 => self.fly_at_new_ground(&sources, stage == 1).await,
                3 if self.reached.is_none() => self.approach_entities(&sources).await,
                _ if self.reached.is_none() => {
                    sources.retain(|id| {
                        self.graph[*id].is_on_a_rim()
                            && !self.survey().is_midway(*id)
                            && seed_of(&self.graph[*id]).is_multiple_of(WANDER_SPACING)
                    });
                    self.wander(&sources).await;
                }
                _ => {}
            }
        }
    }

    pub async fn walk_everywhere(&mut self) {
        while self.walked < self.graph.ids().end && !self.has_ended_early() {
            let batch: Vec<PlaceId> = (self.walked..self.graph.ids().end).take(WALK_BATCH).collect();
            self.walked += batch.len() as PlaceId;
            self.walk_from(&batch).await;
            if self.reached.is_none() {
                self.openings.survey(&self.graph, &mut self.field.reader(&self.layout), self.walked);
                self.monitor.show(&self.graph, &self.field.level.frame);
            }
        }
    }

    /// Walks or swims from each place to the columns around.
    pub async fn walk_from(&mut self, batch: &[PlaceId]) {
        // One direction at a time, so that no two places walk to the same new column.
        for offset in NEIGHBOURS {
            let is_needed = |place: &Place| {
                let sides = [offset * IVec2::X, offset * IVec2::Y];
                // Beside a swimmer there may be a tunnel too, under the open water.
                let is_open = sides.iter().all(|side| *side == IVec2::ZERO || place.is_open_towards(*side));
                place.depth <= self.max_depth
                    && matches!(place.kind, PlaceKind::Ground | PlaceKind::Afloat)
                    && (!is_open || (place.kind == PlaceKind::Afloat && sides.contains(&IVec2::ZERO)))
            };
            let ids: Vec<PlaceId> = batch.iter().copied().filter(|id| is_needed(&self.graph[*id])).collect();
            let step = |mover: &mut Mover, id: &PlaceId| match mover.world.graph[*id].kind {
                PlaceKind::Afloat => mover.swim(*id, offset),
                _ => mover.walk(*id, offset),
            };
            self.run(&ids, step).await;
        }
        let afloat: Vec<PlaceId> =
            batch.iter().copied().filter(|id| self.graph[*id].kind == PlaceKind::Afloat).collect();
        self.run(&afloat, |mover, id| mover.dive(*id)).await;
        // A dive can be swum back, but a ride may also have led to the bottom.
        let is_left_there = |id: &PlaceId| {
            self.graph[*id].kind == PlaceKind::Sunk
                && self.graph.edges_but_beside(*id).all(|edge| edge.kind == Travel::Ride)
        };
        let sunk: Vec<PlaceId> = batch.iter().copied().filter(is_left_there).collect();
        self.run(&sunk, |mover, id| mover.rise(*id)).await;
    }

    pub async fn ride(&mut self, rides: &[(PlaceId, GateId, Leg)]) {
        self.run(rides, |mover, (from, gate, leg)| mover.ride(*from, *gate, *leg)).await;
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

    pub fn world(&self) -> World<'_> {
        let Self { field, settings, graph, layout, wiring, reached, .. } = self;
        World { field, settings, graph, gates: &wiring.gates, layout, is_sensed: &self.is_sensed, reached: *reached }
    }

    /// Makes the moves of each task, adds them to the graph, and returns their ends.
    pub async fn run<T: Sync>(&mut self, tasks: &[T], make: impl Fn(&mut Mover, &T) + Sync) -> Vec<MoveEnd> {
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
        let mut latest = self.graph.all_in_column(place.column).take_while(|id| *id >= first_new);
        latest.any(|id| {
            self.graph[id].kind == place.kind && self.graph.is_at_height(id, self.graph.grid.height(place.feet))
        })
    }

    fn merge(&mut self, Move { from, kind, tape, is_reversible, needs, footing, sensed, end }: Move) -> MoveEnd {
        let to = match end {
            MoveEnd::Known(known) => known,
            MoveEnd::New(mut place) => {
                place.first_travel = self.graph[from].first_travel.max(kind);
                place.depth = self.graph[from].depth + u32::from(is_reversible);
                self.graph.add(place, Footing { layout: self.layout_index, ..footing })
            }
            MoveEnd::Fell { last_ground, exit } => {
                self.exits.insert(self.graph.grid.column_of(exit));
                let tape = tape.clone().unwrap_or_default();
                self.falls.push(Fall { from, kind, tape, needs: needs.clone(), last_ground, exit });
                self.graph.death()
            }
            MoveEnd::Died { exit } => {
                self.exits.extend(exit.map(|exit| self.graph.grid.column_of(exit)));
                self.graph.death()
            }
            MoveEnd::Suspect { feet, never_lands } => {
                let layout = Arc::clone(&self.layout);
                self.suspects.push(Suspect {
                    from,
                    tape: tape.unwrap_or_default(),
                    needs,
                    layout,
                    end: feet,
                    never_lands,
                });
                return end;
            }
        };
        if self.reached.is_some() && matches!(end, MoveEnd::Fell { .. }) {
            return end;
        }
        let edge = Edge { to, kind, tape, needs: needs.beyond(&self.graph.footing(from).needs) };
        self.note_entities(from, &edge, &sensed, is_reversible);
        if is_reversible {
            self.graph.link_both_ways(from, to, kind, &needs);
        } else {
            self.graph.link(from, edge);
        }
        end
    }

    fn note_entities(&mut self, from: PlaceId, edge: &Edge, sensed: &[EntityId], is_reversible: bool) {
        // What a walk to the next column touches, one of its two places touches too.
        let is_a_crossing = self
            .graph
            .places
            .get(edge.to as usize)
            .is_some_and(|to| to.kind != PlaceKind::Ending && (!is_reversible || to.kind == PlaceKind::Sunk));
        for &id in sensed {
            let has_sites = has_sites(self.field.level, self.wiring, id);
            self.is_sensed[id as usize] |= !has_sites;
            if has_sites && is_a_crossing {
                self.sites.add_crossing(id, from, edge);
            }
        }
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
