use std::path::Path;

use egui::Ui;

use super::widgets::{button, path_field};
use crate::level::{BuiltIn, Source};
use crate::viewer::command::Command;
use crate::viewer::session::Session;

pub const ABOUT: &str = "Open another level, or save this one's tree. You can also drop a file on the window. \
                         An open file is read again when it changes.";

/// What has been typed.
#[derive(Default)]
pub struct FileDraft {
    open: String,
    save: String,
}

pub fn file_panel(ui: &mut Ui, session: &Session, draft: &mut FileDraft, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        if button(ui, "Browse...", "Choose an OBJ, glTF or GLB file, or a saved tree. The key is O.") {
            commands.push(Command::Browse);
        }
        let menu = ui.menu_button("Built-in scenes", |ui| {
            for scene in BuiltIn::ALL {
                if button(ui, scene.name, scene.about) {
                    commands.push(Command::Open(Source::BuiltIn(scene)));
                }
            }
        });
        menu.response.on_hover_text("The courtyard, and small scenes that each hold one hard case.");
    });
    if let Some(path) = path_field(ui, "Open", "Open the file at this path.", &mut draft.open, None) {
        commands.push(Command::Open(Source::named(&path, Path::new(""))));
    }
    let about = "Save the tree, to open later with no build. A name that ends in .bsp gives the ATI format, for a classic tree.";
    if let Some(path) = path_field(ui, "Save", about, &mut draft.save, Some(session.level.source.beside("bspw"))) {
        commands.push(Command::SaveTree(path));
    }
}
