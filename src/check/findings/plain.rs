//! A search that stops at its limit has mostly got out of the level, onto a vast plain. This finds where.

use std::collections::VecDeque;

use glam::Vec3;

use super::finding::{Finding, FindingKind};
use crate::check::exploring::search::Search;
use crate::check::places::graph::{Edge, Graph, PlaceId};
use crate::check::places::ways::Ways;
use crate::check::routing::pilot::{Finale, Pilot, Witness};

/// The plain is the open ground that a disc can roll over, from where the search stopped. The disc's radius in metres is
/// the first of these that keeps it from the start.
const DISC_RADII: [f32; 4] = [2.0, 4.0, 8.0, 16.0];

/// Goes on from the places near the starts, whose jumps the plain has kept waiting.
/// Returns the places that the search has found, but not walked from.
pub async fn finish_near_the_starts(search: &mut Search<'_>) -> Vec<PlaceId> {
    let first_waiting = search.walked;
    search.max_depth = search.graph.places.iter().map(|place| place.depth).max().unwrap_or(0) / 2;
    search.settings.max_places += search.settings.max_places / 4;
    search.explore().await;
    (first_waiting..search.graph.ids().end)
        .filter(|id| *id >= search.walked || search.graph[*id].depth > search.max_depth)
        .collect()
}

/// A finding for each place where a way leads onto the plain. There is none if the player starts on it.
pub fn find_ways_onto_the_plain(pilot: &Pilot, frontier: &[PlaceId]) -> Vec<Finding> {
    let (graph, frame) = (pilot.survey.graph, pilot.survey.level.frame);
    let is_a_rim = |id: &PlaceId| graph[*id].is_on_a_rim() && frontier.binary_search(id).is_err();
    let clearance = steps_from(graph, graph.ids().filter(is_a_rim), |_| true);
    let is_inside = |is_plain: &Vec<bool>| !is_plain[..graph.start_count as usize].contains(&true);
    let mut plains = DISC_RADII.into_iter().map(|metres| {
        let radius = (frame.units(metres) / graph.grid.cell) as u32;
        let middles = steps_from(graph, frontier.iter().copied(), |id| clearance[id as usize] >= radius);
        let distances = steps_from(graph, graph.ids().filter(|id| middles[*id as usize] < u32::MAX), |_| true);
        // The steps go along the grid, so those into a corner are twice as many.
        (metres, distances.into_iter().map(|steps| steps <= 2 * radius + 1).collect::<Vec<bool>>())
    });
    let Some((metres, is_plain)) = plains.find(|(_, is_plain)| is_inside(is_plain)) else { return Vec::new() };

    // Otherwise the level itself is too large.
    if 2 * is_plain.iter().filter(|is_plain| **is_plain).count() < is_plain.len() {
        return Vec::new();
    }

    let inside = Ways::along(graph, |edge| !is_plain[edge.to as usize]);
    let mut crossings: Vec<(PlaceId, Edge)> = Vec::new();
    for from in graph.ids().filter(|id| inside.needs(*id).is_some()) {
        crossings.extend(graph.edges_from(from).filter(|edge| is_plain[edge.to as usize]).map(|edge| (from, edge)));
    }
    crossings.sort_by_key(|(from, edge)| inside.needs(*from).max(Some(edge.kind)));
    let mut findings = Vec::new();
    while let Some((from, edge)) = crossings.first().cloned() {
        let mut ground = vec![graph[from].feet];
        let mut done = 0;
        while let Some(&near) = ground.get(done) {
            let is_near = |(id, _): &mut (PlaceId, Edge)| graph[*id].feet.distance(near) < frame.units(metres);
            ground.extend(crossings.extract_if(.., is_near).map(|(id, _)| graph[id].feet));
            done += 1;
        }
        let effort = inside.needs(from).unwrap_or_default().max(edge.kind);
        findings.push(finding(pilot, from, ground, &effort.sentence()));
    }
    findings
}

fn finding(pilot: &Pilot, place: PlaceId, ground: Vec<Vec3>, effort: &str) -> Finding {
    let summary = format!("The player gets out here, onto more open ground than the check can search. {effort}");
    Finding::new(
        FindingKind::Escape,
        pilot.survey.graph[place].feet,
        ground,
        summary,
        Witness::new(place, Finale::Stand),
    )
}

/// For each place, how many free walks it is from the nearest of `sources`, over places that `allows` lets through.
fn steps_from(graph: &Graph, sources: impl Iterator<Item = PlaceId>, allows: impl Fn(PlaceId) -> bool) -> Vec<u32> {
    let mut steps = vec![u32::MAX; graph.places.len()];
    let mut pending: VecDeque<PlaceId> = sources.filter(|id| allows(*id)).collect();
    pending.iter().for_each(|id| steps[*id as usize] = 0);
    while let Some(id) = pending.pop_front() {
        for next in graph[id].beside() {
            if steps[next as usize] == u32::MAX && allows(next) {
                steps[next as usize] = steps[id as usize] + 1;
                pending.push_back(next);
            }
        }
    }
    steps
}
