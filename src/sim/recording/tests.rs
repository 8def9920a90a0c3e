use std::path::Path;

use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::{Recording, write_recording};
use crate::Solver;
use crate::files::{Disk, decode_text, write_atomically};
use crate::level::tests::open_now;
use crate::level::{Level, LevelRequest, Source, TreeChoice, find_spawn};
use crate::sim::history::History;
use crate::sim::presets::Preset;
use crate::sim::{Bodies, BodyConfig, Input, Mode, Sim, SphereConfig, State};
use crate::task::run_to_end;
use crate::testing::{damage, seeded};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pond-v1.json");

fn replay(path: &Path) -> (Level, History) {
    let recording = Recording::read(&Disk, path).unwrap();
    let level = open_now(&recording.request(&Disk, path), &Disk).unwrap();
    assert_eq!(recording.warning_about(&level), None);
    let history = run_to_end(recording.script(&level).unwrap().run(&level, &Default::default())).unwrap();
    assert_eq!(recording.warning_about_end(&level.frame, &history.end()), None);
    (level, history)
}

#[test]
fn recording_of_version_1_opens_whole() {
    let (level, history) = replay(Path::new(FIXTURE));
    let states: Vec<State> = history.states().collect();
    let height = |tick: usize| level.frame.in_file(states[tick].position).z;
    assert_eq!(states.len(), 90);
    assert!(height(0) > 40.0, "the jump has not gone on: {}", height(0));
    assert!(!states[0].grounded);
    assert!(states[59].grounded);
    assert!(states[59].crouched);
    assert!(height(59).abs() < 0.01, "it stands at {}", height(59));
    assert_eq!(states[89].body.solver(), Solver::Classic);
    assert_eq!(height(89), 20.0);
    assert_eq!(history.inputs().next().unwrap().look, Some(Vec3::NEG_Y));
}

#[test]
fn recording_of_version_2_opens_whole() {
    let (level, history) = replay(&Path::new(FIXTURE).with_file_name("pond-v2.json"));
    let feet: Vec<_> = history.states().map(|state| level.frame.in_file(state.position)).collect();
    assert!((100_160.0..100_170.0).contains(&feet[89].x), "its momentum has taken it to {}", feet[89]);
    assert!((feet[89].z - 230.0).abs() < 0.1, "the lift has taken it to {}", feet[89]);
    assert!((feet[99].z - 30.0).abs() < 0.1, "after the restart it is at {}", feet[99]);
}

#[test]
fn recording_with_a_gravity_and_an_end_opens_whole() {
    let (_, history) = replay(&Path::new(FIXTURE).with_file_name("stairs-v1-gravity.json"));
    let BodyConfig::Walk(walker) = history.end().body else { panic!("it does not walk") };
    let recorded = crate::WalkerSize { jump_height: 1.157, crouch: crate::Crouch::TwoThirds, ..Preset::Quake.size() };
    assert_eq!(walker.size(), recorded);
}

#[test]
fn any_range_of_a_history_replays_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("runs")).unwrap();
    std::fs::write(folder.path().join("pond.obj"), include_str!("../../../tests/fixtures/pond.obj")).unwrap();
    let request = LevelRequest {
        scale: Some(0.013),
        exclude: vec!["water".into()],
        ..LevelRequest::new(Source::File(folder.path().join("pond.obj")))
    };
    let level = open_now(&request, &Disk).unwrap();
    let [walker, sphere] = [Mode::Walk, Mode::Fly].map(|mode| Bodies::default_for(&level.frame).for_mode(mode));

    let mut sim = Sim::new(State::at(find_spawn(&level).eye, walker), 60.0);
    let mut history = History::new(sim.state.clone(), sim.tick_rate);
    for tick in 0..200 {
        let input = Input {
            restart: false,
            uses: tick == 9,
            velocity: vec3((tick / 7) as f32 * 0.37, -31.3, -1.1),
            jump: tick == 50,
            crouch: tick > 55,
            body: (tick == 130)
                .then_some(BodyConfig::Fly(SphereConfig::new(sphere.radius(), Solver::Classic).unwrap())),
            teleport: (tick == 160).then_some(find_spawn(&level).eye + Vec3::X * 1e-9),
            look: Some(Vec3::X),
        };
        sim.tick(&level, &input, &mut ());
        history.push(input, sim.state.clone());
    }
    for first in [0, 60, 140] {
        let part = history.part(first..200);
        let path = folder.path().join("runs/run.json");
        write_atomically(&path, |out| write_recording(&part, &level, TreeChoice::default(), &Disk, &path, out))
            .unwrap();
        assert!(replay(&path).1.states().eq(part.states()), "from tick {first}");
        assert!(std::fs::read_to_string(path).unwrap().contains("\"../pond.obj\""));
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn damaged_recording_runs_or_is_refused(damage in damage()) {
        static LEVEL: std::sync::LazyLock<Level> = std::sync::LazyLock::new(|| replay(Path::new(FIXTURE)).0);
        let file = damage.done_to(&std::fs::read(FIXTURE).unwrap());
        if let Ok(script) = Recording::parse(&decode_text(&file)).and_then(|recording| recording.script(&LEVEL)) {
            let mut sim = Sim::new(script.start.clone(), script.tick_rate);
            script.inputs().take(200).for_each(|input| sim.tick(&LEVEL, &input, &mut ()));
            prop_assert!(sim.state.position.is_finite());
        }
    }
}
