//! From the session to what a frame shows.

use glam::{UVec2, Vec2};

use super::Session;
use crate::inspect::body::{draw_body, draw_contacts};
use crate::inspect::draw::{DrawList, Tint};
use crate::inspect::palette;
use crate::inspect::pick::Pick;
use crate::sim::Mode;
use crate::viewer::camera::Camera;
use crate::viewer::render::{Look, Scene};

/// The room that the eye keeps around it, in body radii. Under 1, so that it seldom has to move.
const EYE_CLEARANCE: f32 = 0.5;

/// How far behind and above the body the third-person camera is, in body radii.
const BOOM: Vec2 = Vec2::new(7.0, 1.8);

impl Session {
    /// The eye is pushed out of the level here, in every frame. The body never feels that.
    pub fn camera(&self, viewport: UVec2) -> Camera {
        let (level, player, setup) = (&self.level, &self.player, self.player.sim.state.setup);
        let mut camera = Camera {
            frame: level.frame,
            eye: player.shown_position(level),
            clearance: EYE_CLEARANCE * setup.radius,
            yaw: player.yaw,
            pitch: player.pitch,
            field_of_view: self.settings.field_of_view,
            viewport,
        };
        let collides = setup.mode != Mode::Noclip;
        if self.shown.third_person {
            let [forward, _, above] = camera.axes();
            let boom = (above * BOOM.y - forward * BOOM.x) * setup.radius;
            let hit = level.tree.intersect(camera.eye, camera.eye + boom).filter(|_| collides);
            camera.eye += boom * hit.map_or(1.0, |hit| (hit.t - camera.clearance / boom.length()).max(0.0));
        }
        if collides {
            camera.keep_clear_of(&level.tree);
        }
        camera
    }

    /// Picks through a point of the view, given in fractions from its top left corner.
    pub fn aim(&mut self, camera: &Camera, point: Vec2) {
        self.pick = Some(Pick::cast(&self.level, camera.eye, camera.direction_through(point)));
    }

    /// Works out every triangle's tint again. Call it when they change, and not in each frame.
    pub(super) fn repaint(&mut self) {
        let is_hidden = self.level.named_by(&self.hidden);
        self.tints = self
            .level
            .mesh
            .faces
            .iter()
            .map(|face| if is_hidden(face) { Tint::HIDDEN } else { Tint::default() })
            .collect();
    }

    pub fn scene(&self, camera: Camera) -> Scene<'_> {
        let (level, sim, mut shapes) = (&self.level, &self.player.sim, DrawList::default());
        if self.shown.panels {
            let pins = self.pins.iter().map(|pin| (pin, palette::PINNED));
            for (pick, color) in self.pick.iter().map(|pick| (pick, palette::PICKED)).chain(pins) {
                pick.draw(level, camera.eye, color, &mut shapes);
            }
        }
        if self.shown.third_person {
            draw_body(level, &sim.state.setup, self.player.shown_position(level), &mut shapes);
            draw_contacts(level, &self.player.contacts, sim.state.setup.radius, &mut shapes);
        }
        let look = Look {
            shadows: self.settings.shadows,
            anti_aliasing: self.settings.anti_aliasing,
            wireframe: self.shown.wireframe,
        };
        Scene { level, camera, look, tints: &self.tints, shapes }
    }
}
