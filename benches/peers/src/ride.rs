//! Times a walker that rides a platform, which goes round, bobs and turns.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use bspwalk::Isometry;
use bspwalk::glam::{BVec3, Quat, Vec3, vec3};

use crate::controller::{Moved, TICK};
use crate::report::Measured;
use crate::travel::{ROUNDS, clock_overhead};

/// Half the size of the platform, which is a box.
pub const HALF_SIZE: Vec3 = vec3(6.0, 0.25, 6.0);

const TICKS: usize = 1200;

/// A platform at `platform_pose(0)`, and a walker of the default size that stands at `start()`.
pub trait Rider {
    /// Moves the platform by one tick. This is not timed, since a peer needs a whole physics step for it.
    fn move_platform(&mut self, pose: Isometry) -> Result<()>;

    /// `velocity` is relative to the platform.
    fn walk(&mut self, velocity: Vec3) -> Result<Moved>;
}

pub type RiderSide = (&'static str, fn() -> Result<Box<dyn Rider>>);

pub fn platform_pose(tick: usize) -> Isometry {
    let time = tick as f32 * TICK;
    let translation = vec3(8.0 * (0.4 * time).cos(), 0.5 * time.cos(), 8.0 * (0.4 * time).sin());
    Isometry { rotation: Quat::from_rotation_y(0.2 * time), translation }
}

/// The corners of the platform, and its triangles.
pub fn platform_mesh() -> ([Vec3; 8], Vec<[u32; 3]>) {
    let corner =
        |bits: usize| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), HALF_SIZE, -HALF_SIZE);
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    (std::array::from_fn(corner), faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

pub fn start() -> Vec3 {
    platform_pose(0).transform_point(Vec3::Y * (HALF_SIZE.y + 0.03))
}

pub fn time_riders(sides: &[RiderSide]) -> Result<Vec<Measured>> {
    let overhead = clock_overhead();
    let measure = |&(side, new_rider): &RiderSide| {
        let mut best_ns = [f64::INFINITY; TICKS];
        let mut work = 0.0;
        for _ in 0..ROUNDS {
            work = ride(side, new_rider()?.as_mut(), &mut best_ns)?;
        }
        Ok(Measured { side, ns: best_ns.iter().sum::<f64>() / TICKS as f64 - overhead, work, ticks: None })
    };
    sides.iter().map(measure).collect()
}

/// Lowers each tick's time in `best_ns`, and returns the distance travelled.
fn ride(side: &str, rider: &mut dyn Rider, best_ns: &mut [f64]) -> Result<f64> {
    let (mut position, mut metres) = (start(), 0.0);
    for (tick, best) in (1..).zip(best_ns) {
        let pose = platform_pose(tick);
        rider.move_platform(pose)?;
        // It walks in small circles, and steers back to the middle, since not every side carries it exactly.
        let circling = Quat::from_rotation_y(2.0 * tick as f32 * TICK) * Vec3::X * 2.0;
        let velocity = circling + (pose.translation - position).with_y(0.0);
        let started = Instant::now();
        let moved = black_box(rider.walk(black_box(velocity)))?;
        *best = best.min(started.elapsed().as_nanos() as f64);
        metres += f64::from(moved.position.distance(position));
        position = moved.position;
        ensure!(position.y > pose.translation.y - HALF_SIZE.y, "{side} falls off the platform in tick {tick}");
    }
    Ok(metres)
}
