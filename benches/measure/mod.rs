//! The time and the memory of one run of the program. Memory is the peak resident size, which is only known on Linux.

use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const RUNS: usize = 3;

/// Runs `bspwalk` in `folder`, where its standard output goes to `stdout.txt`. Returns a table cell with
/// its best time and its peak memory.
pub fn measure<'a>(folder: &Path, arguments: impl Iterator<Item = &'a str> + Clone) -> String {
    let runs: Vec<Run> = (0..RUNS).map(|_| run_once(folder, arguments.clone())).collect();
    assert!(runs.iter().all(|run| run.has_succeeded), "{:?} failed", arguments.collect::<Vec<_>>());
    let time = runs.iter().map(|run| run.time).min().unwrap();
    Run { time, peak_kb: runs.iter().map(|run| run.peak_kb).max().unwrap(), has_succeeded: true }.to_string()
}

pub struct Run {
    time: Duration,
    peak_kb: u64,
    has_succeeded: bool,
}

impl Display for Run {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let peak_mb = if self.peak_kb > 0 { (self.peak_kb * 1024 / 1_000_000).to_string() } else { "?".into() };
        write!(out, "{:.3} s, {peak_mb} MB", self.time.as_secs_f64())
    }
}

pub fn run_once<'a>(folder: &Path, arguments: impl Iterator<Item = &'a str>) -> Run {
    let (started, mut peak_kb) = (Instant::now(), 0);
    let mut program = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
    program.args(arguments).current_dir(folder).stdout(File::create(folder.join("stdout.txt")).unwrap());
    let mut child = program.spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
        peak_kb = peak_kb.max(peak.and_then(|kb| kb.parse().ok()).unwrap_or(0u64));
        std::thread::sleep(Duration::from_millis(1));
    }
    Run { has_succeeded: child.wait().unwrap().success(), time: started.elapsed(), peak_kb }
}
