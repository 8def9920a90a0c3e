use std::ops::Range;
use std::path::Path;

use egui::Ui;

use crate::viewer::tab_command::InspectCommand;
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{button, save_field};

pub const ABOUT: &str = "Save the history, or a range of it. Open the recording here, or run it with `bspwalk replay`.";

#[derive(Clone, Copy)]
pub struct SuggestedPaths<'a> {
    pub recording: &'a Path,
    pub csv: &'a Path,
}

#[derive(Clone, Default)]
pub struct TypedPaths {
    recording: String,
    csv: String,
}

pub fn range_buttons(ui: &mut Ui, review: &Review, range: &mut Range<usize>) {
    let tick = review.cursor.tick;
    ui.label(format!("Ticks {} to {}", range.start + 1, range.end));
    ui.horizontal(|ui| {
        if button(ui, "From here", "Start the range at the cursor.") {
            *range = tick..range.end.max(tick + 1);
        }
        if button(ui, "To here", "End the range at the cursor.") {
            *range = range.start.min(tick)..tick + 1;
        }
        if button(ui, "All", "Take the whole history.") {
            *range = 0..review.history.len();
        }
    });
}

pub fn save_fields(ui: &mut Ui, suggested: SuggestedPaths, typed: &mut TypedPaths, commands: &mut Vec<InspectCommand>) {
    let about = "Save these ticks as a recording, which replays bit for bit.";
    if let Some(path) = save_field(ui, "Save", about, &mut typed.recording, suggested.recording, &["run.json"]) {
        commands.push(InspectCommand::SaveRecording(path));
    }
    let about = "Save these ticks' positions, speeds, depths, passes and marks for a spreadsheet.";
    if let Some(path) = save_field(ui, "CSV", about, &mut typed.csv, suggested.csv, &["csv"]) {
        commands.push(InspectCommand::SaveCsv(path));
    }
}
