//! The flights of a search: what they are after, where they take off, and which aims are flown again.

use std::collections::BTreeMap;
use std::f32::consts::SQRT_2;

use glam::{IVec2, IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{FLIGHT_BATCH, Search, slice_length};
use crate::Capsule;
use crate::check::moves::aims::{Aim, FlightArc, LONG_FLIGHT, SpanId, Targets, find_aims};
use crate::check::moves::driver::Driver;
use crate::check::moves::mover::MoveEnd;
use crate::check::moves::openings::SQUARE;
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::regions::{RegionId, Regions};
use crate::check::space::heightfield::{NEIGHBOURS, Span, SpanReader};
use crate::entity::{Effect, Entity, EntityId, Hull, Sensor, corners_of};
use crate::geom::Aabb;
use crate::sim::rules::Controls;
use crate::task::yield_now;

/// The most take-offs that are tried for one target.
const AIM_ROUNDS: usize = 3;
/// Each take-off is within this many cells of the one before.
const RETRY_CELLS: i32 = 3;

/// In a round, only the likeliest few long flights are flown into one cube of this many cells.
const CUBE_CELLS: f32 = 8.0;
const LONG_FLIGHTS_A_CUBE: u8 = 2;

/// How often one target is flown at from a gate, or because one has moved.
const MAX_RETRIES: u8 = 6;

/// Places by the square that they lie in. Those of one square are flooded from together.
type Squares = BTreeMap<[i32; 2], Vec<PlaceId>>;

/// What flights are after.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// Ground that has no place, and in the true body's search any fall.
    NewGround,
    /// A place in a region that is not among these, and perhaps a fall.
    WayOut { regions: &'a Regions, known: &'a FxHashSet<RegionId>, falls: bool },
}

impl Search<'_> {
    pub async fn fly_at_new_ground(&mut self, sources: &[PlaceId], jumps: bool) {
        self.fly(sources, jumps, Wanted::NewGround).await;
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
            aims.retain(|aim| {
                missed.as_ref().is_none_or(|missed| missed.contains(&aim.target)) && self.passes_a_zone(aim)
            });
            if missed.is_none() && self.layouts.len() > 1 && matches!(wanted, Wanted::NewGround) {
                aims.retain(|aim| self.is_worth_a_retry(aim));
            }
            let mut found = FxHashSet::default();
            let (mut pending, mut cubes) = (aims.iter(), FxHashMap::<IVec3, u8>::default());
            loop {
                let is_open = |aim: &&Aim| self.is_still_wanted(aim, wanted, &found);
                let has_room = |aim: &&Aim| {
                    let Some(landing) = aim.landing.filter(|_| aim.is_long()) else { return true };
                    let count =
                        cubes.entry((landing / (CUBE_CELLS * self.graph.grid.cell)).floor().as_ivec3()).or_default();
                    *count = count.saturating_add(1);
                    *count <= LONG_FLIGHTS_A_CUBE
                };
                let batch: Vec<&Aim> = pending.by_ref().filter(is_open).filter(has_room).take(FLIGHT_BATCH).collect();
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

    /// What no flight gets to is aimed at again from each station of each gate around, so that is given up after a while.
    fn is_worth_a_retry(&mut self, aim: &Aim) -> bool {
        let is_about_a_gate = !self.flight_zones.is_empty() || self.graph.footing(aim.from).carrier.is_some();
        let retries = self.retries.entry(aim.target).or_default();
        *retries = retries.saturating_add(is_about_a_gate.into());
        !is_about_a_gate || *retries <= MAX_RETRIES
    }

    fn passes_a_zone(&self, aim: &Aim) -> bool {
        let is_passed =
            |zone: &Aabb| aim.path.iter().map(|at| at.feet).chain(aim.landing).any(|feet| zone.contains(feet));
        self.flight_zones.is_empty() || self.flight_zones.iter().any(is_passed)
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
        let (mut aims, kill_planes) = (Vec::new(), self.kill_planes());
        for part in squares.chunks(slice_length(1)).take_while(|_| !self.monitor.is_stopped()) {
            aims.par_extend(part.par_iter().flat_map_iter(|sources| {
                let mut targets = WantedSpans {
                    search: self,
                    wanted,
                    prunes,
                    driver: Driver::new(self.field.level, &self.settings, &self.layout),
                    reader: self.field.reader(&self.layout),
                    kill_planes: &kill_planes,
                };
                let take_offs = (prunes && matches!(wanted, Wanted::NewGround) && self.flight_zones.is_empty())
                    .then(|| self.openings.take_offs(&self.graph, sources, arc));
                find_aims(
                    &mut self.field.reader(&self.layout),
                    &self.graph,
                    take_offs.as_deref().unwrap_or(sources),
                    arc,
                    &mut targets,
                )
            }));
            yield_now().await;
        }
        let order = |aim: &Aim| (aim.target.0.to_array(), aim.target.1);
        aims.sort_by(|a, b| b.spare_height.total_cmp(&a.spare_height).then(order(a).cmp(&order(b))));
        let mut targets = FxHashSet::default();
        aims.retain(|aim| targets.insert(aim.target));
        aims
    }

    /// The boxes that kill and lie under all the reached ground, less a margin that a body may get round.
    fn kill_planes(&self) -> Vec<Aabb> {
        let (level, grid) = (self.field.level, self.graph.grid);
        let kills = |(id, entity): &(EntityId, &Entity)| {
            entity.behavior.effect == Effect::Kill
                && entity.behavior.sensor == Sensor::Touch
                && entity.is_on(*id, &self.layout.state)
        };
        let is_a_box =
            |hull: &&Hull| corners_of(hull.bounds.grown(-0.1 * grid.cell)).iter().all(|corner| hull.contains(*corner));
        let hulls =
            level.entities.with_ids().filter(kills).flat_map(|(_, entity)| entity.hulls.iter()).filter(is_a_box);
        let (graph, margin) =
            (self.reached.unwrap_or(&self.graph), grid.flattened(Vec3::splat(LONG_FLIGHT as f32 * grid.cell)));
        let is_under_all = |hull: &&Hull| graph.reached().all(|id| grid.height(graph[id].feet - hull.bounds.max) > 0.0);
        hulls
            .filter(is_under_all)
            .map(|hull| Aabb { min: hull.bounds.min + margin, max: hull.bounds.max - margin })
            .collect()
    }

    fn is_still_wanted(&self, aim: &Aim, wanted: Wanted, found: &FxHashSet<WayOut>) -> bool {
        match (wanted, aim.landing) {
            (Wanted::NewGround, Some(landing)) => {
                self.world().is_new_at(landing) && !self.drops_into_a_known_volume(aim, landing)
            }
            (Wanted::NewGround, None) => self.wants_a_fall(aim.target.0),
            (Wanted::WayOut { .. }, Some(landing)) => {
                let way_out = self.graph.place_at(landing).and_then(|id| wanted.way_out(&MoveEnd::Known(id)));
                way_out.is_none_or(|way_out| !found.contains(&way_out))
            }
            (Wanted::WayOut { .. }, None) => !found.contains(&WayOut::Fall),
        }
    }

    /// Whether something that kills or throws, and that a move has met, lies over an aim's landing.
    fn drops_into_a_known_volume(&self, aim: &Aim, landing: Vec3) -> bool {
        let (level, radius) = (self.field.level, self.settings.walker.size().radius);
        let (up, take_off) = (self.graph.grid.up, self.graph[aim.from].feet);
        let (foot, shaft) =
            (Capsule { ends: [landing + up * radius; 2], radius }, up * (take_off - landing).dot(up).max(0.0));
        let stops_a_fall =
            |effect: &Effect| matches!(effect, Effect::Kill | Effect::Teleport { .. } | Effect::Push { .. });
        // A small volume can be flown round.
        let is_a_lid = |bounds: Aabb| {
            aim.path
                .iter()
                .rev()
                .take(8)
                .all(|at| bounds.grown(radius).contains(at.feet + up * (bounds.center() - at.feet).dot(up)))
        };
        let mut known =
            level.entities.with_ids().filter(|(id, _)| self.reached.is_some() || self.is_sensed[*id as usize]);
        known.any(|(id, entity)| {
            stops_a_fall(&entity.behavior.effect)
                && entity.behavior.sensor != Sensor::None
                && entity.is_on(id, &self.layout.state)
                && is_a_lid(entity.bounds)
                && entity.is_touched(foot, shaft)
        })
    }

    fn wants_a_fall(&self, column: IVec2) -> bool {
        let mut columns = NEIGHBOURS.iter().map(|offset| column + offset).chain([column]);
        self.reached.is_none() && !columns.any(|column| self.exits.contains(&column))
    }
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
            MoveEnd::Fell { .. } | MoveEnd::Died { .. } => falls.then_some(WayOut::Fall),
            _ => None,
        }
    }

    fn is_met_by(self, aim: &Aim, end: &MoveEnd) -> bool {
        match end {
            MoveEnd::New(_) => matches!(self, Self::NewGround),
            MoveEnd::Fell { .. } | MoveEnd::Died { .. } => aim.landing.is_none(),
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
    reader: SpanReader<'a>,
    kill_planes: &'a [Aabb],
}

impl WantedSpans<'_> {
    fn foothold(&mut self, id @ (column, _): SpanId, point: Vec3) -> Option<Vec3> {
        let up = self.search.graph.grid.up;
        let is_under =
            |lid: &Aabb| lid.contains(point + up * (lid.center() - point).dot(up)) && (lid.max - point).dot(up) > 0.0;
        if self.reader.tile_of(column).has_no_foothold(id) || self.kill_planes.iter().any(is_under) {
            return None;
        }
        let foothold = self.driver.foothold_near(point).filter(|_| !self.is_in_a_known_volume());
        let is_switched = |(_, id): &(usize, EntityId)| {
            self.search.wiring.gates.iter().any(|gate| gate.entity == *id && gate.mover(self.driver.level).is_none())
        };
        if foothold.is_none() && self.search.reached.is_none() && !self.driver.sensed.iter().any(is_switched) {
            self.reader.tile_of(column).note_no_foothold(id);
        }
        foothold
    }

    /// Whether the driver's body is killed or thrown by something that a move has met. No place is ever found there.
    fn is_in_a_known_volume(&mut self) -> bool {
        if self.search.is_sensed.is_empty() {
            return false;
        }
        self.driver.tick(Controls { crouch: true, ..Controls::default() });
        let is_known =
            |(_, id): &(usize, EntityId)| self.search.reached.is_some() || self.search.is_sensed[*id as usize];
        (self.driver.has_ended() || self.driver.is_thrown()) && self.driver.sensed.iter().any(is_known)
    }
}

impl Targets for WantedSpans<'_> {
    fn landing(&mut self, id @ (column, _): SpanId, point: Vec3) -> Option<Vec3> {
        let world = self.search.world();
        let height = world.graph.grid.height(point);
        match self.wanted {
            Wanted::NewGround if world.is_new(column, height) => {
                self.foothold(id, point).filter(|feet| world.is_new_at(*feet))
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
        let place =
            graph.place_in(column, span.floor).filter(|id| self.prunes && graph[*id].kind == PlaceKind::Ground)?;
        self.wanted.way_out(&MoveEnd::Known(place)).is_none().then(|| graph.grid.height(graph[place].feet))
    }
}
