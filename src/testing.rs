//! Random levels for the property tests, and the brute-force answers that results are compared with.
//!
//! The brute force uses different formulas from the library, so that one mistake cannot be in both.

use glam::{DVec3, Quat, Vec3, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::geom::Triangle;
pub use crate::scenes::cuboid;
use crate::{Bsp, BuildOptions, Builder, scenes};

/// A configuration with a fixed seed, so that every run tries the same cases.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2006), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn point(reach: f32) -> impl Strategy<Value = Vec3> + Clone {
    proptest::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

/// Triangles of all sizes and slivers that run through each other, over a tiled floor.
pub fn clutter() -> impl Strategy<Value = Vec<Triangle>> {
    let size = prop_oneof![Just(0.02f32), Just(0.5), Just(2.0)];
    let triangle = (point(4.0), point(3.0), point(1.0), size)
        .prop_map(|(at, long, short, size)| Triangle::new(at, at + long, at + short * size));
    proptest::collection::vec(triangle, 1..60).prop_map(|loose| [loose, scenes::floor(6)].concat())
}

/// A closed cube around the origin that faces inwards.
pub fn room(half_width: f32, cells: u32) -> Vec<Triangle> {
    let [x, y, z] = Vec3::AXES.map(|axis| axis * 2.0 * half_width);
    let low = Vec3::splat(-half_width);
    let sides = [(low, y, z), (low + x, z, y), (low, z, x), (low + y, x, z), (low, x, y), (low + z, y, x)];
    sides.into_iter().flat_map(|(corner, u, v)| scenes::grid(corner, u, v, cells)).collect()
}

pub fn fast_tree(triangles: &[Triangle]) -> Bsp {
    Bsp::build(triangles.iter().copied(), BuildOptions::default()).unwrap()
}

/// Four very different trees: the fast builder's default, balance only, fewest cuts only, and classic.
pub fn every_tree(triangles: &[Triangle]) -> [Bsp; 4] {
    let fast = BuildOptions::default();
    [fast, fast.with_weights(0.0, 1.0), fast.with_weights(1.0, 0.0), fast.with_builder(Builder::Classic)]
        .map(|options| Bsp::build(triangles.iter().copied(), options).unwrap())
}

/// A rigid transform that takes a scene off the coordinate axes, where rounding would be too kind.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Placement {
    pub fn several() -> [Self; 3] {
        [(0.0, Vec3::ZERO), (0.7, vec3(3.1, -2.2, 0.9)), (4.1, vec3(-24.3, 7.7, 11.5))]
            .map(|(angle, translation)| Self { rotation: Quat::from_rotation_y(angle), translation })
    }

    pub fn place(&self, point: Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }

    pub fn place_all(&self, triangles: &[Triangle]) -> Vec<Triangle> {
        triangles.iter().map(|triangle| triangle.corners.map(|corner| self.place(corner)).into()).collect()
    }

    /// The inverse of [`place`](Self::place).
    pub fn undo(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.translation)
    }
}

/// The distance from `point` to the nearest triangle.
pub fn clearance(triangles: &[Triangle], point: Vec3) -> f32 {
    let usable = triangles.iter().filter(|triangle| !triangle.is_degenerate());
    usable.map(|t| distance(t.precise_corners(), point.as_dvec3())).fold(f64::INFINITY, f64::min) as f32
}

fn distance([a, b, c]: [DVec3; 3], p: DVec3) -> f64 {
    let u = b - a;
    let v = c - a;
    let w = p - a;
    let determinant = u.dot(u) * v.dot(v) - u.dot(v).powi(2);
    let s = (w.dot(u) * v.dot(v) - w.dot(v) * u.dot(v)) / determinant;
    let t = (w.dot(v) * u.dot(u) - w.dot(u) * u.dot(v)) / determinant;
    let to_face = if s >= 0.0 && t >= 0.0 && s + t <= 1.0 { w.distance(u * s + v * t) } else { f64::INFINITY };
    let to_edge =
        |a: DVec3, b: DVec3| p.distance(a.lerp(b, ((p - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
    to_face.min(to_edge(a, b)).min(to_edge(b, c)).min(to_edge(c, a))
}

/// The segment's first hit, as a fraction of the segment and a triangle's index. It applies Cramer's
/// rule to every triangle.
pub fn first_hit(triangles: &[Triangle], from: Vec3, to: Vec3) -> Option<(f32, usize)> {
    let crossing = |triangle: &Triangle| {
        let [a, b, c] = triangle.precise_corners();
        let system = glam::DMat3::from_cols(b - a, c - a, from.as_dvec3() - to.as_dvec3());
        let [u, v, t] = (system.try_inverse()? * (from.as_dvec3() - a)).to_array();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&t)).then_some(t as f32)
    };
    let usable = triangles.iter().enumerate().filter(|(_, triangle)| !triangle.is_degenerate());
    usable.filter_map(|(index, triangle)| Some((crossing(triangle)?, index))).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// One to three random corruptions of a file. Each is a position, a kind and a byte to write.
#[derive(Clone, Debug)]
pub struct Damage(Vec<(prop::sample::Index, u8, u8)>);

pub fn damage() -> impl Strategy<Value = Damage> {
    proptest::collection::vec((any::<prop::sample::Index>(), 0..12u8, any::<u8>()), 1..4).prop_map(Damage)
}

impl Damage {
    pub fn done_to(&self, file: &[u8]) -> Vec<u8> {
        const WORDS: [&str; 8] = ["-", "0", "99999999999", "e38", "nan", "\n", "/", "\\\n"];
        let mut file = file.to_vec();
        for &(place, kind, byte) in &self.0 {
            if file.is_empty() {
                break;
            }
            let at = place.index(file.len());
            // A changed digit leaves text well-formed, and so reaches the checks behind the parser.
            let digit = file[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
            match kind {
                0 => file.truncate(at),
                1 => drop(file.remove(at)),
                2..4 => drop(file.splice(digit..digit, WORDS[usize::from(byte) % WORDS.len()].bytes())),
                4..8 => file[digit] = b'0' + byte % 10,
                8 => {
                    let end = file.len().min(at + 4);
                    file[at..end].fill(255);
                }
                _ => file[at] = byte,
            }
        }
        file
    }
}
