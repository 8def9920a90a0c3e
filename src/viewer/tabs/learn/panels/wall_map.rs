//! A tree of walls on the map: its cells, its planes and its named pieces.

use egui::Color32;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::edits::Edits;
use crate::geom::Side;
use crate::inspect::explain::Subject;
use crate::inspect::palette;
use crate::inspect::slice::line_through;
use crate::inspect::wall_pieces::WallPiece;
use crate::inspect::walls::HandBuilt;
use crate::viewer::lessons::Tool;
use crate::viewer::tabs::learn::scene::shaded_cells;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{MapCanvas, color32};

/// With more pieces than this, their names would cover each other.
const MAX_NAMED_PIECES: usize = 60;

// In points.
const TICK_LENGTH: f32 = 8.0;
const NAME_OFFSET: f32 = 13.0;
const PICK_REACH: f32 = 12.0;

pub fn draw_walls(canvas: &MapCanvas, state: &LearnState) {
    draw_cells(canvas, state);
    let (navigator, tool) = (&state.shown.navigator, state.options.tool);
    let half_way_up = crate::geom::Plane { normal: Vec3::Y, offset: navigator.space.center().y };
    if let Some(ends) = state.partition().plane.as_ref().and_then(|(_, polygon)| line_through(polygon, half_way_up))
        && !(tool == Tool::Cells && state.awaits_prediction())
    {
        canvas.line(ends, 1.5, Color32::WHITE);
    }
    for piece in navigator.wall_pieces() {
        let color = match tool {
            Tool::Paint => color32(palette::of_wall(piece.wall)),
            Tool::Choose if navigator.is_placed(piece.node) => Color32::from_gray(130),
            _ => Color32::from_gray(225),
        };
        canvas.line(piece.ends, 3.5, color);
        canvas.line([piece.middle(), beside(canvas, piece, TICK_LENGTH)], 2.0, color);
    }
    for (piece, side) in state.partition().walls.iter().filter(|_| !matches!(tool, Tool::Paint | Tool::Cells)) {
        match side {
            Some(Side::Back) => {
                canvas.erase(piece.ends, 5.0);
                canvas.dashed_line(piece.ends, color32(palette::BACK));
            }
            _ => canvas.line(piece.ends, 4.0, color32(side.map_or(palette::CHOSEN, palette::of_side))),
        }
    }
    // Beside the walls, the cells' own labels need the place.
    let offset = if tool == Tool::Cells { 0.0 } else { -NAME_OFFSET };
    for piece in navigator.wall_pieces().iter().filter(|_| navigator.wall_pieces().len() <= MAX_NAMED_PIECES) {
        canvas.label(beside(canvas, piece, offset), &piece.name, Color32::WHITE);
    }
    if let Subject::Painting(painting) = &state.explanation.subject {
        let painted = &painting.by_tree.pieces[..state.explanation.painted_by(state.step_index())];
        let mut layout = canvas.label_layout();
        for (number, piece) in (1..).zip(painted).filter(|_| painted.len() <= MAX_NAMED_PIECES) {
            canvas.badge(&mut layout, beside(canvas, piece, 1.5 * TICK_LENGTH), &number.to_string(), Color32::WHITE);
        }
    }
}

/// The cells' edges are the planes, as far as each divides anything.
fn draw_cells(canvas: &MapCanvas, state: &LearnState) {
    let (cells, is_about_cells) = (&state.shown.cells, state.options.tool == Tool::Cells);
    if is_about_cells && state.awaits_prediction() {
        return;
    }
    for (cell, color) in shaded_cells(state) {
        canvas.fill(&cell.outline, color32(color));
    }
    for cell in &cells.all {
        for (from, to) in cell.outline.iter().zip(cell.outline.iter().cycle().skip(1)) {
            canvas.line([*from, *to], 1.0, Color32::from_gray(95));
        }
        if let Some(is_inside) =
            cell.parent.and_then(|(_, is_front)| cells.is_inside(is_front)).filter(|_| is_about_cells)
        {
            canvas.label(
                canvas.middle_in_view(&cell.outline),
                if is_inside { "in" } else { "out" },
                Color32::from_gray(200),
            );
        }
    }
}

/// So many points in front of the piece's middle.
fn beside(canvas: &MapCanvas, piece: &WallPiece, points: f32) -> Vec3 {
    piece.middle() + (piece.ends[1] - piece.ends[0]).cross(Vec3::Y).normalize_or_zero() * canvas.units(points)
}

/// Hovers or picks the piece under the pointer, of those that are yet to be placed.
pub fn choose_splitter(canvas: &MapCanvas, built: &HandBuilt, edits: &mut Edits) {
    let Some(pointer) = canvas.hovered_point(0.0) else { return };
    let distances =
        built.choices.iter().map(|piece| distance_to_wall(piece.ends.map(Vec3::xz), pointer.xz())).enumerate();
    let nearest =
        distances.filter(|(_, distance)| *distance < canvas.units(PICK_REACH)).min_by(|a, b| a.1.total_cmp(&b.1));
    match nearest {
        Some((index, _)) if canvas.response.clicked() => {
            edits.options.picks.push(HandBuilt::pick_of(&built.choices[index]))
        }
        _ => edits.options.hovered_choice = nearest.map(|(index, _)| index),
    }
}

pub fn distance_to_wall([from, to]: [Vec2; 2], point: Vec2) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
