//! Shows what cannot be seen of a level's entities: the volumes, and where movers, teleporters and launchers lead.

use glam::{BVec3, Vec3};

use super::draw::{Color, DrawList};
use super::palette;
use crate::entity::{Effect, Entity, EntityId, EntityKind, Hull, LevelState};
use crate::geom::Aabb;
use crate::level::Level;
use crate::names::Named;
use crate::sim::triggers::launch_velocity;
use crate::text::printable;

/// Only so many entities are drawn, the nearest first, and fewer are labelled.
const MAX_DRAWN: usize = 60;
const MAX_LABELLED: usize = 6;

/// A hull with more triangles is drawn as its box.
const MAX_HULL_TRIANGLES: usize = 200;

const ARC_SEGMENTS: u32 = 24;

/// The entities near `eye`, for the collision view.
pub fn draw_entities(level: &Level, state: &LevelState, eye: Vec3, list: &mut DrawList) {
    let distance = |id: &EntityId| level.entities[*id as usize].bounds.squared_gap_to(eye.into(), eye.into()).to_bits();
    let is_there = |id: &EntityId| level.entities[*id as usize].mover().is_some() || state.fired_at(*id).is_none();
    let mut ids: Vec<EntityId> = (0..level.entities.len() as EntityId).filter(is_there).collect();
    ids.sort_by_cached_key(distance);
    for (rank, id) in ids.into_iter().take(MAX_DRAWN).enumerate() {
        draw_entity(level, id, rank < MAX_LABELLED, list);
    }
}

pub fn draw_entity(level: &Level, id: EntityId, is_labelled: bool, list: &mut DrawList) {
    let (Entity { name, kind, .. }, assignment) = (&level.entities[id as usize], &level.assignments[id as usize]);
    let (middle, up) = (assignment.bounds.center(), level.frame.up.vector());
    let color = match kind {
        EntityKind::Mover(mover) => {
            let Aabb { min, max } = mover.rest_bounds;
            draw_box(Aabb { min: min + mover.travel, max: max + mover.travel }, palette::TRAVEL, list);
            list.arrow(middle, middle + mover.travel, palette::TRAVEL);
            if mover.spin.1 != 0.0 {
                list.circle(middle + up * (max - min).dot(up), up, (max - min).max_element() / 3.0, palette::TRAVEL);
            }
            palette::TRAVEL
        }
        EntityKind::Volume(volume) if volume.hulls.is_empty() => return,
        EntityKind::Volume(volume) => {
            let color = if volume.effect == Effect::Kill { palette::FORBIDDEN } else { palette::VOLUME };
            volume.hulls.iter().for_each(|hull| draw_hull(hull, color, list));
            match volume.effect {
                Effect::Teleport { feet } => list.line(middle, feet, palette::TRAVEL, 2.5),
                Effect::Launch { feet, rise } => {
                    draw_throw(crate::level::foot_of(assignment.bounds, up), feet, up, rise, list)
                }
                _ => {}
            }
            if let Effect::Teleport { feet } | Effect::Launch { feet, .. } = volume.effect {
                list.circle(feet, up, level.frame.units(0.5), palette::TRAVEL);
            }
            color
        }
    };
    if is_labelled {
        list.label(middle, format!("{}: {}", printable(name), assignment.role.role.name()), color);
    }
}

fn draw_box(Aabb { min, max }: Aabb, color: Color, list: &mut DrawList) {
    let corner = |bits: u32| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min);
    for (bits, axis) in
        (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))).filter(|(bits, axis)| bits & axis == 0)
    {
        list.line(corner(bits), corner(bits | axis), color, 1.5);
    }
}

fn draw_hull(hull: &Hull, color: Color, list: &mut DrawList) {
    let faces = hull.surface.triangles();
    if faces.len() > MAX_HULL_TRIANGLES {
        return draw_box(hull.bounds, color, list);
    }
    for face in faces {
        let [a, b, c] = face.corners;
        list.fill(&face.corners, color.faded(0.12));
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let neighbour = faces
                .iter()
                .find(|other| *other != face && other.corners.contains(&from) && other.corners.contains(&to));
            if neighbour.is_none_or(|other| other.normal().dot(face.normal()) < 0.999) {
                list.line(from, to, color, 1.5);
            }
        }
    }
}

/// The arc has the same shape under any gravity.
fn draw_throw(from: Vec3, to: Vec3, up: Vec3, rise: f32, list: &mut DrawList) {
    let velocity = launch_velocity(to - from, up, rise, 1.0);
    let seconds = velocity.dot(up) + (velocity.dot(up).powi(2) - 2.0 * (to - from).dot(up)).max(0.0).sqrt();
    let point = |segment: u32| {
        let time = seconds * segment as f32 / ARC_SEGMENTS as f32;
        from + velocity * time - up * time * time / 2.0
    };
    (0..ARC_SEGMENTS).for_each(|segment| list.line(point(segment), point(segment + 1), palette::TRAVEL, 2.5));
}
