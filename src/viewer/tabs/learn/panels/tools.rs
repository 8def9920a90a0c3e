//! The choice of tool, and each tool's own controls.

use std::path::Path;

use egui::{Button, ComboBox, Ui};
use glam::Vec3;

use super::edits::Edits;
use super::sandbox;
use crate::Builder;
use crate::bsp::SideCounts;
use crate::geom::Side;
use crate::inspect::coloring::Coloring;
use crate::inspect::explain::Fault;
use crate::inspect::palette;
use crate::inspect::partition::Partition;
use crate::level::Level;
use crate::text::{counted, grouped};
use crate::viewer::command::Command;
use crate::viewer::lessons::{TOOLS, Tool};
use crate::viewer::tab_command::{LearnCommand, LearnOptions};
use crate::viewer::tabs::TabView;
use crate::viewer::tabs::learn::files::LearnFiles;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{
    BUILDERS, choice, figure, height_slider, legend, progress_with_cancel, radius_slider, save_field, slider, switch,
    table, with_draft,
};

/// Graphviz makes nothing readable of a larger tree.
const MAX_DOT_NODES: usize = 2000;

pub const ABOUT: &str = "What to look at in this level's tree, and the settings of that.";

#[derive(Clone, Default)]
struct TypedDotPath(String);

/// The builder to sweep, once the user has seen the choice.
#[derive(Clone, Default)]
struct SweepBuilder(Option<Builder>);

pub fn tools_panel(ui: &mut Ui, state: &LearnState, files: &LearnFiles, view: &TabView, edits: &mut Edits) {
    let level = &view.document.level;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (tool, name, about) in TOOLS.into_iter().filter(|(tool, ..)| state.offers(level, *tool)) {
            if ui.add(Button::new(name).selected(state.options.tool == tool)).on_hover_text(about).clicked() {
                edits.options.tool = tool;
            }
        }
    });
    ui.separator();
    match state.options.tool {
        Tool::Draw => _ = ui.label(sandbox::HOW_TO_DRAW),
        Tool::Choose => {
            if let Some(built) = &state.hand_built {
                sandbox::scoreboard(ui, built);
            }
        }
        Tool::Nodes => {
            explore(ui, state, view, edits.commands);
            dot_export(ui, level, files.dot_path(), edits);
            let about = "See the level from where you stand. Either way, W, A, S and D move you.";
            edits.options.is_first_person ^= switch(ui, "First person", about, state.options.is_first_person);
        }
        Tool::Build => sides_legend(ui, state.partition()),
        Tool::Point | Tool::Segment | Tool::Sphere => query(ui, level, state, &mut edits.options),
        Tool::Weights => with_draft(ui, &level.source, |ui, SweepBuilder(builder)| {
            sweep(ui, state, builder.get_or_insert(level.tree.options().builder), edits)
        }),
        Tool::Flight => fault_switches(ui, &mut edits.options),
        Tool::Cells | Tool::Paint | Tool::Walk | Tool::Ride => {}
    }
}

fn sides_legend(ui: &mut Ui, partition: &Partition) {
    let SideCounts { front, back, cut } = partition.counts;
    let mut entries = vec![
        (palette::FRONT, format!("{} in front", grouped(front))),
        (palette::BACK, format!("{} behind", grouped(back))),
        (palette::of_side(Side::Cut), format!("{} cut, with pieces on both sides", grouped(cut))),
    ];
    if !partition.own.is_empty() {
        entries.push((palette::CHOSEN, format!("{} in the node", partition.own.len())));
    }
    legend(ui, &entries);
}

fn explore(ui: &mut Ui, state: &LearnState, view: &TabView, commands: &mut Vec<Command>) {
    let node = state.hovered.unwrap_or(state.options.node);
    let eye = view.play.player.shown(&view.document.level, 1.0).eye;
    table(ui, "node", 2, |ui| {
        let under = counted(state.navigator.size(node) - 1, "node");
        figure(
            ui,
            "Node",
            "The node that is hovered, or else selected.",
            format!("{}, above {under}", state.navigator.label(node)),
        );
        let (depth, cell) = state.navigator.path_to(eye).enumerate().last().unwrap_or_default();
        let about = "The last node on your path, which is green in the diagram.";
        figure(ui, "You are in", about, format!("node {}, at depth {}", state.navigator.label(cell), depth + 1));
        coloring_row(ui, view.tints.coloring(), eye, commands);
    });
    match view.tints.coloring() {
        Coloring::None => sides_legend(ui, state.partition()),
        _ => legend(ui, view.tints.legend()),
    }
}

fn coloring_row(ui: &mut Ui, current: Coloring, eye: Vec3, commands: &mut Vec<Command>) {
    let about = "Colour every triangle, in place of the two sides of the node.";
    let label = ui.label("Colour by").on_hover_text(about);
    let menu = ComboBox::from_id_salt("coloring").selected_text(current.name()).show_ui(ui, |ui| {
        for coloring in [Coloring::None, Coloring::Depth, Coloring::Leaf, Coloring::Cuts, Coloring::PickCost(eye)] {
            let entry = ui.selectable_label(coloring.name() == current.name(), coloring.name());
            if entry.on_hover_text(coloring.about()).clicked() {
                commands.push(Command::set_coloring(coloring));
            }
        }
    });
    menu.response.labelled_by(label.id).on_hover_text(about);
    ui.end_row();
}

fn dot_export(ui: &mut Ui, level: &Level, suggested: &Path, edits: &mut Edits) {
    if level.stats.nodes > MAX_DOT_NODES {
        return;
    }
    with_draft(ui, &level.source, |ui, TypedDotPath(typed)| {
        if let Some(path) = save_field(ui, "DOT", "Export the tree for Graphviz.", typed, suggested, &["dot"]) {
            edits.push(LearnCommand::SaveDot(path));
        }
    });
}

fn query(ui: &mut Ui, level: &Level, state: &LearnState, options: &mut LearnOptions) {
    let frame = level.frame;
    let (up, space) = (frame.up.vector(), state.navigator.space.grown(frame.units(1.0)));
    let height_row = |ui: &mut Ui, name, point: &mut Vec3| {
        let widget = height_slider(&frame, space, point.dot(up), |height| *point += up * (height - point.dot(up)));
        slider(ui, name, "How high it is, in the file's units. Drag it on the map to move it sideways.", widget);
    };
    table(ui, "query", 2, |ui| {
        if options.tool == Tool::Segment {
            height_row(ui, "From height", &mut options.from);
            height_row(ui, "To height", &mut options.to);
        } else if options.tool == Tool::Point {
            height_row(ui, "Height", &mut options.from);
        } else {
            height_row(ui, "Height", &mut options.sphere_center);
            radius_slider(ui, "The sphere's radius.", &frame, 2, &mut options.sphere);
        }
    });
    if state.partition().plane.is_some() {
        sides_legend(ui, state.partition());
    }
}

fn sweep(ui: &mut Ui, state: &LearnState, builder: &mut Builder, edits: &mut Edits) {
    ui.label(
        "Is 3 to 1 right for this level? A sweep builds nine trees, and counts the work of 2,000 rays and pushes in each.",
    );
    table(ui, "sweep", 2, |ui| _ = choice(ui, "Builder", "The builder to measure.", builder, BUILDERS));
    let Some(job) = &state.sweep_job else {
        let about = "Build and measure the trees, in the background.";
        return edits.button(ui, "Sweep", about, LearnCommand::Sweep(*builder));
    };
    if progress_with_cancel(ui, job.progress().fraction(), "Stop the sweep.") {
        edits.push(LearnCommand::CancelSweep);
    }
}

fn fault_switches(ui: &mut Ui, options: &mut LearnOptions) {
    ui.strong("Break the solver");
    for fault in Fault::ALL {
        let (name, about) = fault.describe();
        ui.checkbox(fault.switch(&mut options.faults), name).on_hover_text(about);
    }
}
