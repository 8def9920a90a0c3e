//! Makes a level's entities of its roles, in its own units, and poses its movers for the queries of a tick.

use std::sync::Arc;

use glam::Vec3;

use super::exclusion::solid_faces;
use super::roles::{Assignment, foot_of};
use super::{Frame, Level};
use crate::entity::{
    Effect, Entity, EntityId, EntityKind, Hull, LevelState, Mover, Phase, RoleKind, Target, Trigger, Volume,
};
use crate::geom::{Aabb, PreciseTriangle, Triangle, clusters};
use crate::mesh::Nodes;
use crate::world::Transform;
use crate::{Bsp, Collider, Filter, WorldView};

// Lengths here are in metres.
/// Objects of one name are one object in a mesh. Its meshes are separate things if they are further apart than this.
pub const SAME_THING: f32 = 1.0;
const DOOR_REACH: f32 = 1.5;
/// Water that is modelled lower than this is a surface, which reaches down to the ground.
const MAX_SURFACE_HEIGHT: f32 = 0.5;
/// The entities near a body are looked for this much further out, so that one search serves many ticks.
const LOOKAHEAD: f32 = 6.0;

impl Level {
    /// This level with the entities that its roles give, in its frame and with its solids.
    #[must_use]
    pub fn with_entities(self) -> Self {
        let mut faces = vec![Vec::new(); self.assignments.len()];
        for (index, face) in (0..).zip(&self.mesh.faces).take_while(|_| !self.assignments.is_empty()) {
            if let Some(id) = self.mesh.entity_of(face).filter(|_| !face.is_skipped()) {
                faces[id as usize].push(index);
            }
        }
        let is_solid = solid_faces(&self.mesh, &self.excluded);
        let entity = |(id, (assignment, mut faces)): (EntityId, (&Assignment, Vec<u32>))| {
            let name = assignment.name.clone();
            if !assignment.role.role.is_a_mover() {
                let volume = self.volume(assignment, &faces);
                let bounds = volume.hulls.iter().map(|hull| hull.bounds).fold(Aabb::EMPTY, Aabb::union);
                return Entity { name, kind: EntityKind::Volume(volume), bounds };
            }
            faces.retain(|index| is_solid(&self.mesh.faces[*index as usize]));
            let mover = self.mover(id, assignment, &faces);
            let reach = if let Trigger::Near(reach) = mover.trigger { reach } else { 0.0 };
            let bounds = mover.swept_bounds().union(mover.rest_bounds.grown(reach));
            Entity { name, kind: EntityKind::Mover(Box::new(mover)), bounds }
        };
        let entities = (0..).zip(self.assignments.iter().zip(faces)).map(entity).collect();
        let level = Self { entities, ..self };
        Self { still_tree: level.without_movers(&level.tree), ..level }
    }

    /// This level with another up axis or unit.
    #[must_use]
    pub fn with_frame(self, frame: Frame) -> Self {
        if frame == self.frame { self } else { Self { frame, ..self }.with_entities() }
    }

    pub(super) fn without_movers(&self, tree: &Arc<Bsp>) -> Arc<Bsp> {
        if self.movers().next().is_none() {
            return Arc::clone(tree);
        }
        Arc::new(tree.without(|index| self.mover_of(index as usize).is_some()))
    }

    fn mover(&self, id: EntityId, assignment: &Assignment, faces: &[u32]) -> Mover {
        let (Assignment { role, bounds, destination, needs, .. }, frame) = (assignment, self.frame);
        let up = frame.up.vector();
        let own_height = if role.role == RoleKind::Door { (bounds.max - bounds.min).dot(up) } else { 0.0 };
        let travel = match destination {
            Some(destination) => foot_of(*destination, up) - foot_of(*bounds, up),
            None => up * role.rise.map_or(own_height, |metres| frame.units(metres)),
        };
        let stays_open = role.role == RoleKind::Door && needs.is_some();
        Mover {
            collider: Collider::new(self.tree.part(faces)).with_id(Mover::collider_id(id)),
            travel,
            seconds: f64::from(frame.metres(travel.length()) / role.speed()).max(1e-6),
            wait: if stays_open { f64::INFINITY } else { role.wait().into() },
            spin: (up, f64::from(role.turn.unwrap_or(0.0)).to_radians()),
            rest_bounds: *bounds,
            trigger: match role.role {
                RoleKind::Door => Trigger::Near(frame.units(DOOR_REACH)),
                RoleKind::Lift => Trigger::StoodOn,
                _ => Trigger::Always,
            },
            needs: *needs,
        }
    }

    fn volume(&self, Assignment { role, bounds, destination, .. }: &Assignment, faces: &[u32]) -> Volume {
        let (frame, up) = (self.frame, self.frame.up.vector());
        let feet = foot_of(destination.unwrap_or(*bounds), up);
        let triangles: Vec<Triangle> = faces.iter().map(|index| self.tree.triangles()[*index as usize]).collect();
        let things = clusters(&triangles, frame.units(SAME_THING));
        let corners_of =
            |thing: &[usize]| thing.iter().flat_map(|index| triangles[*index].corners).collect::<Vec<Vec3>>();
        let is_a_surface = |corners: &[Vec3]| {
            let Aabb { min, max } = Aabb::around(corners.iter().copied());
            role.role == RoleKind::Water && frame.metres((max - min).dot(up)) < MAX_SURFACE_HEIGHT
        };
        let hull = |thing: &Vec<usize>| {
            let mut corners = corners_of(thing);
            if is_a_surface(&corners) {
                let depth = (bounds.max - self.bounds().min).dot(up) + frame.units(1.0);
                corners.extend(corners.clone().into_iter().map(|corner| corner - up * depth));
            }
            // The hull of a very dense mesh cannot be made.
            let Aabb { min, max } = Aabb::around(corners.iter().copied());
            let of_box =
                (0..8).map(|bits| Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min));
            Hull::around(corners.into_iter()).or_else(|| Hull::around(of_box))
        };
        let effect = match role.role {
            RoleKind::Key => Effect::Take,
            RoleKind::Ladder => Effect::Climb { speed: frame.units(role.speed()) },
            RoleKind::Water => {
                Effect::Swim { needs_open_top: things.iter().any(|thing| is_a_surface(&corners_of(thing))) }
            }
            RoleKind::Teleporter => Effect::Teleport { feet },
            RoleKind::Launcher => Effect::Launch { feet, rise: frame.units(role.launch_rise()) },
            RoleKind::Kill => Effect::Kill,
            RoleKind::Exit => Effect::Exit,
            _ => Effect::Nothing,
        };
        // A forbidden object stays solid, and may be a whole landscape.
        let things = if role.role.is_a_volume() { &things[..] } else { &[] };
        Volume { hulls: things.iter().filter_map(hull).collect(), effect }
    }

    /// The level's state when play begins.
    pub fn first_state(&self) -> LevelState {
        if self.entities.is_empty() { LevelState::default() } else { LevelState::in_phase(Phase::Running) }
    }

    pub fn movers(&self) -> impl Iterator<Item = (EntityId, &Mover)> {
        (0..).zip(self.entities.iter()).filter_map(|(id, entity)| Some((id, entity.mover()?)))
    }

    pub fn mover_of(&self, triangle: usize) -> Option<(EntityId, &Mover)> {
        let id = self.mesh.entity_of(self.mesh.faces.get(triangle)?)?;
        Some((id, self.entities[id as usize].mover()?))
    }

    /// Whether anything would move with no player.
    pub fn is_in_motion(&self, state: &LevelState) -> bool {
        state.phase == Phase::Running && self.movers().any(|(id, mover)| mover.is_under_way(id, state))
    }

    /// The names of all that has a role of this kind.
    pub fn targets_with_role(&self, kind: RoleKind) -> impl Iterator<Item = Target> {
        let of_kind = self.assignments.iter().filter(move |assignment| assignment.role.role == kind);
        of_kind.map(|assignment| Target::Name(assignment.name.clone()))
    }

    /// A triangle where it is in `state`. `None` if that is not known.
    pub fn posed_triangle(&self, state: &LevelState, index: usize) -> Option<PreciseTriangle> {
        let corners = self.tree.triangles()[index].precise_corners();
        let Some((id, mover)) = self.mover_of(index) else { return Some(PreciseTriangle::new(corners)) };
        let transform = Transform::from(mover.pose(id, state));
        (state.phase != Phase::Unknown).then(|| PreciseTriangle::new(corners.map(|corner| transform.point(corner))))
    }

    /// Whether a point is in water.
    pub fn is_under_water(&self, point: Vec3) -> bool {
        self.entities.iter().any(|entity| self.depth_in(entity, point).is_some())
    }

    /// How far under an entity's surface a point is, if that is water.
    pub fn depth_in(&self, entity: &Entity, point: Vec3) -> Option<f32> {
        let Volume { hulls, effect: Effect::Swim { needs_open_top } } = entity.volume()? else { return None };
        let up = self.frame.up.vector();
        let depth = hulls.iter().find_map(|hull| hull.depth_at(point, up))?;
        (!needs_open_top || self.still_tree.intersect(point, point + up * depth).is_none()).then_some(depth)
    }

    /// Runs a few queries of what is solid in `region`. Those of every tick keep a [`Nearby`] instead.
    pub fn query<T>(&self, state: &LevelState, region: Aabb, query: impl FnOnce(&WorldView) -> T) -> T {
        let mut nearby = Nearby::default();
        nearby.find(self, region);
        nearby.pose(self, state, state);
        query(&nearby.view(self, state))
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

/// The entities around a body, with the movers among them as colliders. So a tick's work does not grow with the level.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    /// The entities that `candidates` were chosen from, and the box that they all reach into.
    searched: Option<(Arc<[Entity]>, Aabb)>,
    candidates: Vec<(EntityId, Aabb)>,
    /// In order.
    pub ids: Vec<EntityId>,
    colliders: Vec<Collider>,
}

impl Nearby {
    /// Finds the entities that reach into `region`.
    #[inline]
    pub fn find(&mut self, level: &Level, region: Aabb) {
        self.ids.clear();
        if level.entities.is_empty() {
            return;
        }
        let holds = |(entities, searched): &(Arc<[Entity]>, Aabb)| {
            Arc::ptr_eq(entities, &level.entities) && searched.encloses(region)
        };
        if !self.searched.as_ref().is_some_and(holds) {
            self.search(level, region.grown(level.frame.units(LOOKAHEAD)));
        }
        self.ids.extend(self.candidates.iter().filter(|(_, bounds)| bounds.overlaps(region)).map(|(id, _)| id));
    }

    fn search(&mut self, level: &Level, region: Aabb) {
        self.searched = Some((Arc::clone(&level.entities), region));
        self.candidates.clear();
        let all = (0..).zip(level.entities.iter()).map(|(id, entity)| (id, entity.bounds));
        self.candidates.extend(all.filter(|(_, bounds)| bounds.overlaps(region)));
    }

    /// The same for a body in `region`, which the movers there may take along for `seconds`.
    pub fn find_with_ride(&mut self, level: &Level, region: Aabb, seconds: f32) {
        self.find(level, region);
        let movers = self.ids.iter().filter_map(|id| level.entities[*id as usize].mover());
        let top_speed = movers.map(Mover::top_speed).fold(0.0, f32::max);
        if top_speed > 0.0 {
            // A wedge pushes a body further than the mover goes.
            self.find(level, region.grown(4.0 * top_speed * seconds));
        }
    }

    /// Sets the movers that were found on their way from one state to the other.
    #[inline]
    pub fn pose(&mut self, level: &Level, from: &LevelState, to: &LevelState) {
        self.colliders.clear();
        for &id in self.ids.iter().filter(|_| !to.is_as_modelled() && to.phase != Phase::Unknown) {
            if let Some(mover) = level.entities[id as usize].mover() {
                let mut collider = mover.collider.clone().with_pose(mover.pose(id, from));
                collider.move_to(mover.pose(id, to));
                self.colliders.push(collider);
            }
        }
    }

    #[inline]
    pub fn view<'a>(&'a self, level: &'a Level, state: &LevelState) -> WorldView<'a> {
        let base = if state.is_as_modelled() { &level.tree } else { &level.still_tree };
        WorldView::new(Some(base), &self.colliders, Filter::default())
    }
}
