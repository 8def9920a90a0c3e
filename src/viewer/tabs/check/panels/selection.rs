//! What the check says of the selected finding or point, and of the one under the pointer.

use egui::{Align2, Label, RichText, TextEdit, Ui};
use glam::DVec3;

use crate::check::{Ending, describe_reach};
use crate::entity::Target;
use crate::level::Level;
use crate::text::{printable, quoted};
use crate::viewer::command::Command;
use crate::viewer::level_check::{CheckStart, LevelCheck, LevelCheckCommand};
use crate::viewer::tab_command::{CheckCommand, Subject};
use crate::viewer::tabs::check::answer::Answer;
use crate::viewer::widgets::{between_columns, button, figure, switch, table, text_field, vector, with_draft};

pub const ABOUT: &str = "Click a finding, a marker or any floor. The white line is the way there from the start.";

/// A clicked point is on an object that is within this many metres of it.
const ON_THE_OBJECT: f32 = 0.1;

#[derive(Clone, Default)]
struct GoalName(String);

/// The controls come first, so that they stay where they are while the rest is filled in.
pub fn selection_panel(ui: &mut Ui, level: &Level, answer: &Answer, check: &LevelCheck, commands: &mut Vec<Command>) {
    let Some(subject) = answer.subject else {
        ui.label("Click a finding. Or click any floor or object, to see the way there, make it a goal or forbid it.");
        return;
    };
    ui.horizontal(|ui| {
        ui.add_enabled_ui(answer.route().is_some(), |ui| visit_buttons(ui, commands));
        let about = "Go on from there to a start, in the white line and in Watch.";
        if answer.reach.as_ref().is_some_and(|reach| reach.returns)
            && switch(ui, "And the way back", about, answer.goes_back)
        {
            commands.push(Command::check(CheckCommand::ToggleWayBack));
        }
    });
    match subject {
        Subject::Point(point) => point_controls(ui, level, point, check, commands),
        Subject::Goal(index) => {
            if let Some(spot) = check.answers.spots.get(index).filter(|spot| spot.goal < check.goals.len())
                && button(ui, "Remove goal", "Stop checking it, and any other that the setup names with it.")
            {
                commands.push(Command::level_check(LevelCheckCommand::RemoveGoal(spot.goal)));
            }
        }
        Subject::Finding(index) => acceptance_controls(ui, index, check, commands),
        Subject::Exit(_) => {}
    }
    if let Some(sentence) = sentence(answer, check) {
        ui.strong(sentence);
    }
    if let Subject::Finding(index) = subject
        && let Some(finding) = check.result().and_then(|result| result.report.findings.get(index))
    {
        ui.label(finding.advice());
    }
    table(ui, "selection", 2, |ui| rows(ui, level, subject, answer, check));
}

fn visit_buttons(ui: &mut Ui, commands: &mut Vec<Command>) {
    if button(ui, "Watch", "Play the last seconds of the way there, or all the way to an exit. The key is V.") {
        commands.push(Command::check(CheckCommand::Watch));
    }
    if button(ui, "Try it", "Stand there on foot, facing the way that the walker went. The key is T.") {
        commands.push(Command::check(CheckCommand::TryIt));
    }
}

fn acceptance_controls(ui: &mut Ui, index: usize, check: &LevelCheck, commands: &mut Vec<Command>) {
    let Some(acceptances) = check.result().map(|result| &result.acceptances) else { return };
    let is_accepted = acceptances.is_covered.get(index) == Some(&true);
    let about = "This is meant to be so. It stays in the list, but does not fail `bspwalk check` on the saved setup.";
    let accept = ui.checkbox(&mut { is_accepted }, "Accept this finding").on_hover_text(about);
    log::trace!("Accept box at {:?}", accept.rect);
    if accept.changed() {
        commands.push(Command::level_check(LevelCheckCommand::ToggleAccepted(index)));
    }
    if is_accepted {
        let mut note = acceptances.note(index, &check.accepted);
        let field = TextEdit::singleline(&mut note).id_salt(index).hint_text("why it is meant to be so");
        let field = ui.add(field.desired_width(f32::INFINITY)).labelled_by(accept.id);
        if field.on_hover_text("Your note is kept in the setup, and the report shows it.").changed() {
            commands.push(Command::level_check(LevelCheckCommand::SetNote(index, note)));
        }
    }
}

/// One line under the scene, on what is pointed at.
pub fn pointer_hint(ui: &Ui, pointed: &Answer, check: &LevelCheck) {
    if let Some(sentence) = sentence(pointed, check) {
        between_columns(ui, "pointed", Align2::CENTER_BOTTOM, |ui| {
            _ = ui.add(Label::new(RichText::new(sentence).strong()))
        });
    }
}

/// `None` until the check has ended.
fn sentence(answer: &Answer, check: &LevelCheck) -> Option<String> {
    let report = &check.result()?.report;
    match answer.subject? {
        Subject::Finding(index) => Some(report.findings.get(index)?.summary.clone()),
        Subject::Exit(index) => Some(report.exits.get(index)?.summary.clone()),
        Subject::Goal(index)
            if let Some(take_off) = check.answers.spots.get(index).and_then(|goal| goal.rocket_jump) =>
        {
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
            if let Some(goal) = check.answers.spots.get(index) {
                figure(ui, "Goal", about, vector(goal.spot.position));
            }
        }
        Subject::Exit(index) => {
            if let Some(exit) = check.result().and_then(|result| result.report.exits.get(index)) {
                figure(ui, "Exit", about, vector(level.frame.in_file(exit.position)));
            }
        }
        Subject::Point(point) => {
            figure(ui, "Point", about, vector(point));
            if let Some(object) = object_at(level, point) {
                figure(ui, "Object", "The object or group of the file that it lies on.", printable(object));
            }
        }
        Subject::Finding(index) => {
            let Some(finding) = check.result().and_then(|result| result.report.findings.get(index)) else { return };
            figure(ui, finding.kind.title(), about, vector(level.frame.in_file(finding.position)));
            if let Some(object) = finding.object(level) {
                figure(ui, "Object", "The object or group of the file that is nearest to it.", printable(object));
            }
        }
    }
    let route = answer.itinerary().map_or("-".into(), |itinerary| itinerary.describe(&level.frame));
    figure(ui, "Route", "The way that the check took from the start. There may be a shorter one.", route);
}

fn point_controls(ui: &mut Ui, level: &Level, point: DVec3, check: &LevelCheck, commands: &mut Vec<Command>) {
    let mut add = |command| commands.push(Command::level_check(command));
    // A control that has been used stays in its place, so that a second click does not land on the next.
    let has_point = |targets: &[Target]| targets.iter().any(|target| target.point() == Some(point));
    ui.add_enabled_ui(!has_point(&check.goals), |ui| {
        with_draft(ui, &level.source, |ui, GoalName(name)| {
            let about =
                "List this point under the name beside, and say after every check whether the player gets to it.";
            if text_field(ui, "Keep as a goal", about, name, "its name") {
                add(LevelCheckCommand::AddGoal(match std::mem::take(name).trim() {
                    "" => Target::Point(point),
                    name => Target::NamedPoint { name: name.into(), position: point },
                }));
            }
        })
    });
    let offer =
        |ui: &mut Ui, is_free: bool, text, about: &str| ui.add_enabled_ui(is_free, |ui| button(ui, text, about)).inner;
    ui.horizontal(|ui| {
        if offer(ui, !has_point(&check.forbidden), "Forbid", "Make it a finding if the player gets to this point.") {
            add(LevelCheckCommand::AddForbidden(Target::Point(point)));
        }
        if button(ui, "Start from here", "Check the level from this point.") {
            add(LevelCheckCommand::Start(CheckStart::At(point)));
        }
    });
    let Some(name) = object_at(level, point) else { return };
    let object = Target::Name(name.into());
    ui.horizontal(|ui| {
        let about = format!("The player must get to {}, wherever it is moved.", quoted(name));
        if offer(ui, !check.goals.contains(&object), "Object as a goal", &about) {
            add(LevelCheckCommand::AddGoal(object.clone()));
        }
        let about = format!("The player must never stand on {}, wherever it is moved.", quoted(name));
        if offer(ui, !check.forbidden.contains(&object), "Forbid object", &about) {
            add(LevelCheckCommand::AddForbidden(object));
        }
    });
}

fn object_at(level: &Level, point: DVec3) -> Option<&str> {
    let nearest = level.tree.closest_point(level.frame.local(point), level.frame.units(ON_THE_OBJECT))?;
    Some(level.names(nearest.triangle).0).filter(|name| !name.is_empty())
}
