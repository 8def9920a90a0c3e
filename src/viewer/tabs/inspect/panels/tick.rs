use egui::{RichText, Ui};

use super::rows::row_table;
use crate::level::Level;
use crate::sim::Mode;
use crate::text::{length, printable};
use crate::viewer::tab_command::InspectCommand;
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{button, figure, table, vector};

pub const ABOUT: &str = "The tick under the cursor, run again by the real solver while an observer takes notes. \
                         Of a logged path, only the move is known. The up and down arrows go through the rows.";

/// The room that is kept under the rows, for the selected one's sentence and figures.
const DETAILS_HEIGHT: f32 = 190.0;

/// `floor` is how far down the view the panel may reach.
pub fn tick_panel(ui: &mut Ui, level: &Level, review: &Review, floor: f32, commands: &mut Vec<InspectCommand>) {
    let cursor = &review.cursor;
    let stats = review.stats.get(cursor.tick);
    if let Some(verdict) = stats.map(|stats| stats.verdict) {
        if verdict.marks.any() {
            let color = if verdict.faults.any() { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
            ui.colored_label(color, format!("Marked: {}", verdict.describe(level)));
        } else if verdict.is_held_up {
            ui.label("The body is held up.");
        }
    }
    let room = floor - ui.cursor().top() - DETAILS_HEIGHT;
    if let Some((whose, row)) = row_table(ui, level, cursor, room) {
        commands.push(InspectCommand::SelectRow(whose, row));
    }
    let (trace, row) = (cursor.trace_of(cursor.selected.0), cursor.selected_row());
    ui.label(RichText::new(row.sentence(level)).strong());
    table(ui, "row", 2, |ui| {
        let name = if trace.after.body.mode() == Mode::Walk { "Feet" } else { "Centre" };
        let about = "Where this row leaves the body. It is the point that `replay` and `verify` print.";
        figure(ui, name, about, vector(level.frame.in_file(row.to - trace.lift(level))));
        if let Some(contact) = row.event.contact() {
            let about = "The triangle's nearest point. The orange square is its plane.";
            figure(ui, "Contact", about, vector(level.frame.in_file(contact.point)));
            figure(ui, "Normal", "The direction from the contact to the body.", vector(contact.normal.into()));
            let object = level.names(contact.triangle).0;
            if !object.is_empty() {
                figure(ui, "Object", "The object that the triangle belongs to.", printable(object));
            }
        }
        if let Some(gap) = stats.and_then(|stats| stats.true_gap) {
            let about =
                "From the body's surface to the nearest of all triangles, after the tick. Below zero it is inside.";
            figure(ui, "True gap", about, length(level.frame.metres(gap)));
        }
    });
    if button(ui, "Copy table", "Copy the selected row's whole table at full precision, for a spreadsheet.") {
        ui.copy_text(trace.table(level));
    }
}
