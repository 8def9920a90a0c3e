//! What several tabs show: the parts that panels are made of, and some whole panels.

mod build;
mod controls;
mod dialogs;
mod fields;
mod layout;
mod map;
mod theme;
mod timeline;
mod view;
mod walker;

pub use build::{BUILDERS, build_section};
pub use controls::{
    button, choice, duration, figure, legend, progress_with_cancel, radius_slider, slider, switch, vector,
};
pub use dialogs::{help_panel, level_choice, unit_question};
pub use fields::{open_field, save_field, text_field, with_draft};
#[cfg(feature = "cli")]
pub use layout::open_every_section;
pub use layout::{
    COLUMN_WIDTH, GAP, all_start_open, between_columns, bottom_bar, bottom_bar_from, card_places, column, column_above,
    column_inset, corners, forget_cards, pinned, section, table, wide_column_above,
};
pub use map::{MapCamera, MapCanvas, height_slider};
#[cfg(test)]
pub use theme::apply_style;
pub use theme::{CanvasColors, color32, follow_settings, new_egui_context};
pub use timeline::{Lane, Series, TimelinePlot, TimelineZoom};
pub use view::{shown_in_play_switch, view_section};
pub use walker::{preset_commands, speed_row, walker_rows};
