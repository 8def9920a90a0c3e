//! The lists of exits, of findings and of goals.

use egui::{Button, CollapsingHeader, Label, RichText, Ui};

use crate::check::{Access, Changes, Ending, Exit, Unreached};
use crate::entity::Target;
use crate::inspect::draw::Color;
use crate::inspect::findings::Standing;
use crate::inspect::palette;
use crate::level::Level;
use crate::text::{area, printable};
use crate::viewer::command::Command;
use crate::viewer::goal_answers::GoalSpot;
use crate::viewer::level_check::{CheckResult, LevelCheck, LevelCheckCommand, describe_changes};
use crate::viewer::tab_command::{CheckCommand, Subject};
use crate::viewer::widgets::{button, color32, vector};

pub const ABOUT: &str =
    "What is wrong or doubtful. New findings come first, and accepted ones last. N selects the next one.";

pub const ABOUT_GOALS: &str =
    "What the player must get to, and what it must not. Click any floor or object in the view to add one.";

pub const ABOUT_UNREACHED: &str =
    "The largest floors that the body could stand on, but does not get to. Many are only scenery.";

/// A longer list of reached goals starts folded, and one of changed ground is cut short.
const MAX_ROWS: usize = 6;

/// The steps are those to the selected exit, or else to the first that is reached.
pub fn exit_rows(ui: &mut Ui, exits: &[Exit], selected: Option<Subject>, commands: &mut Vec<Command>) {
    let listed =
        if let Some(Subject::Exit(index)) = selected { Some(index) } else { exits.iter().position(Exit::is_reached) };
    for (index, exit) in exits.iter().enumerate() {
        let (verdict, color) =
            if exit.is_reached() { ("reached", palette::EXIT) } else { ("not reached", palette::LOST) };
        let row = Row { badge: "E".into(), color, subject: Subject::Exit(index) };
        row.show(ui, format!("{}: {verdict}", printable(&exit.name)), &exit.summary, selected, commands);
        if listed.is_none() && index == 0 {
            ui.add(Label::new(&exit.summary).wrap());
        }
        for (number, step) in (1..).zip(&exit.steps).filter(|_| listed == Some(index)) {
            ui.add(Label::new(format!("{number}. {}", step.text)).wrap());
        }
    }
}

pub fn findings_panel(
    ui: &mut Ui,
    level: &Level,
    result: &CheckResult,
    selected: Option<Subject>,
    commands: &mut Vec<Command>,
) {
    let CheckResult { report, changes, .. } = result;
    if let Some(changes) = changes {
        ui.strong(describe_changes(changes, &level.frame));
        for sentence in &changes.ways {
            ui.add(Label::new(sentence).wrap());
        }
    }
    if report.findings.is_empty() {
        ui.label(if report.ending == Ending::Complete { "No fall, no trap and no near miss." } else { "None so far." });
    }
    for index in result.listed_findings() {
        let (finding, standing) = (&report.findings[index], result.standing(index));
        let headline = finding.headline(level);
        let text = match standing {
            Standing::New => RichText::new(format!("New: {headline}")).color(ui.visuals().warn_fg_color),
            Standing::Open => RichText::new(headline),
            Standing::Accepted if selected == Some(Subject::Finding(index)) => format!("Accepted: {headline}").into(),
            Standing::Accepted => RichText::new(format!("Accepted: {headline}")).weak(),
        };
        let row =
            Row { badge: (index + 1).to_string(), color: standing.color(finding), subject: Subject::Finding(index) };
        row.show(ui, text, &finding.summary, selected, commands);
    }
    if let Some(changes) = changes {
        change_rows(ui, level, changes, selected, commands);
    }
}

fn change_rows(ui: &mut Ui, level: &Level, changes: &Changes, selected: Option<Subject>, commands: &mut Vec<Command>) {
    let sides = [("+", "Gained", palette::GAINED, &changes.gained), ("−", "Lost", palette::LOST, &changes.lost)];
    for (sign, change, color, pieces) in sides {
        for piece in pieces.iter().take(MAX_ROWS) {
            let position = level.frame.in_file(piece.position);
            let text = format!("{change}: {}", describe_ground(level, piece.area, piece.object(level)));
            let row = Row { badge: sign.into(), color, subject: Subject::Point(position) };
            row.show(ui, text, &format!("Ground around {}", vector(position)), selected, commands);
        }
    }
    for gone in &changes.gone {
        let text = RichText::new(format!("Gone: {} at {}", gone.kind.0.title(), vector(gone.position))).weak();
        if ui.add(Button::new(text).frame(false).truncate()).on_hover_text(&gone.summary).clicked() {
            commands.push(Command::check(CheckCommand::Show(Subject::Point(gone.position))));
        }
    }
}

/// As in "12 m², roof".
fn describe_ground(level: &Level, size: f32, object: Option<&str>) -> String {
    area(level.frame.square_metres(size)) + &object.map(|name| format!(", {}", printable(name))).unwrap_or_default()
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

pub fn goals_panel(ui: &mut Ui, check: &LevelCheck, selected: Option<Subject>, commands: &mut Vec<Command>) {
    let mut rows = |ui: &mut Ui, is_reached: bool| {
        let goals = check.answers.spots.iter().enumerate().filter(|(_, goal)| goal.reach.is_some() == is_reached);
        for (index, GoalSpot { spot, reach, .. }) in goals {
            let (text, color) = match (check.result(), reach) {
                (None, _) => ("not checked", palette::GOAL),
                (Some(_), None) => ("not reached", palette::LOST),
                (Some(result), Some(reach)) => {
                    let is_trapped = result.report.ending == Ending::Complete && !reach.goes_on;
                    (Access::of(reach.needs, is_trapped).title(), palette::GOAL)
                }
            };
            let name = spot.name.as_deref().map_or("Goal".into(), printable);
            let row = Row { badge: format!("G{}", index + 1), color, subject: Subject::Goal(index) };
            row.show(ui, format!("{name}: {text}"), &format!("At {}", vector(spot.position)), selected, commands);
        }
    };
    rows(ui, false);
    match check.answers.spots.iter().filter(|goal| goal.reach.is_some()).count() {
        ..=MAX_ROWS => rows(ui, true),
        reached => {
            let list = CollapsingHeader::new(format!("{reached} are reached")).id_salt("reached goals");
            list.show_unindented(ui, |ui| rows(ui, true))
                .header_response
                .on_hover_text("Each is a white dot in the view.");
        }
    }
    let mut removable = |text: String, command| {
        ui.horizontal(|ui| {
            if button(ui, "Remove", "Take it out of the setup.") {
                commands.push(Command::level_check(command));
            }
            ui.add(Label::new(text).wrap());
        });
    };
    for (index, reason) in &check.answers.missing {
        removable(format!("A goal is missing: {reason}"), LevelCheckCommand::RemoveGoal(*index));
    }
    for (index, target) in check.forbidden.iter().enumerate() {
        let what = match target {
            Target::Point(point) => vector(*point),
            Target::Name(name) | Target::NamedPoint { name, .. } => printable(name),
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
        let row = Row { badge: format!("{number}"), color: palette::UNREACHED, subject: Subject::Point(position) };
        let text = describe_ground(level, piece.area, piece.object(level));
        row.show(ui, text, &format!("Around {}", vector(position)), selected, commands);
    }
}

struct Row {
    badge: String,
    color: Color,
    subject: Subject,
}

impl Row {
    fn show(
        self,
        ui: &mut Ui,
        text: impl Into<RichText>,
        about: &str,
        selected: Option<Subject>,
        commands: &mut Vec<Command>,
    ) {
        ui.horizontal(|ui| {
            let badge = RichText::new(format!(" {} ", self.badge)).monospace();
            ui.label(badge.color(egui::Color32::BLACK).background_color(color32(self.color)));
            let row = Button::selectable(selected == Some(self.subject), text.into()).truncate();
            if ui.add(row).on_hover_text(about).clicked() {
                commands.push(Command::check(CheckCommand::Show(self.subject)));
            }
        });
    }
}
