//! What a game map says of its entities, before they are translated. A saved tree keeps it as it is.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Points are in the file's coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MapSource {
    /// The map's own text, with the entities of every game mode.
    pub entities: String,
    /// By the number of the entity in that text.
    pub models: BTreeMap<usize, PlacedModel>,
    /// The corners of the world's convex cells of each liquid.
    pub liquids: BTreeMap<LiquidKind, Vec<Vec<Vec3>>>,
    /// In units a second squared, if it is not the game's usual one.
    pub gravity: Option<f32>,
}

/// A brush entity's model, at the entity's origin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlacedModel {
    /// As the map stores them.
    pub bounds: [Vec3; 2],
    /// Runs of faces, each as its first and the one after its last.
    pub faces: Vec<[u32; 2]>,
    /// The corners of each convex part of a volume, in a game that does not go by its bounds.
    pub brushes: Vec<Vec<Vec3>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LiquidKind {
    Water,
    Slime,
    Lava,
}
