//! How a sphere goes through the tree, and is pushed out of what it finds.

use glam::Vec3;

use super::steps::MAX_STEPS;
use super::wording::{capitalised, node_name, number, place, side_formula, vector};
use super::{Explanation, Step, StepEvent, Subject};
use crate::Contact;
use crate::bsp::{NodeId, SearchObserver, SkipReason};
use crate::inspect::navigator::TreeNavigator;
use crate::inspect::trace::{Trace, TraceEvent, contact_label};
use crate::level::Level;
use crate::sim::{BodyConfig, Input, Sim, SphereConfig, State, TICK_RATE};
use crate::text::counted;

const CODE: &[&str] = &[
    "for each node within r of c:",
    "    gather its triangles",
    "while one of them overlaps:",
    "    q = nearest point of the deepest",
    "    push c away from q by the depth",
    "return c",
];
const SEARCH: usize = 0;
const GATHER: usize = 1;
const OVERLAPS: usize = 2;
const PUSH: usize = 4;
const RETURN: usize = 5;

struct SphereRecorder<'a> {
    level: &'a Level,
    navigator: &'a TreeNavigator,
    center: Vec3,
    steps: Vec<Step>,
    /// A push that moves searches the tree again, and only the first search is recorded.
    has_ended: bool,
}

impl SphereRecorder<'_> {
    fn is_recording(&self, node: NodeId) -> bool {
        self.steps.len() < MAX_STEPS && !self.has_ended && node >= self.navigator.top
    }
}

impl SearchObserver for SphereRecorder<'_> {
    fn node_visited(&mut self, node: NodeId) {
        if !self.is_recording(node) {
            return;
        }
        let (name, frame) = (node_name(self.navigator, node), &self.level.frame);
        let at = |line, sentence| Step::at(self.navigator, node, line, StepEvent::Visited, sentence);
        self.steps.push(match self.level.tree.node(node).plane {
            Some(plane) => {
                let place = place(frame, plane, self.center);
                let sentence = format!("At {name}, the centre is {place}, so that side is searched first.");
                at(SEARCH, sentence).with_formula(side_formula(frame, plane, "c", self.center))
            }
            None => {
                let held = counted(self.level.tree.pieces_in(node).len(), "triangle");
                at(GATHER, format!("{} is a leaf, with {held}.", capitalised(&name)))
            }
        });
    }

    fn node_skipped(&mut self, node: NodeId, reason: SkipReason) {
        if !self.is_recording(node) {
            return;
        }
        let why = match reason {
            SkipReason::OtherSide => "the sphere stays on the other side of its parent's plane",
            SkipReason::OutOfBounds => "the sphere misses the box around them",
            SkipReason::PastNearest | SkipReason::PastHit => {
                "a nearer triangle is already found, and only the deepest contact is wanted"
            }
        };
        let sentence =
            format!("{} and all under it are skipped: {why}.", capitalised(&node_name(self.navigator, node)));
        self.steps.push(Step::at(self.navigator, node, SEARCH, StepEvent::Skipped, sentence));
    }
}

impl crate::body::WalkObserver for SphereRecorder<'_> {}

impl crate::solver::SolverObserver for SphereRecorder<'_> {
    fn gathered(&mut self, _: impl Iterator<Item = u32>) {
        self.has_ended = true;
    }
}

/// A step for each node that the search visits or skips, one for what it has found, and one for each pass of the push.
pub fn explain_sphere(level: &Level, navigator: &TreeNavigator, center: Vec3, sphere: SphereConfig) -> Explanation {
    let sim = Sim::new(State::at(center, BodyConfig::Fly(sphere)), TICK_RATE);
    let mut recorder = SphereRecorder { level, navigator, center, steps: Vec::new(), has_ended: false };
    sim.clone().tick(level, &Input::default(), &mut recorder);
    let trace = Trace::of(sim, level, &Input::default());

    let (mut steps, mut kept) = (recorder.steps, Vec::new());
    for (index, row) in trace.rows.iter().enumerate() {
        let (line, formula) = match row.event {
            TraceEvent::Gather(_) if index == 0 => (GATHER, String::new()),
            TraceEvent::Pass { contact, depth } => {
                kept.push(contact_label(&contact));
                (PUSH, push_formula(sphere.radius(), &contact, depth))
            }
            TraceEvent::Nearest { .. } => (OVERLAPS, String::new()),
            TraceEvent::End => (RETURN, format!("c = {}", vector(level.frame.in_file(row.to)))),
            _ => continue,
        };
        let (event, stack) = (StepEvent::Row(index), kept.clone());
        steps.push(Step { sentence: row.sentence(level), formula, line: Some(line), stack, node: None, event });
    }
    Explanation::of_calls(steps, Subject::Sphere(Box::new(trace)), CODE)
}

pub(super) fn push_formula(radius: f32, contact: &Contact, depth: f32) -> String {
    let [radius, distance, depth] = [radius, radius - depth, depth].map(number);
    format!("depth = r − |c − q| = {radius} − {distance} = {depth}, along {}", vector(contact.normal.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_sphere_skips_nodes_for_being_further_than_its_nearest_and_not_for_being_out_of_reach() {
        let level = Level::built_in("courtyard");
        let explanation = explain_sphere(
            &level,
            &TreeNavigator::new(&level),
            level.frame.local(glam::dvec3(0.0, 0.2, 15.0)),
            SphereConfig::new(500.0, crate::Solver::Robust).unwrap(),
        );
        let skips: Vec<&Step> = explanation.steps.iter().filter(|step| step.event == StepEvent::Skipped).collect();
        assert!(!skips.is_empty(), "{:?}", explanation.steps);
        for step in skips {
            assert!(step.sentence.contains("a nearer triangle"), "{}", step.sentence);
        }
    }
}
