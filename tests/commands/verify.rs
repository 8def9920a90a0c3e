use serde_json::{Value, json};

use crate::program::{FAR_FLOOR, Folder, assert_near};
use crate::replay::recording;

#[test]
fn our_own_replay_is_a_sound_path() {
    let inputs = json!([{"ticks": 5}, {"ticks": 240, "velocity": [0, 0, -3]}]);
    let folder = recording(json!({"level": "courtyard", "mode": "walk", "start": [-14.5, 0, 9], "inputs": inputs}));
    folder.write("path.csv", folder.run("replay runs/run.json --csv", "").stdout);
    let samples = folder.json("verify courtyard path.csv --json", "");
    assert_eq!(samples.len(), 245);
    assert_near(&samples[244]["position"], [-14.5, 5.4, -3.0]);
}

#[test]
fn path_through_a_wall_is_listed_with_its_time_place_and_triangle() {
    let folder = Folder::with(&[("path.csv", "time;x;y;z\n0;1;2;1\n0,5;1;2;0,4\n1;1;2;-1\n")]);
    let output = folder.run("verify thin-wall path.csv --mode fly", "");
    let listing = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{listing}");
    assert!(
        listing
            .contains("inside a wall, 100.0 mm deep, met once\n         sample 1, at 0.500 s and 1,2,0.4; in triangle"),
        "{listing}"
    );
    assert!(
        listing.contains("through a wall, met once\n         sample 2, at 1.000 s and 1,2,-1; crosses triangle"),
        "{listing}"
    );
    assert!(listing.contains("Used: time, x, y, z.\nMissing: vx"), "{listing}");
}

#[test]
fn axes_scale_and_anchor_place_a_path_far_from_the_origin() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("path.csv", "x,y,z\n-100000500,500,591\n")]);
    let flags = "--up y --scale 1 --axes=-x,z,y --path-scale 0.01 --anchor center";
    let sample: &Value = &folder.json(&format!("verify floor.obj path.csv --json {flags}"), "")[0];
    assert_near(&sample["position"], [1_000_005.0, 5.01, 5.0]);
    approx::assert_abs_diff_eq!(sample["gap"].as_f64().unwrap(), 0.01, epsilon = 1e-4);
}

#[test]
fn bad_table_is_refused_by_its_line() {
    for (table, words) in [
        ("x,y\n1,2\n", ["line 1", "z"]),
        ("x,y,z\n1,2,3\n1,two,3\n", ["line 3", "two"]),
        ("time,x,y,z\n1,0,0,0\n0,0,0,0\n", ["line 3", "time"]),
    ] {
        Folder::with(&[("path.csv", table)]).expect_refusal("verify thin-wall path.csv", &words);
    }
}

#[test]
fn our_own_flight_is_judged_as_a_flight_of_its_own_sphere() {
    let inputs = json!([{"ticks": 60, "velocity": [0, -3, -3]}, {"ticks": 60, "velocity": [0, 1, 0]}, {"ticks": 60}]);
    let folder =
        recording(json!({"level": "courtyard", "body": {"radius": 0.3}, "start": [0, 2, 15], "inputs": inputs}));
    folder.write("path.csv", folder.run("replay runs/run.json --csv", "").stdout);
    assert_eq!(folder.json("verify courtyard path.csv --json --strict", "").len(), 180);
}

#[test]
fn setup_holds_the_options_of_a_log_and_the_marks_that_are_allowed() {
    let rows: String = (0..60).map(|sample| format!("{},120,300,true\n", 5 * sample)).collect();
    let setup = |allow: &str| {
        let verify = json!({"anchor": "center", "path_scale": 0.01, "axes": "-x,y,z", "allow": [allow]});
        json!({"format": "bspwalk-setup", "version": 2, "level": "thin-wall", "verify": verify}).to_string()
    };
    let (log, a, b, c) = (format!("x,y,z,is_on_floor\n{rows}"), setup("shaking"), setup("hovering"), setup("floating"));
    let folder = Folder::with(&[("path.csv", &log), ("a.setup.json", &a), ("b.setup.json", &b), ("c.setup.json", &c)]);
    folder.expect_failure(1, "verify a.setup.json path.csv", "", &["1 fault: hovering"]);
    folder.expect_failure(0, "verify a.setup.json path.csv --allow hovering", "", &[]);
    let last = &folder.json("verify b.setup.json path.csv --json", "")[59];
    assert_eq!([&last["marks"], &last["faults"]], [&json!(["hovering"]), &json!([])]);
    assert_near(&last["position"], [-2.95, 0.3, 3.0]);
    folder.expect_refusal("verify c.setup.json path.csv", &["verify.allow", "floating", "hovering"]);
}
