//! glTF 2 and GLB.
//!
//! gltf-json gives the document's types. The data behind them is read here, since the gltf crate's
//! readers take no quantised positions and trust every offset in the file.

mod accessor;
mod buffers;
mod container;
mod materials;
mod nodes;
#[cfg(test)]
pub mod tests;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, DMat4, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Root};

use self::accessor::Accessor;
use self::buffers::Buffers;
use self::materials::{UvMapping, read_materials, srgb_from_linear};
use self::nodes::Placed;
use super::{Face, Mesh, Shading, Soup, intern, short_name};
use crate::Progress;

/// Reads the glTF or GLB file that lies at `path`.
pub fn read_gltf(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Mesh> {
    let mut soup = Soup::default();
    let (root, graph, binary) = container::parse(bytes, &mut soup.mesh.warnings)?;
    let mut buffers = Buffers::open(&root, binary, path, &mut soup.mesh);
    let mappings = read_materials(&root, &mut buffers, &mut soup.mesh);
    let placed = graph.flatten()?;

    if root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| triangle_count(primitive, 3) == 0) {
        soup.mesh.warnings.push("passed over points, lines or other primitives that are not triangles".into());
    }
    soup.mesh.other_files.append(&mut buffers.siblings.missing);

    let total = count_triangles(&root, &buffers, &placed)?;
    let mut object_numbers = HashMap::new();
    for node in &placed {
        let mesh = item(&root.meshes, node.mesh, "mesh")?;
        let own_name = short_name(node.name.or(mesh.name.as_deref()).unwrap_or_default());
        let name = node.owner.map_or(own_name.to_owned(), |owner| format!("{}/{own_name}", short_name(owner)));
        let object = intern(&mut soup.mesh.objects, &mut object_numbers, name) as u32;
        let mut add = || {
            let parts: Vec<Part> = (mesh.primitives.iter())
                .filter_map(|primitive| Part::open(primitive, &buffers, &mappings).transpose())
                .collect::<Result<_>>()?;
            for transform in node.transforms(&buffers)?.take_while(|_| !parts.is_empty()) {
                for part in &parts {
                    ensure!(!progress.is_cancelled(), "cancelled");
                    part.add_to(&mut soup, transform, object)?;
                    progress.reach(soup.mesh.faces.len() as f64 / total as f64);
                }
            }
            Ok(())
        };
        add().with_context(|| format!("mesh {}", node.mesh))?;
    }
    soup.finish()
}

/// An item of one of the document's lists.
fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).with_context(|| format!("it names {kind} {index}, but has {}; export it again", list.len()))
}

/// From the counts alone, so that a scene past the limit is refused before any of it is made.
fn count_triangles(root: &Root, buffers: &Buffers, placed: &[Placed]) -> Result<usize> {
    let count = |primitive: &Primitive| {
        let corners = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied());
        let corners = corners.and_then(|index| root.get(index)).map_or(0, |accessor| accessor.count.0);
        // An empty primitive costs time too.
        triangle_count(primitive, corners.try_into().unwrap_or(usize::MAX)).max(1)
    };
    let each: Vec<usize> =
        root.meshes.iter().map(|mesh| mesh.primitives.iter().map(count).fold(0, usize::saturating_add)).collect();
    placed.iter().try_fold(0usize, |total, node| {
        let total =
            total.saturating_add(item(&each, node.mesh, "mesh")?.saturating_mul(node.transforms(buffers)?.len()));
        Soup::check_triangle_count(total)?;
        Ok(total)
    })
}

fn triangle_count(primitive: &Primitive, corners: usize) -> usize {
    match primitive.mode {
        Valid(Mode::Triangles) => corners / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        _ => 0,
    }
}

/// A primitive that has triangles.
struct Part<'a> {
    primitive: &'a Primitive,
    triangles: usize,
    indices: Option<Accessor<'a>>,
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    material: usize,
    mapping: UvMapping,
}

impl<'a> Part<'a> {
    /// `mappings` has one for each material, and then one for the default material.
    fn open(primitive: &'a Primitive, buffers: &'a Buffers, mappings: &[UvMapping]) -> Result<Option<Self>> {
        let open = |index: Option<Index<_>>| index.map(|index| Accessor::open(index.value(), buffers)).transpose();
        let attribute = |name| open(primitive.attributes.get(&Valid(name)).copied());
        let (Some(positions), indices) = (attribute(Semantic::Positions)?, open(primitive.indices)?) else {
            return Ok(None);
        };
        // Some exporters leave the plain data out without listing the compression as required.
        if positions.is_all_zero() {
            primitive
                .extensions
                .iter()
                .flat_map(|all| all.others.keys())
                .try_for_each(|name| container::check_extension(name))?;
        }
        let triangles = triangle_count(primitive, indices.as_ref().unwrap_or(&positions).count);
        let material = primitive.material.map_or(usize::MAX, |index| index.value()).min(mappings.len() - 1);
        let mapping = mappings[material];
        let (normals, colors) = (attribute(Semantic::Normals)?, attribute(Semantic::Colors(0))?);
        let uvs = attribute(Semantic::TexCoords(mapping.set))?;
        Ok((triangles > 0).then_some(Self {
            primitive,
            triangles,
            indices,
            positions,
            normals,
            uvs,
            colors,
            material,
            mapping,
        }))
    }

    fn add_to(&self, soup: &mut Soup, transform: DMat4, object: u32) -> Result<()> {
        let turn_normals = DMat3::from_mat4(transform).try_inverse().unwrap_or(DMat3::ZERO).transpose();
        let is_mirrored = transform.determinant() < 0.0;
        // Primitives often share one long list of vertices, so only those in use are copied.
        let mut copied: HashMap<usize, u32> = HashMap::new();
        for triangle in 0..self.triangles {
            let mut corners = [0; 3];
            for (corner, slot) in corners.iter_mut().zip(self.slots(triangle)) {
                let vertex =
                    self.indices.as_ref().and_then(|indices| indices.get(slot)).map_or(slot, |index| index.x as usize);
                let Some(position) = self.positions.get(vertex) else {
                    bail!("a triangle names vertex {vertex}, but there are {}; export it again", self.positions.count);
                };
                *corner = *copied.entry(vertex).or_insert_with(|| {
                    soup.add_vertex(transform.transform_point3(position.truncate()), self.shading(vertex, turn_normals))
                });
            }
            if is_mirrored {
                corners.swap(1, 2);
            }
            soup.mesh.faces.push(Face { corners, object, material: self.material as u32 });
        }
        Ok(())
    }

    /// Where a triangle's corners are in the list of indices.
    fn slots(&self, i: usize) -> [usize; 3] {
        match self.primitive.mode {
            Valid(Mode::TriangleStrip) => [i, i + 1 + i % 2, i + 2 - i % 2],
            Valid(Mode::TriangleFan) => [i + 1, i + 2, 0],
            _ => [3 * i, 3 * i + 1, 3 * i + 2],
        }
    }

    fn shading(&self, vertex: usize, turn_normals: DMat3) -> Shading {
        let value = |accessor: &Option<Accessor>| Some(accessor.as_ref()?.get(vertex)?.truncate());
        let color = value(&self.colors).map_or(Vec3::ONE, |color| srgb_from_linear(color.as_vec3()));
        Shading {
            normal: (turn_normals * value(&self.normals).unwrap_or_default()).normalize_or_zero().as_vec3(),
            uv: self.mapping.transform.transform_point2(value(&self.uvs).unwrap_or_default().truncate().as_vec2()),
            color: (color * 255.0).round().as_u8vec3().into(),
        }
    }
}
