//! Labelled controls and figures, and numbers as they show them. Each control takes the tooltip that explains it.

use std::ops::RangeInclusive;
use std::time::Duration;

use egui::{Button, Label, ProgressBar, Response, RichText, Slider, Ui};

use super::layout::COLUMN_WIDTH;
use super::theme::color32;
use crate::inspect::draw::Color;
use crate::level::Frame;
use crate::sim::SphereConfig;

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

/// A row that shows a sphere's radius in metres. Returns whether it was changed to a valid one.
pub fn radius_slider(ui: &mut Ui, about: &str, frame: &Frame, decimals: usize, sphere: &mut SphereConfig) -> bool {
    let mut metres = frame.metres(sphere.radius());
    let widget = ratio_slider(&mut metres, 0.05..=3.0, " m").max_decimals(decimals);
    if slider(ui, "Radius", about, widget).changed()
        && let Ok(changed) = SphereConfig::new(frame.units(metres), sphere.solver)
    {
        *sphere = changed;
        return true;
    }
    false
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
            let response = ui.add(Button::new(name).selected(*value == option));
            log::trace!("{name} choice at {:?}", response.rect);
            if response.on_hover_text(about).on_disabled_hover_text(about).clicked() {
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
    let response = ui.button(name);
    log::trace!("{name} button at {:?}", response.rect);
    response.on_hover_text(about).on_disabled_hover_text(about).clicked()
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
    log::trace!("progress at {fraction}");
    let row = ui.horizontal(|ui| {
        let bar =
            ProgressBar::new(fraction).desired_width(COLUMN_WIDTH.min(ui.available_width()) - 70.0).show_percentage();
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
