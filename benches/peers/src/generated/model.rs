//! Solids made of triangles. Metres, Y up, and faces counter-clockwise from outside.

use std::f32::consts::TAU;

use bspwalk::geom::Triangle;
use bspwalk::glam::{Affine3A, Quat, Vec2, Vec3, vec3};

#[derive(Default)]
pub struct Model {
    pub triangles: Vec<Triangle>,
    frame: Affine3A,
}

impl Model {
    /// Adds what `draw` does, moved to `origin` and turned about Y by quarter turns.
    pub fn at(&mut self, origin: Vec3, quarters: u32, draw: impl FnOnce(&mut Self)) {
        let outer = self.frame;
        self.frame *= Affine3A::from_rotation_translation(Quat::from_rotation_y(quarters as f32 * TAU / 4.0), origin);
        draw(self);
        self.frame = outer;
    }

    /// A grid of quads. It faces the viewer where columns go to the right and rows go up.
    pub fn surface(&mut self, columns: usize, rows: usize, point: impl Fn(usize, usize) -> Vec3) {
        for column in 0..columns {
            for row in 0..rows {
                let corner = |(right, up)| self.frame.transform_point3(point(column + right, row + up));
                let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner);
                self.triangles.extend([Triangle::new(a, b, c), Triangle::new(a, c, d)]);
            }
        }
    }

    pub fn block(&mut self, min: Vec3, max: Vec3) {
        let size = max - min;
        for (axis, across, along) in
            [(Vec3::X, Vec3::Y, Vec3::Z), (Vec3::Y, Vec3::Z, Vec3::X), (Vec3::Z, Vec3::X, Vec3::Y)]
        {
            self.surface(1, 1, |u, v| min + size * (axis + across * u as f32 + along * v as f32));
            self.surface(1, 1, |u, v| min + size * (along * u as f32 + across * v as f32));
        }
    }

    /// A profile of (z, y), from the bottom up, drawn out along x. It faces +z.
    pub fn extrude(&mut self, xs: [f32; 2], profile: &[Vec2]) {
        self.surface(1, profile.len() - 1, |end, row| vec3(xs[end], profile[row].y, profile[row].x));
    }

    /// A solid about Y. `radius` is given the fraction of the height, and the angle.
    pub fn lathe(&mut self, height: f32, sides: usize, rings: usize, radius: impl Fn(f32, f32) -> f32) {
        self.surface(sides, rings, |side, ring| {
            let (up, angle) = (ring as f32 / rings as f32, (side % sides) as f32 / sides as f32 * TAU);
            vec3(angle.sin(), 0.0, angle.cos()) * radius(up, angle) + Vec3::Y * height * up
        });
    }

    /// A leg or a baluster, as a wood turner makes it.
    pub fn spindle(&mut self, foot: Vec3, height: f32) {
        self.at(foot, 0, |model| model.lathe(height, 10, 14, |up, _| 0.022 + 0.012 * (up * 3.5 * TAU).sin()));
    }

    /// Steps with rounded nosings, which start at z = 0 and climb towards -z.
    pub fn stairs(&mut self, xs: [f32; 2], steps: usize, rise: f32, run: f32) {
        const NOSING: f32 = 0.018;
        let mut profile = Vec::new();
        for step in 0..steps {
            let (z, y) = (-run * step as f32, rise * step as f32);
            profile.push(Vec2::new(z, y));
            let round = (0..=6).map(|part| Vec2::from_angle((part as f32 / 6.0 - 0.5) * TAU / 2.0) * NOSING);
            profile.extend(round.map(|offset| Vec2::new(z, y + rise - NOSING) + offset));
        }
        profile.push(Vec2::new(-run * steps as f32, rise * steps as f32));
        self.extrude(xs, &profile);
    }
}
