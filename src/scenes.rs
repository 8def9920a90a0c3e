//! Small scenes that each hold one hard case, in metres with Y up. The tests fly through them, and
//! the program opens them by name.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::geom::Triangle;

pub fn quad(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> Vec<Triangle> {
    vec![Triangle::new(a, b, c), Triangle::new(a, c, d)]
}

/// A parallelogram with the sides `u` and `v`, divided into `cells` by `cells` quads. It faces along `u × v`.
pub fn grid(corner: Vec3, u: Vec3, v: Vec3, cells: u32) -> Vec<Triangle> {
    let at = |i: u32, j: u32| corner + (u * i as f32 + v * j as f32) / cells as f32;
    let cell = |n: u32| (n / cells, n % cells);
    (0..cells * cells)
        .map(cell)
        .flat_map(|(i, j)| quad(at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)))
        .collect()
}

/// A square floor, 16 m wide, around the origin.
pub fn floor(cells: u32) -> Vec<Triangle> {
    grid(vec3(-8.0, 0.0, -8.0), Vec3::Z * 16.0, Vec3::X * 16.0, cells)
}

/// A wall 4 m high between two (x, z) points. A wall that runs along +x faces +z.
pub fn wall(from: Vec2, to: Vec2) -> Vec<Triangle> {
    let [from, to] = [from, to].map(|p| vec3(p.x, 0.0, p.y));
    grid(from, to - from, Vec3::Y * 4.0, 1)
}

/// Two walls that meet over the origin and open towards +z.
pub fn corner(degrees: f32) -> Vec<Triangle> {
    let (x, z) = (degrees.to_radians() / 2.0).sin_cos();
    [floor(1), wall(vec2(-x, z) * 8.0, Vec2::ZERO), wall(Vec2::ZERO, vec2(x, z) * 8.0)].concat()
}

/// A roof that comes down to the floor at z = 0 and opens towards +z.
pub fn wedge(degrees: f32) -> Vec<Triangle> {
    let up_the_roof = vec3(0.0, degrees.to_radians().tan(), 1.0) * 8.0;
    [floor(1), grid(Vec3::X * -4.0, Vec3::X * 8.0, up_the_roof, 1)].concat()
}

/// A wall along x with a gap over the origin.
pub fn slot(width: f32) -> Vec<Triangle> {
    [floor(1), wall(Vec2::X * -8.0, Vec2::X * -width / 2.0), wall(Vec2::X * width / 2.0, Vec2::X * 8.0)].concat()
}

/// A wall along x with no thickness.
pub fn thin_wall() -> Vec<Triangle> {
    [floor(1), wall(Vec2::X * -8.0, Vec2::X * 8.0)].concat()
}

/// A cone from `apex` to a horizontal ring around the y axis.
fn cone(apex: Vec3, ring_height: f32, radius: f32, sides: u32) -> Vec<Triangle> {
    let rim = |i: u32| {
        let across = Vec2::from_angle((i % sides) as f32 / sides as f32 * TAU) * radius;
        vec3(across.x, ring_height, across.y)
    };
    (0..sides).map(|i| Triangle::new(apex, rim(i + 1), rim(i))).collect()
}

/// A funnel with its tip at the origin, 4 m deep and 4 m across.
pub fn funnel(sides: u32) -> Vec<Triangle> {
    [floor(1), cone(Vec3::ZERO, 4.0, 2.0, sides)].concat()
}

/// A needle with its tip 2 m over the origin.
pub fn spike() -> Vec<Triangle> {
    [floor(1), cone(Vec3::Y * 2.0, 0.0, 0.1, 4)].concat()
}

/// Ground that follows a line of (x, y) points, and is 16 m wide along z.
pub fn strip(profile: &[Vec2]) -> Vec<Triangle> {
    profile
        .windows(2)
        .flat_map(|ends| grid(ends[0].extend(-8.0), Vec3::Z * 16.0, (ends[1] - ends[0]).extend(0.0), 1))
        .collect()
}

/// Steps that start at x = 0 and climb along +x, with a landing at each end.
pub fn stairs(count: u32, rise: f32, run: f32) -> Vec<Triangle> {
    let steps = (0..count).flat_map(|i| [i, i + 1].map(|level| vec2(i as f32 * run, level as f32 * rise)));
    strip(&[vec![vec2(-8.0, 0.0)], steps.collect(), vec![vec2(8.0, count as f32 * rise)]].concat())
}

/// Upright walls of one triangle each, so that each wall is one node of a classic tree. `ends` gives
/// the two (x, z) ends of each wall's base.
#[cfg(feature = "program")]
pub fn sails(ends: &[[(f32, f32); 2]]) -> Vec<Triangle> {
    let sail = |[from, to]: [Vec3; 2]| Triangle::new(from, to, from + Vec3::Y * 3.0);
    ends.iter().map(|ends| sail(ends.map(|(x, z)| vec3(x, 0.0, z)))).collect()
}

/// A closed box that faces outwards.
#[cfg(any(test, feature = "cli"))]
pub fn cuboid(min: Vec3, max: Vec3) -> Vec<Triangle> {
    let [x, y, z] = Vec3::AXES.map(|axis| axis * (max - min));
    let sides = [(min, z, y), (min + x, y, z), (min, x, z), (min + y, z, x), (min, y, x), (min + z, x, y)];
    sides.into_iter().flat_map(|(corner, u, v)| grid(corner, u, v, 1)).collect()
}
