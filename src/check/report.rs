//! The result of a check, and what can be asked of it.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use strum::VariantArray;

use super::findings::arrival::Reached;
use super::findings::coverage::Coverage;
use super::findings::exits::{Exit, nearest_place};
use super::findings::finding::{Finding, FindingKind};
use super::findings::known::{KnownFinding, Matches, match_findings};
use super::findings::rocket_jump::rocket_jump_to;
use super::places::graph::{Graph, PlaceId, Travel};
use super::places::ground_map::{Access, GroundMap};
use super::places::sites::{Deed, Sites};
use super::places::survey::Survey;
use super::places::ways::Ways;
use super::routing::gaze::add_gaze;
use super::routing::itinerary::{Step, list_steps};
use super::routing::pilot::{Finale, Pilot, Witness};
use super::routing::planner::MAX_CHOICES;
use super::routing::routes::Routes;
use super::space::layout::Layout;
use super::space::rules::MAX_WIRED_SWITCHES;
use super::space::settings::CheckSettings;
use super::space::targets::Spot;
use super::space::wiring::{MAX_KEYS, Wiring};
use crate::level::{Frame, Level};
use crate::sim::history::History;
use crate::text::{area, counted, grouped};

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
    /// `None` unless the search is complete.
    pub coverage: Option<Coverage>,
    pub ticks: u64,
    pub time: Duration,
    pub(super) graph: Graph,
    pub(super) routes: Routes,
    pub(super) wiring: Wiring,
    pub(super) sites: Sites,
    /// With the doors open that can be opened.
    pub(super) layout: Arc<Layout>,
    pub(super) ways: Ways,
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

/// A way from a start, to be shown. Each tick says where the player looks.
pub struct Itinerary {
    pub history: History,
    pub steps: Vec<Step>,
}

impl Itinerary {
    /// As in "43 m in 11.2 s".
    pub fn describe(&self, frame: &Frame) -> String {
        let history = &self.history;
        let stride = |tick| history.before(tick).position.distance(history.after(tick).position);
        let metres = frame.metres((0..history.len()).map(stride).sum());
        format!("{metres:.0} m in {:.1} s", history.len() as f32 / history.tick_rate)
    }
}

/// A way to a goal, with its ticks and those of the way there and back if the pilot has made them.
pub struct Proof {
    pub reach: Reach,
    pub there: Option<History>,
    pub and_back: Option<History>,
}

pub(super) fn reached<'a>(
    Survey { level, settings, wiring, graph, sites }: Survey<'a>,
    layout: &'a Layout,
) -> Reached<'a> {
    Reached { level, settings, graph, sites, gates: &wiring.gates, layout }
}

/// The witnesses that take the least come first, and of those the nearest to `point`.
pub(super) fn easiest_first<'a>(pilot: &Pilot, witnesses: &'a [Witness], point: Vec3) -> Vec<(Travel, &'a Witness)> {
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

impl Report {
    pub(super) fn body_width(&self) -> f32 {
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
        self.map_of(level, |_| true)
    }

    /// Without the places on lifts and platforms.
    pub fn still_ground_map(&self, level: &Level) -> GroundMap {
        self.map_of(level, |id| self.graph.footing(id).carrier.is_none())
    }

    fn map_of(&self, level: &Level, is_shown: impl Fn(PlaceId) -> bool) -> GroundMap {
        // A search that has ended early might still have found a way back.
        let (regions, goes_on) = (&self.routes.regions, self.routes.goes_on(self.pilot(level).survey));
        let is_trapped = |id: PlaceId| {
            self.ending == Ending::Complete
                && !regions.of_place(id).is_some_and(|region| goes_on(&regions.list[region]))
        };
        GroundMap::of(&self.graph, &level.frame, |id| {
            is_shown(id).then(|| Access::of(self.ways.needs(id).unwrap_or_default(), is_trapped(id)))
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

    /// The result in one sentence. `reasons` are those to fail.
    pub fn verdict(&self, reasons: &[String]) -> String {
        match (self.exits.iter().any(Exit::is_reached), reasons.is_empty()) {
            (true, true) => "The level can be finished, and passes the check.".into(),
            (false, true) => "The level passes the check.".into(),
            (true, false) => format!("The level can be finished, but fails the check: {}.", reasons.join(", ")),
            (false, false) => format!("The level fails the check: {}.", reasons.join(", ")),
        }
    }

    /// Why the report may lack findings, if it may.
    pub fn warning(&self, level: &Level) -> Option<String> {
        let reached = area(level.frame.square_metres(self.reached_area()));
        match self.ending {
            Ending::Complete => None,
            Ending::Stopped => Some("The check was stopped, so it may have missed any kind of finding.".into()),
            Ending::TooManySwitches => Some(format!(
                "The level has more keys and switches than a check can follow, so it may have missed any kind of finding. \
                 The limits are {MAX_KEYS} keys, {MAX_WIRED_SWITCHES} switches that are wired together, and {} orders of one-way steps or of spent keys.",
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

    /// All that casts doubt on the verdict, a sentence or two for each.
    pub fn caveats(&self, level: &Level) -> Vec<String> {
        let classes = level.map.describe_unknown_classes();
        let classes =
            classes.map(|list| format!("These classes of the map are not understood, and do nothing: {list}."));
        [self.warning(level), level.describe_guesses(), classes].into_iter().flatten().collect()
    }

    pub fn has_gates(&self) -> bool {
        !self.wiring.gates.is_empty()
    }

    pub(super) fn pilot<'a>(&'a self, level: &'a Level) -> Pilot<'a> {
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

    /// The first way to a goal that the pilot can play. With no gates the graph is proof enough, so the pilot runs only
    /// if `with_routes` asks for the ticks.
    pub fn prove(&self, level: &Level, goal: &Spot, with_routes: bool) -> Option<Proof> {
        let has_gates = self.has_gates();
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

    pub fn itinerary(&self, level: &Level, witness: &Witness) -> Option<Itinerary> {
        let mut run = self.pilot(level).run(witness)?;
        let steps = list_steps(level, &self.wiring, &run);
        if !run.inputs.is_empty() {
            add_gaze(level, &mut run);
        }
        Some(Itinerary { history: run.history(level), steps })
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
