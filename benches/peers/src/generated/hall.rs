//! A hall whose walls are carved all over, down to the floor and into the corners, with fluted columns and a dais.

use std::f32::consts::TAU;

use bspwalk::glam::{Vec3, vec3};

use super::model::Model;

const HALF_WIDTH: f32 = 6.0;
const HEIGHT: f32 = 5.0;
const CARVED_HEIGHT: f32 = 2.4;

/// The length of a carved triangle's shorter edges.
const GRAIN: f32 = 0.025;

pub fn hall() -> Model {
    let mut model = Model::default();
    let corner =
        |x: usize, y, z: usize| vec3((2.0 * x as f32 - 1.0) * HALF_WIDTH, y, (2.0 * z as f32 - 1.0) * HALF_WIDTH);
    model.surface(1, 1, |z, x| corner(x, 0.0, z));
    model.surface(1, 1, |x, z| corner(x, HEIGHT, z));
    for quarters in 0..4 {
        model.at(Vec3::ZERO, quarters, |model| {
            model.at(Vec3::Z * -HALF_WIDTH, 0, carved_wall);
            model.at(vec3(3.2, 0.0, 3.2), 0, column);
            model.at(Vec3::Z * 1.9, 0, |model| model.stairs([-1.0, 1.0], 3, 0.16, 0.3));
        });
    }
    model.block(vec3(-1.0, 0.0, -1.0), vec3(1.0, 0.48, 1.0));
    model
}

/// In the plane z = 0, towards +z. It has a rosette of eight petals in each square of 40 cm.
fn carved_wall(model: &mut Model) {
    let (columns, rows) = ((2.0 * HALF_WIDTH / GRAIN).round() as usize, (CARVED_HEIGHT / GRAIN).round() as usize);
    model.surface(columns, rows, |column, row| {
        let [across, up] = [column, row].map(|index| (index % 16) as f32 / 8.0 - 1.0);
        let (from_middle, angle) = (across.hypot(up).min(1.0), up.atan2(across));
        let depth = 0.06 * (1.0 - from_middle) * (1.0 + 0.5 * (8.0 * angle).cos() * (from_middle * TAU / 2.0).sin());
        vec3(column as f32 * GRAIN - HALF_WIDTH, row as f32 * GRAIN, depth)
    });
    model.surface(1, 1, |x, y| vec3((2.0 * x as f32 - 1.0) * HALF_WIDTH, [CARVED_HEIGHT, HEIGHT][y], 0.0));
}

fn column(model: &mut Model) {
    model.lathe(0.4, 96, 24, |up, _| 0.56 - 0.14 * up + 0.04 * (up * 1.5 * TAU).sin().abs());
    model.lathe(HEIGHT, 144, 20, |up, angle| 0.42 - 0.05 * up - 0.025 * (12.0 * angle).sin().abs());
}
