use glam::Vec3;

use crate::Solver;
use crate::inspect::trace::Deed;
use crate::sim::Setup;
use crate::viewer::command::Command;
use crate::viewer::session::{Rewind, RewindCommand};
use crate::viewer::ui::tests::{Overlay, assert_tooltips, click, overlay, settle, shows};

/// Paused, after three seconds of flying into the acute corner.
fn paused_in_corner(solver: Solver) -> Overlay {
    let mut overlay = overlay("acute-corner");
    let session = overlay.state_mut();
    session.apply(Command::SetBody(Setup { solver, ..session.player.setup() }));
    session.steer(Vec3::Z, 3.0);
    click(&mut overlay, "Inspect");
    settle(&mut overlay);
    overlay
}

fn rewind(overlay: &Overlay) -> &Rewind {
    overlay.state().view.rewind().unwrap()
}

#[test]
fn classic_fault_is_marked_its_passes_are_listed_and_the_robust_ghost_rests() {
    let mut overlay = paused_in_corner(Solver::Classic);
    click(&mut overlay, "Next mark");
    assert!(shows(&overlay, "Marked: inside a wall") && rewind(&overlay).tick < 100);
    click(&mut overlay, "pass: face 5");
    assert!(shows(&overlay, "deep in the face of triangle 5"));
    assert!(matches!(rewind(&overlay).trace.rows[rewind(&overlay).row].deed, Deed::Pass { .. }));
    assert!(
        overlay
            .state()
            .scene(overlay.state().camera(glam::UVec2::ONE))
            .shapes
            .highlights
            .iter()
            .any(|(index, _)| *index == 5)
    );

    click(&mut overlay, "With the robust solver");
    settle(&mut overlay);
    let comparison = rewind(&overlay).comparison.as_ref().unwrap();
    assert_eq!((comparison.marked, comparison.parts_at), (0, Some(rewind(&overlay).tick)));
    assert_tooltips(&mut overlay);
}

#[test]
fn robust_run_agrees_with_brute_force_and_parts_from_the_2006_original() {
    let mut overlay = paused_in_corner(Solver::Robust);
    for label in ["Brute force", "With the 2006 original"] {
        click(&mut overlay, label);
        settle(&mut overlay);
    }
    assert!(shows(&overlay, "0 ticks marked") && shows(&overlay, "True gap") && shows(&overlay, "They part at tick"));
    assert!(rewind(&overlay).vitals[179].true_gap.unwrap().abs() < 1e-4);
}

#[test]
fn resuming_goes_on_from_the_cursor_with_a_live_ghost() {
    let mut overlay = paused_in_corner(Solver::Robust);
    click(&mut overlay, "With the 2006 original");
    settle(&mut overlay);
    click(&mut overlay, "Follow live");
    overlay.state_mut().apply(Command::Rewind(RewindCommand::Seek(29)));
    let state = rewind(&overlay).trace.after;
    click(&mut overlay, "Walk");
    let session = overlay.state_mut();
    assert_eq!((session.player.sim.state, session.history.len()), (state, 30));
    session.steer(Vec3::Z, 3.0);
    let apart = session.follower.as_ref().unwrap().ghost.sim.state.position.distance(session.player.sim.state.position);
    assert!((0.01..1.0).contains(&apart), "{apart}");
}

#[test]
fn visit_to_learn_keeps_the_paused_history() {
    let mut overlay = paused_in_corner(Solver::Classic);
    click(&mut overlay, "Next mark");
    let tick = rewind(&overlay).tick;
    click(&mut overlay, "Learn");
    overlay.state_mut().steer(Vec3::NEG_Z, 0.5);
    click(&mut overlay, "Inspect");
    assert_eq!((rewind(&overlay).tick, rewind(&overlay).history.len()), (tick, 180));
}

#[test]
fn saved_range_opens_again_and_plays_to_the_same_place() {
    let (mut overlay, folder) = (paused_in_corner(Solver::Classic), tempfile::tempdir().unwrap());
    let (end, [recording, csv]) =
        (rewind(&overlay).trace.after, ["run.json", "run.csv"].map(|name| folder.path().join(name)));
    overlay.state_mut().apply(Command::Rewind(RewindCommand::Seek(60)));
    click(&mut overlay, "From here");
    for command in [RewindCommand::SaveRecording(recording.clone()), RewindCommand::SaveCsv(csv.clone())] {
        overlay.state_mut().apply(Command::Rewind(command));
        settle(&mut overlay);
    }
    let rows = std::fs::read_to_string(csv).unwrap();
    assert!(
        rows.lines().count() == 121
            && rows.lines().nth(1).unwrap().starts_with("61,")
            && rows.contains("inside a wall")
    );

    overlay.state_mut().apply(Command::Open(crate::level::Source::File(recording)));
    settle(&mut overlay);
    assert!(rewind(&overlay).is_playing && rewind(&overlay).options.is_first_person);
    overlay.state_mut().steer(Vec3::ZERO, 2.5);
    assert_eq!((rewind(&overlay).trace.after, rewind(&overlay).is_playing), (end, false));
}
