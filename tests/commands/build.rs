use std::io::{BufRead, BufReader};

use crate::program::{FAR_FLOOR, Folder, assert_near};

#[test]
fn saved_trees_of_both_formats_answer_in_the_levels_coordinates() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR)]);
    for (file, builder) in [("tree.bspw", "fast"), ("tree.bsp", "classic")] {
        let built = folder.json(&format!("build floor.obj -o {file} --json"), "");
        let loaded = folder.json(&format!("info {file} --json"), "");
        assert_eq!(loaded[0]["tree"]["builder"], builder);
        assert_eq!(loaded[0]["tree"]["nodes"], built[0]["tree"]["nodes"]);
        let answers =
            folder.json(&format!("query {file}"), r#"{"push": {"center": [1000002.001, 5.2, 7], "radius": 0.5}}"#);
        assert_near(&answers[0]["center"], [1_000_002.001, 5.5, 7.0]);
    }
}

#[test]
fn source_files_are_never_overwritten() {
    let folder = Folder::with(&[("floor.obj", &format!("mtllib floor.mtl\n{FAR_FLOOR}")), ("floor.mtl", "")]);
    folder.expect_refusal("build floor.obj -o ./floor.obj", &["read from"]);
    folder.expect_refusal("build floor.obj -o floor.mtl", &["read from"]);
    folder.expect_refusal("build spike -o floor.obj", &["no saved tree"]);
    folder.expect_refusal("build floor.obj -o a --format ati --builder fast", &["classic"]);
    folder.expect_failure(1, "build floor.obj -o gone/a.bspw", "", &["gone"]);
    assert_eq!(folder.json("info floor.obj --json", "")[0]["triangles"], 2);
}

#[test]
fn progress_is_not_drawn_into_a_pipe() {
    // The classic builder would take minutes over so many triangles, so the build lasts until the bar is due.
    let triangles = (0..100_000).map(|x| format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -3 -2 -1\n"));
    let folder = Folder::with(&[("row.obj", &triangles.collect::<String>())]);
    let mut command = folder.command("build row.obj -o row.bsp --up y --scale 1");
    let mut child = command.env("RUST_LOG", "bspwalk::cli::output=debug").spawn().unwrap();

    // The program logs a line before each update of its bar.
    let stderr = BufReader::new(child.stderr.take().unwrap());
    let lines: Vec<String> = stderr.lines().take(3).map(Result::unwrap).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(lines.len(), 3, "the build ended before the bar was due: {lines:?}");
    for line in lines {
        assert!(line.starts_with("[DEBUG bspwalk::cli::output] progress: "), "{line:?}");
    }
}

#[test]
fn tree_of_a_later_version_is_not_replaced() {
    let later = "BSPW\r\n\x1a\n\x02\0\0\0";
    let folder = Folder::with(&[("a.bspw", later)]);
    folder.expect_refusal("build spike -o a.bspw", &["a.bspw is a saved tree of version 2"]);
    assert_eq!(folder.read("a.bspw"), later.as_bytes());
}
