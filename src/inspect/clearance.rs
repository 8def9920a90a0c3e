//! The head room and the width of the place where a body is.

use std::f32::consts::PI;

use glam::Vec3;

use crate::WorldView;
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::State;

/// A wall or a ceiling that is more metres away than this is not measured.
const REACH: f32 = 30.0;

/// The radius in metres of the sphere that feels for walls. A ray would slip past the jambs of a thin door.
const PROBE_RADIUS: f32 = 0.05;

const HEADINGS: u32 = 16;

/// In metres. `None` where it is open.
#[derive(Debug, PartialEq)]
pub struct Clearance {
    /// From the floor to the ceiling.
    pub head_room: Option<f32>,
    /// Between the nearest two walls that face each other.
    pub width: Option<f32>,
}

impl Clearance {
    pub fn at(level: &Level, state: &State) -> Self {
        let region = Aabb::around([state.position]).grown(level.frame.units(REACH));
        level.query(&state.level, region, |world| Self::in_world(level, world, state))
    }

    fn in_world(level: &Level, world: &WorldView, state: &State) -> Self {
        let (frame, up) = (level.frame, level.frame.up.vector());
        let middle = state.lower_center(up).midpoint(state.upper_center(up));
        let distance = |direction: Vec3| {
            Some(world.intersect(middle, middle + direction * frame.units(REACH))?.point.distance(middle))
        };
        let head_room = distance(up).zip(distance(-up)).map(|(above, below)| frame.metres(above + below));
        let axes = (0..HEADINGS).map(|heading| frame.direction(heading as f32 / HEADINGS as f32 * PI, 0.0));
        let narrowest = axes.filter_map(|axis| span(level, world, middle, axis)).min_by(|a, b| a.0.total_cmp(&b.0));
        // No heading is exactly square to the walls, but their normal is.
        let width =
            narrowest.map(|(width, normal)| span(level, world, middle, normal).map_or(width, |span| span.0.min(width)));
        Self { head_room, width: width.map(|width| frame.metres(width)) }
    }
}

/// The distance between the walls at the two ends of `axis`, and their normal, if they face each other.
fn span(level: &Level, world: &WorldView, middle: Vec3, axis: Vec3) -> Option<(f32, Vec3)> {
    let (reach, radius) = (level.frame.units(REACH), level.frame.units(PROBE_RADIUS));
    let cast = |direction: Vec3| world.cast_sphere(middle, middle + direction * reach, radius);
    let (ahead, behind) = (cast(axis)?, cast(-axis)?);
    let normal = ahead.normal.reject_from_normalized(level.frame.up.vector()).try_normalize()?;
    // A jamb that is only grazed, and a crate far behind it, are no corridor.
    let face_each_other = ahead.normal.dot(axis) < -0.9 && behind.normal.dot(axis) > 0.9;
    face_each_other.then(|| (ahead.point.distance(behind.point), normal))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use glam::{Quat, vec3};

    use super::*;
    use crate::level::tests::level_of;
    use crate::sim::{Bodies, Mode};
    use crate::testing::cuboid;

    #[test]
    fn corridor_is_measured_square_to_its_walls_and_open_ground_is_open() {
        let turn = Quat::from_rotation_y(0.3);
        let parts = [
            cuboid(vec3(-50.0, -1.0, -50.0), vec3(50.0, 0.0, 50.0)),
            cuboid(vec3(-5.0, 0.0, -1.0), vec3(5.0, 3.0, -0.4)),
            cuboid(vec3(-5.0, 0.0, 0.8), vec3(5.0, 3.0, 1.0)),
            cuboid(vec3(-5.0, 2.4, -1.0), vec3(5.0, 3.0, 1.0)),
        ];
        let triangles: Vec<_> = parts.concat().iter().map(|t| t.corners.map(|corner| turn * corner).into()).collect();
        let level = level_of(&triangles);
        let body = Bodies::default_for(&level.frame).for_mode(Mode::Walk);
        let at = |feet: Vec3| Clearance::at(&level, &State::at(level.frame.local(feet.into()), body));
        assert_abs_diff_eq!(at(Vec3::ZERO).head_room.unwrap(), 2.4, epsilon = 1e-3);
        assert_abs_diff_eq!(at(Vec3::ZERO).width.unwrap(), 1.2, epsilon = 1e-3);
        assert_eq!(at(Vec3::Z * 9.0), Clearance { head_room: None, width: None });
    }
}
