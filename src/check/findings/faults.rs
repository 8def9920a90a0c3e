//! Runs the moves that looked wrong again, under the rules that `replay` marks ticks by.

use super::finding::{Finding, FindingKind};
use crate::check::exploring::search::{Search, Suspect};
use crate::check::moves::driver::Driver;
use crate::check::routing::pilot::{Finale, Witness};
use crate::check::space::settings::MAX_FLIGHT_TICKS;
use crate::sim::TICK_RATE;
use crate::sim::checker::TickChecker;
use crate::sim::marks::Marks;

/// Faults that are nearer to each other than this many cells are one.
const SAME_FAULT_CELLS: f32 = 8.0;

const MAX_FAULTS: usize = 20;

pub fn find_faults(search: &Search) -> Vec<Finding> {
    let (level, graph) = (search.field.level, &search.graph);
    let mut faults: Vec<Finding> = Vec::new();
    for Suspect { from, tape, needs, layout, end, never_lands } in &search.suspects {
        if faults.iter().any(|fault| fault.position.distance(*end) < SAME_FAULT_CELLS * graph.grid.cell) {
            continue;
        }
        let mut driver = Driver::new(level, &search.settings, layout);
        driver.put_at(&graph[*from]);
        let mut checker = TickChecker::new(level, false);
        let mut marks = Marks::default();
        for controls in tape.iter() {
            let input = driver.input(*controls);
            marks = checker.tick(&mut driver.sim, &input).verdict.marks.solver_faults();
        }
        let position = driver.feet();
        let what = match never_lands {
            true => format!("The body has not landed after {} s in the air", MAX_FLIGHT_TICKS as f32 / TICK_RATE),
            false if marks.any() => {
                format!("A tick breaks a rule of this program's own solver: {}", marks.names().join(", "))
            }
            false => continue,
        };
        let summary = format!("{what}. What is found beyond it may be wrong.");
        let witness = Witness::new(*from, Finale::Play(tape.clone())).needing(needs.clone());
        let fault = Finding::new(FindingKind::Fault, position, vec![position], summary, witness);
        faults.push(Finding { approach: graph[*from].feet, ..fault });
        if faults.len() == MAX_FAULTS {
            break;
        }
    }
    faults
}
