//! The time of a frame at 1920 × 1080 with every panel open: `cargo bench --bench frames`.
//!
//! It needs a graphics adapter, but no display.

mod ground;

use std::process::Command;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    println!("| triangles | view | CPU, ms | GPU, ms | adapter |\n|{}", " --- |".repeat(5));
    for side in [224, 707] {
        std::fs::write(folder.path().join("level.obj"), ground::obj(side)).unwrap();
        let mut program = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
        program.args(["frame-times", "level.obj", "--up", "y", "--scale", "1"]).current_dir(&folder);
        assert!(program.status().unwrap().success(), "the frames could not be timed");
    }
}
