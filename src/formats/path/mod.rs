//! A path that a game has logged: a table, or JSON Lines. `docs/verify.md` describes both.

mod header;
mod json_lines;
mod sample;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, bail, ensure};

pub use sample::Sample;

use self::sample::Row;
use super::head::FileHead;
use super::table::level_extensions;
use crate::Progress;
use crate::files::{Files, by_address_space, decode_text};
use crate::task::report_and_yield;
use crate::text::grouped;

pub const EXTENSIONS: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];

const MAX_BYTES: u64 = by_address_space(1 << 30, 256 << 20);

/// The header is looked for in this many of the file's first bytes.
const HEAD_BYTES: usize = 1 << 16;

/// The largest time, coordinate or velocity in a log.
const MAX_NUMBER: f64 = 1e15;

/// Samples in a second, in a log that has no times.
const DEFAULT_RATE: f64 = 60.0;

#[derive(Debug)]
pub struct PathLog {
    pub samples: Vec<Sample>,
    has_times: bool,
}

impl PathLog {
    /// A sentence for each thing that the log lacks, and that changes how it is judged.
    pub fn caveats(&self) -> impl Iterator<Item = &'static str> + use<> {
        let has_velocities = self.samples.iter().any(|sample| sample.velocity.is_some());
        let caveats = [
            (self.has_times, "With no column time, it is taken to have 60 samples a second."),
            (has_velocities, "With no vx, vy and vz, it is not judged whether the body was stopped, slowed or thrown."),
        ];
        caveats.into_iter().filter(|(is_there, _)| !is_there).map(|(_, caveat)| caveat)
    }
}

/// Reads one to `max_samples` samples, whose times never decrease.
pub async fn read_path(files: &dyn Files, path: &Path, max_samples: usize, progress: &Progress) -> Result<PathLog> {
    let bytes = files.read(path, MAX_BYTES)?;
    let text = decode_text(&bytes);
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    ensure!(!head.contains('\0'), "this is no text, or UTF-16 with no byte-order mark; save it as CSV in UTF-8");
    let expected_rows = text.len() / (head.len() / head.split('\n').count()).max(1);

    let rows: Box<dyn Iterator<Item = Result<Row>>> = if head.trim_start().starts_with('{') {
        Box::new(json_lines::rows(&text))
    } else {
        let header = header::find_header(head)?;
        Box::new(table::rows(&text[header.offset..], header))
    };
    let mut samples: Vec<Sample> = Vec::new();
    let mut has_times = None;
    let mut rows = rows.peekable();
    while let Some(row) = rows.next() {
        let Row { line, time, sample } = match row {
            Err(error) if !samples.is_empty() && rows.peek().is_none() => {
                bail!("{error:#}; it is the last line, so delete it if the game stopped while writing it")
            }
            row => row?,
        };
        if *has_times.get_or_insert(time.is_some()) != time.is_some() {
            bail!("line {line}: some samples have a time, and others have none");
        }
        let time = time.unwrap_or(samples.len() as f64 / DEFAULT_RATE);
        let largest = sample.position.abs().max(sample.velocity.unwrap_or_default().abs().into()).max_element();
        ensure!(largest.max(time.abs()) <= MAX_NUMBER, "line {line}: a number is beyond {MAX_NUMBER:e}");
        if let Some(last) = samples.last().filter(|last| time < last.time) {
            bail!("line {line}: time runs backwards, from {} to {time}; keep each run in a file of its own", last.time);
        }
        ensure!(samples.len() < max_samples, "it has over {} samples, which is the limit", grouped(max_samples));
        samples.push(Sample { time, ..sample });
        report_and_yield(progress, samples.len().min(expected_rows), expected_rows.max(1)).await;
    }
    ensure!(!samples.is_empty(), "it has no samples under its header");
    Ok(PathLog { samples, has_times: has_times == Some(true) })
}

pub(super) fn looks_like_path(head: &FileHead) -> bool {
    // An OBJ file may well have a comment like a table's header.
    let Some(text) = head.text.as_deref().filter(|_| level_extensions().all(|other| other != head.extension)) else {
        return false;
    };
    EXTENSIONS.contains(&head.extension.as_str())
        || text.lines().next().is_some_and(json_lines::is_sample)
        || header::find_header(text).is_ok()
}
