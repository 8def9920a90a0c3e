//! Where the camera starts: where the user or the file says, or else on a wide floor inside the level, facing open space.

mod candidate;
mod marked;
mod search;
#[cfg(test)]
mod tests;
mod walkable;

use glam::Vec3;

use self::candidate::{EYE_CLEARANCE, EYE_HEIGHT};
use super::probe::RayBudget;
use super::{Level, Pose, Source, Viewpoint};
use crate::mesh::Up;

/// Chooses where the camera starts. This casts tens of thousands of rays, so callers should keep the result.
pub fn find_spawn(level: &Level) -> Pose {
    if let Some(start) = level.start {
        return start.pose(&level.frame);
    }
    if let Source::BuiltIn(scene) = level.source
        && (level.frame.up, level.frame.scale) == (Up::Y, 1.0)
    {
        return Viewpoint { eye: scene.eye, look_at: scene.look_at }.pose(&level.frame);
    }
    let rays = RayBudget::new(&level.tree);
    let found = marked::marked_start(level, &rays).or_else(|| search::best_floor(level, &rays));
    found.map_or_else(|| outside_view(level), |(eye, forward)| Pose { eye, forward })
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
