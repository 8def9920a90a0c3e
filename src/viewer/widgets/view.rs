//! What chooses how the level is shown: the View section, and the switch for the colours of a check.

use egui::{Slider, Ui};

use super::controls::{button, choice, ratio_slider, slider, switch};
use super::layout::{section, table};
use crate::viewer::command::Command;
use crate::viewer::level_check::LevelCheckCommand;
use crate::viewer::settings::{EXPOSURE, FIELD_OF_VIEW, SENSITIVITY};
use crate::viewer::view::{ViewCommand, ViewOptions};

const ABOUT: &str = "How the level is drawn and how the mouse feels. All but the wireframe, the clay and the collision view are remembered.";

pub fn view_section(ui: &mut Ui, view: &ViewOptions, commands: &mut Vec<Command>) {
    section(ui, "View", ABOUT, false, |ui| view_panel(ui, view, commands));
}

fn view_panel(ui: &mut Ui, view: &ViewOptions, commands: &mut Vec<Command>) {
    let mut settings = view.settings;
    table(ui, "view", 2, |ui| {
        let angle = Slider::new(&mut settings.field_of_view, FIELD_OF_VIEW).suffix("°").max_decimals(0);
        slider(ui, "Field of view", "The angle from the top of the view to its bottom.", angle);
        let stops = Slider::new(&mut settings.exposure, EXPOSURE).step_by(0.25).max_decimals(2);
        slider(ui, "Exposure", "How bright the level is drawn. Each step of 1 doubles its light.", stops);
        let about = "The size of all text and panels, for a projector. It grows only as far as the window has room.";
        choice(
            ui,
            "Text size",
            about,
            &mut settings.text_scale,
            &[(1.0, "1", about), (1.25, "1.25", about), (1.5, "1.5", about), (2.0, "2", about)],
        );
        let about = "How far the view turns when the mouse moves.";
        slider(ui, "Sensitivity", about, ratio_slider(&mut settings.sensitivity, SENSITIVITY, "").max_decimals(2));
    });
    ui.columns_const(|[left, right]| {
        if switch(left, "Wireframe", "Draw the edges of every triangle. The key is G.", view.wireframe) {
            commands.push(Command::View(ViewCommand::ToggleWireframe));
        }
        settings.shadows ^=
            switch(left, "Shadows", "The sun's shadows. Turn them off on a slow machine.", settings.shadows);
        let about = "Smooth the stair steps on edges. Turn it off on a slow machine.";
        settings.anti_aliasing ^= switch(left, "Anti-aliasing", about, settings.anti_aliasing);
        let about = "Ambient occlusion: corners and recesses get less light. Turn it off on a slow machine.";
        settings.ambient_occlusion ^= switch(left, "Occlusion", about, settings.ambient_occlusion);
        settings.edge_lines ^=
            switch(left, "Edge lines", "Thin lines at creases and silhouettes.", settings.edge_lines);
        if switch(
            right,
            "Clay",
            "Draw every surface in one plain colour, whatever its material. The key is Y.",
            view.clay,
        ) {
            commands.push(Command::View(ViewCommand::ToggleClay));
        }
        if switch(right, "Collision", "Draw what is solid, and nothing else. The key is U.", view.collision) {
            commands.push(Command::View(ViewCommand::ToggleCollision));
        }
        settings.invert_y ^=
            switch(right, "Invert Y", "Push the mouse forward to look down, as in an aircraft.", settings.invert_y);
        settings.light_theme ^=
            switch(right, "Light theme", "Dark text on light panels, for a bright room.", settings.light_theme);
        settings.full_screen ^= switch(right, "Full screen", "Fill the screen. The key is F11.", settings.full_screen);
    });
    if button(ui, "Controls", "List every key. The key is F1.") {
        commands.push(Command::View(ViewCommand::ToggleHelp));
    }
    let numbers = [settings.sensitivity, settings.field_of_view, settings.exposure];
    if settings != view.settings && numbers.iter().all(|number| number.is_finite()) {
        commands.push(Command::View(ViewCommand::SetSettings(settings)));
    }
}

pub fn shown_in_play_switch(ui: &mut Ui, name: &str, is_on: bool, commands: &mut Vec<Command>) {
    if switch(ui, name, "Show the check's colours and markers while you walk or inspect.", is_on) {
        commands.push(Command::level_check(LevelCheckCommand::ToggleShownInPlay));
    }
}
