use serde_json::Value;

use crate::program::{FAR_FLOOR, Folder, assert_near};

const CHECK: &str = "check floor.obj --up y --scale 1 --start 1000002,5,2";

#[test]
fn open_edge_fails_the_check_unless_it_is_allowed_and_its_recording_leaves_the_level() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR)]);
    folder.expect_failure(1, CHECK, "", &["floor.obj fails the check: 1 fall"]);

    let report = &folder.json(&format!("{CHECK} --allow fall --goal 1000008,5,8 --json -o out"), "")[0];
    assert_near(&report["start"], [1_000_002.0, 5.0, 2.0]);
    assert_eq!(report["goals"][0]["needs"], "walk");
    let end_of = |claim: &Value| {
        let ticks = folder.json(&format!("replay --json {}", claim["recording"].as_str().unwrap()), "");
        serde_json::from_value::<[f64; 3]>(ticks.last().unwrap()["position"].clone()).unwrap()
    };
    let [_, height, _] = end_of(&report["findings"][0]);
    assert!(height < 4.0, "the fall ends at a height of {height}");
    let back = folder.json(&format!("replay --json {}", report["goals"][0]["return_recording"].as_str().unwrap()), "");
    assert_near(&back.last().unwrap()["position"], [1_000_002.0, 5.0, 2.0]);
    let [x, _, z] = end_of(&report["goals"][0]);
    assert!((x - 1_000_008.0).hypot(z - 8.0) < 0.7, "the way to the goal ends at {x}, {z}");
}

#[test]
fn missed_goal_and_unfinished_search_fail_the_check() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR)]);
    folder.expect_failure(1, &format!("{CHECK} --allow fall --goal 1000002,9,2"), "", &["1 goal not reached"]);
    folder.expect_failure(
        1,
        &format!("{CHECK} --allow fall --max-area 20"),
        "",
        &["its unit is wrong", "not complete"],
    );
}

#[test]
fn senseless_check_is_refused() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR)]);
    folder.expect_refusal("check floor.obj --start 0,0,0", &["no floor under the start"]);
    folder.expect_refusal(&format!("{CHECK} --gravity 0"), &["gravity"]);
    folder.expect_refusal(&format!("{CHECK} --allow leak"), &["fall", "trap"]);
}

#[test]
fn recording_that_may_not_be_replaced_is_left_alone_and_the_report_is_still_printed() {
    let later = r#"{"version": 3, "level": "keep"}"#;
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("out/fall-1.run.json", later), ("out/goal-1.run.json", "")]);
    folder.make_read_only("out/goal-1.run.json");
    let line = format!("{CHECK} --allow fall --goal 1000008,5,8 --goal 1000006,5,6 --json -o out");
    folder.expect_failure(1, &line, "", &["of version 3", "read-only", "2 recordings could not be written"]);
    assert_eq!([folder.read("out/fall-1.run.json"), folder.read("out/goal-1.run.json")], [later.as_bytes(), b""]);
    let report: Value = serde_json::from_slice(&folder.run(&line, "").stdout).unwrap();
    assert_eq!(report["findings"][0]["kind"], "fall");
    assert!(report["goals"][1]["recording"].is_string(), "{report}");
}

#[test]
fn accepted_finding_that_is_not_found_is_named() {
    let setup = r#"{"format": "bspwalk-setup", "version": 1, "level": "maps\\floor.obj",
        "accepted": [{"kind": "trap", "position": [1, 2, 3], "extent": [[0, 0, 0], [2, 3, 4]]}]}"#;
    let folder = Folder::with(&[("maps/floor.obj", FAR_FLOOR), ("a.setup.json", setup)]);
    let line = CHECK.replace("floor.obj", "a.setup.json") + " --allow fall";
    folder.expect_failure(0, &line, "", &["the accepted trap at 1,2,3 was not found", "accepted[0]"]);
}

#[test]
fn accept_all_makes_a_setup_pass_and_keeps_the_rest_of_it() {
    let setup = r#"{"format": "bspwalk-setup", "version": 1, "level": "maps/floor.obj", "up": "y", "scale": 1, "goals": [[1000008, 5, 8]]}"#;
    let folder = Folder::with(&[("maps/floor.obj", FAR_FLOOR), ("a.setup.json", setup)]);
    folder.expect_refusal("check maps/floor.obj --accept-all", &["setup"]);
    folder.expect_failure(1, "check a.setup.json", "", &["1 fall"]);
    folder.expect_failure(0, "check a.setup.json --accept-all --note scenery", "", &["accepts 1 finding"]);
    folder.expect_failure(0, "check a.setup.json --accept-all --note other", "", &["accepts 1 finding"]);
    let report = &folder.json("check a.setup.json --json", "")[0];
    assert_eq!([&report["findings"][0]["accepted"], &report["goals"][0]["reached"]], [true, true]);
    assert_eq!(report["findings"][0]["note"], "scenery");
    assert_eq!(report["start_basis"], "guessed");
    folder.expect_failure(1, "check a.setup.json --forbid 1000004,5,4", "", &["1 forbidden place"]);
    folder.expect_refusal("check a.setup.json --goal Chest", &["goal", "\"Chest\""]);
}

#[test]
fn recordings_of_an_earlier_run_are_deleted_and_other_files_stay() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("out/trap-1.run.json", "notes"), ("out/notes.txt", "")]);
    folder.json(&format!("{CHECK} --allow fall --goal 1000008,5,8 --json -o out"), "");
    folder.write("out/mine.run.json", folder.read("out/goal-1.run.json"));
    folder.write("other.obj", FAR_FLOOR);
    folder.json(&format!("{CHECK} --allow fall --json -o out").replace("floor.obj", "other.obj"), "");
    assert_eq!(folder.read("out/goal-1.run.json"), folder.read("out/mine.run.json"), "it is another level's");
    folder.json(&format!("{CHECK} --allow fall --json -o out"), "");
    assert_eq!(folder.list("out"), ["fall-1.run.json", "mine.run.json", "notes.txt", "trap-1.run.json"]);
}

#[test]
fn baseline_says_what_an_edit_has_changed_in_the_json_and_in_both_reports() {
    let annex = "v 1000010 5 0\nv 1000010 5 10\nv 1000018 5 10\nv 1000018 5 0\no annex\nf 5 6 7 8\n";
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("README.md", "# Mine")]);
    let line = format!("{CHECK} --allow fall --json");
    folder.write("before.json", folder.run(&format!("{line} --goal 1000015,5,5"), "").stdout);
    folder.write("floor.obj", [FAR_FLOOR, annex].concat());

    let line = format!("{line} --goal 1000015,5,5 --baseline before.json");
    let report = &folder.json(&format!("{line} --report out/a.md --report out/a.html -o out"), "")[0];
    let gained = &report["changes"]["gained"][0];
    assert_eq!([&gained["object"], &gained["recording"]], ["annex", "out/gained-1.run.json"]);
    assert!((65.0..90.0).contains(&gained["area"].as_f64().unwrap()), "{gained}");
    assert_eq!([&report["findings"][0]["new"], &report["goals"][0]["was_reached"]], [true, false]);
    let [comment, page] = ["out/a.md", "out/a.html"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert!(comment.contains("on `annex`"), "{comment}");
    assert!(comment.contains("`bspwalk floor.obj --up y --scale 1 --start 1000002,5,2 --finding "), "{comment}");
    assert!(page.contains("Gained: "));

    // A report replaces a report, and nothing else.
    folder.json(&format!("{line} --report out/a.md --report out/a.html"), "");
    folder.expect_refusal(&format!("{line} --report README.md"), &["README.md", "no report"]);
    folder.expect_refusal(&format!("{line} --report floor.obj"), &[".html or .md"]);
    folder.expect_refusal(&format!("{line} --report a.md --site javascript:alert(1)"), &["https://"]);
    folder.expect_refusal(&format!("{CHECK} --baseline gone.json"), &["gone.json"]);
    assert_eq!(folder.read("README.md"), b"# Mine");
}

#[test]
fn baseline_of_version_1_is_read() {
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("a.json", include_str!("../fixtures/baseline-v1.json"))]);
    let report = &folder.json(&format!("{CHECK} --allow fall --json --baseline a.json"), "")[0];
    assert_eq!(report["changes"]["summary"], "the same findings; the same ground");
}

#[test]
fn accepting_with_another_walker_keeps_what_the_setup_has_accepted() {
    let setup = r#"{"format": "bspwalk-setup", "version": 2, "level": "floor.obj", "up": "y", "scale": 1}"#;
    let folder = Folder::with(&[("floor.obj", FAR_FLOOR), ("a.setup.json", setup)]);
    let accept = |flags: &str| {
        assert!(folder.run(&format!("check a.setup.json --accept-all {flags}"), "").status.success());
        serde_json::from_slice::<serde_json::Value>(&folder.read("a.setup.json")).unwrap()["accepted"][0].clone()
    };
    let [own, after_another] = ["--json", "--radius 0.6 --note edge"].map(accept);
    assert_eq!(after_another["ground"], own["ground"]);
    assert_eq!(after_another["note"], "edge");
}
