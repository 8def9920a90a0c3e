//! Prints the comparisons, as text or as JSON.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::task::Task;

/// One side's result in one task.
#[derive(Clone, Copy)]
pub struct Measured {
    pub side: &'static str,
    /// For one tick, query or build.
    pub ns: f64,
    pub work: f64,
    pub ticks: Option<Ticks>,
}

#[derive(Clone, Copy)]
pub struct Ticks {
    pub contact_share: f64,
    pub p999_ns: f64,
    pub worst_ns: f64,
}

impl Measured {
    /// With the worst tick as its time.
    pub fn worst(self) -> Self {
        Self { ns: self.ticks.map_or(self.ns, |ticks| ticks.worst_ns), ..self }
    }
}

#[derive(Default)]
pub struct Report {
    pub is_json: bool,
    /// The peer's time over ours, on each level.
    pub ratios: Vec<(Task, &'static str, f64)>,
}

impl Report {
    /// The first of `results` is ours.
    pub fn add(&mut self, level: &str, task: Task, results: &[Measured]) -> Result<()> {
        let Some((ours, peers)) = results.split_first() else { return Ok(()) };
        if !self.is_json {
            print_row(level, task, ours, ours);
        }
        for peer in peers {
            let is_same_work = task.is_same_work(ours.work / peer.work);
            ensure!(is_same_work, "{level}, {task}: we did {} of work and {} did {}", ours.work, peer.side, peer.work);
            self.ratios.push((task, peer.side, peer.ns / ours.ns));
            if self.is_json { print_json(level, task, ours, peer) } else { print_row(level, task, ours, peer) }
        }
        Ok(())
    }

    pub fn print_means(mut self) {
        self.ratios.sort_by_key(|&(task, peer, _)| (task, peer));
        for same in self.ratios.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|_| !self.is_json) {
            let ratios = same.iter().map(|&(.., ratio)| ratio);
            let mean = (ratios.clone().map(f64::ln).sum::<f64>() / same.len() as f64).exp();
            let least = ratios.fold(f64::INFINITY, f64::min);
            println!("geometric mean: {:10} {:14} {mean:6.2}x, and at least {least:.2}x", same[0].0, same[0].1);
        }
    }
}

fn print_row(level: &str, task: Task, ours: &Measured, row: &Measured) {
    let (ratio, work) = (row.ns / ours.ns, row.work / ours.work);
    print!("{level:11} {task:10} {:14} {:11.0} ns {ratio:7.2}x   work {work:.2}", row.side, row.ns);
    if let (Some(Ticks { contact_share, p999_ns, worst_ns }), Task::Fly | Task::Walk) = (row.ticks, task) {
        print!("   in contact {:3.0}%   99.9% {p999_ns:9.0} ns   worst {worst_ns:9.0} ns", 100.0 * contact_share);
    }
    println!();
}

fn print_json(level: &str, task: Task, ours: &Measured, peer: &Measured) {
    let mut line = json!({"level": level, "task": task.to_string(), "peer": peer.side});
    for (prefix, side) in [("ours", ours), ("peer", peer)] {
        let mut fields = vec![("ns", side.ns), ("work", side.work)];
        if let Some(Ticks { contact_share, p999_ns, worst_ns }) = side.ticks {
            fields.extend([("contact_share", contact_share), ("p999_ns", p999_ns), ("worst_ns", worst_ns)]);
        }
        for (name, value) in fields {
            line[format!("{prefix}_{name}")] = value.into();
        }
    }
    println!("{line}");
}
