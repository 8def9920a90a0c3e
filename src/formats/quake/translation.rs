//! What the translation of every class shares: looking up models and targets, and the keys that all classes have.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3};

use super::convex::EXTENT;
use super::entities::Entity;
use crate::entity::{Action, Behavior, Blueprint, Need, Output, Sensor, corners_of};
use crate::geom::Aabb;
use crate::mesh::{Game, MapSource, Mesh, PlacedModel, short_name};
use crate::text::printable;

const MAX_MESSAGE_CHARS: usize = 200;

pub const SILVER_KEY: &str = "silver key";
pub const GOLD_KEY: &str = "gold key";

/// What the translation of one entity may look up. Lengths are in map units, and points are measured from the mesh's origin.
pub struct Map<'a> {
    pub game: Game,
    pub source: &'a MapSource,
    origin: DVec3,
    face_count: u32,
    /// The first entity of each `targetname`, and how many entities target each.
    named: HashMap<&'a str, &'a Entity<'a>>,
    targeted: HashMap<&'a str, u32>,
    kill_targets: HashSet<&'a str>,
}

/// A brush entity goes by its model, as in the games' own messages, and any other by its place in the map's text.
pub fn name_of(entity: &Entity) -> String {
    let class = printable(entity.class());
    entity.model().map_or_else(|| format!("{class} #{}", entity.number), |model| format!("{class} *{model}"))
}

pub fn space_of(bounds: Aabb) -> Vec<Vec<Vec3>> {
    vec![corners_of(bounds).into()]
}

/// A text of the map's, on one line. `None` if there is none.
pub fn text_of(entity: &Entity, key: &str) -> Option<String> {
    let text: String = entity.get(key).chars().take(MAX_MESSAGE_CHARS).collect();
    Some(text.replace("\\n", " ").split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

/// The blueprint of an entity of a known class, or what keeps it from working.
pub type Translated = Result<Blueprint, &'static str>;

impl<'a> Map<'a> {
    pub fn new(mesh: &Mesh, source: &'a MapSource, game: Game, entities: &'a [Entity<'a>]) -> Self {
        let named = entities.iter().rev().map(|entity| (entity.get("targetname"), entity));
        let mut targeted = HashMap::new();
        for entity in entities {
            let is_a_manager = entity.class() == "multi_manager";
            for target in entity.fields.keys().filter(|_| is_a_manager).chain([&entity.get("target")]) {
                *targeted.entry(*target).or_default() += 1;
            }
        }
        Self {
            game,
            source,
            origin: mesh.origin,
            face_count: mesh.faces.len() as u32,
            named: named.filter(|(name, _)| !name.is_empty()).collect(),
            targeted,
            kill_targets: entities
                .iter()
                .map(|entity| entity.get("killtarget"))
                .filter(|name| !name.is_empty())
                .collect(),
        }
    }

    pub fn local(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    pub fn position(&self, entity: &Entity) -> Vec3 {
        self.local(entity.origin())
    }

    /// The first entity that this one's `target` names.
    pub fn target_of(&self, entity: &Entity) -> Option<&'a Entity<'a>> {
        self.named.get(entity.get("target")).copied()
    }

    pub fn is_a_kill_target(&self, entity: &Entity) -> bool {
        self.kill_targets.contains(entity.get("targetname"))
    }

    pub fn times_targeted(&self, entity: &Entity) -> u32 {
        self.targeted.get(entity.get("targetname")).copied().unwrap_or(0)
    }

    /// Any other master would never let its door open.
    fn is_a_master(&self, name: &str) -> bool {
        let has_inputs = |master: &&Entity| master.class() == "multisource" && self.times_targeted(master) > 0;
        self.game == Game::HalfLife && self.named.get(name).is_some_and(has_inputs)
    }

    fn model(&self, entity: &Entity) -> Result<&PlacedModel, &'static str> {
        let is_sound = |model: &&PlacedModel| model.bounds.iter().all(|corner| f64::from(corner.length()) < EXTENT);
        self.source.models.get(&entity.number).filter(is_sound).ok_or("has no model")
    }

    /// As its game has them: a unit larger all round than the map stores them. Half-Life takes that off again.
    pub fn bounds(&self, entity: &Entity) -> Result<Aabb, &'static str> {
        let stored = Aabb::around(self.model(entity)?.bounds.map(|corner| self.local(corner.into())));
        Ok(stored.grown(if self.game == Game::HalfLife { 0.0 } else { 1.0 }))
    }

    pub fn spaces(&self, cells: &[Vec<Vec3>]) -> Vec<Vec<Vec3>> {
        let is_sound = |cell: &&Vec<Vec3>| cell.iter().all(|corner| f64::from(corner.length()) < 4.0 * EXTENT);
        cells
            .iter()
            .filter(is_sound)
            .map(|cell| cell.iter().map(|corner| self.local(corner.as_dvec3())).collect())
            .collect()
    }

    /// What every class has: its name, its faces, the name that it is fired by, and what it fires and removes.
    pub fn plain(&self, entity: &Entity) -> Blueprint {
        let runs = self.model(entity).into_iter().flat_map(|model| model.faces.iter().take(2));
        let mut faces: Vec<u32> = runs.flat_map(|[first, end]| *first..self.face_count.min(*end)).collect();
        faces.sort_unstable();
        faces.dedup();
        let name = |key| Some(String::from(entity.get(key))).filter(|name| !name.is_empty());
        let actions = [name("killtarget").map(Action::Remove), name("target").map(Action::Signal)];
        let delay = f64::from(entity.float_or("delay", 0.0).max(0.0));
        let behavior = Behavior {
            outputs: actions.into_iter().flatten().map(|action| Output { delay, action }).collect(),
            tags: name("targetname").into_iter().collect(),
            need: name("master").filter(|name| self.is_a_master(name)).map(|tag| Need { tag, is_spent: false }),
            ..Behavior::default()
        };
        let (name, class) = (name_of(entity), short_name(entity.class()).into());
        Blueprint { name, class, faces, position: self.position(entity), behavior, ..Blueprint::default() }
    }

    /// The same, and it shows its `message` too, as Quake's entities do.
    pub fn speaking(&self, entity: &Entity) -> Blueprint {
        let mut blueprint = self.plain(entity);
        let delay = f64::from(entity.float_or("delay", 0.0).max(0.0));
        if let Some(text) = text_of(entity, "message").filter(|_| self.game == Game::Quake) {
            blueprint.behavior.outputs.push(Output { delay, action: Action::Say(text) });
        }
        blueprint
    }

    /// A brush entity that is touched. Quake's game finds what lies within a unit of its bounds.
    pub fn volume(&self, entity: &Entity) -> Translated {
        let (brushes, mut blueprint) = (&self.model(entity)?.brushes, self.speaking(entity));
        let margin = if self.game == Game::Quake { 1.0 } else { 0.0 };
        blueprint.spaces =
            if brushes.is_empty() { space_of(self.bounds(entity)?.grown(margin)) } else { self.spaces(brushes) };
        blueprint.behavior.sensor = Sensor::Touch;
        Ok(blueprint)
    }
}
