use egui::Ui;

use crate::level::Level;
use crate::viewer::session::{Rewind, RewindCommand, RewindOptions};
use crate::viewer::ui::widgets::{button, path_field};

pub const ABOUT: &str = "Save the history, or a range of it. Open the recording here, or run it with `bspwalk replay`.";

/// What has been typed.
#[derive(Default)]
pub struct Paths {
    recording: String,
    csv: String,
}

pub fn keep_panel(
    ui: &mut Ui,
    level: &Level,
    rewind: &Rewind,
    paths: &mut Paths,
    options: &mut RewindOptions,
    asked: &mut Vec<RewindCommand>,
) {
    let (range, tick) = (&mut options.range, rewind.tick);
    ui.label(format!("Ticks {} to {}", range.start + 1, range.end));
    ui.horizontal(|ui| {
        if button(ui, "From here", "Start the range at the cursor.") {
            *range = tick..range.end.max(tick + 1);
        }
        if button(ui, "To here", "End the range at the cursor.") {
            *range = range.start.min(tick)..tick + 1;
        }
        if button(ui, "All", "Take the whole history.") {
            *range = 0..rewind.history.len();
        }
    });
    let beside = |extension| Some(level.source.unused_beside(extension));
    let about = "Save these ticks as a recording, which replays bit for bit.";
    asked.extend(
        path_field(ui, "Save", about, &mut paths.recording, beside("run.json")).map(RewindCommand::SaveRecording),
    );
    let about = "Save these ticks' positions, speeds, depths, passes and marks for a spreadsheet.";
    asked.extend(path_field(ui, "CSV", about, &mut paths.csv, beside("csv")).map(RewindCommand::SaveCsv));
}
