use serde_json::{Value, json};

use crate::program::{FAR_FLOOR, Folder, assert_near};

/// A flight at the wall of the `thin-wall` scene, with `changes` put in.
pub fn recording(changes: Value) -> Folder {
    let mut recording = json!({
        "version": 1, "level": "thin-wall", "start": [0, 2, 2], "inputs": [{"ticks": 60, "velocity": [1, 0, -3]}],
    });
    recording.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Folder::with(&[("runs/run.json", &recording.to_string()), ("runs/floor.obj", FAR_FLOOR)])
}

pub fn ticks(changes: Value) -> Vec<Value> {
    recording(changes).json("replay runs/run.json --json", "")
}

#[test]
fn replay_prints_each_tick_and_slides_along_the_wall() {
    let ticks = ticks(json!({}));
    assert_eq!((ticks.len(), &ticks[0]["tick"], &ticks[0]["grounded"]), (60, &json!(1), &json!(false)));
    assert_near(&ticks[59]["position"], [1.0, 2.0, 0.5]);
}

#[test]
fn level_is_found_beside_the_recording_and_default_sizes_follow_the_scale() {
    let down = json!([{"ticks": 30, "velocity": [0, -9, 0]}]);
    let ticks = ticks(json!({"level": "floor.obj", "scale": 0.25, "start": [1000005, 8, 5], "inputs": down}));
    assert_near(&ticks[29]["position"], [1_000_005.0, 7.0, 5.0]);
}

#[test]
fn set_and_teleport_take_effect_once() {
    let ticks = ticks(json!({"inputs": [
        {"ticks": 60, "velocity": [0, 0, -3], "set": {"mode": "noclip"}, "teleport": [3, 2, 1]},
        {"ticks": 60, "velocity": [0, 0, 3], "set": {"mode": "fly", "body": {"radius": 0.25}}},
    ]}));
    assert_near(&ticks[59]["position"], [3.0, 2.0, -2.0]);
    assert_near(&ticks[119]["position"], [3.0, 2.0, -0.25]);
}

#[test]
fn recording_keeps_what_is_not_solid() {
    let inputs = json!([{"ticks": 60, "velocity": [0, 0, -3]}]);
    let ticks =
        ticks(json!({"level": "courtyard", "exclude": ["paper-thin wall"], "start": [-9, 1, -1], "inputs": inputs}));
    assert_near(&ticks[59]["position"], [-9.0, 1.0, -4.0]);
}

#[test]
fn courtyard_can_be_toured_on_foot_and_its_trials_lie_on_both_sides_of_the_limits() {
    let end = |start: [f64; 3], velocity: [f64; 3], count: u32, crouch: bool| {
        let inputs = json!([{"ticks": 5}, {"ticks": count, "velocity": velocity, "crouch": crouch}]);
        ticks(json!({"level": "courtyard", "mode": "walk", "start": start, "inputs": inputs})).pop().unwrap()["position"].clone()
    };
    let north = [0.0, 0.0, -3.0];
    assert_near(&end([-14.5, 0.0, 9.0], north, 240, false), [-14.5, 5.4, -3.0]);
    assert_near(&end([-14.5, 5.4, -2.8], [-3.0, 0.0, 0.0], 60, false), [-17.5, 5.4, -2.8]);
    assert_near(&end([-18.0, 5.4, -8.0], [3.0, 0.0, 0.0], 720, false), [18.0, 5.4, -8.0]);
    assert_near(&end([18.0, 5.4, -2.8], [-3.0, 0.0, 0.0], 70, false), [14.5, 5.4, -2.8]);
    for (z, passes) in [(20.0, true), (16.0, false), (12.0, true), (8.0, false), (-8.0, true), (-12.0, false)] {
        let height = end([17.5, 0.0, z], [2.0, 0.0, 0.0], 150, false)[1].as_f64().unwrap();
        assert_eq!(height > 0.27, passes, "the east hall at {z}");
    }
    for (z, crouch, passes) in [(20.0, false, true), (16.0, false, false), (12.0, false, false), (12.0, true, true)] {
        let x = end([-17.5, 0.0, z], [-2.0, 0.0, 0.0], 120, crouch)[0].as_f64().unwrap();
        assert_eq!(x < -21.0, passes, "the west hall at {z}");
    }
}

#[test]
fn check_fails_on_a_classic_run_into_the_corner_and_passes_on_the_robust_one() {
    let run = |solver| {
        recording(
            json!({"level": "courtyard", "solver": solver, "start": [-8.5, 1.2, 9], "inputs": [{"ticks": 120, "velocity": [0, 0, -4]}]}),
        )
    };
    run("classic").expect_failure(1, "replay runs/run.json --check", "", &["run.json", "inside a wall"]);
    run("classic").expect_failure(0, "replay runs/run.json --check --allow inside", "", &[]);
    let [classic, robust] = [
        run("classic").run("replay runs/run.json", ""),
        run("robust").run("replay runs/run.json --check --brute-force", ""),
    ];
    for (output, expected) in [(classic, "fault  inside a wall, "), (robust, "0 faults and 0 notes")] {
        let summary = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{output:?}");
        assert!(summary.contains(expected), "{summary}");
    }
}

#[test]
fn body_that_is_thrown_in_the_very_first_tick_is_marked() {
    let first = &ticks(json!({"solver": "classic", "start": [1, 2, -0.51], "inputs": [{"velocity": [0, 0, 3]}]}))[0];
    assert_eq!(first["marks"], json!(["through a wall", "thrown further than asked"]));
}

#[test]
fn changed_level_is_a_warning_and_another_can_be_named() {
    let folder = recording(json!({"level": "gone.obj", "level_hash": "crc32:00000000"}));
    folder.expect_refusal("replay runs/run.json", &["gone.obj", "--level"]);
    let output = folder.run("replay runs/run.json --level thin-wall --csv", "");
    let rows = String::from_utf8(output.stdout).unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("thin-wall has changed"));
    assert!(rows.starts_with("tick,seconds,x,y,z,"), "{rows}");
    assert_eq!(rows.lines().count(), 61);
    assert!(rows.contains(",2,0.5,fly,robust,"), "{rows}");
}

#[test]
fn replay_that_ends_elsewhere_than_its_recording_warns() {
    for (end, warning) in [([1.0, 2.0, 0.5], ""), ([1.0, 2.0, 0.25], "ends 0.250 m from where the recording did")] {
        let output = recording(json!({"end": end})).run("replay runs/run.json", "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{output:?}");
        assert_eq!(message.is_empty(), warning.is_empty(), "{message}");
        assert!(message.contains(warning), "{message}");
    }
}

#[test]
fn fall_out_of_the_level_fails_the_check() {
    let folder = recording(json!({"mode": "walk", "start": [500, 0, 0], "inputs": [{"ticks": 120}]}));
    let ticks = folder.json("replay runs/run.json --json", "");
    assert_eq!(ticks[119]["marks"], json!(["fell out of the level"]));
    folder.expect_failure(1, "replay runs/run.json --check", "", &["fell out of the level"]);
}

#[test]
fn body_and_solver_can_be_replaced() {
    let smaller = recording(json!({})).json("replay runs/run.json --json --radius 0.25", "");
    assert_near(&smaller[59]["position"], [1.0, 2.0, 0.25]);
    let away = json!({"start": [1, 2, -0.51], "inputs": [{"velocity": [0, 0, 3]}]});
    recording(away).expect_failure(1, "replay runs/run.json --check --solver classic", "", &["through a wall"]);
}

#[test]
fn end_can_be_asserted() {
    let folder = recording(json!({"end": [1.0, 2.0, 0.25]}));
    let exit_code = |flags| folder.run(&format!("replay runs/run.json --expect-end {flags}"), "").status.code();
    assert_eq!(exit_code("1,2,0.5"), Some(0));
    assert_eq!(exit_code("recorded"), Some(1));
    assert_eq!(exit_code("recorded --within 0.3m"), Some(0));
    recording(json!({})).expect_refusal("replay runs/run.json --expect-end recorded", &["end"]);
}

#[test]
fn walker_falls_with_the_recordings_gravity() {
    for (body, gravity) in [(json!({}), 9.81), (json!({"gravity": 3}), 3.0)] {
        let ticks = ticks(json!({"mode": "walk", "body": body, "start": [0, 9, 2], "inputs": [{"ticks": 60}]}));
        assert_near(&ticks[59]["position"], [0.0, 9.0 - gravity / 2.0, 2.0]);
    }
}

#[test]
fn bad_recording_is_refused_by_name() {
    for (changes, word) in [
        (json!({"version": 7, "new": 1}), "version 7"),
        (json!({"tickrate": 30}), "tickrate"),
        (json!({"tick_rate": 0}), "tick_rate"),
        (json!({"solver": "best"}), "best"),
        (json!({"solver": "classic", "mode": "walk"}), "only flies"),
        (json!({"mode": "walk", "body": {"height": 0.5}}), "height"),
        (json!({"body": {"radius": -1}}), "radius"),
        (json!({"start": [1e300, 0, 0]}), "start"),
        (json!({"inputs": [{"ticks": 4_000_000_000u32}]}), "limit"),
        (json!({"level": "gone.obj"}), "gone.obj"),
    ] {
        recording(changes).expect_refusal("replay runs/run.json", &[word]);
    }
}
