//! An explanation's steps, and what they are about.

use glam::Vec3;

use crate::Contact;
use crate::bsp::NodeId;
use crate::geom::{Plane, Side, Triangle};
use crate::inspect::navigator::TreeNavigator;
use crate::inspect::partition::Partition;
use crate::inspect::trace::Trace;
use crate::inspect::walls::{Picture, WallView};
use crate::sim::State;

/// The most steps that are recorded for a search. In a tree that is one long chain, there would be one for
/// every node.
pub(super) const MAX_STEPS: usize = 5000;

/// Of a deeper stack, only this many calls at its top are kept.
const MAX_CALLS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum StepEvent {
    /// A plane that the builder tried. `index` counts the node's candidates from 0, and `is_allowed` is false
    /// if one of the builder's rules dropped the plane.
    Candidate {
        plane: Plane,
        index: usize,
        is_allowed: bool,
    },
    Built,
    Visited,
    /// The node is skipped with its whole subtree.
    Skipped,
    /// `hit` is the fraction of the segment at which it crosses the triangle.
    Tested {
        triangle: usize,
        hit: Option<f32>,
    },
    Painted,
    Row(usize),
    Tick(usize),
    /// A walker has gone from one state to the other.
    Moved(Box<[State; 2]>),
    #[default]
    Note,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub sentence: String,
    /// What is worked out in this step, with its numbers.
    pub formula: String,
    /// The index of the line of pseudocode that is running.
    pub line: Option<usize>,
    /// What the code is in the middle of, with the innermost last.
    pub stack: Vec<String>,
    pub node: Option<NodeId>,
    pub event: StepEvent,
}

impl Step {
    pub(super) fn note(sentence: String) -> Self {
        Self { sentence, ..Self::default() }
    }

    /// A step in the call for `node`, whose callers are the nodes above it.
    pub(super) fn at(navigator: &TreeNavigator, node: NodeId, line: usize, event: StepEvent, sentence: String) -> Self {
        let mut stack: Vec<String> =
            navigator.path_to_root(node).take(MAX_CALLS + 1).map(|node| navigator.label(node)).collect();
        if let Some(deepest) = stack.get_mut(MAX_CALLS) {
            *deepest = "...".into();
        }
        stack.reverse();
        Self { sentence, line: Some(line), stack, node: Some(node), event, ..Self::default() }
    }

    #[must_use]
    pub(super) fn with_formula(self, formula: String) -> Self {
        Self { formula, ..self }
    }
}

/// What an explanation's steps are about.
#[derive(Clone, Debug, Default)]
pub enum Subject {
    #[default]
    Nothing,
    /// The pieces that reached a node, each with the index of its source triangle, and the builder's
    /// tolerance there.
    Build(Vec<(usize, Triangle)>, f32),
    Point(Vec3),
    Segment {
        from: Vec3,
        to: Vec3,
    },
    Sphere(Box<Trace>),
    Painting(Painting),
    Flight(FlightPaths),
    Walk,
}

#[derive(Clone, Debug)]
pub struct Painting {
    pub view: WallView,
    pub by_tree: Picture,
    pub by_distance: Picture,
}

/// Each list has the start, and then an item for each tick.
#[derive(Clone, Debug, Default)]
pub struct FlightPaths {
    pub states: Vec<State>,
    /// Those of a solver with no faults. Empty if this one has none either.
    pub sound_states: Vec<State>,
    /// What has pushed.
    pub contacts: Vec<Vec<Contact>>,
}

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub steps: Vec<Step>,
    pub subject: Subject,
    /// The pseudocode's lines.
    pub code: Vec<&'static str>,
    /// What the steps' stacks hold.
    pub stack_title: &'static str,
}

impl Explanation {
    pub(super) fn of_calls(steps: Vec<Step>, subject: Subject, code: &[&'static str]) -> Self {
        Self { steps, subject, code: code.to_vec(), stack_title: "stack" }
    }

    /// The step that shows the outcome best. For a sphere that is its push, and not the rest after it.
    pub fn outcome(&self) -> usize {
        let is_push = |step: &Step| match (&self.subject, &step.event) {
            (Subject::Sphere(trace), &StepEvent::Row(row)) => trace.rows[row].event.contact().is_some(),
            _ => false,
        };
        self.steps.iter().rposition(is_push).unwrap_or(self.steps.len().saturating_sub(1))
    }

    /// The steps up to `step`, and that one.
    pub fn up_to(&self, step: usize) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps.iter().take(step + 1)
    }

    /// The nearest hit that a segment has found by `step`.
    pub fn hit_by(&self, step: usize) -> Option<Vec3> {
        let Subject::Segment { from, to } = self.subject else { return None };
        let hit = |step: &Step| if let StepEvent::Tested { hit, .. } = step.event { hit } else { None };
        self.up_to(step).filter_map(hit).reduce(f32::min).map(|t| from.lerp(to, t))
    }

    /// How many pieces have been painted by `step`.
    pub fn painted_by(&self, step: usize) -> usize {
        self.up_to(step).filter(|step| step.event == StepEvent::Painted).count()
    }

    /// The plane to show at `step`, with the triangles on each of its sides.
    pub fn partition(&self, navigator: &TreeNavigator, step: usize) -> Partition {
        let Some(&Step { node: Some(node), ref event, .. }) = self.steps.get(step) else { return Partition::default() };
        match (event, &self.subject) {
            (&StepEvent::Candidate { index, .. }, Subject::Build(pieces, _)) if navigator.has_walls() => {
                Partition::of_candidate_wall(navigator, node, pieces[index].0 / 2)
            }
            (&StepEvent::Candidate { plane, .. }, Subject::Build(pieces, tolerance)) => {
                let side = |piece: &Triangle| piece.side(&plane, *tolerance);
                let sides = pieces.iter().map(|(index, piece)| (*index, side(piece))).collect();
                let cut_pieces =
                    pieces.iter().map(|(_, piece)| *piece).filter(|piece| side(piece) == Side::Cut).collect();
                Partition { cut_pieces, ..Partition::of(sides, Some((plane, navigator.clip(node, plane)))) }
            }
            (StepEvent::Tested { .. }, _) => Partition { own: Vec::new(), ..Partition::of_node(navigator, node) },
            _ => Partition::of_node(navigator, node),
        }
    }
}
