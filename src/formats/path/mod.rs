//! A path that a game has logged: a table, or JSON. `docs/verify.md` describes both.

mod fields;
mod header;
mod json;
mod sample;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use sample::{LoggedMode, Sample};

use self::fields::Names;
use self::json::JsonRows;
use self::sample::Row;
use super::head::FileHead;
use super::table::level_extensions;
use crate::Progress;
use crate::files::{Files, by_address_space, decode_stream, decode_text};
use crate::task::report_and_yield;
use crate::text::grouped;

pub const EXTENSIONS: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];

const MAX_BYTES: u64 = by_address_space(1 << 30, 256 << 20);

/// The header is looked for in this many of the file's first bytes.
const HEAD_BYTES: u64 = 1 << 16;

/// The largest time, coordinate or velocity in a log.
const MAX_NUMBER: f64 = 1e15;

/// Samples in a second, in a log that has no times.
const DEFAULT_RATE: f64 = 60.0;

/// Samples that are mostly over this many seconds apart have their times in another unit.
const LONGEST_USUAL_STEP: f64 = 2.0;

/// The most names of platforms that are kept.
const MAX_PLATFORMS: usize = 1000;

#[derive(Debug, Default)]
pub struct PathLog {
    pub samples: Vec<Sample>,
    /// The names of what the body has ridden on.
    pub platforms: BTreeSet<String>,
    names: Names,
    has_times: bool,
}

impl PathLog {
    /// Sentences on which columns are used, and on each thing that the log lacks and that changes how it is judged.
    pub fn remarks(&self) -> Vec<String> {
        let (samples, middle) = (&self.samples, self.samples.len() / 2);
        let step = samples[middle].time - samples[middle.saturating_sub(1)].time;
        let forced = samples.iter().filter(|sample| sample.is_forced).count();
        let lacks = |has_it: fn(&Sample) -> bool| !samples.iter().any(has_it);
        let remarks = [
            Some(self.names.describe()),
            (!self.has_times).then(|| "Missing: time, so it is taken to have 60 samples a second.".into()),
            lacks(|sample| sample.velocity.is_some())
                .then(|| "Missing: vx, vy and vz, so snags, throws, drift and lost jumps are not looked for.".into()),
            lacks(|sample| sample.grounded.is_some())
                .then(|| "Missing: grounded, so hovering and flicker are not looked for.".into()),
            (step > LONGEST_USUAL_STEP).then(|| {
                format!("The samples are {step:.0} s apart. If the times are in milliseconds, name them time_ms.")
            }),
            (forced > 0).then(|| {
                format!("In {} of the samples it rides or is pushed, and only its place is judged.", grouped(forced))
            }),
        ];
        remarks.into_iter().flatten().collect()
    }

    async fn read_rows(
        &mut self,
        rows: impl Iterator<Item = Result<Row>>,
        limits: [usize; 2],
        progress: &Progress,
    ) -> Result<()> {
        let ([expected_rows, max_samples], samples) = (limits, &mut self.samples);
        let with_sample = |row: Result<Row>| {
            row.and_then(|row| Ok((row.sample().with_context(|| format!("line {}", row.line))?, row)))
        };
        let mut rows = rows.map(with_sample).peekable();
        while let Some(row) = rows.next() {
            let (sample, Row { line, time, platform, .. }) = match row {
                Err(error) if !samples.is_empty() && rows.peek().is_none() => {
                    bail!("{error:#}; it is the last line, so delete it if the game stopped while writing it")
                }
                row => row?,
            };
            self.has_times |= samples.is_empty() && time.is_some();
            ensure!(self.has_times == time.is_some(), "line {line}: some samples have a time, and others have none");
            let time = time.unwrap_or(samples.len() as f64 / DEFAULT_RATE);
            let largest = sample.position.abs().max(sample.velocity.unwrap_or_default().abs().into()).max_element();
            ensure!(largest.max(time.abs()) <= MAX_NUMBER, "line {line}: a number is beyond {MAX_NUMBER:e}");
            if let Some(last) = samples.last().filter(|last| time < last.time) {
                bail!(
                    "line {line}: time runs backwards, from {} to {time}; keep each run in a file of its own",
                    last.time
                );
            }
            ensure!(samples.len() < max_samples, "it has over {} samples, which is the limit", grouped(max_samples));
            samples.push(Sample { time, ..sample });
            if self.platforms.len() < MAX_PLATFORMS {
                self.platforms.extend(platform);
            }
            report_and_yield(progress, samples.len().min(expected_rows), expected_rows.max(1)).await;
        }
        Ok(())
    }
}

/// Reads one to `max_samples` samples, whose times never decrease.
pub async fn read_path(files: &dyn Files, path: &Path, max_samples: usize, progress: &Progress) -> Result<PathLog> {
    let length = files.length_within(path, MAX_BYTES)?;
    let mut first_lines = files.read_start(path, HEAD_BYTES)?;
    if length > HEAD_BYTES {
        // The cut must not part the bytes of one character.
        first_lines.truncate(first_lines.iter().rposition(u8::is_ascii).map_or(0, |last| last + 1));
    }
    let head = decode_text(&first_lines);
    ensure!(!head.contains('\0'), "this is no text, or UTF-16 with no byte-order mark; save it as CSV in UTF-8");
    let limits = [(length / first_lines.len().max(1) as u64 + 1) as usize * head.lines().count(), max_samples];

    let mut text = decode_stream(&first_lines, files.open(path)?);
    let mut log = PathLog::default();
    if is_json(&head) {
        let mut rows = JsonRows::new(BufReader::new(text));
        log.read_rows(&mut rows, limits, progress).await?;
        log.names = rows.names();
    } else {
        let header = header::find_header(&head)?;
        std::io::copy(&mut text.by_ref().take(header.offset as u64), &mut std::io::sink())?;
        log.names = header.names.clone();
        log.read_rows(table::rows(text, header), limits, progress).await?;
    }
    ensure!(!log.samples.is_empty(), "it has no samples");
    if let [first, _, .., last] = &log.samples[..] {
        ensure!(first.time < last.time, "every sample has the time {}, so no move can be judged", first.time);
    }
    Ok(log)
}

/// A table's title may start with a bracket too.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with(['{', ']'])
}

pub(super) fn looks_like_path(head: &FileHead) -> bool {
    // An OBJ file may well have a comment like a table's header.
    let Some(text) = head.text.as_deref().filter(|_| level_extensions().all(|other| other != head.extension)) else {
        return false;
    };
    EXTENSIONS.contains(&head.extension.as_str())
        || (is_json(text) && json::starts_with_a_sample(text))
        || header::find_header(text).is_ok()
}
