//! The tick under the cursor, run again by the body and by its ghost, with one row selected.

use super::comparison::Comparison;
use crate::inspect::side_view::SideView;
use crate::inspect::trace::{RowPair, Trace, TraceRow, first_difference, pair_rows};
use crate::level::Level;
use crate::sim::history::History;
use crate::viewer::tab_command::Whose;

/// The side view of a body at rest looks along its last move, if that is within this many ticks.
const HEADING_TICKS: usize = 600;

pub struct Cursor {
    pub tick: usize,
    pub trace: Trace,
    pub ghost_trace: Option<Trace>,
    /// The lines of the table. With no ghost, only the first of each pair is there.
    pub pairs: Vec<RowPair>,
    /// An index into `pairs`.
    pub first_difference: Option<usize>,
    pub selected: (Whose, usize),
    pub side_view: SideView,
}

impl Cursor {
    /// The body's last row is selected.
    pub fn at(tick: usize, history: &History, comparison: Option<&Comparison>, level: &Level) -> Self {
        let (sim, input) = (history.sim_before(tick), history.input(tick));
        let trace = match history.logged {
            Some(_) => Trace::of_logged(&sim, level, &input, history.after(tick)),
            None => Trace::of(sim, level, &input),
        };
        let ghost_trace = comparison.and_then(|comparison| comparison.trace(history, tick));
        let pairs = match &ghost_trace {
            Some(ghost) => pair_rows([&trace, ghost]),
            None => (0..trace.rows.len()).map(|row| [Some(row), None]).collect(),
        };
        // A log has no rows of its engine's solver to set ours against.
        let comparable = ghost_trace.as_ref().filter(|_| history.logged.is_none());
        let first_difference = comparable.and_then(|ghost| first_difference([&trace, ghost], &pairs));
        let mut earlier_moves = (0..tick).rev().take(HEADING_TICKS).map(|tick| history.input(tick).velocity);
        let side_view = SideView::of(level, &trace, earlier_moves.find(|way| way.length() > 0.0).unwrap_or_default());
        Self {
            tick,
            selected: (Whose::Body, trace.rows.len() - 1),
            trace,
            ghost_trace,
            pairs,
            first_difference,
            side_view,
        }
    }

    pub fn trace_of(&self, whose: Whose) -> &Trace {
        self.ghost_trace.as_ref().filter(|_| whose == Whose::Ghost).unwrap_or(&self.trace)
    }

    pub fn selected_row(&self) -> &TraceRow {
        &self.trace_of(self.selected.0).rows[self.selected.1]
    }

    pub fn select(&mut self, whose: Whose, row: usize) {
        self.selected = (whose, row.min(self.trace_of(whose).rows.len() - 1));
    }

    /// Goes round from the last row to the first, and back.
    pub fn step_rows(&mut self, by: isize) {
        let (whose, row) = self.selected;
        self.select(whose, (row as isize + by).rem_euclid(self.trace_of(whose).rows.len() as isize) as usize);
    }
}
