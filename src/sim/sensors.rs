//! Which entities the player sets off in a tick: by touching them, by aiming at them, and by seeing them.

use glam::Vec3;

use super::effects::Effects;
use super::{Input, Mode, State};
use crate::entity::{Cause, Course, Effect, Entity, EntityId, Mover, Sensor};
use crate::level::Level;
use crate::{Capsule, WorldView};

/// So many monsters are looked for in one tick. They take turns.
pub const SIGHTS_A_TICK: usize = 4;

/// A liquid is felt this many radii over the feet, so that a floor that is flush with it is dry.
const ANKLE: f32 = 0.06;

/// After the body's move from `before`. `ids` are the entities near it.
pub fn sense_the_player(effects: &mut Effects, ids: &[EntityId], before: &State, input: &Input) {
    if before.level.clock == 0.0 {
        start_the_level(effects);
    }
    if effects.state.body.mode() == Mode::Noclip {
        return;
    }
    let (level, eye) = (effects.level, effects.state.eye(effects.level.frame.up.vector()));
    sense_the_body(effects, ids, before, input);
    if let Some(id) = input.look.filter(|_| input.uses).and_then(|look| level.aimed_at(&effects.state.level, eye, look))
    {
        effects.set_off(id, Cause::Player);
    }
    look_for_monsters(effects, eye, effects.state.level.clock - before.level.clock);
}

pub fn start_the_level(effects: &mut Effects) {
    let entities = effects.level.entities.with_ids();
    for (id, _) in entities.filter(|(_, entity)| entity.behavior.sensor == Sensor::LevelStart) {
        effects.set_off(id, Cause::Signal);
    }
}

/// Sets off what the body touches, comes near or stands on.
pub fn sense_the_body(effects: &mut Effects, ids: &[EntityId], before: &State, input: &Input) {
    let level = effects.level;
    // An effect may move the body, and the others must still be judged by where it has been.
    let (after, up) = (effects.state.clone(), level.frame.up.vector());
    let heading = input.look.unwrap_or(input.velocity);
    for &id in ids {
        let entity = &level.entities[id as usize];
        let is_faced = entity.behavior.facing.is_none_or(|facing| facing.dot(heading) >= 0.0);
        if is_faced && senses(level, id, before, &after) && entity.is_on(id, &after.level) {
            effects.set_off(id, Cause::Player);
        }
        if let Some(mover) = &entity.mover
            && matches!(mover.motion.course, Course::Shuttle(shuttle) if shuttle.is_held_by_a_rider)
            && is_stood_on(mover, id, &after, up)
        {
            mover.motion.hold_at_the_far_end(id, &mut effects.state.level);
        }
    }
}

fn look_for_monsters(effects: &mut Effects, eye: Vec3, tick_seconds: f64) {
    let level = effects.level;
    let turns = level.entities.watched.len().div_ceil(SIGHTS_A_TICK);
    let tick = (effects.state.level.clock / tick_seconds).round() as u64;
    let Some(turn) = tick.checked_rem(turns as u64) else { return };
    for &id in level.entities.watched.iter().skip(turn as usize).step_by(turns) {
        let state = &effects.state.level;
        if state.record(id).is_none() && level.is_in_sight(state, eye, level.entities[id as usize].center(id, state)) {
            effects.set_off(id, Cause::Player);
        }
    }
}

/// Whether an entity's sensor notices a body that has moved from `before` to `after`.
pub fn senses(level: &Level, id: EntityId, before: &State, after: &State) -> bool {
    let (entity, up) = (&level.entities[id as usize], level.frame.up.vector());
    let is_touched = |entity: &Entity| entity.is_touched(before.capsule(up), after.position - before.position);
    match entity.behavior.sensor {
        Sensor::None | Sensor::Sight | Sensor::LevelStart => false,
        Sensor::Touch => is_touched(entity),
        // A body that lands within a launcher is thrown again.
        Sensor::Enter if after.grounded && matches!(entity.behavior.effect, Effect::Launch { .. }) => {
            is_touched(entity)
        }
        Sensor::Enter => is_touched(entity) && !entity.is_touched(before.capsule(up), Vec3::ZERO),
        Sensor::Wade => entity.hulls.contain(after.position + up * ANKLE * after.body.radius()),
        Sensor::Near(reach) => entity.mover.as_ref().is_some_and(|mover| {
            let Capsule { ends, radius } = after.capsule(up);
            WorldView::from(mover.collider.tree()).overlap_capsule(Capsule { ends, radius: radius + reach }).is_some()
        }),
        Sensor::StoodOn => entity.mover.as_ref().is_some_and(|mover| is_stood_on(mover, id, after, up)),
    }
}

/// The body's own ground may be a floor that the mover lies flush with, so that is not asked.
fn is_stood_on(mover: &Mover, id: EntityId, body: &State, up: Vec3) -> bool {
    let (center, radius) = (body.lower_center(up) - mover.motion.pose(id, &body.level).translation, body.body.radius());
    body.grounded && mover.collider.tree().cast_sphere(center, center - up * 0.7 * radius, 0.5 * radius).is_some()
}
