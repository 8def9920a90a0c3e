//! The Build section: the builder, its weights, and the button that rebuilds the tree.

use egui::Ui;

use super::controls::{button, choice, progress_with_cancel, ratio_slider, slider};
use super::fields::with_draft;
use super::layout::{section, table};
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::{BuildOptions, Builder};

const ABOUT: &str = "At each node the builder scores some planes and takes the lowest: \
                         cut weight × triangles cut + unbalance weight × difference between the two sides.";

pub const BUILDERS: &[(Builder, &str, &str)] = &[
    (Builder::Fast, "Fast", "Tries about a dozen planes at each node, and stops at leaves of up to 32 triangles."),
    (
        Builder::Classic,
        "Classic",
        "The builder of ATI's 2006 SDK. It tries every triangle's plane and keeps one triangle in each node. \
         Twice the triangles take four times as long.",
    ),
];

/// The options on the sliders.
#[derive(Clone, Default)]
struct BuildDraft {
    options: BuildOptions,
    /// The options of the tree in use. When another tree comes, the sliders follow it.
    in_use: Option<BuildOptions>,
}

pub fn build_section(ui: &mut Ui, document: &Document, starts_open: bool, commands: &mut Vec<Command>) {
    section(ui, "Build", ABOUT, starts_open, |ui| {
        with_draft(ui, &document.level.source, |ui, draft| build_panel(ui, document, draft, commands));
    });
}

fn build_panel(ui: &mut Ui, document: &Document, draft: &mut BuildDraft, commands: &mut Vec<Command>) {
    let in_use = document.level.tree.options();
    if draft.in_use.replace(in_use) != Some(in_use) {
        draft.options = in_use;
    }
    let options = &mut draft.options;
    table(ui, "build", 2, |ui| {
        choice(
            ui,
            "Builder",
            "How the planes are chosen. Queries give the same answers either way.",
            &mut options.builder,
            BUILDERS,
        );
        let weight = |value| ratio_slider(value, 0.0..=100.0, "").smallest_positive(0.1).max_decimals(2);
        let about = "What it costs to cut a triangle. Raise it for fewer cuts, and so a smaller tree.";
        let cut = slider(ui, "Cut weight", about, weight(&mut options.cut_weight));
        log::trace!("cut weight slider at {:?}", cut.rect);
        let about = "The unbalance weight: what each triangle costs that one side has more than the other. \
                     Raise it for a shallower tree.";
        slider(ui, "Unbalance", about, weight(&mut options.unbalance_weight));
    });
    if let Some(fraction) = document.rebuild_progress() {
        if progress_with_cancel(ui, fraction, "Stop building, and keep the tree that is in use.") {
            commands.push(Command::document(DocumentCommand::CancelRebuild));
        }
    } else if options.validate().is_err() {
        ui.colored_label(ui.visuals().warn_fg_color, "One weight must be above zero.");
    } else {
        ui.horizontal(|ui| {
            if button(ui, "Rebuild", "Build a new tree in the background. You can keep moving meanwhile.") {
                commands.push(Command::document(DocumentCommand::Rebuild(*options)));
            }
            if *options != in_use {
                ui.colored_label(ui.visuals().warn_fg_color, "to use these settings");
            }
        });
    }
}
