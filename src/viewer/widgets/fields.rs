//! Text fields with a button, and the drafts that hold what the user has typed or set and not yet applied.
//! A path may come in quotes, as file managers copy it.

use std::path::{Path, PathBuf};

use egui::{Button, Id, Label, RichText, TextEdit, Ui, vec2};

use super::layout::NAME_WIDTH;
use crate::formats::has_extension;
use crate::level::Source;
use crate::text::printable;
use crate::viewer::platform::{OPEN_HINT, expand_home, path_to_save, save_place};
use crate::viewer::saves::SavePath;

/// Returns the path when the user asks to open it.
pub fn open_field(ui: &mut Ui, action: &str, about: &str, text: &mut String) -> Option<PathBuf> {
    if text_field(ui, action, about, text, OPEN_HINT) { typed_path(text) } else { None }
}

/// Returns where to save when the user asks to. The whole path is shown under the field.
/// A typed name gets the first of `extensions`, unless it ends as one of them does.
pub fn save_field(
    ui: &mut Ui,
    action: &str,
    about: &str,
    text: &mut String,
    suggested: &Path,
    extensions: &[&'static str],
) -> Option<SavePath> {
    let hint = printable(&suggested.file_name().unwrap_or_default().to_string_lossy());
    let is_asked = text_field(ui, action, about, text, &hint);
    let typed = typed_path(text).map(|typed| path_to_save(with_extension(typed, extensions), suggested));
    let whole = RichText::new(save_place(typed.as_deref().unwrap_or(suggested))).size(11.0);
    ui.add(Label::new(whole).wrap()).on_hover_text("Where the file will be saved.");
    is_asked.then(|| typed.map_or(SavePath::Suggested, SavePath::Typed))
}

/// Returns whether the button was clicked, or Enter was pressed in the field.
pub fn text_field(ui: &mut Ui, action: &str, about: &str, text: &mut String, hint: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let button = ui.add(Button::new(action).min_size(vec2(NAME_WIDTH - 24.0, 0.0))).on_hover_text(about);
        log::trace!("{action} button at {:?}", button.rect);
        let field = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY);
        let field = ui.add(field).labelled_by(button.id).on_hover_text(about);
        button.clicked() || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
    });
    row.inner
}

fn with_extension(path: PathBuf, extensions: &[&'static str]) -> PathBuf {
    let last_parts = extensions.iter().filter_map(|extension| extension.rsplit('.').next());
    if has_extension(&path, last_parts) { path } else { path.with_added_extension(extensions[0]) }
}

fn typed_path(text: &str) -> Option<PathBuf> {
    let typed = text.trim().trim_matches(['"', '\'']);
    (!typed.is_empty()).then(|| expand_home(typed))
}

/// Lends `show` the one draft of type `T`. egui's memory keeps it between frames, and while its tab is closed.
///
/// A draft starts afresh in another level, so that a path that was typed for one level does not
/// overwrite its files with those of the next.
pub fn with_draft<T, R>(ui: &mut Ui, level: &Source, show: impl FnOnce(&mut Ui, &mut T) -> R) -> R
where
    T: Clone + Default + Send + Sync + 'static,
{
    let id = Id::unique("draft");
    let mut draft = match ui.data(|data| data.get_temp::<(Source, T)>(id)) {
        Some((drafted_in, draft)) if drafted_in == *level => draft,
        _ => T::default(),
    };
    let result = show(ui, &mut draft);
    ui.data_mut(|data| _ = data.insert_temp(id, (level.clone(), draft)));
    result
}
