use std::f32::consts::PI;

use egui::{Color32, Sense, Shape, Ui, vec2};
use glam::{Vec2, Vec3};

use crate::inspect::palette;
use crate::level::Level;
use crate::sim::State;
use crate::viewer::tab_command::Whose;
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{CanvasColors, color32};

pub const ABOUT: &str = "The level, cut upright through the body's middle. The body goes to the right. \
                         The wheel zooms in on the selected row's contact, or else on the body's lowest point.";

const HEIGHT: f32 = 140.0;

/// How many ticks of the path are drawn on each side of the cursor.
const TRAIL_TICKS: usize = 30;

const MAX_ZOOM: f32 = 300.0;
const ARC_POINTS: usize = 48;

pub fn side_panel(ui: &mut Ui, level: &Level, Review { cursor, history, .. }: &Review) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let colors = CanvasColors::of(ui);
    painter.rect_filled(response.rect, 4, colors.background());
    let (view, up) = (&cursor.side_view, level.frame.up.vector());
    let (body, contact) = (cursor.trace.after.clone(), cursor.selected_row().event.contact());
    let radius = body.body.radius();

    let zoom = follow_wheel(ui, response.hovered());
    let detail = view.place(contact.map_or(body.lower_center(up) - up * radius, |contact| contact.point));
    let middle = detail * (1.0 - zoom.recip());
    let points_per_unit = zoom * HEIGHT / (body.upper_center(up).distance(body.lower_center(up)) + 3.5 * radius);
    let on_screen =
        |place: Vec2| response.rect.center() + vec2(place.x - middle.x, middle.y - place.y) * points_per_unit;
    let project = |point: Vec3| on_screen(view.place(point));

    for (triangle, ends) in &view.lines {
        let is_touched = contact.is_some_and(|contact| contact.triangle == *triangle);
        let color = if is_touched { color32(palette::TOUCHED) } else { Color32::LIGHT_GRAY };
        painter.line_segment(ends.map(on_screen), colors.stroke(1.5, color));
    }
    let ticks = cursor.tick.saturating_sub(TRAIL_TICKS)..(cursor.tick + TRAIL_TICKS).min(history.len());
    for tick in ticks {
        painter.circle_filled(project(history.after(tick).position), 1.2, color32(palette::BODY));
    }
    let ghost = cursor.ghost_trace.as_ref().map(|trace| (trace.after.clone(), Whose::Ghost));
    for (state, whose) in ghost.into_iter().chain([(body, Whose::Body)]) {
        let points = outline(&state, up, |center| view.place(center)).map(on_screen).collect();
        painter.add(Shape::closed_line(points, colors.stroke(1.5, color32(whose.color()))));
    }
    if let Some(contact) = contact {
        let (at, stroke) = (project(contact.point), colors.stroke(1.5, color32(palette::CONTACT)));
        painter.circle_filled(at, 3.0, stroke.color);
        painter.arrow(at, (project(contact.point + contact.normal * 0.8 * radius) - at) / zoom, stroke);
    }
    response.on_hover_text(ABOUT);
}

/// The zoom, from 1 up. The wheel's turn is used up, so that the column does not scroll too.
fn follow_wheel(ui: &Ui, is_hovered: bool) -> f32 {
    let scroll = if is_hovered { ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)) } else { 0.0 };
    ui.data_mut(|data| {
        let zoom = data.get_temp_mut_or(egui::Id::unique("side view's zoom"), 1f32);
        *zoom = (*zoom * (0.005 * scroll).exp()).clamp(1.0, MAX_ZOOM);
        *zoom
    })
}

/// Half a circle over the upper centre, and half a circle under the lower one.
fn outline(state: &State, up: Vec3, place: impl Fn(Vec3) -> Vec2) -> impl Iterator<Item = Vec2> {
    let radius = state.body.radius();
    let halves = [(place(state.upper_center(up)), 0.0), (place(state.lower_center(up)), PI)];
    halves.into_iter().flat_map(move |(center, start)| {
        // The ends are left out. A sphere's halves would share them, and egui draws a spike at a repeated point.
        let angles = (0..ARC_POINTS).map(move |point| start + PI * (point as f32 + 0.5) / ARC_POINTS as f32);
        angles.map(move |angle| center + Vec2::from_angle(angle) * radius)
    })
}
