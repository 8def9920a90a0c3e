//! Tests a check against a search that prunes nothing: a great many random moves of the real walker.
//! They share no code with the check's own moves.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use rayon::prelude::*;

use super::findings::finding::FindingKind;
use super::places::graph::PlaceId;
use super::report::Report;
use super::space::settings::MAX_FLIGHT_TICKS;
use crate::geom::Triangle;
use crate::level::Level;
use crate::scenes::{cuboid, quad};
use crate::sim::rules::Controls;
use crate::sim::{Sim, State, TICK_RATE};

/// Ground counts as found within this many radii of a place, with no wall between.
const SAME_GROUND: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissKind {
    Ground,
    Fall,
    WayBack,
    /// A claim that the pilot does not bear out.
    Recording,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    pub kind: MissKind,
    pub from: Vec3,
    pub to: Vec3,
}

/// What `moves` random moves from the reached places find, and the check has not.
pub fn audit(level: &Level, report: &Report, moves: u64) -> Vec<Miss> {
    let graph = &report.graph;
    let all: Vec<PlaceId> = graph.reached().collect();
    let rim: Vec<PlaceId> = graph.reached().filter(|id| graph[*id].is_on_a_rim()).collect();
    let trapped: Vec<PlaceId> = graph.reached().filter(|id| !report.routes.regions.returns(*id)).collect();
    let pools: Vec<&Vec<PlaceId>> = [&rim, &rim, &all, &trapped].into_iter().filter(|pool| !pool.is_empty()).collect();
    let try_one = |sim: &mut Sim, seed: u64| {
        let mut rng = Rng::with_seed(seed);
        let pool = pools[rng.usize(..pools.len())];
        let from = pool[rng.usize(..pool.len())];
        sim.state =
            State { position: graph[from].feet, crouched: graph[from].crouched, ..report.settings.start_state() };
        let last_ground = move_at_random(level, report, sim, &mut rng);
        let kind = judge(level, report, from, last_ground, &sim.state)?;
        Some(Miss { kind, from: last_ground, to: sim.state.position })
    };
    let new_sim = || Sim::new(report.settings.start_state(), TICK_RATE);
    let mut misses: Vec<Miss> = (0..moves).into_par_iter().map_init(new_sim, try_one).flatten_iter().collect();
    misses.extend(claims_without_a_route(level, report));
    misses
}

/// A run-up, mostly a jump, and turns until the body lands. Returns its last ground before that.
fn move_at_random(level: &Level, report: &Report, sim: &mut Sim, rng: &mut Rng) -> Vec3 {
    let crouch = rng.f32() < 0.15;
    let jump_tick = if rng.f32() < 0.85 { rng.usize(..12) } else { usize::MAX };
    let turn_chance = [0.0, 0.02, 0.06][rng.usize(..3)];
    let mut yaw = rng.f32() * TAU;
    let mut pace = 1.0;
    let mut last_ground = sim.state.position;
    for tick in 0..MAX_FLIGHT_TICKS {
        if rng.f32() < turn_chance {
            yaw += (rng.f32() - 0.5) * TAU * rng.f32();
            pace = f32::from(rng.f32() < 0.8);
        }
        let direction = level.frame.direction(yaw, 0.0) * pace;
        let controls = Controls { direction, jump: tick == jump_tick, crouch, sprint: sim.state.crouched };
        let was_grounded = sim.state.grounded;
        sim.tick(level, &sim.input_for(controls, report.settings.speed), &mut ());
        if sim.state.has_fallen_out(level) || (sim.state.grounded && (!was_grounded || tick > 12)) {
            break;
        }
        if sim.state.grounded {
            last_ground = sim.state.position;
        }
    }
    last_ground
}

fn judge(level: &Level, report: &Report, from: PlaceId, last_ground: Vec3, end: &State) -> Option<MissKind> {
    let (graph, regions, radius) = (&report.graph, &report.routes.regions, end.body.radius());
    if end.has_fallen_out(level) {
        let region = &regions.list[regions.of_place(from)?];
        let mut falls = report.findings.iter().filter(|finding| finding.kind == FindingKind::Fall);
        let [a, b] = [last_ground, end.position].map(|point| graph.grid.flattened(point));
        let is_on_the_way = |exit: &Vec3| graph.grid.flattened(*exit).distance(a) <= a.distance(b) + 8.0 * radius;
        let is_known = falls.any(|fall| fall.ground.iter().any(is_on_the_way)) && (region.returns || region.can_die);
        return (!is_known).then_some(MissKind::Fall);
    }
    let center = end.lower_center(graph.grid.up);
    let is_near = |id: &PlaceId| {
        let other = graph[*id].feet + graph.grid.up * radius;
        other.distance(center) < SAME_GROUND * radius && level.still_tree.intersect(center, other).is_none()
    };
    let near: Vec<PlaceId> = graph.around(center, 3).filter(is_near).collect();
    if near.is_empty() {
        return Some(MissKind::Ground);
    }
    (!regions.returns(from) && near.iter().all(|id| regions.returns(*id))).then_some(MissKind::WayBack)
}

/// Pilots every finding, and the ways to some places and back.
fn claims_without_a_route(level: &Level, report: &Report) -> Vec<Miss> {
    let spots = report.graph.reached().map(|id| report.graph[id]).step_by(report.graph.places.len() / 20 + 1);
    let reaches = spots.filter_map(|place| report.reach(level, &super::Spot::at(level.frame.in_file(place.feet))));
    let ways = reaches.map(|reach| if reach.returns { reach.witness.and_back() } else { reach.witness });
    let witnesses = report.findings.iter().map(|finding| finding.witness.clone()).chain(ways);
    let failed = witnesses
        .filter(|witness| report.route(level, witness).is_none())
        .map(|witness| report.graph[witness.place].feet);
    failed.map(|to| Miss { kind: MissKind::Recording, from: report.settings.first_start(), to }).collect()
}

/// A room of 14 by 14 m at a random turn, with ledges, pillars, ramps and piers, and a tower in its middle, whose top is at the origin.
pub fn random_room(seed: u64) -> Vec<Triangle> {
    let mut rng = Rng::with_seed(seed);
    let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
    let depth = between(0.0, 3.5);
    let mut room = cuboid(vec3(-7.0, -0.2, -7.0), vec3(7.0, 0.0, 7.0));
    room.extend(cuboid(vec3(-0.6, 0.0, -0.6), vec3(0.6, depth, 0.6)));
    for side in 0..4 {
        let wall = cuboid(vec3(-7.2, -0.2, 7.0), vec3(7.2, between(4.0, 7.5), 7.2));
        room.extend(placed(wall, side as f32 * TAU / 4.0, Vec3::ZERO));
    }
    for _ in 0..14 {
        let (width, length, top) = (between(0.3, 2.5), between(0.3, 3.5), between(0.3, 4.0));
        let corner = vec3(width, top, length);
        let piece = match between(0.0, 5.0) as u32 {
            0 => cuboid(Vec3::ZERO, corner),
            1 => cuboid(Vec3::Y * (top - 0.15), corner),
            2 => cuboid(Vec3::ZERO, vec3(0.3 * width, top, 0.3 * width)),
            3 => quad(Vec3::ZERO, Vec3::X * width, corner + Vec3::Z, vec3(0.0, top, length + 1.0)),
            _ => [
                cuboid(Vec3::ZERO, corner),
                cuboid(vec3(-0.3, 0.0, 0.4 * length), vec3(width + 0.3, 8.0, 0.5 * length)),
            ]
            .concat(),
        };
        let (heading, distance) = (between(0.0, TAU), between(2.0, 6.0));
        let position = Quat::from_rotation_y(heading) * Vec3::Z * distance;
        room.extend(placed(piece, heading + between(-1.3, 1.3), position));
    }
    placed(room, between(0.0, TAU), Vec3::NEG_Y * depth)
}

fn placed(mut triangles: Vec<Triangle>, yaw: f32, offset: Vec3) -> Vec<Triangle> {
    for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        *corner = Quat::from_rotation_y(yaw) * *corner + offset;
    }
    triangles
}
