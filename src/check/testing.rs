//! Rooms with planted faults, and a check whose every claim is replayed.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};

use super::{CheckSettings, Finding, FindingKind, Monitor, Report, Spot, Witness, check_level};
use crate::WalkerSize;
use crate::geom::Triangle;
use crate::level::tests::level_of;
use crate::level::{Level, Start};
use crate::scenes::grid;
use crate::sim::checker::TickChecker;
use crate::sim::{BodyConfig, State, WalkerConfig};
use crate::task::{TaskProgress, run_to_end};
use crate::testing::{Placement, cuboid};

const WALL_HEIGHT: f32 = 6.0;

/// A walled room of a random size, turned and shifted at random. The walker starts in its western
/// half, and a test plants its fault around x = 0 or east of that.
pub struct Room {
    pub rng: Rng,
    pub triangles: Vec<Triangle>,
    /// How far the room reaches from its middle along x and along z.
    half_length: f32,
    half_width: f32,
    placement: Placement,
}

impl Room {
    /// It has no floor yet.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (x, z) = (4.0 + rng.f32(), 2.5 + rng.f32());
        let translation = vec3(rng.f32(), rng.f32(), rng.f32()) * 60.0 - 30.0;
        // The search has its own axes, so rooms along them and at 45° are special cases.
        let turns = [0.0, 0.125].get(seed as usize).copied().unwrap_or(rng.f32());
        let placement = Placement { rotation: Quat::from_rotation_y(turns * TAU), translation };
        let corners = [vec3(-x, 0.0, -z), vec3(x, 0.0, -z), vec3(x, 0.0, z), vec3(-x, 0.0, z), vec3(-x, 0.0, -z)];
        let walls = corners.windows(2).flat_map(|ends| grid(ends[0], ends[1] - ends[0], Vec3::Y * WALL_HEIGHT, 1));
        Self { rng, triangles: walls.collect(), half_length: x, half_width: z, placement }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    pub fn add_floor(&mut self) {
        self.add_floor_with_hole(0.0);
    }

    /// Returns the middle of the square hole.
    pub fn add_floor_with_hole(&mut self, side: f32) -> Vec3 {
        let (x, z) = (self.half_length, self.half_width);
        let middle = vec3(self.between(0.5, 2.0), 0.0, self.between(-1.0, 1.0));
        let [min, max] = [middle - side / 2.0, middle + side / 2.0];
        for [x0, x1, z0, z1] in
            [[-x, min.x, -z, z], [max.x, x, -z, z], [min.x, max.x, -z, min.z], [min.x, max.x, max.z, z]]
        {
            self.triangles.extend(grid(vec3(x0, 0.0, z0), Vec3::Z * (z1 - z0), Vec3::X * (x1 - x0), 1));
        }
        middle
    }

    /// Returns the middle of the pit's floor.
    pub fn add_floor_with_pit(&mut self, side: f32, depth: f32) -> Vec3 {
        let middle = self.add_floor_with_hole(side) - Vec3::Y * depth;
        let half = vec3(side, 0.0, side) / 2.0;
        let shaft = cuboid(middle - half, (middle + half).with_y(0.0));
        self.triangles
            .extend(shaft.into_iter().filter(|triangle| triangle.corners.iter().any(|corner| corner.y < 0.0)));
        middle
    }

    /// A wall across the room with one opening. Returns the middle of its threshold.
    pub fn add_partition(&mut self, width: f32, height: f32) -> Vec3 {
        let (z, depth) = (self.between(-1.0, 1.0), self.between(0.1, 0.8));
        self.triangles.extend(cuboid(vec3(0.0, 0.0, -9.0), vec3(depth, WALL_HEIGHT, z - width / 2.0)));
        self.triangles.extend(cuboid(vec3(0.0, 0.0, z + width / 2.0), vec3(depth, WALL_HEIGHT, 9.0)));
        self.triangles.extend(cuboid(vec3(0.0, height, -9.0), vec3(depth, WALL_HEIGHT, 9.0)));
        vec3(0.0, 0.0, z)
    }

    /// Takes the western wall away, behind the start.
    pub fn remove_western_wall(&mut self) {
        let x = -self.half_length;
        self.triangles.retain(|triangle| triangle.corners.iter().any(|corner| corner.x != x));
    }

    /// Raises the eastern half of the floor.
    pub fn add_platform(&mut self, height: f32) {
        self.triangles.extend(cuboid(vec3(0.0, -0.1, -9.0), vec3(9.0, height, 9.0)));
    }

    pub fn check(&self, size: WalkerSize) -> Checked {
        let level = level_of(&self.placement.place_all(&self.triangles));
        let placement =
            Placement { translation: level.frame.local(self.placement.translation.into()), ..self.placement };
        let start = level.ground_under(placement.place(vec3(-3.0, WALL_HEIGHT - 0.1, -1.0)));
        let settings =
            CheckSettings::new(&level, &[Start::given(start)], WalkerConfig::new(size).unwrap(), 4.0).unwrap();
        Checked { report: check_and_replay(&level, settings), level, placement }
    }
}

pub struct Checked {
    pub level: Level,
    pub report: Report,
    pub placement: Placement,
}

impl Checked {
    pub fn kinds(&self) -> Vec<FindingKind> {
        self.report.findings.iter().map(|finding| finding.kind).collect()
    }

    /// Asserts that there is just one finding, of this kind.
    #[track_caller]
    pub fn only(&self, kind: FindingKind) -> &Finding {
        assert_eq!(
            self.kinds(),
            [kind],
            "in {} m², {:?}: {:#?}",
            self.report.reached_area(),
            self.placement,
            self.report.findings
        );
        &self.report.findings[0]
    }

    /// What it takes to get to a point of the room, and whether there is a way back. The routes are replayed.
    pub fn reach(&self, point: Vec3) -> Option<(super::Travel, bool)> {
        let goal = self.placement.place(point);
        let reach = self.report.reach(&self.level, &Spot::at(self.level.frame.in_file(goal)))?;
        if reach.returns {
            let end = replay(&self.level, &self.report, &reach.witness.and_back()).last().unwrap().clone();
            assert!(
                end.position.distance(self.report.settings.first_start()) < 0.01,
                "the way back ends at {}",
                end.position
            );
        }
        let end = replay(&self.level, &self.report, &reach.witness).last().unwrap().clone();
        assert!(end.position.distance(goal) < 2.3 * end.body.radius(), "the route to {goal} ends at {}", end.position);
        Some((reach.needs, reach.returns))
    }
}

pub fn run_check(level: &Level, settings: CheckSettings) -> Report {
    run_to_end(check_level(level, settings, &TaskProgress::default(), &Monitor::default()))
}

/// Asserts that each finding's route passes the finding, and ends as its kind must.
pub fn check_and_replay(level: &Level, settings: CheckSettings) -> Report {
    let walker = settings.walker;
    let report = run_check(level, settings);
    for finding in &report.findings {
        let states = replay(level, &report, &finding.witness);
        let end = states.last().unwrap();
        let distance = states.iter().map(|state| state.position.distance(finding.position)).fold(f32::MAX, f32::min);
        assert!(distance < 0.5, "the route keeps {distance} from {finding:#?}");
        assert_eq!(end.has_fallen_out(level), finding.kind == FindingKind::Fall, "{end:?} after {finding:#?}");
        assert_eq!(end.grounded, finding.kind != FindingKind::Fall, "{end:?} after {finding:#?}");
        assert_eq!(end.body != BodyConfig::Walk(walker), finding.kind == FindingKind::NearMiss);
    }
    report
}

/// Runs a route's inputs afresh from the start, and asserts that no tick is marked.
fn replay(level: &Level, report: &Report, witness: &Witness) -> Vec<State> {
    let route = report.route(level, witness).expect("the pilot bears the claim out");
    assert!(report.settings.starts.contains(&route.start()));
    let mut sim = route.sim_before(0);
    let mut checker = TickChecker::new(level, false);
    let mut states = vec![sim.state.clone()];
    for input in route.inputs() {
        assert_eq!(input.teleport, None);
        assert!(input.velocity.length() < 1.001 * report.settings.speed, "it runs at {}", input.velocity);
        assert_eq!(
            checker.tick(&mut sim, &input).verdict.marks.solver_faults().names(),
            [""; 0],
            "at {}",
            sim.state.position
        );
        states.push(sim.state.clone());
    }
    states
}
