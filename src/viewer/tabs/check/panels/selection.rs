//! What the check says of the selected finding or point, and of the one under the pointer.

use egui::{Align2, Label, RichText, Ui};
use glam::DVec3;

use crate::check::{Ending, describe_reach};
use crate::entity::Target;
use crate::level::Level;
use crate::text::printable;
use crate::viewer::command::Command;
use crate::viewer::level_check::{CheckStart, LevelCheck, LevelCheckCommand};
use crate::viewer::tab_command::{CheckCommand, Subject};
use crate::viewer::tabs::check::answer::Answer;
use crate::viewer::widgets::{button, figure, pinned, switch, table, vector};

pub const ABOUT: &str = "Click a finding, a marker or any floor. The white line is the way there from the start.";

pub fn selection_panel(ui: &mut Ui, level: &Level, answer: &Answer, check: &LevelCheck, commands: &mut Vec<Command>) {
    let Some(subject) = answer.subject else {
        ui.label("Click a finding, or any floor.");
        return;
    };
    if let Some(sentence) = sentence(answer, check) {
        ui.strong(sentence);
    }
    table(ui, "selection", 2, |ui| rows(ui, level, subject, answer, check));
    ui.add_enabled_ui(answer.route().is_some(), |ui| {
        ui.horizontal(|ui| {
            if button(
                ui,
                "Watch",
                "Play the last seconds of the way there in the inspector, or all the way to an exit. The key is V.",
            ) {
                commands.push(Command::check(CheckCommand::Watch));
            }
            if button(ui, "Try it", "Stand there on foot, facing the way that the walker went. The key is T.") {
                commands.push(Command::check(CheckCommand::TryIt));
            }
        });
    });
    if answer.reach.as_ref().is_some_and(|reach| reach.returns)
        && switch(
            ui,
            "And the way back",
            "Go on from there to a start, in the white line and in Watch.",
            answer.goes_back,
        )
    {
        commands.push(Command::check(CheckCommand::ToggleWayBack));
    }
    match subject {
        Subject::Point(point) => _ = ui.horizontal_wrapped(|ui| point_buttons(ui, point, check, commands)),
        Subject::Goal(index) => {
            if let Some(spot) = check.goal_spots.get(index).filter(|spot| spot.goal < check.goals.len())
                && button(ui, "Remove goal", "Stop checking it.")
            {
                commands.push(Command::level_check(LevelCheckCommand::RemoveGoal(spot.goal)));
            }
        }
        Subject::Exit(index) => {
            let steps = check
                .result()
                .and_then(|result| result.report.exits.get(index))
                .into_iter()
                .flat_map(|exit| &exit.steps);
            for (number, step) in (1..).zip(steps) {
                ui.add(Label::new(format!("{number}. {}", step.text)).wrap());
            }
        }
        Subject::Finding(index) => {
            let is_accepted =
                check.result().is_some_and(|result| result.acceptances.is_covered.get(index) == Some(&true));
            let about =
                "This is meant to be so. It stays in the list, but does not fail `bspwalk check` on the saved setup.";
            if switch(ui, "Accept this finding", about, is_accepted) {
                commands.push(Command::level_check(LevelCheckCommand::ToggleAccepted(index)));
            }
        }
    }
}

/// One line under the scene, on what is pointed at.
pub fn pointer_hint(ui: &Ui, pointed: &Answer, check: &LevelCheck) {
    if let Some(sentence) = sentence(pointed, check) {
        pinned(ui, "pointed", Align2::CENTER_BOTTOM, |ui| {
            _ = ui.add(Label::new(RichText::new(sentence).strong()).extend())
        });
    }
}

/// `None` until the check has ended.
fn sentence(answer: &Answer, check: &LevelCheck) -> Option<String> {
    let report = &check.result()?.report;
    match answer.subject? {
        Subject::Finding(index) => Some(report.findings.get(index)?.summary.clone()),
        Subject::Exit(index) => Some(report.exits.get(index)?.summary.clone()),
        Subject::Goal(index) if let Some(take_off) = check.goal_spots.get(index).and_then(|goal| goal.rocket_jump) => {
            Some(format!("The player cannot get here, but a rocket jump from {} would serve.", vector(take_off)))
        }
        Subject::Goal(_) | Subject::Point(_) => {
            let reach = answer.reach.as_ref();
            let returns = reach.is_some_and(|reach| reach.returns);
            Some(describe_reach(reach.map(|reach| reach.needs), returns, report.ending == Ending::Complete))
        }
    }
}

fn rows(ui: &mut Ui, level: &Level, subject: Subject, answer: &Answer, check: &LevelCheck) {
    let about = "In the file's own axes and units, as your editor has them.";
    match subject {
        Subject::Goal(index) => {
            if let Some(goal) = check.goal_spots.get(index) {
                figure(ui, "Goal", about, vector(goal.spot.position));
            }
        }
        Subject::Exit(index) => {
            if let Some(exit) = check.result().and_then(|result| result.report.exits.get(index)) {
                figure(ui, "Exit", about, vector(level.frame.in_file(exit.position)));
            }
        }
        Subject::Point(point) => figure(ui, "Point", about, vector(point)),
        Subject::Finding(index) => {
            let Some(finding) = check.result().and_then(|result| result.report.findings.get(index)) else { return };
            figure(ui, finding.kind.title(), about, vector(level.frame.in_file(finding.position)));
            if let Some(object) = finding.object(level) {
                figure(ui, "Object", "The object or group of the file that is nearest to it.", printable(object));
            }
        }
    }
    if let Some(route) = answer.route() {
        let length =
            (0..route.len()).map(|tick| route.before(tick).position.distance(route.after(tick).position)).sum();
        let seconds = route.len() as f32 / route.tick_rate;
        let about = "The way that the check took from the start. There may be a shorter one.";
        figure(ui, "Route", about, format!("{:.0} m in {seconds:.1} s", level.frame.metres(length)));
    }
}

fn point_buttons(ui: &mut Ui, point: DVec3, check: &LevelCheck, commands: &mut Vec<Command>) {
    // A button that has been used stays in its place, so that a second click does not land on the next.
    let mut offer = |targets: &[Target], text, about, command| {
        if ui.add_enabled_ui(!targets.contains(&Target::Point(point)), |ui| button(ui, text, about)).inner {
            commands.push(Command::level_check(command));
        }
    };
    let about = "List this point, and say after every check whether the player gets to it.";
    offer(&check.goals, "Keep as a goal", about, LevelCheckCommand::AddGoal(point));
    let about = "Make it a finding if the player gets to this point.";
    offer(&check.forbidden, "Forbid", about, LevelCheckCommand::AddForbidden(point));
    if button(ui, "Start from here", "Check the level from this point.") {
        commands.push(Command::level_check(LevelCheckCommand::Start(CheckStart::At(point))));
    }
}
