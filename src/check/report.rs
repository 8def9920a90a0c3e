//! A whole check, and what can be asked of its result.

use std::time::Duration;

use glam::Vec3;
use web_time::Instant;

use super::coverage::{Coverage, measure_coverage};
use super::falls::find_falls;
use super::faults::find_faults;
use super::finding::{Finding, FindingKind};
use super::graph::{Graph, PlaceId, Travel, Ways};
use super::ground_map::{Access, GroundMap};
use super::heightfield::Heightfield;
use super::known::{KnownFinding, Matches, match_findings};
use super::monitor::Monitor;
use super::near_miss::find_near_misses;
use super::pilot::{Finale, Pilot, Witness};
use super::plain::{find_ways_onto_the_plain, finish_near_the_starts};
use super::regions::Regions;
use super::search::{Fall, Search};
use super::settings::CheckSettings;
use super::targets::Spot;
use super::traps::{find_traps, find_ways_out};
use crate::entity::Entity;
use crate::level::{Frame, Level};
use crate::sim::history::History;
use crate::task::TaskProgress;
use crate::text::{area, quoted};

/// How much of the progress bar is full when the exploring ends, and when the ways back have been tried.
const EXPLORED: f64 = 0.6;
const WAYS_TRIED: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// The search has reached its limit of places.
    TooLarge,
    Stopped,
}

pub struct Report {
    pub settings: CheckSettings,
    pub ending: Ending,
    /// By kind, and then the largest first. Only a complete search has traps, dead ends and near misses.
    pub findings: Vec<Finding>,
    /// `None` unless the search is complete.
    pub coverage: Option<Coverage>,
    pub ticks: u64,
    pub time: Duration,
    pub(super) graph: Graph,
    pub(super) regions: Regions,
    ways: Ways,
}

/// How the walker gets to a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub needs: Travel,
    /// Whether a way back to a start was found.
    pub returns: bool,
    pub witness: Witness,
}

pub async fn check_level(level: &Level, settings: CheckSettings, progress: &TaskProgress, monitor: &Monitor) -> Report {
    let started = Instant::now();
    let field = Heightfield::new(level, settings.walker.size(), 1);
    let mut search = Search::from_the_starts(&field, settings.clone(), monitor);
    monitor.report_to(progress.begin("exploring"), EXPLORED, settings.expected_area(level));
    search.explore().await;
    progress.begin("ways back").reach(EXPLORED);
    let mut regions = find_ways_out(&mut search).await;
    let mut frontier = None;
    if search.is_full() {
        frontier = Some(finish_near_the_starts(&mut search).await);
        regions = search.regions();
    }

    let ways = search.graph.ways_from_the_starts();
    let pilot = Pilot { level, settings: &settings, graph: &search.graph, ways: &ways };
    let mut findings = find_falls(&field, &pilot, &search.falls);
    findings.extend(find_faults(&search));
    findings.extend(settings.forbidden.iter().filter_map(|spot| forbidden_finding(&pilot, spot, &search.falls)));
    let (mut ticks, mut coverage) = (search.ticks, None);
    if let Some(frontier) = &frontier {
        findings.extend(find_ways_onto_the_plain(&pilot, frontier));
    } else if !monitor.is_stopped() {
        let stage = progress.begin("near misses");
        let measured = measure_coverage(&field, &settings, &search.graph).await;
        let (near_misses, more_ticks) =
            find_near_misses(&search, |done| stage.reach(WAYS_TRIED + (1.0 - WAYS_TRIED) * done)).await;
        ticks += more_ticks;
        if !monitor.is_stopped() {
            findings.extend(find_traps(&pilot, &regions));
            findings.extend(near_misses);
            coverage = Some(measured);
        }
    }
    findings.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.size().total_cmp(&a.size())));
    let ending = match (frontier, &coverage) {
        (Some(_), _) => Ending::TooLarge,
        (None, None) => Ending::Stopped,
        (None, Some(_)) => Ending::Complete,
    };
    Report { settings, ending, findings, coverage, ticks, time: started.elapsed(), graph: search.graph, regions, ways }
}

/// The witness that takes the least, and of those the nearest to `point`.
fn easiest<'a>(pilot: &Pilot, witnesses: &'a [Witness], point: Vec3) -> Option<(Travel, &'a Witness)> {
    let of_finale = |witness: &Witness| match &witness.finale {
        Finale::Play(tape) if tape.iter().any(|controls| controls.jump) => Travel::Jump,
        _ => Travel::Walk,
    };
    let with_needs = witnesses
        .iter()
        .filter_map(|witness| Some((pilot.ways.needs(witness.place)?.max(of_finale(witness)), witness)));
    with_needs.min_by_key(|(needs, witness)| (*needs, pilot.graph[witness.place].feet.distance(point).to_bits()))
}

fn forbidden_finding(pilot: &Pilot, spot: &Spot, falls: &[Fall]) -> Option<Finding> {
    let witnesses = spot.witnesses_as_forbidden(pilot, falls);
    let (needs, witness) = easiest(pilot, &witnesses, pilot.level.frame.local(spot.position))?;
    let what = spot.name.as_deref().map_or("this point".into(), quoted);
    let summary = format!("The player gets to {what}, which is forbidden. {}", needs.sentence());
    let feet = |witness: &Witness| pilot.graph[witness.place].feet;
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
        let is_trapped = |id: PlaceId| self.ending == Ending::Complete && !self.regions.returns(id);
        GroundMap::of(&self.graph, &level.frame, |id| {
            Access::of(self.ways.needs(id).unwrap_or_default(), is_trapped(id))
        })
    }

    /// Why the report may lack findings, if it may.
    pub fn warning(&self, level: &Level) -> Option<String> {
        let reached = area(level.frame.square_metres(self.reached_area()));
        match self.ending {
            Ending::Complete => None,
            Ending::Stopped => Some("The check was stopped, so it may have missed any kind of finding.".into()),
            Ending::TooLarge => Some(format!(
                "The check stopped at its limit, after {reached}, and has not looked for traps or near misses. \
                 If the level is not that large, its unit is wrong: one unit is taken to be {} m. \
                 If a vast plain is only scenery, make it not solid.",
                level.frame.scale
            )),
        }
    }

    fn pilot<'a>(&'a self, level: &'a Level) -> Pilot<'a> {
        Pilot { level, settings: &self.settings, graph: &self.graph, ways: &self.ways }
    }

    /// The least that it takes to get to a goal.
    pub fn reach(&self, level: &Level, goal: &Spot) -> Option<Reach> {
        let pilot = self.pilot(level);
        let mut witnesses = goal.witnesses_as_a_goal(&pilot);
        // A goal at the rim of a pit is not in the pit.
        let returns = witnesses.iter().any(|witness| self.regions.returns(witness.place));
        witnesses.retain(|witness| self.regions.returns(witness.place) == returns);
        let (needs, witness) = easiest(&pilot, &witnesses, level.frame.local(goal.position))?;
        Some(Reach { needs, returns, witness: witness.clone() })
    }

    /// The feet of the reached place that is nearest to a point.
    pub fn closest(&self, point: Vec3) -> Vec3 {
        let feet = self.graph.places.iter().map(|place| place.feet);
        feet.min_by_key(|feet| feet.distance_squared(point).to_bits()).unwrap_or(point)
    }

    /// The ticks that bear a claim out. `None` if the walker does not.
    pub fn route(&self, level: &Level, witness: &Witness) -> Option<History> {
        self.pilot(level).route(witness)
    }
}

/// What a check says of a point. `needs` is `None` if the point is not reached.
pub fn describe_reach(needs: Option<Travel>, returns: bool, is_complete: bool) -> String {
    let how = match needs {
        None if is_complete => return "The player cannot get here.".into(),
        None => return "The check had not got here when it stopped.".into(),
        Some(Travel::Walk) => "by walking",
        Some(Travel::Crouch) => "by crouching",
        Some(Travel::Jump) => "by jumping",
    };
    let back = match (returns, is_complete) {
        (true, _) => ", and can get back",
        (false, true) => ", but has no way back",
        (false, false) => "",
    };
    format!("The player gets here {how}{back}.")
}

/// What a check leaves out of a level that moves or acts.
pub fn warning_about_roles(level: &Level) -> Option<&'static str> {
    let acts = |entity: &Entity| entity.mover.is_some() || entity.behavior.effect.moves_bodies();
    if level.entities[..level.map.blueprints.len()].iter().any(acts) {
        return Some(
            "The check takes the map as it is stored: it passes through doors, nothing moves, and triggers and liquids do nothing.",
        );
    }
    let has_roles = level.assignments.iter().any(|assignment| !assignment.role.role.suits_a_point());
    has_roles.then_some(
        "The check takes the level as it is modelled: doors stay shut, nothing moves, and volumes do nothing.",
    )
}
