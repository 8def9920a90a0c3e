use egui::{Align2, Grid, Ui};

use super::widgets::{button, pinned};
use crate::viewer::command::{Activity, Command, Switch};
use crate::viewer::controls::{SHORTCUTS, controls_of};

pub fn help_panel(ui: &mut Ui, activity: Activity, commands: &mut Vec<Command>) {
    let (held, own) = controls_of(activity);
    let steering = held.iter().map(|&(keys, about)| (keys.to_owned(), about));
    let shortcuts = own.iter().chain(SHORTCUTS).map(|shortcut| (shortcut.names.join(", "), shortcut.about));
    pinned(ui, "help", Align2::CENTER_CENTER, |ui| {
        ui.heading(format!("Controls: {activity:?}"));
        Grid::new("controls").spacing([20.0, 3.0]).show(ui, |ui| {
            for (keys, about) in steering.chain(shortcuts) {
                ui.strong(keys);
                ui.label(about);
                ui.end_row();
            }
        });
        ui.add_space(4.0);
        ui.label("Keys that move go by their place on a US keyboard.");
        if button(ui, "Close", "F1 opens this again.") {
            commands.push(Command::Toggle(Switch::Help));
        }
    });
}
