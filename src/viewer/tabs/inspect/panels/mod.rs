//! The Inspect tab's panels, with a file for each.

mod compare;
mod keep;
mod path;
mod player;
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
use crate::viewer::tab_command::InspectCommand;
use crate::viewer::tabs::tab::TabView;
use crate::viewer::widgets::{COLUMN_WIDTH, button, column_above, section, wide_column_above, with_draft};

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
    if options.is_plain_player {
        return player::player_bar(ui, review, commands);
    }
    let floor =
        with_draft(ui, &level.source, |ui, zoom| timeline::timeline(ui, level, review, zoom, &mut options, &mut own));
    let width = if review.cursor.ghost_trace.is_some() { TWO_TRACES_WIDTH } else { COLUMN_WIDTH };
    wide_column_above(ui, Align2::LEFT_TOP, width, floor, |ui| {
        let title = format!("Inside the {}", review.history.noun());
        section(ui, &title, tick::ABOUT, true, |ui| tick::tick_panel(ui, level, review, floor, &mut own));
    });
    column_above(ui, Align2::RIGHT_TOP, floor, |ui| {
        if is_watching {
            section(ui, "Watching", ABOUT_WATCHING, true, |ui| {
                ui.horizontal(|ui| {
                    options.is_plain_player |= button(ui, "Only play it", "Put the rows and the plots away again.");
                    player::back_button(ui, commands);
                });
            });
        }
        if log.open.is_some() || log.progress.is_some() {
            section(ui, "Path", path::ABOUT, true, |ui| {
                path::path_panel(ui, &view.document.level, review.cursor.trace.after.body, log, &mut own)
            });
        }
        section(ui, "Compare", compare::ABOUT, true, |ui| {
            with_draft(ui, &level.source, |ui, settings| {
                let can_resume = !is_watching && log.open.is_none();
                compare::compare_panel(ui, level, review, can_resume, settings, &mut options, &mut own)
            })
        });
        section(ui, "From the side", side::ABOUT, true, |ui| side::side_panel(ui, level, review));
        section(ui, "Show", show::ABOUT, false, |ui| show::show_panel(ui, review, &mut options));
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
