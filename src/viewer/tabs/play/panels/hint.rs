//! The crosshair, and the card at the bottom: first the keys to try, and then where the body is.

use egui::{Align2, Color32, Label, RichText, Stroke, Ui, Vec2};

use crate::entity::{Effect, Entity};
use crate::inspect::clearance::Clearance;
use crate::inspect::entity_words::waits_for;
use crate::inspect::palette;
use crate::level::{Level, Pose};
use crate::names::Named;
use crate::sim::sensors::senses;
use crate::sim::{Mode, State};
use crate::text::{printable, quoted};
use crate::viewer::play::{Play, Player};
use crate::viewer::widgets::{between_columns, color32, vector};

/// The most held keys that are named.
const MAX_KEYS: usize = 5;

const FIRST_KEYS: &str = "WASD moves  ·  M walks or flies  ·  F1 all controls";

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
    play: &Play,
    shows_keys: bool,
    is_captured: bool,
    why_held_up: Option<&str>,
) {
    let (player, state) = (&play.player, &play.player.sim.state);
    let line = match (shows_keys, is_captured) {
        _ if let Some(map) = &play.offered_map => {
            format!("Enter opens {}  ·  R starts again  ·  P looks back at this run", printable(&map.title()))
        }
        (true, false) => format!("Click or hold the right button to look  ·  {FIRST_KEYS}"),
        (true, true) => format!("Esc frees the mouse  ·  {FIRST_KEYS}"),
        (false, _) => place(level, state),
    };
    between_columns(ui, "hint", Align2::CENTER_BOTTOM, |ui| {
        if let Some(keys) = keys_held(level, state) {
            ui.add(Label::new(RichText::new(keys).size(15.0).color(color32(palette::TRAVEL))));
        }
        let of_entity = what_is_aimed_at(level, player).or_else(|| what_stays_shut(level, player));
        if let Some(reason) = of_entity.as_deref().or(why_held_up) {
            ui.add(Label::new(RichText::new(reason).size(15.0).color(ui.visuals().warn_fg_color)));
        }
        ui.add(Label::new(RichText::new(line).strong()));
    });
}

fn keys_held(level: &Level, state: &State) -> Option<String> {
    let is_a_key = |entity: &Entity| matches!(entity.behavior.effect, Effect::Take { key: Some(_) });
    let held = level.entities.with_ids().filter(|(id, entity)| is_a_key(entity) && entity.has_fired(*id, &state.level));
    let names: Vec<String> = held.map(|(_, key)| printable(&key.name)).collect();
    let more = if names.len() > MAX_KEYS { format!(", and {} more", names.len() - MAX_KEYS) } else { String::new() };
    (!names.is_empty()).then(|| format!("You hold: {}{more}", names[..names.len().min(MAX_KEYS)].join(", ")))
}

fn what_is_aimed_at(level: &Level, player: &Player) -> Option<String> {
    let (Pose { eye, forward }, state) = (player.pose(level), &player.sim.state.level);
    let id = level.aimed_at(state, eye, forward).filter(|_| player.body().mode() != Mode::Noclip)?;
    let entity = &level.entities[id as usize];
    let is_ready = entity.mover.as_ref().is_none_or(|mover| mover.motion.is_at_rest(id, state));
    let verb = if entity.behavior.is_shot() { "shoots" } else { "presses" };
    is_ready.then(|| format!("F or a click {verb} {}.", quoted(&entity.name)))
}

/// What a door or a lift waits for that the body touches, or would set off if it had the key.
fn what_stays_shut(level: &Level, player: &Player) -> Option<String> {
    let state = &player.sim.state;
    let touched =
        player.contacts.iter().chain(&player.sim.report.ground).filter_map(|contact| level.mover_of(contact.triangle));
    let locked = level
        .movers()
        .filter(|(id, _)| level.entities.unmet_need(*id, &state.level).is_some() && senses(level, *id, state, state));
    touched.chain(locked).find_map(|(id, _)| {
        let (entity, cause) = (&level.entities[id as usize], waits_for(level, &state.level, id)?);
        let hint = entity.behavior.hint.as_ref().map(|hint| format!("{}\n", printable(hint)));
        Some(format!("{}{} waits for {cause}.", hint.unwrap_or_default(), quoted(&entity.name)))
    })
}

fn place(level: &Level, state: &State) -> String {
    let Clearance { head_room, width } = Clearance::at(level, state);
    let [head_room, width] = [head_room, width]
        .map(|metres| metres.map_or("open".into(), |metres| level.frame.length(level.frame.units(metres))));
    let (mode, position) = (state.body.mode().name(), vector(level.frame.in_file(state.position)));
    format!("{mode}  ·  {position}  ·  head room {head_room}  ·  width {width}")
}
