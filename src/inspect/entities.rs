//! Draws what cannot be seen of a level's entities: volumes, items and monsters, and where each leads or what it fires.

use std::collections::BTreeSet;

use glam::Vec3;

use super::draw::{Color, DrawList};
use super::entity_words::{fired_by, fires, title};
use super::palette;
use crate::entity::{Effect, Entity, EntityId, Hull, LevelState, Mover, corners_of};
use crate::geom::Aabb;
use crate::level::{Level, foot_of};
use crate::sim::effects::launch_velocity;

/// Only so many entities are drawn, the nearest first, and fewer are labelled.
const MAX_DRAWN: usize = 40;
const MAX_LABELLED: usize = 6;
const MAX_LINKS: usize = 24;

/// A hull with more triangles is drawn as its box.
const MAX_HULL_TRIANGLES: usize = 200;

/// A liquid of more cells is known by its surface.
const MAX_HULLS: usize = 8;

const ARC_SEGMENTS: u32 = 24;

/// In metres. A longer arrow is a line that ends in one of this length.
const MAX_ARROW: f32 = 1.0;

/// Half the height of an item's marker, in metres. A key's and a monster's are twice that.
const MARKER_SIZE: f32 = 0.22;

/// Those that `is_wanted`, by their distance from `eye`.
fn nearest(level: &Level, state: &LevelState, eye: Vec3, is_wanted: impl Fn(&Entity) -> bool) -> Vec<EntityId> {
    let wanted = level.entities.with_ids().filter(|(id, entity)| is_wanted(entity) && entity.is_on(*id, state));
    let mut ids: Vec<EntityId> = wanted.map(|(id, _)| id).collect();
    ids.sort_by_cached_key(|id| level.entities[*id as usize].center(*id, state).distance_squared(eye).to_bits());
    ids.truncate(MAX_DRAWN);
    ids
}

/// A game's items and monsters have no faces in its map.
pub fn is_a_marker(entity: &Entity) -> bool {
    !entity.has_faces && matches!(entity.behavior.effect, Effect::Take { .. } | Effect::Die { .. })
}

/// The movers and volumes near `eye`, for the collision view.
pub fn draw_entities(level: &Level, state: &LevelState, eye: Vec3, list: &mut DrawList) {
    let is_wanted = |entity: &Entity| {
        entity.mover.is_some() || ((1..=MAX_HULLS).contains(&entity.hulls.len()) && !is_a_marker(entity))
    };
    for (rank, id) in nearest(level, state, eye, is_wanted).into_iter().enumerate() {
        draw_entity(level, state, id, rank < MAX_LABELLED, list);
    }
}

/// The items and monsters that `eye` sees, each as a gem. A dead monster's is grey.
pub fn draw_markers(level: &Level, state: &LevelState, eye: Vec3, list: &mut DrawList) {
    let up = level.frame.up.vector();
    for id in nearest(level, state, eye, is_a_marker) {
        let entity = &level.entities[id as usize];
        let (color, size) = match entity.behavior.effect {
            Effect::Take { key: None } => (palette::ITEM, 1.0),
            Effect::Take { key: Some(_) } => (palette::TRAVEL, 2.0),
            _ if state.record(id).is_some() => (palette::UNREACHED, 2.0),
            _ => (palette::FORBIDDEN, 2.0),
        };
        let (center, size) = (entity.center(id, state), level.frame.units(size * MARKER_SIZE));
        if level.is_in_sight(state, eye, center) && eye.distance(center) > 3.0 * size {
            let (x, y) = up.any_orthonormal_pair();
            let waist = [x, y, -x, -y, x].map(|side| center + side * 0.6 * size);
            for (&[from, to], tip) in waist.array_windows().flat_map(|edge| [(edge, up), (edge, -up)]) {
                list.polygon(&[from, to, center + tip * size], color, 0.3);
            }
        }
    }
}

pub fn draw_entity(level: &Level, state: &LevelState, id: EntityId, is_labelled: bool, list: &mut DrawList) {
    let (entity, up) = (&level.entities[id as usize], level.frame.up.vector());
    let color = match entity.behavior.effect {
        _ if entity.mover.is_some() => palette::TRAVEL,
        Effect::Kill | Effect::Hurt => palette::FORBIDDEN,
        _ => palette::VOLUME,
    };
    match &entity.mover {
        Some(mover) => draw_travel(level, mover, entity.rest_bounds, list),
        None if is_a_marker(entity) => {}
        None => entity.hulls.iter().take(MAX_HULLS).for_each(|hull| draw_hull(hull, color, list)),
    }
    let middle = entity.center(id, state);
    match entity.behavior.effect {
        Effect::Teleport { feet, .. } => list.line(middle, feet, palette::TRAVEL, 2.5),
        Effect::Launch { feet, rise } => draw_throw(foot_of(entity.rest_bounds, up), feet, up, rise, list),
        Effect::Push { velocity, .. } | Effect::Blow { velocity } => {
            list.arrow(middle, middle + velocity / 4.0, palette::TRAVEL)
        }
        _ => {}
    }
    if let Effect::Teleport { feet, .. } | Effect::Launch { feet, .. } = entity.behavior.effect {
        list.circle(feet, up, level.frame.units(0.5), palette::TRAVEL);
    }
    if is_labelled {
        list.label(middle, title(entity), color);
    }
}

/// Arrows from all that leads to an entity's firing, and to all that it fires in turn.
pub fn draw_links(level: &Level, state: &LevelState, id: EntityId, list: &mut DrawList) {
    let center = |id: EntityId| level.entities[id as usize].center(id, state);
    for (is_upstream, color) in [(true, palette::FIRED_BY), (false, palette::FIRES)] {
        let (mut seen, mut pending) = (BTreeSet::from([id]), vec![id]);
        while let Some(own) = pending.pop() {
            let others = if is_upstream { fired_by(level, own) } else { fires(level, own) };
            for other in others.into_iter().take(MAX_LINKS + 1 - seen.len()) {
                let [from, to] = if is_upstream { [other, own] } else { [own, other] };
                draw_long_arrow(level, [center(from), center(to)], color, list);
                if seen.insert(other) {
                    pending.push(other);
                    if seen.len() <= MAX_LABELLED {
                        list.label(center(other), title(&level.entities[other as usize]), color);
                    }
                }
            }
        }
    }
}

/// Its head does not grow with its length.
fn draw_long_arrow(level: &Level, [from, to]: [Vec3; 2], color: Color, list: &mut DrawList) {
    let neck = to.move_towards(from, level.frame.units(MAX_ARROW));
    list.line(from, neck, color, 2.0);
    list.arrow(neck, to, color);
}

fn draw_travel(level: &Level, Mover { motion, .. }: &Mover, Aabb { min, max }: Aabb, list: &mut DrawList) {
    let (middle, first) = (min.midpoint(max), motion.stops()[0].shift);
    if motion.travel() != Vec3::ZERO {
        draw_box(
            Aabb { min: min + first + motion.travel(), max: max + first + motion.travel() },
            palette::TRAVEL,
            list,
        );
    }
    for [from, to] in motion.stops().array_windows().filter(|[from, to]| from.shift != to.shift) {
        draw_long_arrow(level, [middle + from.shift, middle + to.shift], palette::TRAVEL, list);
    }
    if motion.turns() {
        let top = motion.pivot + motion.axis * (max - motion.pivot).dot(motion.axis.abs());
        list.circle(top, motion.axis, (max - min).max_element() / 3.0, palette::TRAVEL);
    }
}

fn draw_box(bounds: Aabb, color: Color, list: &mut DrawList) {
    let corners = corners_of(bounds);
    for (bits, axis) in
        (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))).filter(|(bits, axis)| bits & axis == 0)
    {
        list.line(corners[bits], corners[bits | axis], color, 1.5);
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
