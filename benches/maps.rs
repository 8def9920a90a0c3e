//! What a check makes of finished game maps: `cargo bench --bench maps -- [--floors TABLE] MAP...`.

#[expect(dead_code, reason = "a map is checked once, and may fail its check")]
mod measure;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Parser;
use serde_json::Value;

#[derive(Parser)]
struct Arguments {
    maps: Vec<PathBuf>,
    /// Points that a player gets to and back from: on each line a map's name, a tab, and X Y Z
    #[arg(long)]
    floors: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let (Arguments { maps, floors, .. }, folder) = (Arguments::parse(), tempfile::tempdir().unwrap());
    let floors = floors.map(|path| std::fs::read_to_string(path).unwrap()).unwrap_or_default();
    println!(
        "| map | exit | items | bots' floor | findings | search | with the items, memory |\n|{}",
        " --- |".repeat(7)
    );
    for map in maps {
        let (name, path) = (map.file_stem().unwrap().to_str().unwrap(), map.canonicalize().unwrap());
        let points = floors.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
        let goals: Vec<String> = points.map(|point| format!("--goal={}", point.replace(' ', ","))).collect();
        let arguments =
            ["check", path.to_str().unwrap(), "--json", "--items"].into_iter().chain(goals.iter().map(String::as_str));
        let run = measure::run_once(folder.path(), arguments);
        let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("stdout.txt")).unwrap()).unwrap();
        println!("| {name} | {} | {run} |", describe(&report));
    }
}

fn describe(report: &Value) -> String {
    let list = |key: &str| report[key].as_array().unwrap().iter();
    let share = |all: Vec<&Value>, key: &str| match all.len() {
        0 => String::new(),
        count => format!("{} of {count}", all.iter().filter(|each| each[key] == true).count()),
    };
    let (items, floors) = list("goals").partition(|goal| goal.get("item").is_some());
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    list("findings").for_each(|finding| *kinds.entry(finding["kind"].as_str().unwrap()).or_default() += 1);
    let findings: Vec<String> = kinds.iter().map(|(kind, count)| format!("{kind}: {count}")).collect();
    let seconds = format!("{:.1} s", report["seconds"].as_f64().unwrap());
    [
        share(list("exits").collect(), "reached"),
        share(items, "reached"),
        share(floors, "returns"),
        findings.join(", "),
        seconds,
    ]
    .join(" | ")
}
