//! A solid that moves: out along a line and back, and perhaps round an axis.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};

use super::state::{EntityId, LevelState, Moment};
use crate::geom::Aabb;
use crate::{Collider, ColliderId, Isometry};

/// A mover that is stood on sets out after this many seconds, so that the player gets wholly onto it.
const BOARDING_SECONDS: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// It goes to and fro for ever, and starts with a rest.
    Always,
    /// A player within this distance of where it rests sends it out, and turns it round if it is on its way back.
    Near(f32),
    StoodOn,
}

#[derive(Debug)]
pub struct Mover {
    /// At rest. Its triangles have the level's numbers.
    pub collider: Collider,
    /// From where it rests to its far end.
    pub travel: Vec3,
    /// For one way. It is above zero.
    pub seconds: f64,
    /// At the far end, in seconds. Infinite if it stays there.
    pub wait: f64,
    /// A unit vector, and the radians a second that it turns about that.
    pub spin: (Vec3, f64),
    /// Around it at rest. It turns about their middle.
    pub rest_bounds: Aabb,
    pub trigger: Trigger,
    /// The key without which it cannot be triggered.
    pub needs: Option<EntityId>,
}

impl Mover {
    /// The first collider is what stands still in the level.
    pub fn collider_id(id: EntityId) -> ColliderId {
        ColliderId(id + 1)
    }

    pub fn entity_of(collider: ColliderId) -> Option<EntityId> {
        collider.0.checked_sub(1)
    }

    /// Around all its poses.
    pub fn swept_bounds(&self) -> Aabb {
        let Aabb { min, max } = self.rest_bounds;
        let (axis, speed) = self.spin;
        let mut at_rest = self.rest_bounds;
        if speed != 0.0 {
            let half_size = (max - min) / 2.0;
            let across = half_size.reject_from_normalized(axis).length();
            let half_size = half_size * axis.abs() + across * (1.0 - axis.abs());
            at_rest = Aabb { min: self.rest_bounds.center() - half_size, max: self.rest_bounds.center() + half_size };
        }
        at_rest.union(Aabb { min: at_rest.min + self.travel, max: at_rest.max + self.travel })
    }

    /// The fastest that any of its points moves.
    pub fn top_speed(&self) -> f32 {
        let Aabb { min, max } = self.rest_bounds;
        self.travel.length() / self.seconds as f32 + self.spin.1.abs() as f32 * min.distance(max) / 2.0
    }

    /// The seconds since it was fired. It is negative until it sets out.
    fn time(&self, id: EntityId, state: &LevelState) -> f64 {
        let at_first = if self.trigger == Trigger::Always { 0.0 } else { f64::INFINITY };
        state.clock - state.fired_at(id).unwrap_or(at_first)
    }

    /// How far it is along its travel, from 0 to 1.
    fn progress(&self, time: f64) -> f64 {
        let Self { seconds, wait, .. } = *self;
        let time = if self.trigger == Trigger::Always { time.rem_euclid(2.0 * (seconds + wait)) - wait } else { time };
        (time.min(2.0 * seconds + wait - time) / seconds).clamp(0.0, 1.0)
    }

    pub fn is_under_way(&self, id: EntityId, state: &LevelState) -> bool {
        let end = if self.wait.is_finite() { 2.0 * self.seconds + self.wait } else { self.seconds };
        self.trigger == Trigger::Always || (-BOARDING_SECONDS..=end).contains(&self.time(id, state))
    }

    pub fn pose(&self, id: EntityId, state: &LevelState) -> Isometry {
        let time = self.time(id, state);
        self.pose_at(self.progress(time), time)
    }

    pub fn pose_between(&self, id: EntityId, moment: &Moment) -> Isometry {
        let [before, after] = [&moment.before, &moment.after].map(|state| self.time(id, state));
        let between = |before: f64, after: f64| before + (after - before) * f64::from(moment.fraction);
        self.pose_at(between(self.progress(before), self.progress(after)), between(before, after))
    }

    fn pose_at(&self, progress: f64, time: f64) -> Isometry {
        let (shift, (axis, speed)) = (self.travel.as_dvec3() * progress, self.spin);
        if speed == 0.0 {
            return Isometry::from_translation(shift.as_vec3());
        }
        let rotation = Quat::from_axis_angle(axis, (speed * time).rem_euclid(TAU) as f32);
        let pivot = self.rest_bounds.center().as_dvec3();
        Isometry { rotation, translation: (shift + pivot - rotation.as_dquat().normalize() * pivot).as_vec3() }
    }

    /// The player has set off its trigger in the tick of `tick_seconds` that leads to `state`.
    pub fn trigger(&self, id: EntityId, state: &mut LevelState, tick_seconds: f64) {
        let Self { seconds, wait, .. } = *self;
        let time = self.time(id, state);
        let before = time - tick_seconds;
        let new_time = if time == f64::NEG_INFINITY || before >= 2.0 * seconds + wait {
            tick_seconds - if self.trigger == Trigger::StoodOn { BOARDING_SECONDS } else { 0.0 }
        } else if time <= seconds || wait.is_infinite() {
            return;
        } else if before <= seconds + wait + 1e-9 {
            seconds
        } else if self.trigger == Trigger::StoodOn {
            return;
        } else {
            (2.0 * seconds + wait - before + tick_seconds).min(seconds)
        };
        state.fire(id, state.clock - new_time);
    }

    /// Makes it late by `seconds`, from now on.
    pub fn delay(&self, id: EntityId, state: &mut LevelState, seconds: f64) {
        state.fire(id, state.fired_at(id).unwrap_or(0.0) + seconds);
    }
}
