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
fn bad_recording_is_refused_by_name() {
    for (changes, word) in [
        (json!({"version": 7, "new": 1}), "version 7"),
        (json!({"tickrate": 30}), "tickrate"),
        (json!({"tick_rate": 0}), "tick_rate"),
        (json!({"solver": "best"}), "best"),
        (json!({"body": {"radius": -1}}), "radius"),
        (json!({"start": [1e300, 0, 0]}), "start"),
        (json!({"inputs": [{"ticks": 4_000_000_000u32}]}), "limit"),
        (json!({"level": "gone.obj"}), "gone.obj"),
    ] {
        recording(changes).expect_refusal("replay runs/run.json", &[word]);
    }
}
