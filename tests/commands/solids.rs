//! What is solid, as the flags, the setups and the recordings say it.

use serde_json::json;

use crate::program::Folder;

/// A floor with a suffix that could be a column's, and a lawn 1 m over it with none.
const YARD: &str = "# units: m\no Floor_col\nv -4 0 -4\nv -4 0 4\nv 4 0 4\nv 4 0 -4\nf 1 2 3 4\n\
                    o Lawn\nv -4 1 -4\nv -4 1 4\nv 4 1 4\nv 4 1 -4\nf 5 6 7 8\n";

#[test]
fn check_and_its_recordings_follow_the_collision_rules() {
    let setup = r#"{"format": "bspwalk-setup", "version": 1, "level": "yard.obj", "collision": "godot", "solid": {"la*": true}}"#;
    let folder = Folder::with(&[("yard.obj", YARD), ("yard.setup.json", setup)]);
    for (arguments, height) in [
        ("yard.obj", 1.0),
        ("yard.obj --preset godot", 0.0),
        ("yard.obj --preset godot --collision all", 1.0),
        ("yard.obj --collision godot --preset quake3", 0.0),
        ("yard.setup.json", 1.0),
        ("yard.setup.json --exclude lawn --crouch-height none --air-acceleration 2", 0.0),
    ] {
        let report =
            &folder.json(&format!("check {arguments} --up y --start 0,1.5,0 --allow fall --json -o out"), "")[0];
        assert_eq!(report["start"][1].as_f64().map(f64::round), Some(height), "{arguments}");
        folder.json("replay out/fall-1.run.json --json --expect-end recorded --within 0", "");
    }
    let info = &folder.json("info yard.setup.json --json", "")[0];
    assert_eq!([&info["collision"], &info["conventions"]], [&json!("godot"), &json!(["godot-suffixes"])]);
}

#[test]
fn recording_of_version_1_that_lists_what_is_not_solid_and_no_rules_collides_with_all_else() {
    let recording = |more| {
        format!(
            r#"{{"version": 1, "level": "yard.obj", {more} "mode": "walk", "start": [0, 1.5, 0], "inputs": [{{"ticks": 60}}]}}"#
        )
    };
    let [listed, bare] = [r#""exclude": [],"#, ""].map(recording);
    let folder =
        Folder::with(&[("yard.obj", &YARD.replace("_col", "-col")), ("listed.json", &listed), ("bare.json", &bare)]);
    folder.json("replay listed.json --json --expect-end 0,1,0", "");
    folder.write("later.json", listed.replace(r#""version": 1"#, r#""version": 2"#));
    folder.json("replay later.json --json --expect-end 0,0,0", "");
    folder.json("replay bare.json --json --expect-end 0,0,0", "");
}

#[test]
fn absurd_unit_stops_a_long_check_until_a_unit_is_given() {
    let room = "# units: m\nv 0 0 0\nv 0 0 4000\nv 5000 0 4000\nv 5000 0 0\nv 0 2600 0\nv 0 2600 4000\nv 5000 2600 4000\nv 5000 2600 0\n\
                f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";
    let folder = Folder::with(&[("room.obj", room)]);
    folder.expect_failure(
        2,
        "check room.obj --up y",
        "",
        &["5,000 m wide", "millimetres", "--scale 0.001", "would take minutes"],
    );
    assert_eq!(folder.json("check room.obj --up y --scale 0.001 --json", "")[0]["findings"], json!([]));
}
