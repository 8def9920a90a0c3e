//! What a check is asked to do.

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use super::heightfield::Grid;
use super::targets::Spot;
use crate::entity::{LevelState, Phase};
use crate::files::by_address_space;
use crate::level::{Basis, Level, Start, StartBasis};
use crate::sim::placement::at_rest;
use crate::sim::{BodyConfig, Gait, Input, Sim, State, TICK_RATE, WalkerConfig};

/// The most places in a search. With the default radius, that is 735,000 m², or a third of that in a browser.
const MAX_PLACES: usize = by_address_space(9_375_000, 3_125_000) as usize;

/// A level whose stated unit is absurd is not checked if that gives it this many square metres of ground.
const LONG_CHECK_AREA: f32 = 100_000.0;

/// A body that is in the air for longer than this never lands.
pub const MAX_FLIGHT_TICKS: usize = 30 * TICK_RATE as usize;

#[derive(Clone, Debug, PartialEq)]
pub struct CheckSettings {
    /// The walker on the ground or in the water at each start. There is at least one.
    pub starts: Vec<State>,
    pub start_basis: StartBasis,
    pub forbidden: Vec<Spot>,
    pub walker: WalkerConfig,
    /// In the file's units a second.
    pub speed: f32,
    pub max_places: usize,
}

impl CheckSettings {
    /// The walker is let go at each start, and the check begins where it comes to rest. `speed` is in metres a second.
    pub fn new(level: &Level, starts: &[Start], walker: WalkerConfig, speed: f32) -> Result<Self> {
        ensure!(walker.size().gravity > 0.0, "a check needs a gravity above zero");
        if level.scale_basis == Basis::Stated
            && let Some(warning) = level.unit_warning()
        {
            ensure!(
                level.frame.square_metres(walkable_area(level, walker)) < LONG_CHECK_AREA,
                "a check would take minutes, and the unit is in doubt: {warning}"
            );
        }
        Ok(Self {
            start_basis: starts.first().context("there is no start")?.basis,
            starts: starts.iter().map(|start| come_to_rest(level, walker, start)).collect::<Result<_>>()?,
            forbidden: Vec::new(),
            walker,
            speed: level.frame.units(speed),
            max_places: MAX_PLACES,
        })
    }

    pub fn start_state(&self) -> State {
        State { body: BodyConfig::Walk(self.walker), ..self.starts[0].clone() }
    }

    pub fn first_start(&self) -> Vec3 {
        self.starts[0].position
    }

    pub fn limit_area(&mut self, level: &Level, square_metres: f32) {
        let cell = Grid::new(level, self.walker.size()).cell;
        self.max_places = ((square_metres / level.frame.square_metres(cell.powi(2))) as usize).min(i32::MAX as usize);
    }

    /// About the most ground that the search can reach, in the file's units.
    pub(in crate::check) fn expected_area(&self, level: &Level) -> f32 {
        walkable_area(level, self.walker)
            .min(self.max_places as f32 * Grid::new(level, self.walker.size()).cell.powi(2))
    }
}

fn come_to_rest(level: &Level, walker: WalkerConfig, start: &Start) -> Result<State> {
    let mut sim = Sim::new(at_rest(level, BodyConfig::Walk(walker), start.feet), TICK_RATE);
    if !level.entities.is_empty() {
        sim.state.level = LevelState::in_phase(Phase::Held);
    }
    let which = start.describe(&level.frame);
    for _ in 0..MAX_FLIGHT_TICKS {
        sim.tick(level, &Input::default(), &mut ());
        ensure!(!sim.report.is_stuck, "the walker does not fit at {which}; choose another start");
        ensure!(!sim.state.level.has_ended(), "the player dies or exits at once at {which}; choose another start");
        if sim.state.grounded || (sim.report.gait == Gait::Swimming && sim.state.vertical_speed == 0.0) {
            return Ok(sim.state.in_level(level.first_state()));
        }
        if sim.state.has_fallen_out(level) {
            break;
        }
    }
    if level.excluded.is_empty() {
        bail!("there is no floor under {which}; choose another start, or check the up axis");
    }
    bail!(
        "there is no solid floor under {which}; choose another start, or see what is solid ({})",
        level.describe_collision()
    )
}

fn walkable_area(level: &Level, walker: WalkerConfig) -> f32 {
    let is_walkable =
        |normal: Vec3| f64::from(normal.dot(level.frame.up.vector()).abs()) >= walker.size().walkable_cosine();
    let floors = level.tree.solid_triangles().filter(|(_, triangle)| is_walkable(triangle.normal()));
    floors.map(|(_, floor)| floor.area()).sum()
}
