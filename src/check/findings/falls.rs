//! Gathers the moves that left the level into one finding for each hole or open edge.

use disjoint::DisjointSet;
use glam::{IVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Finding, FindingKind};
use crate::check::exploring::search::Fall;
use crate::check::places::graph::Travel;
use crate::check::routing::pilot::{Finale, MAX_TRIES, Pilot, Witness};
use crate::check::space::heightfield::{Heightfield, SpanReader};
use crate::check::space::layout::Layout;
use crate::geom::Aabb;

/// An opening that is longer than this many metres is called an edge. Falls that are nearer to each other are through one
/// opening if only the void lies between them.
const MAX_GAP: f32 = 4.5;

/// Falls are through one opening if they leave within this many cells of each other, with no wall between.
const SIDE_BY_SIDE: f32 = 3.0;

pub fn find_falls(field: &Heightfield, layout: &Layout, pilot: &Pilot, falls: &[Fall]) -> Vec<Finding> {
    let grid = field.grid;
    let effort = |fall: &Fall| pilot.ways.needs(fall.from).unwrap_or(Travel::Jump).max(fall.kind);
    // The plainest first: the least effort, and then the last ground at the opening.
    let mut falls: Vec<&Fall> = falls.iter().collect();
    falls
        .sort_by_key(|fall| (effort(fall), (fall.last_ground.distance(fall.exit) / (SIDE_BY_SIDE * grid.cell)) as u32));
    let mut seen = FxHashSet::default();
    falls.retain(|fall| seen.insert([fall.last_ground, fall.exit].map(|point| (point / grid.cell).floor().as_ivec3())));

    let max_gap = pilot.survey.level.frame.units(MAX_GAP).clamp(SIDE_BY_SIDE * grid.cell, 32.0 * grid.cell);
    let square_of = |point: Vec3| (grid.horizontal(point) / max_gap).floor().as_ivec2();
    let mut squares: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();
    let mut sets = DisjointSet::with_len(falls.len());
    let mut reader = field.reader(layout);
    for (index, fall) in falls.iter().enumerate() {
        let near = (-1..=1).flat_map(|x| (-1..=1).map(move |y| square_of(fall.exit) + IVec2::new(x, y)));
        for &other in near.filter_map(|square| squares.get(&square)).flatten() {
            if !sets.is_joined(index, other) && share_an_opening(field, &mut reader, [fall, falls[other]], max_gap) {
                sets.join(index, other);
            }
        }
        squares.entry(square_of(fall.exit)).or_default().push(index);
    }
    let finding = |set: Vec<usize>| {
        let falls: Vec<&Fall> = set.into_iter().map(|index| falls[index]).collect();
        let is_borne_out = |fall: &&&Fall| pilot.run(&witness(fall)).is_some();
        let played = falls.iter().take(MAX_TRIES).find(is_borne_out);
        let shown = played.unwrap_or(&falls[0]);
        let finding = describe(pilot, shown, effort(shown), falls.iter().map(|fall| fall.exit).collect());
        if played.is_some() { finding } else { finding.unplayed() }
    };
    sets.sets().into_iter().map(finding).collect()
}

fn witness(fall: &Fall) -> Witness {
    Witness::new(fall.from, Finale::Fall(fall.tape.clone())).needing(fall.needs.clone())
}

fn share_an_opening(field: &Heightfield, reader: &mut SpanReader, [a, b]: [&Fall; 2], max_gap: f32) -> bool {
    let (grid, lift) = (field.grid, field.grid.up * 2.0 * field.grid.cell);
    let is_in_sight = |from: Vec3, to: Vec3| field.level.still_tree.intersect(from + lift, to + lift).is_none();
    let distance = grid.flattened(a.exit - b.exit).length();
    if distance > max_gap || !is_in_sight(a.exit, b.exit) || is_a_low_wall_between(field, a.exit, b.exit) {
        return false;
    }
    // Two windows open on the same void, but a wall hides the one sill from the other.
    let steps = (distance / grid.cell).ceil();
    let is_void = |step: u32| {
        let point = a.exit.lerp(b.exit, step as f32 / steps) + lift;
        reader.span_at(grid.column_of(point), grid.height(point)).is_some_and(|(_, span)| span.is_over_the_void())
    };
    distance < SIDE_BY_SIDE * grid.cell || (is_in_sight(a.last_ground, b.last_ground) && (1..steps as u32).all(is_void))
}

/// A fall from a wall leaves at the height of the wall's top, so two falls on either side of it are in sight of each other.
fn is_a_low_wall_between(field: &Heightfield, a: Vec3, b: Vec3) -> bool {
    let grid = field.grid;
    // A fall may have begun over the wall itself, but the middle of its column is over the void.
    let [from, to] = [a, b].map(|exit| grid.point(grid.column_of(exit), 0.0));
    let hit_at = |offset: Vec3| field.level.still_tree.intersect(from + offset, to + offset);
    let is_a_wall_at = |height: f32| {
        let Some(hit) = hit_at(grid.up * height) else { return false };
        // The convex corner of a floor also lies between two falls, but a line a little further along its side gets past that.
        let along = grid.up.cross(hit.normal).normalize_or_zero() * 1.5 * grid.cell;
        [along, -along].into_iter().all(|shift| hit_at(grid.up * height + shift).is_some())
    };
    let lower = grid.height(a).min(grid.height(b));
    is_a_wall_at(lower - 0.25 * grid.cell) || is_a_wall_at(lower + grid.cell)
}

fn describe(pilot: &Pilot, fall: &Fall, effort: Travel, exits: Vec<Vec3>) -> Finding {
    let (grid, frame) = (pilot.survey.graph.grid, pilot.survey.level.frame);
    let extent = Aabb::around(exits.iter().copied());
    let span = frame.metres(grid.horizontal(extent.max - extent.min).abs().max_element() + 2.0 * grid.cell);
    let opening =
        if span > MAX_GAP { format!("over open edges that span {span:.0} m") } else { "through a gap".into() };
    let summary = format!("The player can fall out of the level, {opening}. {}", effort.sentence());
    Finding {
        span: (span > MAX_GAP).then(|| frame.units(span)),
        ..Finding::new(FindingKind::Fall, fall.last_ground, exits, summary, witness(fall))
    }
}
