//! A plain player's bar, for watching a check's route.

use egui::{Button, Slider, Ui, vec2};

use crate::viewer::command::Command;
use crate::viewer::tab_command::{InspectCommand, TabId};
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{bottom_bar, button};

/// The room that is kept for what follows the slider.
const REST_OF_THE_BAR: f32 = 490.0;

pub fn player_bar(ui: &Ui, review: &Review, commands: &mut Vec<Command>) {
    let (history, mut options) = (&review.history, review.options.clone());
    let contents = |ui: &mut Ui| {
        let play = Button::new(if review.is_playing { "Pause" } else { "Play" }).min_size(vec2(56.0, 0.0));
        if ui.add(play).on_hover_text("The key is Space.").clicked() {
            commands.push(Command::inspect(InspectCommand::TogglePlay));
        }
        let (mut tick, last) = (review.cursor.tick, history.len() - 1);
        ui.spacing_mut().slider_width = (ui.available_width() - REST_OF_THE_BAR).max(40.0);
        let slider = ui.add(Slider::new(&mut tick, 0..=last).show_value(false));
        if slider.on_hover_text("Drag to go back and forth. The arrow keys go by one tick.").changed() {
            commands.push(Command::inspect(InspectCommand::Seek(tick)));
        }
        let time = format!("{:.1} of {:.1} s", history.time(tick), history.time(last));
        ui.add_sized(vec2(96.0, ui.spacing().interact_size.y), egui::Label::new(time));
        ui.selectable_value(&mut options.is_first_person, true, "Eyes").on_hover_text("See what the player sees.");
        ui.selectable_value(&mut options.is_first_person, false, "From behind")
            .on_hover_text("Drag to circle the body.");
        if button(ui, "Inspect the tick", "Stop here, and open the inspector's rows and plots.") {
            options.is_plain_player = false;
            options.is_first_person = false;
            commands.push(Command::inspect(InspectCommand::Seek(tick)));
        }
        back_button(ui, commands);
    };
    bottom_bar(ui, "player", |ui| _ = ui.horizontal(contents));
    if options != review.options {
        commands.push(Command::inspect(InspectCommand::Set(options)));
    }
}

pub fn back_button(ui: &mut Ui, commands: &mut Vec<Command>) {
    if button(ui, "Back to the check", "Close this replay. The key is K.") {
        commands.push(Command::switch_tab(TabId::Check));
    }
}
