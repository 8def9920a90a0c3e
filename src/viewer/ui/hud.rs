//! What lies over the middle of the view: the crosshair, the first hint, and messages.

use egui::{Align2, Color32, Label, RichText, Stroke, Ui, Vec2};

use super::widgets::{button, color32, pinned, pinned_by, progress_with_cancel};
use crate::viewer::command::{Activity, Command};
use crate::viewer::render::Scene;
use crate::viewer::session::Session;

const MESSAGE_WIDTH: f32 = 480.0;

/// In a narrower window the hint would lie over the panels.
const HINT_NEEDS_WIDTH: f32 = 900.0;

pub fn crosshair_and_hint(ui: &Ui, session: &Session, is_captured: bool) {
    if is_captured {
        let center = ui.content_rect().center();
        for stroke in [Stroke::new(3.5, Color32::from_black_alpha(150)), Stroke::new(1.5, Color32::WHITE)] {
            for arm in [Vec2::RIGHT, Vec2::LEFT, Vec2::UP, Vec2::DOWN] {
                ui.painter().line_segment([center + 6.0 * arm, center + 12.0 * arm], stroke);
            }
        }
    }
    if ui.content_rect().width() < HINT_NEEDS_WIDTH {
        return;
    }
    let hint = match (is_captured, session.has_steered) {
        (false, false) => {
            "Click to look around  ·  WASD moves  ·  Space up, C down  ·  M changes mode  ·  F1 all controls"
        }
        (true, false) => {
            "Esc frees the mouse  ·  WASD moves  ·  Space up, C down  ·  M changes mode  ·  F1 all controls"
        }
        (false, true) => "Click to look around  ·  F1 all controls",
        (true, true) => return,
    };
    pinned(ui, "hint", Align2::CENTER_BOTTOM, |ui| drop(ui.add(Label::new(RichText::new(hint).strong()).extend())));
}

/// The names of things in the scene.
pub fn labels(ui: &Ui, scene: &Scene) {
    let size = ui.viewport_rect().size();
    for (at, text, color) in &scene.shapes.labels {
        let Some(point) = scene.camera.project(*at) else { continue };
        let galley = ui.painter().layout_no_wrap(text.clone(), egui::FontId::proportional(14.0), color32(*color));
        let place =
            Align2::CENTER_BOTTOM.anchor_size(egui::pos2(point.x * size.x, point.y * size.y - 10.0), galley.size());
        ui.painter().rect_filled(place.expand(3.0), 4, Color32::from_black_alpha(200));
        ui.painter().galley(place.min, galley, Color32::WHITE);
    }
}

const ACTIVITIES: &[(Activity, &str, &str)] = &[
    (Activity::Walk, "Walk", "Move through the level. From Inspect, this resumes at the cursor."),
    (Activity::Inspect, "Inspect", "Pause, rewind the last ten minutes, and see inside any tick. The key is P."),
    (
        Activity::Learn,
        "Learn",
        "Explore the tree, step through its build and its queries, and take the lessons. The key is L.",
    ),
];

/// The choice of activity, and under it the level that is loading and the latest notice.
pub fn top_bar(ui: &Ui, session: &Session, commands: &mut Vec<Command>) {
    let mut below = 0.0;
    if session.shown.panels && session.has_level() {
        below = pinned(ui, "activities", Align2::CENTER_TOP, |ui| {
            ui.horizontal(|ui| {
                for &(activity, name, about) in ACTIVITIES {
                    let tab = ui.selectable_label(session.activity() == activity, name).on_hover_text(about);
                    commands.extend(tab.clicked().then_some(Command::SetActivity(activity)));
                }
                if session.follower.is_some() && button(ui, "Remove ghost", "Stop the ghost that follows you.") {
                    commands.push(Command::RemoveGhost);
                }
            });
        })
        .bottom();
    }
    if session.jobs.load.is_none() && session.notice.is_none() {
        return;
    }
    pinned_by(ui, "messages", Align2::CENTER_TOP, below, |ui| {
        ui.set_max_width(MESSAGE_WIDTH);
        if let Some(load) = &session.jobs.load {
            let (stage, fraction) = load.job.loading.stage();
            ui.strong(format!("{}: {stage}", load.request.source.title()));
            if progress_with_cancel(ui, fraction, "Stop opening this level.") {
                commands.push(Command::CancelLoad);
            }
        }
        match &session.notice {
            Some(notice) if notice.is_error => {
                ui.colored_label(ui.visuals().error_fg_color, &notice.text);
                if button(ui, "Dismiss", "Hide this message.") {
                    commands.push(Command::DismissNotice);
                }
            }
            Some(notice) => drop(ui.strong(&notice.text)),
            None => {}
        }
    });
}
