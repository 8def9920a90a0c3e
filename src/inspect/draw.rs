//! What is drawn over the level, as plain data in the level's coordinates.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec3};

use crate::Isometry;
use crate::geom::Triangle;

/// sRGB and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub fn faded(self, opacity: f32) -> Self {
        let [r, g, b, a] = self.0;
        Self([r, g, b, (f32::from(a) * opacity) as u8])
    }
}

/// Colours for the floors of a level, as a grid seen from above. It is in world space: metres, with Y up.
#[derive(Clone, Debug)]
pub struct GroundColors {
    /// The first column's x and z, in cells.
    pub origin: IVec2,
    /// How many columns there are along x and along z.
    pub size: IVec2,
    pub cell: f32,
    /// The heights of the lowest and the highest floor.
    pub heights: [f32; 2],
    /// Each column's floors, with their indices into `colors`, packed as `shaders/reach.wgsl` reads them.
    pub words: Arc<[u32]>,
    pub colors: [Color; 9],
}

/// How one of the level's triangles is coloured: 24 bits of sRGB, 6 of strength, and two flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tint(u32);

impl Tint {
    pub const HIDDEN: Self = Self(1 << 31);

    /// This tint, but not on a triangle's downward side, so that a ceiling is not coloured as a floor.
    pub fn upper_side_only(self) -> Self {
        Self(self.0 | 1 << 30)
    }
}

impl From<Color> for Tint {
    fn from(Color([r, g, b, a]): Color) -> Self {
        Self(u32::from_le_bytes([r, g, b, a / 4]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    pub start: Vec3,
    pub end: Vec3,
    pub color: Color,
    /// The width on the screen, in egui points. It does not shrink with distance.
    pub width: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FillVertex {
    pub position: Vec3,
    /// Zero for a flat colour.
    pub normal: Vec3,
    pub color: Color,
}

#[derive(Clone, Debug, Default)]
pub struct DrawList {
    pub lines: Vec<Line>,
    /// Three vertices for each translucent triangle.
    pub fills: Vec<FillVertex>,
    pub labels: Vec<(Vec3, String, Color)>,
    /// Tints for a few of the level's triangles, by index. If a triangle is listed twice, the later tint is used.
    pub highlights: Vec<(usize, Tint)>,
    /// For each of those triangles, the first of the three lines around it.
    outlines: Vec<(usize, usize)>,
}

impl DrawList {
    pub fn line(&mut self, start: Vec3, end: Vec3, color: Color, width: f32) {
        self.lines.push(Line { start, end, color, width });
    }

    pub fn dot(&mut self, at: Vec3, color: Color, width: f32) {
        self.line(at, at, color, width);
    }

    pub fn arrow(&mut self, start: Vec3, end: Vec3, color: Color) {
        const WIDTH: f32 = 2.5;
        let Some(direction) = (end - start).try_normalize() else { return };
        let (u, v) = direction.any_orthonormal_pair();
        let head = 0.2 * start.distance(end);
        self.line(start, end, color, WIDTH);
        for side in [u, v, -u, -v] {
            self.line(end + (0.35 * side - direction) * head, end, color, WIDTH);
        }
    }

    /// A closed loop through `corners`.
    pub fn outline(&mut self, corners: &[Vec3], color: Color, width: f32) {
        for (&start, &end) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(start, end, color, width);
        }
    }

    /// `axis` has length 1.
    pub fn circle(&mut self, center: Vec3, axis: Vec3, radius: f32, color: Color) {
        let corners: [Vec3; 48] = std::array::from_fn(|i| center + around(axis, i as f32 / 48.0) * radius);
        self.outline(&corners, color, 1.5);
    }

    pub fn label(&mut self, at: Vec3, text: impl Into<String>, color: Color) {
        self.labels.push((at, text.into(), color));
    }

    /// A see-through convex polygon with an outline.
    pub fn polygon(&mut self, corners: &[Vec3], color: Color, opacity: f32) {
        self.fill(corners, color.faded(opacity));
        self.outline(corners, color, 2.0);
    }

    /// The same with no outline.
    pub fn fill(&mut self, corners: &[Vec3], color: Color) {
        let fan = corners.windows(2).skip(1).flat_map(|edge| [corners[0], edge[0], edge[1]]);
        self.fills.extend(fan.map(|position| FillVertex { position, normal: Vec3::ZERO, color }));
    }

    /// A square patch of a plane, with its corners at `radius` from `center`. `normal` has length 1.
    pub fn square(&mut self, center: Vec3, normal: Vec3, radius: f32, color: Color) {
        self.polygon(&[0.125, 0.375, 0.625, 0.875].map(|turns| center + around(normal, turns) * radius), color, 0.25);
    }

    /// Tints one of the level's triangles, and outlines it.
    pub fn highlight(&mut self, index: usize, triangle: &Triangle, color: Color, strength: f32) {
        self.highlights.push((index, color.faded(strength).into()));
        self.outlines.push((index, self.lines.len()));
        self.outline(&triangle.corners, color, 1.5);
    }

    /// Moves the outline of each highlighted triangle by its pose, if it has one.
    pub fn pose_highlights(&mut self, pose_of: impl Fn(usize) -> Option<Isometry>) {
        for (index, first) in self.outlines.drain(..) {
            let Some(pose) = pose_of(index) else { continue };
            for line in &mut self.lines[first..first + 3] {
                (line.start, line.end) = (pose.transform_point(line.start), pose.transform_point(line.end));
            }
        }
    }

    /// A translucent capsule. `low` and `high` are the centres of its two ends, and are equal for a sphere.
    pub fn capsule(&mut self, (low, high): (Vec3, Vec3), up: Vec3, radius: f32, color: Color) {
        const RINGS: u32 = 16;
        const SIDES: u32 = 32;
        // The equator's ring comes twice, once for each hemisphere. The band between the two is the cylinder.
        let vertex = |ring: u32, side: u32| {
            let (center, ring) = if ring <= RINGS / 2 { (high, ring) } else { (low, ring - 1) };
            let (across, along) = (ring as f32 / RINGS as f32 * PI).sin_cos();
            let normal = around(up, side as f32 / SIDES as f32) * across + up * along;
            FillVertex { position: center + normal * radius, normal, color: color.faded(0.16) }
        };
        for (ring, side) in (0..=RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
            self.fills
                .extend([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(i, j)| vertex(ring + i, side + j)));
        }
        self.circle(low, up, radius, color);
        self.circle(high, up, radius, color);
    }
}

/// A unit vector perpendicular to `axis`, rotated about it by `turns` full turns.
fn around(axis: Vec3, turns: f32) -> Vec3 {
    let (u, v) = axis.any_orthonormal_pair();
    let (sin, cos) = (turns * TAU).sin_cos();
    u * cos + v * sin
}
