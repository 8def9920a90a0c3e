//! Poses the movers around a body, for the queries of a tick.

use std::sync::Arc;

use super::Level;
use crate::entity::{Entities, EntityId, LevelState, Phase};
use crate::geom::Aabb;
use crate::{Collider, Filter, WorldView};

/// The entities near a body are looked for this many metres further out, so that one search serves many ticks.
const LOOKAHEAD: f32 = 6.0;

impl Level {
    /// Runs a few queries of what is solid in `region`. Those of every tick keep a [`Nearby`] instead.
    pub fn query<T>(&self, state: &LevelState, region: Aabb, query: impl FnOnce(&WorldView) -> T) -> T {
        let mut nearby = Nearby::default();
        nearby.find(self, region);
        nearby.pose(self, state, state);
        query(&nearby.view(self, state))
    }
}

/// The entities around a body, with the movers among them as colliders. So a tick's work does not grow with the level.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    /// The entities that `candidates` were chosen from, and the box that they all reach into.
    searched: Option<(Arc<Entities>, Aabb)>,
    candidates: Vec<(EntityId, Aabb)>,
    /// In order.
    pub ids: Vec<EntityId>,
    colliders: Vec<Collider>,
    /// The state and the entities that `colliders` stand still for, if they do.
    held: Option<LevelState>,
    held_ids: Vec<EntityId>,
}

impl Nearby {
    /// Finds the entities that reach into `region`.
    #[inline]
    pub fn find(&mut self, level: &Level, region: Aabb) {
        self.ids.clear();
        if level.entities.is_empty() {
            return;
        }
        let holds = |(entities, searched): &(Arc<Entities>, Aabb)| {
            Arc::ptr_eq(entities, &level.entities) && searched.encloses(region)
        };
        if !self.searched.as_ref().is_some_and(holds) {
            self.search(level, region.grown(level.frame.units(LOOKAHEAD)));
        }
        self.ids.extend(self.candidates.iter().filter(|(_, bounds)| bounds.overlaps(region)).map(|(id, _)| id));
    }

    fn search(&mut self, level: &Level, region: Aabb) {
        self.searched = Some((Arc::clone(&level.entities), region));
        self.held = None;
        self.candidates.clear();
        let all = level.entities.with_ids().map(|(id, entity)| (id, entity.bounds));
        self.candidates.extend(all.filter(|(_, bounds)| bounds.overlaps(region)));
    }

    /// The same for a body in `region`, which the movers there may take along for `seconds`.
    pub fn find_with_ride(&mut self, level: &Level, region: Aabb, seconds: f32) {
        self.find(level, region);
        let movers = self.ids.iter().filter_map(|id| level.entities[*id as usize].mover.as_ref());
        let top_speed = movers.map(|mover| mover.top_speed).fold(0.0, f32::max);
        if top_speed * seconds > 0.0 {
            // A wedge pushes a body further than the mover goes.
            self.find(level, region.grown(4.0 * top_speed * seconds));
        }
    }

    /// Sets the movers that were found on their way from one state to the other.
    #[inline]
    pub fn pose(&mut self, level: &Level, from: &LevelState, to: &LevelState) {
        self.held = None;
        self.colliders.clear();
        for &id in self.ids.iter().filter(|_| !to.is_as_modelled() && to.phase != Phase::Unknown) {
            let entity = &level.entities[id as usize];
            if let Some((mover, pose)) = entity.mover.as_ref().zip(entity.pose(id, to)) {
                let mut collider = mover.collider.clone().with_pose(mover.motion.pose(id, from));
                collider.move_to(pose);
                self.colliders.push(collider);
            }
        }
    }

    /// The same for movers that stand still. They are kept from the last call if they can be.
    pub fn hold(&mut self, level: &Level, state: &LevelState) {
        if self.ids != self.held_ids || !self.held.as_ref().is_some_and(|held| held.is_a_copy_of(state)) {
            self.pose(level, state, state);
            self.held = Some(state.clone());
            self.held_ids.clone_from(&self.ids);
        }
    }

    #[inline]
    pub fn view<'a>(&'a self, level: &'a Level, state: &LevelState) -> WorldView<'a> {
        let base = if state.is_as_modelled() { &level.tree } else { &level.still_tree };
        WorldView::new(Some(base), &self.colliders, Filter::default())
    }
}
