//! Translates a map's entities into blueprints, by their classes. `docs/maps.md` lists what each becomes.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec3, vec3};

use super::entities::{Entity, parse};
use super::movers::link_doors;
use super::translation::{GOLD_KEY, Map, SILVER_KEY, Translated, name_of, space_of};
use crate::entity::{Behavior, Blueprint, Effect, Liquid, MAX_ENTITIES, Motion, Sensor};
use crate::geom::Aabb;
use crate::mesh::{Game, LiquidKind, Mesh};
use crate::text::{grouped, printable};

/// The starts of the classes that need do nothing here: scenery, light, sound, and the points that others refer to.
const INERT: [&str; 24] = [
    "worldspawn",
    "light",
    "info",
    "ambient_",
    "air_bubbles",
    "env_sprite",
    "env_glow",
    "env_sound",
    "path_corner",
    "func_wall",
    "func_static",
    "func_illusionary",
    "func_group",
    "func_detail",
    "func_episodegate",
    "func_monsterclip",
    "trigger_monsterjump",
    "target_position",
    "target_location",
    "target_speaker",
    "misc_teleporter_dest",
    "misc_model",
    "team_CTF_",
    "item_botroam",
];

/// The most classes that are listed as not understood.
const MAX_UNKNOWN: usize = 100;

/// What a game map has that moves or acts. It is empty for any other level.
#[derive(Debug, Default)]
pub struct MapEntities {
    pub blueprints: Vec<Blueprint>,
    /// Whether it is played as a match, which an exit only ends.
    pub is_an_arena: bool,
    /// How many entities there are of each class that is not understood.
    pub unknown_classes: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
}

impl MapEntities {
    /// At most `limit` entities are translated.
    pub fn of(mesh: &Mesh, limit: usize) -> Self {
        let Some((source, game)) = mesh.map.as_ref().zip(mesh.collision.game) else { return Self::default() };
        let mut entities = parse(&source.entities);
        entities.retain(|entity| mesh.collision.game_mode.is_none_or(|mode| entity.is_in_mode(game, mode)));
        let map = Map::new(mesh, source, game, &entities);
        // Past the limit, it is items and monsters that are left out first.
        let mut in_order: Vec<&Entity> = entities.iter().collect();
        in_order.sort_by_key(|entity| entity.get("target").is_empty() && (entity.is_an_item() || is_a_monster(entity)));

        let is_a_match = mesh.collision.game_mode.is_some_and(|mode| !mode.is_single_player());
        let is_an_arena = is_a_match && entities.iter().any(|entity| entity.class() == "info_player_deathmatch");
        let mut out = Self { is_an_arena, ..Self::default() };
        let liquids: Vec<Blueprint> =
            source.liquids.iter().map(|(kind, cells)| map.world_liquid(*kind, cells)).collect();
        let (mut translated, mut is_over_the_limit) = (Vec::new(), false);
        for entity in in_order {
            match map.translate(entity) {
                Some(Ok(_)) if translated.len() + liquids.len() >= limit => {
                    is_over_the_limit = true;
                    break;
                }
                Some(Ok(blueprint)) => translated.push((entity, blueprint)),
                Some(Err(fault)) if out.warnings.len() < MAX_UNKNOWN => {
                    out.warnings.push(format!("{} {fault}, and does nothing", name_of(entity)))
                }
                Some(Err(_)) => {}
                None => out.note_class(entity.class()),
            }
        }
        if is_over_the_limit {
            let limit = grouped(MAX_ENTITIES);
            out.warnings
                .push(format!("over {limit} of its entities would act, which is the limit; the others do nothing"));
        }
        link_doors(&map, &mut translated);
        map.fetch_monsters(&mut translated);
        out.blueprints.extend(translated.into_iter().map(|(_, blueprint)| blueprint));
        out.blueprints.extend(liquids.into_iter().take(limit));
        number_namesakes(&mut out.blueprints);
        out
    }

    /// As in "trap_spikeshooter (12), misc_explobox (1)". `None` if every class is understood.
    pub fn describe_unknown_classes(&self) -> Option<String> {
        let classes =
            self.unknown_classes.iter().map(|(class, count)| format!("{} ({})", printable(class), grouped(*count)));
        Some(classes.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
    }

    fn note_class(&mut self, class: &str) {
        let has_room = self.unknown_classes.len() < MAX_UNKNOWN || self.unknown_classes.contains_key(class);
        if has_room && !class.is_empty() && !INERT.iter().any(|start| class.starts_with(start)) {
            *self.unknown_classes.entry(class.into()).or_default() += 1;
        }
    }
}

fn number_namesakes(blueprints: &mut [Blueprint]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for Blueprint { name, .. } in blueprints {
        let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *name = format!("{name} ({count})");
        }
    }
}

fn is_a_monster(entity: &Entity) -> bool {
    entity.class().starts_with("monster_")
}

impl Map<'_> {
    /// `None` for a class that does nothing, or is not understood.
    fn translate(&self, entity: &Entity) -> Option<Translated> {
        if let Some(kind) = entity.liquid().filter(|_| self.game == Game::HalfLife) {
            return Some(self.volume(entity).map(|volume| self.liquid(kind, volume)));
        }
        if entity.is_an_item() && entity.model().is_none() {
            return Some(Ok(self.item(entity)));
        }
        if is_a_monster(entity) {
            return Some(Ok(self.monster(entity)));
        }
        self.mover(entity).or_else(|| self.trigger(entity)).or_else(|| self.removable_wall(entity))
    }

    fn world_liquid(&self, kind: LiquidKind, cells: &[Vec<Vec3>]) -> Blueprint {
        let name: &str = kind.into();
        self.liquid(
            kind,
            Blueprint { name: name.into(), class: name.into(), spaces: self.spaces(cells), ..Blueprint::default() },
        )
    }

    fn liquid(&self, kind: LiquidKind, blueprint: Blueprint) -> Blueprint {
        // A swimmer at the surface climbs a rim that is under the head.
        let (speed_factor, max_rim) = match self.game {
            Game::Quake => (0.7, 28.0),
            Game::HalfLife => (0.8, 36.0),
            Game::Quake3 => (0.5, 28.0),
        };
        let effect = Effect::Swim(Liquid { speed_factor, sinking_speed: 60.0, max_rim, needs_open_top: false, kind });
        let sensor = if kind == LiquidKind::Lava { Sensor::Wade } else { Sensor::None };
        Blueprint {
            behavior: Behavior { sensor, effect, tags: blueprint.behavior.tags, ..Behavior::default() },
            ..blueprint
        }
    }

    fn item(&self, entity: &Entity) -> Blueprint {
        let key = match (self.game, entity.class()) {
            (Game::Quake, "item_key1") => Some(SILVER_KEY),
            (Game::Quake, "item_key2") => Some(GOLD_KEY),
            _ => None,
        };
        // The games let the player take an item from beyond its own box.
        let (reach, height) = match self.game {
            Game::Quake => (31.0, 56.0),
            Game::HalfLife => (17.0, 16.0),
            Game::Quake3 => (21.0, 30.0),
        };
        let hangs = entity.hangs(self.game);
        let foot = self.local(entity.item_position(self.game)) - Vec3::Z * if hangs { height / 2.0 } else { 0.0 };
        let spaces = space_of(Aabb { min: foot - vec3(reach, reach, 0.0), max: foot + vec3(reach, reach, height) });
        let Blueprint { name, mut behavior, class, .. } = self.speaking(entity);
        behavior.sensor = Sensor::Touch;
        behavior.effect = Effect::Take { key: key.map(String::from) };
        behavior.tags.extend(key.map(String::from));
        Blueprint {
            name: key.map_or(name, String::from),
            class,
            spaces,
            position: foot,
            drops: !hangs,
            behavior,
            ..Blueprint::default()
        }
    }

    fn monster(&self, entity: &Entity) -> Blueprint {
        let mut blueprint = self.speaking(entity);
        // Half-Life's monsters have their origin at their feet, and a `target` is only where they walk to.
        if self.game == Game::HalfLife {
            blueprint.behavior.outputs.clear();
        }
        blueprint.position.z += if self.game == Game::HalfLife { 36.0 } else { 8.0 };
        blueprint.behavior.sensor = Sensor::Sight;
        blueprint.behavior.effect = Effect::Die { fetched: None };
        blueprint
    }

    /// A wall that a `killtarget` names is a mover that goes nowhere.
    fn removable_wall(&self, entity: &Entity) -> Option<Translated> {
        let is_a_wall = matches!(entity.class(), "func_wall" | "func_illusionary" | "func_static");
        let motion = Some(Motion::starting_at(Vec3::ZERO));
        (is_a_wall && self.is_a_kill_target(entity)).then(|| Ok(Blueprint { motion, ..self.plain(entity) }))
    }
}
