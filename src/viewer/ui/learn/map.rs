//! The level from above: a slice at one height, with the planes and the things that can be dragged.

use egui::{Align2, Color32, FontId, Id, Painter, Pos2, Rect, Sense, Slider, Stroke, Ui, vec2};
use glam::Vec3;

use super::Wishes;
use crate::bsp::NodeId;
use crate::geom::{Aabb, Plane, Side};
use crate::inspect::atlas::line_through;
use crate::inspect::palette;
use crate::inspect::story::Subject;
use crate::level::Frame;
use crate::viewer::lessons::Tool;
use crate::viewer::session::{Session, Study, StudyCommand};
use crate::viewer::ui::widgets::{CANVAS, color32};

/// A scene of so few triangles is drawn whole under its slice, with their numbers.
const FEW_TRIANGLES: usize = 12;

/// So many of the current node's ancestors have their planes drawn.
const ANCESTORS: usize = 24;

#[derive(Default)]
pub struct MapView {
    /// The point in the middle, and the points of the screen for each unit.
    place: Option<(Vec3, f32)>,
    /// The space and the flight that `place` was set for.
    space: Option<(Aabb, usize)>,
}

struct Sheet {
    painter: Painter,
    frame: Frame,
    center: Vec3,
    zoom: f32,
}

impl Sheet {
    fn on_screen(&self, point: Vec3) -> Pos2 {
        let offset = self.frame.up.upright() * (point - self.center) * self.zoom;
        self.painter.clip_rect().center() + vec2(offset.x, offset.z)
    }

    fn in_level(&self, offset: egui::Vec2) -> Vec3 {
        self.frame.up.upright().transpose() * Vec3::new(offset.x, 0.0, offset.y) / self.zoom
    }

    fn shows(&self, [a, b]: [Vec3; 2]) -> bool {
        Rect::from_two_pos(self.on_screen(a), self.on_screen(b)).intersects(self.painter.clip_rect())
    }

    fn line(&self, ends: [Vec3; 2], width: f32, color: Color32) {
        if self.shows(ends) {
            self.painter.line_segment(ends.map(|end| self.on_screen(end)), Stroke::new(width, color));
        }
    }

    /// At most 40 dashes, however far the map is zoomed in.
    fn dashed_line(&self, ends: [Vec3; 2], color: Color32) {
        let dashes = (ends[0].distance(ends[1]) * self.zoom / 9.0).ceil().min(40.0);
        for dash in 0..dashes as u32 {
            self.line([0.0, 0.6].map(|part| ends[0].lerp(ends[1], (dash as f32 + part) / dashes)), 3.0, color);
        }
    }

    fn text(&self, at: Pos2, text: &str, color: Color32) {
        self.painter.text(at, Align2::CENTER_BOTTOM, text, FontId::proportional(13.0), color);
    }

    /// Returns where it has been dragged to, if it has.
    fn handle(&self, ui: &Ui, name: &str, point: Vec3, color: Color32) -> Option<Vec3> {
        let at = self.on_screen(point);
        let grip = Rect::from_center_size(at, vec2(20.0, 20.0)).intersect(self.painter.clip_rect());
        let response =
            ui.interact(grip, Id::unique(("map", name)), Sense::drag()).on_hover_cursor(egui::CursorIcon::Grab);
        self.painter.circle(at, 5.5, color, Stroke::new(1.5, Color32::BLACK));
        self.text(at - vec2(0.0, 7.0), name, color);
        let pointer = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO)?;
        Some(point + self.in_level(self.painter.clip_rect().clamp(pointer) - at))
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

pub fn map(ui: &mut Ui, session: &Session, study: &Study, size: egui::Vec2, view: &mut MapView, wishes: &mut Wishes) {
    let (frame, atlas, you) = (session.level.frame, &study.atlas, session.player.next_state(&session.level).position);
    ui.scope(|ui| {
        ui.spacing_mut().slider_width = size.y;
        let widget = height_slider(&frame, atlas.space, study.options.slice, |height| wishes.options.slice = height);
        ui.add(widget.vertical().show_value(false)).on_hover_text("The height at which the map slices the level.");
    });
    let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
    if view.space.replace((atlas.space, study.options.flight)) != view.space {
        view.place = None;
    }
    let (center, zoom) = view.place.get_or_insert_with(|| {
        let extent = (frame.up.upright() * (atlas.space.max - atlas.space.min)).abs();
        let whole = (atlas.space.center(), (size.x / extent.x).min(size.y / extent.z));
        match (study.center, study.options.tool) {
            (Some(center), Tool::Flight) => (center, size.y / frame.units(8.0)),
            (Some(_), _) => whole,
            (None, _) => (you, size.y / frame.units(50.0)),
        }
    });
    let sheet = Sheet { painter, frame, center: *center, zoom: *zoom };
    *center -= sheet.in_level(response.drag_delta());
    if let Some(pointer) = response.hover_pos() {
        *zoom = (*zoom * (0.004 * ui.input(|input| input.smooth_scroll_delta.y)).exp()).clamp(1e-9, 1e9);
        let point = sheet.center + sheet.in_level(pointer - response.rect.center());
        let cell =
            atlas.path_to(point + frame.up.vector() * (study.options.slice - point.dot(frame.up.vector()))).last();
        wishes.hovered = cell.filter(|_| study.options.tool == Tool::Explore);
        wishes.hovered.filter(|_| response.clicked()).into_iter().for_each(|node| wishes.select(node));
    }
    draw(&sheet, study);

    let options = &mut wishes.options;
    let drag =
        |name, point: &mut Vec3, color| *point = sheet.handle(ui, name, *point, color32(color)).unwrap_or(*point);
    match study.options.tool {
        Tool::Segment => {
            sheet.line([options.from, options.to], 2.0, Color32::WHITE);
            drag("from", &mut options.from, palette::WHITE);
            drag("to", &mut options.to, palette::WHITE);
        }
        Tool::Sphere => {
            sheet.painter.circle_stroke(
                sheet.on_screen(options.sphere),
                options.radius * sheet.zoom,
                Stroke::new(1.5, color32(palette::BODY)),
            );
            drag("sphere", &mut options.sphere, palette::BODY);
        }
        Tool::Explore => sheet
            .handle(ui, "you", you, color32(palette::YOU))
            .into_iter()
            .for_each(|to| wishes.ask(StudyCommand::MovePlayer(to))),
        _ => {
            if let Subject::Flight(states) = &study.story.subject {
                states
                    .windows(2)
                    .take(study.step_index() + 1)
                    .for_each(|pair| sheet.line([pair[0].position, pair[1].position], 1.5, color32(palette::WISH)));
                let now = states[(study.step_index() + 1).min(states.len() - 1)];
                sheet.painter.circle_stroke(
                    sheet.on_screen(now.position),
                    now.setup.size.radius * sheet.zoom,
                    Stroke::new(1.5, color32(palette::BODY)),
                );
            }
        }
    }
}

fn draw(sheet: &Sheet, study: &Study) {
    let (atlas, division) = (&study.atlas, &study.division);
    let slice = Plane { normal: sheet.frame.up.vector(), offset: study.options.slice };
    sheet.painter.rect_filled(sheet.painter.clip_rect(), 4, CANVAS);
    let plane_of = |node: NodeId| line_through(&atlas.clip(node, atlas.tree.node(node).plane?), slice);
    let ancestors = atlas.lineage(study.hovered.unwrap_or(study.current_node())).skip(1).take(ANCESTORS);
    ancestors.filter_map(plane_of).for_each(|ends| sheet.line(ends, 1.0, Color32::from_gray(95)));
    if let Some(ends) = division.plane.as_ref().and_then(|(_, polygon)| line_through(polygon, slice)) {
        sheet.line(ends, 1.5, Color32::WHITE);
    }
    let is_own = |index: usize| division.own.iter().take(64).any(|(own, _)| *own == index);
    for &(index, ends) in study.lines.iter().filter(|(_, ends)| sheet.shows(*ends)) {
        match division.side_of(index) {
            _ if is_own(index) => sheet.line(ends, 3.0, color32(palette::CHOSEN)),
            Some(Side::Back) => sheet.dashed_line(ends, color32(palette::BACK)),
            Some(side) => sheet.line(ends, 3.0, color32(palette::of_side(side))),
            None => sheet.line(ends, 1.5, Color32::from_gray(150)),
        }
    }
    let is_few = atlas.tree.triangles().len() <= FEW_TRIANGLES && study.options.tool != Tool::Flight;
    for (index, triangle) in atlas.tree.triangles().iter().enumerate().take(if is_few { FEW_TRIANGLES } else { 0 }) {
        let [a, b, c] = triangle.corners;
        [[a, b], [b, c], [c, a]].into_iter().for_each(|ends| sheet.line(ends, 1.0, Color32::from_gray(150)));
        sheet.text(
            sheet.on_screen((a + b + c) / 3.0) + vec2(10.0, -2.0),
            &format!("t{index}"),
            Color32::from_gray(220),
        );
    }
    sheet.painter.text(
        sheet.painter.clip_rect().left_top() + vec2(6.0, 4.0),
        Align2::LEFT_TOP,
        "Map",
        FontId::proportional(12.0),
        Color32::GRAY,
    );
}
