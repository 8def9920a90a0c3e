//! Trips that start all over a level, and that spend most of their ticks against something.

use anyhow::{Result, ensure};
use bspwalk::geom::Triangle;
use bspwalk::glam::Vec3;
use bspwalk::{Bsp, BuildOptions, WalkerSize};
use fastrand::Rng;

use crate::controller::{Body, Controller, Trip};
use crate::level::Level;
use crate::ours::Ours;
use crate::random;

const TRIPS: usize = 100;
const TRIP_TICKS: usize = 120;
const MAX_TRIES: usize = 2000 * TRIPS;

/// A level of more triangles than this gets fewer trips, since a peer's tick can take many milliseconds there.
const DENSE_TRIANGLES: usize = 80_000;
const DENSE_TRIPS: usize = 10;

/// In metres a second.
const SPEEDS: [f32; 2] = [1.0, 10.0];

/// A trip is kept if this share of its ticks touch an obstacle. It is over a half, since the peers' paths differ.
const MIN_CONTACT_SHARE: f64 = 0.6;

/// A body touches what is within this many metres of it. That is more than any peer's skin.
const TOUCH: f32 = 0.05;

/// A triangle that is tilted by more than this many degrees is a wall, a stair's riser or a slope.
const MAX_FLAT_TILT: f32 = 10.0;

/// The program's presets other than the default. Each is given as its radius, height, step height, slope limit and gravity.
const PRESETS: [[f32; 5]; 4] = [
    [0.58, 2.16, 0.3, 45.0, 15.0],
    [0.34, 1.76, 0.45, 44.765, 9.8],
    [0.5, 2.0, 0.146, 45.0, 9.8],
    [0.4064, 1.4224, 0.4572, 45.57, 20.32],
];

fn walker(number: usize) -> WalkerSize {
    let mut size = WalkerSize::default();
    if let Some(&preset) = PRESETS.get(number % (PRESETS.len() + 1)) {
        [size.radius, size.height, size.step_height, size.max_slope, size.gravity] = preset;
    }
    size
}

/// Whether a triangle, whichever way it faces, is within `degrees` of level.
fn is_level(triangle: &Triangle, degrees: f32) -> bool {
    triangle.normal().y.abs() >= degrees.to_radians().cos()
}

/// The level without its flat ground. It judges every side's contacts by the same rule.
pub struct Obstacles(Bsp);

impl Obstacles {
    pub fn of(level: &Level) -> Result<Self> {
        let tilted = level.triangles().filter(|triangle| !is_level(triangle, MAX_FLAT_TILT));
        Ok(Self(Bsp::build(tilted, BuildOptions::default())?))
    }

    /// How many of the positions touch one.
    pub fn contacts(&self, body: Body, path: &[Vec3]) -> usize {
        let touches = |ball| self.0.closest_point(ball, body.radius() + TOUCH).is_some();
        path.iter().filter(|position| body.balls(**position).any(touches)).count()
    }
}

/// Picks points of the ground that faces up, evenly by area.
pub struct Floors {
    triangles: Vec<Triangle>,
    area_up_to: Vec<f64>,
}

impl Floors {
    pub fn of(level: &Level) -> Self {
        let is_floor = |triangle: &Triangle| triangle.normal().y > 0.0 && is_level(triangle, 40.0);
        let triangles: Vec<Triangle> = level.triangles().filter(is_floor).collect();
        let add = |sum: &mut f64, triangle: &Triangle| {
            *sum += f64::from(triangle.area());
            Some(*sum)
        };
        Self { area_up_to: triangles.iter().scan(0.0, add).collect(), triangles }
    }

    pub fn point(&self, rng: &mut Rng) -> Option<Vec3> {
        let area = rng.f64() * self.area_up_to.last()?;
        Some(random::point_on(&self.triangles[self.area_up_to.partition_point(|sum| *sum < area)], rng))
    }
}

/// Random trips are tried with our controller, and kept if they touch enough and stay over the ground.
pub fn trips(level: &Level, walks: bool, obstacles: &Obstacles) -> Result<Vec<Trip>> {
    let rng = &mut Rng::with_seed(random::SEED);
    let (mut ours, floors) = (Ours::new(level)?, Floors::of(level));
    let count = if level.indices.len() > DENSE_TRIANGLES { DENSE_TRIPS } else { TRIPS };
    let mut trips = Vec::new();
    for _ in 0..MAX_TRIES {
        let Some(floor) = floors.point(rng).filter(|_| trips.len() < count) else { break };
        let size = walker(trips.len());
        let (body, lift) = if walks { (Body::Walk(size), 0.2) } else { (Body::Fly(size.radius), size.radius + 0.3) };
        let start = floor + Vec3::Y * lift;
        if body.balls(start).any(|ball| ours.tree.closest_point(ball, size.radius + TOUCH).is_some()) {
            continue;
        }
        let velocities = random::velocities(rng, TRIP_TICKS, if walks { 0.0 } else { 0.4 }, SPEEDS);
        let path: Vec<Vec3> =
            velocities.iter().copied().map(ours.spawn(body, start)?).map(|moved| moved.position).collect();
        let end = path[TRIP_TICKS - 1];
        let is_over_ground = ours.tree.intersect(end + Vec3::Y * size.radius, end - Vec3::Y * 10.0).is_some();
        if is_over_ground && obstacles.contacts(body, &path) as f64 >= MIN_CONTACT_SHARE * TRIP_TICKS as f64 {
            trips.push(Trip { body, start, velocities });
        }
    }
    ensure!(
        trips.len() == count,
        "{}: it has too few floors by a wall or a slope; check its axis and scale",
        level.name
    );
    Ok(trips)
}
