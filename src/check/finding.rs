//! What a designer must know about one spot of a level.

use glam::Vec3;
use strum::{IntoStaticStr, VariantArray};

use super::Witness;
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::WalkerSetting;

/// In metres.
const WAIST: f32 = 1.0;

/// Findings are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    Fall,
    Trap,
    Fault,
    NearMiss,
}

impl FindingKind {
    pub fn title(self) -> &'static str {
        ["Fall", "Trap", "Fault", "Near miss"][self as usize]
    }
}

/// Positions, lengths and areas are in the level's units.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub position: Vec3,
    /// The ground from which the body goes into the trouble.
    pub approach: Vec3,
    /// The box around the opening, the trap, or the ground that is missed.
    pub extent: Aabb,
    /// Of a trap, or beyond a near miss.
    pub area: Option<f32>,
    /// Of a fall over open edges, how far they reach.
    pub span: Option<f32>,
    /// For a near miss, the limit and the value of it that gets the body through.
    pub eased: Option<(WalkerSetting, f32)>,
    pub summary: String,
    pub witness: Witness,
}

impl Finding {
    /// What findings of one kind are sorted by.
    pub fn size(&self) -> f32 {
        self.area.unwrap_or(self.extent.min.distance(self.extent.max))
    }

    /// The name of the object that is nearest to the finding, if the level names its objects.
    pub fn object<'a>(&self, level: &'a Level) -> Option<&'a str> {
        // At the feet the floor would always be the nearest, and an opening or a trap is better known by its walls.
        let lift = if self.kind == FindingKind::Fall { 0.0 } else { level.frame.units(WAIST) };
        let nearest = level.tree.closest_point(self.position + level.frame.up.vector() * lift, f32::INFINITY)?;
        Some(level.names(nearest.triangle).0).filter(|name| !name.is_empty())
    }
}
