//! The overlay, with a file for each panel. A panel reads the session and returns commands.

mod body;
mod build;
mod file;
mod help;
mod hud;
mod inspector;
mod learn;
mod level;
mod pick;
#[cfg(test)]
mod tests;
mod theme;
mod tree;
mod view;
mod walker;
mod widgets;

use egui::{Align2, Ui};

pub use theme::new_context;
pub use widgets::open_every_section;

use self::build::BuildDraft;
use self::widgets::{column, section};
use super::command::Command;
use super::render::Scene;
use super::session::{Session, View};
use crate::level::Source;

/// What the panels hold that the user has not yet asked to apply.
#[derive(Default)]
pub struct Panels {
    /// The level that all this was typed for. Another one must not overwrite its files.
    source: Option<Source>,
    build: BuildDraft,
    file: file::FileDraft,
    inspector: inspector::InspectorDraft,
    learn: learn::LearnDraft,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        scene: &Scene,
        is_captured: bool,
        commands: &mut Vec<Command>,
    ) {
        if self.source.as_ref() != Some(&session.level.source) {
            *self = Self { source: Some(session.level.source.clone()), ..Self::default() };
        }
        theme::follow(ui, &session.settings);
        hud::top_bar(ui, session, commands);
        if !session.has_level() {
            return;
        }
        if session.shown.help {
            help::help_panel(ui, session.activity(), commands);
        }
        if !session.shown.panels {
            return;
        }
        hud::labels(ui, scene);
        match &session.view {
            View::Learn(study, _) => learn::learn(ui, session, study, &mut self.learn, &mut self.build, commands),
            View::Inspect(rewind) => inspector::inspector(ui, session, rewind, &mut self.inspector, commands),
            View::Walk => self.walking(ui, session, is_captured, commands),
        }
    }

    fn walking(&mut self, ui: &mut Ui, session: &Session, is_captured: bool, commands: &mut Vec<Command>) {
        hud::crosshair_and_hint(ui, session, is_captured);
        column(ui, Align2::LEFT_TOP, |ui| {
            section(ui, "File", file::ABOUT, false, |ui| file::file_panel(ui, session, &mut self.file, commands));
            section(ui, "Level", level::ABOUT, matches!(session.level.source, Source::File(_)), |ui| {
                level::level_panel(ui, session, commands)
            });
            section(ui, "Tree", tree::ABOUT, true, |ui| tree::tree_panel(ui, session));
            section(ui, "Build", build::ABOUT, true, |ui| build::build_panel(ui, session, &mut self.build, commands));
        });
        column(ui, Align2::RIGHT_TOP, |ui| {
            section(ui, "Pick", pick::ABOUT, true, |ui| pick::pick_panel(ui, session, commands));
            section(ui, "Body", body::ABOUT, true, |ui| body::body_panel(ui, session, commands));
            section(ui, "View", view::ABOUT, false, |ui| view::view_panel(ui, session, commands));
        });
    }
}
