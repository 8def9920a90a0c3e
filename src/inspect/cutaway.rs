//! The parts of a level that a view from above leaves out, so that its floors can be seen.

use glam::Vec3;

use super::pick::just_past;
use crate::Hit;
use crate::check::GroundMap;
use crate::level::Level;

/// A face is a roof if it is this many metres over the highest ground that is reached under it.
pub const ROOF_HEIGHT: f32 = 1.1;

/// A ray goes through at most this many faces that are cut away.
const MAX_LAYERS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cutaway {
    #[default]
    Nothing,
    /// The roofs over the reached ground.
    Roofs,
    /// All that is over this height, in the level's coordinates.
    Above(f32),
}

impl Cutaway {
    /// The first surface along a ray that is not cut away. `direction` has length 1.
    pub fn raycast(self, level: &Level, ground: Option<&GroundMap>, mut from: Vec3, direction: Vec3) -> Option<Hit> {
        let bounds = level.bounds();
        let end = from + direction * (from.distance(bounds.center()) + bounds.min.distance(bounds.max));
        for _ in 0..MAX_LAYERS {
            let hit = level.tree.intersect(from, end)?;
            if !self.hides(level, ground, &hit) {
                return Some(hit);
            }
            from = just_past(level, &hit, direction);
        }
        None
    }

    fn hides(self, level: &Level, ground: Option<&GroundMap>, hit: &Hit) -> bool {
        match (self, ground) {
            (Self::Above(height), _) => hit.point.dot(level.frame.up.vector()) > height,
            (Self::Roofs, Some(ground)) => {
                let is_over_ground = |at: Vec3| {
                    ground.under(at.with_y(f32::MAX)).is_some_and(|(highest, _)| at.y > highest + ROOF_HEIGHT)
                };
                // A wall only goes if there is reached ground under both its sides, as under a beam.
                let across = (level.frame.up.upright() * hit.normal).with_y(0.0) * ground.cell / 2.0;
                let world = level.frame.world() * hit.point;
                is_over_ground(world + across) && is_over_ground(world - across)
            }
            _ => false,
        }
    }
}
