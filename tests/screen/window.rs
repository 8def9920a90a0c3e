use crate::driver::Window;

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn camera_slides_along_a_wall_and_stays_on_its_side() {
    for backend in ["vulkan", "gl"] {
        // The wall is the plane z = 0, and the camera starts at z = 7.5 facing it.
        let mut window = Window::open("thin-wall", &[], backend);
        window.capture_mouse();
        window.xdotool("keydown w");
        let touch = window.wait_until("body at", |at| at[2] < 0.501);
        window.xdotool("keydown d");
        window.wait_until("body at", |at| at[0] > touch[0] + 3.0);
        let path = window.all("body at");
        for at in &path {
            assert!(at[2] > 0.499, "the body went into the wall at {at:?}");
        }
        let end = path.last().unwrap();
        assert!(end[2] < 0.501, "the body left the wall, and is at {end:?}");
    }
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn one_key_walks_and_the_walker_climbs_the_stairs() {
    let mut window = Window::open("stairs", &[], "vulkan");
    window.xdotool("key m");
    window.wait_until("body at", |at| at[1].abs() < 0.001);
    window.xdotool("keydown w");
    let top = window.wait_until("body at", |at| at[0] > 3.0);
    assert!((top[1] - 1.8).abs() < 0.001, "{top:?}");
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn saved_recording_replays_the_path_that_the_window_took() {
    let mut window = Window::open("stairs", &[], "vulkan");
    window.xdotool("keydown c");
    window.wait_until("body at", |at| at[1] < 0.501);
    window.xdotool("keyup c key m");
    window.wait_until("body at", |at| at[1] < 0.001);
    window.xdotool("keydown space");
    window.wait_until("body at", |at| at[1] > 0.9);
    window.xdotool("keyup space keydown w");
    window.wait_until("body at", |at| at[0] > 3.0);
    window.xdotool("keyup w key p");
    window.click_on("Save button at");
    window.wait_for("/stairs.run.json");

    let replay = std::process::Command::new(env!("CARGO_BIN_EXE_bspwalk"))
        .args(["replay", "--json"])
        .arg(window.path("stairs.run.json"))
        .output();
    let position = |line| {
        serde_json::from_value(serde_json::from_str::<serde_json::Value>(line).unwrap()["position"].take()).unwrap()
    };
    let lines = String::from_utf8(replay.unwrap().stdout).unwrap();
    let mut replayed: Vec<Vec<f64>> = lines.lines().map(position).collect();
    let mut walked = window.all("body at");
    // The log leaves out the ticks in which the body stood still, so drop repeated positions. The replay may
    // still have one more position at its start, from before the body first moved.
    replayed.dedup();
    walked.dedup();
    assert!(walked.len() > 60, "only {} positions were logged", walked.len());
    assert!(replayed.ends_with(&walked), "replayed {replayed:?}, but walked {walked:?}");
    assert!(replayed.len() <= walked.len() + 1, "replayed {} positions, walked {}", replayed.len(), walked.len());
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn changing_a_weight_changes_the_tree() {
    let mut window = Window::open("", &[], "vulkan");
    let before = window.last("tree of");
    window.click_across("cut weight slider at", 0.5);
    window.click_on("Rebuild button at");
    let after = window.wait_for("tree of");
    assert!(after[1] > 10.0, "the cut weight is only {}", after[1]);
    assert_ne!(after[0], before[0], "the node count did not change");
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn losing_focus_frees_the_mouse_and_releases_the_keys() {
    let mut window = Window::open("tiled-floor", &[], "vulkan");
    window.capture_mouse();
    window.xdotool("keydown s");
    window.wait_for("body at");
    window.xdotool(&format!("windowunmap --sync {}", window.id));
    window.wait_for("mouse captured: false");
    // X repeats the key that was pressed last, and a repeat of S would rightly count as a new press.
    window.xdotool("key z");
    window.xdotool(&format!("windowmap --sync {0} windowfocus --sync {0} keydown d", window.id));
    // If S were still held, the body would go backwards as far as it goes sideways.
    let start = window.wait_until("body at", |at| at[0] > 2.0);
    let end = window.wait_until("body at", |at| at[0] > 4.0);
    assert_eq!(start[2], end[2]);
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn window_survives_any_size_and_remembers_its_settings() {
    let mut window = Window::open("spike", &[("settings.json", r#"{"field_of_view": 100}"#)], "vulkan");
    for size in [[1.0, 1.0], [1900.0, 90.0], [300.0, 1000.0]] {
        window.xdotool(&format!("windowsize {} {} {}", window.id, size[0], size[1]));
        window.wait_until("frame of", |drawn| drawn == size);
    }
    window.xdotool("key F11");
    window.wait_for("settings saved");
    let saved: serde_json::Value =
        serde_json::from_slice(&std::fs::read(window.path("settings.json")).unwrap()).unwrap();
    assert_eq!(saved["full_screen"], true, "{saved}");
    assert_eq!(saved["field_of_view"], 100.0, "{saved}");
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn keys_check_the_level_and_put_the_player_at_its_open_edge() {
    let mut window = Window::open("tiled-floor", &[], "vulkan");
    window.xdotool("key k");
    let found = window.wait_for("check ended with");
    assert_eq!(found, [1.0], "the floor's edges are one finding");
    window.xdotool("key n");
    window.wait_for("route ready");
    window.xdotool("key t keydown w");
    window.wait_until("body at", |at| at[1] < -1.0);
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn level_that_was_set_up_comes_back_as_it_was() {
    let pond = [("pond.obj", include_str!("../fixtures/pond.obj"))];
    let flags = "--up z --scale 0.01 --exclude water --preset unreal --eye 100050,350,170 --look-at 100050,0,170";
    let mut window = Window::open(&format!("pond.obj {flags}"), &pond, "vulkan");
    let save_setup = |window: &mut Window| {
        window.click_on("File section at");
        window.click_on("Save setup as button at");
        window.wait_for("/pond.setup.json");
        let saved = std::fs::read(window.path("pond.setup.json")).unwrap();
        std::fs::remove_file(window.path("pond.setup.json")).unwrap();
        serde_json::from_slice::<serde_json::Value>(&saved).unwrap()
    };
    for control in ["Place section at", "Start here button at", "Keep view button at"] {
        window.click_on(control);
    }
    let before = save_setup(&mut window);
    assert_eq!(before["start"]["eye"][1], 350.0, "{before}");
    assert_eq!(before["views"][0]["name"], "View", "{before}");
    assert_eq!(before["solid"]["water"], false, "{before}");
    assert_eq!(before["body"]["step_height"], 0.45, "{before}");

    window.reopen("pond.obj");
    assert_eq!(save_setup(&mut window), before);
    window.xdotool("keydown w");
    let at = window.wait_until("body at", |at| at[1] < 340.0);
    assert!((at[0] - 100_050.0).abs() < 1.0, "the body did not set out from the start, but is at {at:?}");
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn right_button_turns_the_view_while_it_is_held() {
    // The camera starts out looking along -z.
    let mut window = Window::open("tiled-floor", &[], "vulkan");
    window.xdotool("mousedown 3 mousemove_relative 10 0");
    window.wait_for("mouse captured: true");
    window.xdotool("mousemove_relative 200 0 mousemove_relative 200 0 mouseup 3");
    window.wait_for("mouse captured: false");
    window.xdotool("keydown w");
    let start = window.wait_for("body at");
    let end = window.wait_until("body at", |at| (at[0] - start[0]).hypot(at[2] - start[2]) > 1.0);
    assert!(end[0] - start[0] > 0.3, "the body went from {start:?} to {end:?}");
}

#[test]
#[ignore = "needs a screen: run it under scripts/headless"]
fn command_of_a_report_opens_its_finding() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_bspwalk"));
    let folder = tempfile::tempdir().unwrap();
    let comment = folder.path().join("a.md");
    program.args("check stairs --preset unreal --start 5,1.8,1 --report".split(' ')).arg(&comment).output().unwrap();
    let comment = std::fs::read_to_string(comment).unwrap();
    let arguments = comment.split('`').find_map(|code| code.strip_prefix("bspwalk ")).unwrap();
    let mut window = Window::open(arguments, &[], "vulkan");
    if window.all("showing Finding(0)").is_empty() {
        window.wait_for("showing Finding(0)");
    }
}
