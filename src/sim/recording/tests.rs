use std::path::Path;

use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::Recording;
use crate::Solver;
use crate::level::{Level, Loading, Request, Source, TreeChoice};
use crate::sim::history::History;
use crate::sim::{Input, Mode, Setup, Sim, State};
use crate::testing::{damage, seeded};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pond-v1.json");

fn replay(path: &Path) -> (Level, History) {
    let recording = Recording::read(path).unwrap();
    let level = recording.request(path).open(&Loading::default()).unwrap();
    assert_eq!(recording.warning_about(&level), None);
    let history = History::of(&recording.script(&level.frame).unwrap(), &level, &Default::default()).unwrap();
    (level, history)
}

#[test]
fn recording_of_version_1_opens_whole() {
    let (level, history) = replay(Path::new(FIXTURE));
    let states: Vec<State> = history.states().collect();
    let height = |tick: usize| level.frame.in_file(states[tick].position).z;
    assert!(
        height(0) > 40.0
            && !states[0].grounded
            && states[59].grounded
            && states[59].crouched
            && height(59).abs() < 0.01
    );
    assert_eq!((states.len(), states[89].setup.solver, height(89)), (90, Solver::Classic, 20.0));
    assert_eq!(history.inputs().next().unwrap().look, Some(Vec3::NEG_Y));
}

#[test]
fn any_range_of_a_history_replays_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("runs")).unwrap();
    std::fs::write(folder.path().join("pond.obj"), include_str!("../../../tests/fixtures/pond.obj")).unwrap();
    let request = Request {
        scale: Some(0.013),
        also_exclude: vec!["water".into()],
        ..Request::new(Source::File(folder.path().join("pond.obj")))
    };
    let level = request.open(&Loading::default()).unwrap();
    let [walker, sphere] = [Mode::Walk, Mode::Fly].map(|mode| Setup::new(mode, &level.frame));

    let mut sim = Sim::new(State::at(level.spawn().eye, walker), 60.0);
    let mut history = History::new(sim.state, sim.tick_rate);
    for tick in 0..200 {
        let input = Input {
            velocity: vec3((tick / 7) as f32 * 0.37, -31.3, -1.1),
            jump: tick == 50,
            crouch: tick > 55,
            set: (tick == 130).then_some(Setup { solver: Solver::Classic, ..sphere }),
            teleport: (tick == 160).then_some(level.spawn().eye + Vec3::X * 1e-9),
            look: Some(Vec3::X),
        };
        sim.tick(&level, &input, &mut ());
        history.push(input, sim.state);
    }
    for first in [0, 60, 140] {
        let (part, path) = (history.part(first..200), folder.path().join("runs/run.json"));
        Recording::save(&part, &level, TreeChoice::default(), &path).unwrap();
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
        if let Ok(script) = Recording::parse(&crate::text::decode(&file)).and_then(|recording| recording.script(&LEVEL.frame)) {
            let mut sim = Sim::new(script.start, script.tick_rate);
            script.inputs().take(200).for_each(|input| sim.tick(&LEVEL, &input, &mut ()));
            prop_assert!(sim.state.position.is_finite());
        }
    }
}
