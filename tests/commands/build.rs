use crate::program::{FAR_FLOOR, Folder, assert_near};

#[test]
fn saved_trees_of_both_formats_answer_in_the_levels_coordinates() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR)]);
    for (file, builder) in [("tree.bspw", "fast"), ("tree.bsp", "classic")] {
        let built = folder.json(&format!("build floor.obj -o {file} --json"), "");
        let loaded = folder.json(&format!("info {file} --json"), "");
        assert!(loaded[0]["tree"]["builder"] == builder && loaded[0]["tree"]["nodes"] == built[0]["tree"]["nodes"]);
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
    let output = Folder::with(&[]).run("build courtyard -o a.bsp --cut-weight 0", "");
    assert!(output.status.success() && output.stderr.is_empty());
}
