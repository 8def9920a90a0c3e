//! Looks for ways out of the regions that have no way back, and reports those that still have none.

use rustc_hash::FxHashSet;

use super::finding::{Finding, FindingKind};
use super::graph::PlaceId;
use super::pilot::{Finale, Pilot, Witness};
use super::regions::{RegionId, Regions};
use super::search::{Search, Wanted};
use super::targets::NOTABLE_AREA;
use crate::text::area;

/// How many random moves must fail before a region is given up, and the most of them from one place.
const ESCAPE_TRIES: usize = 200;
const TRIES_A_PLACE: usize = 20;

/// Exploring has only flown at new ground. This flies from each region with no way back at all the ground that it is
/// not known to lead to, until that changes nothing.
pub async fn find_ways_out(search: &mut Search<'_>) -> Regions {
    let mut tried: FxHashSet<PlaceId> = FxHashSet::default();
    loop {
        let mut regions = search.regions();
        let tried_before = tried.len();
        for id in 0..regions.list.len() {
            regions.inherit(id);
            if !regions.list[id].returns && !search.has_ended_early() {
                let places: Vec<PlaceId> =
                    regions.list[id].places.iter().copied().filter(|place| tried.insert(*place)).collect();
                regions.list[id].returns = !places.is_empty() && try_to_leave(search, &regions, id, &places).await;
            }
        }
        if tried.len() == tried_before {
            return regions;
        }
        search.explore().await;
    }
}

/// Returns whether it has found a way back.
async fn try_to_leave(search: &mut Search<'_>, regions: &Regions, id: RegionId, places: &[PlaceId]) -> bool {
    let wanted = Wanted::WayOut { regions, known: &regions.downstream(id), falls: !regions.list[id].can_die };
    let returns = |search: &Search| {
        places.iter().any(|place| search.graph.edges_but_beside(*place).any(|edge| regions.returns(edge.to)))
    };
    search.fly(places, search.settings.walker.size().jump_height > 0.0, wanted).await;
    if returns(search) {
        return true;
    }
    let rim: Vec<PlaceId> = places.iter().copied().filter(|place| search.graph[*place].is_on_a_rim()).collect();
    let tries = ESCAPE_TRIES.min(TRIES_A_PLACE * rim.len());
    let picks: Vec<PlaceId> = (0..tries).map(|index| rim[index * rim.len() / tries]).collect();
    search.wander(&picks).await;
    returns(search)
}

/// The traps and the dead ends. A small region belongs to the finding that it leads into.
pub fn find_traps(pilot: &Pilot, regions: &Regions) -> Vec<Finding> {
    let square_metres = |places: &[PlaceId]| pilot.level.frame.square_metres(pilot.graph.area_of(places));
    let mut owners: Vec<RegionId> = Vec::new();
    let mut grounds: Vec<Vec<PlaceId>> = vec![Vec::new(); regions.list.len()];
    for (id, region) in regions.list.iter().enumerate() {
        let is_small = !region.returns && square_metres(&region.places) < NOTABLE_AREA;
        // Ground from which the player can still die is no part of a trap, if it also leads into a dead end.
        let rank = |owner: &RegionId| {
            (regions.list[*owner].can_die, regions.list[*owner].places.len(), regions.list[*owner].places[0])
        };
        let owner =
            region.successors.iter().map(|next| owners[*next]).max_by_key(rank).filter(|_| is_small).unwrap_or(id);
        owners.push(owner);
        if !region.returns {
            grounds[owner].extend(&region.places);
        }
    }
    grounds.iter().enumerate().filter_map(|(id, ground)| finding(pilot, regions, id, ground)).collect()
}

fn finding(pilot: &Pilot, regions: &Regions, id: RegionId, ground: &[PlaceId]) -> Option<Finding> {
    let (graph, frame, region) = (pilot.graph, &pilot.level.frame, &regions.list[id]);
    ground.first()?;
    // The first place that is well on the floor shows a trap better than one that hangs on an edge.
    let place = region.places.iter().copied().min_by_key(|&id| (4 - graph[id].beside().count(), id))?;
    let is_outside = |place: &PlaceId| {
        regions.of_place(*place).is_some_and(|other| other != id && !ground[region.places.len()..].contains(place))
    };
    let approach = graph[pilot.ways.back_from(place).find(is_outside)?].feet;

    let size = graph.area_of(ground);
    let depth = frame.metres(graph.grid.height(approach - graph[place].feet));
    let is_deep = depth > frame.metres(pilot.settings.walker.size().step_height);
    let below = if is_deep { format!(", {depth:.1} m below the way in,") } else { String::new() };
    let (kind, outcome) = match region.can_die {
        true => (FindingKind::DeadEnd, "can only go on by falling out of the level"),
        false => (FindingKind::Trap, "has no way back"),
    };
    let summary = format!("The player can get into {}{below} and {outcome}.", area(frame.square_metres(size)));
    let points = ground.iter().map(|id| graph[*id].feet).collect();
    let witness = Witness { place, finale: Finale::Stand };
    Some(Finding { approach, area: Some(size), ..Finding::new(kind, graph[place].feet, points, summary, witness) })
}
