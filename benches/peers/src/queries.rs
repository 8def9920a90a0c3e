//! Single queries and builds: their inputs, and timing them.

use std::hint::black_box;
use std::time::Instant;

use bspwalk::glam::Vec3;
use fastrand::Rng;

use crate::level::Level;
use crate::random;
use crate::report::Measured;
use crate::task::Task;

pub const SPHERE_RADIUS: f32 = 0.5;

/// How far a closest point is looked for, in metres.
pub const CLOSEST_REACH: f32 = 2.0;

const QUERIES: usize = 2000;
const RAY_LENGTH: f32 = 10.0;
const CAST_LENGTH: f32 = 3.0;

/// Each round times every side once, and the best round of each counts.
const ROUNDS: usize = 5;

/// Does a whole task once, and returns how much it did: hits, metres to the closest points, or triangles.
pub type Runner<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// They are spread evenly over the triangles, and so gather where the level is dense.
pub struct Queries {
    pub rays: Vec<(Vec3, Vec3)>,
    /// Each starts clear of the level.
    pub casts: Vec<(Vec3, Vec3)>,
    pub points: Vec<Vec3>,
}

impl Queries {
    pub fn new(level: &Level, tree: &bspwalk::Bsp) -> Self {
        let rng = &mut Rng::with_seed(random::SEED);
        let triangles: Vec<_> = level.triangles().collect();
        let mut segment = |reach: f32, length: f32| {
            let surface = random::point_on(&triangles[rng.usize(..triangles.len())], rng);
            let from = surface + random::direction(rng) * reach * rng.f32();
            (from, from + random::direction(rng) * length)
        };
        let rays = (0..QUERIES).map(|_| segment(1.0, RAY_LENGTH)).collect();
        let points = (0..QUERIES).map(|_| segment(1.0, 0.0).0).collect();
        let is_clear = |(from, _): &(Vec3, Vec3)| tree.closest_point(*from, 1.01 * SPHERE_RADIUS).is_none();
        let casts = std::iter::repeat_with(|| segment(2.0, CAST_LENGTH)).filter(is_clear).take(QUERIES).collect();
        Self { rays, casts, points }
    }
}

/// How many of the inputs give a result.
pub fn count_hits<T: Copy, R>(inputs: &[T], query: impl Fn(T) -> Option<R>) -> f64 {
    inputs.iter().filter_map(|input| black_box(query(*input))).count() as f64
}

pub fn time_runners(task: Task, runners: &mut [(&'static str, Runner)]) -> Vec<Measured> {
    let count = if task == Task::Build { 1.0 } else { QUERIES as f64 };
    let mut results: Vec<_> =
        runners.iter().map(|(side, _)| Measured { side, ns: f64::INFINITY, work: 0.0, ticks: None }).collect();
    for _ in 0..ROUNDS {
        for ((_, run), result) in runners.iter_mut().zip(&mut results) {
            let started = Instant::now();
            result.work = black_box(run());
            result.ns = result.ns.min(started.elapsed().as_nanos() as f64 / count);
        }
    }
    results
}
