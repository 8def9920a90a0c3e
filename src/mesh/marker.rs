//! The points that a file marks: where the player starts, what lies there to be picked up, and empty nodes.

use glam::{DMat4, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Up;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkerKind {
    Start,
    Item,
    /// Any other node that has a name and no mesh.
    Node,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub kind: MarkerKind,
    pub name: String,
    /// In the file's coordinates, on a floor or somewhat above it.
    pub position: DVec3,
    pub facing: Option<Vec3>,
}

impl Marker {
    /// The marker of a node, if it is named as a start or has no mesh. `transform` takes the node to the file's coordinates.
    ///
    /// In Unreal a node faces along its X. Elsewhere it faces as a camera does, along −Z, or along Y where its Z is up.
    pub fn of_node(name: &str, has_mesh: bool, transform: DMat4, up: Up, is_from_unreal: bool) -> Option<Self> {
        let kind = if is_start_name(name) { MarkerKind::Start } else { MarkerKind::Node };
        if kind == MarkerKind::Node && (has_mesh || name.is_empty()) {
            return None;
        }
        let axes: &[DVec3] = if is_from_unreal { &[DVec3::X] } else { &[DVec3::NEG_Z, DVec3::Y] };
        let directions = axes.iter().map(|axis| transform.transform_vector3(*axis).normalize_or_zero().as_vec3());
        let mut horizontal_parts = directions.map(|direction| direction.reject_from_normalized(up.vector()));
        let facing = horizontal_parts.find(|part| part.length_squared() >= 0.5).map(Vec3::normalize);
        let position = transform.w_axis.truncate();
        position.is_finite().then(|| Self { kind, name: super::short_name(name).into(), position, facing })
    }

    /// This marker, under the middle of the figure that its node draws. A figure's origin may be anywhere.
    #[must_use]
    pub fn under_figure(self, triangles: impl Iterator<Item = [DVec3; 3]>, up: Up) -> Self {
        let (min, max) = triangles.flatten().fold((DVec3::MAX, DVec3::MIN), |(min, max), p| (min.min(p), max.max(p)));
        let up = up.vector().as_dvec3();
        let foot = min.midpoint(max) - up * (max - min).dot(up) / 2.0;
        Self { position: if foot.is_finite() { foot } else { self.position }, ..self }
    }
}

/// Letter case, punctuation and numbers do not matter, so `PlayerStart.001` is a start. Nor does a namespace
/// of Maya's, or what Unreal puts around a blueprint's name.
pub fn is_start_name(name: &str) -> bool {
    const NAMES: [&str; 6] =
        ["infoplayerstart", "infoplayerdeathmatch", "playerstart", "playerspawn", "spawn", "spawnpoint"];
    let name = name.rsplit(':').next().unwrap_or(name);
    let name = name.strip_prefix("BP_").map_or(name, |blueprint| blueprint.split("_C").next().unwrap_or(blueprint));
    let letters = || name.chars().filter(|c| c.is_alphabetic()).map(|c| c.to_ascii_lowercase());
    NAMES.iter().any(|start| letters().eq(start.chars()))
}
