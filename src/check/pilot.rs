//! Turns a way through the graph into a recording, by steering the real walker along it from a start.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::driver::{Driver, WalkEnd};
use super::graph::{Edge, Graph, KeySet, PlaceId, Tape, Travel, Ways};
use super::settings::{CheckSettings, MAX_FLIGHT_TICKS};
use crate::level::Level;
use crate::sim::history::History;
use crate::sim::rules::Controls;
use crate::sim::{BodyConfig, Input, State, TICK_RATE, WalkerConfig};

/// The most places that one straight walk stands in for.
const MAX_SHORTCUT: usize = 256;

/// How many ways of showing one claim may fail.
pub const MAX_TRIES: usize = 16;

const MAX_HOP_TICKS: usize = 20;
const CREEP_STEPS: u32 = 64;

/// The way to show a claim: go to a place, and do something there.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub(super) place: PlaceId,
    pub(super) finale: Finale,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Finale {
    Stand,
    WalkTowards(Vec3),
    Play(Tape),
    /// After the tape, the body lets go until it has left the level.
    Fall(Tape),
    /// Another body makes some moves, each of which ends at a point.
    Eased(WalkerConfig, Vec<(Edge, Vec3)>),
    GoBack,
}

impl Witness {
    /// To the same place, and from there back to a start.
    #[must_use]
    pub fn and_back(&self) -> Self {
        Self { place: self.place, finale: Finale::GoBack }
    }
}

#[derive(Clone, Copy)]
pub struct Pilot<'a> {
    pub level: &'a Level,
    pub settings: &'a CheckSettings,
    pub graph: &'a Graph,
    /// From the starts.
    pub ways: &'a Ways,
}

impl Pilot<'_> {
    /// The ticks from a start to the end of `witness`. `None` if the walker does not bear the claim out.
    pub fn route(&self, witness: &Witness) -> Option<History> {
        let way = self.ways.to(witness.place);
        let start = self.settings.starts.get(way[0] as usize)?.clone();
        let mut driver = Driver::new(self.level, self.settings);
        driver.sim.state = start.clone();
        self.follow(&mut driver, way, |id| id == witness.place)?;
        let mut change_of_body = None;
        match &witness.finale {
            Finale::Stand => {}
            Finale::WalkTowards(point) => _ = driver.walk_towards(*point, self.graph[witness.place].crouched),
            Finale::Play(tape) => play(&mut driver, tape),
            Finale::Fall(tape) => fall(&mut driver, tape)?,
            Finale::Eased(walker, moves) => {
                change_of_body = Some((driver.tape.len(), BodyConfig::Walk(*walker)));
                driver.sim.state.body = BodyConfig::Walk(*walker);
                moves.iter().try_for_each(|(edge, end)| take(&mut driver, edge, *end).then_some(()))?;
            }
            Finale::GoBack => self.follow(&mut driver, vec![witness.place], |id| id < self.graph.start_count)?,
        }
        if driver.tape.is_empty() {
            driver.tick(Controls::default());
        }
        Some(record(driver, start, change_of_body))
    }

    /// Follows `way` from its first place, where the body stands. If that does not lead to a goal, it looks for another.
    fn follow(&self, driver: &mut Driver, mut way: Vec<PlaceId>, is_goal: impl Fn(PlaceId) -> bool) -> Option<()> {
        let (first, before) = (way[0], driver.mark());
        let mut failed: FxHashSet<[PlaceId; 2]> = FxHashSet::default();
        for _ in 0..MAX_TRIES {
            match self.follow_until_an_edge_fails(driver, &way) {
                Some(ends) => _ = failed.insert(ends),
                None if way.last().is_some_and(|last| is_goal(*last)) => return Some(()),
                None => {}
            }
            driver.rewind(&before);
            let allows = |from, edge: &Edge| !failed.contains(&[from, edge.to]);
            let ways = self.graph.ways_from([first].into_iter(), KeySet::NONE, allows, &is_goal);
            way = ways.to(ways.goal?);
        }
        None
    }

    fn follow_until_an_edge_fails(&self, driver: &mut Driver, mut way: &[PlaceId]) -> Option<[PlaceId; 2]> {
        let edges = |from: PlaceId, to: PlaceId| {
            let mut edges: Vec<Edge> = self.graph.edges_from(from).filter(|edge| edge.to == to).collect();
            edges.sort_by_key(|edge| edge.kind);
            edges
        };
        while let [from, to, ..] = *way {
            let is_a_walk = |ends: &&[PlaceId]| edges(ends[0], ends[1])[0].kind == Travel::Walk;
            let walks = way.windows(2).take(MAX_SHORTCUT).take_while(is_a_walk).count();
            let mut lengths =
                std::iter::successors(Some(walks), |length| Some(length * 2 / 3)).take_while(|length| *length > 1);
            let shortcut = lengths.find(|length| driver.try_walk_to(self.graph[way[*length]].feet, false));
            if shortcut.is_none() && !edges(from, to).iter().any(|edge| take(driver, edge, self.graph[to].feet)) {
                return Some([from, to]);
            }
            way = &way[shortcut.unwrap_or(1)..];
        }
        None
    }
}

fn play(driver: &mut Driver, tape: &[Controls]) {
    tape.iter().for_each(|controls| driver.tick(*controls));
}

/// Returns whether the edge has led to `end`. If not, it is taken back.
pub fn take(driver: &mut Driver, edge: &Edge, end: Vec3) -> bool {
    let before = driver.mark();
    let tape = edge.tape.as_deref().unwrap_or_default();
    play(driver, tape);
    let crouch = tape.last().map_or(edge.kind == Travel::Crouch, |last| last.crouch);
    let after_the_tape = driver.mark();
    let has_arrived = hop_to(driver, end, crouch) || {
        driver.rewind(&after_the_tape);
        creep_to(driver, end, crouch)
    };
    if !has_arrived {
        driver.rewind(&before);
    }
    has_arrived
}

/// The body began a hair away from where the search's did, so it may land later, or hop where that one walked.
fn hop_to(driver: &mut Driver, end: Vec3, crouch: bool) -> bool {
    if driver.is_grounded() {
        driver.walk_towards(end, crouch);
    }
    for _ in 0..MAX_HOP_TICKS {
        if !driver.is_grounded() {
            driver.tick(Controls { direction: driver.towards(end), crouch, ..Controls::default() });
        }
    }
    driver.try_walk_to(end, crouch)
}

/// A slow body rolls round an edge that a running one leaves.
fn creep_to(driver: &mut Driver, end: Vec3, crouch: bool) -> bool {
    let from = driver.feet();
    let mut points = (1..=CREEP_STEPS).map(|step| from.lerp(end, step as f32 / CREEP_STEPS as f32));
    points.all(|point| driver.walk_towards(point, crouch) != WalkEnd::Airborne) && driver.is_at(end)
}

fn fall(driver: &mut Driver, tape: &[Controls]) -> Option<()> {
    play(driver, tape);
    let crouch = tape.last()?.crouch;
    for _ in 0..MAX_FLIGHT_TICKS {
        if driver.sim.state.has_fallen_out(driver.level) {
            return Some(());
        }
        driver.tick(Controls { crouch, ..Controls::default() });
        if driver.is_grounded() {
            break;
        }
    }
    None
}

/// Plays the driver's tape once more, to keep each tick. The body changes before the tick with the given index.
fn record(mut driver: Driver, start: State, change_of_body: Option<(usize, BodyConfig)>) -> History {
    driver.sim.state = start.clone();
    let mut ticks = Vec::new();
    for (index, controls) in std::mem::take(&mut driver.tape).into_iter().enumerate() {
        let body = change_of_body.filter(|(tick, _)| *tick == index).map(|(_, body)| body);
        let input = Input { body, ..driver.input(controls) };
        driver.sim.tick(driver.level, &input, &mut ());
        ticks.push((input, driver.sim.state.clone()));
    }
    History::of_ticks(start, TICK_RATE, ticks)
}
