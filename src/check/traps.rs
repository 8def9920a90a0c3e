//! Looks for a way back from the places that have none yet, and reports those that still have none.

use fastrand::Rng;
use glam::Vec3;

use super::graph::{Graph, PlaceId};
use super::lookahead::Target;
use super::search::{JUMP_BATCH, Search, Stage};
use super::{Finding, FindingKind, Monitor, Witness};
use crate::geom::Aabb;
use crate::text::area;

/// How many random moves must fail before a group of places is called a trap, and how many make a batch.
const ESCAPE_TRIES: usize = 200;
const ESCAPE_BATCH: usize = 20;

/// A trap that is less than this many metres below the way into it is not said to be below it.
const MIN_DEPTH: f32 = 0.5;

fn without_a_way_back(graph: &Graph) -> Vec<PlaceId> {
    graph.ids().filter(|&id| !graph[id].returns).collect()
}

/// The search has left out the moves that lead to known ground. This tries those that may lead back.
/// Returns whether any place has gained a way back.
pub async fn try_ways_back(search: &mut Search<'_>, monitor: &Monitor) -> bool {
    let suspects = without_a_way_back(&search.graph);
    for stage in [Stage::Walk, Stage::Crouch, Stage::Jump] {
        for batch in suspects.chunks(JUMP_BATCH).take_while(|_| !monitor.is_stopped()) {
            let batch: Vec<PlaceId> = batch.iter().copied().filter(|&id| !search.graph[id].returns).collect();
            search.expand(stage, Target::WayBack, &batch).await;
        }
    }
    suspects.iter().any(|&id| search.graph[id].returns)
}

/// Makes random moves from each group of places with no way back. Returns whether any group has gained one.
pub async fn try_random_escapes(search: &mut Search<'_>, monitor: &Monitor) -> bool {
    let suspects = without_a_way_back(&search.graph);
    for group in search.graph.groups(&suspects).into_iter().take_while(|_| !monitor.is_stopped()) {
        let mut rng = Rng::with_seed(group[0].into());
        for batch in 1..=ESCAPE_TRIES / ESCAPE_BATCH {
            let picks = std::iter::repeat_with(|| group[rng.u32(..group.len() as u32) as usize]).take(ESCAPE_BATCH);
            let picks: Vec<PlaceId> = picks.filter(|&id| !search.graph[id].returns).collect();
            search.wander(Target::WayBack, &picks, batch as u32).await;
        }
    }
    suspects.iter().any(|&id| search.graph[id].returns)
}

pub fn find_traps(search: &Search) -> Vec<Finding> {
    let groups = search.graph.groups(&without_a_way_back(&search.graph));
    groups.iter().filter_map(|group| finding(search, group)).collect()
}

fn finding(search: &Search, group: &[PlaceId]) -> Option<Finding> {
    let (graph, frame) = (&search.graph, &search.level.frame);
    let feet = |id: &PlaceId| graph[*id].feet;
    // The first place that is well on the trap's floor shows it better than one that hangs on an edge.
    let place = group.iter().copied().min_by_key(|&id| (!graph[id].is_open, id))?;
    let approach: Vec3 = graph.ancestry(place).find(|&id| graph[id].returns).map(|id| feet(&id))?;

    let size = graph.area_of(group);
    let ground = area(frame.square_metres(size));
    let depth = frame.metres((approach - feet(&place)).dot(graph.up));
    let below = if depth > MIN_DEPTH { format!(", {depth:.1} m below the way in,") } else { String::new() };
    let summary = format!("The player can get into {ground}{below} and has no way back.");
    Some(Finding {
        kind: FindingKind::Trap,
        position: feet(&place),
        approach,
        extent: Aabb::around(group.iter().map(feet)),
        area: Some(size),
        span: None,
        eased: None,
        summary,
        witness: Witness { place, body: None, moves: Vec::new() },
    })
}
