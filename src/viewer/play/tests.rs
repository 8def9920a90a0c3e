//! The body and its camera, steered frame by frame.

use glam::{Vec2, Vec3};

use super::PlayCommand;
use crate::sim::{Mode, TICK_RATE};
use crate::viewer::app::Viewer;
use crate::viewer::command::Command;
use crate::viewer::keys::Steering;
use crate::viewer::notices::Notice;
use crate::viewer::testing::{TestViewer, viewer_on};
use crate::viewer::view::ViewCommand;

/// The body's position as the level's file has it.
fn position(viewer: &Viewer) -> glam::DVec3 {
    viewer.level().frame.in_file(viewer.body_state().position)
}

/// The eye in each frame, with W held.
fn eye_path(viewer: &mut Viewer, frames_a_second: u32, seconds: u32) -> Vec<Vec3> {
    let frame = |_| {
        viewer.advance(Steering { direction: Vec3::Z, is_fast: false }, 1.0 / frames_a_second as f32);
        viewer.camera().eye
    };
    (0..frames_a_second * seconds).map(frame).collect()
}

#[test]
fn only_noclip_passes_a_wall_and_respawn_comes_back() {
    let mut viewer = viewer_on("thin-wall");
    viewer.steer(Vec3::Z, 3.0);
    assert_eq!(position(&viewer).z, 0.5);

    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Noclip)));
    viewer.steer(Vec3::Z, 1.0);
    assert!(position(&viewer).z < -3.0, "{}", position(&viewer));

    viewer.apply(Command::play(PlayCommand::Respawn));
    viewer.steer(Vec3::ZERO, 0.1);
    assert_eq!(position(&viewer).z, 7.5);
    assert!(viewer.parts().play.player.is_at_rest());
}

#[test]
fn third_person_camera_stays_on_the_bodys_side_of_a_wall() {
    let mut viewer = viewer_on("thin-wall");
    viewer.steer(Vec3::Z, 3.0);
    viewer.apply(Command::play(PlayCommand::Turn(Vec2::X * 3.0)));
    viewer.apply(Command::View(ViewCommand::ToggleThirdPerson));
    let camera = viewer.camera();
    let from_wall = viewer.level().frame.in_file(camera.eye).z as f32;
    assert!(from_wall >= 0.97 * camera.clearance, "{from_wall} against {}", camera.clearance);
}

#[test]
fn motion_is_smooth_and_the_same_at_any_frame_rate() {
    let [slow, middle, fast] = [16, 64, 256].map(|frames| eye_path(&mut viewer_on("tiled-floor"), frames, 1));
    assert_eq!(middle.last(), slow.last());
    assert_eq!(fast.last(), slow.last());
    for pair in fast[128..].windows(2) {
        let speed = pair[0].distance(pair[1]) * 256.0;
        assert!((speed - 4.0).abs() < 0.01, "{speed}");
    }
}

#[test]
fn eye_rises_over_stairs_more_evenly_than_the_body() {
    let mut viewer = viewer_on("stairs");
    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    let path = eye_path(&mut viewer, 60, 2);
    let rises: Vec<f32> = path.windows(2).map(|pair| pair[1].y - pair[0].y).collect();
    assert!(rises[40..].windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.02), "{rises:?}");

    viewer.steer(Vec3::ZERO, 1.0);
    assert!(viewer.parts().play.player.is_at_rest());
    let (feet, eye) = (position(&viewer).y, viewer.level().frame.in_file(viewer.camera().eye).y);
    assert!((feet - 1.8).abs() < 1e-5, "{feet}");
    assert!((eye - 1.8 * 1.92).abs() < 1e-5, "{eye}");
}

#[test]
fn walker_that_falls_out_comes_back_to_safe_ground_with_a_notice() {
    let mut viewer = viewer_on("tiled-floor");
    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    viewer.steer(Vec3::NEG_Z, 0.5);
    viewer.steer(Vec3::ZERO, 2.0);
    assert!(viewer.body_state().grounded);
    assert!((7.5..=8.0).contains(&position(&viewer).z), "{}", position(&viewer));
    let notice = viewer.notices().current();
    assert!(matches!(notice, Some(Notice::Passing { text, .. }) if text.contains("fell out")), "{notice:?}");
}

#[test]
fn jump_carries_as_far_as_the_checkers_with_any_run_up() {
    let carry = |run_up: Steering| {
        let mut viewer = viewer_on("tiled-floor");
        viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
        viewer.steer(Vec3::ZERO, 0.5);
        viewer.advance(run_up, 0.4);
        let take_off = viewer.body_state();
        assert!(take_off.grounded);
        viewer.advance(Steering { direction: Vec3::Z + Vec3::Y, ..run_up }, 1.0 / TICK_RATE);
        while !viewer.body_state().grounded {
            viewer.advance(Steering { direction: run_up.direction.with_z(1.0), ..run_up }, 1.0 / TICK_RATE);
        }
        viewer.body_state().position.distance(take_off.position)
    };
    // The checker holds the running speed, 4 m/s, for the 55 ticks that a jump of 1 m lasts.
    let expected = 4.0 * 55.0 / TICK_RATE;
    for (direction, is_fast) in [(Vec3::ZERO, false), (Vec3::Z, false), (Vec3::Z, true), (Vec3::Z - Vec3::Y, false)] {
        let carry = carry(Steering { direction, is_fast });
        assert!((carry - expected).abs() < 1e-3, "{carry} m after {direction}, fast: {is_fast}");
    }
}

#[test]
fn finished_run_is_kept_until_the_player_opens_the_next_map() {
    use crate::formats::map_testing::{entity_text, quake_1_of};

    let folder = tempfile::tempdir().unwrap();
    let text = "worldspawn; info_player_start origin=-200,0,24; trigger_changelevel model=*1 map=b";
    for name in ["a.bsp", "b.bsp"] {
        std::fs::write(folder.path().join(name), quake_1_of(29, &entity_text(text), None)).unwrap();
    }
    let mut viewer = viewer_on("stairs");
    viewer.apply(Command::LoadNamed(folder.path().join("a.bsp")));
    viewer.finish_jobs();
    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    let exit = viewer.parts().document.level.frame.local(glam::DVec3::Z);
    viewer.apply(Command::play(PlayCommand::Teleport(exit)));
    viewer.steer(Vec3::ZERO, 4.0);
    viewer.finish_jobs();
    let (play, level) = (&viewer.parts().play, &viewer.parts().document.level);
    assert!(play.history.end().level.has_ended());
    assert!(play.is_at_rest(level));

    viewer.apply(Command::play(PlayCommand::OpenNextMap));
    viewer.steer(Vec3::ZERO, 0.1);
    viewer.finish_jobs();
    assert_eq!(viewer.parts().document.level.source.title(), "b.bsp");
}
