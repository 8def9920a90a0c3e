//! The controls of the sandbox: its file, undo, and those of building a tree by hand.

use egui::{Key, Modifiers, Ui};

use super::edits::Edits;
use crate::formats::sandbox;
use crate::inspect::partition::Partition;
use crate::inspect::walls::HandBuilt;
use crate::level::Level;
use crate::mesh::FloorPlan;
use crate::sim::Mode;
use crate::text::counted;
use crate::viewer::command::Command;
use crate::viewer::play::PlayCommand;
use crate::viewer::sandbox::{SandboxCommand, SandboxHistory, UndoScope};
use crate::viewer::tab_command::{LearnCommand, TabId};
use crate::viewer::tabs::learn::files::LearnFiles;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{button, open_field, save_field, with_draft};

pub const ABOUT_FILE: &str = "Save the walls as a small file, or open one. Every command takes that file as a level.";

pub const HOW_TO_DRAW: &str = "Drag to draw a wall, or click from corner to corner. Drag a wall or a corner to move it. \
                               Right-click deletes a wall, and a double click turns its front, which the tick marks.";

#[derive(Clone, Default)]
struct TypedPaths {
    open: String,
    save: String,
}

pub fn file_panel(ui: &mut Ui, files: &LearnFiles, level: &Level, edits: &mut Edits) {
    with_draft(ui, &level.source, |ui, TypedPaths { open, save }| {
        if let Some(path) =
            save_field(ui, "Save", "Save the walls.", save, files.sandbox_path(), &[sandbox::FORMAT.extension])
        {
            edits.push(LearnCommand::SaveSandbox(path));
        }
        if let Some(path) = open_field(ui, "Open", "Open the sandbox or the lessons at this path.", open) {
            edits.commands.push(Command::LoadNamed(path));
        }
    });
}

fn undo_buttons(ui: &mut Ui, history: &SandboxHistory, scope: UndoScope, commands: &mut Vec<Command>) {
    let is_typed = |modifiers, key| !ui.text_edit_focused() && ui.input_mut(|input| input.consume_key(modifiers, key));
    // egui would take Ctrl+Shift+Z for Ctrl+Z, so it is asked for first.
    let is_redo_typed = is_typed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || is_typed(Modifiers::COMMAND, Key::Y);
    let is_undo_typed = is_typed(Modifiers::COMMAND, Key::Z);
    let about = "Take the last change back. The keys are Ctrl+Z.";
    if ui.add_enabled_ui(history.can_undo(scope), |ui| button(ui, "Undo", about)).inner || is_undo_typed {
        commands.push(Command::sandbox(SandboxCommand::Undo(scope)));
    }
    let about = "Make that change again. The keys are Ctrl+Y or Ctrl+Shift+Z.";
    if ui.add_enabled_ui(history.can_redo(scope), |ui| button(ui, "Redo", about)).inner || is_redo_typed {
        commands.push(Command::sandbox(SandboxCommand::Redo(scope)));
    }
}

pub fn drawing_controls(ui: &mut Ui, history: &SandboxHistory, commands: &mut Vec<Command>) {
    undo_buttons(ui, history, UndoScope::Walls, commands);
    if button(ui, "Clear", "Delete every wall.") {
        commands.push(Command::sandbox(SandboxCommand::Edit { plan: FloorPlan::default(), continues: false }));
    }
    if button(ui, "Walk it", "Walk among your walls, from the green dot. L comes back here.") {
        commands.extend([Command::switch_tab(TabId::Play), Command::play(PlayCommand::SetMode(Mode::Walk))]);
    }
}

pub fn drawing_sentence(state: &LearnState, level: &Level) -> String {
    let count = level.floor_plan().map_or(0, |plan| plan.walls.len());
    let stats = state.navigator.shown_stats(level.stats);
    let limit = if count >= FloorPlan::MAX_WALLS { " That is the most that a sandbox holds." } else { "" };
    if count == 0 {
        return "There are no walls yet. Drag on the plan to draw one.".into();
    }
    let [walls, nodes, cuts] =
        [(count, "wall"), (stats.nodes, "node"), (stats.cuts, "cut")].map(|(n, noun)| counted(n, noun));
    format!("The tree of {walls} has {nodes}, depth {} and {cuts}.{limit}", stats.depth)
}

pub fn choosing_controls(ui: &mut Ui, history: &SandboxHistory, built: &HandBuilt, edits: &mut Edits) {
    undo_buttons(ui, history, UndoScope::Picks, edits.commands);
    let picks = &mut edits.options.picks;
    if ui
        .add_enabled_ui(!picks.is_empty(), |ui| button(ui, "Start again", "Take every pick back. Undo restores them."))
        .inner
    {
        picks.clear();
    }
    let about = "Let the builder make the next pick.";
    if ui.add_enabled_ui(!built.choices.is_empty(), |ui| button(ui, "Pick for me", about)).inner {
        picks.extend(built.builders_pick());
    }
    if built.results.is_some() && button(ui, "Shuffle", "Compare with another random order.") {
        edits.options.shuffle += 1;
    }
}

pub fn choosing_sentence(built: &HandBuilt, hovered: Option<usize>, Partition { counts, .. }: &Partition) -> String {
    if let Some(piece) = hovered.and_then(|index| built.choices.get(index)) {
        let (name, cut) = (&piece.name, counted(counts.cut, "wall"));
        return format!(
            "The plane of {name} has {} in front, itself included, and {} behind, and cuts {cut}.",
            counts.front, counts.back
        );
    }
    match &built.results {
        Some([own, builders, random]) => {
            let nodes = counted(own.nodes, "node");
            format!(
                "Your tree has {nodes}. The builder's has {}, and a random order's has {}.",
                builders.nodes, random.nodes
            )
        }
        None if built.choices.is_empty() => "There are no walls yet. Draw some first.".into(),
        None => format!(
            "Click a wall to divide its cell by that wall's plane. {} to place.",
            counted(built.choices.len(), "piece")
        ),
    }
}

pub fn scoreboard(ui: &mut Ui, built: &HandBuilt) {
    let Some(results) = &built.results else {
        ui.label(
            "Pick the splitters one by one. When every piece is placed, your tree is compared with the builder's here.",
        );
        return;
    };
    egui::Grid::new("scoreboard").striped(true).show(ui, |ui| {
        for heading in ["", "nodes", "depth", "cuts"] {
            ui.label(heading);
        }
        ui.end_row();
        for (name, stats) in ["Yours", "The builder's", "Random"].into_iter().zip(results) {
            ui.label(name);
            for count in [stats.nodes, stats.depth, stats.cuts] {
                ui.strong(count.to_string());
            }
            ui.end_row();
        }
    });
}
