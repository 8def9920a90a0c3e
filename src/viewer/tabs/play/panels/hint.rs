//! The crosshair, and the card at the bottom: first the keys to try, and then where the body is.

use egui::{Align2, Color32, Label, RichText, Stroke, Ui, Vec2};

use crate::inspect::clearance::Clearance;
use crate::inspect::palette;
use crate::level::Level;
use crate::sim::State;
use crate::sim::triggers::is_in_trigger;
use crate::text::{printable, quoted};
use crate::viewer::widgets::{color32, pinned, vector};

/// In a narrower window the hint would lie over the panels.
const MIN_WIDTH_FOR_HINT: f32 = 900.0;

/// The most held keys that are named.
const MAX_KEYS: usize = 5;

const FIRST_KEYS: &str = "WASD moves  ·  Space up, C down  ·  M changes mode  ·  F1 all controls";

pub fn crosshair(ui: &Ui) {
    let center = ui.content_rect().center();
    for stroke in [Stroke::new(3.5, Color32::from_black_alpha(150)), Stroke::new(1.5, Color32::WHITE)] {
        for arm in [Vec2::RIGHT, Vec2::LEFT, Vec2::UP, Vec2::DOWN] {
            ui.painter().line_segment([center + 6.0 * arm, center + 12.0 * arm], stroke);
        }
    }
}

pub fn status_card(
    ui: &Ui,
    level: &Level,
    state: &State,
    shows_keys: bool,
    is_captured: bool,
    why_held_up: Option<&str>,
) {
    let line = match (shows_keys, is_captured) {
        (true, _) if ui.content_rect().width() < MIN_WIDTH_FOR_HINT => return,
        (true, false) => format!("Click to look around  ·  {FIRST_KEYS}"),
        (true, true) => format!("Esc frees the mouse  ·  {FIRST_KEYS}"),
        (false, false) => format!("Click to look around  ·  {}", place(level, state)),
        (false, true) => place(level, state),
    };
    pinned(ui, "hint", Align2::CENTER_BOTTOM, |ui| {
        if let Some(keys) = keys_held(level, state) {
            ui.add(Label::new(RichText::new(keys).size(15.0).color(color32(palette::TRAVEL))).extend());
        }
        if let Some(reason) = missing_key(level, state).as_deref().or(why_held_up) {
            ui.add(Label::new(RichText::new(reason).size(15.0).color(ui.visuals().warn_fg_color)).extend());
        }
        ui.add(Label::new(RichText::new(line).strong()).extend());
    });
}

fn keys_held(level: &Level, state: &State) -> Option<String> {
    let fired = state.level.all_fired().into_keys().map(|id| &level.entities[id as usize]);
    let names: Vec<String> = fired.filter(|entity| entity.volume().is_some()).map(|key| printable(&key.name)).collect();
    let more = if names.len() > MAX_KEYS { format!(", and {} more", names.len() - MAX_KEYS) } else { String::new() };
    (!names.is_empty()).then(|| format!("You hold: {}{more}", names[..names.len().min(MAX_KEYS)].join(", ")))
}

/// What a door or a lift that the body is at waits for.
fn missing_key(level: &Level, state: &State) -> Option<String> {
    level.movers().find_map(|(id, mover)| {
        let key = mover.needs.filter(|key| state.level.fired_at(*key).is_none())?;
        let [name, key] = [id, key].map(|id| &level.entities[id as usize].name);
        is_in_trigger(level, id, mover, state).then(|| format!("{} needs {}.", quoted(name), quoted(key)))
    })
}

fn place(level: &Level, state: &State) -> String {
    let Clearance { head_room, width } = Clearance::at(level, state);
    let [head_room, width] = [head_room, width]
        .map(|metres| metres.map_or("open".into(), |metres| level.frame.length(level.frame.units(metres))));
    format!("{}  ·  head room {head_room}  ·  width {width}", vector(level.frame.in_file(state.position)))
}
