//! Adds the colliders of the physics extensions to the mesh, after all that is drawn.

use anyhow::{Context, Result};
use glam::{DMat4, DVec3};

use super::lists::item;
use super::nodes::{Graph, PlacedBody, Scene};
use super::physics::{Geometry, geometry};
use super::primitive::{Meshes, Pose, stated_triangles};
use crate::formats::conventions::{Part, Stated, hull_or_triangles};
use crate::mesh::{MeshBuilder, short_name};
use crate::task::yield_now;
use crate::text::quoted;

pub struct Colliders<'a, 'b> {
    pub graph: &'a Graph,
    pub scene: &'a Scene<'a>,
    pub meshes: Meshes<'b>,
    /// These two count against the limits of the scene, since a small file can name one large mesh many times.
    pub nodes_reached: usize,
    pub triangles_read: usize,
}

enum Collider {
    Nothing,
    OwnMesh,
    /// In the file's coordinates.
    Triangles(Vec<[DVec3; 3]>),
}

impl<'a> Colliders<'a, '_> {
    /// `parts` has one for each of the scene's meshes. A broken collider is a warning, and is not solid.
    pub async fn add_all(&mut self, builder: &mut MeshBuilder, parts: &mut Vec<Part<'a>>) -> Result<()> {
        for body in &self.scene.bodies {
            yield_now().await;
            let first_face = builder.mesh.faces.len();
            let collider = self.read(body, &mut builder.mesh.warnings);
            MeshBuilder::check_triangle_count(self.triangles_read)?;
            let stated = match collider {
                Ok(Collider::Nothing) if body.extension.get("trigger").is_some() => Stated::Trigger,
                Ok(Collider::Nothing) => continue,
                Ok(Collider::OwnMesh) => Stated::OwnMesh,
                Ok(Collider::Triangles(triangles)) => {
                    builder.add_proxy(triangles, 0)?;
                    Stated::Collider
                }
                Err(error) => {
                    let (name, node) = (quoted(body.name), body.node);
                    builder
                        .mesh
                        .warnings
                        .push(format!("the collider of {name}, nodes[{node}], is broken and so not solid: {error:#}"));
                    Stated::Collider
                }
            };
            builder.mesh.collision.conventions.insert(body.convention);
            let index = body.placed_mesh.unwrap_or_else(|| {
                let name = short_name(body.name);
                parts.push(Part { name, object: builder.mesh.objects.len() as u32, ..Part::default() });
                let parent = body.parent_name.map(|parent| format!("{}/", short_name(parent))).unwrap_or_default();
                builder.mesh.objects.push(parent + name);
                parts.len() - 1
            });
            let part = &mut parts[index];
            part.stated = Some(stated);
            part.colliders = first_face..builder.mesh.faces.len();
            builder.mesh.faces[first_face..].iter_mut().for_each(|face| face.object = part.object);
        }
        Ok(())
    }

    fn read(&mut self, body: &PlacedBody, warnings: &mut Vec<String>) -> Result<Collider> {
        let Some(collider) = body.extension.get("collider") else { return Ok(Collider::Nothing) };
        let own_mesh = body.placed_mesh.map(|index| self.scene.meshes[index].mesh);
        let (meshes, is_convex) = match geometry(collider, body.convention, &self.graph.extensions)? {
            None => return Ok(Collider::Nothing),
            Some(Geometry::Shape(triangles)) => return Ok(Collider::Triangles(transformed(triangles, body.transform))),
            Some(Geometry::Mesh { mesh, is_convex }) => (vec![(mesh, DMat4::IDENTITY)], is_convex),
            Some(Geometry::Node { node, is_convex }) if node == body.node => {
                (vec![(own_mesh.context("its node has no mesh")?, DMat4::IDENTITY)], is_convex)
            }
            Some(Geometry::Node { node, is_convex }) => {
                (self.graph.meshes_under(node, &mut self.nodes_reached)?, is_convex)
            }
        };
        if !is_convex && own_mesh.is_some_and(|own| meshes == [(own, DMat4::IDENTITY)]) {
            return Ok(Collider::OwnMesh);
        }
        let mut copy = MeshBuilder::default();
        for (mesh, transform) in meshes {
            self.add_mesh(&mut copy, mesh, body.transform * transform)?;
        }
        let triangles = copy.triangles_of(0..copy.mesh.faces.len()).collect();
        Ok(Collider::Triangles(if is_convex { hull_or_triangles(triangles, body.name, warnings) } else { triangles }))
    }

    fn add_mesh(&mut self, builder: &mut MeshBuilder, mesh: usize, transform: DMat4) -> Result<()> {
        let root = self.meshes.buffers.root;
        let counts =
            item(&root.meshes, mesh, "meshes")?.primitives.iter().map(|own| stated_triangles(root, own).max(1));
        self.triangles_read = counts.fold(self.triangles_read, usize::saturating_add);
        MeshBuilder::check_triangle_count(self.triangles_read)?;
        let pose = Pose { transform, morph_weights: &[], joints: &[] };
        self.meshes.open(mesh)?.iter().try_for_each(|primitive| primitive.add_to(builder, &pose, 0))
    }
}

/// The triangles still face outwards under a transform that mirrors them.
fn transformed(triangles: Vec<[DVec3; 3]>, transform: DMat4) -> Vec<[DVec3; 3]> {
    let is_mirrored = transform.determinant() < 0.0;
    let turned = triangles.into_iter().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
    turned.map(|triangle| triangle.map(|corner| transform.transform_point3(corner))).collect()
}
