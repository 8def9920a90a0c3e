//! From the session to what a frame shows.

use glam::{UVec2, Vec2};

use super::{Session, StudyOptions, View};
use crate::inspect::body::{draw_body, draw_contacts};
use crate::inspect::coloring::Coloring;
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::inspect::pick::{Pick, Span};
use crate::sim::Mode;
use crate::viewer::camera::Camera;
use crate::viewer::lessons::Tool;
use crate::viewer::render::{Look, Scene};

/// The room that the eye keeps around it, in body radii. Under 1, so that it seldom has to move.
const EYE_CLEARANCE: f32 = 0.5;

/// The same for a walker, in heights. Its eye is close under the top of its head.
const HEAD_CLEARANCE: f32 = 0.05;

/// How far behind and above a walker's eye the third-person camera is, in heights.
const WALKER_BOOM: Vec2 = Vec2::new(2.4, 0.2);

/// How far behind and above the body the third-person camera is, in body radii.
const BOOM: Vec2 = Vec2::new(7.0, 1.8);

impl Session {
    /// The eye is pushed out of the level here, in every frame. The body never feels that.
    pub fn camera(&self, viewport: UVec2) -> Camera {
        let (level, player, setup) = (&self.level, &self.player, self.player.sim.state.setup);
        let mut camera = Camera {
            frame: level.frame,
            eye: player.shown(level, self.tick_share).1,
            clearance: (EYE_CLEARANCE * setup.size.radius).min(if setup.mode == Mode::Walk {
                HEAD_CLEARANCE * setup.size.height
            } else {
                f32::MAX
            }),
            yaw: player.yaw,
            pitch: player.pitch,
            field_of_view: self.settings.field_of_view,
            viewport,
        };
        if let Some(rewind) = self.view.rewind() {
            return rewind.camera(level, camera, viewport);
        }
        if let Some((study, focus)) = self.view.study().zip(self.study_focus()) {
            return study.orbit.camera(focus, level.frame, viewport);
        }
        let collides = setup.mode != Mode::Noclip;
        if self.shown.third_person {
            let [forward, _, above] = camera.axes();
            let boom = if setup.mode == Mode::Walk {
                (above * WALKER_BOOM.y - forward * WALKER_BOOM.x) * setup.size.height
            } else {
                (above * BOOM.y - forward * BOOM.x) * setup.size.radius
            };
            let hit = level.tree.intersect(camera.eye, camera.eye + boom).filter(|_| collides);
            camera.eye += boom * hit.map_or(1.0, |hit| (hit.t - camera.clearance / boom.length()).max(0.0));
        }
        if collides {
            camera.keep_clear_of(&level.tree);
        }
        camera
    }

    /// What the Learn view's orbit circles, if that is the camera.
    fn study_focus(&self) -> Option<glam::Vec3> {
        let study = self.view.study().filter(|study| !study.options.is_first_person)?;
        Some(study.center.unwrap_or(self.player.shown(&self.level, self.tick_share).1))
    }

    /// Picks through a point of the view, given in fractions from its top left corner.
    pub fn aim(&mut self, camera: &Camera, point: Vec2) {
        self.pick = Some(Pick::cast(&self.level, camera.eye, camera.direction_through(point)));
        self.hover_in_scene();
    }

    /// Call when the level's tree has changed, or with `is_other_level` its triangles or its frame.
    pub(super) fn follow_level(&mut self, is_other_level: bool) {
        (self.painting, self.jobs.coat) = Default::default();
        let fresh = self.view.study().filter(|_| is_other_level).map(|_| self.new_study());
        match (self.view.study_mut(), fresh) {
            (Some(study), Some(fresh)) => {
                let tool = std::mem::replace(study, fresh).options.tool;
                study.set(&self.level, StudyOptions { tool, ..study.options.clone() });
            }
            (Some(study), None) => study.adopt(&self.level),
            (None, _) => {}
        }
        self.start_painting();
    }

    /// What is drawn over the level while the player moves.
    fn live_shapes(&self, camera: &Camera) -> DrawList {
        let (level, sim, mut shapes) = (&self.level, &self.player.sim, DrawList::default());
        if let Some(follower) = &self.follower {
            follower.draw(&mut shapes);
        }
        if self.shown.panels {
            let pins = self.pins.iter().map(|pin| (pin, palette::PINNED));
            for (pick, color) in self.pick.iter().map(|pick| (pick, palette::PICKED)).chain(pins) {
                pick.draw(level, camera.eye, color, &mut shapes);
            }
            if let Some(span) = Span::between(&self.pins, level) {
                span.draw(&mut shapes);
            }
        }
        if self.shown.third_person {
            draw_body(level, &self.player.shown(level, self.tick_share).0, palette::BODY, &mut shapes);
            draw_contacts(level, &self.player.contacts, sim.report.ground, sim.state.setup.size.radius, &mut shapes);
        }
        // Their tints would hide the colouring of the very floor that is stood on.
        if self.coloring != Coloring::None {
            shapes.highlights.clear();
        }
        shapes
    }

    pub fn scene(&self, camera: Camera) -> Scene<'_> {
        let (level, mut shapes) = (&self.level, DrawList::default());
        match &self.view {
            View::Inspect(rewind) => rewind.draw(level, &mut shapes),
            View::Learn(study, _) => {
                if self.shows_sides(study) {
                    study.division.draw(&mut shapes);
                }
                study.draw(level, &mut shapes);
                if study.options.tool == Tool::Explore && !study.options.is_first_person {
                    let eye = self.player.shown(level, self.tick_share).1;
                    shapes.dot(eye, palette::YOU, 12.0);
                    shapes.label(eye, "you", palette::YOU);
                }
            }
            View::Walk => shapes = self.live_shapes(&camera),
        }
        // A small scene is seen whole, and none of its few walls may go missing.
        let roams = self.view.study().is_some_and(|study| study.center.is_none() || study.options.tool == Tool::Flight);
        let focus = self.view.rewind().and_then(|rewind| rewind.focus(level)).or(self.study_focus().filter(|_| roams));
        let look = Look {
            shadows: self.settings.shadows,
            anti_aliasing: self.settings.anti_aliasing,
            wireframe: self.shown.wireframe,
        };
        Scene { level, camera, focus, look, coat: &self.coat, shapes }
    }
}
