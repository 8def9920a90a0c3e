//! Random trips: where each starts, with which body, and what the player does.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use strum::VariantArray;

use super::reference::{Facet, MovedFacets, Reference, facets_of};
use super::rules::{BrokenRule, Judge};
use crate::Isometry;
use crate::entity::Entity;
use crate::geom::Aabb;
use crate::level::{Level, floor_samples};
use crate::sim::history::History;
use crate::sim::presets::Preset;
use crate::sim::{BodyConfig, Input, Sim, State, WalkerConfig};

const TICKS_A_TRIP: usize = 500;
const TICK_RATES: [f32; 6] = [30.0, 50.0, 60.0, 120.0, 144.0, 240.0];

/// How many points on the level's floors the trips start from.
const STARTS: usize = 50_000;

/// How many of those a trip tries before it gives up on finding room for its body.
const MAX_START_TRIES: usize = 100;

/// How many ticks of an event's trip are kept.
const KEPT_TICKS: usize = 150;

/// A tick that broke a rule. It ends its trip.
pub struct Event {
    pub fault: BrokenRule,
    pub trip: u64,
    /// It ends with that tick.
    pub history: History,
}

#[derive(Default)]
pub struct Outcome {
    pub ticks: usize,
    pub events: Vec<Event>,
}

struct Facets {
    still: Vec<Facet>,
    /// Empty for a volume.
    of_entities: Vec<Vec<Facet>>,
}

impl Facets {
    fn movers_near(&self, level: &Level, before: &State, after: &State) -> Vec<MovedFacets<'_>> {
        let region = Aabb::around([before.position, after.position]).grown(level.frame.units(5.0));
        let near = level.movers().filter(|(id, _)| {
            let entity = &level.entities[*id as usize];
            entity.bounds.overlaps(region) && entity.is_on(*id, &after.level)
        });
        let affine = |pose: Isometry| {
            DAffine3::from_rotation_translation(pose.rotation.as_dquat().normalize(), pose.translation.into())
        };
        near.map(|(id, mover)| MovedFacets {
            facets: &self.of_entities[id as usize],
            poses: [before, after].map(|state| affine(mover.motion.pose(id, &state.level))),
        })
        .collect()
    }
}

/// Runs trips until `ticks` ticks are done. The outcome depends only on the level and the seed.
pub fn soak(level: &Level, ticks: usize, seed: u32) -> Outcome {
    let of_mover =
        |entity: &Entity| entity.mover.as_ref().map(|mover| facets_of(mover.collider.tree())).unwrap_or_default();
    let facets =
        Facets { still: facets_of(&level.still_tree), of_entities: level.entities.iter().map(of_mover).collect() };
    let floors = floor_samples(&level.tree, level.frame.up.vector(), STARTS);
    let mut starts: Vec<Vec3> = floors.iter().map(|floor| floor.point).collect();
    // Movers are a small part of the floor, so half of the trips start on one or beside it.
    let mut rng = Rng::with_seed(seed.into());
    let movers: Vec<Aabb> =
        level.movers().map(|(id, _)| level.entities[id as usize].bounds.grown(level.frame.units(1.0))).collect();
    for _ in 0..starts.len() {
        let Some(Aabb { min, max }) = rng.choice(&movers) else { break };
        starts.push(level.ground_under(min + (max - min) * Vec3::new(rng.f32(), rng.f32(), rng.f32())));
    }
    let mut outcome = Outcome::default();
    let mut next_trip = u64::from(seed) << 32;
    while outcome.ticks < ticks && !starts.is_empty() {
        let trips = next_trip..next_trip + (ticks - outcome.ticks).div_ceil(TICKS_A_TRIP) as u64;
        next_trip = trips.end;
        let ends: Vec<_> = trips.into_par_iter().filter_map(|trip| run_trip(level, &facets, &starts, trip)).collect();
        if ends.is_empty() {
            break;
        }
        for (ticks, event) in ends {
            outcome.ticks += ticks;
            outcome.events.extend(event);
        }
    }
    outcome
}

/// The ticks that were run, and the event that ended them early, if one did. `None` if the body found no room.
fn run_trip(level: &Level, facets: &Facets, starts: &[Vec3], trip: u64) -> Option<(usize, Option<Event>)> {
    let mut rng = Rng::with_seed(trip);
    let up = level.frame.up.vector();
    let size = rng.choice(Preset::VARIANTS)?.size().scaled(level.frame.units(1.0));
    let body = BodyConfig::Walk(WalkerConfig::new(size).ok()?);
    let tick_rate = rng.choice(TICK_RATES)?;
    let (start, mut judge) = (0..MAX_START_TRIES).find_map(|_| {
        let start = State::at(*rng.choice(starts)? + up * size.radius * 0.2, body).in_level(level.first_state());
        let mut reference = Reference::new(&facets.still, level);
        reference.set_movers(&facets.movers_near(level, &start, &start));
        Some((start.clone(), Judge::new(reference, start, size, up.into(), tick_rate)?))
    })?;

    let mut sim = Sim::new(start.clone(), tick_rate);
    let mut history = History::new(start, tick_rate);
    let inputs = std::iter::repeat_with(|| random_inputs(&mut rng, level, tick_rate)).flatten();
    for input in inputs.take(TICKS_A_TRIP) {
        sim.tick(level, &input, &mut ());
        let movers = facets.movers_near(level, &history.end(), &sim.state);
        history.push(input, sim.state.clone());
        let broken = judge.tick(&input, sim.state.clone(), &sim.report, &movers);
        if let Some(fault) = broken.or(sim.report.is_stuck.then_some(BrokenRule::Wedged)) {
            let kept = history.part(history.len().saturating_sub(KEPT_TICKS)..history.len());
            return Some((history.len(), Some(Event { fault, trip, history: kept })));
        }
        let has_fallen_out = sim.state.has_fallen_out(level);
        if has_fallen_out || sim.state.level.has_ended() {
            break;
        }
    }
    Some((history.len(), None))
}

/// One heading, held for 0.1 to 1.5 seconds. It may start with a jump.
fn random_inputs(rng: &mut Rng, level: &Level, tick_rate: f32) -> impl Iterator<Item = Input> + use<> {
    let speed = if rng.f32() < 0.05 { 0.0 } else { level.frame.units(1.0 + 9.0 * rng.f32()) };
    let velocity = level.frame.direction(rng.f32() * TAU, 0.0) * speed;
    let held = Input { velocity, crouch: rng.f32() < 0.15, ..Input::default() };
    let first = Input { jump: rng.f32() < 0.25, ..held };
    let ticks = (0.1 + 1.4 * rng.f32()) * tick_rate;
    std::iter::once(first).chain(std::iter::repeat_n(held, ticks as usize))
}
