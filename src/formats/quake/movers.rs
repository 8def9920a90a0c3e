//! The classes that are solid and move: doors, buttons, lifts, trains, and things that bob or turn.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::entities::Entity;
use super::translation::{GOLD_KEY, Map, SILVER_KEY, Translated, space_of, text_of};
use super::triggers::wait_of;
use crate::entity::{Blueprint, Circuit, Course, Effect, Motion, Need, OnSignal, Sensor, Shuttle, Wave};
use crate::geom::Aabb;
use crate::mesh::Game::{HalfLife, Quake, Quake3};

/// A solid counts as touched from this far, since the body's round ends miss what the game's box meets.
const CONTACT: f32 = 2.0;

/// From how far the eye is, a button or a door can be pressed.
const PRESS_REACH: f32 = 96.0;

/// A slower speed, or a negative one, is taken for a mistake.
const MIN_SPEED: f32 = 0.01;

const MAX_TEAM: usize = 32;
const MAX_TRAIN_CORNERS: usize = 256;

fn speed_of(entity: &Entity, default: f32) -> f32 {
    entity.float("speed").filter(|speed| *speed >= MIN_SPEED).unwrap_or(default)
}

fn is_named(entity: &Entity) -> bool {
    !entity.get("targetname").is_empty()
}

fn is_shot(entity: &Entity) -> bool {
    entity.float_or("health", 0.0) > 0.0
}

fn key_of(door: &Entity) -> Option<&'static str> {
    [(16, SILVER_KEY), (8, GOLD_KEY)].into_iter().find(|(flag, _)| door.has_flag(*flag)).map(|(_, key)| key)
}

fn moving(mut blueprint: Blueprint, mut motion: Motion, course: Course) -> Blueprint {
    motion.course = course;
    blueprint.motion = Some(motion);
    blueprint.behavior.effect = Effect::Move;
    blueprint.behavior.on_signal = OnSignal::Act;
    blueprint
}

fn sense_in(blueprint: &mut Blueprint, bounds: Aabb) {
    blueprint.spaces = space_of(bounds);
    blueprint.behavior.sensor = Sensor::Touch;
}

fn fire_on_arrival(blueprint: &mut Blueprint, motion: &Motion) {
    blueprint.behavior.outputs.iter_mut().for_each(|output| output.delay += motion.duration());
}

const ALWAYS: Course = Course::Circuit(Circuit { loop_from: None, starts_running: true, toggles: false });

impl Map<'_> {
    /// `None` if its class is none of these.
    pub fn mover(&self, entity: &Entity) -> Option<Translated> {
        let translate = match (self.game, entity.class()) {
            (_, "func_door") | (HalfLife, "func_door_rotating") => Self::door,
            (Quake, "func_door_secret") => Self::secret_door,
            (_, "func_button") => Self::button,
            (_, "func_plat") => Self::lift,
            (_, "func_train") => Self::train,
            (Quake3, "func_bobbing" | "func_pendulum") => Self::swinging,
            (Quake3 | HalfLife, "func_rotating") => Self::rotating,
            (HalfLife, "func_wall_toggle" | "func_breakable") => Self::vanishing,
            _ => return None,
        };
        Some(self.bounds(entity).and_then(|bounds| translate(self, entity, bounds)))
    }

    /// Only Quake III takes a `lip` of zero as it is written.
    fn lip(&self, entity: &Entity, default: f32) -> f32 {
        if self.game == Quake3 { entity.float("lip").unwrap_or(default) } else { entity.float_or("lip", default) }
    }

    /// Along its direction by its own size, less its lip.
    fn slide(&self, entity: &Entity, Aabb { min, max }: Aabb, lip: f32, speed: f32) -> Motion {
        let (direction, size) = (entity.direction(), max - min);
        // Quake's formula makes a door that slides along a diagonal stop short, and maps are built for that.
        let length = if self.game == Quake { direction.dot(size).abs() } else { direction.abs().dot(size) };
        let mut motion = Motion::starting_at(Vec3::ZERO);
        motion.go_to(direction * (length - self.lip(entity, lip)), speed_of(entity, speed));
        motion
    }

    fn swing(&self, entity: &Entity) -> Motion {
        let mut motion = self.turning(entity, [64, 128]);
        let angle = entity.float_or("distance", 0.0) * if entity.has_flag(2) { -1.0 } else { 1.0 };
        motion.turn_to(angle.to_radians(), speed_of(entity, 100.0).to_radians());
        motion
    }

    /// About its origin and the Z axis, or with one of two flags X or Y.
    fn turning(&self, entity: &Entity, [about_x, about_y]: [u32; 2]) -> Motion {
        let mut motion = Motion::starting_at(Vec3::ZERO);
        motion.pivot = self.position(entity);
        motion.axis = if entity.has_flag(about_x) {
            Vec3::X
        } else if entity.has_flag(about_y) {
            Vec3::Y
        } else {
            Vec3::Z
        };
        motion
    }

    /// The field that opens it is given by [`link_doors`].
    fn door(&self, entity: &Entity, bounds: Aabb) -> Translated {
        let (speed, wait, lip) = match self.game {
            Quake => (100.0, 3.0, 8.0),
            HalfLife => (100.0, 3.0, 0.0),
            Quake3 => (400.0, 2.0, 8.0),
        };
        let mut motion =
            if entity.class() == "func_door" { self.slide(entity, bounds, lip, speed) } else { self.swing(entity) };
        if entity.has_flag(1) {
            motion.swap_ends();
        }
        let mut blueprint = self.plain(entity);
        let toggles = self.game != Quake3 && entity.has_flag(32);
        let key = key_of(entity).filter(|_| self.game == Quake);
        let wait = if toggles || key.is_some() { f64::INFINITY } else { wait_of(entity, wait) };
        if self.game != Quake {
            fire_on_arrival(&mut blueprint, &motion);
        }
        let is_used = self.game == HalfLife && entity.has_flag(256);
        if key.is_some() || (self.game == HalfLife && !is_used && !is_named(entity)) {
            sense_in(&mut blueprint, bounds.grown(CONTACT));
        }
        let behavior = &mut blueprint.behavior;
        behavior.need = key.map(|key| Need { tag: key.into(), is_spent: true }).or(behavior.need.take());
        behavior.hint = text_of(entity, "message").filter(|_| self.game == Quake);
        behavior.aim_reach = match self.game {
            HalfLife => is_used.then_some(PRESS_REACH),
            Quake | Quake3 => is_shot(entity).then_some(f32::INFINITY),
        };
        let hold = (self.game != HalfLife).then_some(wait);
        let shuttle = Shuttle {
            wait,
            hold,
            reverses: true,
            toggles,
            fires_on_return: self.game == HalfLife,
            ..Shuttle::default()
        };
        Ok(moving(blueprint, motion, Course::Shuttle(shuttle)))
    }

    /// It goes sideways or down by its width, pauses, and goes forward by its length.
    fn secret_door(&self, entity: &Entity, Aabb { min, max }: Aabb) -> Translated {
        const SPEED: f32 = 50.0;
        let [forward, right, up] = entity.axes();
        let aside = if entity.has_flag(4) {
            -up
        } else if entity.has_flag(2) {
            -right
        } else {
            right
        };
        let [width, length] = [("t_width", aside), ("t_length", forward)]
            .map(|(key, along)| entity.float_or(key, along.dot(max - min).abs()));
        let mut motion = Motion::starting_at(Vec3::ZERO);
        motion.go_to(aside * width, SPEED);
        motion.pause(1.0);
        motion.go_to(aside * width + forward * length, SPEED);
        let mut blueprint = self.plain(entity);
        blueprint.behavior.aim_reach = (!is_named(entity) || entity.has_flag(16)).then_some(f32::INFINITY);
        blueprint.behavior.hint = text_of(entity, "message");
        let wait = if entity.has_flag(1) { f64::INFINITY } else { wait_of(entity, 5.0) };
        Ok(moving(blueprint, motion, Course::Shuttle(Shuttle { wait, ..Shuttle::default() })))
    }

    fn button(&self, entity: &Entity, bounds: Aabb) -> Translated {
        let is_half_life = self.game == HalfLife;
        let stays_in_place = is_half_life && entity.has_flag(1);
        let motion =
            if stays_in_place { Motion::starting_at(Vec3::ZERO) } else { self.slide(entity, bounds, 4.0, 40.0) };
        let mut blueprint = self.speaking(entity);
        fire_on_arrival(&mut blueprint, &motion);
        sense_in(&mut blueprint, bounds.grown(CONTACT));
        if is_shot(entity) || (is_half_life && !entity.has_flag(256)) {
            blueprint.behavior.sensor = Sensor::None;
        }
        blueprint.behavior.aim_reach = Some(if is_shot(entity) { f32::INFINITY } else { PRESS_REACH });
        let toggles = is_half_life && entity.has_flag(32);
        let wait = if toggles { f64::INFINITY } else { wait_of(entity, 1.0) };
        let shuttle = Shuttle { wait, reverses: !is_half_life, toggles, fires_on_return: true, ..Shuttle::default() };
        Ok(moving(blueprint, motion, Course::Shuttle(shuttle)))
    }

    /// A map stores it raised.
    fn lift(&self, entity: &Entity, Aabb { min, max }: Aabb) -> Translated {
        let is_quake_3 = self.game == Quake3;
        let lip = if is_quake_3 { self.lip(entity, 8.0) } else { 8.0 };
        let height = entity.float_or("height", max.z - min.z - lip);
        let mut motion = Motion::starting_at(Vec3::NEG_Z * height);
        motion.go_to(Vec3::ZERO, speed_of(entity, if is_quake_3 { 200.0 } else { 150.0 }));

        let toggles = self.game == HalfLife && entity.has_flag(1);
        let is_low = is_quake_3 || entity.has_flag(1);
        let (inset, middle) = (if is_quake_3 { 33.0 } else { 25.0 }, min.midpoint(max));
        let trigger = Aabb {
            min: (min + inset).min(middle - 0.5).with_z(max.z - height),
            max: (max - inset).max(middle + 0.5).with_z(max.z + 8.0 - if is_low { height } else { 0.0 }),
        };
        let mut blueprint = self.plain(entity);
        if !(toggles || (is_quake_3 && is_named(entity))) {
            sense_in(&mut blueprint, trigger);
        }
        let shuttle = Shuttle {
            wait: if toggles {
                f64::INFINITY
            } else if is_quake_3 {
                1.0
            } else {
                3.0
            },
            hold: Some(1.0),
            is_held_by_a_rider: is_quake_3,
            toggles,
            starts_out: !is_quake_3 && is_named(entity),
            ..Shuttle::default()
        };
        Ok(moving(blueprint, motion, Course::Shuttle(shuttle)))
    }

    fn train(&self, entity: &Entity, bounds: Aabb) -> Translated {
        // The point of the train that goes through the corners.
        let anchor = match self.game {
            Quake => bounds.min,
            HalfLife => bounds.center(),
            Quake3 => self.position(entity),
        };
        let mut corner = self.target_of(entity).ok_or("has no path")?;
        let mut motion = Motion::starting_at(self.position(corner) - anchor);
        let mut circuit = Circuit {
            loop_from: None,
            starts_running: self.game == Quake3 || !is_named(entity),
            toggles: self.game == HalfLife,
        };
        let (mut speed, mut left_at) = (speed_of(entity, 100.0), HashMap::new());
        while circuit.loop_from.is_none() && left_at.len() < MAX_TRAIN_CORNERS {
            left_at.insert(corner.number, motion.duration());
            speed = match self.game {
                Quake => speed,
                HalfLife => speed_of(corner, speed),
                Quake3 => speed_of(corner, speed_of(entity, 100.0)),
            };
            let Some(next) = self.target_of(corner) else { break };
            corner = next;
            motion.go_to(self.position(corner) - anchor, speed);
            // Quake's trains stop for a moment at every corner.
            match wait_of(corner, if self.game == Quake { 0.1 } else { 0.0 }) {
                wait if self.game == HalfLife && (wait.is_infinite() || corner.has_flag(1)) => {
                    motion.wait_for_a_signal()
                }
                f64::INFINITY => break,
                wait => motion.pause(wait),
            }
            circuit.loop_from = left_at.get(&corner.number).copied();
        }
        let mut blueprint = self.plain(entity);
        blueprint.behavior.outputs.clear();
        Ok(moving(blueprint, motion, Course::Circuit(circuit)))
    }

    fn swinging(&self, entity: &Entity, bounds: Aabb) -> Translated {
        let (mut motion, phase) = (self.turning(entity, [0; 2]), f64::from(entity.float_or("phase", 0.0)));
        motion.wave = Some(if entity.class() == "func_bobbing" {
            let along = if entity.has_flag(1) {
                Vec3::X
            } else if entity.has_flag(2) {
                Vec3::Y
            } else {
                Vec3::Z
            };
            let shift = along * entity.float("height").unwrap_or(32.0);
            Wave { shift, angle: 0.0, seconds: speed_of(entity, 4.0).into(), phase }
        } else {
            let length = (motion.pivot.z - bounds.min.z).abs().max(8.0);
            let seconds = TAU * (3.0 * length / self.source.gravity.unwrap_or(800.0)).sqrt();
            motion.axis = Vec3::X;
            Wave {
                shift: Vec3::ZERO,
                angle: entity.float_or("speed", 30.0).to_radians(),
                seconds: seconds.into(),
                phase,
            }
        });
        Ok(moving(self.plain(entity), motion, ALWAYS))
    }

    fn rotating(&self, entity: &Entity, _: Aabb) -> Translated {
        let (mut motion, is_half_life) = (self.turning(entity, [4, 8]), self.game == HalfLife);
        let sign = if is_half_life && entity.has_flag(2) { -1.0 } else { 1.0 };
        motion.spin = f64::from(sign * entity.float_or("speed", 100.0)).to_radians();
        let switched = Course::Circuit(Circuit { loop_from: None, starts_running: entity.has_flag(1), toggles: true });
        Ok(moving(self.plain(entity), motion, if is_half_life { switched } else { ALWAYS }))
    }

    fn vanishing(&self, entity: &Entity, _: Aabb) -> Translated {
        /// The material that nothing breaks.
        const ARMOURED_GLASS: f32 = 7.0;
        let mut blueprint = Blueprint { motion: Some(Motion::starting_at(Vec3::ZERO)), ..self.plain(entity) };
        let behavior = &mut blueprint.behavior;
        if entity.class() == "func_wall_toggle" {
            behavior.on_signal = OnSignal::Toggle { starts_on: !entity.has_flag(1) };
        } else if entity.float("material") != Some(ARMOURED_GLASS) {
            behavior.effect = Effect::Break;
            behavior.on_signal = OnSignal::Act;
            behavior.aim_reach = (!entity.has_flag(1)).then_some(f32::INFINITY);
        }
        Ok(blueprint)
    }
}

/// Makes teams of the doors that move together, and gives each team that nothing else opens a field around it.
pub fn link_doors(map: &Map, translated: &mut [(&Entity, Blueprint)]) {
    let as_door = |(index, (entity, blueprint)): (usize, &(&Entity, Blueprint))| {
        let is_a_door = entity.class() == "func_door" && blueprint.motion.is_some() && map.game != HalfLife;
        Some((index, map.bounds(entity).ok().filter(|_| is_a_door)?))
    };
    let mut doors: Vec<(usize, Aabb)> = translated.iter().enumerate().filter_map(as_door).collect();
    while !doors.is_empty() {
        let mut team = vec![doors.remove(0)];
        // As in Quake, each door is only compared with the one that has joined last.
        doors.retain(|&(index, bounds)| {
            let (last, last_bounds) = team[team.len() - 1];
            let [door, other] = [index, last].map(|index| translated[index].0);
            let joins = match map.game {
                Quake => !door.has_flag(4) && !other.has_flag(4) && bounds.overlaps(last_bounds),
                _ => !door.get("team").is_empty() && door.get("team") == other.get("team"),
            };
            let joins = joins && team.len() < MAX_TEAM;
            team.extend(joins.then_some((index, bounds)));
            !joins
        });
        make_team(map, &team, translated);
    }
}

fn make_team(map: &Map, team: &[(usize, Aabb)], translated: &mut [(&Entity, Blueprint)]) {
    let leader = team[0].0;
    let members = || team.iter().map(|(index, _)| &translated[*index]);
    let has_a_field = !members().any(|(door, own)| is_named(door) || is_shot(door) || own.behavior.need.is_some());
    let hint = members().find_map(|(_, own)| own.behavior.hint.clone());
    for (index, _) in team {
        let behavior = &mut translated[*index].1.behavior;
        behavior.team = (team.len() > 1).then_some(leader as u32);
        behavior.hint.clone_from(&hint);
    }
    if has_a_field {
        let Aabb { min, max } = team.iter().map(|(_, bounds)| *bounds).fold(Aabb::EMPTY, Aabb::union);
        let margin =
            if map.game == Quake { vec3(60.0, 60.0, 8.0) } else { Vec3::AXES[(max - min).min_position()] * 120.0 };
        sense_in(&mut translated[leader].1, Aabb { min: min - margin, max: max + margin });
    }
}
