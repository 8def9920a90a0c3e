//! The panels of the Learn view.

mod diagram;
mod lesson;
mod map;
#[cfg(test)]
mod tests;
mod tools;
mod weights;

use egui::{Align2, RichText, Ui, vec2};

use super::build::{self, BuildDraft};
use super::widgets::{bottom_bar, button, column_above, section};
use crate::bsp::NodeId;
use crate::viewer::command::Command;
use crate::viewer::lessons::Tool;
use crate::viewer::session::{Session, Study, StudyCommand, StudyOptions};

/// The map and the diagram take this share of the view's height.
const VIEWS_SHARE: f32 = 0.245;

#[derive(Default)]
pub struct LearnDraft {
    map: map::MapView,
    diagram: diagram::DiagramView,
    sweep_builder: Option<crate::Builder>,
    dot_path: String,
    was_hovering: bool,
}

/// What the panels of one frame ask for.
pub struct Wishes<'a> {
    options: StudyOptions,
    hovered: Option<NodeId>,
    commands: &'a mut Vec<Command>,
}

impl Wishes<'_> {
    fn ask(&mut self, command: StudyCommand) {
        self.commands.push(Command::Study(command));
    }

    fn button(&mut self, ui: &mut Ui, name: &str, about: &str, command: StudyCommand) {
        if button(ui, name, about) {
            self.ask(command);
        }
    }

    fn select(&mut self, node: NodeId) {
        self.options = self.options.with_selected(node);
    }
}

pub fn learn(
    ui: &mut Ui,
    session: &Session,
    study: &Study,
    draft: &mut LearnDraft,
    build: &mut BuildDraft,
    commands: &mut Vec<Command>,
) {
    let mut wishes = Wishes { options: study.options.clone(), hovered: None, commands };
    let height = (VIEWS_SHARE * ui.content_rect().height()).max(90.0);
    let floor = bottom_bar(ui, "linked views", |ui| {
        if study.options.tool == Tool::Weights {
            return weights::plots(ui, session, study, height, &mut wishes);
        }
        ui.horizontal(|ui| {
            if study.options.tool == Tool::Explore {
                breadcrumbs(ui, study, &mut wishes)
            } else {
                stepper(ui, study, &mut wishes)
            }
        });
        ui.horizontal(|ui| {
            map::map(ui, session, study, vec2(0.3 * ui.available_width(), height), &mut draft.map, &mut wishes);
            diagram::diagram(ui, session, study, vec2(ui.available_width(), height), &mut draft.diagram, &mut wishes);
        });
    });
    column_above(ui, Align2::LEFT_TOP, floor, |ui| {
        section(ui, "Lessons", lesson::ABOUT, true, |ui| lesson::lesson_panel(ui, study, &mut wishes));
        section(ui, "View", super::view::ABOUT, false, |ui| super::view::view_panel(ui, session, wishes.commands));
    });
    column_above(ui, Align2::RIGHT_TOP, floor, |ui| {
        tools::tools_panel(ui, session, study, draft, &mut wishes);
        if matches!(study.options.tool, Tool::Explore | Tool::Build) {
            ui.push_id(study.options.tool == Tool::Build, |ui| {
                section(ui, "Build", build::ABOUT, study.options.tool == Tool::Build, |ui| {
                    build::build_panel(ui, session, build, wishes.commands)
                });
            });
        }
    });
    if wishes.options != study.options {
        wishes.ask(StudyCommand::Set(wishes.options.clone()));
    }
    // Over the 3D view, the cursor's ray says what is hovered.
    let was_hovering = std::mem::replace(&mut draft.was_hovering, ui.is_pointer_over_egui());
    if (draft.was_hovering || was_hovering) && wishes.hovered != study.hovered {
        wishes.ask(StudyCommand::Hover(wishes.hovered));
    }
}

fn breadcrumbs(ui: &mut Ui, study: &Study, wishes: &mut Wishes) {
    const MOST: usize = 8;
    wishes.button(ui, "Parent", "Go up one node. The key is the up arrow.", StudyCommand::GoToParent);
    wishes.button(ui, "Front", "Go to the child in front of the plane. The key is F.", StudyCommand::GoToFront);
    wishes.button(ui, "Back", "Go to the child behind the plane. The key is B.", StudyCommand::GoToBack);
    ui.separator();
    let mut path: Vec<NodeId> = study.atlas.lineage(study.options.node).take(MOST).collect();
    let is_cut_short = path.last() != Some(&crate::bsp::ROOT);
    path.extend(is_cut_short.then_some(crate::bsp::ROOT));
    for (place, &node) in path.iter().rev().enumerate() {
        let side = if study.atlas.is_front_child(node) { "front" } else { "back" };
        ui.label(["", ">", "> ... >"][place.min(1) + usize::from(place == 1 && is_cut_short)]);
        let crumb = ui.selectable_label(
            node == study.options.node,
            if place == 0 { "root".into() } else { format!("{side} {node}") },
        );
        wishes.hovered = wishes.hovered.or(crumb.hovered().then_some(node));
        if crumb.on_hover_text("A node on the way from the root.").clicked() {
            wishes.select(node);
        }
    }
}

fn stepper(ui: &mut Ui, study: &Study, wishes: &mut Wishes) {
    wishes.button(ui, "<", "One step back. The key is the left arrow.", StudyCommand::StepBy(-1));
    wishes.button(ui, ">", "One step on. The key is the right arrow.", StudyCommand::StepBy(1));
    let (mut number, count) = (study.step_index() + 1, study.story.steps.len().max(1));
    if ui
        .add(egui::Slider::new(&mut number, 1..=count).suffix(format!(" of {count}")))
        .on_hover_text("The step.")
        .changed()
    {
        wishes.ask(StudyCommand::Seek(number - 1));
    }
    let sentence = match (study.story.steps.get(study.step_index()), &study.telling) {
        (Some(step), _) => step.sentence.clone(),
        (None, Some(job)) => {
            format!("Building the tree again, to watch this node: {:.0}%", 100.0 * job.loading.building.fraction())
        }
        (None, None) => String::new(),
    };
    ui.add(egui::Label::new(RichText::new(sentence).strong().size(15.0)).wrap());
}
