//! A fixed tick over a level: an input goes in, and a state comes out.

pub mod recording;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::level::{Frame, Level};
use crate::{BodyError, Contact, Solver, Sphere};

/// Ticks in a second, in the window and by default in a recording.
pub const TICK_RATE: f32 = 60.0;

/// The sphere's default radius, in metres.
const SPHERE_RADIUS: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// A sphere that slides along the level.
    #[default]
    Fly,
    /// A point that passes through everything.
    Noclip,
}

/// What kind of body moves. Lengths are in the file's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub mode: Mode,
    pub solver: Solver,
    pub radius: f32,
}

impl Setup {
    pub fn new(frame: &Frame) -> Self {
        Self { mode: Mode::Fly, solver: Solver::Robust, radius: frame.units(SPHERE_RADIUS) }
    }

    /// With every length multiplied by `factor`.
    pub fn scaled(self, factor: f32) -> Self {
        Self { radius: self.radius * factor, ..self }
    }

    fn sphere(&self) -> Result<Sphere, BodyError> {
        Ok(Sphere::new(self.radius)?.with_solver(self.solver))
    }
}

/// All that the player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// In the file's units a second.
    pub velocity: Vec3,
    /// Applied before the move.
    pub set: Option<Setup>,
    /// Applied before the move, after `set`.
    pub teleport: Option<Vec3>,
}

/// All that one tick hands to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub position: Vec3,
    pub setup: Setup,
}

/// What the solver did in a tick.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub contacts: Vec<Contact>,
    pub passes: u32,
    pub is_stuck: bool,
}

#[derive(Clone, Debug)]
pub struct Sim {
    pub state: State,
    pub report: Report,
    tick_rate: f32,
    sphere: Sphere,
}

impl Sim {
    pub fn new(state: State, tick_rate: f32) -> Result<Self, BodyError> {
        Ok(Self { sphere: state.setup.sphere()?, state, report: Report::default(), tick_rate })
    }

    /// Fails, and changes nothing, if the input sets up a body that makes no sense.
    pub fn tick(&mut self, level: &Level, input: &Input) -> Result<(), BodyError> {
        if let Some(setup) = input.set {
            (self.sphere, self.state.setup) = (setup.sphere()?, setup);
        }
        let from = input.teleport.unwrap_or(self.state.position);
        let displacement = input.velocity / self.tick_rate;
        let report = &mut self.report;
        report.contacts.clear();
        (self.state.position, report.passes, report.is_stuck) = match self.state.setup.mode {
            Mode::Noclip => (from + displacement, 0, false),
            Mode::Fly => {
                let motion = self.sphere.slide(&level.tree, from, displacement);
                report.contacts.extend(motion.contacts);
                (motion.position, motion.passes, !motion.resolved)
            }
        };
        Ok(())
    }
}
