//! Upright walls on a square floor, as a student draws them from above. In metres, with Y up.

use anyhow::{Result, ensure};
use glam::{DVec3, Vec2, Vec3, vec3};

use super::{Material, Mesh, MeshBuilder};
use crate::bsp::wall_triangles;
use crate::scenes::grid;

/// Each wall is its two ends, as (x, z). Seen from above, its front is on the right of the way from the first to the second.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FloorPlan {
    pub walls: Vec<[Vec2; 2]>,
}

impl FloorPlan {
    /// Each edit builds the tree within one frame, and walls that all cross make thousands of pieces.
    pub const MAX_WALLS: usize = 100;
    /// No end of a wall is further than this from the middle, along x or z.
    pub const REACH: f32 = 8.0;
    pub const WALL_HEIGHT: f32 = 2.2;

    /// The floor goes on this far beyond the reach, to walk round a wall at its edge.
    const FLOOR_MARGIN: f32 = 1.0;

    /// Each wall as x and z of its first end, and then of its second.
    pub fn of(walls: &[[f32; 4]]) -> Self {
        Self { walls: walls.iter().map(|wall| [Vec2::from_slice(wall), Vec2::from_slice(&wall[2..])]).collect() }
    }

    /// As [`of`](Self::of), for walls from a file or a link.
    pub fn checked(walls: &[[f32; 4]]) -> Result<Self> {
        let (most, reach) = (Self::MAX_WALLS, Self::REACH);
        ensure!(walls.len() <= most, "it has {} walls, and a sandbox holds at most {most}", walls.len());
        for (index, wall) in walls.iter().enumerate() {
            let is_on_floor = wall.iter().all(|coordinate| coordinate.abs() <= reach);
            ensure!(is_on_floor, "walls[{index}]: each of its four numbers must be from -{reach} to {reach}");
        }
        Ok(Self::of(walls))
    }

    /// The point of the floor at (x, z).
    pub fn on_floor(point: Vec2) -> Vec3 {
        vec3(point.x, 0.0, point.y)
    }

    /// A to Z, and then AA, AB and so on.
    pub fn wall_name(wall: usize) -> String {
        let letter = |index: usize| char::from(b'A' + index as u8);
        (wall / 26).checked_sub(1).map(letter).into_iter().chain([letter(wall % 26)]).collect()
    }

    /// Wall `n` has the triangles `2n` and `2n + 1`, and the floor has the last two. The classic builder relies on that.
    pub fn to_mesh(&self) -> Result<Mesh> {
        let rise = Vec3::Y * Self::WALL_HEIGHT;
        let walls = self.walls.iter().flat_map(|ends| wall_triangles(ends.map(Self::on_floor), rise));
        let half = Self::REACH + Self::FLOOR_MARGIN;
        let floor = grid(vec3(-half, 0.0, -half), Vec3::Z * 2.0 * half, Vec3::X * 2.0 * half, 1);
        let mut builder = MeshBuilder::of_triangles(&walls.chain(floor).collect::<Vec<_>>(), DVec3::ZERO);

        let mesh = &mut builder.mesh;
        let material = |name: &str, color| Material { name: name.into(), color: Some(color), ..Material::default() };
        mesh.materials = vec![material("plaster", vec3(0.9, 0.87, 0.8)), material("paving", Vec3::splat(0.5))];
        let names = (0..self.walls.len()).map(|wall| format!("wall {}", Self::wall_name(wall)));
        mesh.objects = names.chain(["floor".into()]).collect();
        for (index, face) in mesh.faces.iter_mut().enumerate() {
            face.object = index as u32 / 2;
            face.material = u32::from(index / 2 == self.walls.len());
        }
        mesh.floor_plan = Some(self.clone());
        builder.finish_around(DVec3::ZERO)
    }
}
