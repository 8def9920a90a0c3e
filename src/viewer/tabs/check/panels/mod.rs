//! The Check tab's panels, with a file for each.

mod findings;
mod plan;
mod run;
mod selection;

use egui::{Align2, Ui};

use super::state::CheckState;
use crate::viewer::command::Command;
use crate::viewer::play::PlayCommand;
use crate::viewer::tabs::TabView;
use crate::viewer::widgets::{column, preset_commands, section, speed_row, table, walker_rows, with_draft};

const ABOUT_WALKER: &str = "The body that is sent through the level. The check runs again when you change it.";

pub fn show(ui: &mut Ui, state: &CheckState, view: &TabView, commands: &mut Vec<Command>) {
    let TabView { document, play, check, .. } = *view;
    let (level, selected) = (&document.level, state.selected.subject);
    column(ui, Align2::LEFT_TOP, |ui| {
        section(ui, "Verdict", run::ABOUT_VERDICT, true, |ui| {
            run::verdict_panel(ui, level, check, commands);
            let exits = check.result().map_or(&[][..], |result| &result.report.exits);
            findings::exit_rows(ui, exits, selected, commands);
        });
        if let Some(result) = check.result() {
            section(ui, "Findings", findings::ABOUT, true, |ui| {
                findings::findings_panel(ui, level, result, selected, commands);
                findings::unused_acceptances(ui, check, commands);
            });
        }
        if !check.goals.is_empty() || !check.answers.spots.is_empty() || !check.forbidden.is_empty() {
            section(ui, "Goals and forbidden places", findings::ABOUT_GOALS, true, |ui| {
                findings::goals_panel(ui, check, selected, commands)
            });
        }
        let coverage = check.result().and_then(|result| result.report.coverage.as_ref());
        if let Some(pieces) = coverage.map(|coverage| &coverage.unreached).filter(|pieces| !pieces.is_empty()) {
            section(ui, "Not reached", findings::ABOUT_UNREACHED, false, |ui| {
                findings::unreached_panel(ui, level, pieces, selected, commands)
            });
        }
        section(ui, "Run and save", run::ABOUT, true, |ui| run::run_panel(ui, level, play, check, commands));
    });
    column(ui, Align2::RIGHT_TOP, |ui| {
        section(ui, "Plan", plan::ABOUT, true, |ui| {
            with_draft(ui, &level.source, |ui, plan| plan::plan_panel(ui, level, state, check, plan, commands))
        });
        section(ui, "Selection", selection::ABOUT, true, |ui| {
            selection::selection_panel(ui, level, &state.selected, check, commands)
        });
        section(ui, "Walker", ABOUT_WALKER, false, |ui| {
            table(ui, "walker", 2, |ui| {
                let mut walker = play.bodies().walker;
                if let Some(preset) = walker_rows(ui, &level.frame, &mut walker) {
                    commands.extend(preset_commands(preset, level));
                }
                if walker != play.bodies().walker {
                    commands.push(Command::play(PlayCommand::SetWalker(walker)));
                }
                speed_row(ui, "How fast it runs, and so how far it jumps.", play.bodies().speed, commands);
            })
        });
    });
    selection::pointer_hint(ui, &state.pointed, check);
}
