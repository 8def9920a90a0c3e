//! Reports the regions that have no way on.

use rustc_hash::FxHashSet;

use super::finding::{Finding, FindingKind};
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::regions::{Region, RegionId};
use crate::check::routing::pilot::{Finale, Pilot, Witness};
use crate::check::space::targets::NOTABLE_AREA;
use crate::text::area;

/// If the pilot does not get to one place of a trap, it tries this many others.
const SPARE_WITNESSES: usize = 3;

/// The traps and the dead ends. A small region belongs to the finding that it leads into.
pub fn find_traps(pilot: &Pilot) -> Vec<Finding> {
    let (survey, regions, goes_on) = (pilot.survey, &pilot.routes.regions, pilot.routes.goes_on(pilot.survey));
    let is_shut_in = |id: RegionId| {
        let first = regions.list[id].places[0];
        !goes_on(&regions.list[id])
            && survey.graph[first].kind != PlaceKind::Ending
            && pilot.ways.needs(first).is_some()
    };
    let mut owners: Vec<RegionId> = Vec::new();
    let mut grounds: Vec<Vec<PlaceId>> = vec![Vec::new(); regions.list.len()];
    for (id, region) in regions.list.iter().enumerate() {
        let is_small =
            is_shut_in(id) && survey.level.frame.square_metres(survey.graph.area_of(&region.places)) < NOTABLE_AREA;
        // Ground from which the player can still die is no part of a trap, if it also leads into a dead end.
        let rank = |owner: &RegionId| {
            (regions.list[*owner].can_die, regions.list[*owner].places.len(), regions.list[*owner].places[0])
        };
        let successors = region.successors.iter().filter(|next| is_shut_in(**next));
        let owner = successors.map(|next| owners[*next]).max_by_key(rank).filter(|_| is_small).unwrap_or(id);
        owners.push(owner);
        if is_shut_in(id) {
            grounds[owner].extend(&region.places);
        }
    }
    let has_an_exit = pilot.routes.reaches_an_exit(survey);
    let finding = |(region, ground): (&Region, &Vec<PlaceId>)| {
        let (kind, outcome) = match (region.can_die, has_an_exit) {
            (true, _) if survey.level.entities.is_empty() => {
                (FindingKind::DeadEnd, "can only go on by falling out of the level")
            }
            (true, _) => (FindingKind::DeadEnd, "can only go on by dying"),
            (false, true) => (FindingKind::Trap, "has no way on to an exit"),
            (false, false) => (FindingKind::Trap, "has no way back"),
        };
        ground.first().map(|_| describe_trap(pilot, kind, &region.places, ground, outcome))
    };
    regions.list.iter().zip(&grounds).filter_map(finding).collect()
}

/// `core` is the part of the ground that the rest leads into.
pub fn describe_trap(pilot: &Pilot, kind: FindingKind, core: &[PlaceId], ground: &[PlaceId], outcome: &str) -> Finding {
    let (graph, frame) = (pilot.survey.graph, &pilot.survey.level.frame);
    // The first place that is well on the floor shows a trap better than one that hangs on an edge, or rides.
    let rank = |id: &PlaceId| (graph.footing(*id).carrier.is_some(), 4 - graph[*id].beside().count(), *id);
    let place = core.iter().copied().min_by_key(rank).unwrap_or(ground[0]);
    let inside: FxHashSet<PlaceId> = ground.iter().copied().collect();
    let approach = graph[pilot.ways.back_from(place).find(|other| !inside.contains(other)).unwrap_or(place)].feet;

    let size = graph.area_of(ground);
    let depth = frame.metres(graph.grid.height(approach - graph[place].feet));
    let is_deep = depth > frame.metres(pilot.survey.settings.walker.size().step_height);
    let below = if is_deep { format!(", {depth:.1} m below the way in,") } else { String::new() };
    let verb = if ground.iter().any(|id| *id < graph.start_count) { "start in" } else { "get into" };
    let summary = format!("The player can {verb} {}{below} and {outcome}.", area(frame.square_metres(size)));
    let (points, witness) =
        (ground.iter().map(|id| graph[*id].feet).collect(), |place| Witness::new(place, Finale::Stand));
    Finding {
        approach,
        area: Some(size),
        spare_witnesses: spare_places(ground).map(witness).collect(),
        ..Finding::new(kind, graph[place].feet, points, summary, witness(place))
    }
}

/// A few places from all over some ground.
pub fn spare_places(ground: &[PlaceId]) -> impl Iterator<Item = PlaceId> {
    ground.iter().rev().step_by(ground.len() / SPARE_WITNESSES + 1).copied()
}
