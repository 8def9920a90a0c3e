//! What a check is asked to do.

use anyhow::{Result, bail, ensure};
use glam::Vec3;

use crate::level::{Basis, Level};
use crate::sim::placement::at_rest;
use crate::sim::{BodyConfig, Input, Sim, State, TICK_RATE, WalkerConfig};

/// The most places in a search. With the default radius, that is 735,000 m².
const MAX_PLACES: usize = 6_000_000;

/// A level whose stated unit is absurd is not checked if that gives it this many square metres of ground.
const LONG_CHECK_AREA: f32 = 100_000.0;

/// A body that is in the air for longer than this is given up on.
pub const MAX_FLIGHT_TICKS: u16 = 30 * TICK_RATE as u16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckSettings {
    /// The feet of a walker that stands on the ground.
    pub start: Vec3,
    pub starts_crouched: bool,
    pub walker: WalkerConfig,
    /// In the file's units a second.
    pub speed: f32,
    pub max_places: usize,
}

impl CheckSettings {
    /// The walker is let go with its feet at `start`, and the check begins where it comes to rest.
    /// `speed` is in metres a second.
    pub fn new(level: &Level, start: Vec3, walker: WalkerConfig, speed: f32) -> Result<Self> {
        ensure!(walker.size().gravity > 0.0, "a check needs a gravity above zero");
        if level.scale_basis == Basis::Stated
            && let Some(warning) = level.unit_warning()
        {
            ensure!(
                walkable_square_metres(level, walker) < LONG_CHECK_AREA,
                "a check would take minutes, and the unit is in doubt: {warning}"
            );
        }
        let mut sim = Sim::new(at_rest(level, BodyConfig::Walk(walker), start), TICK_RATE);
        let place = level.frame.in_file(start);
        for _ in 0..MAX_FLIGHT_TICKS {
            sim.tick(level, &Input::default(), &mut ());
            ensure!(!sim.report.is_stuck, "the walker does not fit at the start, {place:.2}; choose another start");
            if sim.state.grounded {
                let speed = level.frame.units(speed);
                let State { position: start, crouched: starts_crouched, .. } = sim.state;
                return Ok(Self { start, starts_crouched, walker, speed, max_places: MAX_PLACES });
            }
            if sim.state.has_fallen_out(level) {
                break;
            }
        }
        bail!("there is no floor under the start, {place:.2}; choose another start, or check the up axis")
    }

    /// The width of the cells that the search divides the ground into. Two bodies on opposite sides
    /// of a wall are two radii apart, so they never share a cell.
    pub fn cell(&self) -> f32 {
        self.walker.size().radius
    }

    pub fn start_state(&self) -> State {
        self.state_at(self.start, self.starts_crouched)
    }

    pub fn state_at(&self, feet: Vec3, crouched: bool) -> State {
        State { grounded: true, crouched, ..State::at(feet, BodyConfig::Walk(self.walker)) }
    }
}

fn walkable_square_metres(level: &Level, walker: WalkerConfig) -> f32 {
    let is_walkable =
        |normal: Vec3| f64::from(normal.dot(level.frame.up.vector()).abs()) >= walker.size().walkable_cosine();
    let floors = level.tree.solid_triangles().filter(|(_, triangle)| is_walkable(triangle.normal()));
    level.frame.square_metres(floors.map(|(_, floor)| floor.area()).sum())
}
