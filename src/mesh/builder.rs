//! Collects a reader's triangles into a mesh. This is the one place that decides which triangles are skipped.

use std::ops::Range;

use anyhow::{Result, ensure};
use glam::{DMat3, DMat4, DVec3};

use super::{ColliderKind, Face, Material, Mesh, Shading, Summary};
use crate::files::by_address_space;
use crate::geom::{Triangle, is_sliver};
use crate::names::Named;
use crate::text::grouped;

/// The most triangles that a level may have.
const MAX_TRIANGLES: usize = by_address_space(20_000_000, 2_000_000) as usize;

/// Ends the name of an object that its file hides.
pub const HIDDEN_SUFFIX: &str = " (hidden)";

/// How many faces are looked at to place the origin.
const ORIGIN_SAMPLES: usize = 1001;

/// A mesh that is being read, with its positions still in the file's own `f64` coordinates.
#[derive(Default)]
pub struct MeshBuilder {
    pub positions: Vec<DVec3>,
    /// The rest of the mesh. Its origin, positions and summary are set by [`finish`](Self::finish).
    pub mesh: Mesh,
    /// The material of each kind of collider, once there is such a collider.
    pub collider_materials: [Option<u32>; 3],
}

impl MeshBuilder {
    /// One object with no material. The triangles are measured from `origin`.
    pub fn of_triangles(triangles: &[Triangle], origin: DVec3) -> Self {
        let mut builder = Self::default();
        builder.mesh.objects.push(String::new());
        builder.mesh.materials.push(Material::default());
        for triangle in triangles {
            let corners =
                triangle.precise_corners().map(|corner| builder.add_vertex(origin + corner, Shading::default()));
            builder.mesh.faces.push(Face { corners, object: 0, material: 0 });
        }
        builder
    }

    pub fn add_vertex(&mut self, position: DVec3, shading: Shading) -> u32 {
        self.positions.push(position);
        self.mesh.shading.push(shading);
        self.positions.len() as u32 - 1
    }

    pub fn collider_material(&mut self, kind: ColliderKind) -> u32 {
        *self.collider_materials[kind as usize].get_or_insert_with(|| {
            self.mesh.hidden.insert(kind.name().into());
            self.mesh.materials.push(Material {
                name: kind.name().into(),
                collider: Some(kind),
                ..Material::default()
            });
            self.mesh.materials.len() as u32 - 1
        })
    }

    /// Adds triangles that are solid and not drawn.
    pub fn add_proxy(&mut self, triangles: impl IntoIterator<Item = [DVec3; 3]>, object: u32) -> Result<()> {
        let material = self.collider_material(ColliderKind::Proxy);
        for triangle in triangles {
            let corners = triangle.map(|corner| self.add_vertex(corner, Shading::default()));
            self.mesh.faces.push(Face { corners, object, material });
        }
        Self::check_triangle_count(self.mesh.faces.len())
    }

    pub fn triangles_of(&self, faces: Range<usize>) -> impl Iterator<Item = [DVec3; 3]> {
        self.mesh.faces[faces].iter().map(|face| face.corners.map(|corner| self.positions[corner as usize]))
    }

    pub fn check_triangle_count(count: usize) -> Result<()> {
        ensure!(
            count <= MAX_TRIANGLES,
            "the level has over {} triangles, which is the limit; decimate it, or export a part",
            grouped(MAX_TRIANGLES)
        );
        Ok(())
    }

    pub fn finish(self) -> Result<Mesh> {
        let origin = self.origin();
        self.finish_around(origin)
    }

    pub fn finish_around(self, origin: DVec3) -> Result<Mesh> {
        let Self { positions, mut mesh, .. } = self;
        ensure!(!mesh.faces.is_empty(), "the file has no faces; export the level as a mesh of triangles or polygons");
        mesh.origin = origin;
        mesh.positions = positions.iter().map(|position| (*position - origin).as_vec3()).collect();
        let mut summary = Summary { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY, ..Summary::default() };
        let is_sky: Vec<bool> = mesh.objects.iter().map(|name| mesh.collision.skies.contains(name)).collect();
        for index in 0..mesh.faces.len() {
            let face = mesh.faces[index];
            let corners @ [a, b, c] = face.corners.map(|corner| positions[corner as usize]);
            let is_collider = mesh.material_of(&face).collider.is_some();
            if mesh.triangle(&face).is_degenerate() || is_sliver(corners) {
                mesh.faces[index].corners = [face.corners[0]; 3];
                summary.skipped += usize::from(!is_collider);
                continue;
            }
            if is_collider {
                summary.colliders += 1;
            } else {
                summary.kept += 1;
                summary.area += (b - a).cross(c - a).length() / 2.0;
            }
            if !is_sky[face.object as usize] {
                summary.min = summary.min.min(a).min(b).min(c);
                summary.max = summary.max.max(a).max(b).max(c);
            }
        }
        ensure!(summary.min.is_finite(), "no triangle is usable: each has no area, or a corner that is not finite");
        mesh.summary = summary;
        Ok(mesh)
    }

    /// The origin for the mesh's `f32` positions: the median corner, which a few stray triangles cannot drag
    /// away from the level. It is rounded to a grid as coarse as the level is large, so that a level around
    /// zero gets the origin zero and keeps its coordinates exactly.
    fn origin(&self) -> DVec3 {
        let faces = &self.mesh.faces;
        // A sky can have more faces than the level, and lies far from it.
        let is_sky = |face: &&Face| self.mesh.collision.skies.contains(&self.mesh.objects[face.object as usize]);
        let sample = faces.iter().step_by(faces.len() / ORIGIN_SAMPLES + 1).filter(|face| !is_sky(face));
        let sample = sample.flat_map(|face| face.corners);
        let mut corners: Vec<DVec3> = sample.map(|i| self.positions[i as usize]).filter(|p| p.is_finite()).collect();
        if corners.is_empty() {
            return DVec3::ZERO;
        }
        let mut median = DVec3::ZERO;
        let mut spread = 0f64;
        for axis in 0..3 {
            corners.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            let quartile = |n: usize| corners[corners.len() * n / 4][axis];
            median[axis] = quartile(2);
            spread = spread.max(quartile(3) - quartile(1));
        }
        let unit = (2.0 * spread).log2().ceil().exp2();
        if unit.is_normal() { (median / unit).round() * unit } else { median }
    }
}

/// Cuts a name to 256 bytes. An object's name is copied into the name of each of its groups, so a very long
/// one could use up the memory.
pub fn short_name(name: &str) -> &str {
    &name[..name.floor_char_boundary(256)]
}

/// The position of `item` in `list`, where it is added if it is new.
pub fn intern<T: Clone + Eq + std::hash::Hash>(
    list: &mut Vec<T>,
    positions: &mut std::collections::HashMap<T, usize>,
    item: T,
) -> usize {
    *positions.entry(item).or_insert_with_key(|item| {
        list.push(item.clone());
        list.len() - 1
    })
}

/// What `transform` does to normals. Zero if it flattens the mesh.
pub fn normal_matrix(transform: DMat4) -> DMat3 {
    DMat3::from_mat4(transform).try_inverse().unwrap_or(DMat3::ZERO).transpose()
}
