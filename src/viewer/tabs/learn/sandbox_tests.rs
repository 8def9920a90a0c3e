//! The sandbox, driven by the pointer as a student drives it.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::Queryable;
use glam::{Vec3, vec2};

use super::tests::{change, state};
use crate::mesh::FloorPlan;
use crate::viewer::command::{Command, open_lesson, open_sandbox};
use crate::viewer::lessons::{LESSONS, Tool};
use crate::viewer::sandbox::{SandboxCommand, UndoScope};
use crate::viewer::saves::SavePath;
use crate::viewer::tab_command::{InspectCommand, LearnCommand};
use crate::viewer::testing::*;

fn sandbox_of(walls: &[[f32; 4]]) -> Overlay {
    let mut overlay = overlay("spike");
    click(&mut overlay, "Learn");
    click(&mut overlay, "Sandbox");
    settle(&mut overlay);
    apply(&mut overlay, Command::sandbox(SandboxCommand::Edit { plan: FloorPlan::of(walls), continues: false }));
    overlay
}

#[track_caller]
fn assert_walls(overlay: &Overlay, walls: &[[f32; 4]]) {
    assert_eq!(overlay.state().level().floor_plan(), Some(&FloorPlan::of(walls)));
}

fn on_screen(overlay: &Overlay, x: f32, z: f32) -> Pos2 {
    let plan = overlay.get_by_label("floor plan").rect();
    plan.center() + egui::vec2(x, z) * plan.size().min_elem() / 17.0
}

fn drag(overlay: &mut Overlay, [x, z, to_x, to_z]: [f32; 4]) {
    let (from, to) = (on_screen(overlay, x, z), on_screen(overlay, to_x, to_z));
    overlay.hover_at(from);
    overlay.drag_at(from);
    for fraction in [0.3, 0.6, 1.0] {
        overlay.hover_at(from.lerp(to, fraction));
        overlay.step();
    }
    overlay.drop_at(to);
    settle(overlay);
}

fn press(overlay: &mut Overlay, button: PointerButton, pos: Pos2) {
    overlay.hover_at(pos);
    for pressed in [true, false] {
        overlay.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }
    settle(overlay);
}

fn click_at(overlay: &mut Overlay, button: PointerButton, x: f32, z: f32) {
    press(overlay, button, on_screen(overlay, x, z));
}

#[test]
fn walls_are_drawn_dragged_and_deleted_and_each_gesture_is_one_undo() {
    let mut overlay = sandbox_of(&[]);
    assert_tooltips(&mut overlay);
    drag(&mut overlay, [-3.1, 0.1, 2.9, 0.0]);
    drag(&mut overlay, [3.0, -4.0, 3.0, 0.0]);
    assert_walls(&overlay, &[[-3.0, 0.0, 3.0, 0.0], [3.0, -4.0, 3.0, 0.0]]);
    assert_shows(&overlay, "The tree of 2 walls has 2 nodes, depth 2 and 0 cuts.");
    drag(&mut overlay, [3.0, 0.0, 4.0, 2.0]);
    assert_walls(&overlay, &[[-3.0, 0.0, 4.0, 2.0], [3.0, -4.0, 4.0, 2.0]]);
    drag(&mut overlay, [3.5, -1.0, 8.4, -1.0]);
    assert_walls(&overlay, &[[-3.0, 0.0, 4.0, 2.0], [7.0, -4.0, 8.0, 2.0]]);
    click_at(&mut overlay, PointerButton::Secondary, 0.5, 1.0);
    assert_walls(&overlay, &[[7.0, -4.0, 8.0, 2.0]]);

    for _ in 0..4 {
        click(&mut overlay, "Undo");
    }
    assert_walls(&overlay, &[[-3.0, 0.0, 3.0, 0.0]]);
    click(&mut overlay, "Redo");
    assert_walls(&overlay, &[[-3.0, 0.0, 3.0, 0.0], [3.0, -4.0, 3.0, 0.0]]);
}

#[test]
fn clicks_from_corner_to_corner_close_a_room() {
    let mut overlay = sandbox_of(&[]);
    for (x, z) in [(0.0, 0.0), (4.0, 0.0), (0.0, 4.0), (0.0, 0.0), (-5.0, -5.0)] {
        click_at(&mut overlay, PointerButton::Primary, x, z);
    }
    assert_walls(&overlay, &[[0.0, 0.0, 4.0, 0.0], [4.0, 0.0, 0.0, 4.0], [0.0, 4.0, 0.0, 0.0]]);
    assert_eq!(state(&overlay).shown.cells.is_inside(true), Some(true));
}

#[test]
fn a_full_sandbox_takes_no_more_walls_and_says_so() {
    let mut overlay = sandbox_of(&[[0.0, 0.0, 1.0, 0.0]; FloorPlan::MAX_WALLS]);
    drag(&mut overlay, [-5.0, -5.0, 5.0, -5.0]);
    assert_eq!(overlay.state().level().floor_plan().unwrap().walls.len(), FloorPlan::MAX_WALLS);
    assert_shows(&overlay, "That is the most that a sandbox holds.");
}

#[test]
fn a_drawn_wall_stops_the_walker_and_the_drawing_outlives_a_lesson() {
    let wall = [[-8.0, 2.0, 8.0, 2.0]];
    let mut overlay = sandbox_of(&wall);
    click(&mut overlay, "Walk it");
    overlay.state_mut().steer(Vec3::Z, 3.0);
    let feet = overlay.state().body_state().position;
    assert!(feet.abs_diff_eq(Vec3::new(0.5, 0.0, 2.35), 0.001), "{feet}");

    click(&mut overlay, "Inspect");
    let folder = tempfile::tempdir().unwrap();
    let save = InspectCommand::SaveRecording(SavePath::Typed(folder.path().join("run.json")));
    overlay.state_mut().apply(Command::inspect(save));
    assert!(overlay.state_mut().try_finish_jobs().unwrap_err().contains("save the sandbox"));

    apply(&mut overlay, open_lesson(&LESSONS, 0));
    apply(&mut overlay, open_sandbox());
    assert_walls(&overlay, &wall);
}

#[test]
fn a_tree_built_by_hand_grows_with_each_pick_and_is_compared_at_the_end() {
    let mut overlay = sandbox_of(&[[-4.0, -2.0, 4.0, -2.0], [0.0, 0.0, 0.0, 4.0]]);
    click(&mut overlay, "Build it yourself");
    let on_map = |overlay: &Overlay, x: f32, z: f32| {
        let map = overlay.get_by_label("map").rect();
        let area = state(overlay).framing.map_area;
        map.center() + egui::vec2(x, z) * map.size().min_elem() / (area.max.x - area.min.x)
    };
    let pick = |overlay: &mut Overlay, x, z| press(overlay, PointerButton::Primary, on_map(overlay, x, z));
    let choices = |overlay: &Overlay| {
        state(overlay).hand_built.as_ref().unwrap().choices.iter().map(|piece| piece.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!((choices(&overlay), state(&overlay).shown.cells.all.len()), (vec!["A".into(), "B".into()], 1));
    overlay.hover_at(on_map(&overlay, 0.0, 2.0));
    overlay.run();
    assert_shows(&overlay, "The plane of B has 1 in front, itself included, and 0 behind, and cuts 1 wall.");
    pick(&mut overlay, 0.0, 2.0);
    assert_eq!((choices(&overlay), state(&overlay).shown.cells.all.len()), (vec!["A1".into(), "A2".into()], 2));
    pick(&mut overlay, 2.0, -2.0);
    click(&mut overlay, "Undo");
    pick(&mut overlay, -2.0, -2.0);
    assert_eq!(choices(&overlay), ["A2"]);
    click(&mut overlay, "Pick for me");
    assert_eq!(state(&overlay).shown.cells.all.len(), 4);
    assert_shows(&overlay, "Your tree has 3 nodes. The builder's has 2,");

    let mut random_sizes = std::collections::BTreeSet::new();
    for _ in 0..12 {
        click(&mut overlay, "Shuffle");
        random_sizes.insert(state(&overlay).hand_built.as_ref().unwrap().results.unwrap()[2].nodes);
    }
    assert_eq!(Vec::from_iter(random_sizes), [2, 3]);
}

#[test]
fn picks_outlast_a_stray_key_and_a_reopening_and_come_back_with_undo() {
    let mut overlay = sandbox_of(&[[-4.0, -2.0, 4.0, -2.0], [0.0, 0.0, 0.0, 4.0]]);
    click(&mut overlay, "Build it yourself");
    click(&mut overlay, "Pick for me");
    let picks = state(&overlay).options.picks.clone();
    let assert_is_back = |overlay: &Overlay| {
        assert_eq!((state(overlay).options.tool, &state(overlay).options.picks), (Tool::Choose, &picks));
    };
    assert_eq!(picks.len(), 1);
    apply(&mut overlay, Command::learn(LearnCommand::GoToFront));
    assert_is_back(&overlay);
    apply(&mut overlay, open_sandbox());
    assert_is_back(&overlay);

    click(&mut overlay, "Start again");
    click(&mut overlay, "Undo");
    assert_is_back(&overlay);
    overlay.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    overlay.run();
    assert_eq!(state(&overlay).options.picks, []);
    overlay.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    overlay.run();
    assert_is_back(&overlay);

    click(&mut overlay, "Draw");
    drag(&mut overlay, [-5.0, -5.0, 5.0, -5.0]);
    assert_eq!(state(&overlay).options.picks, []);
    click(&mut overlay, "Undo");
    click(&mut overlay, "Build it yourself");
    assert_is_back(&overlay);
}

#[test]
fn click_on_a_wall_starts_another_and_a_double_click_turns_it() {
    let mut overlay = sandbox_of(&[[-4.0, 0.0, 4.0, 0.0]]);
    for (x, z) in [(1.0, 0.0), (1.0, 3.0), (1.0, 3.0)] {
        click_at(&mut overlay, PointerButton::Primary, x, z);
    }
    assert_walls(&overlay, &[[-4.0, 0.0, 4.0, 0.0], [1.0, 0.0, 1.0, 3.0]]);
    let on_the_wall = on_screen(&overlay, -2.0, 0.0);
    double_click(&mut overlay, on_the_wall, |_| {});
    assert_walls(&overlay, &[[4.0, 0.0, -4.0, 0.0], [1.0, 0.0, 1.0, 3.0]]);
}

#[test]
fn a_sandbox_is_saved_and_opened_and_replaces_no_other_file() {
    let wall = [[-1.5, 2.0, 3.0, 2.5]];
    let folder = tempfile::tempdir().unwrap();
    let (path, notes) = (folder.path().join("mine.json"), folder.path().join("notes.txt"));
    std::fs::write(&notes, "keep me").unwrap();
    let save = |path: &std::path::Path| Command::learn(LearnCommand::SaveSandbox(SavePath::Typed(path.into())));
    let mut overlay = sandbox_of(&wall);
    apply(&mut overlay, save(&path));
    overlay.state_mut().apply(save(&notes));
    assert!(overlay.state_mut().try_finish_jobs().unwrap_err().contains("is no sandbox"));

    // Undo must not bring the drawing of another sandbox into this file.
    let mut later = sandbox_of(&[]);
    apply(&mut later, Command::LoadNamed(path.clone()));
    apply(&mut later, Command::sandbox(SandboxCommand::Undo(UndoScope::Walls)));
    assert_walls(&later, &wall);
    assert_eq!(state(&later).options.tool, Tool::Draw);

    click(&mut later, "Clear");
    std::fs::write(&path, include_str!("../../../../tests/fixtures/room-v1.sandbox.json")).unwrap();
    for _ in 0..5 {
        later.state_mut().poll_files();
        settle(&mut later);
    }
    assert_walls(&later, &[]);
}

#[test]
fn every_tool_works_on_no_walls_and_on_walls_of_no_length() {
    for walls in [&[][..], &[[1.0; 4]], &[[1.0; 4], [0.0, 0.0, 2.0, 0.0], [2.0, 0.0, 0.0, 0.0]]] {
        let mut overlay = sandbox_of(walls);
        for (tool, name, _) in crate::viewer::lessons::TOOLS.into_iter().filter(|(tool, ..)| !tool.is_a_lessons_own()) {
            click(&mut overlay, name);
            settle(&mut overlay);
            change(&mut overlay, |options| options.to = FloorPlan::on_floor(vec2(1.0, -3.0)) - Vec3::Y);
            apply(&mut overlay, Command::learn(LearnCommand::StepBy(1)));
            assert_eq!(state(&overlay).options.tool, tool);
            assert_eq!(state(&overlay).current_step().is_some(), tool.has_steps(), "{name} on {walls:?}");
        }
    }
}
