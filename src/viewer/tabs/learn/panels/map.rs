//! The level from above, or for a walk from the side: a slice of it, with the planes and the things that can be dragged.

use egui::{Color32, Ui, vec2};
use glam::{Mat3, Vec3};

use super::edits::Edits;
use super::wall_map::{choose_splitter, draw_walls};
use crate::bsp::NodeId;
use crate::geom::{Aabb, Plane, Side, Triangle};
use crate::inspect::explain::{FlightPaths, StepEvent, Subject};
use crate::inspect::palette;
use crate::inspect::slice::line_through;
use crate::inspect::trace::feature_name;
use crate::level::Level;
use crate::sim::State;
use crate::viewer::command::Command;
use crate::viewer::lessons::Tool;
use crate::viewer::play::PlayCommand;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{CanvasColors, MapCamera, MapCanvas, color32, height_slider};

/// A scene of up to this many triangles is drawn whole under its slice, with their numbers.
const SMALL_SCENE: usize = 12;

/// This many of the current node's ancestors have their planes drawn.
const MAX_ANCESTORS: usize = 24;

/// This many of the node's own triangles are highlighted.
const MAX_OWN_TRIANGLES: usize = 64;

/// How far the edges of the eye's view are drawn, in metres.
const VIEW_LENGTH: f32 = 30.0;

#[derive(Clone, Default)]
pub struct MapView {
    /// Set once the user pans or zooms, with the area that the map showed before.
    camera: Option<(Aabb, MapCamera)>,
}

/// `player` is the player's position.
pub fn map(ui: &mut Ui, level: &Level, state: &LearnState, player: Vec3, view: &mut MapView, edits: &mut Edits) {
    let (navigator, tool, slice) = (&state.navigator, state.options.tool, state.slice_plane(level));
    let whole = ui.available_rect_before_wrap();
    ui.painter().rect_filled(whole, 4, CanvasColors::of(ui).background());
    ui.horizontal_top(|ui| {
        // A small scene is drawn whole, so only a large one needs its slice moved.
        if state.framing.center.is_none() {
            ui.spacing_mut().slider_width = whole.height();
            let widget =
                height_slider(&level.frame, navigator.space, slice.offset, |height| edits.options.slice = height);
            ui.add(widget.vertical().show_value(false)).on_hover_text("The height at which the map slices the level.");
        }
        let canvas = view.canvas(ui, level, state, vec2(ui.available_width(), whole.height()));
        if tool == Tool::Nodes
            && let Some(node) = canvas.hovered_point(slice.offset).and_then(|point| navigator.path_to(point).last())
        {
            edits.hovered = Some(node);
            if canvas.response.clicked() {
                edits.select(node);
            }
        }
        if navigator.has_walls() && !tool.is_side_on() {
            draw_walls(&canvas, state);
        } else {
            draw_planes(&canvas, state, slice);
            draw_slice(&canvas, level, state);
            if navigator.tree.triangles().len() <= SMALL_SCENE && !tool.is_a_lessons_own() {
                draw_numbered(&canvas, navigator.tree.triangles());
            }
        }
        canvas.title(if tool.is_side_on() { "From the side" } else { "From above" });
        draw_subject(&canvas, level, state);
        handles(ui, &canvas, state, player, edits);
    });
}

impl MapView {
    fn canvas(&mut self, ui: &mut Ui, level: &Level, state: &LearnState, size: egui::Vec2) -> MapCanvas {
        let (up, area) = (level.frame.up.vector(), state.framing.map_area);
        let view = match state.slice_plane(level).normal {
            normal if state.options.tool.is_side_on() => Mat3::from_cols(up.cross(normal), normal, -up).transpose(),
            _ => level.frame.up.upright(),
        };
        let own = self.camera.filter(|(of_area, _)| *of_area == area);
        let before = own.map_or(MapCamera::fitting(area, view, size), |(_, camera)| camera);
        let mut camera = before;
        let canvas = MapCanvas::turned(ui, size, view, &mut camera);
        canvas.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "map"));
        self.camera = if camera == before { own } else { Some((area, camera)) };
        canvas
    }
}

fn handles(ui: &Ui, canvas: &MapCanvas, state: &LearnState, mut player: Vec3, edits: &mut Edits) {
    let options = &mut edits.options;
    let handle = |name, point: &mut Vec3, color| canvas.handle(ui, name, point, color32(color));
    match state.options.tool {
        Tool::Point | Tool::Cells => _ = handle("p", &mut options.from, palette::YOU),
        Tool::Flight | Tool::Ride => _ = handle("start", &mut options.from, palette::WHITE),
        Tool::Sphere => _ = handle("sphere", &mut options.sphere_center, palette::BODY),
        Tool::Paint => {
            handle("eye", &mut options.from, palette::YOU);
            handle("look at", &mut options.to, palette::YOU);
        }
        Tool::Segment | Tool::Walk => {
            handle("from", &mut options.from, palette::WHITE);
            handle("to", &mut options.to, palette::WHITE);
        }
        Tool::Nodes if handle("you", &mut player, palette::YOU) => {
            edits.commands.push(Command::play(PlayCommand::Teleport(player)));
        }
        Tool::Choose if let Some(built) = &state.hand_built => choose_splitter(canvas, built, edits),
        _ => {}
    }
}

/// The query, as far as it has got by the current step.
fn draw_subject(canvas: &MapCanvas, level: &Level, state: &LearnState) {
    let (step, event) = (state.step_index(), state.current_step().map(|step| step.event.clone()).unwrap_or_default());
    let contact_color = color32(palette::CONTACT);
    match (&state.explanation.subject, event.clone()) {
        (&Subject::Segment { from, to }, _) => {
            canvas.line([from, to], 2.0, Color32::WHITE);
            if let Some(hit) = state.explanation.hit_by(step) {
                canvas.dot(hit, 6.0, contact_color);
                canvas.text(hit, vec2(14.0, 24.0), "hit", contact_color);
            }
        }
        (Subject::Sphere(trace), _) => {
            let radius = trace.before.body.radius();
            canvas.circle(trace.before.position, radius, color32(palette::BODY));
            if let StepEvent::Row(row) = event
                && let Some(contact) = trace.rows[row].event.contact()
            {
                canvas.circle(trace.rows[row].to, radius, Color32::from_gray(150));
                canvas.line([contact.point, trace.rows[row].to], 2.0, contact_color);
                canvas.dot(contact.point, 7.0, contact_color);
                canvas.text(contact.point, vec2(0.0, 24.0), feature_name(contact.feature), contact_color);
            }
        }
        (Subject::Painting(painting), _) => {
            for edge in [-1.0, 1.0].map(|x| painting.view.ray(x)) {
                canvas.line(
                    [0.0, VIEW_LENGTH].map(|metres| painting.view.eye + edge * metres),
                    1.0,
                    color32(palette::YOU),
                );
            }
        }
        (Subject::Flight(paths), _) => draw_flight(canvas, level, paths, step + 1),
        (Subject::Walk, StepEvent::Moved(states)) => {
            let [from, to] = *states;
            let up = level.frame.up.vector();
            draw_capsule(canvas, level, state, &from, Color32::from_gray(110));
            draw_capsule(canvas, level, state, &to, color32(palette::BODY));
            canvas.line([&from, &to].map(|state| state.lower_center(up)), 3.0, color32(palette::WISH));
            canvas.dot(to.lower_center(up), 4.0, color32(palette::WISH));
        }
        _ => {}
    }
}

/// The two paths so far with a sphere at the end of each, and the edges that have pushed.
fn draw_flight(canvas: &MapCanvas, level: &Level, paths: &FlightPaths, tick: usize) {
    for ends in paths.edges_by(level, tick) {
        canvas.line(ends, 3.0, color32(palette::CONTACT));
    }
    let [own, sound] = paths.up_to(tick);
    for (states, color, name, side) in
        [(sound, palette::GHOST, "sound solver", 1.0), (own, palette::BODY, "broken solver", -1.0)]
    {
        for pair in states.windows(2) {
            canvas.line([pair[0].position, pair[1].position], 2.0, color32(color));
            canvas.dot(pair[1].position, 2.0, color32(color));
        }
        if let Some(last) = states.last() {
            canvas.circle(last.position, last.body.radius(), color32(color));
            if !sound.is_empty() {
                let clear = last.body.radius() / canvas.units(1.0) + 22.0;
                canvas.text(last.position, vec2(0.0, 8.0 + side * clear), name, color32(color));
            }
        }
    }
}

fn draw_capsule(canvas: &MapCanvas, level: &Level, state: &LearnState, body: &State, color: Color32) {
    let (up, radius) = (level.frame.up.vector(), body.body.radius());
    let across = up.cross(state.slice_plane(level).normal) * radius;
    canvas.circle(body.lower_center(up), radius, color);
    canvas.circle(body.upper_center(up), radius, color);
    for side in [across, -across] {
        canvas.line([body.lower_center(up) + side, body.upper_center(up) + side], 1.5, color);
    }
}

/// Where the current plane, and those of the node's ancestors, cross the slice.
fn draw_planes(canvas: &MapCanvas, state: &LearnState, slice: Plane) {
    let navigator = &state.navigator;
    let line_of = |node: NodeId| line_through(&navigator.clip(node, navigator.tree.node(node).plane?), slice);
    if state.options.tool.is_a_lessons_own() {
        return;
    }
    let ancestors = navigator.path_to_root(state.hovered.unwrap_or(state.current_node())).skip(1).take(MAX_ANCESTORS);
    for ends in ancestors.filter_map(line_of) {
        canvas.line(ends, 1.0, Color32::from_gray(95));
    }
    if let Some((_, polygon)) = &state.partition().plane
        && let Some(ends) = line_through(polygon, slice)
    {
        canvas.line(ends, 1.5, Color32::WHITE);
    }
}

/// The triangles that cross the slice, each in the colour of its side.
fn draw_slice(canvas: &MapCanvas, level: &Level, state: &LearnState) {
    let level_state = state.level_state();
    let posed = |&(index, ends): &(usize, [Vec3; 2])| match level.mover_of(index) {
        Some((id, mover)) => (index, ends.map(|end| mover.motion.pose(id, &level_state).transform_point(end))),
        None => (index, ends),
    };
    let partition = state.partition();
    let poses = level.movers().map(|(id, mover)| mover.motion.pose(id, &level_state));
    let corners = poses.flat_map(|pose| Vec3::AXES.map(|point| pose.transform_point(point)));
    let poses: Vec<[u32; 3]> = corners.map(|point| point.to_array().map(f32::to_bits)).collect();
    canvas.slice((state.slice_stamps(), poses), state.slice_lines().iter().map(posed), 2.5, |triangle| match partition
        .side_of(triangle)
    {
        Some(side) => (color32(palette::of_side(side)), side == Side::Back),
        None => (Color32::from_gray(190), false),
    });
    let mut own: Vec<usize> = partition.own.iter().take(MAX_OWN_TRIANGLES).map(|(index, _)| *index).collect();
    own.sort_unstable();
    for (_, ends) in state.slice_lines().iter().filter(|(index, _)| own.binary_search(index).is_ok()).map(posed) {
        canvas.line(ends, 3.0, color32(palette::CHOSEN));
    }
}

fn draw_numbered(canvas: &MapCanvas, triangles: &[Triangle]) {
    for (index, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.corners;
        for ends in [[a, b], [b, c], [c, a]] {
            canvas.line(ends, 1.0, Color32::from_gray(150));
        }
        canvas.text((a + b + c) / 3.0, vec2(10.0, -2.0), &format!("t{index}"), Color32::from_gray(220));
    }
}
