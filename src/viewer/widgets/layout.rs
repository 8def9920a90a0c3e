//! Cards over the view, and the sections and tables in them.

use egui::{Align, Align2, Area, CollapsingHeader, Grid, Id, Order, Rect, RichText, ScrollArea, Ui, vec2};

use super::theme::card;
use crate::inspect::label_layout::Corners;

pub const COLUMN_WIDTH: f32 = 250.0;
pub const NAME_WIDTH: f32 = 76.0;

/// Between a card and the edge of the view.
pub const GAP: f32 = 8.0;

/// The key of a flag in egui's memory.
const ALL_OPEN: &str = "every section starts open";

/// The width of a card between the columns. With less room than the minimum, the card lies over the columns.
const MIN_WIDTH_BETWEEN: f32 = 180.0;
const MAX_WIDTH_BETWEEN: f32 = 620.0;

/// A column that ends this far over a card's lower edge leaves that card its whole width.
const TALLEST_BETWEEN: f32 = 130.0;

/// The cards that this frame has so far. Each later one keeps clear of them.
#[derive(Clone, Default)]
struct Cards {
    columns: Vec<Rect>,
    others: Vec<Rect>,
}

fn with_cards<T>(ui: &Ui, edit: impl FnOnce(&mut Cards) -> T) -> T {
    ui.data_mut(|data| edit(data.get_temp_mut_or_default(Id::unique("cards"))))
}

/// Call at the start of a frame.
pub fn forget_cards(ui: &Ui) {
    with_cards(ui, std::mem::take);
}

pub fn card_places(ui: &Ui) -> Vec<Rect> {
    with_cards(ui, |cards| [&cards.columns[..], &cards.others].concat())
}

pub fn corners(rect: Rect) -> Corners {
    [rect.min, rect.max].map(|corner| glam::vec2(corner.x, corner.y))
}

/// A card that is pinned to a corner or an edge of the view. Returns where it is.
pub fn pinned(ui: &Ui, name: &str, anchor: Align2, contents: impl FnOnce(&mut Ui)) -> Rect {
    let place = card_at(ui, name, anchor, -GAP * anchor.to_sign(), Order::Middle, contents);
    with_cards(ui, |cards| cards.others.push(place));
    place
}

/// A card in the middle of the view. No panel can cover it, even one that was clicked last.
pub fn dialog(ui: &Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    card_at(ui, name, Align2::CENTER_CENTER, egui::Vec2::ZERO, Order::Foreground, contents);
}

/// A card at the top or the bottom of the room that the cards so far leave. Its text wraps.
pub fn between_columns(ui: &Ui, name: &str, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    let (window, Cards { columns, others }) = (ui.content_rect(), with_cards(ui, |cards| cards.clone()));
    let is_at_top = anchor.y() == Align::TOP;
    let mut room = window;
    for other in others {
        if other.top() < window.center().y {
            room.min.y = room.min.y.max(other.bottom());
        } else {
            room.max.y = room.max.y.min(other.top());
        }
    }
    let clear_below = room.bottom() - TALLEST_BETWEEN;
    for column in columns.iter().filter(|column| is_at_top || column.bottom() > clear_below) {
        if column.left() < 2.0 * GAP {
            room.min.x = column.right();
        } else {
            room.max.x = column.left();
        }
    }
    let margins = card(ui).total_margin().sum().x + 2.0 * GAP;
    let width = (room.width() - margins).clamp(MIN_WIDTH_BETWEEN, MAX_WIDTH_BETWEEN);
    // It stays in the middle of the window if it can.
    let half = (width + margins) / 2.0;
    let middle = window.center().x.min(room.right() - half).max(room.left() + half);
    let down = if is_at_top { room.top() - window.top() + GAP } else { room.bottom() - window.bottom() - GAP };
    let place = card_at(ui, name, anchor, vec2(middle - window.center().x, down), Order::Foreground, |ui| {
        ui.set_max_width(width);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
        contents(ui);
    });
    with_cards(ui, |cards| cards.others.push(place));
}

/// How much of the window's width a column takes, with its margins and a gap on each side.
pub fn column_inset(ui: &Ui) -> f32 {
    COLUMN_WIDTH + card(ui).total_margin().sum().x + 2.0 * GAP
}

fn card_at(
    ui: &Ui,
    name: &str,
    anchor: Align2,
    offset: egui::Vec2,
    order: Order,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let area = Area::new(Id::unique(name)).anchor(anchor, offset).order(order).fade_in(false);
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

/// A stack of sections in a top corner. It is narrow while they are all folded, and scrolls if the window is too low for it.
pub fn column(ui: &Ui, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    column_above(ui, anchor, ui.content_rect().bottom(), contents);
}

pub fn column_above(ui: &Ui, anchor: Align2, floor: f32, contents: impl FnOnce(&mut Ui)) {
    wide_column_above(ui, anchor, COLUMN_WIDTH, floor, contents);
}

pub fn wide_column_above(ui: &Ui, anchor: Align2, width: f32, floor: f32, contents: impl FnOnce(&mut Ui)) {
    let (window, margin) = (ui.content_rect(), card(ui).total_margin().sum());
    let widest = anchor.align_size_within_rect(vec2(width + margin.x + 2.0 * GAP, 2.0 * GAP), window);
    let above = with_cards(ui, |cards| cards.others.iter().copied().find(|other| other.intersects(widest)));
    let top = above.map_or(0.0, |above| above.bottom()) + GAP;
    let height = (floor - top - GAP - margin.y).max(0.0);
    let offset = vec2(-GAP * anchor.to_sign().x, top);
    let place = card_at(ui, &format!("column {anchor:?}"), anchor, offset, Order::Middle, |ui| {
        ui.set_max_width(width);
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, contents);
    });
    with_cards(ui, |cards| cards.columns.push(place));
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
        ui.set_min_width(ui.available_width());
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
