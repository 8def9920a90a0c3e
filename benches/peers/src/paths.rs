//! Logs a controller's trips, for `bspwalk verify`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use bspwalk::WalkerSize;
use bspwalk::glam::Vec3;

use crate::controller::{Body, Controller, Moved, TICK, Trip};
use crate::level::Level;
use crate::random;

/// Flights and then walks, each from the level's floor point. `docs/verify.md` names samples of these.
pub fn logged_trips() -> [Vec<Trip>; 2] {
    let rng = &mut fastrand::Rng::with_seed(random::SEED);
    [(Body::Fly(0.5), 0.8, 0.4), (Body::Walk(WalkerSize::default()), 0.2, 0.0)].map(|(body, height, upward)| {
        let trip =
            |_| Trip { body, start: Vec3::Y * height, velocities: random::velocities(rng, 150, upward, [2.0, 4.0]) };
        (0..16).map(trip).collect()
    })
}

/// The rows are in the coordinates of the level's file, and each trip starts with a teleport.
pub fn write_path(file: &Path, level: &Level, trips: &[Trip], controller: &mut dyn Controller) -> Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "time,x,y,z,vx,vy,vz,grounded,teleport")?;
    let mut rows = 0;
    let mut write_row = |Moved { position, grounded }, velocity: Vec3, is_teleport: bool| {
        let time = f64::from(rows) * f64::from(TICK);
        rows += 1;
        let [x, y, z] = level.point_in_file(position).to_array();
        let [vx, vy, vz] = level.vector_in_file(velocity).to_array();
        writeln!(out, "{time},{x},{y},{z},{vx},{vy},{vz},{grounded},{is_teleport}")
    };
    for trip in trips {
        write_row(Moved { position: trip.start, grounded: false }, Vec3::ZERO, true)?;
        let mut tick = controller.spawn(trip.body, trip.start)?;
        for &velocity in &trip.velocities {
            write_row(tick(velocity), velocity, false)?;
        }
    }
    Ok(out.flush()?)
}
