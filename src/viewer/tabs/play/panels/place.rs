use std::path::Path;

use egui::{TextEdit, Ui};

use crate::formats::CollisionRules;
use crate::level::{Basis, Level, Pose, Source, Viewpoint, format_point, parse_point};
use crate::names::Named;
use crate::report::Opener;
use crate::setup::{NamedView, Setup};
use crate::sim::Mode;
use crate::text::printable;
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::viewer::platform::FILES;
use crate::viewer::play::{PlayCommand, Player};
use crate::viewer::widgets::{button, figure, switch, table, text_field, vector, with_draft};

pub const ABOUT: &str = "Where you are, the level's start, and views that you have named. They are part of its setup.";

#[derive(Clone, Default)]
struct Typed {
    point: String,
    is_point_refused: bool,
    view_name: String,
}

pub fn place_panel(
    ui: &mut Ui,
    document: &Document,
    player: &Player,
    setup_file: Option<&Source>,
    shows_plan: bool,
    commands: &mut Vec<Command>,
) {
    let (level, frame, state) = (&document.level, document.level.frame, player.sim.state.clone());
    let eye_offset = frame.up.vector() * state.eye_height();
    let pose = player.pose(level);
    let here = Viewpoint::of(pose, &frame);
    let about = "A walker's feet, or a sphere's centre, in the file's own axes and units.";
    table(ui, "place", 2, |ui| figure(ui, "Position", about, vector(frame.in_file(state.position))));
    with_draft(ui, &level.source, |ui, typed: &mut Typed| {
        if text_field(ui, "Go to", "Go to the nearest place to this point that has room.", &mut typed.point, "x, y, z")
        {
            let eye = parse_point(&typed.point).map(|point| frame.local(point) + eye_offset);
            typed.is_point_refused = eye.is_none();
            commands.extend(eye.map(|eye| Command::play(PlayCommand::GoTo(Pose { eye, ..pose }))));
        }
        if typed.is_point_refused {
            ui.colored_label(ui.visuals().error_fg_color, "Write three numbers, such as 12, 0.5, -3");
        }
        ui.horizontal(|ui| {
            start_buttons(ui, level.start.is_some(), here, commands);
            if button(ui, "Copy command", "Copy a command line that opens this level at this view.") {
                let opened = setup_file.unwrap_or(&level.source).absolute_name(FILES);
                ui.copy_text(command_line(&opened, level, here, state.body.mode()));
            }
        });
        if switch(ui, "Plan view", "See the walls round you from above. The key is N.", shows_plan) {
            commands.push(Command::TOGGLE_PLAN);
        }
        if text_field(ui, "Keep view", "Keep this view under a name, to come back to.", &mut typed.view_name, "name") {
            let name = unused_name(std::mem::take(&mut typed.view_name).trim(), &document.views);
            let view = NamedView { name, note: String::new(), eye: here.eye, look_at: here.look_at };
            commands.push(Command::document(DocumentCommand::AddView(view)));
        }
    });
    for index in 0..document.views.len() {
        ui.push_id(index, |ui| view_rows(ui, document, index, commands));
    }
}

fn start_buttons(ui: &mut Ui, has_own_start: bool, here: Viewpoint, commands: &mut Vec<Command>) {
    if button(
        ui,
        "Start here",
        "Make this the spawn: the level opens here, R comes back here, and a check starts here.",
    ) {
        commands.push(Command::document(DocumentCommand::SetStart(Some(here))));
    }
    if has_own_start && button(ui, "Unset", "Drop your own start, and go back to the one that is found.") {
        commands.push(Command::document(DocumentCommand::SetStart(None)));
    }
}

/// `--view` finds a view by its name, so no two may share one.
fn unused_name(wanted: &str, views: &[NamedView]) -> String {
    let stem = if wanted.is_empty() { "View" } else { wanted };
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| views.iter().all(|view| view.name.to_lowercase() != name.to_lowercase())).unwrap_or_default()
}

fn view_rows(ui: &mut Ui, document: &Document, index: usize, commands: &mut Vec<Command>) {
    let view = &document.views[index];
    ui.separator();
    ui.horizontal(|ui| {
        if button(ui, "Remove", "Remove this view and its note.") {
            commands.push(Command::document(DocumentCommand::SetView(index, None)));
        }
        if ui.add(egui::Button::new(printable(&view.name)).truncate()).on_hover_text("Go to this view.").clicked() {
            commands.push(Command::play(PlayCommand::GoTo(view.viewpoint().pose(&document.level.frame))));
        }
    });
    let mut note = view.note.clone();
    let field = TextEdit::multiline(&mut note).hint_text("note").desired_rows(1).desired_width(f32::INFINITY);
    if ui.add(field).on_hover_text("What you want to remember or tell about this view.").changed() {
        commands.push(Command::document(DocumentCommand::SetView(index, Some(NamedView { note, ..view.clone() }))));
    }
}

/// The command line that opens the same view again. `opened` is the path of the level or of its setup. The words are quoted for a POSIX shell.
fn command_line(opened: &Path, level: &Level, view: Viewpoint, mode: Mode) -> String {
    let choices = Setup {
        up: (level.up_basis != Basis::Stated).then_some(level.frame.up),
        scale: (level.scale_basis != Basis::Stated).then_some(level.frame.scale),
        collision: Some(level.read_options.collision).filter(|rules| *rules != CollisionRules::Auto),
        game_mode: level.read_options.game_mode,
        ..Setup::default()
    };
    let flags =
        [("mode", mode.name().into()), ("eye", format_point(view.eye)), ("look-at", format_point(view.look_at))];
    let opener = Opener { source: Source::File(opened.into()), choices, ..Opener::default() };
    opener.command(&flags.map(|(name, value)| (name, Some(value))))
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use glam::DVec3;

    use super::*;

    #[test]
    fn odd_name_stays_one_word() {
        let level = Level { up_basis: Basis::Guessed, scale_basis: Basis::Stated, ..Level::built_in("spike") };
        let view = Viewpoint { eye: dvec3(-1.5, 2.0, 0.0), look_at: DVec3::ONE };
        let name = "/maps/it's $(late); ok.obj";
        let words = shlex::split(&command_line(Path::new(name), &level, view, Mode::Walk)).unwrap();
        assert_eq!(words, ["bspwalk", name, "--up", "y", "--mode", "walk", "--eye", "-1.5,2,0", "--look-at", "1,1,1"]);
    }
}
