//! Gives a level's entities their trees and hulls, and answers what is where among them.

use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;

use glam::Vec3;

use super::exclusion::{opaque_faces, solid_faces};
use super::roles::Assignment;
use super::{Frame, Level, Source};
use crate::entity::{
    Blueprint, Effect, Entities, Entity, EntityId, Hull, Hulls, LevelState, Liquid, Mover, Phase, RoleKind, Sensor,
    Target,
};
use crate::files::{FileFinder, Files, folder_of};
use crate::geom::{Aabb, PreciseTriangle};
use crate::mesh::{Face, LiquidKind, Nodes};
use crate::world::Transform;
use crate::{Bsp, Collider, Hit};

/// A liquid may be cut into cells. Its depth is followed up through this many.
const MAX_STACKED_CELLS: usize = 16;

/// Under something in a pool, open water is looked for at these distances, in metres.
const UNDERPASS: [f32; 4] = [0.5, 1.5, 3.0, 6.0];

impl Level {
    /// This level with the entities of its map and its roles, in its frame and with its solids.
    #[must_use]
    pub fn with_entities(self) -> Self {
        let (is_solid, is_opaque) = (solid_faces(&self.mesh, &self.excluded), opaque_faces(&self.mesh, &self.excluded));
        let blueprints = self.map.blueprints.iter().cloned().chain(self.role_blueprints());
        let entities = (0..).zip(blueprints).map(|(id, blueprint)| self.entity(id, blueprint, &is_solid, &is_opaque));
        let entities = Arc::new(Entities::new(entities.collect()));
        let level = Self { entities, ..self };
        // Only a game's entities are shot or seen.
        let faces = (0..).zip(&level.mesh.faces).take_while(|_| !level.map.blueprints.is_empty());
        let still = faces.filter(|(index, face)| is_opaque(face) && level.mover_of(*index as usize).is_none());
        let opaque_tree = Arc::new(level.tree.part(&still.map(|(index, _)| index).collect::<Vec<u32>>()));
        Self { opaque_tree, ..level }.with_parts_of_the_tree()
    }

    /// This level with another up axis or unit.
    #[must_use]
    pub fn with_frame(self, frame: Frame) -> Self {
        if frame == self.frame { self } else { Self { frame, ..self }.with_entities() }
    }

    pub(super) fn with_parts_of_the_tree(self) -> Self {
        let still_tree = match self.movers().next() {
            Some(_) => Arc::new(self.tree.without(|index| self.mover_of(index as usize).is_some())),
            None => Arc::clone(&self.tree),
        };
        Self { still_tree, ..self }
    }

    fn entity(
        &self,
        id: EntityId,
        mut blueprint: Blueprint,
        is_solid: &impl Fn(&Face) -> bool,
        is_opaque: &impl Fn(&Face) -> bool,
    ) -> Entity {
        if blueprint.drops {
            let fall = self.floor_under_item(blueprint.position).map_or(Vec3::ZERO, |floor| floor - blueprint.position);
            blueprint.spaces.iter_mut().flatten().for_each(|corner| *corner += fall);
        }
        let Blueprint { name, class, mut faces, spaces, position, motion, behavior, .. } = blueprint;
        // A role may have taken faces from a game's entity.
        faces.retain(|index| self.mesh.entity_of(*index as usize) == Some(id));
        let hulls: Vec<Hull> = spaces.iter().filter_map(|corners| Hull::around(corners)).collect();
        let of_faces = Aabb::around(faces.iter().flat_map(|index| self.tree.triangles()[*index as usize].corners));
        let of_hulls = hulls.iter().map(|hull| hull.bounds).fold(Aabb::EMPTY, Aabb::union);
        let rest_bounds =
            [of_faces, of_hulls].into_iter().find(|bounds| *bounds != Aabb::EMPTY).unwrap_or(Aabb::around([position]));
        let part = |is_in: &dyn Fn(&Face) -> bool| -> Bsp {
            self.tree.part(
                &faces.iter().copied().filter(|index| is_in(&self.mesh.faces[*index as usize])).collect::<Vec<u32>>(),
            )
        };
        let mover = motion.map(|motion| Mover {
            collider: Collider::new(part(is_solid)).with_id(Mover::collider_id(id)),
            opaque_tree: Arc::new(part(is_opaque)),
            top_speed: motion.top_speed(rest_bounds),
            motion,
        });
        let mut bounds =
            mover.as_ref().map_or(of_hulls, |mover| mover.motion.swept_bounds(rest_bounds).union(of_hulls));
        if let Sensor::Near(reach) = behavior.sensor {
            bounds = bounds.union(rest_bounds.grown(reach));
        }
        Entity {
            name,
            class,
            behavior,
            mover: mover.map(Box::new),
            hulls: Hulls::new(hulls),
            has_faces: !faces.is_empty(),
            rest_bounds,
            bounds,
        }
    }

    /// The level's state when play begins.
    pub fn first_state(&self) -> LevelState {
        if self.entities.is_empty() { LevelState::default() } else { LevelState::in_phase(Phase::Running) }
    }

    pub fn movers(&self) -> impl Iterator<Item = (EntityId, &Mover)> {
        self.entities.with_ids().filter_map(|(id, entity)| Some((id, entity.mover.as_deref()?)))
    }

    pub fn mover_of(&self, triangle: usize) -> Option<(EntityId, &Mover)> {
        let id = self.mesh.entity_of(triangle)?;
        Some((id, self.entities[id as usize].mover.as_deref()?))
    }

    /// Whether anything would happen with no player.
    pub fn is_in_motion(&self, state: &LevelState) -> bool {
        state.phase == Phase::Running
            && (!state.signals().is_empty() || self.movers().any(|(id, mover)| mover.motion.is_under_way(id, state)))
    }

    /// The names of all that has a role of this kind.
    pub fn targets_with_role(&self, kind: RoleKind) -> impl Iterator<Item = Target> {
        let of_kind = self.assignments.iter().filter(move |assignment| assignment.role.role == kind);
        of_kind.map(|assignment| Target::Name(assignment.name.clone()))
    }

    /// A triangle where it is in `state`. `None` if it is not there, or that is not known.
    pub fn posed_triangle(&self, state: &LevelState, index: usize) -> Option<PreciseTriangle> {
        let corners = self.tree.triangles()[index].precise_corners();
        let Some((id, _)) = self.mover_of(index) else { return Some(PreciseTriangle::new(corners)) };
        let pose = self.entities[id as usize].pose(id, state).filter(|_| state.phase != Phase::Unknown)?;
        Some(PreciseTriangle::new(corners.map(|corner| Transform::from(pose).point(corner))))
    }

    /// The first mover's face that stops sight along a segment.
    pub fn opaque_mover_hit(&self, state: &LevelState, from: Vec3, to: Vec3) -> Option<Hit> {
        let segment = Aabb::around([from, to]);
        let near =
            self.entities.with_ids().filter(|(_, entity)| entity.mover.is_some() && entity.bounds.overlaps(segment));
        let hits = near.filter_map(|(id, entity)| {
            let pose = Transform::from(entity.pose(id, state)?);
            let [start, end] = [from, to].map(|point| pose.local_point(point.into()).as_vec3());
            let hit = entity.mover.as_ref()?.opaque_tree.intersect(start, end)?;
            Some(Hit { point: from.lerp(to, hit.t), ..hit })
        });
        hits.min_by(|a, b| a.t.total_cmp(&b.t))
    }

    /// Clip brushes, liquids and the gaps of a grating hide nothing.
    pub fn is_in_sight(&self, state: &LevelState, from: Vec3, to: Vec3) -> bool {
        self.opaque_tree.intersect(from, to).is_none() && self.opaque_mover_hit(state, from, to).is_none()
    }

    /// The first entity along a segment: by its faces or, if `has_solid_spaces`, by its spaces. It comes with its distance.
    pub fn entity_in_sight(
        &self,
        state: &LevelState,
        [from, to]: [Vec3; 2],
        has_solid_spaces: impl Fn(&Entity) -> bool,
    ) -> Option<(EntityId, f32)> {
        let faces = [self.opaque_tree.intersect(from, to), self.opaque_mover_hit(state, from, to)];
        let of_faces = faces.into_iter().flatten().map(|hit| (self.mesh.entity_of(hit.triangle), hit.t));
        let with_spaces =
            self.entities.with_ids().filter(|(id, entity)| has_solid_spaces(entity) && entity.is_on(*id, state));
        let of_spaces = with_spaces.flat_map(|(id, entity)| {
            entity.hulls.iter().filter_map(move |hull| Some((Some(id), hull.surface.intersect(from, to)?.t)))
        });
        let (id, share) = of_spaces.chain(of_faces).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((id?, share * from.distance(to)))
    }

    /// What a press or a shot along `look` sets off.
    pub fn aimed_at(&self, state: &LevelState, eye: Vec3, look: Vec3) -> Option<EntityId> {
        let end = self.far_along(eye, look.try_normalize()?);
        let (id, distance) = self.entity_in_sight(state, [eye, end], |entity| entity.behavior.aim_reach.is_some())?;
        self.entities[id as usize].behavior.aim_reach.filter(|reach| distance <= *reach).map(|_| id)
    }

    /// The liquid that a point is in.
    pub fn liquid_at(&self, point: Vec3) -> Option<LiquidKind> {
        self.entities.iter().find_map(|entity| Some(self.depth_in(entity, point)?.0.kind))
    }

    /// An entity's liquid and how far under its surface a point is, if the point is in it.
    pub fn depth_in(&self, entity: &Entity, point: Vec3) -> Option<(Liquid, f32)> {
        let Effect::Swim(liquid) = entity.behavior.effect else { return None };
        let (up, gap) = (self.frame.up.vector(), self.frame.units(1e-3));
        let depth_at = |point: Vec3| entity.hulls.around(point).find_map(|hull| hull.depth_at(point, up));
        let deeper = |depth: &f32| Some(depth + gap + depth_at(point + up * (depth + gap))?);
        let depth = std::iter::successors(depth_at(point), deeper).take(MAX_STACKED_CELLS).last()?;
        (!liquid.needs_open_top || self.leads_to_the_surface(entity, point, depth)).then_some((liquid, depth))
    }

    /// Whether the surface can be seen from a point, or from a little way beside it. So it is wet under a bridge, but not in a cellar.
    fn leads_to_the_surface(&self, water: &Entity, point: Vec3, depth: f32) -> bool {
        let is_clear = |from: Vec3, to: Vec3| self.still_tree.intersect(from, to).is_none();
        let is_open_above = |from: Vec3| is_clear(from, from + self.frame.up.vector() * depth);
        let directions = (0..8).map(|eighth| self.frame.direction(eighth as f32 * FRAC_PI_4, 0.0));
        let mut beside =
            directions.flat_map(|direction| UNDERPASS.map(|metres| point + direction * self.frame.units(metres)));
        let is_a_way = |other: Vec3| water.hulls.contain(other) && is_open_above(other) && is_clear(point, other);
        is_open_above(point) || beside.any(is_a_way)
    }

    /// The name of the map that the exit leads to which was taken in `state`.
    pub fn next_map(&self, state: &LevelState) -> Option<&str> {
        self.entities.with_ids().find_map(|(id, entity)| match &entity.behavior.effect {
            Effect::Exit { next_map } if entity.has_fired(id, state) => next_map.as_deref(),
            _ => None,
        })
    }

    /// The map of this name that lies beside this one, or in the same archive. A name never leads to another folder.
    pub fn map_beside(&self, files: &dyn Files, name: &str) -> Option<Source> {
        let file_name = format!("{}.bsp", name.rsplit(['/', '\\', ':']).next()?);
        let Some(archive) = &self.mesh.archive else {
            return FileFinder::new(files).find(folder_of(self.source.file()?), &file_name).map(Source::File);
        };
        let entry =
            archive.paths().find(|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(&file_name)))?;
        Some(Source::Packed { archive: self.source.file()?.into(), entry: entry.into() })
    }

    /// The nodes, with every role as a custom property, for a saved tree.
    pub(super) fn nodes_with_roles(&self) -> serde_json::Result<Option<Nodes>> {
        let mut nodes = self.mesh.nodes.clone();
        let property = |Assignment { name, role, .. }: &Assignment| {
            Ok((name.clone(), serde_json::from_value(serde_json::to_value(role)?)?))
        };
        nodes.properties = self.assignments.iter().map(property).collect::<serde_json::Result<_>>()?;
        Ok((!self.assignments.is_empty()).then_some(nodes))
    }
}
