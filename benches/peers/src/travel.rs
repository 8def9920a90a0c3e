//! Times controllers on the same trips, tick by tick.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use bspwalk::glam::Vec3;

use crate::controller::{Controller, Trip};
use crate::report::{Measured, Ticks};
use crate::trips::Obstacles;

/// Each tick counts with its best time in this many rounds, so a worst tick is the solver's and not the machine's.
pub const ROUNDS: usize = 5;

/// A side whose round takes longer than this many nanoseconds runs only two.
const SLOW_ROUND: f64 = 2e9;

pub type Side = (&'static str, Box<dyn Controller>);

/// The sides take turns.
pub fn time_trips(sides: &mut [Side], trips: &[Trip], obstacles: &Obstacles) -> Result<Vec<Measured>> {
    let count = trips.iter().map(|trip| trip.velocities.len()).sum();
    let mut times = vec![vec![f64::INFINITY; count]; sides.len()];
    let mut paths = vec![Vec::new(); sides.len()];
    for round in 0..ROUNDS {
        for (index, (_, controller)) in sides.iter_mut().enumerate() {
            if round < 2 || times[index].iter().sum::<f64>() < SLOW_ROUND {
                paths[index] = run(controller.as_mut(), trips, &mut times[index])?;
            }
        }
    }
    let overhead = clock_overhead();
    let measure = |((side, _), (mut times, paths)): (&Side, (Vec<f64>, Vec<Vec<Vec3>>))| {
        times.iter_mut().for_each(|time| *time -= overhead);
        times.sort_by(f64::total_cmp);
        let contacts: usize = trips.iter().zip(&paths).map(|(trip, path)| obstacles.contacts(trip.body, path)).sum();
        let ticks = Ticks {
            contact_share: contacts as f64 / count as f64,
            p999_ns: times[count * 999 / 1000],
            worst_ns: times[count - 1],
        };
        let work = paths.iter().flat_map(|path| path.windows(2)).map(metres_sideways).sum();
        Measured { side, ns: times.iter().sum::<f64>() / count as f64, work, ticks: Some(ticks) }
    };
    Ok(sides.iter().zip(times.into_iter().zip(paths)).map(measure).collect())
}

fn metres_sideways(step: &[Vec3]) -> f64 {
    (step[1] - step[0]).with_y(0.0).length().into()
}

/// Lowers each tick's time in `best_ns`, and returns each trip's positions.
fn run(controller: &mut dyn Controller, trips: &[Trip], best_ns: &mut [f64]) -> Result<Vec<Vec<Vec3>>> {
    let mut best_ns = best_ns.iter_mut();
    let mut paths = Vec::new();
    for trip in trips {
        let mut tick = controller.spawn(trip.body, trip.start)?;
        let mut path = Vec::with_capacity(trip.velocities.len());
        for (velocity, best) in trip.velocities.iter().zip(&mut best_ns) {
            let started = Instant::now();
            let moved = black_box(tick(black_box(*velocity)));
            *best = best.min(started.elapsed().as_nanos() as f64);
            path.push(moved.position);
        }
        paths.push(path);
    }
    Ok(paths)
}

/// What the clock shows for no work at all.
pub fn clock_overhead() -> f64 {
    (0..1000).map(|_| Instant::now().elapsed().as_nanos()).min().unwrap_or(0) as f64
}
