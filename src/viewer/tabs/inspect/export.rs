//! Saving a range of the paused history, as a recording or as CSV.

use std::path::PathBuf;

use super::review::Review;
use crate::Progress;
use crate::files::check_extension;
use crate::sim::checker::{CSV_HEADER, write_csv_row};
use crate::sim::recording::{check_recording_path, write_recording};
use crate::viewer::document::Document;
use crate::viewer::platform::{self, FILES};
use crate::viewer::saves::Saves;

pub fn save_recording(review: &Review, document: &Document, path: PathBuf, saves: &mut Saves) {
    let history = review.history.part(review.options.range.clone());
    let (level, tree) = (document.level.clone(), document.tree_choice());
    let has_drawn_walls = document.has_drawn_walls;
    saves.start(path, async move |path| {
        anyhow::ensure!(
            !has_drawn_walls,
            "a recording names its level; save the sandbox, open that file, and record there"
        );
        check_recording_path(platform::saved_files(), path)?;
        platform::save(path, |out| write_recording(&history, &level, tree, FILES, path, out))
    });
}

pub fn save_csv(review: &Review, document: &Document, path: PathBuf, saves: &mut Saves) {
    let history = review.history.part(review.options.range.clone());
    let first_number = review.options.range.start + 1;
    let level = document.level.clone();
    saves.start(path, async move |path| {
        check_extension(path, "csv")?;
        let all_stats = history.check_ticks(&level, false, &Progress::new()).await;
        platform::save(path, |out| {
            writeln!(out, "{}", CSV_HEADER)?;
            for (tick, stats) in all_stats.iter().enumerate() {
                write_csv_row(out, &level.frame, first_number + tick, history.tick_rate, &history.after(tick), stats)?;
            }
            Ok(())
        })
    });
}
