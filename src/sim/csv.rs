//! Ticks as rows of CSV.

use std::io::{self, Write};

use glam::DVec3;

use super::State;
use super::checker::TickStats;
use super::marks::Verdict;
use crate::level::Frame;
use crate::names::Named;

pub const HEADER: &str = "tick,seconds,x,y,z,mode,solver,grounded,asked_speed,speed,depth,passes,marks";

/// `tick` counts from 1. No field holds a comma, or any text from a user's file.
pub fn write_row(
    out: &mut dyn Write,
    frame: &Frame,
    tick: usize,
    tick_rate: f32,
    state: &State,
    stats: &TickStats,
) -> io::Result<()> {
    let seconds = tick as f32 / tick_rate;
    let DVec3 { x, y, z } = frame.in_file(state.position);
    let mode = state.body.mode().name();
    let solver = state.body.solver().name();
    let grounded = state.grounded;
    let TickStats { verdict: Verdict { asked_speed, speed, marks, .. }, depth, passes, .. } = stats;
    let marks = marks.names().join("; ");
    writeln!(
        out,
        "{tick},{seconds},{x},{y},{z},{mode},{solver},{grounded},{asked_speed},{speed},{depth},{passes},{marks}"
    )
}
