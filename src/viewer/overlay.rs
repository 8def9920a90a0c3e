//! All that egui draws over the scene: the tab bar, messages, labels and the active tab's panels.

use anyhow::Result;
use egui::{Align2, Color32, Rect, Stroke, Ui, pos2};

use super::app::Viewer;
use super::command::{Command, open_lesson, open_sandbox};
use super::lessons::LESSONS;
use super::notices::Notice;
use super::play::PlayCommand;
use super::tab_command::TabId;
use super::tabs::{self, FrameInfo};
use super::widgets::{
    between_columns, button, card_places, color32, corners, follow_settings, forget_cards, help_panel, legend,
    level_choice, pinned, progress_with_cancel, unit_question,
};
use crate::formats::describe_level_files;
use crate::inspect::collision_view;
use crate::inspect::draw::DrawList;
use crate::inspect::label_layout::LabelLayout;
use crate::level::{BuiltIn, LevelRequest, Source};
use crate::names::Named;
use crate::render::Camera;
use crate::task::TaskProgress;

/// Around a label's text, and between the label and its point.
const LABEL_MARGIN: f32 = 3.0;
const LABEL_LIFT: f32 = 7.0;

/// Each card keeps clear of those before it, and the labels of them all.
pub fn show_overlay(
    ui: &mut Ui,
    viewer: &Viewer,
    camera: &Camera,
    shapes: &DrawList,
    info: FrameInfo,
    commands: &mut Vec<Command>,
) {
    let view = viewer.view();
    follow_settings(ui, &view.settings);
    forget_cards(ui);
    if let Some(workspace) = viewer.workspace().filter(|_| view.panels && view.has_room_for_cards) {
        let make_link = info.page_address.map(|page| move || Ok(format!("{page}#{}", viewer.link()?)));
        top_bar(ui, workspace.tabs.active().id(), workspace.play.ghost.is_some(), make_link, commands);
        workspace.tabs.active().panels(ui, &workspace.tab_view(view), info, commands);
        if workspace.tints.shows_collision() {
            collision_legend(ui);
        }
        if let Some(scales) = workspace.document.level.unsure_scales() {
            unit_question(ui, &workspace.document.level, scales, commands);
        }
    }
    messages(ui, viewer.loader().activity(), viewer.notices().current(), commands);
    if let Some(choice) = viewer.loader().choice() {
        level_choice(ui, choice, commands);
    }
    if view.help && viewer.workspace().is_some() {
        let tab = viewer.active_tab();
        help_panel(ui, tab.name, tab.held_controls, tab.shortcuts, commands);
    }
    if view.panels {
        labels(ui, camera, shapes);
    }
}

/// Only a page can make links.
fn top_bar(
    ui: &Ui,
    active: TabId,
    has_ghost: bool,
    make_link: Option<impl Fn() -> Result<String>>,
    commands: &mut Vec<Command>,
) {
    pinned(ui, "tabs", Align2::CENTER_TOP, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let about = format!("Choose an {}, a setup or a recording. The key is O.", describe_level_files());
            if button(ui, "Open...", &about) {
                commands.push(Command::Browse);
            }
            levels_menu(ui, commands);
            lessons_menu(ui, commands);
            ui.separator();
            for id in TabId::all() {
                let tab = tabs::kind(id);
                if ui.selectable_label(id == active, tab.name).on_hover_text(tab.about).clicked() {
                    commands.push(Command::switch_tab(id));
                }
            }
            if has_ghost && button(ui, "Remove ghost", "Stop the ghost that follows you.") {
                commands.push(Command::play(PlayCommand::RemoveGhost));
            }
            if let Some(make_link) = make_link {
                copy_link_button(ui, make_link, commands);
            }
        });
    });
}

fn levels_menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    let mut entry = |ui: &mut Ui, scene: &'static BuiltIn, text: &str| {
        if button(ui, text, scene.about) {
            commands.push(Command::load(LevelRequest::new(Source::BuiltIn(scene))));
        }
    };
    let menu = ui.menu_button("Built-in levels", |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for level in BuiltIn::ALL.iter().filter(|scene| scene.is_a_level()) {
            entry(ui, level, &format!("{}: {}", level.name, level.about));
        }
        let small = ui.menu_button("Small scenes", |ui| {
            for scene in BuiltIn::ALL.iter().filter(|scene| !scene.is_a_level()) {
                entry(ui, scene, scene.name);
            }
        });
        small.response.on_hover_text("Each holds one hard case.");
    });
    menu.response.on_hover_text("Levels to walk and to check, which need no file.");
}

fn lessons_menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    let menu = ui.menu_button("Try a lesson", |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (index, lesson) in LESSONS.iter().enumerate() {
            if button(ui, &format!("{}. {}", index + 1, lesson.title), &lesson.text) {
                commands.push(open_lesson(&LESSONS, index));
            }
        }
        if button(ui, "The sandbox", "Draw your own walls, and build their tree yourself.") {
            commands.push(open_sandbox());
        }
    });
    menu.response.on_hover_text("Short lessons on BSP trees and collision.");
}

fn collision_legend(ui: &Ui) {
    between_columns(ui, "collision legend", Align2::CENTER_TOP, |ui| {
        ui.horizontal(|ui| {
            ui.strong("Solid:").on_hover_text("The collision view draws only what the body meets. The key is U.");
            legend(ui, &collision_view::legend());
        });
    });
}

fn copy_link_button(ui: &mut Ui, make_link: impl Fn() -> Result<String>, commands: &mut Vec<Command>) {
    if button(ui, "Copy link", "Copy a link that opens this view, lesson or drawing, with your picks and prediction.") {
        match make_link() {
            Ok(link) => {
                ui.copy_text(link);
                commands.push(Command::ShowNotice("The link is copied"));
            }
            Err(error) => commands.push(Command::ShowError(format!("{error:#}"))),
        }
    }
}

/// The level that is loading, and the latest notice.
fn messages(ui: &Ui, load: Option<(String, &TaskProgress)>, notice: Option<&Notice>, commands: &mut Vec<Command>) {
    if load.is_none() && notice.is_none() {
        return;
    }
    between_columns(ui, "messages", Align2::CENTER_TOP, |ui| {
        if let Some((title, progress)) = load {
            ui.strong(format!("{title}: {}", progress.stage_name()));
            if progress_with_cancel(ui, progress.fraction(), "Stop opening this level.") {
                commands.push(Command::CancelLoad);
            }
        }
        match notice {
            Some(Notice::Error(text)) => {
                ui.colored_label(ui.visuals().error_fg_color, text);
                if button(ui, "Dismiss", "Hide this message.") {
                    commands.push(Command::DismissNotice);
                }
            }
            Some(Notice::Passing { text, .. }) => _ = ui.strong(text),
            None => {}
        }
    });
}

/// The names of things in the scene. One that would cover another moves aside, on a line, or is left out.
fn labels(ui: &Ui, camera: &Camera, shapes: &DrawList) {
    let (window, cards) = (ui.viewport_rect(), card_places(ui));
    let mut layout = LabelLayout::new(corners(window), cards.iter().copied().map(corners).collect());
    let mut placed = Vec::new();
    for (at, text, color) in &shapes.labels {
        let Some(point) = camera.project(*at) else { continue };
        let foot = pos2(point.x * window.width(), point.y * window.height());
        if !window.contains(foot) || cards.iter().any(|card| card.contains(foot)) {
            continue;
        }
        let galley = ui.painter().layout_no_wrap(text.clone(), egui::FontId::proportional(14.0), color32(*color));
        let size = glam::vec2(galley.size().x, galley.size().y) + 2.0 * LABEL_MARGIN;
        let wanted = glam::vec2(foot.x, foot.y - LABEL_LIFT - size.y / 2.0);
        let Some(middle) = layout.place(wanted, size) else { continue };
        let place = Rect::from_center_size(pos2(middle.x, middle.y), galley.size());
        if middle != wanted {
            ui.painter().line_segment([foot, place.clamp(foot)], Stroke::new(1.5, color32(*color)));
        }
        placed.push((place, galley));
    }
    for (place, galley) in placed {
        ui.painter().rect_filled(place.expand(LABEL_MARGIN), 4, Color32::from_black_alpha(200));
        ui.painter().galley(place.min, galley, Color32::WHITE);
    }
}
