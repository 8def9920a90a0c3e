//! Where the camera starts: where the user or the file says, or else on a wide floor inside the level, facing open space.

mod candidate;
mod marked;
mod search;
#[cfg(test)]
mod tests;
mod walkable;

use anyhow::{Result, ensure};
use glam::Vec3;

use self::candidate::{EYE_CLEARANCE, EYE_HEIGHT};
use super::probe::RayBudget;
use super::{Level, Pose, Source, Viewpoint};
use crate::mesh::Up;

pub struct Spawn {
    pub pose: Pose,
    /// One for each of the file's starts that cannot be used as it is.
    pub warnings: Vec<String>,
    /// Whether the file has starts, and none can be used.
    pub ignores_markers: bool,
}

impl Spawn {
    /// The ground under the spawn. A verdict from a guess in place of the level's own start would mislead.
    pub fn start_of_a_check(&self, level: &Level) -> Result<Vec3> {
        ensure!(!self.ignores_markers, "{}; move it, or give --start", self.warnings[0]);
        Ok(level.ground_under(self.pose.eye))
    }
}

/// Chooses where the camera starts. This casts tens of thousands of rays, so callers should keep the result.
pub fn locate_spawn(level: &Level) -> Spawn {
    let mut warnings = Vec::new();
    let rays = RayBudget::new(&level.tree);
    let known = given_start(level).or_else(|| marked::marked_start(level, &rays, &mut warnings));
    let pose = known.or_else(|| search::best_floor(level, &rays)).unwrap_or_else(|| outside_view(level));
    Spawn { pose, ignores_markers: known.is_none() && !warnings.is_empty(), warnings }
}

pub fn find_spawn(level: &Level) -> Pose {
    locate_spawn(level).pose
}

/// The user's own start, or that of a built-in scene.
fn given_start(level: &Level) -> Option<Pose> {
    let built_in = match level.source {
        Source::BuiltIn(scene) if (level.frame.up, level.frame.scale) == (Up::Y, 1.0) => {
            Some(Viewpoint { eye: scene.eye, look_at: scene.look_at })
        }
        _ => None,
    };
    level.start.or(built_in).map(|start| start.pose(&level.frame))
}

/// Whether an eye is still over a floor, with room around it.
pub fn is_usable_spawn(level: &Level, eye: Vec3) -> bool {
    let rays = RayBudget::new(&level.tree);
    let candidate = marked::standing_under(level, &rays, eye);
    candidate.is_some_and(|candidate| level.frame.metres(candidate.eye.distance(eye)) < EYE_CLEARANCE)
}

/// Where to teleport a sphere of `radius` to reach `hit`: at eye height over a floor, or just clear of any
/// other surface.
pub fn pose_at_hit(level: &Level, hit: &crate::Hit, looking: Vec3, radius: f32) -> Pose {
    let up = level.frame.up.vector();
    let near = hit.point + hit.normal * 0.02 * radius;
    let offset =
        if hit.normal.dot(up) > 0.7 { up * level.frame.units(EYE_HEIGHT).max(radius) } else { hit.normal * radius };
    // If a ceiling is nearer than twice the offset, stop halfway to it, where there is the most room.
    let fraction = level.tree.intersect(near, near + 2.0 * offset).map_or(1.0, |ceiling| ceiling.t);
    Pose { eye: near + offset * fraction, forward: level.frame.direction(level.frame.angles(looking).0, 0.0) }
}

/// A view of the whole level from outside, for a level with nowhere to stand.
fn outside_view(level: &Level) -> Pose {
    let bounds = level.bounds();
    let radius = bounds.min.distance(bounds.max) / 2.0;
    let forward = level.frame.direction(0.6, -0.4);
    Pose { eye: bounds.center() - forward * (1.6 * radius).max(radius + level.frame.units(EYE_CLEARANCE)), forward }
}
