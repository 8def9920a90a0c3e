//! The triangles and vertices of one primitive.

use std::collections::hash_map::Entry;

use anyhow::{Context, Result, bail};
use glam::{DMat3, DMat4, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Root};
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::compression::{DracoPrimitive, decode_draco};
use super::container;
use super::lists::item;
use super::materials::UvMapping;
use crate::mesh::{Face, MeshBuilder, Shading, normal_matrix, srgb_from_linear};

/// A vertex has at most this many sets of four joints.
const MAX_INFLUENCE_SETS: u32 = 2;

/// Later targets are passed over. This bounds the work for each vertex.
const MAX_MORPH_TARGETS: usize = 256;

/// How many triangles the accessors' counts say that a primitive has. No data is read.
pub fn stated_triangles(root: &Root, primitive: &Primitive) -> usize {
    let corners = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied());
    let corners = corners.and_then(|index| root.get(index)).map_or(0, |accessor| accessor.count.0);
    triangle_count(primitive, corners.try_into().unwrap_or(usize::MAX))
}

/// How many triangles a primitive with `corners` indices has. Points and lines have none.
pub fn triangle_count(primitive: &Primitive, corners: usize) -> usize {
    match primitive.mode {
        Valid(Mode::Triangles) => corners / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        _ => 0,
    }
}

/// How a node deforms its mesh in the default pose.
pub struct Pose<'a> {
    pub transform: DMat4,
    pub morph_weights: &'a [f64],
    /// Empty for a mesh with no skin.
    pub joints: &'a [DMat4],
}

/// The document's meshes. Each is opened once however many nodes place it, since that may mean unpacking it.
pub struct Meshes<'a> {
    pub buffers: &'a Buffers<'a>,
    mappings: &'a [UvMapping],
    opened: FxHashMap<usize, Vec<TrianglePrimitive<'a>>>,
}

impl<'a> Meshes<'a> {
    /// `mappings` has an entry for each material, and then one for the default material.
    pub fn new(buffers: &'a Buffers<'a>, mappings: &'a [UvMapping]) -> Self {
        Self { buffers, mappings, opened: FxHashMap::default() }
    }

    pub fn open(&mut self, mesh: usize) -> Result<&[TrianglePrimitive<'a>]> {
        let open = |(index, primitive)| {
            let opened = TrianglePrimitive::open(primitive, self.buffers, self.mappings);
            opened.with_context(|| format!("meshes[{mesh}].primitives[{index}]")).transpose()
        };
        Ok(match self.opened.entry(mesh) {
            Entry::Occupied(slot) => slot.into_mut(),
            Entry::Vacant(slot) => {
                let primitives = &item(&self.buffers.root.meshes, mesh, "meshes")?.primitives;
                slot.insert(primitives.iter().enumerate().filter_map(open).collect::<Result<_>>()?)
            }
        })
    }
}

/// A primitive that has triangles.
pub struct TrianglePrimitive<'a> {
    primitive: &'a Primitive,
    triangles: usize,
    indices: Option<Accessor<'a>>,
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    /// How far each morph target moves the positions.
    morph_targets: Vec<Option<Accessor<'a>>>,
    /// Sets of four joints, with their weights.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
    material: usize,
    mapping: UvMapping,
}

impl<'a> TrianglePrimitive<'a> {
    /// Returns `None` for a primitive with no triangles.
    fn open(primitive: &'a Primitive, buffers: &'a Buffers, mappings: &[UvMapping]) -> Result<Option<Self>> {
        let stated_triangles = stated_triangles(buffers.root, primitive);
        let decode = |draco: DracoPrimitive| {
            anyhow::Ok((decode_draco(buffers.view(draco.buffer_view)?.0, stated_triangles)?, draco.attributes))
        };
        let draco = DracoPrimitive::of(primitive)?.filter(|_| stated_triangles > 0).map(decode).transpose()?;
        let open = |index: Option<Index<_>>| index.map(|index| Accessor::open(index.value(), buffers)).transpose();
        let attribute = |name: Semantic| {
            let compressed = draco.as_ref().and_then(|(mesh, ids)| Some((mesh, *ids.get(&name.to_string())?)));
            match (primitive.attributes.get(&Valid(name)).copied(), compressed) {
                (Some(index), Some((mesh, id))) => Accessor::of_draco(index.value(), mesh, id, buffers).map(Some),
                (index, _) => open(index),
            }
        };
        let positions = attribute(Semantic::Positions)?;
        let indices = match &draco {
            Some((mesh, _)) => Some(Accessor::of_draco_faces(mesh)),
            None => open(primitive.indices)?,
        };
        let Some(positions) = positions else { return Ok(None) };
        // Positions with no data may be compressed by an extension that the exporter did not list as
        // required. Check the primitive's own extensions, so that the error names the real cause.
        if positions.is_all_zero()
            && let Some(extensions) = &primitive.extensions
        {
            extensions.others.keys().try_for_each(|name| container::check_extension(name))?;
        }
        let material = primitive.material.map_or(usize::MAX, |index| index.value()).min(mappings.len() - 1);
        let mut influences = Vec::new();
        for set in 0..MAX_INFLUENCE_SETS {
            influences.extend(attribute(Semantic::Joints(set))?.zip(attribute(Semantic::Weights(set))?));
        }
        let morph_targets = primitive.targets.iter().flatten().take(MAX_MORPH_TARGETS);
        let this = Self {
            primitive,
            triangles: triangle_count(primitive, indices.as_ref().unwrap_or(&positions).count),
            indices,
            positions,
            normals: attribute(Semantic::Normals)?,
            uvs: attribute(Semantic::TexCoords(mappings[material].set))?,
            colors: attribute(Semantic::Colors(0))?,
            morph_targets: morph_targets.map(|target| open(target.positions)).collect::<Result<_>>()?,
            influences,
            material,
            mapping: mappings[material],
        };
        Ok((this.triangles > 0).then_some(this))
    }

    pub fn add_to(&self, builder: &mut MeshBuilder, pose: &Pose, object: u32) -> Result<()> {
        let rigid_normal_matrix = normal_matrix(pose.transform);
        let is_mirrored = pose.transform.determinant() < 0.0;
        let morphs = self.morph_targets.iter().zip(pose.morph_weights).filter(|(_, weight)| **weight != 0.0);
        let morphs: Vec<_> = morphs.filter_map(|(target, weight)| Some((target.as_ref()?, *weight))).collect();
        // Primitives often share one long list of vertices, so only those in use are copied.
        let mut copied: FxHashMap<usize, u32> = FxHashMap::default();
        for triangle in 0..self.triangles {
            let mut corners = [0; 3];
            for (corner, slot) in corners.iter_mut().zip(self.slots(triangle)) {
                let vertex =
                    self.indices.as_ref().and_then(|indices| indices.get(slot)).map_or(slot, |index| index.x as usize);
                let Some(position) = self.positions.get(vertex) else {
                    bail!("a triangle names vertex {vertex}, but there are {}; export it again", self.positions.count);
                };
                *corner = *copied.entry(vertex).or_insert_with(|| {
                    let shifts = morphs.iter().filter_map(|(target, weight)| Some(target.get(vertex)? * *weight));
                    let position = shifts.fold(position, |sum, shift| sum + shift).truncate();
                    let (transform, normal_matrix) = match self.skinned(vertex, pose.joints) {
                        Some(skinned) => (skinned, normal_matrix(skinned)),
                        None => (pose.transform, rigid_normal_matrix),
                    };
                    builder.add_vertex(transform.transform_point3(position), self.shading(vertex, normal_matrix))
                });
            }
            if is_mirrored {
                corners.swap(1, 2);
            }
            builder.mesh.faces.push(Face { corners, object, material: self.material as u32 });
        }
        Ok(())
    }

    /// The blend of the matrices of a vertex's joints. `None` if no joint moves it.
    fn skinned(&self, vertex: usize, joints: &[DMat4]) -> Option<DMat4> {
        let mut sum = DMat4::ZERO;
        let mut total_weight = 0.0;
        for (numbers, weights) in &self.influences {
            for (number, weight) in numbers.get(vertex)?.to_array().into_iter().zip(weights.get(vertex)?.to_array()) {
                if let Some(joint) = joints.get(number as usize) {
                    sum += *joint * weight;
                    total_weight += weight;
                }
            }
        }
        (total_weight > 0.0).then(|| sum * (1.0 / total_weight))
    }

    /// Where a triangle's corners are in the list of indices.
    fn slots(&self, i: usize) -> [usize; 3] {
        match self.primitive.mode {
            Valid(Mode::TriangleStrip) => [i, i + 1 + i % 2, i + 2 - i % 2],
            Valid(Mode::TriangleFan) => [i + 1, i + 2, 0],
            _ => [3 * i, 3 * i + 1, 3 * i + 2],
        }
    }

    fn shading(&self, vertex: usize, normal_matrix: DMat3) -> Shading {
        let value = |accessor: &Option<Accessor>| Some(accessor.as_ref()?.get(vertex)?.truncate());
        let color = value(&self.colors).map_or(Vec3::ONE, |color| srgb_from_linear(color.as_vec3()));
        Shading {
            normal: (normal_matrix * value(&self.normals).unwrap_or_default()).normalize_or_zero().as_vec3(),
            uv: self.mapping.transform.transform_point2(value(&self.uvs).unwrap_or_default().truncate().as_vec2()),
            color: (color * 255.0).round().as_u8vec3().into(),
        }
    }
}
