//! The ticks, time and memory of a check: `cargo bench --bench check -- [LEVEL]...`.
//!
//! With no level, it runs on the keep and on generated ground of 500 by 500 m, and of a tenth of that area.

mod levels;
mod measure;

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use bspwalk::glam::{Vec3, vec3};
use clap::Parser;
use serde_json::Value;

/// The side of the ground's quads, and the mean distance between two buildings, in metres.
const QUAD: u32 = 2;
const PLOT: u32 = 40;

#[derive(Parser)]
struct Arguments {
    /// A level, or a .tsv table with the columns name, file, up and scale
    levels: Vec<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let mut levels: Vec<Vec<String>> =
        Arguments::parse().levels.iter().flat_map(|path| levels::level_arguments(path)).collect();
    if levels.is_empty() {
        levels.push(vec!["keep".into()]);
        for side in [158, 500] {
            let name = format!("ground-{side}m.obj");
            std::fs::write(folder.path().join(&name), countryside(side)).unwrap();
            levels.push([&name, "--up", "y", "--scale", "1", "--start", "1,5,1"].map(String::from).to_vec());
        }
    }
    println!("| level | m² reached | ticks for each m² | time, memory | findings |\n|{}", " --- |".repeat(5));
    for level in levels {
        let arguments =
            ["check", "--json", "--allow", "fall,trap,fault"].into_iter().chain(level.iter().map(String::as_str));
        let cost = measure::measure(folder.path(), arguments);
        let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("stdout.txt")).unwrap()).unwrap();
        let scale = scale_of(folder.path(), &level);
        let area = report["reached_area"].as_f64().unwrap() * scale * scale;
        let ticks = report["ticks"].as_f64().unwrap() / area;
        let name = Path::new(&level[0]).file_stem().unwrap().display();
        println!("| {name} | {area:.0} | {ticks:.0} | {cost} | {} |", report["findings"].as_array().unwrap().len());
    }
}

/// Metres in one of the level's units, whether that is given, stated or guessed.
fn scale_of(folder: &Path, level: &[String]) -> f64 {
    let level_options = level.iter().take_while(|argument| *argument != "--start");
    let mut info = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
    let output = info.current_dir(folder).args(["info", "--json"]).args(level_options).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["scale"].as_f64().unwrap()
}

/// Hills of up to 22 degrees.
fn ground(x: f32, z: f32) -> Vec3 {
    vec3(x, 4.0 * (0.05 * x).sin() * (0.04 * z).cos() + 0.6 * (0.23 * x + 0.17 * z).sin(), z)
}

/// The OBJ text of a square of rolling ground with open edges, and a hut and a crate on each plot.
fn countryside(side: u32) -> String {
    let mut text = String::new();
    let mut quad = |corners: [Vec3; 4]| {
        corners.iter().for_each(|at| writeln!(text, "v {:.4} {:.4} {:.4}", at.x, at.y, at.z).unwrap());
        text.push_str("f -4 -3 -2 -1\n");
    };
    let squares = |size: u32| (0..side / size).flat_map(move |x| (0..side / size).map(move |z| (x * size, z * size)));
    for (x, z) in squares(QUAD) {
        quad([(0, 0), (0, QUAD), (QUAD, QUAD), (QUAD, 0)].map(|(dx, dz)| ground((x + dx) as f32, (z + dz) as f32)));
    }
    for (number, (x, z)) in squares(PLOT).enumerate() {
        let (sin, cos) = (number as f32 * 2.4).sin_cos();
        let middle = ground(x as f32 + 20.0 + 9.0 * sin, z as f32 + 20.0 + 9.0 * cos);
        let place = |local: Vec3| middle + vec3(cos * local.x + sin * local.z, local.y, cos * local.z - sin * local.x);
        for (min, max) in HUT {
            box_faces(min.into(), max.into()).into_iter().for_each(|face| quad(face.map(place)));
        }
    }
    text
}

/// Four walls with a doorway, a roof, and a crate outside. All reach well into the ground.
const HUT: [([f32; 3], [f32; 3]); 7] = [
    ([-4.0, -3.0, -3.0], [4.0, 4.0, -2.7]),
    ([-4.0, -3.0, -3.0], [-3.7, 4.0, 3.0]),
    ([3.7, -3.0, -3.0], [4.0, 4.0, 3.0]),
    ([-4.0, -3.0, 2.7], [-0.6, 4.0, 3.0]),
    ([0.6, -3.0, 2.7], [4.0, 4.0, 3.0]),
    ([-4.4, 4.0, -3.4], [4.4, 4.3, 3.4]),
    ([5.0, -3.0, 0.0], [6.2, 0.7, 1.2]),
];

fn box_faces(min: Vec3, max: Vec3) -> [[Vec3; 4]; 6] {
    let corner =
        |bits: usize| Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { max[axis] } else { min[axis] }));
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]].map(|face| face.map(corner))
}
