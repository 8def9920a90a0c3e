use glam::{DVec3, Vec3, dvec3, vec2, vec3};
use serde_json::{Value, json};

use super::*;
use crate::Progress;
use crate::files::MemoryFiles;
use crate::formats::testing::{Compression, glb_of, mesh_glb};
use crate::mesh::{Image, Mesh, Wrap};
use crate::task::run_to_end;

/// The test buffer. It holds the four corners of a unit square that faces +z, first as `f32` and then as
/// `i16`. The index 3 and a point follow, for a sparse accessor.
fn binary() -> Vec<u8> {
    let corners = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0i16];
    let floats = corners.map(f32::from).into_iter().flat_map(f32::to_le_bytes);
    let shorts = corners.into_iter().flat_map(|c| (c * i16::MAX).to_le_bytes());
    floats.chain(shorts).chain([3, 0, 0, 0]).chain([1f32, 3.0, 0.0].into_iter().flat_map(f32::to_le_bytes)).collect()
}

/// A document that has the square as a triangle strip. Each change sets the value at a JSON pointer.
fn document(changes: &[(&str, Value)]) -> Value {
    let mut document = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_mesh_quantization", "EXT_texture_webp"],
        "scenes": [{"nodes": [0]}, {"name": "empty"}],
        "nodes": [{"children": [1]}, {"name": "square", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 0}, "mode": 5, "material": 0}]}],
        "materials": [{"name": "stone"}],
        "textures": [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}],
        "samplers": [{"wrapS": 33071, "wrapT": 33648}],
        "images": [{"uri": "data:image/webp;base64,AAEC"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": 88}],
        "buffers": [{"byteLength": 88}],
    });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    document
}

pub fn glb(changes: &[(&str, Value)]) -> Vec<u8> {
    glb_of(&document(changes), &binary())
}

fn read(changes: &[(&str, Value)]) -> Result<Mesh> {
    read_beside(glb(changes), &MemoryFiles::default())
}

fn read_beside(bytes: Vec<u8>, files: &MemoryFiles) -> Result<Mesh> {
    run_to_end(read_gltf(ReadInput {
        bytes,
        path: "level.gltf".as_ref(),
        files,
        options: Default::default(),
        progress: &Progress::new(),
    }))
    .map(|contents| contents.mesh)
}

fn normals(mesh: &Mesh) -> Vec<Vec3> {
    mesh.faces.iter().map(|face| mesh.triangle(face).normal()).collect()
}

#[test]
fn strips_fans_and_lists_keep_their_winding() {
    let with_mode = |mode: u32| read(&[("/meshes/0/primitives/0/mode", json!(mode))]);
    assert_eq!(normals(&with_mode(4).unwrap()), [Vec3::Z]);
    assert_eq!(normals(&with_mode(5).unwrap()), [Vec3::Z, Vec3::Z]);
    assert_eq!(normals(&with_mode(6).unwrap()), [Vec3::Z, Vec3::NEG_Z]);
    let message = with_mode(1).unwrap_err().to_string();
    assert!(message.contains("no faces"), "{message}");
}

#[test]
fn nodes_place_the_mesh_at_full_precision_and_a_mirror_keeps_its_front() {
    let mesh =
        read(&[("/nodes/0/translation", json!([5_000_000.125, 0, 0])), ("/nodes/1/scale", json!([-2, 1, 1]))]).unwrap();
    assert_eq!(mesh.summary.min, dvec3(4_999_998.125, 0.0, 0.0));
    assert_eq!(mesh.summary.area, 2.0);
    assert_eq!(normals(&mesh), [Vec3::Z; 2]);
    assert_eq!(mesh.objects, ["square"]);
}

#[test]
fn a_mesh_can_be_placed_by_many_nodes_or_many_instances() {
    assert_eq!(read(&[("/nodes/0/mesh", json!(0))]).unwrap().summary.kept, 4);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let summary = read(&[("/nodes/1/extensions", instancing)]).unwrap().summary;
    assert_eq!(summary.kept, 8);
    assert_eq!(summary.max, dvec3(2.0, 2.0, 0.0));
}

#[test]
fn quantised_and_sparse_accessors_are_read() {
    let shorts = [
        ("/accessors/0/byteOffset", json!(48)),
        ("/accessors/0/componentType", json!(5122)),
        ("/accessors/0/normalized", json!(true)),
    ];
    assert_eq!(read(&shorts).unwrap().summary.max, dvec3(1.0, 1.0, 0.0));
    assert_eq!(read(&shorts[..2]).unwrap().summary.max, dvec3(32767.0, 32767.0, 0.0));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": 0, "byteOffset": 72, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 76},
    });
    let summary = read(&[("/accessors/0/sparse", sparse)]).unwrap().summary;
    assert_eq!(summary.min, DVec3::ZERO);
    assert_eq!(summary.max, dvec3(1.0, 3.0, 0.0));
}

#[test]
fn base_colour_and_texture_are_read() {
    let moved = json!({"KHR_texture_transform": {"scale": [2, 3], "offset": [0.5, 0]}});
    let base = json!({"baseColorFactor": [0.214, 0, 1, 1], "baseColorTexture": {"index": 0, "extensions": moved}});
    let mesh = read(&[("/materials/0/pbrMetallicRoughness", base), ("/materials/0/alphaMode", json!("MASK"))]).unwrap();
    let texture = mesh.materials[0].texture.unwrap();
    assert!(texture.tint.abs_diff_eq(vec3(0.5, 0.0, 1.0), 1e-3), "{}", texture.tint);
    assert_eq!(texture.cutoff, 0.5);
    assert_eq!(texture.wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!(mesh.shading[3].uv, vec2(2.5, 3.0));
    assert_eq!(mesh.images, [Image::Embedded { name: "0".into(), bytes: vec![0, 1, 2] }]);
}

#[test]
fn outside_buffer_is_found_by_its_encoded_name_and_a_missing_texture_is_a_warning() {
    let files = MemoryFiles::default().with("old tower é.bin", binary());
    let document = document(&[
        ("/buffers/0/uri", json!("old%20tower%20%C3%A9.bin")),
        ("/images/0/uri", json!("gone.webp")),
        ("/materials/0/pbrMetallicRoughness", json!({"baseColorTexture": {"index": 0}})),
    ]);
    let mesh = read_beside(format!("\u{feff}{document}").into(), &files).unwrap();
    assert_eq!(mesh.summary.area, 1.0);
    assert!(mesh.warnings[0].contains("\"gone.webp\" is missing"), "{:?}", mesh.warnings);
}

#[test]
fn broken_material_is_a_warning_and_a_wrapping_node_lends_its_name() {
    for base in [json!({"baseColorFactor": [1, 0, 0]}), json!({"baseColorTexture": {"index": 7}})] {
        let mesh = read(&[("/materials/0/pbrMetallicRoughness", base), ("/nodes/0/name", json!("Water"))]).unwrap();
        assert_eq!(mesh.warnings.len(), 1);
        assert_eq!(&*mesh.materials[0].name, "stone");
        assert_eq!(&*mesh.objects[0], "Water/square");
    }
}

#[test]
fn refusal_names_its_cause() {
    let doubling: Vec<Value> =
        (1..60).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]).collect();
    for (pointer, value, expected) in [
        ("/extensionsRequired", json!(["ACME_voxels"]), "ACME_voxels"),
        ("/accessors/0/count", json!("four"), "accessors[0].count"),
        ("/nodes/1/children", json!([-1]), "nodes[1].children[0]"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
        ("/nodes/1/children", json!([0]), "cycle"),
        ("/nodes", json!(doubling), "limit"),
        ("/nodes/1/mesh", json!(9), "meshes[9]"),
        ("/accessors/0/count", json!(1u64 << 60), "limit"),
        ("/accessors/0/count", json!(1_000_000), "past the end"),
        ("/bufferViews/0/byteLength", json!(89), "cut short"),
        ("/buffers/0/uri", json!("gone.bin"), "\"gone.bin\" is missing"),
    ] {
        let message = format!("{:#}", read(&[(pointer, value)]).unwrap_err());
        assert!(message.contains(expected), "{pointer}: {message}");
    }
}

/// A ridge of four triangles.
pub fn ridge(compression: Compression) -> Vec<u8> {
    let positions =
        [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [3.0, 4.0, 0.0], [3.0, 4.0, 2.0], [6.0, 0.0, 0.0], [6.0, 0.0, 2.0]];
    mesh_glb(&positions, &[0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5], compression)
}

#[test]
fn compressed_mesh_is_the_same_as_a_plain_one() {
    let meshopt = ["EXT_meshopt_compression", "KHR_meshopt_compression"].map(Compression::Meshopt);
    for compression in [Compression::None, Compression::Draco, meshopt[0], meshopt[1]] {
        let mesh = read_beside(ridge(compression), &MemoryFiles::default()).unwrap();
        assert_eq!(mesh.summary.kept, 4, "{compression:?}");
        approx::assert_relative_eq!(mesh.summary.area, 20.0, max_relative = 1e-4);
        assert!(normals(&mesh).iter().all(|normal| normal.y > 0.59), "{compression:?}: {:?}", normals(&mesh));
    }
}

#[test]
fn buffer_that_unpacks_past_the_limit_is_refused() {
    let packed = json!({"buffer": 0, "byteLength": 88, "byteStride": 12, "count": 1u64 << 40, "mode": "ATTRIBUTES"});
    let error = read(&[("/bufferViews/0/extensions", json!({"EXT_meshopt_compression": packed}))]).unwrap_err();
    assert!(format!("{error:#}").contains("unpacks to over 2.00 GiB"), "{error:#}");
}

#[test]
fn valid_oddities_are_read() {
    for (pointer, value) in [
        ("/meshes/0/extras", json!("a note")),
        ("/nodes/0/extras", json!([1])),
        ("/asset/extras", json!(null)),
        ("/accessors/0/count", json!(4.0)),
    ] {
        assert_eq!(read(&[(pointer, value)]).unwrap().summary.area, 1.0, "{pointer}");
    }
}

#[test]
fn child_of_a_hidden_node_is_neither_drawn_nor_solid() {
    let file = glb(&[
        ("/extensionsRequired", json!(["KHR_node_visibility"])),
        (
            "/nodes",
            json!([{"mesh": 0}, {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"name": "lid", "mesh": 0}]),
        ),
        ("/scenes/0/nodes", json!([0, 1])),
    ]);
    let level = crate::level::tests::open_files(&[("a.glb", &file)]).unwrap();
    assert_eq!(Vec::from_iter(&level.mesh.hidden), ["lid (hidden)"]);
    assert_eq!(level.stats.triangles, 2);
}

#[test]
fn default_pose_has_the_morph_weights_and_the_joints() {
    let morphed =
        read(&[("/meshes/0/primitives/0/targets", json!([{"POSITION": 0}])), ("/meshes/0/weights", json!([0.5]))]);
    assert_eq!(morphed.unwrap().summary.max, dvec3(1.5, 1.5, 0.0));

    let mut document = document(&[
        ("/nodes", json!([{"translation": [0, 0, 7]}, {"mesh": 0, "skin": 0, "translation": [99, 0, 0]}])),
        ("/scenes/0/nodes", json!([0, 1])),
        ("/skins", json!([{"joints": [0]}])),
        ("/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2})),
        ("/bufferViews/0/byteLength", json!(120)),
    ]);
    let bytes_at =
        |offset: u32| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5121, "type": "VEC4", "count": 4});
    document["accessors"].as_array_mut().unwrap().extend([bytes_at(88), bytes_at(104)]);
    let file = glb_of(&document, &[binary(), vec![0; 16], vec![1; 16]].concat());
    assert_eq!(read_beside(file, &MemoryFiles::default()).unwrap().summary.max, dvec3(1.0, 1.0, 7.0));
}

#[test]
fn node_with_nulls_in_its_transform_is_passed_over_with_a_warning() {
    let mesh = read(&[("/nodes/0/mesh", json!(0)), ("/nodes/1/rotation", json!([null, null, null, null]))]).unwrap();
    assert_eq!(mesh.summary.kept, 2);
    assert!(mesh.warnings[0].contains("nodes[1].rotation"), "{:?}", mesh.warnings);
}

#[test]
fn nodes_past_the_limit_are_refused_before_they_are_parsed() {
    let json = format!(r#"{{"asset": {{}}, "nodes": [{}0]}}"#, "0,".repeat(lists::MAX_ITEMS));
    let error = container::parse(json.as_bytes(), &mut Vec::new()).err().unwrap();
    assert_eq!(error.to_string(), "it has over 2,000,000 nodes, which is the limit");
}
