//! The one move of a search in which time passes: standing on a mover while it goes from one station to the next.

use super::mover::{MoveEnd, Mover};
use crate::check::places::graph::{PlaceId, Travel};
use crate::check::space::gates::{Leg, carried};
use crate::check::space::needs::{GateId, MOVING, Need};
use crate::entity::{Phase, Record};
use crate::sim::TICK_RATE;
use crate::sim::rules::Controls;

/// A slow leg is ridden in this many long ticks.
const MAX_TICKS: f64 = 40.0;

/// So a leg of over 160 s is never finished.
const MIN_TICK_RATE: f32 = 0.25;

impl Mover<'_> {
    /// The place is on the gate at the leg's first station, and the layout has the gate at its last.
    pub fn ride(&mut self, from: PlaceId, id: GateId, leg: Leg) {
        let (level, gate, earlier_moves) = (self.driver.level, &self.world.gates[id], self.moves.len());
        let [first, last] = [leg.from, leg.to].map(|station| gate.stations[station as usize].pose);
        self.begin(from);
        let state = &mut self.driver.sim.state;
        state.level.phase = Phase::Running;
        // At zero the level would start again.
        state.level.clock = f64::MIN_POSITIVE;
        state.level.set(gate.entity, Record { time: state.level.clock, ..leg.start });
        state.position = carried(state.position, first, gate.pose_in(level, &state.level));

        let wait = Controls { crouch: state.crouched, ..Controls::default() };
        let ticks = (leg.seconds * f64::from(TICK_RATE)).ceil().min(MAX_TICKS);
        self.driver.sim.tick_rate = ((ticks / leg.seconds) as f32).clamp(MIN_TICK_RATE, TICK_RATE);
        self.driver.play(&vec![wait; ticks as usize]);
        self.driver.sim.tick_rate = TICK_RATE;
        self.driver.suspect_ticks.clear();
        if !self.driver.has_ended() {
            // A rider may hold it, or block its way.
            if gate.station_in(level, &self.driver.sim.state.level) != leg.to {
                return;
            }
            let is_aboard = self.driver.last().carrier == Some(gate.entity) || self.driver.is_swimming();
            let state = &mut self.driver.sim.state;
            if is_aboard {
                state.position = carried(state.position, gate.pose_in(level, &state.level), last);
            }
            state.level = self.driver.level_state.clone();
            self.driver.tick(wait);
        }
        if self.driver.is_swimming() {
            self.end_a_dive(self.world.graph.grid.column_of(self.driver.feet()), false);
        } else {
            self.fly(wait.crouch, |_| None);
        }

        let signal = leg.needs_a_signal.then(|| Need::new(id, MOVING));
        for mut made in self.moves.drain(earlier_moves..).collect::<Vec<_>>() {
            made.kind = Travel::Ride;
            made.tape = None;
            made.needs = made.needs.iter().filter(|need| need.gate() != id).chain(signal).collect();
            // Any other end is shown by its tape, and a ride's does not play in a layout.
            if matches!(made.end, MoveEnd::Known(_) | MoveEnd::New(_) | MoveEnd::Died { .. }) {
                self.moves.push(made);
            }
        }
    }
}
