//! The walls round the player from above, cut at the middle of the body.

use egui::{Ui, vec2};
use glam::Vec3;

use crate::inspect::palette;
use crate::inspect::slice::SliceLines;
use crate::level::Level;
use crate::viewer::goal_answers::GoalSpot;
use crate::viewer::latest::Latest;
use crate::viewer::play::Play;
use crate::viewer::widgets::{MapCamera, MapCanvas, color32, with_draft};

pub const ABOUT: &str = "The level, cut at the middle of your body. Scroll to zoom. N hides it.";

const SIDE: f32 = 236.0;

/// How many metres across the plan is, until the user zooms it.
const FIRST_WIDTH: f32 = 24.0;

/// In points for each metre.
#[derive(Clone)]
struct Zoom(f32);

impl Default for Zoom {
    fn default() -> Self {
        Self(SIDE / FIRST_WIDTH)
    }
}

pub fn plan(ui: &mut Ui, level: &Level, play: &Play, goals: &[GoalSpot], walls: &Latest<SliceLines>) {
    let frame = level.frame;
    let state = play.shown(level).state;
    let (canvas, zoom) = with_draft(ui, &level.source, |ui, Zoom(zoom): &mut Zoom| {
        let mut camera = MapCamera { center: state.position, zoom: *zoom / frame.units(1.0) };
        let canvas = MapCanvas::new(ui, vec2(SIDE, SIDE), frame, &mut camera);
        *zoom = (camera.zoom * frame.units(1.0)).clamp(0.1, 200.0);
        (canvas, *zoom)
    });
    canvas.walls(walls);
    let mut layout = canvas.label_layout();
    for (number, goal) in (1..).zip(goals) {
        canvas.badge(&mut layout, frame.local(goal.spot.position), &format!("G{number}"), color32(palette::GOAL));
    }
    let edge_of_view = |turn: f32| -> Vec3 {
        state.position + frame.direction(play.player.yaw + turn, 0.0) * frame.units(22.0 / zoom)
    };
    for turn in [-0.5, 0.5] {
        canvas.line([state.position, edge_of_view(turn)], 1.5, color32(palette::YOU));
    }
    canvas.circle(state.position, state.body.radius(), color32(palette::YOU));
    canvas.title(&format!("{:.0} m across", SIDE / zoom));
    canvas.response.on_hover_text(ABOUT);
}
