//! Shares the window out between the 3D view, the map, the diagram and the rest, by what the tool is about.

use egui::{Area, CursorIcon, Id, Rect, Sense, Ui, UiBuilder, Vec2, pos2, vec2};

use crate::viewer::lessons::Tool;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::GAP;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    /// Nothing covers the 3D view here.
    Scene,
    Map,
    Tree,
    Code,
    Pictures,
    Plots,
}

/// A grid of two by two, in which a pane can take several cells.
pub struct Arrangement {
    /// By row and column.
    cells: [[Pane; 2]; 2],
    /// The fractions that the first column and the first row take, until the user drags a gap.
    split: Vec2,
}

pub fn arrangement(state: &LearnState) -> Arrangement {
    use Pane::*;
    // A large level is best seen in 3D, and its tree is deep. A small one is best seen on the map.
    let is_large = state.framing.center.is_none();
    let (cells, split) = match state.options.tool {
        Tool::Weights if state.samples.is_empty() => ([[Scene, Scene], [Scene, Scene]], Vec2::splat(0.5)),
        Tool::Weights => ([[Plots, Plots], [Plots, Plots]], Vec2::splat(0.5)),
        Tool::Draw | Tool::Choose => ([[Map, Scene], [Map, Tree]], vec2(0.56, 0.42)),
        Tool::Paint => ([[Map, Pictures], [Tree, Code]], vec2(0.42, 0.62)),
        Tool::Flight | Tool::Walk | Tool::Ride => ([[Map, Scene], [Map, Code]], vec2(0.44, 0.54)),
        Tool::Nodes if is_large => ([[Scene, Tree], [Map, Tree]], vec2(0.62, 0.6)),
        Tool::Nodes => ([[Map, Scene], [Tree, Tree]], vec2(0.45, 0.58)),
        Tool::Sphere if state.navigator.tree.node_count() == 1 => ([[Map, Scene], [Map, Code]], vec2(0.44, 0.54)),
        _ if is_large => ([[Scene, Tree], [Map, Code]], vec2(0.5, 0.58)),
        _ => ([[Map, Scene], [Tree, Code]], vec2(0.46, 0.56)),
    };
    Arrangement { cells, split }
}

/// Gives each pane its part of `room`, and lets the user drag the gaps between them.
pub fn lay_out(ui: &Ui, Arrangement { cells, split }: Arrangement, room: Rect) -> Vec<(Pane, Rect)> {
    let id = Id::unique(("split", cells));
    let mut split = ui.data(|data| data.get_temp(id)).unwrap_or(split);
    let room = room.union(Rect::from_min_size(room.min, Vec2::splat(10.0 * GAP)));
    let middle = room.min + split * room.size();
    let columns = [room.left()..=middle.x - GAP / 2.0, middle.x + GAP / 2.0..=room.right()];
    let rows = [room.top()..=middle.y - GAP / 2.0, middle.y + GAP / 2.0..=room.bottom()];
    let cell = |row: usize, column: usize| Rect::from_x_y_ranges(columns[column].clone(), rows[row].clone());

    for (index, [left, right]) in cells.into_iter().enumerate() {
        if left != right {
            let gap = Rect::from_two_pos(cell(index, 0).right_top(), cell(index, 1).left_bottom());
            split.x = drag_gap(ui, index, gap, room).map_or(split.x, |to| to.x);
        }
        if cells[0][index] != cells[1][index] {
            let gap = Rect::from_two_pos(cell(0, index).left_bottom(), cell(1, index).right_top());
            split.y = drag_gap(ui, 2 + index, gap, room).map_or(split.y, |to| to.y);
        }
    }
    ui.data_mut(|data| _ = data.insert_temp(id, split));

    let mut panes: Vec<(Pane, Rect)> = Vec::new();
    for (row, column) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        match panes.iter_mut().find(|(pane, _)| *pane == cells[row][column]) {
            Some((_, rect)) => *rect = rect.union(cell(row, column)),
            None => panes.push((cells[row][column], cell(row, column))),
        }
    }
    panes
}

/// Draws a grip in the gap. Returns where it is dragged to, in fractions of `room`.
fn drag_gap(ui: &Ui, index: usize, gap: Rect, room: Rect) -> Option<Vec2> {
    let is_upright = gap.height() > gap.width();
    let area = Area::new(Id::unique(("gap", index))).fixed_pos(gap.min).constrain(false).fade_in(false);
    let shown = area.show(ui, |ui| {
        let response = ui.allocate_response(gap.size(), Sense::drag());
        let grip = Rect::from_center_size(gap.center(), if is_upright { vec2(4.0, 36.0) } else { vec2(36.0, 4.0) });
        ui.painter().rect_filled(grip.expand(1.0), 3, ui.visuals().window_fill);
        ui.painter().rect_filled(grip, 2, ui.style().interact(&response).fg_stroke.color);
        response.on_hover_cursor(if is_upright { CursorIcon::ResizeHorizontal } else { CursorIcon::ResizeVertical })
    });
    let to = (shown.inner.interact_pointer_pos()? - room.min) / room.size();
    Some(to.to_pos2().clamp(pos2(0.1, 0.1), pos2(0.9, 0.9)).to_vec2())
}

/// `contents` get exactly `rect`, as all the room that is available.
pub fn show(ui: &Ui, pane: Pane, rect: Rect, contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(pane)).fixed_pos(rect.min).constrain(false).fade_in(false);
    area.show(ui, |ui| {
        ui.set_min_size(rect.size());
        let mut inner = ui.new_child(UiBuilder::new().max_rect(rect));
        inner.set_clip_rect(rect);
        contents(&mut inner);
    });
}
