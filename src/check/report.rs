//! A whole check, and what can be asked of its result.

use std::time::Duration;

use glam::Vec3;
use web_time::Instant;

use super::falls::find_falls;
use super::faults::find_faults;
use super::graph::{Graph, PlaceId};
use super::known::KnownFinding;
use super::near_miss::find_near_misses;
use super::route::route;
use super::search::Search;
use super::traps::{find_traps, try_random_escapes, try_ways_back};
use super::{CheckSettings, Effort, Finding, GroundMap, Monitor, Witness};
use crate::level::{Frame, Level};
use crate::sim::history::History;
use crate::task::{TaskProgress, yield_now};
use crate::text::area;

/// A goal is reached from up to this many radii sideways.
const GOAL_REACH: f32 = 2.0;

/// How much of the progress bar is full when the exploring ends, and when the ways back have been tried.
const EXPLORED: f64 = 0.7;
const WAYS_TRIED: f64 = 0.8;

/// Square metres that a level often has to walk on, for the progress bar.
const TYPICAL_AREA: f32 = 1500.0;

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
    /// By kind, and then the largest first. Only a complete search has traps and near misses.
    pub findings: Vec<Finding>,
    pub ticks: u64,
    pub time: Duration,
    graph: Graph,
}

/// How the walker gets to a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub needs: Effort,
    /// Whether a way back to the start was found.
    pub returns: bool,
    pub witness: Witness,
}

pub async fn check_level(level: &Level, settings: CheckSettings, progress: &TaskProgress, monitor: &Monitor) -> Report {
    let started = Instant::now();
    let mut search = Search::from_the_start(level, settings);
    explore(&mut search, progress, monitor).await;

    let mut findings = find_falls(&search);
    findings.extend(find_faults(&search));
    if !search.is_full() && !monitor.is_stopped() {
        let stage = progress.begin("near misses");
        let traps = find_traps(&search);
        let near_misses =
            find_near_misses(&mut search, |done| stage.reach(WAYS_TRIED + (1.0 - WAYS_TRIED) * done), monitor).await;
        if !monitor.is_stopped() {
            findings.extend(traps);
            findings.extend(near_misses);
        }
    }
    findings.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.size().total_cmp(&a.size())));
    let ending = match (search.is_full(), monitor.is_stopped()) {
        (true, _) => Ending::TooLarge,
        (false, true) => Ending::Stopped,
        (false, false) => Ending::Complete,
    };
    Report { settings, ending, findings, ticks: search.ticks, time: started.elapsed(), graph: search.graph }
}

/// Spreads until nothing new is found, and no further way back.
async fn explore(search: &mut Search<'_>, progress: &TaskProgress, monitor: &Monitor) {
    let expected_area = floor_area(search);
    let mut stage = progress.begin("exploring");
    let mut has_gained = true;
    loop {
        while !search.is_full() && !monitor.is_stopped() && search.advance().await {
            stage.reach(EXPLORED * explored_fraction(search, expected_area));
            monitor.show(&search.graph, &search.level.frame);
            yield_now().await;
        }
        if search.is_full() || monitor.is_stopped() || !has_gained {
            return;
        }
        stage = progress.begin("ways back");
        stage.reach(EXPLORED);
        let places_before = search.graph.places.len();
        let has_found_a_way = try_ways_back(search, monitor).await || try_random_escapes(search, monitor).await;
        // A try that fails may still land on new ground, whose own ways back are yet to be tried.
        has_gained = has_found_a_way || search.graph.places.len() > places_before;
    }
}

/// A guess. Much of a level's floor is often scenery, so the bar also moves with the area alone.
fn explored_fraction(search: &Search, floor_area: f32) -> f64 {
    let reached = search.level.frame.square_metres(search.graph.area());
    let of_all = (search.graph.area() / floor_area).min(1.0);
    f64::from(of_all + (1.0 - of_all) * 0.5 * reached / (reached + TYPICAL_AREA))
}

/// About the most ground that the search can reach, for the progress bar.
fn floor_area(search: &Search) -> f32 {
    let cosine = search.settings.walker.size().walkable_cosine() as f32;
    let triangles = search.level.tree.solid_triangles().map(|(_, triangle)| triangle);
    let floors = triangles.filter(|triangle| triangle.normal().dot(search.graph.up) >= cosine);
    let at_the_limit = search.settings.max_places as f32 * search.graph.cell.powi(2);
    floors.map(|floor| floor.area()).sum::<f32>().min(at_the_limit)
}

impl Report {
    pub fn known_findings(&self, frame: &Frame) -> Vec<KnownFinding> {
        self.findings.iter().map(|finding| KnownFinding::new(finding, frame)).collect()
    }

    /// In the file's units.
    pub fn reached_area(&self) -> f32 {
        self.graph.area()
    }

    pub fn ground_map(&self, level: &Level) -> GroundMap {
        GroundMap::of(&self.graph, &level.frame, self.ending == Ending::Complete)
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

    /// The least that it takes to stand within two radii of `goal`, with the goal between a radius
    /// below the feet and the top of the head, and no wall between.
    pub fn reach(&self, level: &Level, goal: Vec3) -> Option<Reach> {
        let (graph, size) = (&self.graph, self.settings.walker.size());
        let is_in_reach = |&id: &PlaceId| {
            let feet = graph[id].feet;
            let height = (goal - feet).dot(graph.up);
            let top = size.height_when(graph[id].crouched);
            // A goal on the floor is lifted off it, so that the floor itself is not between.
            let lifted = goal + graph.up * ((-height).max(0.0) + 0.05 * size.radius);
            let on_the_axis = feet + graph.up * (height + size.radius).clamp(size.radius, top - size.radius);
            graph.horizontal(goal - feet).length() <= GOAL_REACH * size.radius
                && (-size.radius..=top).contains(&height)
                && level.tree.intersect(on_the_axis, lifted).is_none()
        };
        let candidates = graph.around(goal, GOAL_REACH as i32).filter(is_in_reach);
        let place = candidates.min_by_key(|&id| (graph[id].needs, graph[id].feet.distance(goal).to_bits()))?;
        let witness = Witness { place, body: None, moves: Vec::new() };
        Some(Reach { needs: graph[place].needs, returns: graph[place].returns, witness })
    }

    /// The ticks that bear a claim out.
    pub fn route(&self, level: &Level, witness: &Witness) -> History {
        route(level, &self.settings, &self.graph, witness)
    }
}

/// What a check says of a point. `needs` is `None` if the point is not reached.
pub fn describe_reach(needs: Option<Effort>, returns: bool, is_complete: bool) -> String {
    let how = match needs {
        None if is_complete => return "The player cannot get here.".into(),
        None => return "The check had not got here when it stopped.".into(),
        Some(Effort::Walk) => "by walking",
        Some(Effort::Crouch) => "by crouching",
        Some(Effort::Jump) => "by jumping",
    };
    let back = match (returns, is_complete) {
        (true, _) => ", and can get back",
        (false, true) => ", but has no way back",
        (false, false) => "",
    };
    format!("The player gets here {how}{back}.")
}
