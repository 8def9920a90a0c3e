//! Cards over the view, and the sections and tables in them.

use egui::{Align2, Area, CollapsingHeader, Grid, Id, Order, Rect, RichText, ScrollArea, Ui, vec2};

use super::theme::card;

pub const COLUMN_WIDTH: f32 = 250.0;
pub const NAME_WIDTH: f32 = 76.0;

/// Between a card and the edge of the view.
pub const GAP: f32 = 8.0;

/// The key of a flag in egui's memory.
const ALL_OPEN: &str = "every section starts open";

/// A card that is pinned to a corner or an edge of the view. Returns where it is.
pub fn pinned(ui: &Ui, name: &str, anchor: Align2, contents: impl FnOnce(&mut Ui)) -> Rect {
    card_at(ui, name, anchor, vec2(GAP, GAP), Order::Middle, contents)
}

/// As [`pinned`], but `inset` further from the top or the bottom. No panel can cover it, even one that was clicked last.
pub fn pinned_in_front(ui: &Ui, name: &str, anchor: Align2, inset: f32, contents: impl FnOnce(&mut Ui)) -> Rect {
    card_at(ui, name, anchor, vec2(GAP, GAP + inset), Order::Foreground, contents)
}

/// A card in a bottom corner of the room between the columns, clear of the hint. It never lengthens a column.
pub fn beside_column(ui: &Ui, name: &str, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    const HINT_HEIGHT: f32 = 64.0;
    beside_column_above(ui, name, anchor, ui.content_rect().bottom() - HINT_HEIGHT - GAP, contents);
}

/// How much of the window's width a column takes, with its margins and a gap on each side.
pub fn column_inset(ui: &Ui) -> f32 {
    COLUMN_WIDTH + card(ui).total_margin().sum().x + 2.0 * GAP
}

pub fn beside_column_above(ui: &Ui, name: &str, anchor: Align2, floor: f32, contents: impl FnOnce(&mut Ui)) {
    card_at(
        ui,
        name,
        anchor,
        vec2(column_inset(ui), ui.content_rect().bottom() - floor + GAP),
        Order::Middle,
        contents,
    );
}

fn card_at(
    ui: &Ui,
    name: &str,
    anchor: Align2,
    inset: egui::Vec2,
    order: Order,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let area = Area::new(Id::unique(name)).anchor(anchor, -inset * anchor.to_sign()).order(order).fade_in(false);
    area.show(ui, |ui| card(ui).show(ui, contents)).response.rect
}

/// A card along the whole bottom edge. Returns how far down the view it starts.
pub fn bottom_bar(ui: &Ui, name: &str, contents: impl FnOnce(&mut Ui)) -> f32 {
    bottom_bar_from(ui, name, GAP, contents)
}

/// As [`bottom_bar`], but it starts at `left`.
pub fn bottom_bar_from(ui: &Ui, name: &str, left: f32, contents: impl FnOnce(&mut Ui)) -> f32 {
    let width = (ui.content_rect().width() - left - GAP - card(ui).total_margin().sum().x).max(COLUMN_WIDTH);
    pinned(ui, name, Align2::RIGHT_BOTTOM, |ui| {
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
    wide_column_above(ui, anchor, COLUMN_WIDTH, floor, contents);
}

pub fn wide_column_above(ui: &Ui, anchor: Align2, width: f32, floor: f32, contents: impl FnOnce(&mut Ui)) {
    let height = (floor - 2.0 * GAP - card(ui).total_margin().sum().y).max(0.0);
    pinned(ui, &format!("column {anchor:?}"), anchor, |ui| {
        ui.set_width(width);
        ScrollArea::vertical()
            .min_scrolled_height(height)
            .max_height(height)
            .auto_shrink([false, true])
            .show(ui, contents);
    });
}

/// Makes everything that folds start open.
#[cfg(feature = "cli")]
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
    log::trace!("{title} section at {:?}", shown.header_response.rect);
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
