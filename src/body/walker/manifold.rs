//! The distinct places where a body touches the level, and the way that it would slide off them.

use glam::DVec3;

use crate::WorldView;
use crate::geom::{Feature, HalfSpace, nearest_inside};
use crate::solver::{IGNORED_OVERLAP, PreciseContact};

/// Rounding in a contact's normal. Without this, two upright walls could hold a body up between them.
const NORMAL_ERROR: f64 = 1e-6;

/// The buffers are reused from one position to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Manifold {
    /// The most upward contact is first.
    contacts: Vec<PreciseContact>,
    half_spaces: Vec<HalfSpace>,
}

impl Manifold {
    /// Keeps one contact for each surface. A seam beside the true contact is within the gap too, but its
    /// normal is tilted, and on a slope that is a little too steep the seam would pass for ground.
    pub fn collect(&mut self, contacts: impl Iterator<Item = PreciseContact>, up: DVec3, radius: f64) {
        let hides = |front: &PreciseContact, back: &PreciseContact| {
            (back.nearest.point - front.nearest.point).dot(front.nearest.normal) <= IGNORED_OVERLAP * radius
        };
        // Of two triangles that share the touched edge, the more level one is kept: a tread, and not its riser.
        let rank = |contact: &PreciseContact| (contact.nearest.distance as f32, -contact.face_normal.dot(up).abs());
        self.contacts.clear();
        for new in contacts {
            let is_hidden_by = |old: &PreciseContact| hides(old, &new) && !(hides(&new, old) && rank(&new) < rank(old));
            if !self.contacts.iter().any(is_hidden_by) {
                self.contacts.retain(|old| !hides(&new, old));
                let upward = new.nearest.normal.dot(up);
                let place = self.contacts.partition_point(|old| old.nearest.normal.dot(up) >= upward);
                self.contacts.insert(place, new);
            }
        }
    }

    /// The most upward contact is first.
    pub fn contacts(&self) -> &[PreciseContact] {
        &self.contacts
    }

    /// How far the body can slide along `direction` while every contact stays on the face that it is on.
    /// Zero if one is on an edge or a corner.
    pub fn distance_along_faces(&self, world: &WorldView, direction: DVec3) -> f64 {
        let distance = |contact: &PreciseContact| match contact.nearest.feature {
            Feature::Face => world.triangle(contact.id).distance_to_rim(contact.nearest.point, direction),
            Feature::Edge | Feature::Corner => 0.0,
        };
        self.contacts.iter().map(distance).reduce(f64::min).unwrap_or(0.0)
    }

    /// What the contacts leave of a unit move straight down: the fall line of one contact, the crease
    /// of two, or nothing in a pit. Its length is the sine of its slope.
    pub fn fall_line(&mut self, up: DVec3) -> DVec3 {
        self.half_spaces.clear();
        let through_the_body = |contact: &PreciseContact| HalfSpace { normal: contact.nearest.normal, offset: 0.0 };
        self.half_spaces.extend(self.contacts.iter().map(through_the_body));
        nearest_inside(&self.half_spaces, -up, NORMAL_ERROR).unwrap_or_default()
    }
}
