//! Where a player who plays a run would look.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec2};

use super::pilot::Run;
use crate::geom::Aabb;
use crate::level::Level;

/// The player looks where the body will be in this many ticks.
const LOOK_AHEAD_TICKS: usize = 30;
/// The player looks at a button from this many ticks before using it.
const AIM_AHEAD_TICKS: usize = 25;

/// The share of the remaining angle that the view turns by in a tick.
const TURN_SHARE: f32 = 0.15;
/// The largest turn in a tick, in radians.
const MAX_TURN: f32 = 0.12;

/// The view rises and dips with the way by at most this many radians.
const MAX_PITCH: f32 = 0.5;

/// Gives each tick of a run a view: ahead along the way, and in good time at what is pressed or shot.
pub fn add_gaze(level: &Level, run: &mut Run) {
    let (frame, history) = (level.frame, run.history(level));
    let (up, radius) = (frame.up.vector(), run.start.body.radius());
    let feet: Vec<Vec3> = (0..=history.len()).map(|tick| history.before(tick).position).collect();
    let is_a_teleport = |tick: usize| feet[tick].distance(feet[tick + 1]) > 4.0 * radius;
    let heading = |tick: usize| {
        let last = (tick + LOOK_AHEAD_TICKS).min(history.len());
        let way = feet[(tick..last).find(|later| is_a_teleport(*later)).unwrap_or(last)] - feet[tick];
        let (yaw, pitch) = frame.angles(way);
        (way.reject_from_normalized(up).length() > radius)
            .then(|| frame.direction(yaw, (0.5 * pitch).clamp(-MAX_PITCH, MAX_PITCH)))
    };
    // While the body waits, the player looks at where it goes next.
    let mut targets = vec![frame.direction(0.0, 0.0); history.len()];
    let mut next = (0..history.len()).rev().find_map(heading);
    for tick in (0..history.len()).rev() {
        next = heading(tick).or(next);
        let aim = run.inputs[tick..].iter().take(AIM_AHEAD_TICKS).find_map(|input| input.look);
        targets[tick] = aim.or(next).unwrap_or(targets[tick]);
    }
    // A trigger that must be faced goes by the view, and without one by the wish.
    let faced: Vec<Aabb> =
        level.entities.iter().filter(|entity| entity.behavior.facing.is_some()).map(|entity| entity.bounds).collect();
    let mut look = targets[0];
    for (tick, input) in run.inputs.iter_mut().enumerate() {
        let [(yaw, pitch), (to_yaw, to_pitch)] = [look, targets[tick]].map(|direction| frame.angles(direction));
        let rest = vec2((to_yaw - yaw + PI).rem_euclid(TAU) - PI, to_pitch - pitch);
        let step = (TURN_SHARE * rest).clamp_length_max(MAX_TURN);
        let has_teleported = tick > 0 && is_a_teleport(tick - 1);
        look = input.look.unwrap_or(if has_teleported {
            targets[tick]
        } else {
            frame.direction(yaw + step.x, pitch + step.y)
        });
        let swept = Aabb::around([tick, tick + 1].into_iter().flat_map(|tick| history.before(tick).capsule(up).ends))
            .grown(radius);
        if !faced.iter().any(|bounds| bounds.overlaps(swept)) {
            input.look = Some(look);
        }
    }
}
