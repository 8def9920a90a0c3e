use bspwalk::geom::Triangle;
use bspwalk::glam::Vec3;
use fastrand::Rng;

pub const SEED: u64 = 2006;

pub fn direction(rng: &mut Rng) -> Vec3 {
    let (height, (sin, cos)) = (2.0 * rng.f32() - 1.0, (rng.f32() * std::f32::consts::TAU).sin_cos());
    Vec3::new(sin, 0.0, cos) * (1.0 - height * height).sqrt() + Vec3::Y * height
}

pub fn point_on(triangle: &Triangle, rng: &mut Rng) -> Vec3 {
    let [a, b, c] = triangle.corners;
    a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt())
}

/// A velocity for each tick, which changes every 10 to 60 ticks. `upward` scales the part of a direction that is not level.
pub fn velocities(rng: &mut Rng, ticks: usize, upward: f32, [slowest, fastest]: [f32; 2]) -> Vec<Vec3> {
    let leg = || {
        let heading = (direction(rng) * Vec3::new(1.0, upward, 1.0)).normalize();
        std::iter::repeat_n(heading * (slowest + (fastest - slowest) * rng.f32()), rng.usize(10..60))
    };
    std::iter::repeat_with(leg).flatten().take(ticks).collect()
}
