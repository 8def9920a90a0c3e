//! A lesson's text, the student's prediction and the answer, and the list of lessons.

use egui::{Button, FontId, PointerButton, RichText, ScrollArea, TextStyle, Ui};

use super::edits::Edits;
use crate::viewer::command::{Command, open_lesson, open_sandbox};
use crate::viewer::lessons::{Course, LESSONS, Lesson, OpenLesson};
use crate::viewer::tab_command::LearnCommand;
use crate::viewer::widgets::{button, text_field, with_draft};

pub const ABOUT: &str =
    "Short lessons, each on a tiny scene, and a sandbox for your own walls. Opening one closes the level.";

/// In a window of this height, in points, a lesson fits in larger text.
const ROOM_FOR_LARGE_TEXT: f32 = 640.0;

/// The menu of lessons leaves this many points of the window's height free, and scrolls.
const MENU_MARGIN: f32 = 80.0;

/// The prediction that is being typed, with the title of its lesson.
#[derive(Clone, Default)]
struct Typed(String, String);

pub fn lesson_panel(ui: &mut Ui, lesson: &OpenLesson, has_moved_query: bool, edits: &mut Edits) {
    if ui.content_rect().height() >= ROOM_FOR_LARGE_TEXT {
        ui.style_mut().text_styles.insert(TextStyle::Body, FontId::proportional(15.0));
        ui.spacing_mut().item_spacing.y = 8.0;
    }
    let title = RichText::new(numbered_title(&lesson.course, lesson.index)).strong();
    let menu = ui.menu_button(title, |ui| {
        let height = ui.content_rect().height() - MENU_MARGIN;
        let list = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        list.show(ui, |ui| lesson_list(ui, Some(lesson), edits.commands));
    });
    menu.response.on_hover_text("Choose another lesson, or the sandbox.");
    // The answer takes the text's place, so that neither needs scrolling on a projector.
    if !edits.options.shows_answer {
        ui.label(&lesson.text);
    }
    ui.strong(&lesson.predict);
    // The first click on "Next lesson" puts another lesson's buttons under the pointer.
    let is_second_click = ui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
    match edits.options.prediction.clone() {
        None => edits.options.prediction = ask_for_prediction(ui, lesson).filter(|_| !is_second_click),
        Some(prediction) => outcome(ui, lesson, &prediction, edits.options.shows_answer),
    }
    ui.horizontal_wrapped(|ui| {
        let options = &mut edits.options;
        let answer = ui.add_enabled(options.prediction.is_some(), Button::new("Answer").selected(options.shows_answer));
        let answer =
            answer.on_hover_text("Show what happens, and why.").on_disabled_hover_text("Make your prediction first.");
        options.shows_answer ^= answer.clicked();
        if let Some(next) = lesson.course.get(lesson.index + 1)
            && button(ui, "Next lesson", &next.title)
            && !is_second_click
        {
            edits.commands.push(open_lesson(&lesson.course, lesson.index + 1));
        }
        if options.prediction.is_some() && !options.shows_answer && button(ui, "Predict again", "Take it back.") {
            options.prediction = None;
        }
        if has_moved_query {
            edits.button(ui, "Put back", "Put what you have dragged back where it started.", LearnCommand::ResetQuery);
        }
    });
}

fn ask_for_prediction(ui: &mut Ui, lesson: &Lesson) -> Option<String> {
    if lesson.choices.is_empty() {
        return with_draft(ui, &lesson.request().source, |ui, Typed(title, text)| {
            if *title != lesson.title {
                (*title, *text) = (lesson.title.clone(), String::new());
            }
            let is_entered =
                text_field(ui, "Predict", "Type what you expect, and then try it out.", text, "what you expect");
            (is_entered && !text.trim().is_empty()).then(|| std::mem::take(text))
        });
    }
    let row = ui.horizontal_wrapped(|ui| {
        ui.label("Predict:");
        let about = "Make this your prediction, and then try it out.";
        lesson.choices.iter().fold(None, |chosen, choice| button(ui, choice, about).then(|| choice.clone()).or(chosen))
    });
    row.inner
}

fn outcome(ui: &mut Ui, lesson: &Lesson, prediction: &str, shows_answer: bool) {
    let verdict = match &lesson.correct {
        _ if !shows_answer => " Now try it.",
        Some(correct) if correct == prediction => " That is right.",
        Some(_) => " That is not it.",
        None => "",
    };
    ui.label(format!("You predicted \"{prediction}\".{verdict}"));
    if shows_answer {
        ui.colored_label(ui.visuals().hyperlink_color, &lesson.answer);
    }
}

/// In a lesson from a file, that file's lessons come before the built-in ones.
pub fn lesson_list(ui: &mut Ui, current: Option<&OpenLesson>, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        if button(ui, "Sandbox", "Draw your own walls, and build their tree yourself.") {
            commands.push(open_sandbox());
        }
        if button(ui, "Open a file...", "Choose a sandbox, or a file of lessons. The key is O.") {
            commands.push(Command::Browse);
        }
    });
    let own = current.map(|lesson| &lesson.course).filter(|course| **course != *LESSONS);
    for course in own.into_iter().chain([&*LESSONS]) {
        ui.separator();
        for (index, lesson) in course.iter().enumerate() {
            let is_current = current.is_some_and(|open| open.index == index && open.course == *course);
            if ui.selectable_label(is_current, numbered_title(course, index)).on_hover_text(&lesson.text).clicked() {
                commands.push(open_lesson(course, index));
            }
        }
    }
}

fn numbered_title(course: &Course, index: usize) -> String {
    format!("{}. {}", index + 1, course[index].title)
}
