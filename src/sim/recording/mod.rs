//! The recording file: a level, a start, and what the player did. `docs/commands.md` describes it.

mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeSet;
use std::path::PathBuf;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

pub use read::Script;

use super::Mode;
use crate::level::Up;
use crate::names::ByName;
use crate::{Builder, Solver};

const VERSION: u64 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    version: u64,
    level: PathBuf,
    level_hash: Option<String>,
    up: Option<Up>,
    scale: Option<f64>,
    exclude: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    tree: Tree,
    mode: Option<Mode>,
    solver: Option<ByName<Solver>>,
    #[serde(default)]
    body: Body,
    tick_rate: Option<f32>,
    start: DVec3,
    #[serde(default, skip_serializing_if = "is_default")]
    start_state: StartState,
    inputs: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct StartState {
    vertical_speed: f32,
    grounded: bool,
    crouched: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    radius: Option<f32>,
    height: Option<f32>,
    step_height: Option<f32>,
    max_slope: Option<f32>,
    jump_height: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tree {
    builder: Option<ByName<Builder>>,
    cut_weight: Option<f32>,
    unbalance_weight: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Set {
    mode: Option<Mode>,
    solver: Option<ByName<Solver>>,
    #[serde(default)]
    body: Body,
}

/// Ticks in a row with the same input. `set` and `teleport` apply to the first of them only.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Entry {
    ticks: Option<u32>,
    velocity: DVec3,
    #[serde(skip_serializing_if = "is_default")]
    jump: bool,
    #[serde(skip_serializing_if = "is_default")]
    crouch: bool,
    #[serde(skip_serializing_if = "is_default")]
    look: Option<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    teleport: Option<DVec3>,
    #[serde(skip_serializing_if = "is_default")]
    set: Option<Set>,
}
