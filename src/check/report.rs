//! A whole check, and what can be asked of its result.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use rayon::prelude::*;
use strum::VariantArray;
use web_time::Instant;

use super::arrival::Reached;
use super::coverage::{Coverage, measure_coverage};
use super::exits::{Exit, judge_exit, nearest_place};
use super::explorer::Explorer;
use super::falls::find_falls;
use super::faults::find_faults;
use super::finding::{Finding, FindingKind};
use super::graph::{Graph, PlaceId, Travel};
use super::ground_map::{Access, GroundMap};
use super::heightfield::Heightfield;
use super::itinerary::add_gaze;
use super::known::{KnownFinding, Matches, match_findings};
use super::layout::Layout;
use super::monitor::Monitor;
use super::near_miss::find_near_misses;
use super::pilot::{Finale, Pilot, Witness};
use super::plain::{find_ways_onto_the_plain, finish_near_the_starts};
use super::planner::MAX_CHOICES;
use super::rocket_jump::rocket_jump_to;
use super::routes::{Routes, regions_with};
use super::search::{Fall, Search, slice_length};
use super::settings::CheckSettings;
use super::sites::{Deed, Sites};
use super::stranded::{Stranding, describe_stranding, find_strandings};
use super::survey::Survey;
use super::targets::Spot;
use super::traps::find_traps;
use super::ways::Ways;
use super::wiring::{MAX_KEYS, MAX_WIRED_SWITCHES, Wiring};
use crate::level::{Frame, Level};
use crate::sim::history::History;
use crate::task::{TaskProgress, yield_now};
use crate::text::{area, counted, grouped, quoted};

/// How much of the progress bar is full when the exploring ends, and when the ways back have been tried.
const EXPLORED: f64 = 0.6;
const WAYS_TRIED: f64 = 0.7;

/// How many places at a goal the pilot tries to get to.
const WAYS_TO_A_GOAL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// The search has reached its limit of places.
    TooLarge,
    /// The level is past a limit of keys and switches.
    TooManySwitches,
    Stopped,
}

pub struct Report {
    pub settings: CheckSettings,
    pub ending: Ending,
    /// By kind, and then the largest first. Only a complete search has traps, dead ends and near misses.
    pub findings: Vec<Finding>,
    pub exits: Vec<Exit>,
    /// Those that the graph has a way into, but that the pilot has not got into.
    unproved_traps: usize,
    /// `None` unless the search is complete.
    pub coverage: Option<Coverage>,
    pub ticks: u64,
    pub time: Duration,
    pub(super) graph: Graph,
    pub(super) routes: Routes,
    wiring: Wiring,
    sites: Sites,
    /// With the doors open that can be opened.
    layout: Arc<Layout>,
    ways: Ways,
}

/// How the walker gets to a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub needs: Travel,
    /// Whether a way back to a start was found.
    pub returns: bool,
    /// The same for a way on: to an exit, if one can be reached.
    pub goes_on: bool,
    pub witness: Witness,
}

/// A way to a goal, with its ticks and those of the way there and back if the pilot has made them.
pub struct Proof {
    pub reach: Reach,
    pub there: Option<History>,
    pub and_back: Option<History>,
}

pub async fn check_level(level: &Level, settings: CheckSettings, progress: &TaskProgress, monitor: &Monitor) -> Report {
    let started = Instant::now();
    let (field, wiring) =
        (Heightfield::new(level, settings.walker.size(), 1), Wiring::of(level, settings.walker.size().radius));
    let mut explorer = Explorer::new(Search::from_the_starts(&field, settings.clone(), &wiring, monitor));
    monitor.report_to(progress.begin("exploring"), EXPLORED, settings.expected_area(level));
    explorer.explore().await;
    progress.begin("ways back").reach(EXPLORED);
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
    let (mut findings, mut unproved_traps) = (Vec::new(), 0);
    if coverage.is_some() {
        claims.extend(find_traps(&pilot));
        claims.extend(
            find_strandings(pilot.survey, &routes).iter().flat_map(|stranding| describe_stranding(&pilot, stranding)),
        );
        (findings, unproved_traps) = keep_borne_out(&pilot, &claims).await;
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
        (None, Some(_)) if wiring.is_over_the_limit || routes.has_too_many_choices => Ending::TooManySwitches,
        (None, Some(_)) => Ending::Complete,
    };
    let Search { graph, sites, layout, ticks, .. } = search;
    Report {
        settings,
        ending,
        findings,
        exits,
        unproved_traps,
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

/// Looks for ways out of all ground that has none, also for a player who has left a key behind.
async fn find_ways_on(explorer: &mut Explorer<'_>) -> Routes {
    loop {
        let routes = explorer.find_ways_out().await;
        let mut has_tried = false;
        for Stranding { unlocked, regions: stranded, .. } in find_strandings(explorer.search.survey(), &routes) {
            let survey = explorer.search.survey();
            let mut regions = regions_with(survey, &routes.passages, &unlocked, &[]);
            for region in &mut regions.list {
                let is_stranded = stranded.binary_search(&routes.map.region_of(region.places[0])).is_ok();
                region.returns = !is_stranded;
                region.can_exit = false;
                region.successors.clear();
            }
            let first: Vec<u8> = survey.wiring.gates.iter().map(|gate| gate.first).collect();
            has_tried |= explorer.leave_regions(&mut regions, &unlocked, &first).await;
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

/// Returns the claims that the pilot bears out, and how many traps it does not. A key may be one that cannot be left behind.
async fn keep_borne_out(pilot: &Pilot<'_>, claims: &[Finding]) -> (Vec<Finding>, usize) {
    let prove = |claim: &Finding| {
        let witness = pilot.first_borne_out([&claim.witness].into_iter().chain(&claim.spare_witnesses))?;
        let position = if *witness == claim.witness { claim.position } else { pilot.survey.graph[witness.place].feet };
        Some(Finding { witness: witness.clone(), position, ..claim.clone() })
    };
    let mut proved: Vec<Option<Finding>> = Vec::new();
    for part in claims.chunks(slice_length(1)) {
        proved.par_extend(part.par_iter().map(prove));
        yield_now().await;
    }
    let is_a_lost_trap = |(claim, finding): &(&Finding, &Option<Finding>)| {
        finding.is_none() && claim.kind == FindingKind::Trap && claim.witness.left_behind.is_empty()
    };
    let unproved = claims.iter().zip(&proved).filter(is_a_lost_trap).count();
    (proved.into_iter().flatten().collect(), unproved)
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

fn reached<'a>(Survey { level, settings, wiring, graph, sites }: Survey<'a>, layout: &'a Layout) -> Reached<'a> {
    Reached { level, settings, graph, sites, gates: &wiring.gates, layout }
}

/// The witnesses that take the least come first, and of those the nearest to `point`.
fn easiest_first<'a>(pilot: &Pilot, witnesses: &'a [Witness], point: Vec3) -> Vec<(Travel, &'a Witness)> {
    let of_finale = |witness: &Witness| match &witness.finale {
        Finale::Play(tape) if tape.iter().any(|controls| controls.jump) => Travel::Jump,
        Finale::SetOff(_, site) => {
            if let Deed::Cross(edge) = &site.deed {
                edge.kind
            } else {
                Travel::Walk
            }
        }
        _ => Travel::Walk,
    };
    let graph = pilot.survey.graph;
    let with_needs = witnesses
        .iter()
        .filter_map(|witness| Some((pilot.ways.needs(witness.place)?.max(of_finale(witness)), witness)));
    let mut sorted: Vec<_> = with_needs.collect();
    sorted.sort_by_key(|(needs, witness)| {
        (*needs, !graph.footing(witness.place).needs.is_empty(), graph[witness.place].feet.distance(point).to_bits())
    });
    sorted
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

impl Report {
    fn body_width(&self) -> f32 {
        2.0 * self.settings.walker.size().radius
    }

    pub fn known_finding(&self, finding: &Finding, frame: &Frame) -> KnownFinding {
        KnownFinding::new(finding, frame, self.body_width())
    }

    pub fn known_findings(&self, frame: &Frame) -> Vec<KnownFinding> {
        self.findings.iter().map(|finding| self.known_finding(finding, frame)).collect()
    }

    pub fn matches(&self, known: &[KnownFinding], frame: &Frame) -> Matches {
        match_findings(known, &self.findings, frame, self.body_width())
    }

    /// In the file's units.
    pub fn reached_area(&self) -> f32 {
        self.graph.area()
    }

    /// As in "971 m² of 1,200 m²".
    pub fn describe_coverage(&self, frame: &Frame) -> String {
        let reached = area(frame.square_metres(self.reached_area()));
        let Some(Coverage { floor_area, .. }) = self.coverage else { return reached };
        format!("{reached} of {}", area(frame.square_metres(floor_area)))
    }

    pub fn ground_map(&self, level: &Level) -> GroundMap {
        // A search that has ended early might still have found a way back.
        let (regions, goes_on) = (&self.routes.regions, self.routes.goes_on(self.pilot(level).survey));
        let is_trapped = |id: PlaceId| {
            self.ending == Ending::Complete
                && !regions.of_place(id).is_some_and(|region| goes_on(&regions.list[region]))
        };
        GroundMap::of(&self.graph, &level.frame, |id| {
            Access::of(self.ways.needs(id).unwrap_or_default(), is_trapped(id))
        })
    }

    /// Why the level fails the check. It passes if there is no reason.
    pub fn reasons_to_fail(&self, matches: &Matches, allowed: &[FindingKind], missed_goals: usize) -> Vec<String> {
        let mut reasons = Vec::new();
        for kind in FindingKind::VARIANTS.iter().filter(|kind| kind.fails_a_check() && !allowed.contains(kind)) {
            let findings = self.findings.iter().zip(&matches.is_covered);
            let count = findings.filter(|(finding, is_accepted)| finding.kind == *kind && !**is_accepted).count();
            reasons.extend((count > 0).then(|| counted(count, &kind.title().to_lowercase())));
        }
        reasons.extend((missed_goals > 0).then(|| format!("{} not reached", counted(missed_goals, "goal"))));
        if !self.exits.is_empty() && !self.exits.iter().any(Exit::is_reached) {
            reasons.push("no exit is reached".into());
        }
        reasons.extend((self.ending != Ending::Complete).then(|| "the search is not complete".into()));
        reasons
    }

    /// Why the report may lack findings, if it may.
    pub fn warning(&self, level: &Level) -> Option<String> {
        let reached = area(level.frame.square_metres(self.reached_area()));
        match self.ending {
            Ending::Complete => (self.unproved_traps > 0).then(|| {
                let traps = counted(self.unproved_traps, "trap");
                format!(
                    "The search found a way into {traps} more, which the walker could not play in the running level."
                )
            }),
            Ending::Stopped => Some("The check was stopped, so it may have missed any kind of finding.".into()),
            Ending::TooManySwitches => Some(format!(
                "The level has more keys and switches than a check can follow, so it may have missed any kind of finding. \
                 The limits are {MAX_KEYS} keys, {MAX_WIRED_SWITCHES} switches that are wired together, and {} orders of one-way steps.",
                grouped(MAX_CHOICES)
            )),
            Ending::TooLarge => Some(format!(
                "The check stopped at its limit, after {reached}, and has not looked for traps or near misses. \
                 If the level is not that large, its unit is wrong: one unit is taken to be {} m. \
                 If a vast plain is only scenery, make it not solid.",
                level.frame.scale
            )),
        }
    }

    fn pilot<'a>(&'a self, level: &'a Level) -> Pilot<'a> {
        let survey =
            Survey { level, settings: &self.settings, wiring: &self.wiring, graph: &self.graph, sites: &self.sites };
        Pilot { survey, routes: &self.routes, ways: &self.ways }
    }

    /// The least that it takes to get to a goal, by the graph alone. It is quick enough for every frame.
    pub fn reach(&self, level: &Level, goal: &Spot) -> Option<Reach> {
        self.ways_to(level, goal).into_iter().next()
    }

    /// The easiest way, and a few others.
    fn ways_to(&self, level: &Level, goal: &Spot) -> Vec<Reach> {
        let (pilot, regions) = (self.pilot(level), &self.routes.regions);
        let mut witnesses = goal.witnesses_as_a_goal(&reached(pilot.survey, &self.layout));
        witnesses.retain(|witness| self.ways.needs(witness.place).is_some());
        // A goal at the rim of a pit is not in the pit.
        let returns = witnesses.iter().any(|witness| regions.returns(witness.place));
        witnesses.retain(|witness| regions.returns(witness.place) == returns);
        let has_a_way_on = self.routes.goes_on(pilot.survey);
        let reach = |&(needs, witness): &(Travel, &Witness)| {
            let goes_on = regions.of_place(witness.place).is_some_and(|region| has_a_way_on(&regions.list[region]));
            Reach { needs, returns, goes_on, witness: witness.clone() }
        };
        let sorted = easiest_first(&pilot, &witnesses, level.frame.local(goal.position));
        sorted.iter().step_by(sorted.len() / WAYS_TO_A_GOAL + 1).map(reach).collect()
    }

    /// What the pilot bears out of the ways to a goal. In a level with no gates it need only be asked `with_routes`.
    pub fn prove(&self, level: &Level, goal: &Spot, with_routes: bool) -> Option<Proof> {
        let has_gates = !self.wiring.gates.is_empty();
        let route = |witness: &Witness| if has_gates || with_routes { self.route(level, witness) } else { None };
        let mut tries = self.ways_to(level, goal).into_iter().map(|reach| (route(&reach.witness), reach));
        let (there, mut reach) = tries.find(|(there, _)| there.is_some() || !has_gates)?;
        let and_back = if reach.returns { route(&reach.witness.and_back()) } else { None };
        reach.returns &= !has_gates || and_back.is_some();
        Some(Proof { reach, there, and_back })
    }

    /// The feet of the reached place that is nearest to a point.
    pub fn closest(&self, level: &Level, point: Vec3) -> Vec3 {
        self.graph[nearest_place(&self.pilot(level), point)].feet
    }

    /// Where a rocket jump would get to a point from.
    pub fn rocket_jump_to(&self, level: &Level, point: Vec3) -> Option<Vec3> {
        rocket_jump_to(self.pilot(level).survey, &self.layout, point)
    }

    /// The ticks that bear a claim out. `None` if the walker does not.
    pub fn route(&self, level: &Level, witness: &Witness) -> Option<History> {
        let mut run = self.pilot(level).run(witness)?;
        if self.graph.exit_places().contains(&witness.place) {
            add_gaze(level, &mut run);
        }
        Some(run.history(level))
    }
}

/// What a check says of a point. `needs` is `None` if the point is not reached.
pub fn describe_reach(needs: Option<Travel>, returns: bool, is_complete: bool) -> String {
    let how = match needs {
        None if is_complete => return "The player cannot get here.".into(),
        None => return "The check had not got here when it stopped.".into(),
        Some(travel) => travel.means(),
    };
    let back = match (returns, is_complete) {
        (true, _) => ", and can get back",
        (false, true) => ", but has no way back",
        (false, false) => "",
    };
    format!("The player gets here by {how}{back}.")
}
