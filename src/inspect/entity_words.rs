//! Says what an entity is, what fires it, what it fires, and what it waits for.

use crate::entity::{Action, Behavior, Course, Effect, Entity, EntityId, LevelState, OnSignal, Sensor};
use crate::level::Level;
use crate::text::{printable, quoted};

/// The most names in a list.
const MAX_NAMED: usize = 3;

/// A chain of relays is followed back through this many entities.
const MAX_FOLLOWED: usize = 64;

/// Its name, with its class unless the name has that.
pub fn title(Entity { name, class, .. }: &Entity) -> String {
    printable(&if name.starts_with(class.as_str()) { name.clone() } else { format!("{name}: {class}") })
}

pub fn list(level: &Level, ids: &[EntityId]) -> String {
    let names: Vec<String> =
        ids.iter().take(MAX_NAMED).map(|id| printable(&level.entities[*id as usize].name)).collect();
    match ids.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// Whether an action does anything to an entity.
fn reaches(action: &Action, Behavior { tags, on_signal, .. }: &Behavior) -> bool {
    match action {
        Action::Signal(tag) => *on_signal != OnSignal::Ignore && tags.contains(tag),
        Action::Remove(tag) => tags.contains(tag),
        Action::Say(_) => false,
    }
}

/// Those that it sends a signal to, or removes.
pub fn fires(level: &Level, id: EntityId) -> Vec<EntityId> {
    let outputs = &level.entities[id as usize].behavior.outputs;
    let is_reached = |other: &Entity| outputs.iter().any(|output| reaches(&output.action, &other.behavior));
    level.entities.with_ids().filter(|(_, other)| is_reached(other)).map(|(other, _)| other).collect()
}

/// Those that fire it or a mover of its team, and what it needs.
pub fn fired_by(level: &Level, id: EntityId) -> Vec<EntityId> {
    let team = || level.entities.team_of(&id).iter().map(|id| &level.entities[*id as usize].behavior);
    let is_a_source =
        |other: &Behavior| other.outputs.iter().any(|output| team().any(|own| reaches(&output.action, own)));
    let sources = level.entities.with_ids().filter(|(_, other)| is_a_source(&other.behavior)).map(|(other, _)| other);
    let need = level.entities[id as usize].behavior.need.as_ref();
    sources.chain(need.map_or(&[][..], |need| level.entities.tagged(&need.tag)).iter().copied()).collect()
}

/// What it does, and how the player sets it off.
pub fn describe(level: &Level, id: EntityId) -> String {
    let entity = &level.entities[id as usize];
    let behavior = &entity.behavior;
    let what = match &behavior.effect {
        Effect::Nothing if entity.mover.is_some() => "A wall that can vanish".into(),
        Effect::Nothing => "Marks a place".into(),
        Effect::Move => describe_motion(level, entity),
        Effect::Relay { count: 1, wait: f64::INFINITY, .. } => "Fires once".into(),
        Effect::Relay { count: 1, .. } => "Fires each time".into(),
        Effect::Relay { count, .. } => format!("Fires at signal number {count}"),
        Effect::Take { key: Some(_) } => "A key".into(),
        Effect::Take { key: None } => "An item".into(),
        Effect::Die { .. } => "A monster, which is dead once it has been in sight".into(),
        Effect::Shoot { .. } => "Shoots what it points at".into(),
        Effect::Break => "Breaks".into(),
        Effect::Climb { .. } => "A ladder".into(),
        Effect::Swim(liquid) => format!("Holds {}", <&str>::from(liquid.kind)),
        Effect::Teleport { .. } => "Teleports".into(),
        Effect::Launch { .. } | Effect::Push { .. } => "Throws the player".into(),
        Effect::Blow { .. } => "Pushes the player".into(),
        Effect::Hurt => "Hurts, but does not kill".into(),
        Effect::Kill => "Kills".into(),
        Effect::Exit { next_map: None } => "An exit".into(),
        Effect::Exit { next_map: Some(name) } => format!("An exit to {}", quoted(name)),
    };
    let mut sensors = level.entities.team_of(&id).iter().map(|id| level.entities[*id as usize].behavior.sensor);
    let how = match (sensors.find(|sensor| *sensor != Sensor::None), behavior.aim_reach) {
        (_, Some(f32::INFINITY)) => " Shoot it.",
        (None, Some(_)) => " Press it.",
        (Some(_), Some(_)) => " Touch it or press it.",
        (Some(Sensor::StoodOn), _) => " Stand on it.",
        (Some(Sensor::Touch | Sensor::Near(_)), _) if entity.mover.is_some() => " Go up to it.",
        _ => "",
    };
    format!("{what}.{how}")
}

fn describe_motion(level: &Level, entity: &Entity) -> String {
    let Some(motion) = entity.mover.as_ref().map(|mover| &mover.motion) else { return String::new() };
    let (travel, seconds) = (level.frame.length(motion.travel().length()), motion.duration());
    let way =
        if motion.turns() { format!("Turns for {seconds:.1} s") } else { format!("Goes {travel} in {seconds:.1} s") };
    match motion.course {
        Course::Shuttle(shuttle) if shuttle.toggles => format!("{way}, and back the next time"),
        Course::Shuttle(shuttle) if shuttle.wait.is_infinite() => format!("{way}, and stays"),
        Course::Shuttle(shuttle) => format!("{way}, and comes back after {:.1} s", shuttle.wait),
        Course::Circuit(_) if motion.wave.is_some() => "Swings to and fro".into(),
        Course::Circuit(_) if motion.travel() == glam::Vec3::ZERO => "Turns".into(),
        Course::Circuit(_) => format!("Follows a path of {seconds:.1} s"),
    }
}

/// What a mover that stays where it is waits for. `None` if it is under way, or the player can set it off by coming near.
pub fn waits_for(level: &Level, state: &LevelState, id: EntityId) -> Option<String> {
    let entity = &level.entities[id as usize];
    let motion = &entity.mover.as_ref().filter(|_| entity.behavior.effect == Effect::Move)?.motion;
    if !motion.is_at_rest(id, state) {
        return None;
    }
    if let Some(need) = level.entities.unmet_need(id, state) {
        return Some(quoted(&need.tag));
    }
    let is_held = matches!(motion.course, Course::Shuttle(shuttle) if shuttle.starts_out) && state.record(id).is_none();
    if !is_held
        && level.entities.team_of(&id).iter().any(|id| level.entities[*id as usize].behavior.sensor != Sensor::None)
    {
        return None;
    }
    Some(match (entity.behavior.aim_reach, &first_causes(level, state, id)[..]) {
        (Some(f32::INFINITY), _) => "a shot".into(),
        (Some(_), _) => "a press".into(),
        (None, []) => "a signal that nothing in the level still sends".into(),
        (None, causes) => list(level, causes),
    })
}

/// What the player can still set off, and which leads to an entity's firing, through any relays.
fn first_causes(level: &Level, state: &LevelState, id: EntityId) -> Vec<EntityId> {
    let (mut seen, mut causes) = (vec![id], Vec::new());
    for index in 0..MAX_FOLLOWED {
        let Some(&own) = seen.get(index) else { break };
        for source in fired_by(level, own).into_iter().take(MAX_FOLLOWED) {
            let entity = &level.entities[source as usize];
            let is_the_players = entity.behavior.sensor != Sensor::None || entity.behavior.aim_reach.is_some();
            let list = if is_the_players { &mut causes } else { &mut seen };
            if !list.contains(&source) && !is_spent(entity, source, state) {
                list.push(source);
            }
        }
    }
    causes
}

fn is_spent(entity: &Entity, id: EntityId, state: &LevelState) -> bool {
    let acts_once = match (&entity.behavior.effect, &entity.mover) {
        (Effect::Relay { wait, .. }, _) => wait.is_infinite(),
        (Effect::Move, Some(mover)) => {
            matches!(mover.motion.course, Course::Shuttle(shuttle) if shuttle.wait.is_infinite() && !shuttle.toggles)
        }
        (effect, _) => matches!(effect, Effect::Die { .. }),
    };
    !entity.is_on(id, state) || (acts_once && entity.has_fired(id, state))
}
