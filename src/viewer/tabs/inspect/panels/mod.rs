//! The Inspect tab's panels, with a file for each.

mod compare;
mod keep;
mod path;
mod rows;
mod show;
mod side;
mod tick;
mod timeline;

use egui::{Align2, Ui};

pub use keep::SuggestedPaths;
pub use path::Log;

use super::review::Review;
use crate::viewer::command::Command;
use crate::viewer::tab_command::{InspectCommand, TabId};
use crate::viewer::tabs::tab::TabView;
use crate::viewer::widgets::{
    COLUMN_WIDTH, beside_column_above, button, column_above, section, wide_column_above, with_draft,
};

/// The left column's width while it has the ghost's rows too.
const TWO_TRACES_WIDTH: f32 = 440.0;

const ABOUT_WATCHING: &str =
    "This is the check's own walker. Your body, your place and your history stay as they were.";

pub fn show(
    ui: &mut Ui,
    view: &TabView,
    review: &Review,
    log: Log,
    paths: SuggestedPaths,
    is_watching: bool,
    commands: &mut Vec<Command>,
) {
    let level = &view.document.level;
    let mut options = review.options.clone();
    let mut own = Vec::new();
    let floor =
        with_draft(ui, &level.source, |ui, zoom| timeline::timeline(ui, level, review, zoom, &mut options, &mut own));
    let width = if review.cursor.ghost_trace.is_some() { TWO_TRACES_WIDTH } else { COLUMN_WIDTH };
    wide_column_above(ui, Align2::LEFT_TOP, width, floor, |ui| {
        let title = format!("Inside the {}", review.history.noun());
        section(ui, &title, tick::ABOUT, true, |ui| tick::tick_panel(ui, level, review, floor, &mut own));
    });
    beside_column_above(ui, "side view", Align2::RIGHT_BOTTOM, floor, |ui| {
        section(ui, "From the side", side::ABOUT, true, |ui| side::side_panel(ui, level, review));
    });
    column_above(ui, Align2::RIGHT_TOP, floor, |ui| {
        if is_watching {
            section(ui, "Watching", ABOUT_WATCHING, true, |ui| {
                if button(ui, "Back to the check", "Close this replay. The key is K.") {
                    commands.push(Command::switch_tab(TabId::Check));
                }
            });
        }
        if log.open.is_some() || log.progress.is_some() {
            section(ui, "Path", path::ABOUT, true, |ui| {
                path::path_panel(ui, &view.document.level, view.play.bodies(), log, &mut own)
            });
        }
        section(ui, "Compare", compare::ABOUT, true, |ui| {
            with_draft(ui, &level.source, |ui, settings| {
                let can_resume = !is_watching && log.open.is_none();
                compare::compare_panel(ui, level, review, can_resume, settings, &mut options, &mut own)
            })
        });
        section(ui, "Show", show::ABOUT, log.open.is_none(), |ui| show::show_panel(ui, review, &mut options));
        if log.open.is_none() {
            section(ui, "Keep", keep::ABOUT, true, |ui| {
                keep::range_buttons(ui, review, &mut options.range);
                with_draft(ui, &level.source, |ui, typed| keep::save_fields(ui, paths, typed, &mut own));
            });
        }
    });
    if options != review.options {
        commands.push(Command::inspect(InspectCommand::Set(options)));
    }
    commands.extend(own.into_iter().map(Command::inspect));
}
