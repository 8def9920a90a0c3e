//! What counts as ground.

use glam::DVec3;

use super::stride::Legs;
use crate::bsp::{Contact, Observer, Phase, Touch};

/// How far over its ground, in radii, a body that stood in the last tick may be. This covers the
/// rounding of its position.
pub const RESTING_GAP: f64 = 0.005;

/// The same, right after a cast or a push has put it there.
pub const LANDING_GAP: f64 = 3e-4;

/// How far up a contact's normal must point. With less, a body that falls along a wall would catch
/// on the edge of a floor that ends flush with it.
const MIN_UPWARD: f64 = 0.03;

/// How far beyond a steep contact a tread is looked for, in radii.
const BEVEL_DEPTHS: [f64; 2] = [0.15, 0.6];

/// How far over a contact, in radii, the way must be clear for it to be the top of something.
const CLEAR_ABOVE: f64 = 0.01;

/// A body is wedged if a slide down by the first of these, in radii, moves it less than the second.
const WEDGE_TRIAL: (f64, f64) = (0.1, 0.005);

#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub contact: Contact,
    /// A point of the surface that is stood on, and its upward normal.
    point: DVec3,
    surface: DVec3,
}

impl Ground {
    /// How high this is over `below`. A slope that leads up to a kerb is no part of the kerb.
    pub fn rise_over(&self, below: &Self, up: DVec3) -> f64 {
        let way = self.point - below.point;
        way.dot(up).min(way.dot(below.surface) / below.surface.dot(up))
    }

    /// Whether this is a ramp that starts from `below`, give or take `ledge`.
    pub fn is_ramp_from(&self, below: &Self, up: DVec3, ledge: f64) -> bool {
        let is_on_its_face = self.contact.normal.as_dvec3().dot(self.surface) > 0.9999;
        is_on_its_face && (self.point - below.point).dot(self.surface) / self.surface.dot(up) <= ledge
    }
}

impl<O: Observer> Legs<'_, O> {
    /// What holds up a body at `position`: of its contacts within `gap` radii, the most upward that can.
    pub(super) fn ground(&mut self, position: DVec3, gap: f64) -> Option<Ground> {
        let (up, walkable, radius) = (self.up, self.size.walkable_cosine(), self.slide.radius);
        let (mut best, mut steep): (Option<Ground>, Option<Ground>) = (None, None);
        // A stair's edge belongs to both its riser and its tread, so every contact is looked at.
        for Touch { contact, point, face, .. } in
            self.slide.pusher.touches(self.slide.tree, position, gap * radius, self.slide.observer)
        {
            let upward = |contact: Contact| contact.normal.as_dvec3().dot(up);
            let slot = if face.dot(up).abs() >= walkable { &mut best } else { &mut steep };
            if upward(contact) > slot.map_or(MIN_UPWARD, |ground| upward(ground.contact)) {
                *slot = Some(Ground { contact, point, surface: face * face.dot(up).signum() });
            }
        }
        let hangs_off_it = |ground: &Ground| ground.contact.normal.as_dvec3().dot(up) < walkable;
        (best.filter(|ground| !hangs_off_it(ground) || !self.is_buried(ground))).or_else(|| {
            self.tread_beyond(steep?).or_else(|| self.ridge(steep?)).or_else(|| self.wedged(position, steep?))
        })
    }

    /// The level unit vector from the body towards a contact.
    fn inwards(&self, ground: &Ground) -> Option<DVec3> {
        (-ground.contact.normal.as_dvec3()).reject_from_normalized(self.up).try_normalize()
    }

    /// Whether a steep face rises right behind a contact, as where a floor ends flush with a bank.
    fn is_buried(&self, ground: &Ground) -> bool {
        let (radius, inwards) = (self.slide.radius, self.inwards(ground).unwrap_or_default());
        let over = ground.point + self.up * CLEAR_ABOVE * radius;
        let behind = self.slide.tree.intersect(over.as_vec3(), (over + inwards * BEVEL_DEPTHS[0] * radius).as_vec3());
        behind.is_some_and(|hit| hit.normal.as_dvec3().dot(self.up) < self.size.walkable_cosine())
    }

    /// The top of a rail or of a thin trim has no face to stand on, and is still stepped over.
    fn ridge(&self, steep: Ground) -> Option<Ground> {
        let corners = self.slide.tree.triangles()[steep.contact.triangle].precise_corners();
        let rise = corners.iter().map(|corner| (*corner - steep.point).dot(self.up)).fold(0.0, f64::max);
        let (normal, inwards) = (steep.contact.normal.as_dvec3(), self.inwards(&steep).unwrap_or_default());
        let run = rise * normal.dot(self.up) / (-normal.dot(inwards)).max(MIN_UPWARD);
        let top = Ground { point: steep.point + self.up * rise + inwards * run, surface: self.up, ..steep };
        let is_near = rise.max(run) <= BEVEL_DEPTHS[0] * self.slide.radius;
        (is_near && !self.is_buried(&top)).then_some(top)
    }

    /// A step with a bevel or a round nose is touched on a steep face, but has a tread just behind that.
    fn tread_beyond(&self, steep: Ground) -> Option<Ground> {
        let (up, tree) = (self.up, self.slide.tree);
        let inwards = self.inwards(&steep)?;
        BEVEL_DEPTHS.into_iter().find_map(|depth| {
            let below = steep.point + inwards * depth * self.slide.radius;
            let lift = up * f64::from(self.size.step_height);
            let hit = tree.intersect((below + lift).as_vec3(), below.as_vec3())?;
            // A floor that runs on behind a leaning wall is no tread.
            if tree.intersect((steep.point + lift).as_vec3(), (below + lift).as_vec3()).is_some() {
                return None;
            }
            let (point, surface) = (hit.point.as_dvec3(), hit.normal.as_dvec3());
            (surface.dot(up) >= self.size.walkable_cosine()).then_some(Ground { point, surface, ..steep })
        })
    }

    /// In a steep V nothing is walkable, and yet the body cannot fall.
    fn wedged(&mut self, position: DVec3, steep: Ground) -> Option<Ground> {
        let (trial, most) = WEDGE_TRIAL;
        let contacts = self.slide.contacts.len();
        let slid = self.glide(Phase::Trial, position, -self.up * trial * self.slide.radius, None);
        self.slide.contacts.truncate(contacts);
        (slid.distance(position) < most * self.slide.radius).then_some(Ground { surface: self.up, ..steep })
    }
}
