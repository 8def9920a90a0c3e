//! Where the player can set off each switch, and take each item.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Edge, Graph, PlaceId};
use crate::Isometry;
use crate::check::space::gates::{carried, needs_of_sight};
use crate::check::space::needs::Needs;
use crate::check::space::settings::CheckSettings;
use crate::check::space::wiring::Wiring;
use crate::entity::{Effect, Entity, EntityId, Sensor};
use crate::geom::Aabb;
use crate::level::{Level, Nearby};
use crate::sim::State;
use crate::sim::sensors::senses;

/// Lines of sight are tried from every place within the first of these metres, and from one in eleven within the second.
const SIGHT_RANGES: [f32; 2] = [3.0, 40.0];

/// The most flights through one entity that are kept.
const MAX_CROSSINGS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    Stand,
    /// A trigger only works for a player who looks along this.
    Face(Vec3),
    /// The player looks at a point of a monster.
    See(Vec3),
    /// The player presses or shoots a point.
    Use(Vec3),
    /// A move that passes through the entity.
    Cross(Edge),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub place: PlaceId,
    pub deed: Deed,
    pub needs: Needs,
}

impl Site {
    /// Where the player is afterwards.
    pub fn end(&self) -> PlaceId {
        if let Deed::Cross(edge) = &self.deed { edge.to } else { self.place }
    }
}

pub struct Sites {
    /// For each entity.
    lists: Vec<Vec<Site>>,
    crossings: Vec<usize>,
    /// The switches that go off just by the player's being at a place.
    underfoot: FxHashMap<PlaceId, SmallVec<[EntityId; 2]>>,
    /// The first place that has not been looked at.
    surveyed: PlaceId,
}

/// Whether the check needs to know where the player gets to an entity.
pub fn has_sites(level: &Level, wiring: &Wiring, id: EntityId) -> bool {
    wiring.is_a_switch(id) || matches!(level.entities[id as usize].behavior.effect, Effect::Take { .. })
}

/// A game's button is pressed by walking into it. The use key would also press it through bars.
fn is_aimed_at(entity: &Entity) -> bool {
    let behavior = &entity.behavior;
    behavior.sensor == Sensor::Sight
        || behavior.is_shot()
        || (behavior.aim_reach.is_some() && behavior.sensor == Sensor::None)
}

impl Sites {
    pub fn new(level: &Level) -> Self {
        let count = level.entities.len();
        Self { lists: vec![Vec::new(); count], crossings: vec![0; count], underfoot: FxHashMap::default(), surveyed: 0 }
    }

    pub fn of(&self, id: EntityId) -> &[Site] {
        &self.lists[id as usize]
    }

    pub fn switches_at(&self, place: PlaceId) -> &[EntityId] {
        self.underfoot.get(&place).map_or(&[], SmallVec::as_slice)
    }

    pub fn add_crossing(&mut self, id: EntityId, place: PlaceId, edge: &Edge) {
        if self.crossings[id as usize] < MAX_CROSSINGS {
            self.crossings[id as usize] += 1;
            self.lists[id as usize].push(Site { place, deed: Deed::Cross(edge.clone()), needs: edge.needs.clone() });
        }
    }

    /// Adds the sites at the places that are new.
    pub fn survey(&mut self, level: &Level, settings: &CheckSettings, wiring: &Wiring, graph: &Graph) {
        let first = std::mem::replace(&mut self.surveyed, graph.ids().end);
        let wanted: Vec<bool> = level.entities.with_ids().map(|(id, _)| has_sites(level, wiring, id)).collect();
        if !wanted.contains(&true) {
            return;
        }
        let aimed = level.entities.with_ids().filter(|(id, entity)| wanted[*id as usize] && is_aimed_at(entity));
        let surveyor = Surveyor { level, wiring, graph, wanted: &wanted, aimed: aimed.map(|(id, _)| id).collect() };
        let body_at = |place: PlaceId| State {
            crouched: graph[place].crouched,
            grounded: true,
            ..State::at(graph[place].feet, settings.start_state().body)
        };
        let places: Vec<PlaceId> = graph.reached().skip_while(|id| *id < first).collect();
        let sites_at = |nearby: &mut Nearby, place: &PlaceId| surveyor.sites_at(*place, &body_at(*place), nearby);
        let found: Vec<(EntityId, Site)> =
            places.par_iter().map_init(Nearby::default, sites_at).flatten_iter().collect();
        for (id, site) in found {
            if site.deed == Deed::Stand && wiring.is_a_switch(id) {
                self.underfoot.entry(site.place).or_default().push(id);
            }
            self.lists[id as usize].push(site);
        }
    }
}

struct Surveyor<'a> {
    level: &'a Level,
    wiring: &'a Wiring,
    graph: &'a Graph,
    /// For each entity.
    wanted: &'a [bool],
    aimed: Vec<EntityId>,
}

impl Surveyor<'_> {
    fn sites_at(&self, place: PlaceId, body: &State, nearby: &mut Nearby) -> Vec<(EntityId, Site)> {
        let (level, up) = (self.level, self.graph.grid.up);
        let carrier = self.graph.footing(place).carrier.map(|(gate, _)| self.wiring.gates[gate].entity);
        nearby.find(level, Aabb::around(body.capsule(up).ends).grown(2.0 * body.body.radius()));
        let mut sites = Vec::new();
        for &id in nearby.ids.iter().filter(|id| self.wanted[**id as usize]) {
            let behavior = &level.entities[id as usize].behavior;
            if if behavior.sensor == Sensor::StoodOn { carrier == Some(id) } else { senses(level, id, body, body) } {
                sites.push((
                    id,
                    Site { place, deed: behavior.facing.map_or(Deed::Stand, Deed::Face), needs: Needs::default() },
                ));
            }
        }
        let column = self.graph[place].column;
        let range = level.frame.units(SIGHT_RANGES[usize::from((column.x + 3 * column.y) % 11 == 0)]);
        sites.extend(self.aimed.iter().filter_map(|id| Some((*id, self.sight_of(*id, place, body.eye(up), range)?))));
        sites
    }

    fn sight_of(&self, id: EntityId, place: PlaceId, eye: Vec3, range: f32) -> Option<Site> {
        let (level, entity) = (self.level, &self.level.entities[id as usize]);
        let site = |deed: Deed, end: Vec3| {
            let is_hidden = eye.distance(end) > range || level.opaque_tree.intersect(eye, end).is_some();
            let needs = if is_hidden { None } else { needs_of_sight(level, &self.wiring.gates, [eye, end], id) };
            Some(Site { place, deed, needs: needs? })
        };
        let Some(reach) = entity.behavior.aim_reach else {
            let shift =
                if let Effect::Die { fetched: Some((_, shift)) } = entity.behavior.effect { shift } else { Vec3::ZERO };
            let center = entity.rest_bounds.center() + shift;
            return site(Deed::See(center), center);
        };
        if entity.bounds.squared_gap_to(eye.into(), eye.into()) > range.min(reach).powi(2) {
            return None;
        }
        // The target is aimed at where it starts, in its own coordinates.
        let pose = entity.pose(id, &level.first_state()).unwrap_or(Isometry::IDENTITY);
        let (local_eye, Aabb { min, max }) = (carried(eye, pose, Isometry::IDENTITY), entity.rest_bounds);
        let middle = entity.rest_bounds.center();
        [middle, local_eye.clamp(min, max).lerp(middle, 0.2)].into_iter().find_map(|aim| {
            let surfaces = entity
                .mover
                .iter()
                .map(|mover| &*mover.opaque_tree)
                .chain(entity.hulls.iter().map(|hull| &hull.surface));
            let beyond = aim + (aim - local_eye).normalize_or_zero() * min.distance(max);
            let hit = surfaces
                .filter_map(|surface| surface.intersect(local_eye, beyond))
                .min_by(|a, b| a.t.total_cmp(&b.t))?;
            let point = Some(pose.transform_point(hit.point)).filter(|point| point.distance(eye) < 0.95 * reach)?;
            // A secret door lies flush with its wall.
            site(Deed::Use(point), eye.lerp(point, 0.999))
        })
    }
}
