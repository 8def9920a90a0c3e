//! The lists of findings and of goals.

use egui::{Button, Label, RichText, Ui};

use crate::check::{Access, Ending, Exit, Finding, Unreached};
use crate::entity::Target;
use crate::inspect::draw::Color;
use crate::inspect::palette;
use crate::level::Level;
use crate::text::{area, printable};
use crate::viewer::command::Command;
use crate::viewer::level_check::{CheckResult, GoalSpot, LevelCheck, LevelCheckCommand};
use crate::viewer::tab_command::{CheckCommand, Subject};
use crate::viewer::widgets::{button, color32, vector};

pub const ABOUT: &str =
    "What is wrong or doubtful, by kind, and each kind with its largest first. N selects the next one.";

pub const ABOUT_GOALS: &str =
    "What the player must get to, and what it must not. A setup can name objects and nodes too.";

pub const ABOUT_UNREACHED: &str =
    "The largest floors that the body could stand on, but does not get to. Many are only scenery.";

pub const ABOUT_EXITS: &str =
    "Whether the level can be finished. Select an exit for the steps that lead there, or for what is missing.";

pub fn exits_panel(ui: &mut Ui, exits: &[Exit], selected: Option<Subject>, commands: &mut Vec<Command>) {
    for (index, exit) in exits.iter().enumerate() {
        let (verdict, color) =
            if exit.is_reached() { ("reached", palette::EXIT) } else { ("not reached", palette::UNREACHED) };
        let row = Row { number: index + 1, color, subject: Subject::Exit(index) };
        row.show(ui, &format!("{}: {verdict}", printable(&exit.name)), &exit.summary, selected, commands);
    }
}

pub fn findings_panel(
    ui: &mut Ui,
    level: &Level,
    CheckResult { report, changes, acceptances, .. }: &CheckResult,
    selected: Option<Subject>,
    commands: &mut Vec<Command>,
) {
    if let Some(changes) = changes {
        ui.strong(changes.summary());
    }
    if report.findings.is_empty() {
        ui.label(if report.ending == Ending::Complete { "No fall, no trap and no near miss." } else { "None so far." });
    }
    for (index, finding) in report.findings.iter().enumerate() {
        let is_new = changes.as_ref().is_some_and(|changes| changes.is_new[index]);
        let status = match (acceptances.is_covered[index], is_new) {
            (true, _) => "Accepted: ",
            (false, true) => "New: ",
            (false, false) => "",
        };
        let text = format!("{status}{}", headline(level, finding));
        let row = Row { number: index + 1, color: palette::of_finding(finding.kind), subject: Subject::Finding(index) };
        row.show(ui, &text, &finding.summary, selected, commands);
    }
    for gone in changes.iter().flat_map(|changes| &changes.gone) {
        let text = RichText::new(format!("Gone: {} at {}", gone.kind.0.title(), vector(gone.position))).weak();
        if ui.add(Button::new(text).frame(false).truncate()).on_hover_text(&gone.summary).clicked() {
            commands.push(Command::check(CheckCommand::Show(Subject::Point(gone.position))));
        }
    }
}

/// The accepted findings that this check has not found.
pub fn unused_acceptances(ui: &mut Ui, check: &LevelCheck, commands: &mut Vec<Command>) {
    for (index, accepted) in check.unused_acceptances() {
        ui.horizontal(|ui| {
            let about = "Stop accepting it. Otherwise a new finding in the same place would be accepted too.";
            if button(ui, "Remove", about) {
                commands.push(Command::level_check(LevelCheckCommand::RemoveAccepted(index)));
            }
            let text = format!("Accepted, but not found: {} at {}", accepted.kind.0.title(), vector(accepted.position));
            let row = ui.add(Button::new(text).frame(false).wrap()).on_hover_text(printable(&accepted.summary));
            if row.clicked() {
                commands.push(Command::check(CheckCommand::Show(Subject::Point(accepted.position))));
            }
        });
    }
}

/// As in "Trap, 7.2 m², stable".
fn headline(level: &Level, finding: &Finding) -> String {
    let size = match finding.area {
        Some(size) => Some(area(level.frame.square_metres(size))),
        None => finding.span.map(|span| format!("{:.0} m", level.frame.metres(span))),
    };
    let parts = [Some(finding.kind.title().into()), size, finding.object(level).map(printable)];
    parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
}

pub fn goals_panel(ui: &mut Ui, check: &LevelCheck, selected: Option<Subject>, commands: &mut Vec<Command>) {
    for (index, GoalSpot { spot, reach, .. }) in check.goal_spots.iter().enumerate() {
        let text = check.result().map_or("not checked", |CheckResult { report, .. }| {
            let is_complete = report.ending == Ending::Complete;
            reach.as_ref().map_or("not reached", |reach| Access::of(reach.needs, is_complete && !reach.goes_on).title())
        });
        let name = spot.name.as_deref().map_or("Goal".into(), printable);
        let row = Row { number: index + 1, color: palette::GOAL, subject: Subject::Goal(index) };
        row.show(ui, &format!("{name}: {text}"), &format!("At {}", vector(spot.position)), selected, commands);
    }
    let mut removable = |text: String, command| {
        ui.horizontal(|ui| {
            if button(ui, "Remove", "Take it out of the setup.") {
                commands.push(Command::level_check(command));
            }
            ui.add(Label::new(text).wrap());
        });
    };
    for (index, reason) in &check.missing_goals {
        removable(format!("A goal is missing: {reason}"), LevelCheckCommand::RemoveGoal(*index));
    }
    for (index, target) in check.forbidden.iter().enumerate() {
        let what = match target {
            Target::Point(point) => vector(*point),
            Target::Name(name) => printable(name),
        };
        removable(format!("Forbidden: {what}"), LevelCheckCommand::RemoveForbidden(index));
    }
}

pub fn unreached_panel(
    ui: &mut Ui,
    level: &Level,
    pieces: &[Unreached],
    selected: Option<Subject>,
    commands: &mut Vec<Command>,
) {
    for (number, piece) in (1..).zip(pieces) {
        let position = level.frame.in_file(piece.position);
        let object = piece.object(level).map(|name| format!(", {}", printable(name))).unwrap_or_default();
        let text = area(level.frame.square_metres(piece.area)) + &object;
        let row = Row { number, color: palette::UNREACHED, subject: Subject::Point(position) };
        row.show(ui, &text, &format!("Around {}", vector(position)), selected, commands);
    }
}

struct Row {
    number: usize,
    color: Color,
    subject: Subject,
}

impl Row {
    fn show(self, ui: &mut Ui, text: &str, about: &str, selected: Option<Subject>, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            let number = RichText::new(format!(" {} ", self.number)).monospace();
            ui.label(number.color(egui::Color32::BLACK).background_color(color32(self.color)));
            let row = Button::selectable(selected == Some(self.subject), text).truncate();
            if ui.add(row).on_hover_text(about).clicked() {
                commands.push(Command::check(CheckCommand::Show(self.subject)));
            }
        });
    }
}
