use egui::{Button, RichText, ScrollArea, Ui, vec2};

use crate::inspect::trace::{Deed, TABLE_HEADER, Trace};
use crate::level::Level;
use crate::text::length;
use crate::viewer::session::{Rewind, RewindCommand, RewindOptions};
use crate::viewer::ui::widgets::{button, choice, figure, switch, table, vector};

pub const ABOUT: &str = "The tick under the cursor, run again by the real solver while an observer takes notes. \
                         The up and down arrows go through the rows. Drag to circle the body, and use the wheel to zoom.";

const ROWS_HEIGHT: f32 = 122.0;

pub fn tick_panel(
    ui: &mut Ui,
    level: &Level,
    rewind: &Rewind,
    options: &mut RewindOptions,
    asked: &mut Vec<RewindCommand>,
) {
    let vitals = rewind.vitals.get(rewind.tick);
    if let Some(marks) = vitals.map(|vitals| vitals.marks).filter(|marks| marks.any()) {
        ui.colored_label(ui.visuals().error_fg_color, format!("Marked: {}", marks.names().join(", ")));
    }
    asked.extend(rows(ui, level, &rewind.trace, rewind.row).map(RewindCommand::SelectRow));
    let row = &rewind.trace.rows[rewind.row];
    ui.label(RichText::new(row.sentence(level)).strong());
    table(ui, "row", 2, |ui| {
        figure(
            ui,
            "Position",
            "Where this row leaves the centre of the body's lowest ball.",
            vector(level.frame.in_file(row.to)),
        );
        if let Deed::Pass { contact, .. } = row.deed {
            figure(
                ui,
                "Contact",
                "The triangle's nearest point. The orange square is its plane.",
                vector(level.frame.in_file(contact.point)),
            );
            figure(ui, "Normal", "The direction from the contact to the body.", vector(contact.normal.into()));
        }
        if let Some(gap) = vitals.and_then(|vitals| vitals.true_gap) {
            let about =
                "From the body's surface to the nearest of all triangles, after the tick. Below zero it is inside.";
            figure(ui, "True gap", about, length(level.frame.metres(gap)));
        }
        let about =
            "Draws every arrow this many times as long as the move or depth that it stands for. Yellow is the wish.";
        let factors = [(1.0, "×1", about), (10.0, "×10", about), (100.0, "×100", about), (1000.0, "×1000", about)];
        choice(ui, "Arrows", about, &mut options.exaggeration, &factors);
    });
    ui.horizontal_wrapped(|ui| {
        let about = "Circle the selected pass's contact point, to zoom in on it.";
        options.looks_at_contact ^= switch(ui, "Look at contact", about, options.looks_at_contact);
        options.is_first_person ^= switch(ui, "Player's view", "See what the player saw.", options.is_first_person);
        let about = "Run every tick again with no tree, on all the triangles. A tick that ends elsewhere is marked.";
        options.checks_brute_force ^= switch(ui, "Brute force", about, options.checks_brute_force);
        if button(ui, "Copy table", "Copy every row at full precision, for a spreadsheet.") {
            let lines = rewind.trace.rows.iter().map(|row| row.numbers(level));
            ui.copy_text(lines.fold(TABLE_HEADER.to_owned(), |all, line| all + "\n" + &line));
        }
    });
}

/// Each row with how far it moved the body and, for a pass, the depth. Returns the one that was clicked.
fn rows(ui: &mut Ui, level: &Level, trace: &Trace, selected: usize) -> Option<usize> {
    let (mut clicked, height) = (None, ui.spacing().interact_size.y);
    ui.horizontal(|ui| {
        ui.add_space(ui.available_width() - 122.0);
        ui.label("depth").on_hover_text("How deep the body was in the triangle before the pass.");
        ui.add_space(26.0);
        ui.label("moved").on_hover_text("How far the row moved the body.");
    });
    let mut area = ScrollArea::vertical()
        .id_salt("rows")
        .max_height(ROWS_HEIGHT)
        .min_scrolled_height(ROWS_HEIGHT)
        .auto_shrink(false);
    let id = egui::Id::unique("selected row");
    if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, usize::MAX), selected)) != selected {
        area = area.vertical_scroll_offset(
            (selected as f32 * height - ROWS_HEIGHT / 2.0).min(trace.rows.len() as f32 * height - ROWS_HEIGHT).max(0.0),
        );
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, height, trace.rows.len(), |ui, shown| {
            for index in shown {
                let row = &trace.rows[index];
                let widget = Button::selectable(index == selected, row.title())
                    .right_text(egui::Atom::default())
                    .min_size(vec2(ui.available_width(), height));
                let response = ui.add(widget).on_hover_text(row.sentence(level));
                let depth = if let Deed::Pass { depth, .. } = row.deed { depth } else { 0.0 };
                for (value, inset) in
                    [(depth, 72.0), (row.from.distance(row.to), 6.0)].into_iter().filter(|(value, _)| *value != 0.0)
                {
                    let (font, color) = (egui::TextStyle::Body.resolve(ui.style()), ui.visuals().strong_text_color());
                    let at = response.rect.right_center() - vec2(inset, 0.0);
                    ui.painter().text(at, egui::Align2::RIGHT_CENTER, length(level.frame.metres(value)), font, color);
                }
                clicked = clicked.or(response.clicked().then_some(index));
            }
        });
    });
    clicked
}
