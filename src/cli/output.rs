//! How a command prints, shows its progress, and fails.

use std::io::{self, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::sim::marks::{Marks, Verdict};
use crate::task::{TaskProgress, run_to_end};
use crate::text::printable;

const STEPS: f32 = 1000.0;

/// The time between updates of the bar. Work that ends before the first update shows no bar.
const UPDATE_INTERVAL: Duration = Duration::from_millis(250);

/// Why a command stopped.
pub enum Failure {
    /// The input is at fault. Exits with 2.
    Refused(anyhow::Error),
    /// Any other failure, such as a full disk or a missing GPU. Exits with 1.
    Other(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// What the JSON of a marked tick or sample has beside its `marks`.
#[derive(serde::Serialize)]
pub struct MarksOutput {
    /// One for each mark.
    sizes: Vec<f32>,
    faults: Marks,
}

impl MarksOutput {
    pub fn of(verdict: &Verdict) -> Option<Self> {
        let sizes = verdict.marks.iter().map(|mark| verdict.size(mark));
        verdict.marks.any().then(|| Self { sizes: sizes.collect(), faults: verdict.faults })
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, this does not panic if the stream is closed.
pub fn print_message(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// Writes one line of JSON.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Runs `work` to its end. If the work takes a while and standard error is a terminal, shows a progress bar there.
pub fn run_with_bar<T>(work: impl AsyncFnOnce(&TaskProgress) -> T) -> T {
    let progress = &TaskProgress::default();
    std::thread::scope(|scope| {
        // Dropping the sender, when the work ends, wakes the bar's thread.
        let (_sender, ended) = channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:18} [{bar:40}] {percent:>3}%  {elapsed}");
            let bar = ProgressBar::new(STEPS as u64).with_style(style.expect("it is valid").progress_chars("=> "));
            while ended.recv_timeout(UPDATE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                log::debug!("progress: {}", progress.stage_name());
                bar.set_message(progress.stage_name());
                bar.set_position((progress.fraction() * STEPS) as u64);
            }
            bar.finish_and_clear();
        });
        run_to_end(work(progress))
    })
}
