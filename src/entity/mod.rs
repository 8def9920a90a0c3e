//! What moves and acts in a level, as plain data, and its state.
//!
//! There is one vocabulary. A designer's roles and each game's classes are translated into it, as [`Blueprint`]s.

mod behavior;
mod hull;
mod motion;
mod role;
mod state;

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use glam::Vec3;

pub use behavior::{Action, Behavior, Cause, Effect, Liquid, Need, OnSignal, Output, Sensor};
pub use hull::{Hull, Hulls, corners_of};
pub use motion::{Circuit, Course, Motion, Shuttle, Wave};
pub use role::{Role, RoleField, RoleKind, Roles, Target};
pub use state::{EntityId, LevelState, Moment, Phase, Record, Signal, Status};

use crate::geom::Aabb;
use crate::{Bsp, Capsule, Collider, ColliderId, Isometry};

/// The most entities in a level.
pub const MAX_ENTITIES: usize = 4096;

/// An entity, before the level's tree is built. Lengths and speeds are in the level's units.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    /// No other entity of the level has it.
    pub name: String,
    /// Its role, or its class in a game.
    pub class: String,
    /// In order. They are solid, and move, only if it has a motion.
    pub faces: Vec<u32>,
    /// The points of each convex space in which it senses the player or acts.
    pub spaces: Vec<Vec<Vec3>>,
    /// Where it is, if it has neither faces nor spaces.
    pub position: Vec3,
    /// Whether it drops to the floor under its position, as a game's item does.
    pub drops: bool,
    pub motion: Option<Motion>,
    pub behavior: Behavior,
}

#[derive(Debug)]
pub struct Entity {
    pub name: String,
    pub class: String,
    pub behavior: Behavior,
    pub mover: Option<Box<Mover>>,
    pub hulls: Hulls,
    pub has_faces: bool,
    /// Around it as it is modelled.
    pub rest_bounds: Aabb,
    /// Around all that it can ever touch or sense.
    pub bounds: Aabb,
}

/// A solid that moves, or that can vanish.
#[derive(Debug)]
pub struct Mover {
    /// As it is modelled. Its triangles have the level's numbers.
    pub collider: Collider,
    /// The faces that stop sight and shots.
    pub opaque_tree: Arc<Bsp>,
    pub motion: Motion,
    /// The fastest that any of its points moves.
    pub top_speed: f32,
}

impl Mover {
    /// The first collider is what stands still in the level.
    pub fn collider_id(id: EntityId) -> ColliderId {
        ColliderId(id + 1)
    }

    pub fn entity_of(collider: ColliderId) -> Option<EntityId> {
        collider.0.checked_sub(1)
    }
}

impl Entity {
    /// Whether a capsule overlaps its spaces at any time in a straight move.
    pub fn is_touched(&self, capsule: Capsule, displacement: Vec3) -> bool {
        let swept = Aabb::around(capsule.ends.into_iter().flat_map(|end| [end, end + displacement]));
        self.hulls.near(swept.grown(capsule.radius)).any(|hull| hull.is_touched(capsule, displacement))
    }

    /// False once it is taken or removed, and while it is switched off.
    pub fn is_on(&self, id: EntityId, state: &LevelState) -> bool {
        match (state.record(id), self.behavior.on_signal) {
            (Some(Record { status: Status::Removed, .. }), _) => false,
            (Some(record), OnSignal::Toggle { .. }) => record.status == Status::Started,
            (Some(record), OnSignal::Pulse { seconds }) => state.clock <= record.time + seconds,
            (Some(_), _) => !matches!(self.behavior.effect, Effect::Take { .. }),
            (None, OnSignal::Toggle { starts_on }) => starts_on,
            (None, on_signal) => !matches!(on_signal, OnSignal::Pulse { .. }),
        }
    }

    /// Whether a key is held, a counter is full, or anything else has acted.
    pub fn has_fired(&self, id: EntityId, state: &LevelState) -> bool {
        let count = if let Effect::Relay { count, .. } = self.behavior.effect { count } else { 0 };
        state.record(id).is_some_and(|record| record.status != Status::Removed && record.value >= f64::from(count))
    }

    /// Where a mover is. `None` for one that is not there.
    pub fn pose(&self, id: EntityId, state: &LevelState) -> Option<Isometry> {
        let mover = self.mover.as_ref().filter(|_| self.is_on(id, state))?;
        Some(mover.motion.pose(id, state))
    }

    /// Where its faces are drawn. `None` for one that is not there.
    pub fn drawn_pose(&self, id: EntityId, moment: &Moment) -> Option<Isometry> {
        let pose = self.mover.as_ref().map_or(Isometry::IDENTITY, |mover| mover.motion.pose_between(id, moment));
        self.is_on(id, &moment.after).then_some(pose)
    }

    /// Its middle. A monster that a teleporter has fetched is at that one's destination.
    pub fn center(&self, id: EntityId, state: &LevelState) -> Vec3 {
        let center = self.rest_bounds.center();
        match (&self.mover, &self.behavior.effect) {
            (Some(mover), _) => mover.motion.pose(id, state).transform_point(center),
            (_, Effect::Die { fetched: Some((by, shift)) }) if state.record(*by).is_some() => center + *shift,
            _ => center,
        }
    }
}

/// A level's entities, and the lists that spare a tick from looking at each.
#[derive(Debug, Default)]
pub struct Entities {
    list: Vec<Entity>,
    by_tag: HashMap<String, Vec<EntityId>>,
    by_team: HashMap<u32, Vec<EntityId>>,
    /// Those that sense being seen.
    pub watched: Vec<EntityId>,
    /// Around all that can hold or kill a body beyond the level's own bounds.
    pub reach: Option<Aabb>,
}

impl Entities {
    pub fn new(list: Vec<Entity>) -> Self {
        let mut entities = Self::default();
        for (id, Entity { behavior, .. }) in (0..).zip(&list) {
            for tag in &behavior.tags {
                entities.by_tag.entry(tag.clone()).or_default().push(id);
            }
            if let Some(team) = behavior.team {
                entities.by_team.entry(team).or_default().push(id);
            }
            if behavior.sensor == Sensor::Sight {
                entities.watched.push(id);
            }
        }
        let far = list.iter().filter(|entity| entity.mover.is_some() || entity.behavior.effect == Effect::Kill);
        entities.reach = far.map(|entity| entity.bounds).reduce(Aabb::union);
        Self { list, ..entities }
    }

    pub fn with_ids(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        (0..).zip(&self.list)
    }

    pub fn tagged(&self, tag: &str) -> &[EntityId] {
        self.by_tag.get(tag).map_or(&[], Vec::as_slice)
    }

    /// The movers that move with this one, and the mover itself.
    pub fn team_of<'a>(&'a self, id: &'a EntityId) -> &'a [EntityId] {
        let team = self.list[*id as usize].behavior.team;
        team.map_or(std::slice::from_ref(id), |team| &self.by_team[&team])
    }

    /// The key or the counter that meets a need, if any does.
    pub fn meeting(&self, need: &Need, state: &LevelState) -> Option<EntityId> {
        self.tagged(&need.tag).iter().copied().find(|id| self.list[*id as usize].has_fired(*id, state))
    }

    /// What an entity still lacks. A lock that has used up its key stays open.
    pub fn unmet_need(&self, id: EntityId, state: &LevelState) -> Option<&Need> {
        let need = self.list[id as usize].behavior.need.as_ref()?;
        let is_met = (need.is_spent && state.record(id).is_some()) || self.meeting(need, state).is_some();
        (!is_met).then_some(need)
    }
}

impl Deref for Entities {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.list
    }
}
