//! What 1,000 movers cost a tick, a history and a frame: `cargo bench --bench movers -- [MAP]...`.
//!
//! Each game map that is named is then walked, with all its entities set off once a second.
//! The frames need a graphics adapter, but no display.

mod ground;
mod measure;

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use bspwalk::glam::{BVec3, Vec3, vec3};
use serde_json::{Value, json};

/// The ground's side in metres, and the slabs in a row of it. The first slab lies at (7, 7).
const SIDE: u32 = 224;
const ROW: u32 = 32;
const SLABS: u32 = 1000;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    write("level.obj", ground::obj(SIDE) + &slabs(0.3));
    write("high.obj", ground::obj(SIDE) + &slabs(5.0));
    let platforms = json!({"Slab*": {"role": "platform", "rise": 2, "speed": 1, "wait": 0, "turn": 30}});
    let doors = json!({"Slab*": {"role": "door", "rise": 2}});

    println!("| ten minutes of | the slabs are | a tick | ticks that ride | time, memory |\n|{}", " --- |".repeat(5));
    for (walk, start, inputs) in
        [("walking", [110.0, 1.0, 110.0], wander()), ("standing", [7.0, 4.0, 7.0], vec![json!({"ticks": 36_000})])]
    {
        for (name, level, roles) in [
            ("still, overhead", "high.obj", json!({})),
            ("platforms, overhead", "high.obj", platforms.clone()),
            ("still", "level.obj", json!({})),
            ("platforms", "level.obj", platforms.clone()),
            ("doors", "level.obj", doors.clone()),
        ] {
            let recording =
                json!({"version": 2, "level": level, "roles": roles, "mode": "walk", "start": start, "inputs": inputs});
            write("run.json", recording.to_string());
            let cost = measure::measure(folder.path(), ["tick-times", "run.json"].into_iter());
            let tick = std::fs::read_to_string(folder.path().join("stdout.txt")).unwrap();
            println!("| {walk} | {name} | {} | {cost} |", tick.trim());
        }
    }

    println!("\n| triangles | view | CPU, ms | GPU, ms | adapter |\n|{}", " --- |".repeat(5));
    let setup = json!({"format": "bspwalk-setup", "version": 2, "level": "level.obj", "up": "y", "scale": 1, "roles": platforms});
    write("level.setup.json", setup.to_string());
    let mut program = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
    assert!(
        program.args(["frame-times", "level.setup.json"]).current_dir(&folder).status().unwrap().success(),
        "the frames could not be timed"
    );

    println!("\n| map | a tick | ticks that ride | time, memory |\n|{}", " --- |".repeat(4));
    for map in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        time_a_map(&Path::new(&map).canonicalize().unwrap(), folder.path());
    }
}

fn time_a_map(map: &Path, folder: &Path) {
    let info = Command::new(env!("CARGO_BIN_EXE_bspwalk")).args(["info", "--json"]).arg(map).output().unwrap();
    let start = serde_json::from_slice::<Value>(&info.stdout).unwrap()["spawn"].take();
    let leg = |number: u32| {
        let (sine, cosine) = (2.4 * f64::from(number)).sin_cos();
        json!({"ticks": 60, "velocity": [320.0 * cosine, 320.0 * sine, 0]})
    };
    let inputs: Vec<Value> = (0..600).map(leg).collect();
    let body = json!({"radius": 16, "height": 56, "step_height": 18, "gravity": 800});
    let recording = json!({"version": 2, "level": map, "mode": "walk", "body": body, "start": start, "inputs": inputs});
    std::fs::write(folder.join("run.json"), recording.to_string()).unwrap();
    let cost = measure::measure(folder, ["tick-times", "--set-off-all", "run.json"].into_iter());
    let tick = std::fs::read_to_string(folder.join("stdout.txt")).unwrap();
    println!("| {} | {} | {cost} |", map.file_name().unwrap().display(), tick.trim());
}

/// Slabs of 2 by 2 m, `height` over the ground and 6.5 m apart.
fn slabs(height: f32) -> String {
    let mut text = String::new();
    for number in 0..SLABS {
        let middle = ground::ground(7.0 + 6.5 * (number % ROW) as f32, 7.0 + 6.5 * (number / ROW) as f32);
        writeln!(text, "o Slab{number}").unwrap();
        for bits in 0..8 {
            let is_high = BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0);
            let Vec3 { x, y, z } =
                middle + Vec3::select(is_high, vec3(1.0, height + 0.2, 1.0), vec3(-1.0, height, -1.0));
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
            writeln!(text, "f {}", face.map(|corner: i32| (corner - 8).to_string()).join(" ")).unwrap();
        }
    }
    text
}

/// Loops of about 50 m across, at 4 m/s.
fn wander() -> Vec<Value> {
    let leg = |number: u32| json!({"ticks": 60, "velocity": [4.0 * (0.16 * f64::from(number)).cos(), 0, 4.0 * (0.23 * f64::from(number)).cos()]});
    (0..600).map(leg).collect()
}
