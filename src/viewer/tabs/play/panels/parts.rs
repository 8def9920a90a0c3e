//! The lists of a level's objects, materials and warnings. Only the rows in view are laid out.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Checkbox, CollapsingHeader, Id, Label, Role, ScrollArea, TextEdit, TextStyle, Ui, WidgetInfo};

use crate::text::{counted, grouped, printable};
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::viewer::widgets::all_start_open;

/// The part of the window's height that one list may take.
const LIST_SHARE: f32 = 0.4;

/// A list with more rows than this can be searched.
const SHORT_LIST: usize = 6;

/// About as many characters as one line beside the switches holds.
const LINE_CHARS: usize = 24;

pub fn part_list(ui: &mut Ui, noun: &str, names: &[String], document: &Document, commands: &mut Vec<Command>) {
    let about = "Turn Solid off to pass through something, and Visible off to see through it.";
    fold(ui, noun, about, names.len(), |ui| {
        let sought = if names.len() > SHORT_LIST { search_field(ui, noun).to_lowercase() } else { String::new() };
        let words = || sought.split(|c: char| c.is_whitespace() || c == '*');
        let matches = |name: &&String| words().all(|word| word.is_empty() || name.to_lowercase().contains(word));
        let found: Vec<&String> = names.iter().filter(matches).collect();
        ui.small(if found.is_empty() { "No name has those words." } else { "Solid  Visible" }).on_hover_text(about);
        if !sought.trim().is_empty() && found.len() > 1 {
            ui.horizontal(|ui| {
                switches(ui, document, &found, ["All solid", "All visible"], commands);
                ui.label(format!("all {} found", grouped(found.len()))).on_hover_text("Switch all of these at once.");
            });
        }
        let lines = if found.iter().any(|name| name.len() > LINE_CHARS) { 2 } else { 1 };
        rows(ui, noun, found.len(), lines, |ui, index| part_row(ui, document, found[index], lines, commands));
    });
}

pub fn warning_list(ui: &mut Ui, warnings: &[String]) {
    fold(ui, "warning", "What is missing or was passed over.", warnings.len(), |ui| {
        rows(ui, "warning", warnings.len(), 1, |ui, index| {
            _ = ui.add(Label::new(printable(&warnings[index])).truncate())
        });
    });
}

fn fold(ui: &mut Ui, noun: &str, about: &str, count: usize, contents: impl FnOnce(&mut Ui)) {
    if count > 0 {
        let header = CollapsingHeader::new(counted(count, noun)).id_salt(noun).default_open(all_start_open(ui));
        header.show_unindented(ui, contents).header_response.on_hover_text(about);
    }
}

fn search_field(ui: &mut Ui, noun: &str) -> String {
    let id = Id::unique(("search", noun));
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field = TextEdit::singleline(&mut text).hint_text(format!("search the {noun}s")).desired_width(f32::INFINITY);
    ui.add(field).on_hover_text("List only the names that hold each of these words.");
    ui.data_mut(|data| _ = data.insert_temp(id, text.clone()));
    text
}

fn rows(ui: &mut Ui, noun: &str, count: usize, lines: usize, mut row: impl FnMut(&mut Ui, usize)) {
    let row_height = ui.spacing().interact_size.y.max(lines as f32 * ui.text_style_height(&TextStyle::Body));
    let height = LIST_SHARE * ui.content_rect().height();
    let area = ScrollArea::vertical().id_salt(noun).max_height(height).min_scrolled_height(height);
    area.auto_shrink([false, true]).show_rows(ui, row_height, count, |ui, in_view| {
        for index in in_view {
            ui.horizontal(|ui| {
                ui.set_height(row_height);
                row(ui, index);
            });
        }
    });
}

fn part_row(ui: &mut Ui, document: &Document, name: &String, lines: usize, commands: &mut Vec<Command>) {
    switches(ui, document, &[name], ["Solid", "Visible"], commands);
    let whole = if name.is_empty() { "(no name)".into() } else { printable(name) };
    let (font, color) = (TextStyle::Body.resolve(ui.style()), ui.visuals().strong_text_color());
    let mut text = LayoutJob::simple_singleline(without_middle(&whole, lines * LINE_CHARS), font, color);
    text.wrap = TextWrapping { max_width: ui.available_width(), max_rows: lines, break_anywhere: true, ..text.wrap };
    ui.label(ui.painter().layout_job(text)).on_hover_text(whole);
}

/// The Solid switch and the Visible switch of all these names.
fn switches(ui: &mut Ui, document: &Document, names: &[&String], labels: [&str; 2], commands: &mut Vec<Command>) {
    let owned = |names: &[&String]| names.iter().map(|name| (*name).clone()).collect();
    let solids: Vec<&String> = names.iter().copied().filter(|name| document.parts.can_be_solid(name)).collect();
    let states = solids.iter().map(|name| document.parts.is_solid(name, document.wanted_excluded()));
    if let Some(is_solid) = bare_switch(ui, labels[0], "Solid: whether bodies and rays collide with it.", states) {
        commands.push(Command::document(DocumentCommand::SetSolid(owned(&solids), is_solid)));
    }
    let states = names.iter().map(|name| !document.hidden.contains(*name));
    if let Some(is_visible) = bare_switch(ui, labels[1], "Visible: whether it is drawn and casts a shadow.", states) {
        commands.push(Command::document(DocumentCommand::SetVisible(owned(names), is_visible)));
    }
}

/// A check box whose name only a screen reader gets, which leaves the row's room to the part's name.
/// It stands for several `states`, and returns the one that they are all switched to.
fn bare_switch(ui: &mut Ui, name: &str, about: &str, states: impl Iterator<Item = bool>) -> Option<bool> {
    let (on, all) = states.fold((0, 0), |(on, all), is_on| (on + usize::from(is_on), all + 1));
    let mut is_on = on > 0;
    let response = ui.add_enabled(all > 0, Checkbox::without_text(&mut is_on).indeterminate(0 < on && on < all));
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, all > 0, is_on, name));
    let response = response
        .on_hover_text(about)
        .on_disabled_hover_text("A hull is solid in place of these faces. Switch their object.");
    response.changed().then_some(is_on)
}

/// Exported names mostly differ at their end, so more of that is kept.
pub fn without_middle(name: &str, max_chars: usize) -> String {
    let count = name.chars().count();
    if count <= max_chars {
        return name.into();
    }
    let start = max_chars / 3;
    name.chars().take(start).chain(['…']).chain(name.chars().skip(count - (max_chars - start - 1))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_name_keeps_its_end() {
        assert_eq!(without_middle("Environment/Wall_Corner_042", 15), "Envir…orner_042");
        assert_eq!(without_middle("Wall", 15), "Wall");
    }
}
