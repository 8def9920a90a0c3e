//! The rows of a tick, with those of its ghost beside them.

use egui::{Align2, Button, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextStyle, Ui, vec2};

use crate::inspect::palette;
use crate::inspect::trace::TraceRow;
use crate::level::Level;
use crate::text::length;
use crate::viewer::tab_command::Whose;
use crate::viewer::tabs::inspect::cursor::Cursor;
use crate::viewer::widgets::color32;

const ROW_HEIGHT: f32 = 17.0;
const MIN_ROWS: f32 = 5.0;

/// How far the right edges of the columns "depth" and "moved" are from a row's.
const INSETS: [f32; 2] = [62.0, 4.0];

/// Takes as much of the height `room` as the rows need. Returns the row that was clicked.
pub fn row_table(ui: &mut Ui, level: &Level, cursor: &Cursor, room: f32) -> Option<(Whose, usize)> {
    let sides = &[Whose::Body, Whose::Ghost][..1 + usize::from(cursor.ghost_trace.is_some())];
    let width = (ui.available_width() - 8.0) / sides.len() as f32;
    if let Some(line) = cursor.first_difference {
        ui.colored_label(color32(palette::WISH), format!("Row {} is the first that differs.", line + 1));
    }
    let mut clicked = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().button_padding.y = 0.0;
        ui.horizontal(|ui| sides.iter().for_each(|whose| heading(ui, *whose, width)));
        scroll_area(ui, cursor, room).show_rows(ui, ROW_HEIGHT, cursor.pairs.len(), |ui, shown| {
            for line in shown {
                let cells = ui.horizontal(|ui| {
                    for (&whose, row) in sides.iter().zip(cursor.pairs[line]) {
                        let Some(row) = row else {
                            ui.allocate_space(vec2(width, ROW_HEIGHT));
                            continue;
                        };
                        let is_selected = cursor.selected == (whose, row);
                        if row_button(ui, level, &cursor.trace_of(whose).rows[row], is_selected, width) {
                            clicked = Some((whose, row));
                        }
                    }
                });
                if cursor.first_difference == Some(line) {
                    let stroke = Stroke::new(1.0, color32(palette::WISH));
                    ui.painter().rect_stroke(cells.response.rect, 2, stroke, StrokeKind::Inside);
                }
            }
        });
    });
    clicked
}

/// When the tick or the selection changes, it scrolls to the selected row. With the last row selected, as after a
/// seek, it prefers the first row that differs.
fn scroll_area(ui: &Ui, cursor: &Cursor, room: f32) -> ScrollArea {
    let all_rows = cursor.pairs.len() as f32 * ROW_HEIGHT;
    let height = all_rows.min(room).max(MIN_ROWS * ROW_HEIGHT);
    let area = ScrollArea::vertical().id_salt("rows").max_height(height).min_scrolled_height(height).auto_shrink(false);
    let (whose, row) = cursor.selected;
    let selected = cursor.pairs.iter().position(|pair| pair[whose as usize] == Some(row)).unwrap_or(0);
    let line = cursor.first_difference.filter(|_| selected + 1 == cursor.pairs.len()).unwrap_or(selected);
    let id = egui::Id::unique("shown row");
    let shown = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, (usize::MAX, 0)), (cursor.tick, line)));
    if shown == (cursor.tick, line) {
        return area;
    }
    area.vertical_scroll_offset((line as f32 * ROW_HEIGHT - height / 2.0).min(all_rows - height).max(0.0))
}

fn heading(ui: &mut Ui, whose: Whose, width: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::hover());
    response.on_hover_text(
        "\"depth\" is how deep the body is in the row's triangle, and \"moved\" how far the row moves it.",
    );
    let name = if whose == Whose::Body { "body" } else { "ghost" };
    let font = TextStyle::Body.resolve(ui.style());
    ui.painter().text(rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, name, font, color32(whose.color()));
    figures(ui, rect, ["depth".into(), "moved".into()], ui.visuals().text_color());
}

/// The row's title, its depth, and how far it moved the body. Returns whether it was clicked.
fn row_button(ui: &mut Ui, level: &Level, row: &TraceRow, is_selected: bool, width: f32) -> bool {
    let widget = Button::selectable(is_selected, RichText::new(row.title()).size(12.5))
        .right_text(egui::Atom::default())
        .min_size(vec2(width, ROW_HEIGHT));
    let response = ui.add(widget).on_hover_text(row.sentence(level));
    let in_words = |value: f32| if value == 0.0 { String::new() } else { length(level.frame.metres(value)) };
    let values = [row.event.depth().unwrap_or(0.0), row.moved()];
    figures(ui, response.rect, values.map(in_words), ui.visuals().strong_text_color());
    response.clicked()
}

fn figures(ui: &Ui, row: Rect, texts: [String; 2], color: egui::Color32) {
    for (text, inset) in texts.into_iter().zip(INSETS) {
        let at = row.right_center() - vec2(inset, 0.0);
        ui.painter().text(at, Align2::RIGHT_CENTER, text, egui::FontId::proportional(12.5), color);
    }
}
