//! What a run does, in words and in order.

use glam::Vec3;

use super::pilot::Run;
use super::routes::is_harmful;
use crate::check::space::wiring::Wiring;
use crate::entity::{Effect, Entity, EntityId, Mover, Sensor};
use crate::level::Level;
use crate::sim::effects::Event;
use crate::sim::{Gait, Sim, State, TICK_RATE};
use crate::text::quoted;

/// A shorter ride, climb or swim than this many metres is not worth a step.
const MIN_TRAVEL: f32 = 1.0;

/// A ride, climb or swim that pauses for more ticks than this becomes two steps.
const MAX_BREAK_TICKS: usize = 60;

/// One thing that must be done on the way to an exit.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// As in `take "Key_Red"`.
    pub text: String,
    /// Of the feet.
    pub position: Vec3,
    pub tick: usize,
}

/// A ride, a climb or a swim that is under way.
struct Stretch {
    step: Step,
    length: f32,
    last_tick: usize,
}

/// What the player does to set a switch off, as in `press "Button"`.
pub fn describe_switch(entity: &Entity) -> String {
    let behavior = &entity.behavior;
    let verb = match behavior.effect {
        Effect::Take { .. } => "take",
        Effect::Die { .. } => "kill",
        _ if behavior.is_shot() => "shoot",
        _ if behavior.aim_reach.is_some() => "press",
        Effect::Move if behavior.need.is_some() => "unlock",
        Effect::Move if behavior.sensor == Sensor::StoodOn => "board",
        Effect::Move => "open",
        _ => "pass",
    };
    format!("{verb} {}", quoted(&entity.name))
}

pub fn list_steps(level: &Level, wiring: &Wiring, run: &Run) -> Vec<Step> {
    let (mut sim, mut steps) = (Sim::new(run.start.clone(), TICK_RATE), Vec::<Step>::new());
    let (mut travel, met): (Option<Stretch>, _) = (None, gates_met(level, wiring, run));
    for (tick, input) in run.inputs.iter().enumerate() {
        let before = sim.state.clone();
        sim.tick(level, input, &mut ());
        let step = |text| Step { text, position: before.position, tick };
        let mut texts: Vec<String> =
            sim.report.sensed.iter().filter_map(|id| deed(level, wiring, run, &met, *id, &before, &sim)).collect();
        let now = travel_in(level, &before, &sim).filter(|(_, distance)| *distance > 0.0);
        travel.take_if(|stretch| {
            tick > stretch.last_tick + MAX_BREAK_TICKS
                || now.as_ref().is_some_and(|(text, _)| *text != stretch.step.text)
        });
        if let Some((text, distance)) = now {
            let stretch = travel.get_or_insert(Stretch { step: step(text), length: 0.0, last_tick: tick });
            let was_short = stretch.length < level.frame.units(MIN_TRAVEL);
            stretch.length += distance;
            stretch.last_tick = tick;
            if was_short && stretch.length >= level.frame.units(MIN_TRAVEL) {
                steps.insert(steps.partition_point(|other| other.tick <= stretch.step.tick), stretch.step.clone());
            }
        }
        texts.extend(harm_at(level, &sim.state));
        for text in texts {
            if steps.iter().rev().take(2).all(|earlier| earlier.text != text) {
                steps.push(step(text));
            }
        }
    }
    steps
}

/// For each gate, whether the run passes through its space or rides it.
fn gates_met(level: &Level, wiring: &Wiring, run: &Run) -> Vec<bool> {
    let (mut sim, mut met) = (Sim::new(run.start.clone(), TICK_RATE), vec![false; wiring.gates.len()]);
    for input in &run.inputs {
        sim.tick(level, input, &mut ());
        let middle = sim.state.lower_center(level.frame.up.vector());
        let carrier = sim.report.ground.and_then(|ground| Mover::entity_of(ground.collider));
        for (gate, met) in wiring.gates.iter().zip(&mut met) {
            *met |= carrier == Some(gate.entity) || gate.bounds.grown(0.5 * sim.state.body.radius()).contains(middle);
        }
    }
    met
}

/// The words for an entity that has noticed the player in the last tick, if it matters.
fn deed(
    level: &Level,
    wiring: &Wiring,
    run: &Run,
    met: &[bool],
    id: EntityId,
    before: &State,
    sim: &Sim,
) -> Option<String> {
    let (entity, events) = (&level.entities[id as usize], &sim.report.events);
    let name = quoted(&entity.name);
    match entity.behavior.effect {
        Effect::Exit { .. } if events.contains(&Event::Exited) => return Some(format!("leave by {name}")),
        Effect::Teleport { .. } if events.contains(&Event::Teleported(id)) => {
            return Some(format!("teleport by {name}"));
        }
        Effect::Launch { .. } | Effect::Push { .. } if events.contains(&Event::Launched) => {
            return Some(format!("be launched by {name}"));
        }
        _ => {}
    }
    let is_first = before.level.record(id).is_none() && sim.state.level.record(id).is_some();
    let is_planned = run.switches.contains(&id);
    let is_plain_door =
        entity.behavior.effect == Effect::Move && entity.behavior.need.is_none() && entity.behavior.aim_reach.is_none();
    let mut keys = entity.behavior.need.iter().flat_map(|need| level.entities.tagged(&need.tag));
    let is_unlocked_on_purpose = keys.any(|key| run.switches.contains(key));
    let changed = wiring.rules_of(id).flat_map(|rule| &rule.changes);
    let others = changed.map(|change| (met[change.gate], &wiring.gates[change.gate])).filter(|(_, gate)| {
        gate.entity != id
            && gate.mover(level).is_some()
            && entity.behavior.team.is_none()
            && !matches!(entity.behavior.effect, Effect::Take { .. })
    });
    let purpose = others.max_by_key(|(is_met, gate)| (*is_met, gate.bounds.min.distance(gate.bounds.max).to_bits()));
    let is_of_use = is_planned || purpose.is_some_and(|(is_met, _)| is_met);
    let matters =
        (is_first && (is_planned || is_unlocked_on_purpose)) || (is_of_use && events.contains(&Event::Pressed(id)));
    let result = purpose.map(|(_, gate)| format!(", for {}", quoted(&level.entities[gate.entity as usize].name)));
    (matters && !is_plain_door).then(|| describe_switch(entity) + &result.unwrap_or_default())
}

/// How the last tick has moved the body, if not on foot, and how far.
fn travel_in(level: &Level, before: &State, Sim { state, report, .. }: &Sim) -> Option<(String, f32)> {
    let (center, distance) = (state.lower_center(level.frame.up.vector()), state.position.distance(before.position));
    let nearest = |is_it: fn(&Effect) -> bool| {
        let entities = level.entities.iter().filter(|entity| is_it(&entity.behavior.effect));
        let gap = |entity: &&Entity| {
            entity.hulls.iter().map(|hull| hull.bounds.squared_gap_to(center.into(), center.into()).to_bits()).min()
        };
        entities.min_by_key(gap).map(|entity| quoted(&entity.name))
    };
    match report.gait {
        _ if report.events.iter().any(|event| event.moves_the_body()) => None,
        Gait::Climbing => {
            Some((format!("climb {}", nearest(|effect| matches!(effect, Effect::Climb { .. }))?), distance))
        }
        Gait::Swimming => {
            Some((format!("swim through {}", nearest(|effect| matches!(effect, Effect::Swim(_)))?), distance))
        }
        _ => {
            let carrier = Mover::entity_of(report.ground?.collider)?;
            Some((format!("ride {}", quoted(&level.entities[carrier as usize].name)), report.ride.carried.length()))
        }
    }
}

fn harm_at(level: &Level, state: &State) -> Option<String> {
    let body = state.capsule(level.frame.up.vector());
    let mut harmful = level
        .entities
        .with_ids()
        .filter(|(id, entity)| is_harmful(&entity.behavior.effect) && entity.is_on(*id, &state.level));
    let (_, entity) = harmful.find(|(_, entity)| entity.is_touched(body, Vec3::ZERO))?;
    Some(format!("go through {}, which hurts", quoted(&entity.name)))
}
