//! The parts that panels are made of. Each takes the tooltip that explains it.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use egui::{
    Align2, Area, Button, CollapsingHeader, Grid, Id, Label, ProgressBar, Rect, Response, RichText, ScrollArea, Slider,
    Ui, vec2,
};

use super::theme::card;
use crate::inspect::draw::Color;
use crate::text::printable;

const COLUMN_WIDTH: f32 = 250.0;
const NAME_WIDTH: f32 = 76.0;

/// Behind plots and maps, in either theme, since their colours are made for a dark ground.
pub const CANVAS: egui::Color32 = egui::Color32::from_gray(14);

const GAP: f32 = 8.0;

const ALL_OPEN: &str = "every section starts open";

/// A card that is pinned to a corner or an edge of the view. Returns where it is.
pub fn pinned(ui: &Ui, name: &str, anchor: Align2, contents: impl FnOnce(&mut Ui)) -> Rect {
    pinned_by(ui, name, anchor, 0.0, contents)
}

/// The same, `inset` further from the top or the bottom.
pub fn pinned_by(ui: &Ui, name: &str, anchor: Align2, inset: f32, contents: impl FnOnce(&mut Ui)) -> Rect {
    let area = Area::new(Id::unique(name)).anchor(anchor, -vec2(GAP, GAP + inset) * anchor.to_sign()).fade_in(false);
    area.show(ui, |ui| card(ui).show(ui, contents)).response.rect
}

/// A card along the whole bottom edge. Returns how far down the view it starts.
pub fn bottom_bar(ui: &Ui, name: &str, contents: impl FnOnce(&mut Ui)) -> f32 {
    let width = (ui.content_rect().width() - 2.0 * GAP - card(ui).total_margin().sum().x).max(COLUMN_WIDTH);
    pinned(ui, name, Align2::LEFT_BOTTOM, |ui| {
        ui.set_width(width);
        contents(ui);
    })
    .top()
}

/// A stack of sections in a top corner. It scrolls if the window is too low for it.
pub fn column(ui: &Ui, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    column_above(ui, anchor, ui.content_rect().bottom(), contents);
}

pub fn column_above(ui: &Ui, anchor: Align2, floor: f32, contents: impl FnOnce(&mut Ui)) {
    let height = (floor - 2.0 * GAP - card(ui).total_margin().sum().y).max(0.0);
    pinned(ui, &format!("column {anchor:?}"), anchor, |ui| {
        ui.set_width(COLUMN_WIDTH);
        ScrollArea::vertical()
            .min_scrolled_height(height)
            .max_height(height)
            .auto_shrink([false, true])
            .show(ui, contents);
    });
}

/// Makes everything that folds start open.
pub fn open_every_section(context: &egui::Context) {
    context.data_mut(|data| _ = data.insert_temp(Id::unique(ALL_OPEN), true));
}

pub fn all_start_open(ui: &Ui) -> bool {
    ui.data(|data| data.get_temp(Id::unique(ALL_OPEN)).unwrap_or(false))
}

pub fn section(ui: &mut Ui, title: &str, about: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).strong().size(15.0))
        .id_salt((title, starts_open))
        .default_open(starts_open || all_start_open(ui));
    let shown = header.show_unindented(ui, |ui| {
        contents(ui);
        ui.add_space(4.0);
    });
    shown.header_response.on_hover_text(about);
}

/// Rows that each start with a name.
pub fn table(ui: &mut Ui, name: &str, columns: usize, rows: impl FnOnce(&mut Ui)) {
    Grid::new(name)
        .num_columns(columns)
        .min_col_width(NAME_WIDTH)
        .min_row_height(15.0)
        .spacing(vec2(6.0, 3.0))
        .show(ui, rows);
}

/// A figure. One that is too long for the panel is cut short, and shown whole on hover.
pub fn figure(ui: &mut Ui, name: &str, about: &str, value: impl Into<String>) {
    ui.label(name).on_hover_text(about);
    ui.add(Label::new(RichText::new(value).strong()).truncate()).on_hover_text(about);
    ui.end_row();
}

pub fn slider(ui: &mut Ui, name: &str, about: &str, slider: Slider) -> Response {
    let label = ui.label(name).on_hover_text(about);
    let response = ui.add(slider).labelled_by(label.id).on_hover_text(about).on_disabled_hover_text(about);
    ui.end_row();
    response
}

/// A slider for a size or a rate, which has as much room for halving as for doubling.
pub fn ratio_slider<'a>(value: &'a mut f32, range: RangeInclusive<f32>, unit: &str) -> Slider<'a> {
    Slider::new(value, range).logarithmic(true).clamping(egui::SliderClamping::Edits).suffix(unit)
}

/// One of a few values, each with a name and a tooltip. Returns whether another was chosen.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    about: &str,
    value: &mut T,
    options: &[(T, &str, &str)],
) -> bool {
    let before = *value;
    ui.label(name).on_hover_text(about);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for &(option, name, about) in options {
            if ui
                .add(Button::new(name).selected(*value == option))
                .on_hover_text(about)
                .on_disabled_hover_text(about)
                .clicked()
            {
                *value = option;
            }
        }
    });
    ui.end_row();
    *value != before
}

/// Returns whether it was clicked.
pub fn switch(ui: &mut Ui, name: &str, about: &str, mut is_on: bool) -> bool {
    ui.checkbox(&mut is_on, name).on_hover_text(about).changed()
}

/// Returns whether it was clicked.
pub fn button(ui: &mut Ui, name: &str, about: &str) -> bool {
    ui.button(name).on_hover_text(about).on_disabled_hover_text(about).clicked()
}

/// A field for a path, with a button. Returns the path when the user asks to go ahead.
///
/// The field shows `default` while it is empty. A path may come in quotes, as file managers copy it.
pub fn path_field(
    ui: &mut Ui,
    action: &str,
    about: &str,
    text: &mut String,
    default: Option<PathBuf>,
) -> Option<PathBuf> {
    let name = default.as_ref().and_then(|path| path.file_name()).map(|name| printable(&name.to_string_lossy()));
    let row = ui.horizontal(|ui| {
        let clicked = ui.add(Button::new(action).min_size(vec2(NAME_WIDTH - 24.0, 0.0))).on_hover_text(about);
        log::trace!("{action} button at {:?}", clicked.rect);
        let field = egui::TextEdit::singleline(text)
            .hint_text(name.unwrap_or("path of a file".into()))
            .desired_width(f32::INFINITY);
        let field = ui.add(field).labelled_by(clicked.id).on_hover_text(about);
        clicked.clicked() || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
    });
    let typed = text.trim().trim_matches(['"', '\'']);
    let in_home = typed.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    if typed.is_empty() { default } else { in_home.or(Some(typed.into())) }.filter(|_| row.inner)
}

pub fn color32(Color([r, g, b, _]): Color) -> egui::Color32 {
    egui::Color32::from_rgb(r, g, b)
}

/// Colours, each beside what it means.
pub fn legend(ui: &mut Ui, entries: &[(Color, String)]) {
    ui.horizontal_wrapped(|ui| {
        for (color, meaning) in entries {
            let mut text = egui::text::LayoutJob::default();
            let plain = egui::TextFormat::simple(egui::TextStyle::Body.resolve(ui.style()), ui.visuals().text_color());
            text.append(
                "\u{a0}\u{a0}\u{a0}\u{a0}",
                0.0,
                egui::TextFormat { background: color32(*color), ..plain.clone() },
            );
            text.append(meaning, 4.0, plain);
            ui.add(Label::new(text).extend());
        }
    });
}

/// A bar with a button beside it. Returns whether that was clicked.
pub fn progress_with_cancel(ui: &mut Ui, fraction: f32, about_cancel: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let bar = ProgressBar::new(fraction).desired_width(COLUMN_WIDTH - 70.0).show_percentage();
        ui.add(bar).on_hover_text("An estimate of how much of the work is done.");
        button(ui, "Cancel", about_cancel)
    });
    row.inner
}

/// To three digits or so.
pub fn duration(time: Duration) -> String {
    let (value, unit) = match time.as_secs_f64() {
        seconds @ 1.0.. => (seconds, "s"),
        seconds @ 1e-3.. => (seconds * 1e3, "ms"),
        seconds => (seconds * 1e6, "µs"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0))
}

/// With three decimals, or fewer where the numbers are too long for a panel.
pub fn vector(vector: glam::DVec3) -> String {
    let decimals = 3 - (vector.abs().max_element().max(10.0).log10() as usize - 1).min(3);
    let rounded = |value: f64| if value.abs() < 0.5 / 10f64.powi(decimals as i32) { 0.0 } else { value };
    vector.to_array().map(|value| format!("{:.decimals$}", rounded(value))).join(",  ")
}
