//! A canvas that shows the level from above, and that the user pans and zooms.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use egui::epaint::Tessellator;
use egui::{Align2, Color32, FontId, Id, Painter, Pos2, Rect, Response, Sense, Shape, Slider, Stroke, Ui, pos2, vec2};
use glam::{Mat3, Vec2, Vec3};
use rustc_hash::FxBuildHasher;

use super::layout::corners;
use super::theme::CanvasColors;
use crate::geom::Aabb;
use crate::inspect::label_layout::LabelLayout;
use crate::inspect::slice::SliceLines;
use crate::level::Frame;
use crate::viewer::latest::Latest;

/// A line has no more dashes than this, however far the map is zoomed in.
const MAX_DASHES: f32 = 40.0;
const DASH_WIDTH: f32 = 3.0;

/// The least width of the dot that stands for a short line, in points.
const MIN_DOT: f32 = 1.5;

#[derive(Clone, Copy, PartialEq)]
pub struct MapCamera {
    /// The point of the level that is in the middle.
    pub center: Vec3,
    /// Points on the screen for each of the file's units.
    pub zoom: f32,
}

pub struct MapCanvas {
    pub response: Response,
    painter: Painter,
    colors: CanvasColors,
    /// Turns the level so that x is to the right on the screen, and z is down.
    view: Mat3,
    camera: MapCamera,
}

/// All that the mesh of a slice depends on.
#[derive(Clone, PartialEq)]
struct SliceKey {
    contents: u64,
    camera: MapCamera,
    view: Mat3,
    canvas: Rect,
    pixels_per_point: f32,
    background: Color32,
}

impl MapCamera {
    /// Shows all of `area` in a canvas of this size. `view` is as in [`MapCanvas::turned`].
    pub fn fitting(area: Aabb, view: Mat3, size: egui::Vec2) -> Self {
        let extent = view.abs() * (area.max - area.min);
        Self { center: area.center(), zoom: (size.x / extent.x).min(size.y / extent.z).clamp(1e-9, 1e9) }
    }
}

impl MapCanvas {
    /// A drag or the wheel moves `camera` for the next frame.
    pub fn new(ui: &mut Ui, size: egui::Vec2, frame: Frame, camera: &mut MapCamera) -> Self {
        Self::turned(ui, size, frame.up.upright(), camera)
    }

    /// The level from any side. `view` turns it so that x is to the right on the screen, and z is down.
    pub fn turned(ui: &mut Ui, size: egui::Vec2, view: Mat3, camera: &mut MapCamera) -> Self {
        let colors = CanvasColors::of(ui);
        let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
        painter.rect_filled(painter.clip_rect(), 4, colors.background());
        let canvas = Self { response, painter, colors, view, camera: *camera };
        camera.center -= canvas.in_level(canvas.response.drag_delta());
        if canvas.response.hovered() {
            let scroll = ui.input(|input| input.smooth_scroll_delta.y);
            camera.zoom = (camera.zoom * (0.004 * scroll).exp()).clamp(1e-9, 1e9);
        }
        canvas
    }

    /// The point under the pointer, at this height.
    pub fn hovered_point(&self, height: f32) -> Option<Vec3> {
        Some(self.point_at(self.response.hover_pos()?, height))
    }

    pub fn point_at(&self, position: Pos2, height: f32) -> Vec3 {
        let point = self.camera.center + self.in_level(position - self.response.rect.center());
        let up = self.view.row(1);
        point + up * (height - point.dot(up))
    }

    /// How long so many points on the screen are in the file's units.
    pub fn units(&self, points: f32) -> f32 {
        points / self.camera.zoom
    }

    /// A see-through convex polygon.
    pub fn fill(&self, corners: &[Vec3], color: Color32) {
        let mut mesh = egui::Mesh::default();
        for (index, corner) in (0..).zip(corners) {
            mesh.colored_vertex(self.on_screen(*corner), color.gamma_multiply(0.3));
            if index >= 2 {
                mesh.add_triangle(0, index - 1, index);
            }
        }
        self.painter.add(Shape::mesh(mesh));
    }

    /// Paints over a line in the background's colour.
    pub fn erase(&self, ends: [Vec3; 2], width: f32) {
        self.painter.line_segment(ends.map(|end| self.on_screen(end)), Stroke::new(width, self.colors.background()));
    }

    /// The mean of the corners, once each is moved to the nearest point on the canvas.
    pub fn middle_in_view(&self, corners: &[Vec3]) -> Vec3 {
        let in_view =
            corners.iter().map(|corner| self.point_at(self.painter.clip_rect().clamp(self.on_screen(*corner)), 0.0));
        in_view.sum::<Vec3>() / corners.len() as f32
    }

    /// `radius` is in points.
    pub fn dot(&self, point: Vec3, radius: f32, color: Color32) {
        self.painter.circle_filled(self.on_screen(point), radius, self.colors.ink(color));
    }

    /// Text on a patch of the background, so that it can be read over lines.
    pub fn label(&self, point: Vec3, text: &str, color: Color32) {
        let galley = self.painter.layout_no_wrap(text.into(), FontId::proportional(14.0), self.colors.ink(color));
        let place = Align2::CENTER_CENTER.anchor_size(self.on_screen(point), galley.size());
        self.painter.rect_filled(place.expand2(vec2(2.0, 0.0)), 3, self.colors.background().gamma_multiply(0.7));
        self.painter.galley(place.min, galley, color);
    }

    fn shows(&self, [a, b]: [Vec3; 2]) -> bool {
        Rect::from_two_pos(self.on_screen(a), self.on_screen(b)).intersects(self.painter.clip_rect())
    }

    pub fn line(&self, ends: [Vec3; 2], width: f32, color: Color32) {
        if self.shows(ends) {
            self.painter.line_segment(ends.map(|end| self.on_screen(end)), self.colors.stroke(width, color));
        }
    }

    /// The lines of a slice. `style` gives a triangle's colour, and whether its line is dashed.
    ///
    /// They are made into one mesh, which is kept until the view or `contents` changes. That must stand for the lines and their style.
    pub fn slice(
        &self,
        contents: impl Hash,
        lines: impl Iterator<Item = (usize, [Vec3; 2])>,
        width: f32,
        style: impl Fn(usize) -> (Color32, bool),
    ) {
        let (context, id) = (self.painter.ctx(), self.response.id.with("slice"));
        let key = SliceKey {
            contents: FxBuildHasher.hash_one(contents),
            camera: self.camera,
            view: self.view,
            canvas: self.painter.clip_rect(),
            pixels_per_point: context.pixels_per_point(),
            background: self.colors.background(),
        };
        let kept = context.data(|data| data.get_temp::<(SliceKey, Arc<egui::Mesh>)>(id)).filter(|kept| kept.0 == key);
        let mesh = kept.map_or_else(|| Arc::new(self.slice_mesh(lines, width, style)), |kept| kept.1);
        context.data_mut(|data| data.insert_temp(id, (key, Arc::clone(&mesh))));
        self.painter.add(Shape::Mesh(mesh));
    }

    /// A large level's slice has thousands of lines that are shorter than they are wide. Those become dots, with no more
    /// than one in each square of a grid.
    fn slice_mesh(
        &self,
        lines: impl Iterator<Item = (usize, [Vec3; 2])>,
        width: f32,
        style: impl Fn(usize) -> (Color32, bool),
    ) -> egui::Mesh {
        let (canvas, side, context) = (self.painter.clip_rect(), width.max(MIN_DOT), self.painter.ctx());
        let [columns, rows] = [canvas.width(), canvas.height()].map(|length| (length / side) as usize + 1);
        let (mut has_a_dot, mut mesh) = (vec![false; columns * rows], egui::Mesh::default());
        let options = context.tessellation_options(|options| *options);
        let mut tessellator = Tessellator::new(context.pixels_per_point(), options, [1, 1], Vec::new());
        let mut add_line = |mesh: &mut egui::Mesh, ends: [Vec3; 2], width, color| {
            tessellator.tessellate_line_segment(
                ends.map(|end| self.on_screen(end)),
                self.colors.stroke(width, color),
                mesh,
            );
        };
        for (triangle, ends) in lines {
            let [from, to] = ends.map(|end| self.on_screen(end));
            let is_short = from.distance_sq(to) <= side * side;
            if !is_short && self.shows(ends) {
                match style(triangle) {
                    (color, true) => self.dashes(ends).for_each(|dash| add_line(&mut mesh, dash, DASH_WIDTH, color)),
                    (color, false) => add_line(&mut mesh, ends, width, color),
                }
            } else if is_short && canvas.contains(from) {
                let square = (from - canvas.min) / side;
                if !std::mem::replace(&mut has_a_dot[square.y as usize * columns + square.x as usize], true) {
                    let dot = Rect::from_center_size(from.lerp(to, 0.5), egui::Vec2::splat(side));
                    mesh.add_colored_rect(dot, self.colors.ink(style(triangle).0));
                }
            }
        }
        mesh
    }

    /// The walls on a plan.
    pub fn walls(&self, slice: &Latest<SliceLines>) {
        self.slice(slice.stamp(), slice.get().iter().copied(), 1.0, |_| (Color32::from_gray(200), false));
    }

    pub fn dashed_line(&self, ends: [Vec3; 2], color: Color32) {
        if self.shows(ends) {
            self.dashes(ends).for_each(|dash| self.line(dash, DASH_WIDTH, color));
        }
    }

    fn dashes(&self, [from, to]: [Vec3; 2]) -> impl Iterator<Item = [Vec3; 2]> {
        let count = (from.distance(to) * self.camera.zoom / 9.0).ceil().min(MAX_DASHES);
        (0..count as u32).map(move |dash| [0.0, 0.6].map(|part| from.lerp(to, (dash as f32 + part) / count)))
    }

    /// `radius` is in the file's units.
    pub fn circle(&self, center: Vec3, radius: f32, color: Color32) {
        self.painter.circle_stroke(self.on_screen(center), radius * self.camera.zoom, self.colors.stroke(1.5, color));
    }

    /// Fills the canvas with squares of `side` points, each in the colour of the point at its middle.
    pub fn paint(&self, side: f32, color_at: impl Fn(Vec3) -> Option<Color32>) {
        let canvas = self.response.rect;
        let mut mesh = egui::Mesh::default();
        for row in 0..(canvas.height() / side) as u32 {
            let corner = |column: usize| canvas.min + vec2(column as f32, row as f32) * side;
            let color_in = |column| {
                color_at(self.camera.center + self.in_level(corner(column) + vec2(side, side) / 2.0 - canvas.center()))
            };
            let colors: Vec<Option<Color32>> = (0..(canvas.width() / side) as usize).map(color_in).collect();
            let mut column = 0;
            for run in colors.chunk_by(|a, b| a == b) {
                if let Some(color) = run[0] {
                    mesh.add_colored_rect(
                        Rect::from_min_size(corner(column), vec2(run.len() as f32, 1.0) * side),
                        color,
                    );
                }
                column += run.len();
            }
        }
        self.painter.add(mesh);
    }

    pub fn label_layout(&self) -> LabelLayout {
        LabelLayout::new(corners(self.response.rect), Vec::new())
    }

    /// A dot with a number or a letter in it, which moves aside for those before it. With no text or no room, it is
    /// a small dot. Returns whether it was clicked.
    pub fn badge(&self, layout: &mut LabelLayout, point: Vec3, text: &str, color: Color32) -> bool {
        const RADIUS: f32 = 8.0;
        const SMALL_RADIUS: f32 = 2.5;
        let (foot, outline) = (self.on_screen(point), Stroke::new(1.0, Color32::BLACK));
        let has_text = !text.is_empty() && self.response.rect.contains(foot);
        let placed = has_text.then(|| layout.place(glam::vec2(foot.x, foot.y), Vec2::splat(2.0 * RADIUS))).flatten();
        let (at, radius) = placed.map_or((foot, SMALL_RADIUS), |middle| (pos2(middle.x, middle.y), RADIUS));
        self.painter.line_segment([foot, at], Stroke::new(1.5, color));
        self.painter.circle(at, radius, color, outline);
        if placed.is_some() {
            self.painter.text(at, Align2::CENTER_CENTER, text, FontId::proportional(11.0), Color32::BLACK);
        }
        self.response.clicked() && self.response.hover_pos().is_some_and(|pointer| pointer.distance(at) < radius + 1.0)
    }

    /// The middle of the text's lower edge is `offset` points from `point`.
    pub fn text(&self, point: Vec3, offset: egui::Vec2, text: &str, color: Color32) {
        let at = self.on_screen(point) + offset;
        self.painter.text(at, Align2::CENTER_BOTTOM, text, FontId::proportional(13.0), self.colors.ink(color));
    }

    pub fn title(&self, text: &str) {
        let at = self.painter.clip_rect().left_top() + vec2(6.0, 4.0);
        self.painter.text(at, Align2::LEFT_TOP, text, FontId::proportional(12.0), self.colors.ink(Color32::GRAY));
    }

    /// A named dot that the user can drag, which moves `point`. Returns whether it moved.
    pub fn handle(&self, ui: &Ui, name: &str, point: &mut Vec3, color: Color32) -> bool {
        let at = self.on_screen(*point);
        let grip = Rect::from_center_size(at, vec2(20.0, 20.0)).intersect(self.painter.clip_rect());
        let response =
            ui.interact(grip, Id::unique(("map", name)), Sense::drag()).on_hover_cursor(egui::CursorIcon::Grab);
        self.painter.circle(at, 5.5, color, Stroke::new(1.5, Color32::BLACK));
        self.text(*point, vec2(0.0, -7.0), name, color);
        let dragged_to = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO);
        if let Some(pointer) = dragged_to {
            *point += self.in_level(self.painter.clip_rect().clamp(pointer) - at);
        }
        dragged_to.is_some()
    }

    fn on_screen(&self, point: Vec3) -> Pos2 {
        let offset = self.view * (point - self.camera.center) * self.camera.zoom;
        self.painter.clip_rect().center() + vec2(offset.x, offset.z)
    }

    /// An offset on the screen as a horizontal offset in the level.
    fn in_level(&self, offset: egui::Vec2) -> Vec3 {
        self.view.transpose() * Vec3::new(offset.x, 0.0, offset.y) / self.camera.zoom
    }
}

/// A slider over the heights of `space`, which shows the file's own coordinate.
pub fn height_slider<'a>(frame: &Frame, space: Aabb, mut height: f32, mut set: impl FnMut(f32) + 'a) -> Slider<'a> {
    let up = frame.up.vector();
    let origin = frame.origin.dot(up.into());
    let [low, high] = [space.min, space.max].map(|corner| origin + f64::from(corner.dot(up)));
    let get_or_set = move |new: Option<f64>| {
        if let Some(new) = new.filter(|new| new.is_finite()) {
            height = (new - origin) as f32;
            set(height);
        }
        origin + f64::from(height)
    };
    Slider::from_get_set(low..=high, get_or_set).clamping(egui::SliderClamping::Edits).max_decimals(2)
}
