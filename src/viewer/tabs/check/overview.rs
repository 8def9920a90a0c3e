//! The view from above: where it looks, and which storey it shows.

use std::f32::consts::FRAC_PI_2;

use glam::{UVec2, Vec3, Vec3Swizzles};

use crate::check::GroundMap;
use crate::geom::Aabb;
use crate::inspect::cutaway::{Cutaway, STOREY_HEIGHT, SpotCut};
use crate::level::{Frame, Level};
use crate::render::Camera;
use crate::viewer::keys::Steering;
use crate::viewer::orbit::{FIELD_OF_VIEW, Orbit};
use crate::viewer::tab_command::MouseEvent;

/// Steep enough to see into rooms, and flat enough to see their walls.
const PITCH: f32 = -1.1;

/// The distances in metres from which the start and a single spot are shown.
const START_DISTANCE: f32 = 30.0;
const SPOT_DISTANCE: f32 = 15.0;

/// A glide makes up this many times the rest of its way in a second.
const GLIDE_RATE: f32 = 7.0;

/// The keys pan by this many of the camera's distances in a second.
const PAN_RATE: f32 = 0.7;

pub struct Overview {
    pub focus: Vec3,
    /// The height of the current storey's floor.
    pub storey: f32,
    /// Whether all that is over the storey is cut away. If not, only roofs are.
    pub is_cut: bool,
    orbit: Orbit,
    /// The focus and the distance that the camera is on its way to.
    glide: Option<(Vec3, f32)>,
    /// Until the user moves the camera, it keeps all the reached ground in view.
    follows_ground: bool,
}

impl Overview {
    /// It starts on `ground`, or else on `feet`.
    pub fn new(frame: &Frame, feet: Vec3, ground: Option<&GroundMap>) -> Self {
        let (focus, distance) = ground.map_or((feet, frame.units(START_DISTANCE)), |ground| framing(frame, ground));
        let orbit = Orbit { yaw: 0.0, pitch: PITCH, distance };
        Self { focus, storey: feet.dot(frame.up.vector()), is_cut: false, orbit, glide: None, follows_ground: true }
    }

    pub fn camera(&self, frame: Frame, viewport: UVec2) -> Camera {
        self.orbit.centered_camera(self.focus, frame, viewport)
    }

    pub fn cutaway(&self, frame: &Frame) -> Cutaway {
        if self.is_cut { Cutaway::Above(self.storey + frame.units(STOREY_HEIGHT)) } else { Cutaway::Roofs }
    }

    pub fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    pub fn show_all(&mut self) {
        self.follows_ground = true;
        self.is_cut = false;
    }

    /// Keeps the view where it is when a reload moves the level's origin.
    pub fn shift(&mut self, by: Vec3, frame: &Frame) {
        self.focus += by;
        self.storey += by.dot(frame.up.vector());
        self.glide = None;
    }

    pub fn look_straight_down(&mut self) {
        self.orbit.yaw = 0.0;
        self.orbit.pitch = -FRAC_PI_2;
    }

    /// Glides to `spot`, which is come to from `approach`, and cuts away whatever covers it. `extent` has points all over it.
    pub fn show_spot(
        &mut self,
        level: &Level,
        ground: Option<&GroundMap>,
        [spot, approach]: [Vec3; 2],
        extent: &[Vec3],
    ) {
        let frame = &level.frame;
        let cut = SpotCut::of(level, spot, approach, extent);
        self.storey = cut.height - frame.units(STOREY_HEIGHT);
        self.is_cut = cut.is_covered;
        let bounds = Aabb::around(extent.iter().copied().chain([spot]));
        let spot = if extent.is_empty() {
            spot
        } else {
            spot + (bounds.center() - spot).reject_from_normalized(frame.up.vector())
        };
        let distance = distance_to_show(bounds.max.distance(bounds.min)).max(frame.units(SPOT_DISTANCE));
        // From straight above, the camera also sees into a narrow gap.
        let direction = frame.direction(self.orbit.yaw, self.orbit.pitch);
        let eye = spot - direction * distance;
        let first_seen = self.cutaway(frame).raycast(level, ground, eye, direction);
        if first_seen.is_some_and(|hit| hit.point.distance(eye) < distance - frame.units(1.0)) {
            self.orbit.pitch = -FRAC_PI_2;
        }
        self.follows_ground = false;
        self.glide = Some((spot, distance));
    }

    /// The wheel zooms in on `pointed`.
    pub fn follow_mouse(&mut self, event: MouseEvent, frame: &Frame, pointed: Option<Vec3>) {
        let before = self.orbit.distance;
        self.orbit.follow_mouse(event, frame);
        if self.orbit.distance != before {
            self.focus = pointed.unwrap_or(self.focus).lerp(self.focus, self.orbit.distance / before);
            self.hand_over_to_user();
        }
    }

    pub fn advance(&mut self, steering: Steering, seconds: f32, frame: &Frame, ground: Option<&GroundMap>) {
        let keys = steering.direction;
        if keys != Vec3::ZERO {
            let [ahead, right] = [0.0, FRAC_PI_2].map(|turn| frame.direction(self.orbit.yaw - turn, 0.0));
            let speed = PAN_RATE * self.orbit.distance * if steering.is_fast { 3.0 } else { 1.0 };
            self.focus += (right * keys.x + frame.up.vector() * keys.y + ahead * keys.z) * speed * seconds.min(0.2);
            self.hand_over_to_user();
        }
        if let Some(ground) = ground.filter(|_| self.follows_ground) {
            self.glide = Some(framing(frame, ground));
        }
        if let Some((focus, distance)) = self.glide {
            let left = (self.focus.distance(focus) + (self.orbit.distance - distance).abs()) / distance;
            let part = if left < 0.002 { 1.0 } else { 1.0 - (-GLIDE_RATE * seconds).exp() };
            self.focus = self.focus.lerp(focus, part);
            self.orbit.distance += (distance - self.orbit.distance) * part;
            self.glide.take_if(|_| part == 1.0);
        }
    }

    fn hand_over_to_user(&mut self) {
        self.follows_ground = false;
        self.glide = None;
    }
}

/// The middle of the reached ground, and the width of a square around it.
pub fn square_around(frame: &Frame, ground: &GroundMap) -> (Vec3, f32) {
    let middle = (ground.origin.as_vec2() + ground.size.as_vec2() / 2.0) * ground.cell;
    let world = middle.extend(f32::midpoint(ground.heights[0], ground.heights[1])).xzy();
    (frame.world().inverse() * world, frame.units(ground.size.max_element() as f32 * ground.cell))
}

/// The focus and the distance from which all the reached ground is in view, between the panels.
fn framing(frame: &Frame, ground: &GroundMap) -> (Vec3, f32) {
    let (middle, width) = square_around(frame, ground);
    let depth = frame.units(ground.heights[1] - ground.heights[0]);
    let distance = distance_to_show(width) + depth / 2.0;
    (middle, distance.max(frame.units(SPOT_DISTANCE)))
}

fn distance_to_show(width: f32) -> f32 {
    0.6 * width / (FIELD_OF_VIEW.to_radians() / 2.0).tan()
}
