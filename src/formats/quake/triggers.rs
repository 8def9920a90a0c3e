//! The classes that are not solid: triggers, relays, teleporters, pushes, hurts, ladders and exits.

use glam::Vec3;

use super::entities::Entity;
use super::translation::{Map, Translated, text_of};
use crate::entity::{Action, Blueprint, Effect, OnSignal, Output, Sensor};
use crate::geom::Aabb;
use crate::mesh::Game::{HalfLife, Quake, Quake3};

/// Harm of this much a second is taken to kill.
const DEADLY: f32 = 50.0;

/// The games' own, in units a second squared.
const GRAVITY: f32 = 800.0;

/// Quake's limit on each axis of a velocity.
const MAX_SPEED: f32 = 2000.0;

/// Half-Life's manager has at most 16, and some of its mods have more.
const MAX_MANAGED: usize = 64;

/// How far from its origin a monster touches a teleporter.
const MONSTER_REACH: f32 = 32.0;

/// A negative wait never ends.
pub fn wait_of(entity: &Entity, default: f32) -> f64 {
    let wait = entity.float_or("wait", default);
    if wait < 0.0 { f64::INFINITY } else { wait.into() }
}

fn with_effect(mut blueprint: Blueprint, effect: Effect, on_signal: OnSignal) -> Blueprint {
    blueprint.behavior.effect = effect;
    blueprint.behavior.on_signal = on_signal;
    blueprint
}

fn relay(blueprint: Blueprint, wait: f64) -> Blueprint {
    with_effect(blueprint, Effect::Relay { count: 1, wait, counts_aloud: false }, OnSignal::Act)
}

fn saying(mut blueprint: Blueprint, text: Option<String>) -> Blueprint {
    blueprint.behavior.outputs.extend(text.map(|text| Output { delay: 0.0, action: Action::Say(text) }));
    blueprint
}

/// Its `target` is a place, which gets no signal.
fn without_target(mut blueprint: Blueprint) -> Blueprint {
    blueprint.behavior.outputs.retain(|output| !matches!(output.action, Action::Signal(_)));
    blueprint
}

impl Map<'_> {
    /// `None` if its class is none of these.
    pub fn trigger(&self, entity: &Entity) -> Option<Translated> {
        let point = || self.speaking(entity);
        let on_signal = |effect| with_effect(without_target(point()), effect, OnSignal::Act);
        Some(match (self.game, entity.class()) {
            (Quake3, "trigger_multiple") => self.touched_relay(entity, wait_of(entity, 0.5)),
            (_, "trigger_multiple") => self.touched_relay(entity, wait_of(entity, 0.2)),
            (Quake | HalfLife, "trigger_once") | (Quake, "trigger_secret" | "trigger_onlyregistered") => {
                self.touched_relay(entity, f64::INFINITY)
            }
            (Quake | HalfLife, "trigger_relay") | (Quake3, "target_relay") => Ok(relay(point(), 0.0)),
            (Quake | HalfLife, "trigger_counter") => {
                Ok(self.counter(entity, entity.float_or("count", 2.0) as u32, !entity.has_flag(1)))
            }
            (HalfLife, "multisource") => Ok(self.counter(entity, self.times_targeted(entity), false)),
            (HalfLife, "multi_manager") => Ok(self.manager(entity)),
            (HalfLife, "game_text") | (Quake3, "target_print") => {
                Ok(saying(relay(point(), 0.0), text_of(entity, "message")))
            }
            (HalfLife, "trigger_auto") | (Quake3, "trigger_always") => {
                let mut blueprint = relay(point(), f64::INFINITY);
                blueprint.behavior.sensor = Sensor::LevelStart;
                Ok(blueprint)
            }
            (Quake3, "target_delay") => {
                let (mut blueprint, delay) =
                    (relay(point(), 0.0), entity.float_or("delay", entity.float_or("wait", 1.0)));
                blueprint.behavior.outputs.iter_mut().for_each(|output| output.delay = delay.max(0.0).into());
                Ok(blueprint)
            }
            (_, "trigger_teleport") => self.teleporter(entity),
            (Quake3, "target_teleporter") => self.teleport(entity).map(on_signal),
            (_, "trigger_push") => self.push(entity),
            (Quake3, "target_push") => {
                let straight = entity.direction() * entity.float_or("speed", 1000.0);
                let velocity = self.throw_at_target(entity, self.position(entity)).unwrap_or(straight);
                Ok(on_signal(Effect::Push { velocity, is_used_up: false }))
            }
            (Quake, "trap_spikeshooter") => Ok(on_signal(Effect::Shoot { direction: entity.direction() })),
            (_, "trigger_hurt") => self.hurt(entity),
            (Quake3, "target_kill") => Ok(on_signal(Effect::Kill)),
            (Quake | HalfLife, "trigger_changelevel") => self.exit(entity),
            (HalfLife, "func_ladder") => self.volume(entity).map(|mut ladder| {
                ladder.behavior.sensor = Sensor::None;
                with_effect(ladder, Effect::Climb { speed: 200.0, leap_away: 270.0, leap_up: 0.0 }, OnSignal::Ignore)
            }),
            _ => return None,
        })
    }

    fn touched_relay(&self, entity: &Entity, wait: f64) -> Translated {
        // Makers use one that cannot be touched as a relay, and then may give it no model.
        let mut blueprint = relay(self.volume(entity).unwrap_or_else(|_| self.speaking(entity)), wait);
        let is_shot = self.game == Quake && entity.float_or("health", 0.0) > 0.0;
        let ignores_touch = match self.game {
            Quake => entity.has_flag(1) || is_shot,
            HalfLife => entity.has_flag(2),
            Quake3 => false,
        };
        let behavior = &mut blueprint.behavior;
        behavior.sensor = if ignores_touch { Sensor::None } else { Sensor::Touch };
        behavior.aim_reach = is_shot.then_some(f32::INFINITY);
        behavior.facing = (self.game == Quake && entity.has_a_direction()).then(|| entity.direction());
        let text = match (self.game, entity.class(), text_of(entity, "message")) {
            (Quake, "trigger_secret", None) => Some("A secret is found".into()),
            (HalfLife, _, text) => text,
            _ => None,
        };
        // Its message is for those who have not bought the game.
        if entity.class() == "trigger_onlyregistered" {
            behavior.outputs.retain(|output| !matches!(output.action, Action::Say(_)));
        }
        Ok(saying(blueprint, text))
    }

    fn counter(&self, entity: &Entity, count: u32, counts_aloud: bool) -> Blueprint {
        let effect = Effect::Relay { count: count.max(1), wait: f64::INFINITY, counts_aloud };
        with_effect(self.speaking(entity), effect, OnSignal::Act)
    }

    /// Each of its own keys is a target, whose value is the delay. A second one of a name ends in `#1`.
    fn manager(&self, entity: &Entity) -> Blueprint {
        const OWN_KEYS: [&str; 7] = ["classname", "targetname", "origin", "angle", "angles", "spawnflags", "wait"];
        let output = |key: &&str| {
            let action = Action::Signal(key.split('#').next().unwrap_or_default().into());
            Output { delay: entity.float_or(key, 0.0).max(0.0).into(), action }
        };
        let mut blueprint = relay(self.plain(entity), 0.0);
        blueprint.behavior.outputs =
            entity.fields.keys().filter(|key| !OWN_KEYS.contains(key)).take(MAX_MANAGED).map(output).collect();
        blueprint
    }

    fn teleport(&self, entity: &Entity) -> Result<Effect, &'static str> {
        let target = self.target_of(entity).ok_or("has no destination")?;
        // The games place the player's origin, which is 24 units over the feet, or in Half-Life 36.
        let (feet_over_target, speed) = match (self.game, target.class()) {
            (Quake, "info_teleport_destination") => (27.0 - 24.0, 300.0),
            (Quake, _) => (-24.0, 300.0),
            (HalfLife, _) => (37.0 - 36.0, 0.0),
            (Quake3, _) => (1.0 - 24.0, 400.0),
        };
        Ok(Effect::Teleport {
            feet: self.position(target) + Vec3::Z * feet_over_target,
            facing: Some(target.facing()),
            speed,
        })
    }

    fn teleporter(&self, entity: &Entity) -> Translated {
        let waits_for_a_signal = self.game == Quake && !entity.get("targetname").is_empty();
        let on_signal = if waits_for_a_signal { OnSignal::Pulse { seconds: 0.2 } } else { OnSignal::Ignore };
        let mut blueprint = with_effect(without_target(self.volume(entity)?), self.teleport(entity)?, on_signal);
        if (self.game == Quake3 && entity.has_flag(1)) || (self.game == HalfLife && entity.has_flag(2)) {
            blueprint.behavior.sensor = Sensor::None;
        }
        Ok(blueprint)
    }

    /// The target is the top of the flight. `None` if there is none, or it is not above `from`.
    fn throw_at_target(&self, entity: &Entity, from: Vec3) -> Option<Vec3> {
        let (offset, gravity) = (self.position(self.target_of(entity)?) - from, self.source.gravity.unwrap_or(GRAVITY));
        let seconds = (2.0 * offset.z / gravity).sqrt();
        Some((offset / seconds).with_z(gravity * seconds)).filter(|velocity| velocity.length() < 100.0 * MAX_SPEED)
    }

    fn push(&self, entity: &Entity) -> Translated {
        let (blueprint, is_used_up) = (without_target(self.volume(entity)?), self.game != Quake3 && entity.has_flag(1));
        let velocity = match self.game {
            Quake => (entity.direction() * 10.0 * entity.float_or("speed", 1000.0))
                .clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED)),
            HalfLife => entity.direction() * entity.float_or("speed", 100.0),
            Quake3 => self.throw_at_target(entity, self.bounds(entity)?.center()).ok_or("has no target above it")?,
        };
        Ok(match self.game {
            HalfLife if !is_used_up => {
                with_effect(blueprint, Effect::Blow { velocity }, OnSignal::Toggle { starts_on: !entity.has_flag(2) })
            }
            _ => with_effect(blueprint, Effect::Push { velocity, is_used_up }, OnSignal::Ignore),
        })
    }

    fn hurt(&self, entity: &Entity) -> Translated {
        let (doses_a_second, on_signal) = match self.game {
            Quake => (1.0, OnSignal::Ignore),
            HalfLife => (1.0, OnSignal::Toggle { starts_on: !entity.has_flag(2) }),
            Quake3 => {
                (if entity.has_flag(16) { 1.0 } else { 10.0 }, OnSignal::Toggle { starts_on: !entity.has_flag(1) })
            }
        };
        let spares_players = self.game == HalfLife && entity.has_flag(8);
        let is_deadly = entity.float_or("dmg", 5.0) * doses_a_second >= DEADLY && !spares_players;
        Ok(with_effect(self.volume(entity)?, if is_deadly { Effect::Kill } else { Effect::Hurt }, on_signal))
    }

    fn exit(&self, entity: &Entity) -> Translated {
        let on_signal = if self.game == HalfLife { OnSignal::Act } else { OnSignal::Ignore };
        let mut blueprint =
            with_effect(self.volume(entity)?, Effect::Exit { next_map: text_of(entity, "map") }, on_signal);
        if self.game == HalfLife && entity.has_flag(2) {
            blueprint.behavior.sensor = Sensor::None;
        }
        Ok(blueprint)
    }

    /// Moves each monster that stands in a teleporter to its destination: at once, or when that gets its signal.
    pub fn fetch_monsters(&self, translated: &mut [(&Entity, Blueprint)]) {
        let as_teleporter = |(id, (entity, blueprint)): (u32, &(&Entity, Blueprint))| match blueprint.behavior.effect {
            Effect::Teleport { feet, .. } if self.game == Quake && !entity.has_flag(1) => {
                let bounds = Aabb::around(blueprint.spaces.iter().flatten().copied());
                Some((id, bounds, feet + Vec3::Z * 32.0, blueprint.behavior.on_signal != OnSignal::Ignore))
            }
            _ => None,
        };
        let teleporters: Vec<(u32, Aabb, Vec3, bool)> =
            (0..).zip(translated.iter()).filter_map(as_teleporter).collect();
        for (_, Blueprint { position, behavior, .. }) in
            translated.iter_mut().filter(|(_, own)| own.behavior.sensor == Sensor::Sight)
        {
            let gap = |bounds: Aabb| bounds.squared_gap_to((*position).into(), (*position).into());
            let nearest = teleporters.iter().min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)));
            match nearest.filter(|(_, bounds, ..)| bounds.grown(MONSTER_REACH).contains(*position)) {
                Some(&(id, _, middle, true)) => {
                    behavior.effect = Effect::Die { fetched: Some((id, middle - *position)) }
                }
                Some(&(_, _, middle, false)) => *position = middle,
                None => {}
            }
        }
    }
}
