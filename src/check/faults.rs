//! Runs the moves that looked wrong again, under the rules that `replay` marks ticks by.

use super::search::Search;
use super::{Finding, FindingKind, Witness};
use crate::geom::Aabb;
use crate::sim::checker::TickChecker;
use crate::sim::marks::Marks;
use crate::sim::{Sim, TICK_RATE};

/// Faults that are nearer to each other than this many cells are one.
const SAME_FAULT_CELLS: f32 = 6.0;

const MAX_FAULTS: usize = 20;

pub fn find_faults(search: &Search) -> Vec<Finding> {
    let Search { level, settings, graph, .. } = search;
    let mut faults: Vec<Finding> = Vec::new();
    for &(from, made) in &search.suspects {
        let mut sim = Sim::new(settings.state_at(graph[from].feet, graph[from].crouched), TICK_RATE);
        let mut checker = TickChecker::new(level, false);
        let mut marks = Marks::default();
        for keys in made.ticks() {
            let input = keys.input(&sim, &level.frame, settings.speed);
            marks = checker.tick(&mut sim, &input).verdict.marks.solver_faults();
        }
        let position = sim.state.position;
        let is_listed = faults.iter().any(|fault| fault.position.distance(position) < SAME_FAULT_CELLS * graph.cell);
        if marks.any() && !is_listed {
            faults.push(Finding {
                kind: FindingKind::Fault,
                position,
                approach: graph[from].feet,
                extent: Aabb::around([position]),
                area: None,
                span: None,
                eased: None,
                summary: format!(
                    "A tick breaks a rule of this program's own solver: {}. What is found beyond it may be wrong.",
                    marks.names().join(", ")
                ),
                witness: Witness { place: from, body: None, moves: vec![made] },
            });
        }
        if faults.len() == MAX_FAULTS {
            break;
        }
    }
    faults
}
