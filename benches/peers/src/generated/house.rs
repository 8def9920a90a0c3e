//! A house of two storeys, with mouldings on every wall, turned furniture and a staircase.

use std::f32::consts::PI;

use bspwalk::glam::{Vec2, Vec3, vec3};

use super::model::Model;

/// From the middle of one wall to that of the next.
const ROOM: f32 = 5.0;
const STOREY: f32 = 3.06;
const HALF_WALL: f32 = 0.08;
const HALF_DOOR: f32 = 0.7;
const DOOR_HEIGHT: f32 = 2.4;

/// Three rooms by two on each storey. The stairs are in the first.
pub fn house() -> Model {
    let mut model = Model::default();
    for storey in 0..2 {
        for (column, row) in (0..3).flat_map(|column| [(column, 0), (column, 1)]) {
            let middle = vec3(column as f32 * ROOM, storey as f32 * STOREY, row as f32 * ROOM);
            // In the order of the quarter turns: towards -z, -x, +z and +x.
            let doors = [row > 0, column > 0, row < 1, column < 2];
            model.at(middle, 0, |model| room(model, doors, (column, row) == (0, 0), storey == 1));
        }
    }
    // The roof faces down only, so that no trip starts on it.
    model.surface(1, 1, |x, z| vec3((3.0 * x as f32 - 0.5) * ROOM, 2.0 * STOREY, (2.0 * z as f32 - 0.5) * ROOM));
    model
}

fn room(model: &mut Model, doors: [bool; 4], has_stairs: bool, is_upstairs: bool) {
    const HALF: f32 = ROOM / 2.0;
    const STAIR_WIDTH: f32 = 1.4;
    let floor_start = if has_stairs && is_upstairs { STAIR_WIDTH - HALF } else { -HALF };
    model.block(vec3(floor_start, -0.2, -HALF), vec3(HALF, 0.0, HALF));
    for (quarters, has_door) in (0..).zip(doors) {
        model
            .at(Vec3::ZERO, quarters, |model| model.at(Vec3::Z * (HALF_WALL - HALF), 0, |model| wall(model, has_door)));
    }
    if !has_stairs {
        table_and_stools(model);
    } else if !is_upstairs {
        model.at(Vec3::Z * 1.9, 0, |model| {
            model.stairs([-HALF, STAIR_WIDTH - HALF], 17, STOREY / 17.0, 0.25);
            for step in 0..12 {
                model.spindle(
                    vec3(STAIR_WIDTH - HALF - 0.05, (step + 1) as f32 * STOREY / 17.0, -0.25 * step as f32 - 0.12),
                    0.9,
                );
            }
        });
    }
}

/// A wall's face in the plane z = 0, towards +z.
fn wall(model: &mut Model, has_door: bool) {
    let parts: &[[f32; 2]] =
        if has_door { &[[-ROOM / 2.0, -HALF_DOOR], [HALF_DOOR, ROOM / 2.0]] } else { &[[-ROOM / 2.0, ROOM / 2.0]] };
    for &[left, right] in parts {
        model.block(vec3(left, 0.0, -HALF_WALL), vec3(right, STOREY - 0.2, 0.0));
        model.extrude([left, right], &moulding(0.0, 0.2, 0.03));
        model.extrude([left, right], &moulding(0.9, 0.09, 0.035));
        let panels = ((right - left) / 0.55) as usize;
        for panel in 0..panels {
            let middle = left + (right - left) * (panel as f32 + 0.5) / panels as f32;
            raised_panel(model, vec3(middle, 0.55, 0.0), Vec2::new(0.22, 0.27));
            raised_panel(model, vec3(middle, 1.7, 0.0), Vec2::new(0.22, 0.6));
        }
    }
    model.extrude([-ROOM / 2.0, ROOM / 2.0], &moulding(STOREY - 0.4, 0.2, 0.1));
    if has_door {
        model.block(vec3(-HALF_DOOR, DOOR_HEIGHT, -HALF_WALL), vec3(HALF_DOOR, STOREY - 0.2, 0.0));
        for x in [-HALF_DOOR - 0.05, HALF_DOOR + 0.05] {
            model.at(Vec3::X * x, 0, |model| {
                model.lathe(DOOR_HEIGHT, 24, 1, |_, angle| 0.05 + 0.006 * (6.0 * angle).cos())
            });
        }
    }
}

/// A profile that leaves the wall at the height `bottom`, makes three waves, and comes back.
fn moulding(bottom: f32, height: f32, depth: f32) -> Vec<Vec2> {
    let point = |up: f32| Vec2::new(depth * (0.7 + 0.3 * (up * 6.0 * PI).cos()), bottom + height * up);
    let waves = (0..=18).map(|part| point(part as f32 / 18.0));
    [Vec2::Y * bottom].into_iter().chain(waves).chain([Vec2::Y * (bottom + height)]).collect()
}

/// A frame of half-round beading.
fn raised_panel(model: &mut Model, middle: Vec3, half_size: Vec2) {
    const CORNERS: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];
    model.surface(4, 8, |corner, part| {
        let bead = Vec2::from_angle(part as f32 / 8.0 * PI) * 0.018;
        middle + (CORNERS[corner % 4] * (half_size + bead.x)).extend(bead.y)
    });
}

fn table_and_stools(model: &mut Model) {
    for (middle, half, height) in
        [(Vec3::ZERO, 0.5, 0.75), (vec3(0.85, 0.0, 0.1), 0.2, 0.45), (vec3(-1.9, 0.0, -1.9), 0.2, 0.45)]
    {
        model.block(middle + vec3(-half, height - 0.04, -half), middle + vec3(half, height, half));
        for quarters in 0..4 {
            model.at(middle, quarters, |model| model.spindle(vec3(half - 0.05, 0.0, half - 0.05), height - 0.04));
        }
    }
}
