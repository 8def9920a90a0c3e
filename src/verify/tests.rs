use glam::{DVec3, Vec3, dvec3, vec2};
use proptest::prelude::*;
use strum::VariantArray;

use super::*;
use crate::formats::path::Sample;
use crate::level::Level;
use crate::level::tests::level_of;
use crate::scenes;
use crate::sim::marks::Mark;
use crate::sim::surroundings::true_gap;
use crate::sim::{Bodies, Input, Mode, Sim, State};
use crate::task::run_to_end;
use crate::testing::{clutter, point, seeded};

/// A finely tiled floor, with a wall across it at x = 4.
fn room() -> Level {
    level_of(&[scenes::floor(40), scenes::wall(vec2(4.0, -9.0), vec2(4.0, 9.0))].concat())
}

fn settings(level: &Level, mode: Mode) -> PathSettings {
    let bodies = Bodies { mode, ..Bodies::default_for(&level.frame) };
    PathSettings { bodies, is_mode_chosen: false, options: PathOptions::default() }
}

/// A second's walk along x at 3 m/s, 2 cm over the floor. `change` is given each sample and its index.
fn walk(change: impl Fn(usize, &mut Sample)) -> Vec<Sample> {
    let sample = |index: usize| {
        let time = index as f64 / 60.0;
        let position = dvec3(3.0 * time - 1.001, 0.02, 0.5);
        let mut sample =
            Sample { time, position, velocity: Some(Vec3::X * 3.0), grounded: Some(true), ..Sample::default() };
        change(index, &mut sample);
        sample
    };
    (0..=60).map(sample).collect()
}

/// Each mark, with the first and the last sample that has it.
fn marks_with(level: &Level, samples: &[Sample], settings: PathSettings) -> Vec<(Mark, usize, usize)> {
    let all: Vec<_> = verify(level, samples, settings).map(|(_, verdict)| verdict.marks).collect();
    let span = |&mark: &Mark| {
        Some((mark, all.iter().position(|marks| marks.has(mark))?, all.iter().rposition(|marks| marks.has(mark))?))
    };
    Mark::VARIANTS.iter().filter_map(span).collect()
}

fn marks(change: impl Fn(usize, &mut Sample)) -> Vec<(Mark, usize, usize)> {
    let level = room();
    marks_with(&level, &walk(change), settings(&level, Mode::Walk))
}

/// Adds `by` to the positions from sample 30 on.
fn shifted(by: DVec3) -> impl Fn(usize, &mut Sample) {
    move |index, sample| sample.position += by * f64::from(index >= 30)
}

#[test]
fn each_fault_gets_its_mark_and_no_other() {
    assert_eq!(marks(|_, _| {}), []);
    assert_eq!(marks(shifted(dvec3(0.0, -0.03, 0.0))), [(Mark::InsideWall, 30, 60)]);
    assert_eq!(marks(shifted(dvec3(0.0, 0.1, 0.0))), [(Mark::Hovering, 31, 60)]);
    assert_eq!(marks(shifted(dvec3(0.1, 0.0, 0.0))), [(Mark::Thrown, 30, 30)]);
    assert_eq!(marks(shifted(dvec3(4.0, 0.0, 0.0))), [(Mark::ThroughWall, 30, 30), (Mark::Thrown, 30, 30)]);
    assert_eq!(marks(shifted(dvec3(-0.02, 0.0, 0.0))), [(Mark::Slowed, 30, 30)]);
    assert_eq!(marks(shifted(dvec3(0.0, 0.0, 0.02))), [(Mark::Kicked, 30, 30)]);
    assert_eq!(marks(|_, sample| sample.position.x = sample.position.x.min(0.999)), [(Mark::Stopped, 41, 60)]);
    let shaking = |index, sample: &mut Sample| sample.position.x = 3.64 - 0.021 * (index % 2) as f64;
    assert_eq!(marks(shaking), [(Mark::Shaking, 3, 60)]);
    let falling = |_, sample: &mut Sample| {
        (sample.position, sample.grounded, sample.velocity) = (dvec3(-99.0, -2.0 * sample.time - 0.01, 0.0), None, None)
    };
    assert_eq!(marks(falling), [(Mark::FellOut, 33, 60)]);
}

#[test]
fn what_a_sound_engine_does_is_not_marked() {
    // It stops a skin short of the wall.
    assert_eq!(marks(|_, sample| sample.position.x = (sample.position.x + 2.5).min(3.6)), []);
    // It is nudged forward as it steps up.
    assert_eq!(marks(shifted(dvec3(0.015, 0.03, 0.0))), []);
    // It respawns beyond the wall.
    let respawn = |index, sample: &mut Sample| {
        shifted(DVec3::X * 4.0)(index, sample);
        sample.teleport = index == 30;
    };
    assert_eq!(marks(respawn), []);
    // It logs each velocity before the move, and so a row early.
    let turn = |index, sample: &mut Sample| {
        sample.position.x = sample.position.x.min(0.499);
        sample.velocity = Some(Vec3::X * if index < 30 { 3.0 } else { 0.0 });
    };
    assert_eq!(marks(turn), []);
    // It prints two decimals.
    let rounded = |_, sample: &mut Sample| {
        sample.position =
            ((sample.position * dvec3(0.77, 0.0, 1.0) + DVec3::Z * sample.time * 0.1) * 100.0).round() / 100.0;
        sample.velocity = Some(Vec3::new(2.31, 0.0, 0.1));
        sample.time = (sample.time * 100.0).round() / 100.0;
    };
    assert_eq!(marks(rounded), []);
}

#[test]
fn faults_are_marked_in_the_air_and_in_a_turn() {
    let in_the_air = |by: DVec3| {
        move |index, sample: &mut Sample| {
            shifted(by)(index, sample);
            sample.grounded = Some(index < 30);
        }
    };
    for by in [dvec3(0.0, 0.1, 1.0), dvec3(0.0, 1.0, 0.0)] {
        assert_eq!(marks(in_the_air(by)), [(Mark::Thrown, 30, 30), (Mark::HangingInTheAir, 48, 60)]);
    }
    let jitter = |index, sample: &mut Sample| {
        sample.position = dvec3(0.0, 0.001 + 0.0301 * (index % 2) as f64, 0.0);
        sample.velocity = Some(Vec3::ZERO);
        sample.grounded = Some(index % 2 == 0);
    };
    assert_eq!(marks(jitter), [(Mark::Shaking, 3, 60), (Mark::Flickering, 4, 60)]);
    let snag_in_a_turn = |share: f64| {
        move |index, sample: &mut Sample| {
            let velocity = |tick: usize| 3.0 * dvec3((tick as f64 / 30.0).cos(), 0.0, (tick as f64 / 30.0).sin());
            let moves = (1..=index).map(|tick| velocity(tick) * if tick == 30 { share } else { 1.0 } / 60.0);
            sample.position = dvec3(0.0, 0.02, 0.0) + moves.sum::<DVec3>();
            sample.velocity = Some(velocity(index).as_vec3());
        }
    };
    assert_eq!(marks(snag_in_a_turn(0.15)), [(Mark::Slowed, 30, 30)]);
    assert_eq!(marks(snag_in_a_turn(0.05)), [(Mark::Stopped, 30, 30)]);
}

#[test]
fn rounding_of_a_log_is_no_fault_of_its_controller() {
    let last_digit_flickers = |index, sample: &mut Sample| {
        sample.position.x = 0.123 + 0.001 * (index % 2) as f64;
        sample.velocity = Some(Vec3::ZERO);
    };
    assert_eq!(marks(last_digit_flickers), []);
    let seven_digits = walk(|_, sample| sample.position = dvec3(12_000.25, 0.021_347, 1.234_567));
    assert_eq!(super::verifier::position_step(&seven_digits), 0.01);
}

#[test]
fn sound_flight_and_fall_out_of_the_level_get_no_advice() {
    let level = room();
    let flight = walk(|_, sample| sample.position.y = 2.0);
    assert_eq!(run_to_end(advise(&level, &flight, settings(&level, Mode::Fly))), None);
    let fall = walk(|index, sample| {
        sample.position.y -= index.saturating_sub(8) as f64;
        sample.grounded = None;
    });
    assert_eq!(run_to_end(advise(&level, &fall, settings(&level, Mode::Walk))), None);
}

#[test]
fn landing_that_slows_the_body_is_not_marked() {
    let landing = |index, sample: &mut Sample| match index {
        ..30 => sample.position.y = 0.06,
        30 => {}
        _ => sample.position.x = 0.499 + 0.8 * (sample.position.x - 0.499),
    };
    assert_eq!(marks(landing), []);
}

#[test]
fn tolerance_and_skin_move_the_limits() {
    let level = room();
    let default = settings(&level, Mode::Walk);
    let sunk = walk(shifted(dvec3(0.0, -0.03, 0.0)));
    assert_eq!(
        marks_with(
            &level,
            &sunk,
            PathSettings { options: PathOptions { tolerance: Some(0.011), ..default.options }, ..default }
        ),
        []
    );
    let thin = PathSettings { options: PathOptions { skin: Some(0.01), ..default.options }, ..default };
    assert_eq!(marks_with(&level, &walk(|_, _| {}), thin), [(Mark::Hovering, 1, 60)]);
}

/// Our own walker's way up the built-in stairs and off their side, with a jump.
fn climb(level: &Level) -> Vec<Sample> {
    let mut sim = Sim::new(
        State::at(level.frame.local(dvec3(-1.0, 0.0, 1.0)), settings(level, Mode::Walk).bodies.current()),
        60.0,
    );
    let sample = |tick: usize| {
        let velocity = Vec3::new(if tick < 100 { 2.0 } else { -2.0 }, 0.0, 0.2);
        sim.tick(level, &Input { velocity, jump: tick == 130, ..Input::default() }, &mut ());
        let (position, grounded) = (level.frame.in_file(sim.state.position), Some(sim.state.grounded));
        Sample { time: tick as f64 / 60.0, position, velocity: Some(velocity), grounded, ..Sample::default() }
    };
    (0..200).map(sample).collect()
}

#[test]
fn path_in_other_coordinates_is_told_which_would_fit() {
    let level = Level::built_in("stairs");
    let default = settings(&level, Mode::Walk);
    let path = climb(&level);
    assert_eq!(marks_with(&level, &path, default), []);
    assert_eq!(run_to_end(advise(&level, &path, default)), None);

    let advice = |convert: fn(DVec3) -> DVec3| {
        let path: Vec<_> = path.iter().map(|sample| Sample { position: convert(sample.position), ..*sample }).collect();
        run_to_end(advise(&level, &path, default)).unwrap().to_string()
    };
    let as_in_unreal = advice(|at| dvec3(-at.x, at.z, at.y + 0.9) * 100.0);
    assert!(as_in_unreal.contains("with --anchor center --axes=-x,z,y --path-scale 0.01,"), "{as_in_unreal}");
    assert!(advice(|at| at + DVec3::Y * 1.656).contains("with --anchor eye,"));
    let floating = advice(|at| at + DVec3::Y * 0.25);
    assert!(floating.contains("the feet stay 0.25"), "{floating}");
    assert!(advice(|at| at + 5000.0).contains("no other anchor, axes or scale fits"));
}

#[test]
fn axes_are_read_as_they_are_written() {
    assert_eq!(Axes::all().filter(|axes| axes.to_string().parse() == Ok(*axes)).count(), 48);
    assert_eq!("-X, +z, y".parse(), Ok(Axes([(0, true), (2, false), (1, false)])));
    assert!("x,x,y".parse::<Axes>().is_err());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn gap_agrees_with_brute_force(triangles in clutter(), points in proptest::collection::vec(point(6.0), 30)) {
        let level = level_of(&triangles);
        let samples: Vec<_> = points.iter().map(|point| Sample { position: point.as_dvec3(), ..Sample::default() }).collect();
        for mode in [Mode::Walk, Mode::Fly] {
            for (step, verdict) in verify(&level, &samples, settings(&level, mode)) {
                let expected = true_gap(&level, &step.after).min(step.after.body.radius());
                prop_assert!((verdict.gap - expected).abs() < 1e-5, "{verdict:?}, and not {expected}");
            }
        }
    }
}
