//! Runs our own ticks under the [`Judge`], and adds the marks that need a look inside the solver.

use std::io::{self, Write};

use glam::{DVec3, Vec3};

use super::judge::{Judge, Move, Tolerances};
use super::marks::{Mark, Verdict};
use super::surroundings::{Surroundings, true_gap};
use super::{BodyConfig, Input, Mode, Sim, State};
use crate::body::WalkObserver;
use crate::bsp::SearchObserver;
use crate::level::{Frame, Level};
use crate::names::Named;
use crate::solver::{SolverObserver, StepKind};
use crate::{Contact, Solver};

pub const CSV_HEADER: &str = "tick,seconds,x,y,z,mode,solver,grounded,asked_speed,speed,depth,passes,marks,crouched,sphere_radius,teleport,pushed,vx,vy,vz";

/// In the file's units. A sample of a logged path has only the verdict and the velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TickStats {
    pub verdict: Verdict,
    /// What the player asked for, with the jump.
    pub velocity: Option<Vec3>,
    /// The deepest overlap that a pass found.
    pub depth: f32,
    pub passes: u32,
    /// Whether the body was put somewhere before it moved, and whether more than its own wish has moved it.
    pub was_placed: bool,
    pub was_moved: bool,
    /// From the body's surface to the nearest of all triangles, if brute force was asked for.
    pub true_gap: Option<f32>,
}

/// Runs ticks one after another, and judges each.
pub struct TickChecker<'a> {
    level: &'a Level,
    /// The level with every triangle in one leaf.
    brute_force: Option<Level>,
    judge: Judge<'a>,
    last_input: Option<Input>,
    observer: StepObserver,
    surroundings: Surroundings,
}

/// Collects what can only be seen while a tick runs.
#[derive(Default)]
struct StepObserver {
    max_depth: f64,
    steps: Vec<[Vec3; 2]>,
}

impl SearchObserver for StepObserver {
    /// So a replay keeps its gathers from tick to tick as a game does, and brute force checks that too.
    const IS_WATCHING: bool = false;
}

impl WalkObserver for StepObserver {
    fn started_over(&mut self) {
        self.max_depth = 0.0;
        self.steps.clear();
    }
}

impl SolverObserver for StepObserver {
    fn pass(&mut self, _: &Contact, depth: f64, _: DVec3) {
        self.max_depth = self.max_depth.max(depth);
    }

    fn step(&mut self, from: DVec3, to: DVec3, _: StepKind) {
        self.steps.push([from.as_vec3(), to.as_vec3()]);
    }
}

impl<'a> TickChecker<'a> {
    pub fn new(level: &'a Level, with_brute_force: bool) -> Self {
        let brute_force = with_brute_force.then(|| level.with_tree(level.tree.as_one_leaf()));
        let (observer, surroundings) = Default::default();
        Self { level, brute_force, judge: Judge::new(level, Tolerances::OWN), last_input: None, observer, surroundings }
    }

    pub fn tick(&mut self, sim: &mut Sim, input: &Input) -> TickStats {
        let before = sim.state.before_move(input, self.level.frame.up.vector());
        let brute_force_sim = self.brute_force.is_some().then(|| sim.clone());
        let observer = &mut self.observer;
        observer.started_over();
        sim.tick(self.level, input, observer);

        let after = &sim.state;
        let crossed = self.surroundings.first_crossed(self.level, &after.level, observer.steps.iter().copied());
        let steering = Input { look: None, ..*input };
        let last_input = self.last_input.replace(steering.held());
        let (radius, is_forced) = (after.body.radius(), sim.report.is_forced() || before.level.has_ended());
        let was_moved = is_forced || sim.report.ride.carried != Vec3::ZERO || after.momentum != Vec3::ZERO;
        let velocity = Some(asked_velocity(&before, input, self.level.frame.up.vector()));
        let mut verdict = self.judge.judge(&Move {
            is_forced,
            velocity,
            carried: sim.report.ride.carried,
            before,
            after: after.clone(),
            seconds: 1.0 / sim.tick_rate,
            uncertainty: 0.0,
            is_same_input: last_input == Some(steering),
            was_placed: last_input.is_none() || input.body.is_some() || input.teleport.is_some(),
            crossed: crossed.map(|hit| hit.triangle),
        });
        if sim.report.is_stuck || sim.report.ride.crushed_by.is_some() {
            verdict.add(Mark::Unresolved, 0.0, radius);
        }
        let (depth, passes) = (observer.max_depth as f32, sim.report.passes);
        let was_placed = input.body.is_some() || input.teleport.is_some();
        let mut stats = TickStats { verdict, velocity, depth, passes, was_placed, was_moved, true_gap: None };
        if let (Some(one_leaf), Some(mut brute_force_sim)) = (&self.brute_force, brute_force_sim)
            && after.body.mode() != Mode::Noclip
        {
            brute_force_sim.tick(one_leaf, input, &mut ());
            let true_gap = true_gap(self.level, after);
            let path_differs = after.body.solver() == Solver::Robust && brute_force_sim.state != *after;
            let gap_differs = (true_gap.min(Tolerances::OWN.reach * radius) - verdict.gap).abs() > 1e-5 * radius;
            if path_differs || gap_differs {
                stats.verdict.add(Mark::Disagrees, 0.0, radius);
            }
            stats.true_gap = Some(true_gap);
        }
        stats
    }
}

/// As another engine would log it: our walker ignores the upward part of a velocity, and has a key for jumping.
fn asked_velocity(before: &State, input: &Input, up: Vec3) -> Vec3 {
    let BodyConfig::Walk(walker) = before.body else { return input.velocity };
    let size = walker.size();
    // It may have to crouch first.
    let height = if input.jump && before.grounded { size.jump_height.min(size.crouch_jump_height) } else { 0.0 };
    input.velocity.reject_from_normalized(up) + up * (2.0 * size.gravity * height).sqrt()
}

/// `tick` counts from 1. No field holds a comma, or any text from a user's file.
pub fn write_csv_row(
    out: &mut dyn Write,
    frame: &Frame,
    tick: usize,
    tick_rate: f32,
    state: &State,
    stats: &TickStats,
) -> io::Result<()> {
    let seconds = tick as f32 / tick_rate;
    let DVec3 { x, y, z } = frame.in_file(state.position);
    let mode = state.body.mode().name();
    let solver = state.body.solver().name();
    let State { grounded, crouched, .. } = state;
    let sphere_radius = if state.body.mode() == Mode::Walk { String::new() } else { state.body.radius().to_string() };
    let TickStats { verdict: Verdict { asked_speed, speed, marks, .. }, depth, passes, was_placed, was_moved, .. } =
        stats;
    let marks = marks.names().join("; ");
    let velocity = stats.velocity.map_or(",,".into(), |Vec3 { x, y, z }| format!("{x},{y},{z}"));
    writeln!(
        out,
        "{tick},{seconds},{x},{y},{z},{mode},{solver},{grounded},{asked_speed},{speed},{depth},{passes},{marks},\
         {crouched},{sphere_radius},{was_placed},{was_moved},{velocity}"
    )
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, dvec3, vec3};

    use super::*;
    use crate::sim::marks::Marks;
    use crate::sim::{Bodies, BodyConfig, SphereConfig, State};
    use crate::solver::{Faults, FaultySphere};

    /// Every mark of two seconds at one velocity, with brute force on.
    fn marks(scene: &str, body: BodyConfig, start: DVec3, velocity: Vec3) -> Vec<&'static str> {
        let level = Level::built_in(scene);
        let state = State::at(level.frame.local(start), body);
        let mut sim = Sim::new(state, 60.0);
        let mut checker = TickChecker::new(&level, true);
        let input = Input { velocity, ..Input::default() };
        (0..120).map(|_| checker.tick(&mut sim, &input).verdict.marks).fold(Marks::default(), Marks::union).names()
    }

    #[test]
    fn robust_solver_gets_no_marks_in_the_hard_cases() {
        for scene in crate::level::BuiltIn::ALL.iter().skip(4) {
            let fly = Bodies::default_for(&Default::default()).for_mode(Mode::Fly);
            let walk = BodyConfig::Walk(
                crate::sim::WalkerConfig::new(crate::WalkerSize { radius: 0.5, ..Default::default() }).unwrap(),
            );
            for (body, speed) in [(fly, 1.0), (fly, 20.0), (walk, 1.0)] {
                let velocity = (scene.look_at - scene.eye).as_vec3() * speed + vec3(0.1, -1.0, 0.0);
                let has_no_floor =
                    body == walk && ["one-triangle", "three-walls", "tee", "toy-room"].contains(&scene.name);
                let expected: &[&str] = if has_no_floor { &["fell out of the level"] } else { &[] };
                assert_eq!(marks(scene.name, body, scene.eye, velocity), expected, "{}", scene.name);
            }
        }
    }

    #[test]
    fn faults_get_their_marks() {
        let classic = BodyConfig::Fly(SphereConfig::new(0.5, Solver::Classic).unwrap());
        assert!(marks("acute-corner", classic, dvec3(0.0, 2.0, 5.0), Vec3::NEG_Z * 4.0).contains(&"inside a wall"));
        assert_eq!(
            marks("thin-wall", classic, dvec3(1.0, 2.0, -1.0), Vec3::Z),
            ["through a wall", "thrown further than asked"]
        );
        let too_large = BodyConfig::Fly(SphereConfig::new(3.0, Solver::Robust).unwrap());
        assert!(
            marks("courtyard", too_large, dvec3(-19.5, 2.0, 4.0), Vec3::ZERO)
                .starts_with(&["unresolved", "inside a wall"])
        );
    }

    #[test]
    fn jump_away_from_the_foot_of_a_steep_slope_is_not_marked() {
        // The terracotta ramp in the east hall is a little too steep.
        let level = Level::built_in("courtyard");
        let body = Bodies::default_for(&level.frame).for_mode(Mode::Walk);
        let mut sim = Sim::new(State::at(level.frame.local(dvec3(18.0, 0.0, 8.0)), body), 60.0);
        let mut checker = TickChecker::new(&level, false);
        for tick in 0..150 {
            let input = Input { velocity: Vec3::X * 2.0, jump: tick == 60, ..Input::default() };
            assert_eq!(checker.tick(&mut sim, &input).verdict.marks.names(), [""; 0], "tick {tick}");
        }
    }

    #[test]
    fn fall_out_of_the_level_is_marked_but_is_no_fault_of_the_solver() {
        let walker = Bodies::default_for(&Default::default()).for_mode(Mode::Walk);
        assert_eq!(marks("stairs", walker, dvec3(-900.0, 0.0, 0.0), Vec3::ZERO), ["fell out of the level"]);
        assert_eq!(Marks::from_iter([Mark::FellOut]).solver_faults(), Marks::default());
    }

    #[test]
    fn seam_that_catches_a_sphere_is_marked() {
        let level = Level::built_in("tiled-wall");
        let run = |faults| {
            let body = Bodies::default_for(&level.frame).for_mode(Mode::Fly);
            let mut sim = Sim::new(State::at(level.frame.local(dvec3(3.0, 0.5, 3.4)), body), 60.0);
            sim.faulty_sphere = FaultySphere::new(faults);
            let mut checker = TickChecker::new(&level, false);
            let input = Input { velocity: vec3(-6.0, -9.0, 0.0), ..Input::default() };
            (0..50).map(|_| checker.tick(&mut sim, &input).verdict.marks).fold(Marks::default(), Marks::union).names()
        };
        assert_eq!(run(Faults::default()), [""; 0]);
        assert_eq!(
            run(Faults { listed_order: true, ..Faults::default() }),
            ["slowed on open ground", "kicked sideways"]
        );
    }
}
