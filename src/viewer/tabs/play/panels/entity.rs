//! What the picked entity of a game map is, and what it is linked to.

use egui::{RichText, Ui};

use crate::entity::{EntityId, LevelState};
use crate::inspect::entity_words::{describe, fired_by, fires, list, title, waits_for};
use crate::inspect::palette;
use crate::level::Level;
use crate::viewer::widgets::color32;

pub const ABOUT: &str = "The door, button, item or monster that is picked. In the collision view, triggers are picked too. \
                         Arrows in the view show what fires it, and what it fires.";

/// Enough for most entities, so that the panels below seldom jump.
const MIN_HEIGHT: f32 = 72.0;

pub fn entity_panel(ui: &mut Ui, level: &Level, state: &LevelState, picked: Option<EntityId>) {
    ui.set_min_height(MIN_HEIGHT);
    let Some(id) = picked else {
        ui.weak("Point at a door, a button or an item.");
        return;
    };
    ui.strong(title(&level.entities[id as usize]));
    ui.label(describe(level, id));
    for (words, ids, color) in
        [("Fired by", fired_by(level, id), palette::FIRED_BY), ("Fires", fires(level, id), palette::FIRES)]
    {
        if !ids.is_empty() {
            let color = if ui.visuals().dark_mode { color32(color) } else { ui.visuals().text_color() };
            ui.label(RichText::new(format!("{words} {}", list(level, &ids))).color(color));
        }
    }
    if let Some(cause) = waits_for(level, state, id) {
        ui.label(format!("Waits for {cause}"));
    }
}
