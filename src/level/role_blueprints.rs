//! Translates a level's roles into entities, in its own units.

use glam::Vec3;

use super::Level;
use super::roles::{Assignment, foot_of};
use crate::entity::{Behavior, Blueprint, Circuit, Course, Effect, Liquid, Motion, Need, RoleKind, Sensor, Shuttle};
use crate::geom::{Aabb, Triangle, clusters};
use crate::mesh::LiquidKind;

// Lengths here are in metres.
/// Objects of one name are one object in a mesh. Its meshes are separate things if they are further apart than this.
pub const SAME_THING: f32 = 1.0;
const DOOR_REACH: f32 = 1.5;
/// Water that is modelled lower than this is a surface, which reaches down to the ground.
const MAX_SURFACE_HEIGHT: f32 = 0.5;
/// The highest rim that a swimmer climbs out onto.
const MAX_RIM: f32 = 0.5;

/// A lift sets out this many seconds after it is stood on.
const BOARDING_SECONDS: f64 = 0.3;
/// A door or a lift waits for at least a few ticks, or it would turn back before a player can hold it.
const MIN_WAIT_SECONDS: f64 = 0.1;

impl Level {
    pub(super) fn role_blueprints(&self) -> Vec<Blueprint> {
        let mut faces = vec![Vec::new(); self.assignments.len()];
        let first = self.map.blueprints.len();
        for (index, id) in (0..).zip(&self.mesh.entity_of_face) {
            if let Some(role) = id.and_then(|id| usize::from(id).checked_sub(first)) {
                faces[role].push(index);
            }
        }
        self.assignments.iter().zip(faces).map(|(assignment, faces)| self.blueprint(assignment, faces)).collect()
    }

    fn blueprint(&self, assignment: &Assignment, faces: Vec<u32>) -> Blueprint {
        let kind = assignment.role.role;
        // A forbidden object stays solid, and may be a whole landscape.
        let things = if kind.is_a_volume() { self.things_among(&faces) } else { Vec::new() };
        let is_a_surface = |corners: &Vec<Vec3>| {
            let Aabb { min, max } = Aabb::around(corners.iter().copied());
            kind == RoleKind::Water && self.frame.metres((max - min).dot(self.frame.up.vector())) < MAX_SURFACE_HEIGHT
        };
        let behavior = self.behavior(assignment, things.iter().any(is_a_surface));
        let deepened =
            |corners: Vec<Vec3>| if is_a_surface(&corners) { self.down_to_the_bottom(corners) } else { corners };
        Blueprint {
            name: assignment.name.clone(),
            class: <&str>::from(kind).into(),
            faces,
            spaces: things.into_iter().map(deepened).collect(),
            position: assignment.bounds.center(),
            drops: false,
            motion: kind.is_a_mover().then(|| self.motion(assignment)),
            behavior,
        }
    }

    /// The corners of each separate thing.
    fn things_among(&self, faces: &[u32]) -> Vec<Vec<Vec3>> {
        let triangles: Vec<Triangle> = faces.iter().map(|index| self.tree.triangles()[*index as usize]).collect();
        let corners = |thing: &Vec<usize>| thing.iter().flat_map(|index| triangles[*index].corners).collect();
        clusters(&triangles, self.frame.units(SAME_THING)).iter().map(corners).collect()
    }

    fn down_to_the_bottom(&self, surface: Vec<Vec3>) -> Vec<Vec3> {
        let up = self.frame.up.vector();
        let depth = (Aabb::around(surface.iter().copied()).max - self.bounds().min).dot(up) + self.frame.units(1.0);
        surface.iter().flat_map(|corner| [*corner, corner - up * depth]).collect()
    }

    fn behavior(
        &self,
        Assignment { name, role, bounds, destination, needs, .. }: &Assignment,
        is_a_surface: bool,
    ) -> Behavior {
        let frame = self.frame;
        let (feet, speed) = (foot_of(destination.unwrap_or(*bounds), frame.up.vector()), frame.units(role.speed()));
        let water = Liquid {
            speed_factor: 1.0,
            sinking_speed: 0.0,
            max_rim: frame.units(MAX_RIM),
            needs_open_top: is_a_surface,
            kind: LiquidKind::Water,
        };
        let (sensor, effect) = match role.role {
            RoleKind::Door => (Sensor::Near(frame.units(DOOR_REACH)), Effect::Move),
            RoleKind::Lift => (Sensor::StoodOn, Effect::Move),
            RoleKind::Platform => (Sensor::None, Effect::Move),
            RoleKind::Key => (Sensor::Touch, Effect::Take { key: Some(name.clone()) }),
            RoleKind::Ladder => (Sensor::None, Effect::Climb { speed, leap_away: speed, leap_up: speed }),
            RoleKind::Water => (Sensor::None, Effect::Swim(water)),
            RoleKind::Teleporter => (Sensor::Enter, Effect::Teleport { feet, facing: None, speed: 0.0 }),
            RoleKind::Launcher => (Sensor::Enter, Effect::Launch { feet, rise: frame.units(role.launch_rise()) }),
            RoleKind::Kill => (Sensor::Touch, Effect::Kill),
            RoleKind::Exit => (Sensor::Touch, Effect::Exit { next_map: None }),
            RoleKind::None | RoleKind::Start | RoleKind::Goal | RoleKind::Forbidden => (Sensor::None, Effect::Nothing),
        };
        let need = needs.clone().map(|tag| Need { tag, is_spent: false });
        Behavior { sensor, effect, need, tags: vec![name.clone()], ..Behavior::default() }
    }

    fn motion(&self, Assignment { role, bounds, destination, needs, .. }: &Assignment) -> Motion {
        let (frame, up, is_a_door) = (self.frame, self.frame.up.vector(), role.role == RoleKind::Door);
        let own_height = if is_a_door { (bounds.max - bounds.min).dot(up) } else { 0.0 };
        let travel = match destination {
            Some(destination) => foot_of(*destination, up) - foot_of(*bounds, up),
            None => up * role.rise.map_or(own_height, |metres| frame.units(metres)),
        };
        let (speed, wait) = (frame.units(role.speed()), f64::from(role.wait()));
        let mut motion = Motion::starting_at(Vec3::ZERO);
        if role.role == RoleKind::Platform {
            for end in [travel, Vec3::ZERO] {
                motion.pause(wait);
                motion.go_to(end, speed);
            }
            motion.course = Course::Circuit(Circuit { loop_from: Some(0.0), starts_running: true, toggles: false });
            motion.pivot = bounds.center();
            motion.axis = up;
            motion.spin = f64::from(role.turn.unwrap_or(0.0)).to_radians();
        } else {
            let wait = if is_a_door && needs.is_some() { f64::INFINITY } else { wait.max(MIN_WAIT_SECONDS) };
            let boarding = if is_a_door { 0.0 } else { BOARDING_SECONDS };
            motion.go_to(travel, speed);
            motion.course = Course::Shuttle(Shuttle {
                wait,
                hold: Some(wait),
                reverses: is_a_door,
                boarding,
                ..Shuttle::default()
            });
        }
        motion
    }
}
