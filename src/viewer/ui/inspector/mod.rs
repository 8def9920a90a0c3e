//! The panels of a paused history.

mod compare;
mod keep;
#[cfg(test)]
mod tests;
pub mod tick;
mod timeline;

use egui::{Align2, Ui};

use super::widgets::{column_above, section};
use crate::sim::ghost::Variant;
use crate::viewer::command::Command;
use crate::viewer::session::{Rewind, RewindCommand, Session};

#[derive(Default)]
pub struct InspectorDraft {
    timeline: timeline::Zoom,
    variant: Variant,
    paths: keep::Paths,
}

pub fn inspector(
    ui: &mut Ui,
    session: &Session,
    rewind: &Rewind,
    draft: &mut InspectorDraft,
    commands: &mut Vec<Command>,
) {
    let (mut options, mut asked) = (rewind.options.clone(), Vec::new());
    let level = &session.level;
    let floor = timeline::timeline(ui, level, rewind, &mut draft.timeline, &mut options, &mut asked);
    column_above(ui, Align2::LEFT_TOP, floor, |ui| {
        section(ui, "Inside the tick", tick::ABOUT, true, |ui| {
            tick::tick_panel(ui, level, rewind, &mut options, &mut asked)
        });
    });
    column_above(ui, Align2::RIGHT_TOP, floor, |ui| {
        section(ui, "Compare", compare::ABOUT, true, |ui| {
            compare::compare_panel(ui, level, rewind, &mut draft.variant, &mut options, &mut asked)
        });
        section(ui, "Keep", keep::ABOUT, true, |ui| {
            keep::keep_panel(ui, level, rewind, &mut draft.paths, &mut options, &mut asked)
        });
    });
    let changed = (options != rewind.options).then_some(RewindCommand::Set(options));
    commands.extend(changed.into_iter().chain(asked).map(Command::Rewind));
}
