use serde_json::json;

use crate::program::{FAR_FLOOR, Folder};

#[test]
fn info_describes_the_level_in_its_own_coordinates() {
    let folder = Folder::with(&[("floor.obj", &format!("{FAR_FLOOR}f 1 1 2\n"))]);
    let info = &folder.json("info floor.obj --json --builder classic --cut-weight 8", "")[0];
    assert_eq!(info["triangles"], json!(2));
    assert_eq!(info["skipped"], json!(1));
    assert_eq!(info["area"], json!(100.0));
    assert_eq!(info["bounds"], json!({"min": [1e6, 5.0, 0.0], "max": [1_000_010.0, 5.0, 10.0]}));
    assert!((info["spawn"][1].as_f64().unwrap() - 6.7).abs() < 1e-5, "{}", info["spawn"]);
    let tree = &info["tree"];
    assert_eq!(tree["builder"], json!("classic"));
    assert_eq!(tree["cut_weight"], json!(8.0));
    assert_eq!(tree["nodes"], json!(2));
}

#[test]
fn built_in_level_needs_no_files() {
    let table = String::from_utf8(Folder::with(&[]).run("info courtyard", "").stdout).unwrap();
    assert!(table.contains("courtyard"), "{table}");
    assert!(table.contains("and 0 skipped"), "{table}");
}

#[test]
fn sweep_prints_a_row_for_each_pair_of_weights() {
    let folder = Folder::with(&[]);
    let csv = String::from_utf8(folder.run("sweep toy-room --builder classic --csv", "").stdout).unwrap();
    assert!(csv.starts_with("cut_weight,unbalance_weight,nodes,depth,cuts,"), "{csv}");
    assert_eq!(csv.lines().count(), 10, "{csv}");
    let cuts = |weights| csv.lines().find(|row| row.starts_with(weights)).unwrap().split(',').nth(4).unwrap();
    assert_ne!(cuts("3,1,"), "0", "{csv}");
    assert_eq!(cuts("8,1,"), "0", "{csv}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::with(&[("bad.obj", "v 0 0 0\nv 1 0 0\nv 0 \x1b[2Jone 0\nf 1 2 3\n")]);
    folder.expect_refusal("info bad.obj", &["bad.obj", "line 3", "[2Jone"]);
    folder.expect_refusal("info gone.obj", &["gone.obj", "no such file", "courtyard"]);
    folder.expect_refusal("info .", &["folder"]);
    folder.expect_refusal("info spike --cut-weight 0 --unbalance-weight 0", &["not both zero"]);
    folder.expect_refusal("info spike --cut-weight -1", &["not negative"]);
    folder.expect_refusal("info spike --scale nan", &["scale"]);
}

#[test]
#[cfg(feature = "viewer")]
fn bad_input_is_refused_before_a_window_opens() {
    let folder = Folder::with(&[("bad.obj", "v 0 0 0\nv 1 0 0\nv 0 one 0\nf 1 2 3\n")]);
    folder.expect_refusal("bad.obj", &["bad.obj", "line 3"]);
    folder.expect_refusal("--lesson 12", &["from 1 to 11"]);
    folder.expect_refusal("--up z info spike", &["after the command"]);
}

#[test]
#[cfg(not(feature = "viewer"))]
fn build_with_no_viewer_says_what_it_lacks() {
    let folder = Folder::with(&[]);
    for line in ["", "spike", "spike --eye 1,2,3", "--lesson 1", "--up z info spike"] {
        folder.expect_refusal(line, &["no window", "default features"]);
    }
    folder.expect_refusal("screenshot spike -o a.png --size 9x9", &["no `screenshot`", "default features"]);
}
