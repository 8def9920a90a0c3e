//! A search with one limit eased, which goes on from the obstacles that have stopped the true walker.

use glam::Vec3;
use rayon::prelude::*;

use crate::check::graph::{Graph, Obstacles, Place, PlaceId};
use crate::check::limit::Limit;
use crate::check::lookahead::Target;
use crate::check::moves::{Heading, Headings};
use crate::check::search::{JUMP_BATCH, Search, Stage};
use crate::check::{CheckSettings, Monitor, Witness};
use crate::sim::{Input, Sim, TICK_RATE, WalkerConfig};
use crate::task::yield_now;

/// How far ahead a roof is looked for, in radii: over the head, just past the body's front, and further in.
const ROOF_SAMPLES: [f32; 3] = [0.5, 1.1, 2.0];

/// The true body can stand where the eased one does, if it is pushed by less than this many radii there.
const MAX_PUSH: f32 = 0.3;

/// A witness ends at this place beyond the obstacle, counted from the first, so that it is seen to be through.
const WITNESS_DEPTH: usize = 10;

/// The places that are looked at between two slices.
const SLICE: usize = 1024;

/// A place of the true search, and the obstacles there that are worth trying again.
#[derive(Clone, Copy)]
pub struct Seed {
    place: PlaceId,
    walks: Headings,
    jumps: Headings,
}

pub async fn seeds_for(search: &Search<'_>, limit: Limit) -> Vec<Seed> {
    let mut seeds = Vec::new();
    for id in search.graph.ids() {
        let place = &search.graph[id];
        let blocked =
            place.obstacles.blocked.filter(|heading| limit != Limit::Height || has_a_roof(search, place, heading));
        let walks = if limit == Limit::JumpHeight { Headings::default() } else { blocked };
        let jumps = match limit {
            Limit::JumpHeight => place.obstacles.any(),
            Limit::Radius | Limit::Height => blocked,
            Limit::StepHeight | Limit::MaxSlope => Headings::default(),
        };
        if !walks.union(jumps).is_empty() {
            seeds.push(Seed { place: id, walks, jumps });
        }
        if (id as usize).is_multiple_of(SLICE) {
            yield_now().await;
        }
    }
    seeds
}

/// Whether something is overhead just ahead, no higher than the head gets in a jump.
fn has_a_roof(search: &Search, place: &Place, heading: Heading) -> bool {
    let (size, up) = (search.settings.walker.size(), search.graph.up);
    let ahead = heading.direction(&search.level.frame) * size.radius;
    ROOF_SAMPLES.into_iter().any(|radii| {
        let low = place.feet + ahead * radii + up * size.radius;
        search.level.tree.intersect(low, low + up * (size.crouch_height() + size.jump_height)).is_some()
    })
}

pub struct EasedSearch {
    pub limit: Limit,
    /// Its first places are the seeds.
    pub graph: Graph,
    pub ticks: u64,
    walker: WalkerConfig,
    seeds: Vec<Seed>,
    /// For each place after the seeds, whether the true body can stand there.
    is_true_ground: Vec<bool>,
    is_full: bool,
}

impl EasedSearch {
    /// `None` if no walker can have the eased size.
    pub async fn run(
        true_search: &Search<'_>,
        limit: Limit,
        easing: f32,
        seeds: Vec<Seed>,
        max_places: usize,
        monitor: &Monitor,
    ) -> Option<Self> {
        let Search { level, settings, graph: reached, .. } = true_search;
        let walker = WalkerConfig::new(limit.eased(settings.walker.size(), easing)).ok()?;
        let place_of = |seed: &Seed| {
            let Place { feet, crouched, .. } = reached[seed.place];
            let obstacles = Obstacles { blocked: seed.walks, ..Obstacles::default() };
            Place { feet, crouched, obstacles, ..Place::default() }
        };
        let eased = CheckSettings { walker, max_places: seeds.len() + max_places, ..*settings };
        let mut search = Search::beyond(level, eased, reached, seeds.iter().map(place_of).collect());
        // Every seed goes first, since the ground behind one of them may fill the search.
        let ids: Vec<PlaceId> = search.graph.ids().collect();
        for batch in ids.chunks(4 * JUMP_BATCH).take_while(|_| !monitor.is_stopped()) {
            search.expand(Stage::Walk, Target::NewGround, batch).await;
            search.expand(Stage::Crouch, Target::NewGround, batch).await;
            // The search jumps towards a place's obstacles. So far those were the ones to walk at.
            for &id in batch {
                let seed = seeds[id as usize];
                let blocked = seed.jumps.filter(|heading| reached[seed.place].obstacles.blocked.contains(heading));
                search.graph.places[id as usize].obstacles =
                    Obstacles { blocked, off_edge: seed.jumps, ..Default::default() };
            }
            search.expand(Stage::Jump, Target::NewGround, batch).await;
        }
        while !search.is_full() && !monitor.is_stopped() && search.advance().await {
            yield_now().await;
        }

        let ground_depth = 1.5 * reached.cell + settings.walker.size().step_height;
        let mut is_true_ground = Vec::new();
        for places in search.graph.places[seeds.len()..].chunks(SLICE) {
            let new_sim = || Sim::new(settings.state_at(Vec3::ZERO, true), TICK_RATE);
            is_true_ground.par_extend(places.par_iter().map_init(new_sim, |sim, place| {
                sim.state = settings.state_at(place.feet, true);
                sim.tick(level, &Input { crouch: true, ..Input::default() }, &mut ());
                // A body also stands a little beyond an edge, which would make a crate's top seem twice as large.
                let center = sim.state.lower_center(reached.up);
                let is_over_ground = level.tree.intersect(center, center - reached.up * ground_depth).is_some();
                is_over_ground
                    && sim.state.grounded
                    && sim.state.position.distance(place.feet) < MAX_PUSH * reached.cell
            }));
            yield_now().await;
        }
        let ticks = search.ticks + is_true_ground.len() as u64;
        Some(Self { limit, is_full: search.is_full(), graph: search.graph, ticks, walker, seeds, is_true_ground })
    }

    /// The places that are not seeds.
    pub fn found(&self) -> std::ops::Range<PlaceId> {
        self.seeds.len() as PlaceId..self.graph.ids().end
    }

    pub fn regions(&self) -> Vec<Vec<PlaceId>> {
        self.graph.groups(&self.found().collect::<Vec<_>>())
    }

    /// Whether the search has stopped while `region` was still growing.
    pub fn is_cut_short(&self, region: &[PlaceId]) -> bool {
        // A region was still growing if it holds one of the last 5% of the places that were found.
        let latest = self.found().end - self.found().len() as PlaceId / 20;
        self.is_full && region.last().is_some_and(|id| *id >= latest)
    }

    pub fn true_ground_in(&self, places: &[PlaceId]) -> Vec<PlaceId> {
        places.iter().copied().filter(|&id| self.is_true_ground[id as usize - self.seeds.len()]).collect()
    }

    /// The seeds that have a move to one of `places`.
    pub fn seeds_into(&self, places: &[PlaceId]) -> Vec<Seed> {
        let mut sources: Vec<PlaceId> = places.iter().flat_map(|&id| self.graph.sources_of(id)).copied().collect();
        sources.sort_unstable();
        sources.dedup();
        sources.into_iter().filter_map(|id| self.seeds.get(id as usize).copied()).collect()
    }

    /// The way onto `ground`, and where its first move with the eased body ends.
    pub fn witness(&self, ground: &[PlaceId]) -> Option<(Witness, Vec3)> {
        let end = *ground.get(WITNESS_DEPTH).or(ground.last())?;
        let mut way: Vec<PlaceId> = self.graph.ancestry(end).collect();
        let seed = self.seeds[way.pop()? as usize];
        let moves = way.iter().rev().map(|&id| self.graph[id].made).collect();
        Some((Witness { place: seed.place, body: Some(self.walker), moves }, self.graph[*way.last()?].feet))
    }
}
