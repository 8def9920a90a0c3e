//! Ground that is out of reach, but would not be with one of the walker's limits eased a little.

use std::sync::Arc;

use disjoint::DisjointSet;
use glam::{IVec2, Vec3};
use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::finding::{Finding, FindingKind};
use super::limit::{Limit, describe_obstacle};
use crate::check::exploring::aiming::Wanted;
use crate::check::exploring::search::Search;
use crate::check::moves::aims::FlightArc;
use crate::check::moves::driver::Driver;
use crate::check::places::graph::{Edge, Graph, Place, PlaceId, Travel};
use crate::check::places::ways::Ways;
use crate::check::routing::pilot::{Finale, Witness};
use crate::check::routing::runner::take;
use crate::check::space::heightfield::MAX_EASING;
use crate::check::space::settings::CheckSettings;
use crate::sim::{BodyConfig, WalkerConfig};
use crate::text::area;

/// Each halves the doubt about the easing that is needed. Six leave 0.3% of the limit.
const BISECTIONS: u32 = 6;

/// Less ground than this many square metres is not reported.
const MIN_AREA: f32 = 2.0;

/// A search that only asks whether there is enough ground goes this many metres over open floor.
const PROBE_DEPTH: f32 = 3.0;

/// The most places beyond the obstacles, in a search from all of them or for the area beyond one. A tenth in a bisection.
const MAX_PLACES: usize = 20_000;

/// The true body can stand where the eased one does, if it is pushed by less than this many radii there.
const MAX_PUSH: f32 = 0.3;

/// A witness ends at this place beyond the obstacle, counted from the first, so that it is seen to be through.
const WITNESS_DEPTH: usize = 10;

/// The places of the true search that an eased one goes on from.
#[derive(Clone, Default)]
struct Seeds {
    walks: Vec<PlaceId>,
    flights: Vec<PlaceId>,
}

/// A search with one limit eased. Its starts are the seeds.
struct EasedSearch {
    graph: Graph,
    walker: WalkerConfig,
    seeds: Vec<PlaceId>,
    /// For each place, whether it is no seed and the true body can stand there.
    is_true_ground: Vec<bool>,
    is_full: bool,
}

struct NearMiss {
    limit: Limit,
    easing: f32,
    seeds: Seeds,
    first_ground: Vec<Vec3>,
}

struct Finder<'a> {
    search: &'a Search<'a>,
    ticks: u64,
}

/// Returns the findings from the places that `is_a_seed` accepts, and the ticks that they took.
pub async fn find_near_misses(
    search: &Search<'_>,
    is_a_seed: impl Fn(PlaceId) -> bool,
    report_progress: impl Fn(f64),
) -> (Vec<Finding>, u64) {
    let mut finder = Finder { search, ticks: 0 };
    let places: Vec<PlaceId> = search.graph.ground_at(&search.layout.stations).filter(|id| is_a_seed(*id)).collect();
    let size = search.settings.walker.size();
    // No easing changes what a step onto a launcher or into lava leads to.
    let is_thrown_or_killed = |edge: &Edge| {
        let is_a_step = edge.tape.as_ref().is_some_and(|tape| !tape.iter().any(|controls| controls.jump));
        is_a_step
            && (edge.kind >= Travel::Launch
                || (edge.to == search.graph.death() && !search.field.level.entities.is_empty()))
    };
    let rim: Vec<PlaceId> = places
        .iter()
        .copied()
        .filter(|id| search.graph[*id].is_on_a_rim() && !search.graph.edges_but_beside(*id).any(is_thrown_or_killed))
        .collect();
    let take_offs = hopeful_take_offs(search, &places).await;
    let mut misses = Vec::new();
    for (done, &limit) in Limit::VARIANTS.iter().enumerate() {
        report_progress(done as f64 / Limit::VARIANTS.len() as f64);
        let seeds = Seeds {
            walks: if limit == Limit::JumpHeight { Vec::new() } else { rim.clone() },
            flights: if matches!(limit, Limit::StepHeight | Limit::MaxSlope) { Vec::new() } else { take_offs.clone() },
        };
        if limit.eased(size, MAX_EASING) != size
            && let Some(widest) = finder.run(limit, MAX_EASING, &seeds, MAX_PLACES, PROBE_DEPTH).await
        {
            for piece in
                pieces(&widest.graph).into_iter().filter(|piece| finder.is_enough(&widest, piece)).collect::<Vec<_>>()
            {
                misses.extend(finder.narrow_down(limit, &widest, &piece).await);
            }
        }
    }

    // Where several obstacles shut off the same ground, the one that needs the least easing is reported.
    misses.sort_by(|a, b| a.easing.total_cmp(&b.easing));
    let cell_of = |feet: &Vec3| -> (IVec2, i32) {
        (search.graph.grid.column_of(*feet), (search.graph.grid.height(*feet) / size.height).floor() as i32)
    };
    let mut listed = FxHashSet::default();
    let mut findings = Vec::new();
    for miss in misses {
        if 2 * miss.first_ground.iter().filter(|feet| listed.contains(&cell_of(feet))).count() < miss.first_ground.len()
            && let Some(finding) = finder.finding(&miss).await
        {
            listed.extend(finding.ground.iter().map(cell_of));
            findings.push(finding);
        }
    }
    (findings, finder.ticks)
}

/// The places from which a body with all its limits eased might fly to new ground.
async fn hopeful_take_offs(search: &Search<'_>, places: &[PlaceId]) -> Vec<PlaceId> {
    let size = [Limit::Height, Limit::JumpHeight]
        .iter()
        .fold(search.settings.walker.size(), |size, limit| limit.eased(size, MAX_EASING));
    let squares = search.by_square(places);
    let aims = search.aims(&squares, FlightArc::of_a_jump(size, search.settings.speed), Wanted::NewGround, true).await;
    let best = aims.iter().filter(|aim| aim.landing.is_some()).map(|aim| aim.from);
    let mut places: Vec<PlaceId> = best.flat_map(|id| search.graph[id].beside().chain([id])).collect();
    places.sort_unstable();
    places.dedup();
    places
}

/// A ledge that is too small to report may lead on to more.
async fn fly_on_from_small_pieces(search: &mut Search<'_>) {
    let mut flown = search.graph.start_count;
    while flown < search.graph.ids().end && !search.has_ended_early() {
        let is_small =
            |piece: &Vec<PlaceId>| search.field.level.frame.square_metres(search.graph.area_of(piece)) < 2.0 * MIN_AREA;
        let mut sources: Vec<PlaceId> =
            pieces(&search.graph).into_iter().filter(is_small).flatten().filter(|id| *id >= flown).collect();
        sources.sort_unstable();
        flown = search.graph.ids().end;
        search.fly(&sources, search.settings.walker.size().jump_height > 0.0, Wanted::NewGround).await;
    }
}

/// The places that are not seeds, in groups that moves join.
fn pieces(graph: &Graph) -> Vec<Vec<PlaceId>> {
    let first = graph.start_count;
    let mut sets = DisjointSet::with_len(graph.places.len() - first as usize);
    for from in first..graph.ids().end {
        for edge in graph.edges_from(from).filter(|edge| edge.to >= first) {
            sets.join((from - first) as usize, (edge.to - first) as usize);
        }
    }
    sets.sets().into_iter().map(|set| set.into_iter().map(|index| index as PlaceId + first).collect()).collect()
}

impl Finder<'_> {
    /// `None` if no walker can have the eased size.
    async fn run(
        &mut self,
        limit: Limit,
        easing: f32,
        seeds: &Seeds,
        max_places: usize,
        metres: f32,
    ) -> Option<EasedSearch> {
        let Search { field, settings, graph: reached, monitor, wiring, layout, .. } = self.search;
        let walker = WalkerConfig::new(limit.eased(settings.walker.size(), easing)).ok()?;
        let ids = [&seeds.flights[..], &seeds.walks].concat();
        let starts = ids.iter().map(|id| {
            (Place::new(reached[*id].feet, reached[*id].column, reached[*id].crouched), reached.footing(*id).clone())
        });
        let eased = CheckSettings { walker, max_places: ids.len() + max_places, ..settings.clone() };
        let mut search =
            Search::new(field, eased, wiring, monitor, Arc::clone(layout), starts.collect(), Some(reached));
        search.max_depth = (field.level.frame.units(metres) / field.grid.cell) as u32;
        search.walked = seeds.flights.len() as PlaceId;
        search.flown.fill(search.graph.start_count);
        search.walk_everywhere().await;
        let take_offs: Vec<PlaceId> = (0..seeds.flights.len() as PlaceId).collect();
        search.fly(&take_offs, settings.walker.size().jump_height > 0.0, Wanted::NewGround).await;
        if metres.is_finite() {
            fly_on_from_small_pieces(&mut search).await;
        } else {
            search.explore().await;
        }

        let mut driver = Driver::new(field.level, settings, &self.search.layout);
        let mut is_true_ground = vec![false; ids.len()];
        for place in &search.graph.places[ids.len()..] {
            let foothold = driver.foothold_near(place.feet);
            // A body also stands a little beyond an edge, which would make a crate's top seem twice as large.
            let center = place.feet + field.grid.up * driver.size.radius;
            let depth = 1.5 * driver.size.radius + driver.size.step_height;
            let is_over_ground = self.search.layout.world().intersect(center, center - field.grid.up * depth).is_some();
            is_true_ground.push(
                is_over_ground
                    && foothold.is_some_and(|feet| feet.distance(place.feet) < MAX_PUSH * driver.size.radius),
            );
        }
        self.ticks += search.ticks + driver.tick_count;
        Some(EasedSearch { is_full: search.is_full(), graph: search.graph, walker, seeds: ids, is_true_ground })
    }

    fn is_enough(&self, search: &EasedSearch, places: &[PlaceId]) -> bool {
        self.search.field.level.frame.square_metres(search.graph.area_of(&search.true_ground_in(places))) >= MIN_AREA
    }

    /// Bisects for the least easing that opens some of `piece`. What lies behind a second, harder obstacle
    /// is reported once the first is gone.
    async fn narrow_down(&mut self, limit: Limit, widest: &EasedSearch, piece: &[PlaceId]) -> Option<NearMiss> {
        let first_ground =
            |search: &EasedSearch, places: &[PlaceId]| places.iter().map(|id| search.graph[*id].feet).collect();
        let mut miss = NearMiss {
            limit,
            easing: MAX_EASING,
            seeds: widest.seeds_into(piece),
            first_ground: first_ground(widest, piece),
        };
        let mut blocked_easing = 0.0;
        for _ in 0..BISECTIONS {
            let easing = f32::midpoint(blocked_easing, miss.easing);
            let trial = self.run(limit, easing, &miss.seeds, MAX_PLACES / 10, PROBE_DEPTH).await?;
            if let Some(piece) = pieces(&trial.graph).into_iter().find(|piece| self.is_enough(&trial, piece)) {
                miss = NearMiss {
                    limit,
                    easing,
                    seeds: trial.seeds_into(&piece),
                    first_ground: first_ground(&trial, &piece),
                };
            } else {
                blocked_easing = easing;
            }
        }
        Some(miss)
    }

    async fn finding(&mut self, miss: &NearMiss) -> Option<Finding> {
        let beyond = self.run(miss.limit, miss.easing, &miss.seeds, MAX_PLACES, f32::INFINITY).await?;
        let piece =
            pieces(&beyond.graph).into_iter().max_by_key(Vec::len).filter(|piece| self.is_enough(&beyond, piece))?;
        let ground = beyond.true_ground_in(&piece);
        let (seed, moves) = beyond.way_to(*ground.get(WITNESS_DEPTH).or(ground.last())?)?;

        let Search { field, settings, graph, .. } = self.search;
        let (frame, size, eased) = (&field.level.frame, settings.walker.size(), beyond.walker.size());
        let (approach, landing) = (graph[seed].feet, moves.first()?.1);
        // The feet hang below an edge that the round foot has caught.
        let foothold =
            self.search.layout.world().closest_point(landing + field.grid.up * eased.radius, 2.0 * eased.radius)?.point;
        let obstacle = describe_obstacle(frame, miss.limit, size, eased, foothold - approach);
        let ground_area = beyond.graph.area_of(&ground);
        let more = if beyond.is_full { " or more" } else { "" };
        let summary = format!("{obstacle} Beyond it lie {}{more}.", area(frame.square_metres(ground_area)));
        let position = self.first_end_out_of_reach(seed, &moves).unwrap_or(landing);
        let needs = moves.iter().flat_map(|(edge, _)| edge.needs.iter()).collect();
        let witness = Witness::new(seed, Finale::Eased(beyond.walker, moves)).needing(needs);
        let points = ground.iter().map(|id| beyond.graph[*id].feet).collect();
        let setting = miss.limit.setting(size);
        Some(Finding {
            approach,
            area: Some(ground_area),
            eased: Some((setting, setting.get(eased))),
            ..Finding::new(FindingKind::NearMiss, position, points, summary, witness)
        })
    }

    /// The end of the first move that the true body cannot make.
    fn first_end_out_of_reach(&self, seed: PlaceId, moves: &[(Edge, Vec3)]) -> Option<Vec3> {
        let Search { field, settings, graph, .. } = self.search;
        let mut driver = Driver::new(field.level, settings, &self.search.layout);
        driver.stand(graph[seed].feet, graph[seed].crouched);
        debug_assert_eq!(driver.sim.state.body, BodyConfig::Walk(settings.walker));
        moves.iter().find(|(edge, end)| !take(&mut driver, edge, *end)).map(|(_, end)| *end)
    }
}

impl EasedSearch {
    fn true_ground_in(&self, places: &[PlaceId]) -> Vec<PlaceId> {
        places.iter().copied().filter(|id| self.is_true_ground[*id as usize]).collect()
    }

    /// The seeds that have a move into a piece.
    fn seeds_into(&self, piece: &[PlaceId]) -> Seeds {
        let mut seeds = Seeds::default();
        for (id, &seed) in (0..).zip(&self.seeds) {
            let mut edges = self.graph.edges_from(id).filter(|edge| piece.binary_search(&edge.to).is_ok());
            if let Some(edge) = edges.next() {
                let is_a_walk = (self.graph[edge.to].column - self.graph[id].column).abs().max_element() <= 1;
                seeds.walks.push(seed);
                seeds.flights.extend((!is_a_walk || edge.kind == Travel::Jump).then_some(seed));
            }
        }
        seeds
    }

    /// The seed that the way to a place starts from, and its moves.
    fn way_to(&self, end: PlaceId) -> Option<(PlaceId, Vec<(Edge, Vec3)>)> {
        let way = Ways::along(&self.graph, |_| true).to(end);
        let step = |ends: &[PlaceId]| {
            let edge = self.graph.edges_from(ends[0]).filter(|edge| edge.to == ends[1]).min_by_key(|edge| edge.kind)?;
            Some((edge, self.graph[ends[1]].feet))
        };
        Some((*self.seeds.get(way[0] as usize)?, way.windows(2).map(step).collect::<Option<_>>()?))
    }
}
