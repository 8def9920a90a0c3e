//! FBX, binary and text, read through ufbx.

mod materials;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DMat3, DMat4, DVec3, Vec2, dvec2, dvec3};
use serde_json::{Map, Value};
use ufbx::{AllocatorOpts, CoordinateAxis, LoadOpts, ProgressCb, ProgressResult};

use self::materials::{FbxMaterials, matrix};
use super::conventions::{Part, Stated, finish_export, is_not_imported};
use super::reader::{Contents, ReadInput, Reader, Role};
use crate::Progress;
use crate::mesh::{
    Face, HIDDEN_SUFFIX, MAX_CORNERS, Marker, MeshBuilder, Shading, Up, intern, normal_matrix, short_name, triangulate,
};
use crate::panics::contain_panic;
use crate::task::report_and_yield;
use crate::text::{grouped, printable, quoted};

pub const READER: Reader = Reader {
    names: &["FBX"],
    extensions: &["fbx"],
    role: Role::Export,
    is_line_based: false,
    signatures: &[b"Kaydara FBX", b"; FBX", b"\xef\xbb\xbf; FBX"],
    looks_like: |head| head.text.as_ref().is_some_and(|text| text.contains("FBXHeaderExtension:")),
    read: |input| Box::pin(read(input)),
    references: |_| Vec::new(),
};

/// ufbx may take this many times the file's length in memory, within the two bounds.
const MEMORY_PER_BYTE: usize = 200;
const MIN_MEMORY: usize = 256 << 20;
const MAX_MEMORY: u64 = 8 << 30;

async fn read(ReadInput { bytes, path, files, options, progress }: ReadInput<'_>) -> Result<Contents> {
    let scene = parse(&bytes, progress).context("the file is damaged or cut short; export it again")?;
    drop(bytes);
    let meshes = || scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?)));
    let total = meshes().map(|(_, mesh)| mesh.num_triangles.max(mesh.num_faces)).fold(0, usize::saturating_add);
    MeshBuilder::check_triangle_count(total)?;

    let (up, to_upright_axes) = up_axis(&scene.settings.axes);
    let mut builder = MeshBuilder::default();
    let mut materials = FbxMaterials::new(&scene, files, path);
    let mut object_numbers = HashMap::new();
    let inherited = inherited_by_each_node(&scene);
    let is_from_unreal =
        [&scene.metadata.original_application.name, &scene.metadata.creator].iter().any(|name| name.contains("Unreal"));
    let mut parts = Vec::new();
    let properties: Vec<_> = scene.nodes.iter().map(|node| user_properties(node)).collect();
    let with_properties: Vec<_> =
        scene.nodes.iter().zip(&properties).map(|(node, own)| (node.element.name.as_ref(), Some(own))).collect();
    let own_roles = builder.mesh.nodes.add_roles(&with_properties);
    let mut role_names: Vec<Option<String>> = Vec::new();
    for ((node, Inherited { is_hidden, stated }), role_name) in scene.nodes.iter().zip(inherited).zip(own_roles) {
        let own_name = short_name(&node.element.name);
        let parent = node.parent.as_ref();
        builder.mesh.nodes.set_parent(own_name, parent.map_or("", |parent| &parent.element.name));
        let outer_role = parent.and_then(|parent| role_names.get(parent.element.typed_id as usize)?.clone());
        role_names.push(role_name.clone().or(outer_role.clone()));
        let marker = Marker::of_node(
            role_name.as_deref().unwrap_or(own_name),
            node.mesh.is_some() && role_name.is_none(),
            to_upright_axes * matrix(&node.node_to_world),
            up,
            is_from_unreal,
        );
        let Some(mesh) = &node.mesh else {
            builder.mesh.markers.extend(marker);
            continue;
        };
        // An object is known to be a part of an entity by its name.
        let name = role_name.or(outer_role.map(|outer| format!("{outer}/{own_name}"))).unwrap_or(own_name.into());
        let name = name + if is_hidden { HIDDEN_SUFFIX } else { "" };
        let first_face = builder.mesh.faces.len();
        let object = intern(&mut builder.mesh.objects, &mut object_numbers, name) as u32;
        let placement = if mesh.skinned_is_local { matrix(&node.geometry_to_world) } else { DMat4::IDENTITY };
        let mut slots: Vec<_> = node.materials.iter().map(|own| materials.add(Some(own), &mut builder.mesh)).collect();
        if slots.is_empty() {
            slots.push(materials.add(None, &mut builder.mesh));
        }
        let added = add_mesh(&mut builder, mesh, to_upright_axes * placement, object, &slots);
        added.with_context(|| format!("the object {}", quoted(&node.element.name)))?;
        let faces = first_face..builder.mesh.faces.len();
        let marker = marker.map(|marker| marker.under_figure(builder.triangles_of(faces.clone()), up));
        builder.mesh.markers.extend(marker);
        parts.push(Part { name: own_name, object, faces, is_hidden, stated, ..Part::default() });
        report_and_yield(progress, total + builder.mesh.faces.len(), 2 * total).await;
    }
    builder.mesh.other_files = materials.into_missing_files();
    let scale = Some(scene.settings.unit_meters).filter(|metres| (1e-9..=1e9).contains(metres));
    Ok(Contents { up: Some(up), scale, ..finish_export(builder, &parts, options.collision).await? })
}

fn user_properties(node: &ufbx::Node) -> Map<String, Value> {
    let own = node.element.props.props.iter().filter(|prop| prop.flags.has_any(ufbx::PropFlags::USER_DEFINED));
    let value = |prop: &ufbx::Prop| match prop.type_ {
        ufbx::PropType::String => Value::from(prop.value_str.as_ref()),
        ufbx::PropType::Number | ufbx::PropType::Integer => Value::from(prop.value_vec4.x),
        _ => Value::from([prop.value_vec4.x, prop.value_vec4.y, prop.value_vec4.z]),
    };
    own.map(|prop| (prop.name.to_string(), value(prop))).collect()
}

/// What a node has from its ancestors and its layer. ufbx's `visible` is only the node's own flag.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_hidden: bool,
    stated: Option<Stated>,
}

/// ufbx lists each node after its parent.
fn inherited_by_each_node(scene: &ufbx::Scene) -> Vec<Inherited> {
    let hidden_layers = scene.display_layers.iter().filter(|layer| !layer.visible);
    let on_hidden_layers: HashSet<u32> =
        hidden_layers.flat_map(|layer| layer.nodes.iter().map(|node| node.element.element_id)).collect();
    let coarser_lods: HashSet<u32> = scene.nodes.iter().flat_map(|node| coarser_lods_of(node)).collect();
    let mut all: Vec<Inherited> = Vec::new();
    for node in &scene.nodes {
        let ufbx::Element { name, props, element_id, .. } = &node.element;
        let parent = node
            .parent
            .as_ref()
            .and_then(|parent| all.get(parent.element.typed_id as usize))
            .copied()
            .unwrap_or_default();
        let inherits = props.find_prop("Visibility Inheritance").is_none_or(|prop| prop.value_int != 0);
        let is_hidden = !node.visible || on_hidden_layers.contains(element_id) || (inherits && parent.is_hidden);
        let coarser_lod = coarser_lods.contains(element_id).then_some(Stated::CoarserLod);
        let not_imported = is_not_imported(name).then_some(Stated::NotImported);
        all.push(Inherited { is_hidden, stated: parent.stated.or(coarser_lod).or(not_imported) });
    }
    all
}

/// The element numbers of a LOD group's later children. Their order is that of the connections.
fn coarser_lods_of(node: &ufbx::Node) -> impl Iterator<Item = u32> {
    let connections =
        node.element.connections_dst.iter().take_while(|_| node.attrib_type == ufbx::ElementType::LodGroup);
    let children = connections.filter(|connection| connection.src.type_ == ufbx::ElementType::Node);
    children.skip(1).map(|connection| connection.src.element_id)
}

fn parse(bytes: &[u8], progress: &Progress) -> Result<ufbx::SceneRoot> {
    let memory_limit = (bytes.len().saturating_mul(MEMORY_PER_BYTE).max(MIN_MEMORY) as u64).min(MAX_MEMORY);
    let allocator =
        || AllocatorOpts { memory_limit: memory_limit.try_into().unwrap_or(usize::MAX), ..Default::default() };
    let report = |read: &ufbx::Progress| {
        progress.reach(read.bytes_read as f64 / bytes.len() as f64 / 2.0);
        if progress.is_cancelled() { ProgressResult::Cancel } else { ProgressResult::Continue }
    };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: true,
        evaluate_skinning: true,
        progress_cb: ProgressCb::Ref(&report),
        ..Default::default()
    };
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    // ufbx takes a text file that stops between two connections, and leaves out the objects that then have none.
    let mut lines = text.rsplit(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let last_line = lines.find(|line| !line.is_empty() && !line.starts_with(b";")).unwrap_or_default();
    anyhow::ensure!(text.starts_with(b"Kaydara") || last_line.contains(&b'}'), "its last block is not closed");
    contain_panic(|| ufbx::load_memory(text, options).map_err(|error| anyhow!(printable(&error.description))))
}

/// A level's up axis is Y or Z, in right-handed axes. A file with other axes is turned by the matrix, to Y up.
fn up_axis(axes: &ufbx::CoordinateAxes) -> (Up, DMat4) {
    let vector = |axis| match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => DVec3::ZERO,
    };
    let file_from_upright = DMat3::from_cols(vector(axes.right), vector(axes.up), vector(axes.front));
    match (axes.up, file_from_upright.determinant()) {
        (CoordinateAxis::PositiveZ, 0.0 | 1.0) => (Up::Z, DMat4::IDENTITY),
        (CoordinateAxis::PositiveY, 1.0) | (_, 0.0) => (Up::Y, DMat4::IDENTITY),
        _ => (Up::Y, DMat4::from_mat3(file_from_upright.transpose())),
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    dvec3(vector.x, vector.y, vector.z)
}

/// `slots` has the material for each of the mesh's own material numbers, with the transform of its texture coordinates.
fn add_mesh(
    builder: &mut MeshBuilder,
    mesh: &ufbx::Mesh,
    transform: DMat4,
    object: u32,
    slots: &[(u32, DMat4)],
) -> Result<()> {
    let normal_matrix = normal_matrix(transform);
    let is_mirrored = transform.determinant() < 0.0;
    let mut triangles = Vec::new();
    for (number, face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        ensure!(
            face.num_indices as usize <= MAX_CORNERS,
            "a face has over {} corners; export triangles",
            grouped(MAX_CORNERS)
        );
        let slot = mesh.face_material.get(number).and_then(|slot| slots.get(*slot as usize));
        let (material, uv_transform) = *slot.unwrap_or(&slots[0]);
        let first = builder.positions.len();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let position = transform.transform_point3(vector(mesh.skinned_position[corner]));
            builder.add_vertex(position, shading(mesh, corner, normal_matrix, uv_transform));
        }
        triangulate(&builder.positions[first..], &mut triangles);
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|corner| (first + corner) as u32)) {
            builder.mesh.faces.push(Face {
                corners: if is_mirrored { [a, c, b] } else { [a, b, c] },
                object,
                material,
            });
        }
    }
    Ok(())
}

fn shading(mesh: &ufbx::Mesh, corner: usize, normal_matrix: DMat3, uv_transform: DMat4) -> Shading {
    let mut shading = Shading::default();
    if mesh.skinned_normal.exists {
        shading.normal = (normal_matrix * vector(mesh.skinned_normal[corner])).normalize_or_zero().as_vec3();
    }
    if mesh.vertex_uv.exists {
        let uv = mesh.vertex_uv[corner];
        let uv = uv_transform.transform_point3(dvec2(uv.x, uv.y).extend(0.0)).as_vec3();
        shading.uv = Vec2::new(uv.x, 1.0 - uv.y);
    }
    // Beside a material, vertex colours mostly hold masks for an engine's shaders.
    if mesh.vertex_color.exists && mesh.materials.is_empty() {
        let color = mesh.vertex_color[corner];
        shading.color = [color.x, color.y, color.z].map(|value| (value * 255.0).round() as u8);
    }
    shading
}
