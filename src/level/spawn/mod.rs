//! Where the camera starts: where the user or the file says, or else on a wide floor inside the level, facing open space.

mod candidate;
mod marked;
mod search;
#[cfg(test)]
mod tests;
mod walkable;

use anyhow::{Result, bail};
use glam::Vec3;
use serde::Serialize;

use self::candidate::{EYE_CLEARANCE, EYE_HEIGHT};
use super::probe::RayBudget;
use super::{Frame, Level, Pose, Source, Viewpoint, format_point};
use crate::mesh::Up;
use crate::text::quoted;

pub struct Spawn {
    pub pose: Pose,
    /// One for each of the file's starts that cannot be used as it is.
    pub warnings: Vec<String>,
}

/// Chooses where the camera starts. This casts tens of thousands of rays, so callers should keep the result.
pub fn locate_spawn(level: &Level) -> Spawn {
    let rays = RayBudget::new(&level.tree);
    if let Some(pose) = given_start(level) {
        return Spawn { pose, warnings: Vec::new() };
    }
    let marked = marked::marked_starts(level, &rays);
    let first = marked.iter().find_map(|start| start.pose);
    let pose = first.or_else(|| search::best_floor(level, &rays)).unwrap_or_else(|| outside_view(level));
    Spawn { pose, warnings: marked.into_iter().filter_map(|start| start.warning).collect() }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StartBasis {
    Given,
    Marked,
    Guessed,
}

/// Where a check lets the walker go.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub feet: Vec3,
    pub basis: StartBasis,
    pub name: Option<String>,
}

impl Start {
    pub fn given(feet: Vec3) -> Self {
        Self { feet, basis: StartBasis::Given, name: None }
    }

    pub fn describe(&self, frame: &Frame) -> String {
        let name = self.name.as_deref().map(|name| format!(" {}", quoted(name))).unwrap_or_default();
        format!("the start{name} at {}", format_point(frame.rounded_in_file(self.feet)))
    }
}

/// The user's start, or else all that the file marks, or else the ground under the spawn's eye.
/// A verdict that leaves one of the level's own starts out would mislead, so one that cannot be used is an error.
pub fn starts_of_a_check(level: &Level, spawn: impl FnOnce() -> Vec3) -> Result<Vec<Start>> {
    let under = |eye: Vec3, basis, name| Start { feet: level.ground_under(eye), basis, name };
    if let Some(pose) = given_start(level) {
        return Ok(vec![under(
            pose.eye,
            if level.start.is_some() { StartBasis::Given } else { StartBasis::Marked },
            None,
        )]);
    }
    let marked = marked::marked_starts(level, &RayBudget::new(&level.tree));
    if marked.is_empty() {
        return Ok(vec![under(spawn(), StartBasis::Guessed, None)]);
    }
    let start = |start: marked::MarkedStart| match start.pose {
        Some(pose) => Ok(under(pose.eye, StartBasis::Marked, Some(start.name))),
        None => bail!("{}; move it, or give --start", start.warning.unwrap_or_default()),
    };
    marked.into_iter().filter(|start| start.is_in_play).map(start).collect()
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
