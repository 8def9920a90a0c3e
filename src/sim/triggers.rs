//! What the player sets off in a tick: doors and lifts before the move, and the volumes that it has touched after it.

use glam::Vec3;

use super::{BodyConfig, Mode, State};
use crate::entity::{Effect, EntityId, LevelState, Mover, Phase, Trigger};
use crate::level::Level;
use crate::{Capsule, WorldView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Took(EntityId),
    Teleported,
    Launched,
    Died,
    Exited,
}

impl Event {
    /// As `replay --json` writes it.
    pub fn describe(self, level: &Level) -> String {
        match self {
            Self::Took(id) => format!("took {}", level.entities[id as usize].name),
            Self::Teleported => "teleported".into(),
            Self::Launched => "launched".into(),
            Self::Died => "died".into(),
            Self::Exited => "exited".into(),
        }
    }

    pub fn moves_the_body(self) -> bool {
        !matches!(self, Self::Took(_))
    }
}

/// Fires those of `ids` whose trigger the body sets off where it is before its move.
pub fn trigger_movers(level: &Level, ids: &[EntityId], body: &State, next: &mut LevelState, tick_seconds: f64) {
    for &id in ids.iter().filter(|_| body.body.mode() != Mode::Noclip) {
        if let Some(mover) = level.entities[id as usize].mover()
            && mover.needs.is_none_or(|key| next.fired_at(key).is_some())
            && is_in_trigger(level, id, mover, body)
        {
            mover.trigger(id, next, tick_seconds);
        }
    }
}

/// Whether the body would set the mover off, if it had the key.
pub fn is_in_trigger(level: &Level, id: EntityId, mover: &Mover, body: &State) -> bool {
    let (up, tree) = (level.frame.up.vector(), mover.collider.tree());
    let Capsule { ends, radius } = body.capsule(up);
    match mover.trigger {
        Trigger::Always => false,
        Trigger::Near(reach) => {
            WorldView::from(tree).overlap_capsule(Capsule { ends, radius: radius + reach }).is_some()
        }
        // The body's own ground may be a floor that the lift lies flush with.
        Trigger::StoodOn => {
            let center = ends[0] - mover.pose(id, &body.level).translation;
            body.grounded && tree.cast_sphere(center, center - up * 0.7 * radius, 0.5 * radius).is_some()
        }
    }
}

/// Lets those of `ids` act that a walker has touched on its way from `before` to `state`.
pub fn touch_volumes(level: &Level, ids: &[EntityId], before: &State, state: &mut State, events: &mut Vec<Event>) {
    let BodyConfig::Walk(walker) = state.body else { return };
    let up = level.frame.up.vector();
    let (capsule, displacement) = (before.capsule(up), state.position - before.position);
    for &id in ids {
        let Some(volume) = level.entities[id as usize].volume() else { continue };
        let is_touched = || volume.is_touched(capsule, displacement);
        // So two teleporters can lead to each other, and a launch is not started again in every tick.
        let is_entered = || is_touched() && !volume.is_touched(capsule, Vec3::ZERO);
        let may_move_it = !events.iter().any(|event| event.moves_the_body());
        events.push(match volume.effect {
            Effect::Take if state.level.fired_at(id).is_none() && is_touched() => {
                state.level.fire(id, state.level.clock);
                Event::Took(id)
            }
            Effect::Teleport { feet } if may_move_it && is_entered() => {
                *state =
                    State { crouched: state.crouched, ..State::at(feet, state.body) }.in_level(state.level.clone());
                Event::Teleported
            }
            Effect::Launch { feet, rise } if may_move_it && (is_entered() || (state.grounded && is_touched())) => {
                let velocity = launch_velocity(feet - state.position, up, rise, walker.size().gravity);
                (state.vertical_speed, state.momentum) = (velocity.dot(up), velocity.reject_from_normalized(up));
                (state.air_velocity, state.grounded) = (Vec3::ZERO, false);
                Event::Launched
            }
            Effect::Kill if may_move_it && is_touched() => {
                state.level.phase = Phase::Died;
                Event::Died
            }
            Effect::Exit if may_move_it && is_touched() => {
                state.level.phase = Phase::Exited;
                Event::Exited
            }
            _ => continue,
        });
    }
}

/// The velocity of a throw that lands at `offset`, and whose top is `rise` over its higher end.
pub fn launch_velocity(offset: Vec3, up: Vec3, rise: f32, gravity: f32) -> Vec3 {
    if gravity == 0.0 {
        return offset;
    }
    let top = offset.dot(up).max(0.0) + rise;
    let [rising, falling] = [top, top - offset.dot(up)].map(|height| (2.0 * height / gravity).sqrt());
    offset.reject_from_normalized(up) / (rising + falling) + up * gravity * rising
}
