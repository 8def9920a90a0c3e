//! A whole check, and what can be asked of its result.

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

    let pilot = Pilot { survey: search.survey(), routes: &routes, ways: &ways };
    let mut findings = find_falls(&field, &search.layout, &pilot, &search.falls);
    findings.extend(find_faults(&search));
    findings.extend(
        settings.forbidden.iter().filter_map(|spot| forbidden_finding(&pilot, &search.layout, spot, &search.falls)),
    );
    let mut exits = Vec::new();
    for (place, id) in search.graph.exit_places().zip(&search.graph.exits) {
        exits.push(judge_exit(&pilot, place, *id));
        yield_now().await;
    }
    let (mut ticks, mut coverage) = (search.ticks, None);
    if let Some(frontier) = &frontier {
        findings.extend(find_ways_onto_the_plain(&pilot, frontier));
    } else if !monitor.is_stopped() {
        let stage = progress.begin("near misses");
        let measured = measure_coverage(&field, &search.layout, &settings, &search.graph).await;
        let (mut claims, more_ticks) =
            find_near_misses(&search, |done| stage.reach(WAYS_TRIED + (1.0 - WAYS_TRIED) * done)).await;
        ticks += more_ticks;
        claims.extend(find_traps(&pilot));
        claims.extend(
            find_strandings(pilot.survey, &routes).iter().flat_map(|stranding| describe_stranding(&pilot, stranding)),
        );
        let borne_out = keep_borne_out(&pilot, claims).await;
        if !monitor.is_stopped() {
            findings.extend(borne_out);
            coverage = Some(measured);
        }
    }
    findings.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.size().total_cmp(&a.size())));
    let ending = match (frontier, &coverage) {
        (Some(_), _) => Ending::TooLarge,
        (None, None) => Ending::Stopped,
        (None, Some(_)) if wiring.is_over_the_limit || routes.has_too_many_choices => Ending::TooManySwitches,
        (None, Some(_)) => Ending::Complete,
    };
    let Search { graph, sites, layout, .. } = search;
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

async fn keep_borne_out(pilot: &Pilot<'_>, claims: Vec<Finding>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for part in claims.chunks(slice_length(1)) {
        findings.par_extend(part.par_iter().filter(|claim| pilot.is_borne_out(&claim.witness)).cloned());
        yield_now().await;
    }
    findings
}

fn reached<'a>(Survey { level, settings, wiring, graph, sites }: Survey<'a>, layout: &'a Layout) -> Reached<'a> {
    Reached { level, settings, graph, sites, gates: &wiring.gates, layout }
}

/// The witness that takes the least, and of those the nearest to `point`.
fn easiest<'a>(pilot: &Pilot, witnesses: &'a [Witness], point: Vec3) -> Option<(Travel, &'a Witness)> {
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
    with_needs.min_by_key(|(needs, witness)| {
        (*needs, !graph.footing(witness.place).needs.is_empty(), graph[witness.place].feet.distance(point).to_bits())
    })
}

fn forbidden_finding(pilot: &Pilot, layout: &Layout, spot: &Spot, falls: &[Fall]) -> Option<Finding> {
    let witnesses = spot.witnesses_as_forbidden(&reached(pilot.survey, layout), falls);
    let (needs, witness) = easiest(pilot, &witnesses, pilot.survey.level.frame.local(spot.position))?;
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
            Ending::Complete => None,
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
        let (pilot, regions) = (self.pilot(level), &self.routes.regions);
        let mut witnesses = goal.witnesses_as_a_goal(&reached(pilot.survey, &self.layout));
        witnesses.retain(|witness| self.ways.needs(witness.place).is_some());
        // A goal at the rim of a pit is not in the pit.
        let returns = witnesses.iter().any(|witness| regions.returns(witness.place));
        witnesses.retain(|witness| regions.returns(witness.place) == returns);
        let (needs, witness) = easiest(&pilot, &witnesses, level.frame.local(goal.position))?;
        let goes_on = self.routes.goes_on(pilot.survey)(&regions.list[regions.of_place(witness.place)?]);
        Some(Reach { needs, returns, goes_on, witness: witness.clone() })
    }

    /// The same, with only what the pilot bears out. In a level with no gates it need only be asked `with_routes`.
    pub fn prove(&self, level: &Level, goal: &Spot, with_routes: bool) -> Option<Proof> {
        let (mut reach, has_gates) = (self.reach(level, goal)?, !self.wiring.gates.is_empty());
        let route = |witness: &Witness| if has_gates || with_routes { self.route(level, witness) } else { None };
        let there = route(&reach.witness);
        if has_gates && there.is_none() {
            return None;
        }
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
