//! glTF 2 and GLB.
//!
//! The gltf-json crate parses the JSON document. The binary data is read here, because the gltf crate's
//! readers do not support quantised positions and do not check the file's offsets.

mod accessor;
mod buffers;
mod colliders;
mod compression;
mod container;
mod lists;
mod materials;
mod nodes;
mod physics;
mod primitive;
#[cfg(test)]
pub mod tests;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Context, Result};
use gltf_json::Root;

use self::buffers::Buffers;
use self::colliders::Colliders;
use self::lists::item;
use self::materials::read_materials;
use self::nodes::PlacedMesh;
use self::primitive::{Meshes, Pose, stated_triangles, triangle_count};
use super::conventions::{Part, Stated, finish_export};
use super::reader::{CollisionRules, Contents, ReadInput, Reader, Role};
use crate::mesh::{HIDDEN_SUFFIX, MeshBuilder, Up, intern, short_name};
use crate::task::report_and_yield;

pub const READER: Reader = Reader {
    names: &["glTF", "GLB"],
    extensions: &["gltf", "glb"],
    role: Role::Export,
    is_line_based: false,
    signatures: &[b"glTF"],
    looks_like: |head| head.json().is_some(),
    read: |input| Box::pin(read_gltf(input)),
    references: files_named_in,
};

/// The buffers and images that lie outside the file.
fn files_named_in(bytes: &[u8]) -> Vec<String> {
    let Ok((root, ..)) = container::parse(bytes, &mut Vec::new()) else { return Vec::new() };
    let buffers = root.buffers.iter().map(|buffer| &buffer.uri);
    let uris = buffers.chain(root.images.iter().map(|image| &image.uri)).flatten();
    let files = uris.filter(|uri| !uri.starts_with("data:"));
    files.map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into()).collect()
}

async fn read_gltf(ReadInput { bytes, path, files, options, progress }: ReadInput<'_>) -> Result<Contents> {
    let mut builder = MeshBuilder::default();
    let (root, graph, binary) = container::parse(&bytes, &mut builder.mesh.warnings)?;
    let mut buffers = Buffers::open(&root, binary, files, path, &mut builder.mesh);
    let mappings = read_materials(&root, &mut buffers, &mut builder.mesh);
    let scene = graph.flatten()?;
    builder.mesh.nodes = graph.names.clone();

    if root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| triangle_count(primitive, 3) == 0) {
        builder.mesh.warnings.push("passed over points, lines or other primitives that are not triangles".into());
    }
    builder.mesh.other_files.append(&mut buffers.finder.missing);

    let total = count_triangles(&root, &buffers, &scene.meshes)?;
    let mut meshes = Meshes::new(&buffers, &mappings);
    let mut object_numbers = HashMap::new();
    let mut skins = HashMap::new();
    let mut parts = Vec::new();
    for node in &scene.meshes {
        let mesh = &root.meshes[node.mesh];
        let object = intern(&mut builder.mesh.objects, &mut object_numbers, object_name(node, mesh)) as u32;
        if let Some(skin) = node.skin
            && let Entry::Vacant(slot) = skins.entry(skin)
        {
            slot.insert(scene.joint_matrices(skin, &buffers)?);
        }
        let joints = node.skin.map_or(&[][..], |skin| &skins[&skin]);
        let mesh_weights: Vec<f64> = mesh.weights.iter().flatten().map(|weight| f64::from(*weight)).collect();
        let morph_weights = node.weights.unwrap_or(&mesh_weights);
        let primitives = meshes.open(node.mesh)?;
        let transforms = node.transforms(&buffers)?;
        let (first_face, instances) = (builder.mesh.faces.len(), transforms.len());
        for transform in transforms.take_while(|_| !primitives.is_empty()) {
            for primitive in primitives {
                let pose = Pose { transform, morph_weights, joints };
                primitive.add_to(&mut builder, &pose, object).with_context(|| format!("meshes[{}]", node.mesh))?;
                report_and_yield(progress, builder.mesh.faces.len(), total).await;
            }
        }
        let mesh_name = short_name(mesh.name.as_deref().unwrap_or_default());
        parts.push(Part {
            name: node.name.map_or(mesh_name, short_name),
            mesh_name,
            object,
            faces: first_face..builder.mesh.faces.len(),
            instances,
            colliders: 0..0,
            is_hidden: node.is_hidden,
            stated: node.is_not_imported.then_some(Stated::NotImported),
        });
    }
    for (marker, placed_mesh) in &scene.markers {
        let figure = placed_mesh.map_or(0..0, |index| parts[index].faces.clone());
        let marker = marker.clone().under_figure(builder.triangles_of(figure), Up::Y);
        builder.mesh.markers.push(marker);
    }
    if options.collision != CollisionRules::All {
        let mut colliders = Colliders { graph: &graph, scene: &scene, meshes, nodes_reached: 0, triangles_read: total };
        colliders.add_all(&mut builder, &mut parts).await?;
    }
    Ok(finish_export(builder, &parts, options.collision).await?.with_frame(Up::Y, 1.0))
}

/// Objects are switched by name, so a hidden one must not share its name with one that is shown.
fn object_name(node: &PlacedMesh, mesh: &gltf_json::Mesh) -> String {
    let own_name = short_name(node.role_name.or(node.name).or(mesh.name.as_deref()).unwrap_or_default());
    let parent = node.parent_name.map(|name| format!("{}/", short_name(name))).unwrap_or_default();
    format!("{parent}{own_name}{}", if node.is_hidden { HIDDEN_SUFFIX } else { "" })
}

/// Counts the scene's triangles from the accessors' counts, without reading their data. A scene over the
/// limit is therefore refused before any of its triangles are made.
fn count_triangles(root: &Root, buffers: &Buffers, placed: &[PlacedMesh]) -> Result<usize> {
    // An empty primitive counts as one triangle, so that the limit also bounds the time spent on empty ones.
    let count = |primitive| stated_triangles(root, primitive).max(1);
    let mesh_counts: Vec<usize> =
        root.meshes.iter().map(|mesh| mesh.primitives.iter().map(count).fold(0, usize::saturating_add)).collect();
    placed.iter().try_fold(0usize, |total, node| {
        let count =
            || anyhow::Ok(item(&mesh_counts, node.mesh, "meshes")?.saturating_mul(node.transforms(buffers)?.len()));
        let total = total.saturating_add(count().with_context(|| format!("nodes[{}]", node.node))?);
        MeshBuilder::check_triangle_count(total)?;
        Ok(total)
    })
}
