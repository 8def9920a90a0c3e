//! Faults that last, told from notes and from what a sound controller does.

use glam::{DVec3, Vec3, dvec3, vec3};
use proptest::prelude::*;

use super::*;
use crate::formats::path::{LoggedMode, Sample};
use crate::level::Level;
use crate::level::tests::level_with_roles;
use crate::sim::checker::TickChecker;
use crate::sim::marks::{Mark, Marks};
use crate::sim::tally::{Judged, Tally};
use crate::sim::{Bodies, Input, Mode, Sim, State};
use crate::task::run_to_end;
use crate::testing::seeded;

/// What gravity adds to the velocity in a tick.
const PULL: f32 = -9.81 / 60.0;

/// Where the body's middle is when it touches the wall.
const AT_THE_WALL: f64 = 4.649;

/// A floor in two halves that meet at x = 0, a wall at z = 5, a low roof and a lift.
fn yard() -> Level {
    let blocks = [
        ("west", [-30.0, -1.0, -30.0], [0.0, 0.0, 30.0]),
        ("east", [0.0, -1.0, -30.0], [30.0, 0.0, 30.0]),
        ("wall", [-30.0, 0.0, 5.0], [30.0, 9.0, 6.0]),
        ("roof", [-30.0, 2.0, -12.0], [30.0, 3.0, -8.0]),
        ("lift", [20.0, 0.0, -22.0], [24.0, 0.5, -18.0]),
    ];
    level_with_roles(&blocks, "{}").unwrap()
}

fn settings(level: &Level) -> PathSettings {
    let bodies = Bodies { mode: Mode::Walk, ..Bodies::default_for(&level.frame) };
    PathSettings { bodies, is_mode_chosen: false, options: PathOptions::default() }
}

/// Two seconds. `sample` is given the tick's number, and returns the position, the asked velocity and `grounded`.
fn log(mut sample: impl FnMut(f64) -> (DVec3, Vec3, bool)) -> Vec<Sample> {
    let at = |tick: u32| {
        let (position, velocity, grounded) = sample(tick.into());
        // The offset keeps the numbers from looking rounded.
        let position = position + DVec3::X * 1.234e-7;
        Sample {
            time: f64::from(tick) / 60.0,
            position,
            velocity: Some(velocity),
            grounded: Some(grounded),
            ..Sample::default()
        }
    };
    (0..120).map(at).collect()
}

fn faults_with(level: &Level, samples: &[Sample], settings: PathSettings) -> Vec<Mark> {
    verify(level, samples, settings)
        .fold(Marks::default(), |all, (_, verdict)| all.union(verdict.faults))
        .iter()
        .collect()
}

fn faults(sample: impl FnMut(f64) -> (DVec3, Vec3, bool)) -> Vec<Mark> {
    let level = yard();
    faults_with(&level, &log(sample), settings(&level))
}

/// It runs into the wall at an angle, and stops at some tick.
fn brushes(degrees: f32, stops_at: f64) -> impl Fn(f64) -> (DVec3, Vec3, bool) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    move |tick| {
        (
            dvec3(f64::from(5.0 * cos) * tick.min(stops_at) / 60.0, 0.0, AT_THE_WALL),
            vec3(5.0 * cos, PULL, 5.0 * sin),
            true,
        )
    }
}

#[test]
fn wall_excuses_only_the_part_of_the_move_that_goes_into_it() {
    for degrees in [2.0, 10.0, 45.0, 70.0] {
        assert_eq!(faults(brushes(degrees, 999.0)), [], "{degrees}");
        assert_eq!(faults(brushes(degrees, 30.0)), [Mark::Snagged], "{degrees}");
    }
    // Godot does not slide within 15° of head-on.
    assert_eq!(faults(brushes(76.0, 30.0)), []);
}

/// A jump at tick 30 that `change` may alter, given the ticks since and the height.
fn jumps(z: f64, change: impl Fn(f64, f64) -> f64) -> impl Fn(f64) -> (DVec3, Vec3, bool) {
    move |tick| {
        let since = (tick - 29.0).max(0.0);
        let height = change(since, (4.4 * since / 60.0 - 4.905 * (since / 60.0).powi(2)).max(0.0));
        let upward = if height > 0.0 || since == 1.0 { 4.4 + PULL * (since as f32 - 0.5) } else { PULL };
        (dvec3(0.0, height, z), Vec3::Y * upward, height == 0.0)
    }
}

#[test]
fn each_lasting_fault_gets_its_own_mark() {
    let hang = |since: f64, height| if since < 27.0 { height } else { 0.98 };
    assert_eq!(faults(jumps(0.0, hang)), [Mark::HangingInTheAir]);
    assert_eq!(faults(jumps(AT_THE_WALL, hang)), [Mark::HangingOnAWall]);
    assert_eq!(faults(jumps(0.0, |_, _| 0.0)), [Mark::JumpSwallowed]);
    assert_eq!(faults(jumps(0.0, |since, height| height.min(0.6 - 0.04 * since).max(0.0))), [Mark::JumpCutShort]);
    let climbs =
        |tick: f64| (dvec3(0.0, 0.02 * (tick - 30.0).max(0.0), AT_THE_WALL), vec3(0.0, PULL, 4.0), tick <= 30.0);
    assert_eq!(faults(climbs), [Mark::Climbing]);
    let runs = |share: f64, tick: f64| dvec3(share * tick / 15.0, 0.0, 0.0);
    assert_eq!(faults(|tick| (runs(1.0, tick), vec3(4.0, PULL, 0.0), tick % 6.0 < 3.0)), [Mark::Flickering]);
    assert_eq!(faults(|tick| (runs(0.1, tick), vec3(4.0, PULL, 0.0), true)), [Mark::Creeping]);
    assert_eq!(faults(|tick| (runs(0.02, tick), Vec3::Y * PULL, true)), [Mark::Drifting]);
}

#[test]
fn jumps_that_a_wall_or_a_roof_meets_are_sound() {
    assert_eq!(faults(jumps(0.0, |_, height| height)), []);
    assert_eq!(faults(jumps(AT_THE_WALL, |_, height| height)), []);
    // The game does not take the jump's speed away at the roof.
    assert_eq!(faults(jumps(-10.0, |since, height| if since < 12.0 { height.min(0.199) } else { 0.0 })), []);
}

#[test]
fn jump_up_a_slope_is_sound_though_it_hardly_leaves_it_and_running_on_is_not() {
    let level =
        crate::level::tests::level_of(&crate::scenes::strip(&[glam::vec2(-20.0, -12.0), glam::vec2(20.0, 12.0)]));
    let lift = 0.35 * (1.36f64.sqrt() - 1.0) + 0.001;
    let runs_up = |is_swallowed: bool| {
        log(move |tick| {
            let (x, since) = (tick / 13.0 - 5.0, (tick - 29.0).max(0.0) / 60.0);
            let flown =
                if is_swallowed { 0.0 } else { ((4.5 - 0.6 * 60.0 / 13.0) * since - 4.905 * since * since).max(0.0) };
            let upward = if flown > 0.0 || tick == 30.0 { 4.5 - 9.81 * since as f32 } else { PULL };
            (dvec3(x, 0.6 * x + lift + flown, 0.5), vec3(60.0 / 13.0, upward, 0.0), flown == 0.0)
        })
    };
    let faults = |samples: Vec<Sample>| faults_with(&level, &samples, settings(&level));
    assert_eq!(faults(runs_up(false)), []);
    assert_eq!(faults(runs_up(true)), [Mark::JumpSwallowed]);
}

#[test]
fn stutter_adds_up_to_a_fault_and_one_stall_does_not() {
    let runs = |ticks: fn(f64) -> f64| faults(|tick| (dvec3(ticks(tick) / 12.0, 0.0, 0.0), vec3(5.0, PULL, 0.0), true));
    assert_eq!(runs(|tick| (tick / 2.0).floor()), [Mark::Stopped]);
    assert_eq!(runs(|tick| tick - f64::from(tick > 50.0)), []);
}

#[test]
fn upward_velocity_that_a_steep_slope_makes_is_no_jump() {
    let level = crate::level::tests::level_of(&crate::scenes::strip(&[glam::vec2(-1.0, -2.0), glam::vec2(9.0, 18.0)]));
    let lift = 0.35 * (5f64.sqrt() - 1.0) + 0.001;
    let samples = log(|tick| (dvec3(tick / 60.0, tick / 30.0 + lift, 0.5), vec3(1.5, 1.8, 0.0), false));
    assert_eq!(faults_with(&level, &samples, settings(&level)), [Mark::Climbing]);
}

#[test]
fn rounded_log_shows_a_standstill_and_no_fault_in_a_slow_turn() {
    for (decimals, acceleration) in [(2, 2.0), (2, 10.0), (2, 20.0), (3, 2.0), (3, 10.0), (4, 2.0)] {
        let rounded = |x: f64| (x * 10f64.powi(decimals)).round() / 10f64.powi(decimals);
        let faults = |x: &dyn Fn(f64) -> f64| {
            let exact = log(|tick| (dvec3(x(tick / 60.0), 0.0, 0.0), vec3(5.0, PULL, 0.0), true));
            let round = |sample: Sample| Sample { position: sample.position.map(rounded), ..sample };
            let (level, samples) = (yard(), exact.into_iter().map(round).collect::<Vec<_>>());
            assert_eq!(remark_on_rounding(&level, &samples, settings(&level)).is_some(), decimals == 2);
            faults_with(&level, &samples, settings(&level))
        };
        // It turns round at one second, and has its full speed after `gaining` more.
        let gaining = 5.0 / acceleration;
        let turns = |time: f64| {
            let since = (time - 1.0).abs();
            0.5 * acceleration * since.min(gaining).powi(2) + 5.0 * (since - gaining).max(0.0)
        };
        assert_eq!(faults(&turns), [], "{decimals} {acceleration}");
        assert_eq!(faults(&|time| 5.0 * (time - time.clamp(0.5, 0.8))), [Mark::Stopped], "{decimals}");
    }
}

#[test]
fn small_mark_is_a_note_that_only_strict_fails_and_allow_wins_over_both() {
    let level = yard();
    let with = |samples: &[Sample], strict, allow: &str| {
        let options = PathOptions { strict, allow: Marks::named(allow).unwrap(), ..PathOptions::default() };
        faults_with(&level, samples, PathSettings { options, ..settings(&level) })
    };
    let shakes = |size: f64| log(|tick| (dvec3(size * (tick % 2.0), 0.0, 0.0), Vec3::Y * PULL, true));
    assert_eq!(with(&shakes(0.0002), false, "hanging"), []);
    assert_eq!(with(&shakes(0.0002), true, "hanging"), [Mark::Shaking]);
    assert_eq!(with(&shakes(0.02), false, "hanging"), [Mark::Shaking]);
    assert_eq!(with(&shakes(0.0002), true, "Shaking"), []);
    assert_eq!(Marks::named("hanging").unwrap().names(), ["hanging in the air", "hanging on a wall"]);
    assert_eq!(Marks::named("jump-cut").unwrap().names(), ["jump cut short"]);
    assert!(Marks::named("hang").is_err() && Marks::named("").is_err());
}

#[test]
fn body_that_says_what_it_rides_is_not_marked_where_that_was_modelled_or_above() {
    let level = yard();
    let ride = log(|tick| (dvec3(22.0, 0.02 * tick, -20.0), Vec3::Y * PULL, true));
    assert_eq!(faults_with(&level, &ride, settings(&level)), [Mark::InsideWall, Mark::ThroughWall, Mark::Hovering]);
    let ride: Vec<Sample> = ride.into_iter().map(|sample| Sample { is_forced: true, ..sample }).collect();
    let (level, sentence) = run_to_end(without_platforms(&level, &["Lift".to_owned()].into())).unwrap();
    assert_eq!(faults_with(&level, &ride, settings(&level)), []);
    assert!(sentence.unwrap().contains("\"lift\""));
}

#[test]
fn log_that_says_it_flies_is_judged_as_a_sphere_unless_the_user_chooses() {
    let level = yard();
    let flies = |sample| Sample { mode: Some(LoggedMode::Fly), sphere_radius: Some(0.3), ..sample };
    let flight: Vec<Sample> = log(|_| (dvec3(0.0, 0.31, 0.0), Vec3::ZERO, false)).into_iter().map(flies).collect();
    assert_eq!(faults_with(&level, &flight, settings(&level)), []);
    let as_a_walker = PathSettings { is_mode_chosen: true, ..settings(&level) };
    assert_eq!(faults_with(&level, &flight, as_a_walker), [Mark::HangingInTheAir]);
}

#[test]
fn twenty_snags_along_one_seam_are_one_entry() {
    let level = yard();
    let mut samples: Vec<Sample> = Vec::new();
    for (z, x) in (0..20).map(|run| (f64::from(run) * 1.5 - 29.0, -0.1)).chain([(1.0, -12.0)]) {
        let run = log(|tick| (dvec3(x + (tick.min(30.0) - 30.0) / 15.0, 0.0, z), vec3(4.0, PULL, 0.0), true));
        let start = samples.len() as f64 / 60.0;
        samples.extend(run.into_iter().map(|sample| Sample {
            time: start + sample.time,
            teleport: sample.time == 0.0,
            ..sample
        }));
    }
    let mut tally = Tally::new(&level);
    for (number, (step, verdict)) in verify(&level, &samples, settings(&level)).enumerate() {
        tally.add(&Judged { number, time: samples[number].time, state: &step.after, velocity: Vec3::X, verdict });
    }
    let mut report = Vec::new();
    tally.write(&mut report, "sample").unwrap();
    let report = String::from_utf8(report).unwrap();
    assert_eq!(tally.summary(), "21 faults and 0 notes");
    assert_eq!(
        report.lines().filter_map(|line| Some(line.split_once(", met ")?.1)).collect::<std::collections::BTreeSet<_>>(),
        ["20 times", "once"].into(),
        "{report}"
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    /// The log has what the player wishes, which the body only follows by degrees.
    #[test]
    fn controller_that_accelerates_brakes_and_keeps_a_skin_has_no_fault(
        acceleration in 4.0..60.0f64,
        skin in 0.0..0.06f64,
        wishes in proptest::collection::vec((-8.0..8.0f64, -8.0..8.0f64, any::<bool>()), 3),
    ) {
        let (mut position, mut velocity) = (dvec3(0.0, skin, 3.0), DVec3::ZERO);
        let found = faults(|tick| {
            let (x, z, rests) = wishes[tick as usize / 40];
            let wish = if rests { DVec3::ZERO } else { dvec3(x, 0.0, z.max(-4.0)) };
            velocity = velocity.move_towards(wish, acceleration / 60.0);
            position += velocity / 60.0;
            position.z = position.z.min(AT_THE_WALL - skin);
            (position, wish.as_vec3(), true)
        });
        prop_assert_eq!(found, []);
    }

    #[test]
    fn our_own_walker_has_no_fault_in_the_keep(seed in any::<u64>()) {
        static KEEP: std::sync::LazyLock<Level> = std::sync::LazyLock::new(|| Level::built_in("keep"));
        let (level, mut random) = (&*KEEP, fastrand::Rng::with_seed(seed));
        let start = State::at(level.frame.local(dvec3(-1.0, 0.0, 11.0)), settings(level).bodies.current());
        let (mut sim, mut checker, mut velocity) = (Sim::new(start, 60.0), TickChecker::new(level, false), Vec3::ZERO);
        for tick in 0..900 {
            if tick % 60 == 0 {
                velocity = vec3(random.f32() - 0.5, 0.0, random.f32() - 0.6) * 12.0;
            }
            let input = Input { velocity, jump: random.f32() < 0.02, crouch: tick % 300 > 250, ..Input::default() };
            let faults = checker.tick(&mut sim, &input).verdict.faults;
            prop_assert!(faults.iter().all(|mark| mark == Mark::FellOut), "{:?} in tick {tick}", faults.names());
        }
    }
}
