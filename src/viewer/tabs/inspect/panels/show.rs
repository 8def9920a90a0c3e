use egui::Ui;

use crate::viewer::tab_command::InspectOptions;
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{choice, switch, table};

pub const ABOUT: &str = "How the tick is drawn. Drag to circle the body, and use the wheel to zoom.";

pub fn show_panel(ui: &mut Ui, review: &Review, options: &mut InspectOptions) {
    table(ui, "show", 2, |ui| {
        let about =
            "Draws every arrow this many times as long as the move or depth that it stands for. Yellow is the wish.";
        let factors = [(1.0, "×1", about), (10.0, "×10", about), (100.0, "×100", about), (1000.0, "×1000", about)];
        choice(ui, "Arrows", about, &mut options.exaggeration, &factors);
    });
    ui.horizontal_wrapped(|ui| {
        let about = "Circle the selected row's contact point, to zoom in on it.";
        options.looks_at_contact ^= switch(ui, "Look at contact", about, options.looks_at_contact);
        if review.history.logged.is_none() {
            options.is_first_person ^= switch(ui, "Player's view", "See what the player saw.", options.is_first_person);
            let about =
                "Run every tick again with no tree, on all the triangles. A tick that ends elsewhere is marked.";
            options.checks_brute_force ^= switch(ui, "Brute force", about, options.checks_brute_force);
        }
    });
}
