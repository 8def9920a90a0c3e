//! Starting and stopping the check, and the key to its colours.

use egui::Ui;

use crate::inspect::palette;
use crate::level::{BuiltIn, Level, LevelRequest, Source};
use crate::text::area;
use crate::viewer::command::Command;
use crate::viewer::level_check::{CheckStart, LevelCheck, LevelCheckCommand};
use crate::viewer::play::Play;
use crate::viewer::tab_command::TabId;
use crate::viewer::widgets::{button, duration, legend, progress_with_cancel, shown_in_play_switch};

pub const ABOUT: &str = "The walker is sent everywhere that it can get to: on foot, through doors, and by all that moves it. \
                         The check runs again by itself when the level's file, the walker or what is solid changes.";

pub fn run_panel(ui: &mut Ui, level: &Level, play: &Play, check: &LevelCheck, commands: &mut Vec<Command>) {
    start_buttons(ui, level, play, commands);
    let reached = check.ground().map(|ground| area(ground.area));
    if let Some(progress) = check.progress() {
        ui.label(format!("{} so far; {}", reached.as_deref().unwrap_or("Nothing"), progress.stage_name()));
        if progress_with_cancel(ui, progress.fraction(), "Stop the check, and keep what it has found.") {
            commands.push(Command::level_check(LevelCheckCommand::Stop));
        }
    } else if let Some(result) = check.result() {
        ui.strong(format!("The player reaches {}.", result.report.describe_coverage(&level.frame))).on_hover_text(
            format!(
                "The ground that the feet get to, of all that they could stand on. The check took {}.",
                duration(result.report.time)
            ),
        );
        if let Some(warning) = result.report.warning(level) {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
    } else if let Some(error) = check.error() {
        ui.colored_label(ui.visuals().error_fg_color, format!("The check cannot start: {error}."));
    } else {
        ui.label(
            "Sends the walker everywhere, to find where it can fall out or be trapped, and what it only just misses.",
        );
    }
    if let Some(ground) = check.ground() {
        legend(
            ui,
            &ground
                .accesses
                .iter()
                .map(|access| (palette::of_access(*access), access.title().into()))
                .collect::<Vec<_>>(),
        );
        ui.horizontal(|ui| {
            shown_in_play_switch(ui, "Keep on while walking", check.is_shown_in_play, commands);
            if button(ui, "Clear", "Drop this check, so that it is neither shown nor run again.") {
                commands.push(Command::level_check(LevelCheckCommand::Clear));
            }
        });
    }
    if level.items().next().is_some()
        && button(ui, "Take the items as goals", "Check that the player gets to each weapon and pickup of the map.")
    {
        commands.push(Command::level_check(LevelCheckCommand::AddItems));
    }
    offer_the_keep(ui, level, commands);
}

fn start_buttons(ui: &mut Ui, level: &Level, play: &Play, commands: &mut Vec<Command>) {
    let mut start = |start| commands.push(Command::level_check(LevelCheckCommand::Start(start)));
    ui.horizontal(|ui| {
        ui.label("Start from");
        if button(
            ui,
            "the spawn",
            "Check from the level's own starts, or else from the floor under the spawn. The key is Enter.",
        ) {
            start(CheckStart::Spawn);
        }
        if button(ui, "where I stand", "Check from the floor under your body in the Explore tab.") {
            let body = play.player.next_state(level).lower_center(level.frame.up.vector());
            let feet =
                if play.player.sim.state.grounded { play.player.sim.state.position } else { level.ground_under(body) };
            start(CheckStart::At(level.frame.in_file(feet)));
        }
    });
}

/// Only in another built-in scene, where the user has no level of their own open.
fn offer_the_keep(ui: &mut Ui, level: &Level, commands: &mut Vec<Command>) {
    let Some(keep) = BuiltIn::named("keep") else { return };
    if matches!(level.source, Source::BuiltIn(open) if open != keep)
        && button(ui, "Try it on the keep", "Open and check a small castle that has a leak, a trap and a near miss.")
    {
        let start = Command::level_check(LevelCheckCommand::Start(CheckStart::Spawn));
        let then = vec![Command::switch_tab(TabId::Check), start];
        commands.push(Command::Load { request: LevelRequest::new(Source::BuiltIn(keep)), then });
    }
}
