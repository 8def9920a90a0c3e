//! The cards in front of the view: the help, and the questions of which level to open and in which unit.

use egui::{Align2, Grid, ScrollArea, Ui};

use super::controls::button;
use super::layout::{between_columns, dialog};
use crate::level::{Basis, Level, Source, unit_name};
use crate::text::printable;
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::file_choice::LevelChoice;
use crate::viewer::shortcuts::{GLOBAL_SHORTCUTS, Shortcut};
use crate::viewer::view::ViewCommand;

const LIST_HEIGHT: f32 = 320.0;

pub fn level_choice(ui: &Ui, LevelChoice { heading, sources, .. }: &LevelChoice, commands: &mut Vec<Command>) {
    dialog(ui, "level choice", |ui| {
        ui.heading(heading);
        let list = ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
        list.show_rows(ui, ui.spacing().interact_size.y, sources.len(), |ui, rows| {
            for index in rows {
                let name = match &sources[index] {
                    Source::Packed { entry, .. } => printable(&entry.to_string_lossy()),
                    source => source.to_string(),
                };
                if button(ui, &name, "Open this one.") {
                    commands.push(Command::ChooseLevel(index));
                }
            }
        });
        ui.separator();
        if button(ui, "Cancel", "Open none of them.") {
            commands.push(Command::CancelLoad);
        }
    });
}

/// `scales` are the likely lengths of the unit. Each is shown with the size that the level would have.
pub fn unit_question(ui: &Ui, level: &Level, scales: &[f64], commands: &mut Vec<Command>) {
    let question = if level.scale_basis == Basis::Stated {
        "The level's size is absurd in the unit that its file states. Which is right?"
    } else {
        "The file states no unit, and the guess is unsure. Which is right?"
    };
    between_columns(ui, "unit question", Align2::CENTER_BOTTOM, |ui| {
        ui.colored_label(ui.visuals().warn_fg_color, question);
        ui.horizontal_wrapped(|ui| {
            for &scale in scales {
                let text = format!("{}: {} across", unit_name(scale), level.width_at(scale));
                let response = ui.add(
                    egui::Button::new(text).wrap_mode(egui::TextWrapMode::Extend).selected(scale == level.frame.scale),
                );
                if response.on_hover_text("Use this unit. The Level panel has all the others.").clicked() {
                    commands.push(Command::document(DocumentCommand::SetScale(scale)));
                }
            }
        });
    });
}

/// Lists a tab's controls, and then the global ones.
pub fn help_panel(ui: &mut Ui, tab: &str, held: &[(&str, &str)], own: &[Shortcut], commands: &mut Vec<Command>) {
    let steering = held.iter().map(|&(keys, about)| (keys.to_owned(), about));
    let shortcuts = own.iter().chain(GLOBAL_SHORTCUTS).map(|shortcut| (shortcut.keys.join(", "), shortcut.about));
    dialog(ui, "help", |ui| {
        ui.heading(format!("Controls: {tab}"));
        Grid::new("controls").spacing([20.0, 3.0]).show(ui, |ui| {
            for (keys, about) in steering.chain(shortcuts) {
                ui.strong(keys);
                ui.label(about);
                ui.end_row();
            }
        });
        ui.add_space(4.0);
        ui.label("Keys that move go by their place on a US keyboard.");
        if button(ui, "Close", "F1 opens this again.") {
            commands.push(Command::View(ViewCommand::ToggleHelp));
        }
    });
}
