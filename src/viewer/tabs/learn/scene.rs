//! What the Learn tab draws over the level.

use glam::Vec3;

use super::state::LearnState;
use crate::inspect::draw::{Color, DrawList};
use crate::inspect::palette;
use crate::inspect::walls::Cell;
use crate::level::Level;
use crate::viewer::lessons::Tool;

/// Cells are drawn this far over the floor, in metres.
const CELL_LIFT: f32 = 0.02;

/// `eye` is the player's, if it is to be marked.
pub fn draw(state: &LearnState, level: &Level, shows_sides: bool, eye: Option<Vec3>) -> DrawList {
    let mut shapes = DrawList::default();
    let tool = state.options.tool;
    // Its own two pictures take the place of the 3D view.
    if tool == Tool::Paint {
        return shapes;
    }
    if shows_sides && tool != Tool::Cells {
        state.partition().draw(!state.awaits_prediction(), &mut shapes);
    }
    let has_floor = level.floor_plan().is_some() || tool.is_a_lessons_own();
    if state.lesson.is_some() && level.source.file().is_none() && !has_floor {
        draw_ground_grid(level, &mut shapes);
    }
    for (cell, color) in shaded_cells(state) {
        let outline: Vec<Vec3> = cell.outline.iter().map(|corner| *corner + Vec3::Y * CELL_LIFT).collect();
        shapes.polygon(&outline, color, 0.45);
    }
    state.explanation.draw(level, state.step_index(), &mut shapes);
    if let Some(eye) = eye {
        shapes.dot(eye, palette::YOU, 12.0);
        shapes.label(eye, "you", palette::YOU);
    }
    shapes
}

/// The leaves that the tool shows, each with its colour. That stays the same while other cells are divided.
pub fn shaded_cells(state: &LearnState) -> impl Iterator<Item = (&Cell, Color)> {
    let is_shown =
        state.options.tool == Tool::Choose || (state.options.tool == Tool::Cells && !state.awaits_prediction());
    state.shown.cells.all.iter().filter(move |_| is_shown).filter_map(|cell| {
        let (node, is_front) = cell.parent?;
        let piece = state.shown.navigator.wall_piece(node)?;
        let turn = state.options.picks.iter().position(|pick| pick.is_of(piece.wall, piece.ends));
        let turn = turn.filter(|_| state.hand_built.is_some()).unwrap_or(node as usize);
        let color = match state.shown.cells.is_inside(is_front).filter(|_| state.options.tool == Tool::Cells) {
            Some(true) => palette::INSIDE,
            Some(false) => palette::OUTSIDE,
            None => palette::KINDS[(2 * turn + usize::from(is_front)) % palette::KINDS.len()],
        };
        Some((cell, color))
    })
}

/// Lone triangles stand on nothing, and their places would be hard to see without a ground.
fn draw_ground_grid(level: &Level, shapes: &mut DrawList) {
    for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        for metres in -6..=6i8 {
            let middle = level.frame.local((across * f32::from(metres)).into());
            shapes.line(middle - along * 6.0, middle + along * 6.0, palette::WHITE.faded(0.3), 1.0);
        }
    }
}
