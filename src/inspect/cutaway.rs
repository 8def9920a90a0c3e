//! The parts of a level that a view from above leaves out, so that its floors can be seen.

use glam::Vec3;

use super::pick::just_past;
use crate::Hit;
use crate::check::GroundMap;
use crate::level::{Level, raycast};

/// A face is a roof if it is this many metres over the highest ground that is reached under it.
pub const ROOF_HEIGHT: f32 = 1.1;

/// How far over its floor a storey ends, in metres.
pub const STOREY_HEIGHT: f32 = 2.2;

/// A roof is looked for from this many metres over a floor, and cut this many under its own height.
const OVER_THE_FLOOR: f32 = 0.5;
const UNDER_THE_ROOF: f32 = 0.1;

/// How many points of some ground are asked for their roofs.
const ROOF_SAMPLES: usize = 32;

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

/// How to see a spot from above.
pub struct SpotCut {
    /// All that is over this height may go. It takes in the ground that the spot is come to from, unless that would hide it.
    pub height: f32,
    /// Whether anything is in the way if nothing is cut.
    pub is_covered: bool,
}

impl SpotCut {
    /// `ground` has points all over what is to be seen. The spot itself may well lie under the hole that leads there.
    pub fn of(level: &Level, spot: Vec3, approach: Vec3, ground: &[Vec3]) -> Self {
        let (frame, up) = (&level.frame, level.frame.up.vector());
        let roof = |point: Vec3| {
            let from = point + up * frame.units(OVER_THE_FLOOR);
            let hit = raycast(&level.tree, from, up, level.bounds().max.distance(level.bounds().min));
            hit.map_or(f32::INFINITY, |hit| from.dot(up) + hit.distance)
        };
        let storey = frame.units(STOREY_HEIGHT);
        let beside: Vec<Vec3> =
            ground.iter().copied().filter(|point| (point - spot).dot(up).abs() < storey / 2.0).collect();
        let mut roofs: Vec<f32> =
            beside.iter().step_by(beside.len() / ROOF_SAMPLES + 1).map(|point| roof(*point)).collect();
        roofs.sort_by(f32::total_cmp);
        let lowest = roofs.get(roofs.len() / 4).map_or(roof(spot), |low_quarter| low_quarter.min(roof(spot)));
        let wanted = spot.dot(up).max(approach.dot(up)) + storey;
        Self {
            height: wanted.min(lowest - frame.units(UNDER_THE_ROOF)).max(spot.dot(up) + storey / 2.0),
            is_covered: lowest.is_finite() || roof(approach).is_finite(),
        }
    }
}
