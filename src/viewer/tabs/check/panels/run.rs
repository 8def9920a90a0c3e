//! The verdict, and starting, stopping and saving the check.

use egui::{RichText, Ui};

use crate::inspect::palette;
use crate::level::{BuiltIn, Level, LevelRequest, Source};
use crate::report::ReportFormat;
use crate::text::area;
use crate::viewer::command::Command;
use crate::viewer::level_check::{CheckStart, LevelCheck, LevelCheckCommand};
use crate::viewer::play::Play;
use crate::viewer::saves::SavePath;
use crate::viewer::tab_command::TabId;
use crate::viewer::widgets::{
    CanvasColors, button, color32, duration, progress_with_cancel, save_field, shown_in_play_switch, with_draft,
};

pub const ABOUT_VERDICT: &str = "The walker is sent everywhere that it can get to: on foot, through doors, and by all \
                                 that moves it. The verdict is that of `bspwalk check` on the saved setup.";

pub const ABOUT: &str =
    "The check runs again by itself when the level's file, the walker, the start or what is solid changes.";

#[derive(Clone, Default)]
struct TypedReport(String);

pub fn verdict_panel(ui: &mut Ui, level: &Level, check: &LevelCheck, commands: &mut Vec<Command>) {
    if let Some(progress) = check.progress() {
        let reached = check.ground().map_or("Nothing".into(), |ground| area(ground.area));
        ui.label(format!("{reached} so far; {}", progress.stage_name()));
        if progress_with_cancel(ui, progress.fraction(), "Stop the check, and keep what it has found.") {
            commands.push(Command::level_check(LevelCheckCommand::Stop));
        }
    } else if let Some((result, reasons)) = check.result().zip(check.reasons_to_fail()) {
        let passed = CanvasColors::of(ui).ink(color32(palette::EXIT));
        let color = if reasons.is_empty() { passed } else { ui.visuals().error_fg_color };
        ui.label(RichText::new(result.report.verdict(&reasons)).size(15.0).color(color));
        let time = duration(result.report.time);
        ui.strong(format!("The player reaches {}.", result.report.describe_coverage(&level.frame))).on_hover_text(
            format!("The ground that the feet get to, of all that they could stand on. The check took {time}."),
        );
        for caveat in result.report.caveats(level) {
            ui.colored_label(ui.visuals().warn_fg_color, caveat);
        }
    } else if check.answers.is_proving() {
        ui.label("The search has ended, and the walker now plays the way to each goal.");
    } else if let Some(error) = check.error() {
        ui.colored_label(ui.visuals().error_fg_color, format!("The check cannot start: {error}."));
    } else {
        ui.label("Press Enter to find where the player can fall out or be trapped, and what is only just missed.");
    }
}

pub fn run_panel(ui: &mut Ui, level: &Level, play: &Play, check: &LevelCheck, commands: &mut Vec<Command>) {
    if check.result().is_some() {
        with_draft(ui, &level.source, |ui, TypedReport(text)| {
            let about =
                "Save a page to hand over, with plans and pictures. A name that ends in .md gives a short comment.";
            let suggested = level.source.beside("report.html");
            let chosen = save_field(ui, "Save report as", about, text, &suggested, &ReportFormat::EXTENSIONS);
            commands.extend(chosen.map(|chosen| match chosen {
                SavePath::Typed(path) => Command::SaveReport(path),
                SavePath::Suggested => Command::SaveReport(suggested),
            }));
        });
    }
    start_buttons(ui, level, play, commands);
    if check.ground().is_some() {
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
