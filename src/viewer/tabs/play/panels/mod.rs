//! The Explore tab's panels, with a file for each.

mod body;
mod entity;
mod file;
mod hint;
mod level;
mod parts;
mod pick;
mod place;
mod plan;
mod roles;
mod tree;

use egui::{Align2, Ui};

use super::picks::Picks;
use super::surroundings::Surroundings;
use crate::viewer::command::Command;
use crate::viewer::tabs::{FrameInfo, TabView};
use crate::viewer::widgets::{build_section, column, section, shown_in_play_switch, view_section};

pub fn show(
    ui: &mut Ui,
    picks: &Picks,
    surroundings: &Surroundings,
    selected_role: Option<&str>,
    view: &TabView,
    info: FrameInfo,
    commands: &mut Vec<Command>,
) {
    let &TabView { document, play, tints, check, options, .. } = view;
    let level = &document.level;
    if info.is_captured {
        hint::crosshair(ui);
    }
    // These all start folded, which keeps the column narrow.
    column(ui, Align2::LEFT_TOP, |ui| {
        section(ui, "File", file::ABOUT, false, |ui| file::file_panel(ui, &level.source, info.memory, commands));
        section(ui, "Level", level::ABOUT, false, |ui| level::level_panel(ui, document, commands));
        level::cautions(ui, document);
        section(ui, "Roles", roles::ABOUT, false, |ui| {
            roles::roles_panel(ui, document, picks, selected_role, commands)
        });
        section(ui, "Body", body::ABOUT, false, |ui| {
            body::body_panel(ui, level, play, info.frame_time, commands);
            body::switches(ui, options.third_person, tints, play.bodies().walker.size().max_slope, commands);
        });
        section(ui, "Place", place::ABOUT, false, |ui| {
            place::place_panel(ui, document, &play.player, info.memory.setup_file(), surroundings.shows_plan, commands);
        });
        view_section(ui, options, commands);
        if check.ground().is_some() {
            shown_in_play_switch(ui, "Show the check", check.is_shown_in_play, commands);
        }
    });
    column(ui, Align2::RIGHT_TOP, |ui| {
        if surroundings.shows_plan {
            section(ui, "Plan", plan::ABOUT, true, |ui| {
                plan::plan(ui, level, play, &check.answers.spots, &surroundings.walls)
            });
        }
        section(ui, "Pick", pick::ABOUT, true, |ui| pick::pick_panel(ui, document, picks.current.as_ref(), commands));
        if !picks.pins.is_empty() {
            section(ui, "Pins", pick::ABOUT_PINS, true, |ui| pick::pins_panel(ui, level, &picks.pins, commands));
        }
        if !level.map.blueprints.is_empty() {
            section(ui, "Entity", entity::ABOUT, true, |ui| {
                entity::entity_panel(ui, level, &picks.level_state, picks.entity(level))
            });
        }
        section(ui, "Tree", tree::ABOUT, true, |ui| tree::tree_panel(ui, level, document.previous_tree));
        build_section(ui, document, true, commands);
    });
    hint::status_card(ui, level, play, options.movement_hint, info.is_captured, surroundings.why_held_up());
}
