//! The recording file as JSON has it. `docs/commands.md` describes each field.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::entity::{Phase, Record, Roles, Signal};
use crate::formats::CollisionRules;
use crate::level::Frame;
use crate::mesh::{GameMode, Up};
use crate::names::ByName;
use crate::sim::{Bodies, BodyConfig, BodyOverrides, Mode, WalkerOverrides, WalkerSetting};
use crate::{Builder, Solver};

pub const VERSION: u64 = 2;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordingFile {
    pub version: u64,
    pub level: PathBuf,
    pub level_hash: Option<String>,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    pub collision: Option<CollisionRules>,
    #[serde(skip_serializing_if = "is_default")]
    pub game_mode: Option<GameMode>,
    pub exclude: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub solid: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub roles: Roles,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tree: Tree,
    pub mode: Option<Mode>,
    pub solver: Option<ByName<Solver>>,
    #[serde(default)]
    pub body: WalkerOverrides,
    pub tick_rate: Option<f32>,
    pub start: DVec3,
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_state: StartState,
    #[serde(skip_serializing_if = "is_default")]
    pub level_state: Option<LevelStart>,
    /// Where the body was after the last tick, in the program that wrote the recording.
    pub end: Option<DVec3>,
    pub inputs: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StartState {
    pub vertical_speed: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub air_velocity: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub momentum: Vec3,
    pub grounded: bool,
    pub crouched: bool,
}

/// The level's state before the first tick, if that is not the one that play begins with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LevelStart {
    pub phase: Phase,
    #[serde(default)]
    pub clock: f64,
    /// By the entity's name.
    #[serde(default)]
    pub records: BTreeMap<String, Record>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tree {
    pub builder: Option<ByName<Builder>>,
    pub cut_weight: Option<f32>,
    pub unbalance_weight: Option<f32>,
}

/// A recording has one `radius`, which sizes the body of whichever mode is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    pub mode: Option<Mode>,
    pub solver: Option<ByName<Solver>>,
    #[serde(default)]
    pub body: WalkerOverrides,
}

impl Set {
    pub fn of(config: BodyConfig) -> Self {
        let body = match config {
            BodyConfig::Walk(walker) => WalkerOverrides::of(walker.size()),
            _ => WalkerOverrides::default().with(WalkerSetting::Radius, Some(config.radius())),
        };
        Self { mode: Some(config.mode()), solver: Some(ByName(config.solver())), body }
    }

    /// These fields, and those of `earlier` where there are none.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            mode: self.mode.or(earlier.mode),
            solver: self.solver.or(earlier.solver),
            body: self.body.or(earlier.body),
        }
    }

    /// A size that is not given is the mode's default.
    pub fn body_config(self, frame: &Frame) -> Result<BodyConfig> {
        let solver = self.solver.map(|named| named.0);
        let is_classic_walker = self.mode == Some(Mode::Walk) && solver == Some(Solver::Classic);
        ensure!(!is_classic_walker, "the classic solver only flies; walk with the robust one");
        let sphere_radius = self.body.get(WalkerSetting::Radius);
        let overrides = BodyOverrides { mode: self.mode, solver, sphere_radius, walker: self.body, speed: None };
        overrides.current(Bodies::default_for(frame))
    }
}

/// Ticks in a row with the same input. `set`, `teleport` and `restart` apply to the first of them only.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Entry {
    pub ticks: Option<u32>,
    pub velocity: DVec3,
    #[serde(skip_serializing_if = "is_default")]
    pub jump: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub crouch: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub look: Option<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub teleport: Option<DVec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub set: Option<Set>,
    #[serde(skip_serializing_if = "is_default")]
    pub restart: bool,
    #[serde(rename = "use", skip_serializing_if = "is_default")]
    pub uses: bool,
}
