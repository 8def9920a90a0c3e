//! The camera that rides in the player's body, or follows behind it.

use glam::{UVec2, Vec2};

use super::Play;
use crate::WorldView;
use crate::geom::Aabb;
use crate::level::Level;
use crate::render::Camera;
use crate::sim::{BodyConfig, Mode};
use crate::viewer::view::ViewOptions;

/// The room that the eye keeps around it, in body radii. It is under 1, so the eye seldom has to move.
const EYE_CLEARANCE: f32 = 0.5;

/// The most room that a walker's eye keeps, in heights. The eye is close under the top of the head.
const HEAD_CLEARANCE: f32 = 0.05;

/// How far behind and above a walker's eye the third-person camera is, in heights.
const WALKER_BOOM: Vec2 = Vec2::new(2.4, 0.2);

/// How far behind and above a sphere the third-person camera is, in radii.
const SPHERE_BOOM: Vec2 = Vec2::new(7.0, 1.8);

/// The sphere that is cast along the boom, as a fraction of the eye's clearance. It is under 1, since
/// the eye may rest against a wall, and a cast that starts in touch goes nowhere.
const BOOM_RADIUS: f32 = 0.98;

/// Exactly at the player's eye, whatever is there.
pub fn eye_camera(play: &Play, level: &Level, view: &ViewOptions, viewport: UVec2) -> Camera {
    let body = play.player.sim.state.body;
    let mut clearance = EYE_CLEARANCE * body.radius();
    if let BodyConfig::Walk(walker) = body {
        clearance = clearance.min(HEAD_CLEARANCE * walker.size().height);
    }
    Camera {
        lens_shift: glam::Vec2::ZERO,
        frame: level.frame,
        eye: play.shown(level).eye,
        clearance,
        yaw: play.player.yaw,
        pitch: play.player.pitch,
        field_of_view: view.settings.field_of_view,
        viewport,
    }
}

/// In first or third person, and pushed out of the level. The body never feels that push.
pub fn player_camera(play: &Play, level: &Level, view: &ViewOptions, viewport: UVec2) -> Camera {
    let mut camera = eye_camera(play, level, view, viewport);
    let body = play.player.sim.state.body;
    let collides = body.mode() != Mode::Noclip;
    let boom = match body {
        _ if !view.third_person => Vec2::ZERO,
        BodyConfig::Walk(walker) => WALKER_BOOM * walker.size().height,
        _ => SPHERE_BOOM * body.radius(),
    };
    let region = Aabb::around([camera.eye]).grown(boom.length() + 4.0 * camera.clearance);
    if collides {
        // Only the poses at the ends of a tick are solid, and a push out of those would shake an eye that is between them.
        camera.keep_clear_of(&(&*level.still_tree).into());
    }
    if view.third_person {
        let [forward, _, above] = camera.axes();
        let boom = above * boom.y - forward * boom.x;
        let cast = |world: &WorldView| world.cast_sphere(camera.eye, camera.eye + boom, BOOM_RADIUS * camera.clearance);
        let hit = level.query(&play.player.sim.state.level, region, cast);
        camera.eye += boom * hit.filter(|_| collides).map_or(1.0, |hit| hit.t);
    }
    camera
}
