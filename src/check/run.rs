//! A whole check, stage by stage.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use web_time::Instant;

use super::exploring::explorer::Explorer;
use super::exploring::search::{Fall, Search, slice_length};
use super::findings::coverage::measure_coverage;
use super::findings::exits::judge_exit;
use super::findings::falls::find_falls;
use super::findings::faults::find_faults;
use super::findings::finding::{Finding, FindingKind};
use super::findings::lockouts::find_lockouts;
use super::findings::losses::{Lockout, describe_lockout};
use super::findings::near_miss::find_near_misses;
use super::findings::plain::{find_ways_onto_the_plain, finish_near_the_starts};
use super::findings::stranded::{Stranding, describe_stranding, find_strandings};
use super::findings::traps::find_traps;
use super::places::graph::PlaceId;
use super::places::monitor::Monitor;
use super::places::survey::Survey;
use super::places::ways::Ways;
use super::report::{Ending, Report, easiest_first, reached};
use super::routing::pilot::{Pilot, Witness};
use super::routing::routes::{Routes, regions_with};
use super::space::heightfield::Heightfield;
use super::space::layout::Layout;
use super::space::settings::CheckSettings;
use super::space::targets::Spot;
use super::space::wiring::Wiring;
use crate::entity::LevelState;
use crate::level::Level;
use crate::task::{TaskProgress, yield_now};
use crate::text::quoted;

/// How much of the progress bar is full when the exploring ends, and when the ways back have been tried.
const EXPLORED: f64 = 0.6;
const WAYS_TRIED: f64 = 0.7;

pub async fn check_level(level: &Level, settings: CheckSettings, progress: &TaskProgress, monitor: &Monitor) -> Report {
    let started = Instant::now();
    let (field, wiring) =
        (Heightfield::new(level, settings.walker.size(), 1), Wiring::of(level, settings.walker.size().radius));
    let mut explorer = Explorer::new(Search::from_the_starts(&field, settings.clone(), &wiring, monitor));
    monitor.report_to(progress.begin("exploring"), EXPLORED, settings.expected_area(level));
    explorer.explore().await;
    // The bar of a stopped check stays where it is.
    if !monitor.is_stopped() {
        progress.begin("ways back").reach(EXPLORED);
    }
    let routes = find_ways_on(&mut explorer).await;
    let usual = explorer.unlocker.usual.clone();
    let frontier =
        if explorer.search.is_full() { Some(finish_near_the_starts(&mut explorer.search).await) } else { None };
    let routes = match frontier {
        Some(_) => explorer.routes(),
        None => look_behind_shut_gates(&mut explorer, routes).await,
    };
    let mut search = explorer.search;
    search.layout = Arc::new(Layout::new(level, &wiring.gates, usual));
    let ways = routes.ways(search.survey());
    keep_what_is_reached(&mut search, &ways);

    let (mut claims, mut coverage) = (Vec::new(), None);
    if frontier.is_none() && !monitor.is_stopped() {
        let stage = progress.begin("near misses");
        coverage = Some(measure_coverage(&field, &search.layout, &settings, &search.graph).await);
        claims =
            near_misses_in_each_layout(&mut search, |done| stage.reach(WAYS_TRIED + (1.0 - WAYS_TRIED) * done)).await;
        coverage.take_if(|_| monitor.is_stopped());
    }

    let pilot = Pilot { survey: search.survey(), routes: &routes, ways: &ways };
    let (mut findings, mut has_too_many_choices) = (Vec::new(), routes.has_too_many_choices);
    if coverage.is_some() {
        claims.extend(find_traps(&pilot));
        claims.extend(
            find_strandings(pilot.survey, &routes).iter().flat_map(|stranding| describe_stranding(&pilot, stranding)),
        );
        let lockouts = find_lockouts(pilot.survey, &routes).await;
        has_too_many_choices |= lockouts.is_over_the_limit;
        claims.extend(lockouts.list.iter().filter_map(|lockout| describe_lockout(&pilot, lockout)));
        findings = keep_borne_out(&pilot, &claims).await;
    }
    findings.extend(frontier.iter().flat_map(|frontier| find_ways_onto_the_plain(&pilot, frontier)));
    findings.extend(find_falls(&field, &search.layout, &pilot, &search.falls));
    findings.extend(find_faults(&search));
    findings.extend(
        settings.forbidden.iter().filter_map(|spot| forbidden_finding(&pilot, &search.layout, spot, &search.falls)),
    );
    let mut exits = Vec::new();
    for (place, id) in search.graph.exit_places().zip(&search.graph.exits) {
        exits.push(judge_exit(&pilot, place, *id));
        yield_now().await;
    }
    findings.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.size().total_cmp(&a.size())));
    let ending = match (frontier, &coverage) {
        (Some(_), _) => Ending::TooLarge,
        (None, None) => Ending::Stopped,
        (None, Some(_)) if wiring.is_over_the_limit || has_too_many_choices => Ending::TooManySwitches,
        (None, Some(_)) => Ending::Complete,
    };
    let Search { graph, sites, layout, ticks, .. } = search;
    Report {
        settings,
        ending,
        findings,
        exits,
        coverage,
        ticks,
        time: started.elapsed(),
        graph,
        routes,
        wiring,
        sites,
        layout,
        ways,
    }
}

/// Looks for ways out of all ground that has none, also for a player who has left a key or a switch behind, or has lost something.
async fn find_ways_on(explorer: &mut Explorer<'_>) -> Routes {
    loop {
        let routes = explorer.find_ways_out().await;
        let survey @ Survey { level, wiring, .. } = explorer.search.survey();
        let stations_in =
            |state: &LevelState| -> Vec<u8> { wiring.gates.iter().map(|gate| gate.station_in(level, state)).collect() };
        let strandings = find_strandings(survey, &routes).into_iter();
        let lockouts = find_lockouts(survey, &routes).await.list.into_iter();
        let plights: Vec<_> =
            strandings
                .map(|Stranding { unlocked, regions, .. }| (regions, unlocked, stations_in(&level.first_state())))
                .chain(lockouts.map(|Lockout { situation, regions, .. }| {
                    (regions, situation.unlocked, stations_in(&situation.state))
                }))
                .collect();
        let mut has_tried = false;
        for (stuck, unlocked, stations) in plights {
            let mut regions = regions_with(explorer.search.survey(), &routes.passages, &unlocked, &[]);
            for region in &mut regions.list {
                region.returns = stuck.binary_search(&routes.map.region_of(region.places[0])).is_err();
                region.can_exit = false;
                region.successors.clear();
            }
            has_tried |= explorer.leave_regions(&mut regions, &unlocked, &stations).await;
        }
        if !has_tried {
            return routes;
        }
        explorer.explore().await;
    }
}

/// If an exit is not reached, explores as if every gate were open, so that the one to blame can be named.
async fn look_behind_shut_gates(explorer: &mut Explorer<'_>, routes: Routes) -> Routes {
    let search = &explorer.search;
    if search.wiring.gates.is_empty() || search.graph.exit_places().all(|exit| routes.is_reached(exit)) {
        return routes;
    }
    let (falls, suspects) = (search.falls.len(), search.suspects.len());
    explorer.unlocker.open_every_gate(search);
    explorer.explore().await;
    explorer.search.falls.truncate(falls);
    explorer.search.suspects.truncate(suspects);
    explorer.routes()
}

fn keep_what_is_reached(search: &mut Search, ways: &Ways) {
    search.graph.keep_reached(|id| ways.needs(id).is_some());
    search.falls.retain(|fall| ways.needs(fall.from).is_some());
    search.suspects.retain(|suspect| ways.needs(suspect.from).is_some());
}

/// Drops the claims that the pilot cannot play, as a stranding by a key that cannot be missed. A plain trap stays,
/// since the search has a way into it that a player may find.
pub(super) async fn keep_borne_out(pilot: &Pilot<'_>, claims: &[Finding]) -> Vec<Finding> {
    let prove = |claim: &Finding| {
        let Some(witness) = pilot.first_borne_out([&claim.witness].into_iter().chain(&claim.spare_witnesses)) else {
            let is_a_plain_trap = claim.kind == FindingKind::Trap
                && claim.witness.left_behind.is_empty()
                && claim.witness.errands.is_empty();
            return is_a_plain_trap.then(|| claim.clone().unplayed());
        };
        let position = if *witness == claim.witness { claim.position } else { pilot.survey.graph[witness.place].feet };
        Some(Finding { witness: witness.clone(), position, ..claim.clone() })
    };
    let mut proved: Vec<Option<Finding>> = Vec::new();
    for part in claims.chunks(slice_length(1)) {
        proved.par_extend(part.par_iter().map(prove));
        yield_now().await;
    }
    proved.into_iter().flatten().collect()
}

/// Looks for near misses with the doors open, and then from the lifts and platforms where they stop.
async fn near_misses_in_each_layout(search: &mut Search<'_>, report_progress: impl Fn(f64)) -> Vec<Finding> {
    let (mut findings, ticks) = find_near_misses(search, |_| true, report_progress).await;
    search.ticks += ticks;
    let (usual, gates) = (Arc::clone(&search.layout), &search.wiring.gates);
    let carriers = search.graph.reached().filter_map(|id| search.graph.footing(id).carrier);
    let is_a_stop =
        |(gate, station): &(usize, u8)| *station != usual.stations[*gate] && gates[*gate].is_a_stop(*station);
    let mut stops: BTreeSet<(usize, u8)> = carriers.filter(is_a_stop).collect();
    while !stops.is_empty() {
        let mut stations = usual.stations.clone();
        stops.iter().for_each(|(gate, station)| stations[*gate] = *station);
        let chosen: Vec<(usize, u8)> = stops.extract_if(.., |(gate, station)| stations[*gate] == *station).collect();
        search.layout = Arc::new(Layout::new(search.field.level, gates, stations));
        let is_aboard = |id: PlaceId| search.graph.footing(id).carrier.is_some_and(|carrier| chosen.contains(&carrier));
        let (more, ticks) = find_near_misses(search, is_aboard, |_| {}).await;
        search.ticks += ticks;
        for finding in more {
            if !findings.iter().any(|known| known.extent.grown(search.graph.grid.cell).encloses(finding.extent)) {
                findings.push(finding);
            }
        }
    }
    search.layout = usual;
    findings
}

fn forbidden_finding(pilot: &Pilot, layout: &Layout, spot: &Spot, falls: &[Fall]) -> Option<Finding> {
    let witnesses = spot.witnesses_as_forbidden(&reached(pilot.survey, layout), falls);
    let (needs, witness) = *easiest_first(pilot, &witnesses, pilot.survey.level.frame.local(spot.position)).first()?;
    let what = spot.name.as_deref().map_or("this point".into(), quoted);
    let summary = format!("The player gets to {what}, which is forbidden. {}", needs.sentence());
    let feet = |witness: &Witness| pilot.survey.graph[witness.place].feet;
    Some(Finding::new(
        FindingKind::Forbidden,
        feet(witness),
        witnesses.iter().map(feet).collect(),
        summary,
        witness.clone(),
    ))
}
