//! What random moves find that a check has missed: `cargo bench --bench audit -- [OPTIONS] [LEVEL]...`.
//!
//! It audits random rooms, and then each level. Standard error says where each miss is.

mod levels;

use std::path::PathBuf;
use std::process::Command;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// A level, or a .tsv table with the columns name, file, up and scale
    levels: Vec<PathBuf>,
    #[arg(long, default_value = "1000")]
    rooms: String,
    /// In each room
    #[arg(long, default_value_t = 5000)]
    moves: u64,
    #[arg(long, default_value = "default")]
    preset: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A level gets this many times the moves of a room.
const ROOMS_A_LEVEL: u64 = 20;

fn main() {
    let Arguments { levels, rooms, moves, preset, .. } = Arguments::parse();
    println!("| level | moves in each | ground | falls | ways back | recordings |\n|{}", " --- |".repeat(6));
    let in_rooms = (["--rooms", &rooms, "--start", "0,0.1,0"].map(String::from).to_vec(), moves);
    let in_levels =
        levels.iter().flat_map(|path| levels::level_arguments(path)).map(|level| (level, ROOMS_A_LEVEL * moves));
    for (arguments, moves) in std::iter::once(in_rooms).chain(in_levels) {
        let mut program = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
        program.arg("audit").args(arguments).args(["--moves", &moves.to_string(), "--preset", &preset]);
        assert!(program.status().unwrap().success(), "the audit failed");
    }
}
