use egui::{RichText, Ui};

use super::Wishes;
use crate::viewer::command::Command;
use crate::viewer::lessons::LESSONS;
use crate::viewer::session::Study;
use crate::viewer::ui::widgets::button;

pub const ABOUT: &str = "Short lessons, each on a tiny scene. Opening one closes the level.";

pub fn lesson_panel(ui: &mut Ui, study: &Study, wishes: &mut Wishes) {
    let list = |ui: &mut Ui, commands: &mut Vec<Command>| {
        for (index, lesson) in LESSONS.iter().enumerate() {
            let entry = ui.selectable_label(study.lesson == Some(index), format!("{}. {}", index + 1, lesson.title));
            commands.extend(entry.on_hover_text(&lesson.text).clicked().then_some(Command::OpenLesson(index)));
        }
    };
    let Some(index) = study.lesson else { return list(ui, wishes.commands) };
    let lesson = &LESSONS[index];
    ui.menu_button(format!("{}. {}", index + 1, lesson.title), |ui| list(ui, wishes.commands))
        .response
        .on_hover_text("Choose another lesson.");
    ui.horizontal(|ui| {
        ui.toggle_value(&mut wishes.options.shows_answer, "Answer").on_hover_text("Show what happens, and why.");
        if index + 1 < LESSONS.len() && button(ui, "Next lesson", &LESSONS[index + 1].title) {
            wishes.commands.push(Command::OpenLesson(index + 1));
        }
    });
    ui.label(&lesson.text);
    ui.label(RichText::new(format!("Predict, then try: {}", lesson.predict)).strong());
    if study.options.shows_answer {
        ui.colored_label(ui.visuals().hyperlink_color, &lesson.answer);
    }
}
