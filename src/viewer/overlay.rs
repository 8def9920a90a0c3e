//! All that egui draws over the scene: the tab bar, messages, labels and the active tab's panels.

use anyhow::Result;
use egui::{Align2, Color32, Ui};

use super::app::Viewer;
use super::command::Command;
use super::notices::Notice;
use super::play::PlayCommand;
use super::tab_command::TabId;
use super::tabs::{self, FrameInfo};
use super::widgets::{
    button, color32, follow_settings, help_panel, legend, level_choice, pinned, pinned_in_front, progress_with_cancel,
    unit_question,
};
use crate::inspect::collision_view;
use crate::inspect::draw::DrawList;
use crate::names::Named;
use crate::render::Camera;
use crate::task::TaskProgress;

const MESSAGE_WIDTH: f32 = 480.0;

const LEGEND_WIDTH: f32 = 300.0;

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
    let mut bar_bottom = 0.0;
    if let Some(workspace) = viewer.workspace().filter(|_| view.panels) {
        let make_link = info.page_address.map(|page| move || Ok(format!("{page}#{}", viewer.link()?)));
        bar_bottom = tab_bar(ui, workspace.tabs.active().id(), workspace.play.ghost.is_some(), make_link, commands);
        if workspace.tints.shows_collision() {
            bar_bottom = collision_legend(ui, bar_bottom);
        }
    }
    messages(ui, bar_bottom, viewer.loader().activity(), viewer.notices().current(), commands);
    if let Some(choice) = viewer.loader().choice() {
        level_choice(ui, choice, commands);
    }
    let Some(workspace) = viewer.workspace() else { return };
    if let Some(scales) = workspace.document.level.unsure_scales().filter(|_| view.panels) {
        unit_question(ui, &workspace.document.level, scales, commands);
    }
    if view.help {
        let tab = viewer.active_tab();
        help_panel(ui, tab.name, tab.held_controls, tab.shortcuts, commands);
    }
    if view.panels {
        labels(ui, camera, shapes);
        workspace.tabs.active().panels(ui, &workspace.tab_view(view), info, commands);
    }
}

/// Returns how far down the view the bar ends. Only a page can make links.
fn tab_bar(
    ui: &Ui,
    active: TabId,
    has_ghost: bool,
    make_link: Option<impl Fn() -> Result<String>>,
    commands: &mut Vec<Command>,
) -> f32 {
    let bar = pinned(ui, "tabs", Align2::CENTER_TOP, |ui| {
        ui.horizontal(|ui| {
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
    bar.bottom()
}

/// Returns how far down the view it ends.
fn collision_legend(ui: &Ui, top: f32) -> f32 {
    let card = pinned_in_front(ui, "collision legend", Align2::CENTER_TOP, top, |ui| {
        ui.set_width(LEGEND_WIDTH);
        ui.horizontal(|ui| {
            ui.strong("Solid:").on_hover_text("The collision view draws only what the body meets. The key is U.");
            legend(ui, &collision_view::legend());
        });
    });
    card.bottom()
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
fn messages(
    ui: &Ui,
    top: f32,
    load: Option<(String, &TaskProgress)>,
    notice: Option<&Notice>,
    commands: &mut Vec<Command>,
) {
    if load.is_none() && notice.is_none() {
        return;
    }
    pinned_in_front(ui, "messages", Align2::CENTER_TOP, top, |ui| {
        ui.set_max_width(MESSAGE_WIDTH);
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

/// The names of things in the scene.
fn labels(ui: &Ui, camera: &Camera, shapes: &DrawList) {
    let size = ui.viewport_rect().size();
    for (at, text, color) in &shapes.labels {
        let Some(point) = camera.project(*at) else { continue };
        let galley = ui.painter().layout_no_wrap(text.clone(), egui::FontId::proportional(14.0), color32(*color));
        let anchor = egui::pos2(point.x * size.x, point.y * size.y - 10.0);
        let place = Align2::CENTER_BOTTOM.anchor_size(anchor, galley.size());
        ui.painter().rect_filled(place.expand(3.0), 4, Color32::from_black_alpha(200));
        ui.painter().galley(place.min, galley, Color32::WHITE);
    }
}
