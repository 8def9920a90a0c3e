//! What the pointer picks, and the hits that the user has pinned.

use glam::Vec3;

use crate::Hit;
use crate::entity::{Entity, EntityId, LevelState};
use crate::geom::Aabb;
use crate::inspect::draw::DrawList;
use crate::inspect::entities::{draw_entity, draw_links, is_a_marker};
use crate::inspect::palette;
use crate::inspect::pick::{Measurement, Pick};
use crate::inspect::snap::snapped;
use crate::level::{Frame, Level};
use crate::render::Camera;
use crate::viewer::document::Document;
use crate::viewer::tab_command::Pointer;

/// Pinning one more drops the oldest.
const MAX_PINS: usize = 2;

/// A pick that stays the same for this many seconds was meant, and not just crossed.
const REST_SECONDS: f32 = 0.35;

/// After a reload, a pin moves by at most this many metres to be on a surface again.
const MAX_PIN_SHIFT: f32 = 2.0;

#[derive(Default)]
pub struct Picks {
    /// Under the crosshair or the cursor. While the cursor is over a panel, the last pick that was at rest.
    pub current: Option<Pick>,
    /// The newest last.
    pub pins: Vec<Pick>,
    last_at_rest: Option<Pick>,
    seconds_unchanged: f32,
    shows_collision: bool,
    /// Where the movers are.
    pub level_state: LevelState,
}

impl Picks {
    pub fn aim(&mut self, document: &Document, shows_collision: bool, camera: &Camera, pointer: Pointer) {
        self.shows_collision = shows_collision;
        let pick = match (pointer, self.last_at_rest.or(self.current)) {
            (Pointer::OverPanel(_), Some(kept)) => kept,
            _ => self.cast(document, camera.eye, camera.direction_through(pointer.position())),
        };
        // What it hits may move, and the pointer is still at rest.
        let is_same_ray = |old: Pick| (old.from, old.direction) == (pick.from, pick.direction);
        if !self.current.replace(pick).is_some_and(is_same_ray) {
            self.seconds_unchanged = 0.0;
        }
    }

    fn cast(&self, Document { level, scenery, hidden, .. }: &Document, from: Vec3, direction: Vec3) -> Pick {
        level.query(&self.level_state, Aabb { min: Vec3::MIN, max: Vec3::MAX }, |world| match self.shows_collision {
            true => Pick::cast_in(world, level, from, direction),
            false => Pick::cast_visible(level, (world, &self.level_state), scenery.as_ref(), hidden, from, direction),
        })
    }

    /// The entity that is picked. Volumes count only in the collision view, where they are drawn.
    pub fn entity(&self, level: &Level) -> Option<EntityId> {
        let pick = self.current.filter(|_| !level.entities.is_empty())?;
        let end = pick.hit.map_or(level.far_along(pick.from, pick.direction), |hit| hit.point);
        let is_drawn = |entity: &Entity| {
            let is_a_volume = entity.mover.is_none() && !entity.hulls.iter().any(|hull| hull.contains(pick.from));
            is_a_volume && (self.shows_collision || is_a_marker(entity) || entity.behavior.aim_reach.is_some())
        };
        let in_front = level.entity_in_sight(&self.level_state, [pick.from, end], is_drawn).map(|(id, _)| id);
        in_front.or_else(|| level.mesh.entity_of(pick.seen_triangle()?))
    }

    pub fn advance(&mut self, seconds: f32) {
        self.seconds_unchanged += seconds;
        if self.seconds_unchanged >= REST_SECONDS {
            self.last_at_rest = self.current;
        }
    }

    /// Whether time must still pass before the pick counts as at rest.
    pub fn is_settling(&self) -> bool {
        self.current != self.last_at_rest
    }

    /// A click on nothing clears the pins.
    pub fn pin(&mut self, level: &Level) {
        let pin = self.current.map(|pick| snapped(level, pick)).filter(|pin| pin.hit.is_some());
        let Some(pin) = pin else { return self.pins.clear() };
        if self.pins.len() == MAX_PINS {
            self.pins.remove(0);
        }
        self.pins.push(pin);
    }

    /// For the same mesh with another tree.
    pub fn cast_again(&mut self, document: &Document) {
        let cast = |pick: Pick| self.cast(document, pick.from, pick.direction);
        let pins =
            self.pins.iter().map(|pin| snapped(&document.level, cast(*pin))).filter(|pin| pin.hit.is_some()).collect();
        (self.current, self.last_at_rest, self.pins) = (self.current.map(cast), self.last_at_rest.map(cast), pins);
    }

    /// Keeps each pin where it was or, if its surface has gone, on the nearest one.
    pub fn follow_reload(&mut self, old: &Frame, level: &Level) {
        let carry = |point: Vec3| level.frame.local(old.in_file(point));
        let follow = |pin: &Pick| {
            let (hit, again) = (pin.hit?, snapped(level, Pick::cast(level, carry(pin.from), pin.direction)));
            let point = carry(hit.point);
            if again.hit.is_some_and(|again| again.point.distance(point) < level.frame.units(1e-3)) {
                return Some(again);
            }
            let nearest = level.tree.closest_point(point, level.frame.units(MAX_PIN_SHIFT))?;
            let normal = level.tree.triangles()[nearest.triangle].normal();
            let normal = if normal.dot(pin.direction) > 0.0 { -normal } else { normal };
            Some(Pick { hit: Some(Hit { point: nearest.point, normal, triangle: nearest.triangle, ..hit }), ..again })
        };
        *self = Self { pins: self.pins.iter().filter_map(follow).collect(), ..Self::default() };
    }

    pub fn draw(&self, level: &Level, camera: &Camera, shapes: &mut DrawList) {
        if let Some(pick) = &self.current {
            pick.draw(level, camera.eye, palette::PICKED, shapes);
        }
        // A role's travel is drawn while it is edited, and it fires nothing.
        if let Some(id) = self.entity(level).filter(|id| (*id as usize) < level.map.blueprints.len()) {
            draw_entity(level, &self.level_state, id, false, shapes);
            draw_links(level, &self.level_state, id, shapes);
        }
        for pin in &self.pins {
            pin.draw(level, camera.eye, palette::PINNED, shapes);
        }
        if let Some(measurement) = Measurement::between(&self.pins, level) {
            measurement.draw(shapes);
        }
    }
}
