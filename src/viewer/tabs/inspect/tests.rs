//! The Inspect tab, driven as a user would.

use glam::Vec3;

use super::InspectTab;
use super::review::Review;
use crate::Solver;
use crate::inspect::trace::TraceEvent;
use crate::sim::{BodyConfig, SphereConfig};
use crate::viewer::command::Command;
use crate::viewer::frame::look;
use crate::viewer::play::PlayCommand;
use crate::viewer::saves::SavePath;
use crate::viewer::tab_command::InspectCommand;
use crate::viewer::testing::*;

/// Paused, after three seconds of flying into the acute corner.
fn paused_in_corner(solver: Solver) -> Overlay {
    let mut overlay = overlay("acute-corner");
    apply(&mut overlay, Command::play(PlayCommand::SetBody(BodyConfig::Fly(SphereConfig::new(0.5, solver).unwrap()))));
    overlay.state_mut().steer(Vec3::Z, 3.0);
    click(&mut overlay, "Inspect");
    settle(&mut overlay);
    overlay
}

fn review(overlay: &Overlay) -> &Review {
    &overlay.state().tab::<InspectTab>().review
}

#[test]
fn classic_fault_is_marked_its_passes_are_listed_and_the_robust_ghost_rests() {
    let mut overlay = paused_in_corner(Solver::Classic);
    click(&mut overlay, "Next mark");
    assert_shows(&overlay, "Marked: inside a wall");
    assert_shows(&overlay, "; in triangle 2");
    assert_shows(&overlay, "left in face 2");
    let marked_tick = review(&overlay).cursor.tick;
    assert!(marked_tick < 100, "{marked_tick}");

    click(&mut overlay, "pass: face 5");
    assert_shows(&overlay, "deep in the face of triangle 5");
    let event = &review(&overlay).cursor.selected_row().event;
    assert!(matches!(event, TraceEvent::Pass { .. }), "{event:?}");
    let (_, scene) = look(overlay.state(), VIEWPORT);
    let highlighted: Vec<usize> = scene.shapes.highlights.iter().map(|(triangle, _)| *triangle).collect();
    assert!(highlighted.contains(&5), "{highlighted:?}");

    click(&mut overlay, "With the robust solver");
    settle(&mut overlay);
    let comparison = review(&overlay).comparison.as_ref().unwrap();
    assert_eq!((comparison.marked, comparison.parts_at), (0, Some(marked_tick)));
    assert_shows(&overlay, "is the first that differs");
    let cursor = &review(&overlay).cursor;
    assert_eq!(cursor.ghost_trace.as_ref().unwrap().after.body.solver(), Solver::Robust);
    assert_tooltips(&mut overlay);
}

#[test]
fn robust_run_agrees_with_brute_force_and_parts_from_the_2006_original() {
    let mut overlay = paused_in_corner(Solver::Robust);
    for label in ["Show", "Brute force", "With the 2006 original"] {
        click(&mut overlay, label);
        settle(&mut overlay);
    }
    for text in ["0 ticks marked", "True gap", "They part at tick"] {
        assert_shows(&overlay, text);
    }
    let gap = review(&overlay).stats[179].true_gap.unwrap();
    assert!(gap.abs() < 1e-4, "{gap}");
}

#[test]
fn resuming_goes_on_from_the_cursor_with_a_live_ghost() {
    let mut overlay = paused_in_corner(Solver::Robust);
    click(&mut overlay, "With the 2006 original");
    settle(&mut overlay);
    click(&mut overlay, "Follow live");
    apply(&mut overlay, Command::inspect(InspectCommand::Seek(29)));
    let state = review(&overlay).cursor.trace.after.clone();
    click(&mut overlay, "Explore");
    let viewer = overlay.state_mut();
    assert_eq!(viewer.body_state(), state);
    assert_eq!(viewer.parts().play.history.len(), 30);

    viewer.steer(Vec3::Z, 3.0);
    let ghost = &viewer.parts().play.ghost.as_ref().unwrap().ghost;
    let apart = ghost.sim.state.position.distance(viewer.body_state().position);
    assert!((0.01..1.0).contains(&apart), "{apart}");
}

#[test]
fn visit_to_learn_keeps_the_paused_history() {
    let mut overlay = paused_in_corner(Solver::Classic);
    click(&mut overlay, "Next mark");
    let tick = review(&overlay).cursor.tick;
    click(&mut overlay, "Learn");
    overlay.state_mut().steer(Vec3::NEG_Z, 0.5);
    click(&mut overlay, "Inspect");
    assert_eq!((review(&overlay).cursor.tick, review(&overlay).history.len()), (tick, 180));
}

#[test]
fn saved_range_opens_again_and_plays_to_the_same_place() {
    let mut overlay = paused_in_corner(Solver::Classic);
    let end = review(&overlay).cursor.trace.after.clone();
    let folder = tempfile::tempdir().unwrap();
    let [recording, csv] = ["run.json", "run.csv"].map(|name| folder.path().join(name));
    apply(&mut overlay, Command::inspect(InspectCommand::Seek(60)));
    click(&mut overlay, "From here");
    apply(&mut overlay, Command::inspect(InspectCommand::SaveRecording(SavePath::Typed(recording.clone()))));
    apply(&mut overlay, Command::inspect(InspectCommand::SaveCsv(SavePath::Typed(csv.clone()))));
    let rows = std::fs::read_to_string(csv).unwrap();
    assert_eq!(rows.lines().count(), 121);
    assert_eq!(rows.lines().nth(1).unwrap().split(',').next(), Some("61"));
    assert!(rows.contains("inside a wall"), "{rows}");

    apply(&mut overlay, Command::LoadNamed(recording));
    assert!(review(&overlay).is_playing);
    assert!(review(&overlay).options.is_first_person);
    overlay.state_mut().steer(Vec3::ZERO, 2.5);
    assert_eq!(review(&overlay).cursor.trace.after, end);
    assert!(!review(&overlay).is_playing);
}

#[test]
fn next_mark_goes_to_a_hold_up_when_asked() {
    let mut overlay = paused_in_corner(Solver::Robust);
    click(&mut overlay, "Next mark");
    assert_shows(&overlay, "No tick looks wrong");
    click(&mut overlay, "Hold-ups");
    click(&mut overlay, "Next mark");
    assert_shows(&overlay, "The body is held up.");
    let Review { cursor, stats, .. } = review(&overlay);
    assert!(stats[cursor.tick - 2].verdict.speed > 1.0, "{}", cursor.tick);
}

#[test]
fn logged_path_is_fitted_marked_followed_by_our_body_and_closed() {
    let mut overlay = overlay("thin-wall");
    let folder = tempfile::tempdir().unwrap();
    let [log, bad] = ["path.csv", "bad.csv"].map(|name| folder.path().join(name));
    // A capsule's centre, which goes straight through the wall at z = 0.
    let rows: String = (0..90).map(|sample| format!("1,0.92,{:.3},0,0,3\n", f64::from(sample) * 0.05 - 3.01)).collect();
    std::fs::write(&log, format!("x,y,z,vx,vy,vz\n{rows}")).unwrap();
    apply(&mut overlay, Command::LoadNamed(log));
    assert_shows(&overlay, "with --anchor center");
    click(&mut overlay, "Use that");
    settle(&mut overlay);
    apply(&mut overlay, Command::inspect(InspectCommand::Seek(61)));
    assert_shows(&overlay, "through a wall; crosses triangle");

    apply(&mut overlay, Command::inspect(InspectCommand::Seek(20)));
    click(&mut overlay, "Run our body from here");
    settle(&mut overlay);
    // The wall stops it after sample 53, and 10.5 cm on they have parted.
    assert_shows(&overlay, "They part at sample 56");
    assert_tooltips(&mut overlay);

    std::fs::write(&bad, "x,y,z\n1,two,3\n").unwrap();
    overlay.state_mut().apply(Command::LoadNamed(bad));
    assert!(overlay.state_mut().try_finish_jobs().unwrap_err().contains("bad.csv: line 2"));
    click(&mut overlay, "Explore");
    overlay.state_mut().steer(Vec3::X, 0.5);
    click(&mut overlay, "Inspect");
    assert_eq!(review(&overlay).history.len(), 90);
    click(&mut overlay, "Close");
    assert!(review(&overlay).history.logged.is_none());
}
