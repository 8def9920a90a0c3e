//! The rows of the Body panel that size a walker. They show metres.

use egui::{ComboBox, Slider, SliderClamping, Ui};
use strum::VariantArray;

use super::controls::{figure, ratio_slider, slider};
use crate::WalkerSize;
use crate::formats::CollisionRules;
use crate::level::{Frame, Level};
use crate::names::Named;
use crate::sim::presets::Preset;
use crate::sim::{Quantity, SPEED, WalkerConfig, WalkerSetting};
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::play::PlayCommand;

/// In metres.
const MIN_RADIUS: f32 = 0.02;

/// Returns the preset that was chosen in this frame. A typed size that no walker can have is ignored.
pub fn walker_rows(ui: &mut Ui, frame: &Frame, walker: &mut WalkerConfig) -> Option<Preset> {
    let mut size = walker.size();
    let chosen = preset_row(ui, frame, &mut size);
    size_rows(ui, frame, &mut size);
    if frame.shows_units() {
        let text = format!("{:.0} by {:.0}, steps {:.0}", 2.0 * size.radius, size.height, size.step_height);
        figure(ui, "In units", "Its width, its height and its step, in the map's own units.", text);
    }
    if let Ok(changed) = WalkerConfig::new(size) {
        *walker = changed;
    }
    chosen
}

/// What goes with the choice of a preset for the user's own walker.
pub fn preset_commands(preset: Preset, level: &Level) -> impl Iterator<Item = Command> + use<> {
    let settles_suffixes = preset == Preset::Godot && level.mesh.collision.has_doubtful_suffixes;
    let collision = settles_suffixes.then_some(Command::document(DocumentCommand::SetCollision(CollisionRules::Godot)));
    [Command::play(PlayCommand::SetSpeed(preset.speed()))].into_iter().chain(collision)
}

pub fn speed_row(ui: &mut Ui, about: &str, mut speed: f32, commands: &mut Vec<Command>) {
    if slider(ui, "Speed", about, ratio_slider(&mut speed, SPEED, " m/s").max_decimals(1)).changed() && speed > 0.0 {
        commands.push(Command::play(PlayCommand::SetSpeed(speed)));
    }
}

/// The lengths come first.
fn size_rows(ui: &mut Ui, frame: &Frame, size: &mut WalkerSize) {
    for quantity in Quantity::VARIANTS {
        for setting in WalkerSetting::all().filter(|setting| setting.row().quantity == *quantity) {
            if let Some(value) = setting_row(ui, frame, setting, setting.get(*size)) {
                setting.set(size, value);
                keep_capsule_possible(size, setting, frame.units(MIN_RADIUS));
            }
        }
    }
}

/// Returns the value, if the user has changed it.
fn setting_row(ui: &mut Ui, frame: &Frame, setting: WalkerSetting, value: f32) -> Option<f32> {
    let row = setting.row();
    let end = *row.slider.end();
    let mut shown = if setting.has_unit() { frame.metres(value) } else { value };
    if shown.is_infinite() {
        shown = end;
    }
    let word = setting.infinite_word();
    let format = move |number: f64, _| match (word, row.quantity) {
        (Some(word), _) if number as f32 == end => word.into(),
        (_, Quantity::Length) => format!("{} m", egui::emath::format_with_decimals_in_range(number, 2..=3)),
        (_, Quantity::Angle) => format!("{number:.1}°"),
        (_, Quantity::Acceleration) => format!("{number:.2} m/s²"),
    };
    let parse = move |text: &str| match word {
        Some(word) if text.trim() == word => Some(end.into()),
        _ => text.trim_end_matches(|c: char| !c.is_ascii_digit()).trim().parse().ok(),
    };
    let widget = Slider::new(&mut shown, row.slider).clamping(SliderClamping::Edits).max_decimals(3);
    let in_units = if frame.shows_units() && setting.has_unit() && value.is_finite() {
        format!(" In the map's units it is {value:.1}.")
    } else {
        String::new()
    };
    let about = format!("{}{in_units}", row.tooltip);
    if !slider(ui, row.label, &about, widget.custom_formatter(format).custom_parser(parse)).changed() {
        return None;
    }
    let is_infinite = word.is_some() && shown == end;
    let value = if setting.has_unit() { frame.units(shown) } else { shown };
    Some(if is_infinite { f32::INFINITY } else { value })
}

/// When one size changes, the others move as far as they must.
fn keep_capsule_possible(size: &mut WalkerSize, changed: WalkerSetting, min_radius: f32) {
    if changed == WalkerSetting::Radius {
        size.radius = size.radius.max(min_radius);
        size.height = size.height.max(2.0 * size.radius);
    } else if changed == WalkerSetting::Height {
        size.height = size.height.max(2.0 * min_radius);
        size.radius = size.radius.min(size.height / 2.0);
    }
    if size.step_height >= size.height {
        size.step_height = 0.99 * size.height;
    }
}

fn preset_row(ui: &mut Ui, frame: &Frame, size: &mut WalkerSize) -> Option<Preset> {
    let about = "The sizes, speed and gravity of an engine's default character.";
    let label = ui.label("Preset").on_hover_text(about);
    let sized = |preset: &Preset| preset.size().scaled(frame.units(1.0));
    let name = Preset::VARIANTS.iter().find(|preset| sized(preset) == *size).map_or("your own", |preset| preset.name());
    let mut chosen = None;
    let menu = ComboBox::from_id_salt("preset").selected_text(name).show_ui(ui, |ui| {
        for preset in Preset::VARIANTS {
            if ui.selectable_value(size, sized(preset), preset.name()).on_hover_text(preset.about()).clicked() {
                chosen = Some(*preset);
            }
        }
    });
    menu.response.labelled_by(label.id).on_hover_text(about);
    ui.end_row();
    chosen
}
