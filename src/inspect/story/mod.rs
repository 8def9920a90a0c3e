//! A build or a query as steps, each with one sentence. All come from observing the real code.

mod build;
mod flight;
mod search;

use glam::Vec3;

pub use flight::Flight;

use super::atlas::{Atlas, Division};
use super::body::{draw_body, draw_trail};
use super::draw::DrawList;
use super::palette;
use super::trace::Trace;
use crate::bsp::NodeId;
use crate::geom::{Plane, Side, Triangle};
use crate::level::Level;
use crate::sim::State;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The plane that a builder tried in this turn, counted from 0, and whether its rules allow it.
    Candidate {
        plane: Plane,
        turn: usize,
        is_allowed: bool,
    },
    Built,
    Visited,
    Skipped,
    Tested {
        triangle: usize,
        is_hit: bool,
    },
    Row(usize),
    Tick(usize),
    Note,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub sentence: String,
    pub node: Option<NodeId>,
    pub event: Event,
}

/// What a story's steps are about.
#[derive(Clone, Debug, Default)]
pub enum Subject {
    #[default]
    Nothing,
    /// The pieces that reached a node, each with its source, and the builder's tolerance there.
    Build(Vec<(usize, Triangle)>, f32),
    Segment {
        from: Vec3,
        to: Vec3,
    },
    Sphere(Box<Trace>),
    Flight(Vec<State>),
}

#[derive(Clone, Debug, Default)]
pub struct Story {
    pub steps: Vec<Step>,
    pub subject: Subject,
}

impl Story {
    /// What a step colours the triangles by.
    pub fn division(&self, atlas: &Atlas, step: usize) -> Division {
        let Some(&Step { node: Some(node), event, .. }) = self.steps.get(step) else { return Division::default() };
        match (event, &self.subject) {
            (Event::Candidate { plane, .. }, Subject::Build(pieces, tolerance)) => {
                let side = |piece: &Triangle| piece.side(&plane, *tolerance);
                let sides = pieces.iter().map(|(index, piece)| (*index, side(piece))).collect();
                let cut_pieces =
                    pieces.iter().map(|(_, piece)| *piece).filter(|piece| side(piece) == Side::Cut).collect();
                Division { cut_pieces, ..Division::of(sides, Some((plane, atlas.clip(node, plane)))) }
            }
            (Event::Tested { .. }, _) => Division { own: Vec::new(), ..atlas.division(node) },
            _ => atlas.division(node),
        }
    }

    pub fn draw(&self, level: &Level, step: usize, list: &mut DrawList) {
        let Some(now) = self.steps.get(step) else { return };
        if let Event::Tested { triangle, .. } = now.event {
            list.highlight(triangle, &level.tree.triangles()[triangle], palette::CHOSEN, 0.9);
        }
        match (&self.subject, now.event) {
            (&Subject::Segment { from, to }, _) => {
                list.line(from, to, palette::WHITE, 3.0);
                for (end, name) in [(from, "from"), (to, "to")] {
                    list.dot(end, palette::WHITE, 9.0);
                    list.label(end, name, palette::WHITE);
                }
                let hits = self.steps[..=step].iter().filter_map(|step| match step.event {
                    Event::Tested { triangle, is_hit: true } => level.tree.triangles()[triangle].intersect(from, to),
                    _ => None,
                });
                if let Some(t) = hits.reduce(f32::min) {
                    list.dot(from.lerp(to, t), palette::CONTACT, 12.0);
                    list.label(from.lerp(to, t), "hit", palette::CONTACT);
                }
            }
            (Subject::Sphere(trace), Event::Row(row)) => trace.draw(level, row, 1.0, list),
            (Subject::Sphere(trace), _) => draw_body(level, &trace.before, palette::BODY, list),
            (Subject::Flight(states), event) => {
                // The path so far, since where it leads is what the lesson asks.
                draw_trail(level, states.iter().take(step + 2).map(|state| (false, *state)), palette::WISH, list);
                draw_body(
                    level,
                    &states[if let Event::Tick(tick) = event { tick } else { states.len() - 1 }],
                    palette::BODY,
                    list,
                );
            }
            (Subject::Nothing | Subject::Build(..), _) => {}
        }
    }
}
