//! Each role at work, in ticks that no rule may mark.

use approx::assert_abs_diff_eq;
use glam::{Vec3, vec3};

use super::checker::TickChecker;
use super::history::History;
use super::presets::Preset;
use super::recording::{Recording, write_recording};
use super::{BodyConfig, Input, Sim, State, TICK_RATE, WalkerConfig};
use crate::entity::Phase;
use crate::files::MemoryFiles;
use crate::level::tests::{Block, level_with_roles, open_now};
use crate::level::{Level, TreeChoice};
use crate::task::run_to_end;
use crate::{Progress, WalkerSize};

const FLOOR: Block = ("Floor", [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
const EAST: Vec3 = vec3(3.0, 0.0, 0.0);

struct Game<'a> {
    level: &'a Level,
    sim: Sim,
    checker: TickChecker<'a>,
    history: History,
    events: Vec<String>,
}

impl<'a> Game<'a> {
    fn new(level: &'a Level, feet: Vec3) -> Self {
        Self::with_size(level, feet, WalkerSize::default())
    }

    fn with_size(level: &'a Level, feet: Vec3, size: WalkerSize) -> Self {
        let body = BodyConfig::Walk(WalkerConfig::new(size).unwrap());
        let start = State::at(level.frame.local(feet.into()), body).in_level(level.first_state());
        let (sim, history) = (Sim::new(start.clone(), TICK_RATE), History::new(start, TICK_RATE));
        // Brute force is slow in a built-in level.
        let checker = TickChecker::new(level, level.mesh.faces.len() < 200);
        Self { level, sim, checker, history, events: Vec::new() }
    }

    fn tick(&mut self, input: Input) {
        let marks = self.checker.tick(&mut self.sim, &input).verdict.marks;
        assert_eq!(marks.names(), [""; 0], "in tick {}, at {}", self.history.len(), self.feet());
        self.history.push(input, self.sim.state.clone());
        self.events.extend(self.sim.report.events.iter().map(|event| event.describe(self.level)));
    }

    fn hold(&mut self, ticks: u32, velocity: Vec3) {
        (0..ticks).for_each(|_| self.tick(Input { velocity, ..Input::default() }));
    }

    /// Runs or swims at a point, until `is_done`.
    fn go_until(&mut self, point: Vec3, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..1200 {
            if is_done(self) {
                return;
            }
            self.hold(1, ((point - self.feet()) * TICK_RATE).clamp_length_max(4.0));
        }
        panic!("on the way to {point}, it stays at {} after {:?}", self.feet(), self.events);
    }

    fn go(&mut self, point: Vec3) {
        self.go_until(point, |game| game.feet().distance(point) < 0.05);
    }

    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let ticks = (0..1200).position(|_| {
            self.hold(1, Vec3::ZERO);
            is_done(self)
        });
        assert!(ticks.is_some(), "it waits for ever at {}", self.feet());
    }

    fn feet(&self) -> Vec3 {
        self.level.frame.in_file(self.sim.state.position).as_vec3()
    }

    /// How far a mover is from where it is modelled.
    fn shift_of(&self, name: &str) -> Vec3 {
        let (id, mover) = self.level.movers().find(|(id, _)| self.level.entities[*id as usize].name == name).unwrap();
        mover.motion.pose(id, &self.sim.state.level).translation
    }

    #[track_caller]
    fn assert_at(&self, feet: Vec3) {
        assert!(self.feet().abs_diff_eq(feet, 0.02), "it is at {}", self.feet());
    }
}

#[test]
fn door_opens_for_its_key_and_only_a_plain_one_shuts_again() {
    let blocks = [FLOOR, ("Door", [0.0, 0.0, -9.0], [0.1, 2.5, 9.0]), ("Key", [-4.1, 0.9, 2.9], [-3.9, 1.1, 3.1])];
    let locked =
        level_with_roles(&blocks, r#"{"Door": {"role": "door", "needs": "k*"}, "Key": {"role": "key"}}"#).unwrap();
    let mut game = Game::new(&locked, vec3(-4.0, 0.0, 0.0));
    game.hold(120, EAST);
    game.assert_at(vec3(-0.35, 0.0, 0.0));
    game.go(vec3(-4.0, 0.0, 3.0));
    game.go(vec3(6.0, 0.0, 3.0));
    game.hold(600, Vec3::ZERO);
    assert_eq!(game.events, ["took Key"]);
    assert_eq!(game.shift_of("Door"), Vec3::Y * 2.5);

    let plain = level_with_roles(&blocks, r#"{"Door": {"role": "door", "wait": 1}}"#).unwrap();
    let mut game = Game::new(&plain, vec3(-4.0, 0.0, 0.0));
    game.go(Vec3::ZERO);
    game.hold(300, Vec3::ZERO);
    game.go(vec3(1.96, 0.0, 0.0));
    game.hold(58, Vec3::ZERO);
    assert_eq!(game.shift_of("Door").y, 2.5);
    game.hold(27, Vec3::ZERO);
    let half_shut = game.shift_of("Door").y;
    assert_abs_diff_eq!(half_shut, 1.25, epsilon = 0.11);
    game.hold(5, -EAST);
    assert!((half_shut..half_shut + 0.26).contains(&game.shift_of("Door").y), "{}", game.shift_of("Door"));
}

#[test]
fn lift_that_is_flush_with_its_floor_rises_stays_and_waits_over_a_head() {
    let blocks = [FLOOR, ("Lift", [-1.0, -0.2, -1.0], [1.0, 0.0, 1.0])];
    let level = level_with_roles(&blocks, r#"{"Lift": {"role": "lift", "rise": 4, "speed": 8}}"#).unwrap();
    let mut game = Game::new(&level, Vec3::ZERO);
    game.hold(300, Vec3::ZERO);
    game.assert_at(Vec3::Y * 4.0);
    assert!(game.history.states().all(|state| state.grounded));
    game.hold(40, EAST);
    game.go(Vec3::ZERO);
    let under_the_lift = game.feet();
    game.hold(300, Vec3::ZERO);
    game.assert_at(under_the_lift);
    assert_abs_diff_eq!(game.shift_of("Lift").y, 2.02, epsilon = 0.021);
    game.hold(90, EAST);
    assert_eq!(game.shift_of("Lift"), Vec3::ZERO);
}

#[test]
fn ram_pushes_the_body_up_to_a_wall_and_waits() {
    let blocks = [FLOOR, ("Wall", [3.0, 0.0, -9.0], [3.1, 3.0, 9.0]), ("Ram", [-2.0, 0.0, -2.0], [-1.0, 3.0, 2.0])];
    let level = level_with_roles(&blocks, r#"{"Ram": {"role": "platform", "to": [2.5, 0, 0], "speed": 7}}"#).unwrap();
    let mut game = Game::new(&level, Vec3::ZERO);
    game.hold(240, Vec3::ZERO);
    assert_abs_diff_eq!(game.feet().x, 2.635, epsilon = 0.016);
}

#[test]
fn ladder_is_climbed_hung_on_and_let_go_with_or_without_a_wall() {
    let ladders = [([-0.05, 0.0, -0.3], [0.0, 4.0, 0.3]), ([-0.9, 0.0, -0.6], [0.0, 5.0, 0.6])];
    for ((min, max), underside) in ladders.into_iter().zip([3.8, 0.0]).chain(ladders.into_iter().zip([0.0])) {
        let blocks = [FLOOR, ("Ledge", [0.0, underside, -9.0], [9.0, 4.0, 9.0]), ("Ladder", min, max)];
        let level = level_with_roles(&blocks, r#"{"Ladder": {"role": "ladder"}}"#).unwrap();
        let mut game = Game::new(&level, vec3(-3.0, 0.0, 0.0));
        game.go_until(Vec3::X * 9.0, |game| game.feet().y > 1.0);
        let held = game.feet();
        game.hold(60, Vec3::ZERO);
        game.assert_at(held);
        game.tick(Input { jump: true, ..Input::default() });
        game.wait_until(|game| game.sim.state.grounded);
        assert!(game.feet().x < held.x - 1.0, "it lands at {}", game.feet());
        game.go_until(Vec3::X * 9.0, |game| game.feet().x > 2.0 && game.sim.state.grounded);
        assert_abs_diff_eq!(game.feet().y, 4.0, epsilon = 0.01);
        game.hold(240, -EAST);
        assert_abs_diff_eq!(game.feet().y, 0.0, epsilon = 0.01);
    }
}

#[test]
fn ladder_that_is_deep_or_ends_a_step_short_is_climbed_even_at_a_slant() {
    for (min, max) in [([-0.6, 0.0, -0.25], [0.0, 4.0, 0.25]), ([-0.05, 0.0, -0.3], [0.0, 3.7, 0.3])] {
        let blocks = [FLOOR, ("Ledge", [0.0, 0.0, -9.0], [9.0, 4.0, 9.0]), ("Ladder", min, max)];
        let level = level_with_roles(&blocks, r#"{"Ladder": {"role": "ladder"}}"#).unwrap();
        let mut game = Game::new(&level, vec3(-3.0, 0.0, 0.0));
        game.hold(60, EAST);
        game.hold(180, EAST + Vec3::Z);
        assert_abs_diff_eq!(game.feet().y, 4.0, epsilon = 0.01);
    }
}

#[test]
fn lift_goes_far_under_the_level_and_nobody_falls_out() {
    let level = level_with_roles(
        &[FLOOR, ("Lift", [10.0, -0.2, -1.0], [12.0, 0.0, 1.0])],
        r#"{"Lift": {"role": "lift", "rise": -30, "speed": 9}}"#,
    )
    .unwrap();
    let mut game = Game::new(&level, Vec3::X * 11.0);
    game.hold(300, Vec3::ZERO);
    game.assert_at(vec3(11.0, -30.0, 0.0));
}

#[test]
fn water_surface_floods_what_is_under_a_bridge() {
    let blocks = [FLOOR, ("Bridge", [-2.0, 2.5, -9.0], [2.0, 4.0, 9.0]), ("Pool", [-9.0, 2.99, -9.0], [9.0, 3.0, 9.0])];
    let level = level_with_roles(&blocks, r#"{"Pool": {"role": "water"}}"#).unwrap();
    let mut game = Game::new(&level, vec3(-4.0, 0.5, 0.0));
    game.hold(160, EAST);
    game.assert_at(vec3(4.0, 0.5, 0.0));
}

#[test]
fn swimmer_of_any_preset_climbs_a_low_rim_but_not_a_high_one() {
    for (size, (surface, gets_out)) in [Preset::Default, Preset::Unreal]
        .map(Preset::size)
        .into_iter()
        .flat_map(|size| [(size, (2.55, true)), (size, (2.4, false))])
    {
        let blocks = [
            FLOOR,
            ("Bank", [2.0, 0.0, -9.0], [9.0, 3.0, 9.0]),
            ("Pool", [-9.0, surface - 0.01, -9.0], [2.0, surface, 9.0]),
        ];
        let level = level_with_roles(&blocks, r#"{"Pool": {"role": "water"}}"#).unwrap();
        let mut game = Game::with_size(&level, vec3(-2.0, 5.0, 0.0), size);
        game.hold(120, Vec3::ZERO);
        assert!((0.1..surface - 1.0).contains(&game.feet().y), "a fall ends at {}", game.feet());
        game.hold(60, Vec3::Y * 3.0);
        assert_abs_diff_eq!(game.feet().y, surface - size.height / 2.0, epsilon = 0.05);
        game.hold(180, EAST);
        assert_eq!(game.feet().y > 2.99, gets_out, "it ends at {}", game.feet());
        assert!(level.liquid_at(level.frame.local(vec3(0.0, -0.5, 0.0).into())).is_none(), "it is wet under the floor");
    }
}

#[test]
fn teleporters_lead_to_each_other_and_a_launcher_lands_the_body_on_its_mark() {
    let blocks = [FLOOR, ("A", [-6.0, 0.0, -1.0], [-5.0, 2.0, 1.0]), ("B", [5.0, 0.0, -1.0], [6.0, 2.0, 1.0])];
    let pair = level_with_roles(
        &blocks,
        r#"{"A": {"role": "teleporter", "to": "B"}, "B": {"role": "teleporter", "to": "A"}}"#,
    )
    .unwrap();
    let mut game = Game::new(&pair, Vec3::ZERO);
    game.go_until(Vec3::X * 9.0, |game| !game.events.is_empty());
    game.hold(60, Vec3::ZERO);
    game.assert_at(Vec3::X * -5.5);
    assert_eq!(game.events, ["teleported"]);

    let pad = level_with_roles(&blocks, r#"{"B": {"role": "launcher", "to": [-5.5, 2, 0], "rise": 3}}"#).unwrap();
    let mut game = Game::new(&pad, Vec3::Z * 0.5);
    game.go_until(Vec3::X * 9.0, |game| !game.events.is_empty());
    game.wait_until(|game| game.sim.state.grounded);
    assert!(game.feet().abs_diff_eq(vec3(-5.5, 2.0, 0.0), 0.11), "it lands at {}", game.feet());
    assert_abs_diff_eq!(
        game.history.states().map(|state| pad.frame.in_file(state.position).y).fold(0.0, f64::max),
        5.0,
        epsilon = 0.01
    );
}

#[test]
fn thin_volume_kills_a_fast_body_which_stays_until_the_level_starts_again() {
    let level =
        level_with_roles(&[FLOOR, ("Wire", [3.0, 0.0, -9.0], [3.01, 1.0, 9.0])], r#"{"Wire": {"role": "kill"}}"#)
            .unwrap();
    let mut game = Game::new(&level, Vec3::ZERO);
    game.hold(30, EAST * 40.0);
    game.assert_at(Vec3::X * 4.0);
    assert_eq!(game.events, ["died"]);
    game.tick(Input { restart: true, velocity: EAST * 20.0, ..Input::default() });
    game.assert_at(Vec3::X * 5.0);
}

#[test]
fn causeway_can_be_played_to_its_exit_and_any_part_of_that_replays_exactly() {
    let level = Level::built_in("causeway");
    let mut game = Game::new(&level, vec3(2.0, 4.0, 12.5));
    let has = |event: &'static str| move |game: &Game| game.events.iter().any(|other| other == event);
    game.go_until(vec3(-3.75, 1.0, 6.0), has("took gold key"));
    game.go_until(vec3(-3.75, 4.0, 6.0), |game| game.feet().y > 2.7);
    game.go(vec3(0.0, 4.0, 5.0));
    game.go(vec3(0.0, 4.0, -3.5));
    game.wait_until(|game| game.shift_of("ferry").z < -1.0);
    game.wait_until(|game| game.shift_of("ferry") == Vec3::ZERO);
    game.go(vec3(0.0, 4.0, -5.5));
    game.wait_until(|game| game.shift_of("ferry").z < -4.99);
    game.go(vec3(0.0, 4.0, -23.0));
    game.wait_until(|game| game.shift_of("ram").x < -1.0);
    game.wait_until(|game| game.shift_of("ram") == Vec3::ZERO);
    game.go_until(vec3(0.0, 9.0, -41.5), |game| game.feet().z < -41.0);
    game.wait_until(|game| game.feet().y > 18.14);
    game.go_until(vec3(0.0, 18.0, -99.0), has("teleported"));
    game.go_until(vec3(9.0, 11.0, 0.0), has("exited"));
    assert_eq!(game.events, ["took gold key", "launched", "teleported", "exited"]);
    assert_eq!(game.sim.state.level.phase, Phase::Exited);

    let path = std::path::Path::new("part.run.json");
    for first in [0, 400, game.history.len() - 200] {
        let (part, mut bytes) = (game.history.part(first..game.history.len()), Vec::new());
        write_recording(&part, &level, TreeChoice::default(), &MemoryFiles::default(), path, &mut bytes).unwrap();
        let files = MemoryFiles::default().with(path, bytes);
        let recording = Recording::read(&files, path).unwrap();
        let reopened = open_now(&recording.request(&files, path), &files).unwrap();
        let replayed = run_to_end(recording.script(&reopened).unwrap().run(&reopened, &Progress::new())).unwrap();
        assert!(replayed.states().eq(part.states()), "from tick {first}");
    }
}
