//! Explains a short flight of the sphere, with a solver that a lesson may have broken on purpose.

use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::sphere::push_formula;
use super::wording::{number, rounded_length};
use super::{Explanation, FlightPaths, Step, StepEvent, Subject};
use crate::Contact;
use crate::inspect::trace::{Trace, TraceEvent, TraceRow, contact_label};
use crate::level::Level;
use crate::sim::checker::{TickChecker, TickStats};
use crate::sim::marks::Marks;
use crate::sim::{BodyConfig, Input, Sim, SphereConfig, State, TICK_RATE};
use crate::solver::{Faults, FaultySphere};
use crate::text::{counted, length};

/// A way to break the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    OnePass,
    NoEdges,
    TreeOrder,
    NoSubsteps,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::OnePass, Self::NoEdges, Self::TreeOrder, Self::NoSubsteps];

    /// Its name, and what it does.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::OnePass => ("One pass", "Stop after the first contact, whatever still overlaps."),
            Self::NoEdges => {
                ("No edges", "Only push from a face that the centre is over, and never from an edge or a corner.")
            }
            Self::TreeOrder => {
                ("Tree order", "Push from each triangle as the tree lists them, instead of the deepest first.")
            }
            Self::NoSubsteps => ("No sub-steps", "Make a tick's whole move at once, however long."),
        }
    }

    pub fn switch(self, faults: &mut Faults) -> &mut bool {
        match self {
            Self::OnePass => &mut faults.one_pass,
            Self::NoEdges => &mut faults.faces_only,
            Self::TreeOrder => &mut faults.listed_order,
            Self::NoSubsteps => &mut faults.no_substeps,
        }
    }
}

/// A lesson's scripted flight. Its positions are in the level file's own coordinates.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flight {
    pub name: String,
    /// The fault that this flight demonstrates.
    pub fault: Fault,
    /// The point that the camera orbits.
    pub look_at: DVec3,
    /// The camera's yaw and pitch in radians, and its distance from `look_at`.
    pub camera: [f32; 3],
    pub start: DVec3,
    pub velocity: Vec3,
    pub ticks: usize,
}

const MOVE: usize = 1;
const PUSH: usize = 4;

/// A fault changes the line that it breaks.
fn code(faults: Faults) -> Vec<&'static str> {
    let either = |is_broken: bool, broken, sound| if is_broken { broken } else { sound };
    vec![
        either(faults.no_substeps, "in one step:", "for each step of up to 0.4 r:"),
        "    c = c + step",
        match (faults.one_pass, faults.faces_only) {
            (false, false) => "    while a triangle overlaps:",
            (false, true) => "    while a face overlaps:",
            (true, false) => "    if a triangle overlaps:",
            (true, true) => "    if a face overlaps:",
        },
        either(faults.listed_order, "        take the first in the list", "        keep the deepest one's plane"),
        either(faults.listed_order, "        push clear of it", "        push clear of all kept"),
    ]
}

/// Runs the flight from `start` with `faults`, beside a run with none. Gives a step for each tick, and then a summary.
pub fn explain_flight(level: &Level, flight: &Flight, start: Vec3, faults: Faults) -> Explanation {
    let mut sim = Sim::new(State::at(start, BodyConfig::Fly(SphereConfig::default_for(&level.frame))), TICK_RATE);
    let mut sound = sim.clone();
    sim.faulty_sphere = FaultySphere::new(faults);
    let mut checker = TickChecker::new(level, true);
    let mut paths = FlightPaths {
        states: vec![sim.state.clone()],
        sound_states: vec![sim.state.clone()],
        contacts: vec![Vec::new()],
    };
    let mut steps = Vec::new();
    let mut deepest = 0f32;
    let mut furthest = 0f32;
    let mut marks = Marks::default();
    let input = Input { velocity: flight.velocity, ..Input::default() };
    for tick in 1..=flight.ticks {
        let passes = passes_of(&Trace::of(sim.clone(), level, &input));
        let stats = checker.tick(&mut sim, &input);
        sound.tick(level, &input, &mut ());
        steps.push(step_of_tick(level, tick, &stats, &passes, sim.state.body.radius(), flight.velocity));
        paths.states.push(sim.state.clone());
        paths.sound_states.push(sound.state.clone());
        paths.contacts.push(passes.into_iter().map(|(contact, _)| contact).collect());
        furthest = furthest.max(sound.state.position.distance(sim.state.position));
        deepest = deepest.max(-stats.true_gap.unwrap_or(0.0));
        marks = marks.union(stats.verdict.marks);
    }
    if sim.faulty_sphere.is_none() {
        paths.sound_states.clear();
    }
    let [sink, deviation] = [deepest, furthest].map(|units| rounded_length(level, units));
    let marks = if marks.any() { format!("is marked: {}", marks.names().join(", ")) } else { "has no marks".into() };
    steps.push(Step::note(format!(
        "In all, the sphere sinks in by {sink}, strays from a sound solver's path by {deviation}, and {marks}."
    )));
    Explanation { steps, subject: Subject::Flight(paths), code: code(faults), stack_title: "pushes" }
}

/// Each contact that pushed, with its depth.
fn passes_of(trace: &Trace) -> Vec<(Contact, f32)> {
    let pass = |row: &TraceRow| {
        if let TraceEvent::Pass { contact, depth } = row.event { Some((contact, depth)) } else { None }
    };
    trace.rows.iter().filter_map(pass).collect()
}

fn step_of_tick(
    level: &Level,
    tick: usize,
    stats: &TickStats,
    passes: &[(Contact, f32)],
    radius: f32,
    velocity: Vec3,
) -> Step {
    let metres = |units: f32| length(level.frame.metres(units));
    let pushes = match passes.len() {
        0 => "no push".into(),
        count => format!("{} out of a depth of {}", counted(count, "push"), metres(stats.depth)),
    };
    let marks = stats.verdict.marks;
    let ending = if marks.any() { format!(", and is marked: {}", marks.names().join(", ")) } else { String::new() };
    let (line, formula) = match passes.first() {
        Some((contact, depth)) => (PUSH, push_formula(radius, contact, *depth)),
        None => {
            let [speed, distance, radius] = [velocity.length(), velocity.length() / TICK_RATE, radius].map(number);
            (MOVE, format!("move = speed / {TICK_RATE} = {speed} / {TICK_RATE} = {distance}, and r = {radius}"))
        }
    };
    Step {
        sentence: format!("Tick {tick} moves {}, with {pushes}{ending}.", metres(stats.verdict.speed / TICK_RATE)),
        formula,
        line: Some(line),
        stack: passes.iter().map(|(contact, _)| contact_label(contact)).collect(),
        node: None,
        event: StepEvent::Tick(tick),
    }
}
