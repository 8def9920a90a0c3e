//! How many planted faults `bspwalk verify` finds in Jolt's play, and how many it finds where none was planted. `docs/verify.md` has the result.

mod faults;
mod play;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use self::faults::KINDS;
use self::play::{Row, play};
use crate::controller::TICK;
use crate::level::Level;
use crate::ours::Ours;

/// Of sound play, over all the levels.
const TICKS_IN_AN_HOUR: usize = 216_000;

const FAULTS_OF_A_KIND_IN_A_LEVEL: usize = 30;

/// A level may have no place for some kind.
const MAX_TRIES: usize = 200_000;

/// So many samples of sound play lead up to each fault.
const LEAD: usize = 30;

pub fn run(levels: &[Level], program: &Path, folder: &Path, seed: u64) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let rng = &mut Rng::with_seed(seed);
    let mut counts = [[0; 2]; KINDS.len()];
    println!("| level | minutes of sound play | faults in it |\n| --- | --- | --- |");
    for level in levels {
        let tree = Ours::new(level)?.tree;
        let sound = play(level, &tree, TICKS_IN_AN_HOUR / levels.len(), rng)?;
        let faults = faults_in(program, level, &sound, &folder.join(format!("{}-sound.csv", level.name)))?;
        println!("| {} | {:.0} | {} |", level.name, sound.len() as f32 * TICK / 60.0, describe_events(&faults));

        let (mut rows, mut planted) = (Vec::new(), Vec::<(usize, Range<usize>)>::new());
        for (index, kind) in KINDS.iter().enumerate() {
            let mut try_once = || {
                let at = rng.usize(LEAD..sound.len() - faults::MAX_TICKS);
                let is_one_run = sound[at - LEAD + 1..at + faults::MAX_TICKS].iter().all(|row| !row.is_teleport);
                Some((at, is_one_run.then(|| (kind.plant)(&sound[at - 1..at + faults::MAX_TICKS], &tree, rng))??))
            };
            for (at, fault) in (0..MAX_TRIES).filter_map(|_| try_once()).take(FAULTS_OF_A_KIND_IN_A_LEVEL) {
                rows.push(Row { is_teleport: true, ..sound[at - LEAD] });
                rows.extend(&sound[at - LEAD + 1..at]);
                planted.push((index, rows.len()..rows.len() + fault.len()));
                rows.extend(fault);
            }
        }
        let faults = faults_in(program, level, &rows, &folder.join(format!("{}-planted.csv", level.name)))?;
        for (index, samples) in planted {
            let is_its_mark = |mark: &String| KINDS[index].marks.iter().any(|start| mark.starts_with(start));
            let is_found = faults[samples.clone()].iter().flatten().any(is_its_mark);
            counts[index][0] += 1;
            counts[index][1] += usize::from(is_found);
            if !is_found {
                eprintln!("{}: {} is missed in samples {samples:?}", level.name, KINDS[index].name);
            }
        }
    }
    println!("\n| fault | its sizes | planted | found |\n| --- | --- | --- | --- |");
    let row = |name, sizes, [planted, found]: [usize; 2]| {
        println!("| {name} | {sizes} | {planted} | {:.1}% |", 100.0 * found as f64 / planted as f64)
    };
    KINDS.iter().zip(counts).for_each(|(kind, counts)| row(kind.name, kind.sizes, counts));
    row("all", "", [0, 1].map(|column| counts.iter().map(|counts| counts[column]).sum()));
    Ok(())
}

/// Writes the log, and returns the faults of each sample.
fn faults_in(program: &Path, level: &Level, rows: &[Row], file: &Path) -> Result<Vec<Vec<String>>> {
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "time,x,y,z,vx,vy,vz,grounded,teleport")?;
    for (index, Row { position, velocity, is_grounded, is_teleport }) in rows.iter().enumerate() {
        let time = index as f64 / 60.0;
        let [[x, y, z], [vx, vy, vz]] =
            [level.point_in_file(*position), level.vector_in_file(*velocity)].map(|vector| vector.to_array());
        writeln!(out, "{time:.6},{x:.6},{y:.6},{z:.6},{vx:.6},{vy:.6},{vz:.6},{is_grounded},{is_teleport}")?;
    }
    out.flush()?;

    let mut verify = Command::new(program);
    verify.arg("verify").args([&level.file, file]).args(["--json", "--collision", "all"]);
    verify.args(["--up", if level.is_z_up { "z" } else { "y" }, "--scale", &level.scale.to_string()]);
    let output = verify.output().with_context(|| program.display().to_string())?;
    let faults_of = |line: &str| {
        let faults = serde_json::from_str::<serde_json::Value>(line)?["faults"].take();
        Ok(serde_json::from_value::<Option<Vec<String>>>(faults)?.unwrap_or_default())
    };
    let faults: Vec<Vec<String>> = String::from_utf8(output.stdout)?.lines().map(faults_of).collect::<Result<_>>()?;
    ensure!(faults.len() == rows.len(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(faults)
}

/// Counts each run of samples with one fault once.
fn describe_events(faults: &[Vec<String>]) -> String {
    let mut events: BTreeMap<&str, usize> = BTreeMap::new();
    for (index, marks) in faults.iter().enumerate() {
        let is_new =
            |mark: &&String| !faults[index.saturating_sub(15)..index].iter().flatten().any(|earlier| earlier == *mark);
        marks.iter().filter(is_new).for_each(|mark| *events.entry(mark).or_default() += 1);
    }
    let listed: Vec<String> = events.iter().map(|(mark, count)| format!("{count} {mark}")).collect();
    if listed.is_empty() { "none".into() } else { listed.join(", ") }
}
