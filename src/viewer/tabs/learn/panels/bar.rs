//! The bar under the panes: the controls that the tool is about, and a sentence on what they show.

use egui::{Button, Label, RichText, Slider, Ui};

use super::edits::Edits;
use super::{sandbox, weights};
use crate::bsp::NodeId;
use crate::inspect::navigator::TreeNavigator;
use crate::level::Level;
use crate::sim::WalkerConfig;
use crate::sweep::verdict;
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::lessons::Tool;
use crate::viewer::tab_command::LearnCommand;
use crate::viewer::tabs::TabView;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::switch;

/// The room for one node of the path, in points.
const CRUMB_WIDTH: f32 = 105.0;

/// Up to this many triangles, a tree is built within a frame or two. So a trial and a weight's slider can answer at once.
const QUICK_BUILD_TRIANGLES: usize = 1000;

/// A bar that is narrower than this, in points, has smaller text.
const WIDE_BAR: f32 = 700.0;

pub fn bar(ui: &mut Ui, state: &LearnState, view: &TabView, edits: &mut Edits) {
    let (level, tool) = (&view.document.level, state.options.tool);
    let is_wide = ui.available_width() > WIDE_BAR;
    if tool == Tool::Nodes {
        let max_crumbs = (ui.available_width() / CRUMB_WIDTH) as usize;
        ui.horizontal(|ui| breadcrumbs(ui, &state.navigator, state.options.node, max_crumbs.max(4) - 3, edits));
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().slider_width = if is_wide { 160.0 } else { 70.0 };
        if tool.has_steps() {
            stepper(ui, state, edits);
        }
        match (tool, &state.hand_built) {
            (Tool::Draw, _) => sandbox::drawing_controls(ui, view.sandbox, edits.commands),
            (_, Some(built)) => sandbox::choosing_controls(ui, view.sandbox, built, edits),
            (Tool::Build, _) => building_controls(ui, level, state, edits),
            (Tool::Flight, _) => flight_controls(ui, state, edits),
            (Tool::Ride, _) => {
                let about = "Leave the body where it is when its platform moves.";
                ui.checkbox(&mut edits.options.faults.no_carry, "No carry").on_hover_text(about);
            }
            (Tool::Walk, _) => step_height_slider(ui, level, &mut edits.options.walker),
            (Tool::Weights, _) if !state.samples.is_empty() => _ = ui.label(weights::LEGEND),
            _ => {}
        }
    });
    // It always has room for two lines, so that the panes above do not jump from step to step.
    let size = if is_wide { 17.0 } else { 13.0 };
    ui.vertical(|ui| {
        ui.set_min_height(2.4 * size);
        ui.add(Label::new(RichText::new(sentence(state, level)).strong().size(size)).wrap());
    });
}

fn sentence(state: &LearnState, level: &Level) -> String {
    if let Some(built) = &state.hand_built {
        return sandbox::choosing_sentence(built, state.options.hovered_choice, state.partition());
    }
    if let Some(trial) = &state.trial {
        return trial.as_ref().map_or_else(ToString::to_string, |trial| trial.sentence.clone());
    }
    match (state.options.tool, state.current_step(), &state.explanation_job) {
        (Tool::Draw, ..) => sandbox::drawing_sentence(state, level),
        (Tool::Weights, ..) if state.samples.is_empty() => "Click Sweep, and the plots appear here.".into(),
        (Tool::Weights, ..) => verdict(&state.samples),
        (_, Some(step), _) => step.sentence.clone(),
        (_, None, Some(job)) => {
            format!("Building the tree again, to watch this node: {:.0}%", 100.0 * job.progress().fraction())
        }
        (_, None, None) => String::new(),
    }
}

/// Of a longer path, only the root and `max_crumbs` nodes at its end are shown.
fn breadcrumbs(ui: &mut Ui, navigator: &TreeNavigator, selected: NodeId, max_crumbs: usize, edits: &mut Edits) {
    edits.button(ui, "Parent", "Go up one node. The key is the up arrow.", LearnCommand::GoToParent);
    edits.button(ui, "Front", "Go to the child in front of the plane. The key is F.", LearnCommand::GoToFront);
    edits.button(ui, "Back", "Go to the child behind the plane. The key is B.", LearnCommand::GoToBack);
    ui.separator();
    let mut path: Vec<NodeId> = navigator.path_to_root(selected).take(max_crumbs).collect();
    let is_cut_short = path.last() != Some(&navigator.top);
    if is_cut_short {
        path.push(navigator.top);
    }
    for (place, &node) in path.iter().rev().enumerate() {
        ui.label(match place {
            0 => "",
            1 if is_cut_short => "> ... >",
            _ => ">",
        });
        let side = if navigator.is_front_child(node) { "front" } else { "back" };
        let name = if node == navigator.top { "root".into() } else { format!("{side} {}", navigator.label(node)) };
        let crumb = ui.selectable_label(node == selected, name).on_hover_text("A node on the way from the root.");
        if crumb.hovered() {
            edits.hovered = Some(node);
        }
        if crumb.clicked() {
            edits.select(node);
        }
    }
}

fn stepper(ui: &mut Ui, state: &LearnState, edits: &mut Edits) {
    edits.button(ui, "<", "One step back. The key is the left arrow.", LearnCommand::StepBy(-1));
    let play = if state.is_playing() { "Pause" } else { "Play" };
    edits.button(ui, play, "Play the steps, or pause. The key is Space.", LearnCommand::TogglePlay);
    edits.button(ui, ">", "One step on. The key is the right arrow.", LearnCommand::StepBy(1));
    let (mut number, count) = (state.step_index() + 1, state.explanation.steps.len().max(1));
    let slider = Slider::new(&mut number, 1..=count).suffix(format!(" of {count}"));
    if ui.add(slider).on_hover_text("The step.").changed() {
        edits.push(LearnCommand::Seek(number - 1));
    }
}

fn building_controls(ui: &mut Ui, level: &Level, state: &LearnState, edits: &mut Edits) {
    let is_quick = level.stats.triangles <= QUICK_BUILD_TRIANGLES;
    let about =
        format!("Show the tree that this plane would lead to. For scenes of up to {QUICK_BUILD_TRIANGLES} triangles.");
    let button = Button::new("Try this plane").selected(state.trial.is_some());
    if ui
        .add_enabled(is_quick && state.candidate().is_some(), button)
        .on_hover_text(&about)
        .on_disabled_hover_text(&about)
        .clicked()
    {
        edits.push(LearnCommand::TryPlane);
    }
    let mut options = level.tree.options();
    if is_quick
        && labelled_slider(
            ui,
            "Cut weight",
            "What it costs to cut.",
            Slider::new(&mut options.cut_weight, 0.0..=10.0).step_by(0.5),
        )
    {
        edits.commands.push(Command::document(DocumentCommand::Rebuild(options)));
    }
}

fn flight_controls(ui: &mut Ui, state: &LearnState, edits: &mut Edits) {
    let (Some(lesson), Some(current)) = (&state.lesson, state.flight()) else { return };
    let (name, about) = current.fault.describe();
    let is_on = current.fault.switch(&mut edits.options.faults);
    *is_on ^= switch(ui, &format!("Fault: {name}"), about, *is_on);
    for (index, flight) in lesson.flights.iter().enumerate().filter(|_| lesson.flights.len() > 1) {
        let about = format!("It shows the fault \"{}\".", flight.fault.describe().0);
        if ui.radio(state.options.flight == index, &flight.name).on_hover_text(about).clicked() {
            edits.options.flight = index;
            edits.options.faults = lesson.faults(index);
        }
    }
}

fn step_height_slider(ui: &mut Ui, level: &Level, walker: &mut WalkerConfig) {
    let mut size = walker.size();
    let mut metres = level.frame.metres(size.step_height);
    let slider = Slider::new(&mut metres, 0.0..=0.5).step_by(0.01).suffix(" m");
    if labelled_slider(ui, "Step height", "The highest ledge that the walker steps up.", slider) {
        size.step_height = level.frame.units(metres);
        *walker = WalkerConfig::new(size).unwrap_or(*walker);
    }
}

/// Returns whether the user changed it. Showing it leaves a value that is outside its range alone.
fn labelled_slider(ui: &mut Ui, name: &str, about: &str, slider: Slider) -> bool {
    let label = ui.label(name).on_hover_text(about);
    ui.add(slider.clamping(egui::SliderClamping::Edits)).labelled_by(label.id).on_hover_text(about).changed()
}
