//! What the two readers of logs make of a line.

use glam::{DVec3, Vec3};

/// One row of a log, in the game's own axes and units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub time: f64,
    pub position: DVec3,
    /// What the game handed to its move.
    pub velocity: Option<Vec3>,
    pub grounded: Option<bool>,
    pub crouched: bool,
    /// Whether the game put the body here, as at a respawn.
    pub teleport: bool,
}

/// A row as a reader gives it. Its sample's time is not set yet.
pub struct Row {
    pub line: u64,
    pub time: Option<f64>,
    pub sample: Sample,
}
