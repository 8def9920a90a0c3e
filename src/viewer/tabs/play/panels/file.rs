use std::path::{Path, PathBuf};

use egui::{RichText, Ui};

use crate::formats::SETUP_FORMAT;
use crate::level::Source;
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::platform::{can_reopen, files_note, full_path};
use crate::viewer::saves::SavePath;
use crate::viewer::setup_memory::SetupMemory;
use crate::viewer::widgets::{button, open_field, save_field, with_draft};

pub const ABOUT: &str = "Open another level, or save this one's setup or tree.";

#[derive(Clone, Default)]
struct TypedPaths {
    open: String,
    setup: String,
    tree: String,
}

pub fn file_panel(ui: &mut Ui, source: &Source, memory: &SetupMemory, commands: &mut Vec<Command>) {
    recent_menu(ui, memory.recent_levels(), commands);
    ui.label(RichText::new(files_note()).size(11.0));
    with_draft(ui, source, |ui, typed| path_fields(ui, source, memory, typed, commands));
    if memory.is_remembering() {
        // The menu is there so that one stray click loses nothing.
        let menu = ui.menu_button("Forget setup...", |ui| {
            if button(ui, "Forget it and open the level afresh", "No setup file that you have saved is changed.") {
                commands.push(Command::ForgetSetup);
            }
        });
        log::trace!("Forget setup button at {:?}", menu.response.rect);
        menu.response.on_hover_text("The window remembers this level's unit, body, start, goals and views by itself.");
    }
}

fn recent_menu(ui: &mut Ui, levels: &[PathBuf], commands: &mut Vec<Command>) {
    let menu = ui.menu_button("Recent", |ui| {
        let levels: Vec<_> = levels.iter().filter(|level| can_reopen(level)).collect();
        if levels.is_empty() {
            ui.label("No level has been opened yet.");
        }
        for path in levels {
            if button(ui, &Source::File(path.clone()).title(), &full_path(path)) {
                commands.push(Command::LoadNamed(path.clone()));
            }
        }
    });
    menu.response.on_hover_text("The levels that you opened last. Each comes back as you left it.");
}

fn path_fields(
    ui: &mut Ui,
    source: &Source,
    memory: &SetupMemory,
    typed: &mut TypedPaths,
    commands: &mut Vec<Command>,
) {
    if let Some(path) = open_field(ui, "Open", "Open the file or the link that is typed here.", &mut typed.open) {
        commands.push(Command::LoadNamed(path));
    }
    let mut save = |action, about, text, suggested: PathBuf, extensions: &[&'static str]| match save_field(
        ui, action, about, text, &suggested, extensions,
    )? {
        SavePath::Typed(path) => Some(path),
        SavePath::Suggested => Some(suggested),
    };
    let about = "Save the unit, what is solid, the body, the start, the goals, the views and the accepted findings. \
                 Every command takes that file in place of the level.";
    let suggested = memory
        .setup_file()
        .and_then(Source::file)
        .map_or_else(|| source.beside(SETUP_FORMAT.extension), Path::to_owned);
    if let Some(path) = save("Save setup as", about, &mut typed.setup, suggested, &[SETUP_FORMAT.extension]) {
        commands.push(Command::SaveSetup(path));
    }
    let about = "Save the tree, to open later with no build. \
                 A name that ends in .bsp gives the ATI format, for a classic tree.";
    if let Some(path) = save("Save tree as", about, &mut typed.tree, source.beside("bspw"), &["bspw", "bsp"]) {
        commands.push(Command::document(DocumentCommand::SaveTree(path)));
    }
}
