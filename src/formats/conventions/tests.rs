use glam::{Vec3, vec3};
use serde_json::{Value, json};

use crate::files::MemoryFiles;
use crate::formats::CollisionRules;
use crate::formats::gltf::tests::glb;
use crate::geom::Triangle;
use crate::level::tests::{open_files, open_now, saved};
use crate::level::{Level, LevelRequest, Source, TreeFormat, named_by};
use crate::mesh::Convention;
use crate::scenes;
use crate::testing::{cuboid, room};

fn obj(objects: &[(&str, Vec<Triangle>)]) -> Vec<u8> {
    let face = |Triangle { corners }: &Triangle| {
        corners.map(|c| format!("v {} {} {}\n", c.x, c.y, c.z)).concat() + "f -3 -2 -1\n"
    };
    let object = |(name, triangles): &(&str, Vec<Triangle>)| {
        format!("o {name}\n{}", triangles.iter().map(face).collect::<String>())
    };
    format!("# units: m\n{}", objects.iter().map(object).collect::<String>()).into()
}

fn open(file: Vec<u8>, request: LevelRequest) -> Level {
    open_now(
        &LevelRequest { source: Source::File("level".into()), ..request },
        &MemoryFiles::default().with("level", file),
    )
    .unwrap()
}

/// Two posts, at `x` and 2 m beyond it. Only their convex hull fills the gap.
fn posts(x: f32) -> Vec<Triangle> {
    [x, x + 2.0].into_iter().flat_map(|x| cuboid(vec3(x - 0.2, 0.0, -0.2), vec3(x + 0.2, 3.0, 0.2))).collect()
}

fn blocks(level: &Level, x: f32, y: f32) -> bool {
    let [from, to] = [9.0, -9.0].map(|z| level.frame.local(vec3(x, y, z).into()));
    level.tree.intersect(from, to).is_some()
}

/// Of posts that are named `name`, in a level with the `others`: whether they are drawn, and whether a post and the gap are solid.
fn fate(name: &str, others: &[&str], request: LevelRequest) -> [bool; 3] {
    let mut objects = vec![(name, posts(0.0))];
    objects.extend(others.iter().map(|other| (*other, posts(5.0))));
    let level = open(obj(&objects), request);
    let is_drawn = !named_by(&level.mesh, &level.mesh.hidden)(&level.mesh.faces[0]);
    [is_drawn, blocks(&level, 0.0, 1.0), blocks(&level, 1.0, 1.0)]
}

const PLAIN: [bool; 3] = [true, true, false];
const SCENERY: [bool; 3] = [true, false, false];
const HULL: [bool; 3] = [true, true, true];
const INVISIBLE_HULL: [bool; 3] = [false, true, true];
const LEFT_OUT: [bool; 3] = [false; 3];

#[test]
fn names_say_what_is_drawn_and_what_is_solid() {
    let cases: [(&str, &[&str], _); 23] = [
        ("Gate-col", &[], PLAIN),
        ("Gate-ConvCol.001", &[], HULL),
        ("Gate_colonly 2", &[], [false, true, false]),
        ("Gate$convcolonly", &[], INVISIBLE_HULL),
        ("Gate-noimp", &["Floor"], LEFT_OUT),
        ("Gate-occonly", &["Floor"], LEFT_OUT),
        ("Gate", &["Floor-col"], SCENERY),
        ("Gate", &["Floor-navmesh"], PLAIN),
        ("Gate", &["stone_col"], PLAIN),
        ("Gate_col", &["Floor-col"], PLAIN),
        ("Gate-rigid", &["Floor-col"], HULL),
        ("UCX_Gate_01", &["Gate"], INVISIBLE_HULL),
        ("Gate", &["UBX_Gate_01"], SCENERY),
        ("Gate.002", &["ucx_Gate_03.002"], SCENERY),
        ("Gate_LOD0", &["UCX_Gate"], SCENERY),
        ("Gate", &["UCX_Gate_01", "Gate_01"], PLAIN),
        ("Gate", &["UCX_Rock", "Rock"], PLAIN),
        ("Gate_LOD1", &["Gate_LOD0"], LEFT_OUT),
        ("Gate_lod2.001", &["Gate.001"], LEFT_OUT),
        ("Gate_LOD1 (1)", &["Gate_LOD0 (1)"], LEFT_OUT),
        ("Gate_LOD1_1", &["Gate_LOD0_1"], LEFT_OUT),
        ("Gate_LOD0", &["Gate_LOD1"], PLAIN),
        ("Gate_LOD1", &["Gate_LOD2"], PLAIN),
    ];
    for (name, others, expected) in cases {
        assert_eq!(fate(name, others, LevelRequest::default()), expected, "{name} beside {others:?}");
    }
}

#[test]
fn user_overrules_the_conventions() {
    let rules = |collision| LevelRequest { collision: Some(collision), ..LevelRequest::default() };
    assert_eq!(fate("Gate", &["stone_col"], rules(CollisionRules::Godot)), SCENERY);
    assert_eq!(fate("Gate", &["stone_col"], LevelRequest { is_for_godot: true, ..LevelRequest::default() }), SCENERY);
    assert_eq!(fate("Gate-noimp", &["Floor-col"], rules(CollisionRules::All)), PLAIN);
    assert_eq!(
        fate("Gate", &["Floor-col"], LevelRequest { solid: vec!["ga*".into()], ..LevelRequest::default() }),
        PLAIN
    );
    assert_eq!(
        fate("Gate-convcol", &["Floor"], LevelRequest { exclude: vec!["gate*".into()], ..LevelRequest::default() }),
        SCENERY
    );
}

#[test]
fn object_that_is_not_solid_leaves_the_material_of_its_name_solid() {
    let file = [b"usemtl Gate\n".to_vec(), obj(&[("Gate", posts(5.0)), ("Fence-col", posts(0.0))])].concat();
    let level = open(file, LevelRequest::default());
    assert_eq!([blocks(&level, 0.0, 1.0), blocks(&level, 5.0, 1.0)], [true, false]);
}

#[test]
fn saved_tree_keeps_the_proxies_apart_from_the_faces() {
    let level = open(obj(&[("Gate-convcol", posts(0.0)), ("Sky", room(40.0, 1))]), LevelRequest::default());
    let again =
        open(saved(&level, TreeFormat::Bspw), LevelRequest { exclude: vec!["sky".into()], ..LevelRequest::default() });
    assert_eq!(again.mesh.collision, level.mesh.collision);
    assert_eq!(again.bounds(), level.bounds());
    assert_eq!([again.mesh.summary.kept, again.mesh.summary.colliders], [36, 12]);
}

#[test]
fn sky_surrounds_the_rest_without_touching_it_and_is_named_so_or_vast() {
    let is_a_sky = |name, sky: Vec<Triangle>, rest| {
        let level = open(obj(&[("House", rest), (name, sky)]), LevelRequest::default());
        assert_eq!(level.excluded.contains(name), level.bounds().max.x < 9.0, "{name}");
        level.mesh.collision.conventions.contains(&Convention::Sky)
    };
    let dome = room(20.0, 1).into_iter().filter(|triangle| triangle.normal().y < 0.5).collect();
    assert!(is_a_sky("SkyDome", dome, scenes::floor(1)));
    assert!(is_a_sky("Cube.003", room(200.0, 1), scenes::floor(1)));
    assert!(!is_a_sky("Hall", room(20.0, 1), scenes::floor(1)));
    assert!(!is_a_sky("Skyscraper", room(40.0, 1), cuboid(vec3(0.0, -40.0, 0.0), vec3(3.0, -38.0, 3.0))));
    assert!(!is_a_sky("Hall", room(20.0, 1), cuboid(Vec3::ZERO, Vec3::splat(0.4))), "round a lamp");
    assert!(!is_a_sky("Skylight_Hall", room(20.0, 1), scenes::floor(1)));
    let chandelier = cuboid(Vec3::ZERO, Vec3::splat(2.2));
    assert!(!is_a_sky("Hall", cuboid(vec3(-15.0, -3.0, -15.0), vec3(15.0, 3.0, 15.0)), chandelier));
    assert!(is_a_sky("Skybox", room(40.0, 1), cuboid(vec3(0.0, -40.0, 0.0), vec3(3.0, -38.0, 3.0))), "under the house");
}

#[test]
fn sky_may_be_made_of_several_objects() {
    let names = ["Sky_0", "Sky_1", "Sky_2", "Sky_3", "Sky_4", "Sky_5"];
    let mut objects: Vec<_> = names.into_iter().zip(room(40.0, 1).chunks(2).map(Vec::from)).collect();
    objects.push(("House", scenes::floor(1)));
    assert_eq!(Vec::from_iter(&open(obj(&objects), LevelRequest::default()).excluded), names);
}

#[test]
fn proxy_stands_in_only_for_the_namesake_that_it_lies_on() {
    for [mesh, proxy, other] in [["a:Gate", "a:UCX_Gate", "b:Gate"], ["Gate", "UCX_Gate_01", "Gate_01"]] {
        let level = open(obj(&[(mesh, posts(0.0)), (proxy, posts(0.0)), (other, posts(5.0))]), LevelRequest::default());
        assert_eq!(Vec::from_iter(&level.excluded), [mesh]);
    }
}

/// The unit square at z = 0 with no collider, and a node at x = 5 with this one.
fn with_collider(body: &str, collider: Value, shape: Value) -> Level {
    let list = if body == OMI { "OMI_physics_shape" } else { "KHR_implicit_shapes" };
    let blocker = json!({"name": "Blocker", "translation": [5, 0, 0], "extensions": {body: {"collider": collider}}});
    let file = glb(&[
        ("/extensionsRequired", json!([body, list])),
        ("/extensions", json!({list: {"shapes": [shape]}})),
        ("/nodes", json!([{"mesh": 0}, blocker, {"mesh": 0, "translation": [0, 2, 0]}])),
        ("/scenes/0/nodes", json!([0, 1])),
    ]);
    open_files(&[("a.glb", &file)]).unwrap()
}

const KHR: &str = "KHR_physics_rigid_bodies";
const OMI: &str = "OMI_physics_body";

#[test]
fn collider_of_each_shape_is_solid_up_to_its_top_and_a_bare_mesh_is_not() {
    let khr = json!({"geometry": {"shape": 0}});
    let omi = json!({"shape": 0});
    let shape = |kind: &str, fields| json!({"type": kind, kind: fields});
    for (body, collider, shape, top) in [
        (KHR, &khr, shape("box", json!({"size": [1, 3, 1]})), 1.5),
        (KHR, &khr, shape("sphere", json!({"radius": 2})), 2.0),
        (KHR, &khr, shape("capsule", json!({"height": 2, "radiusTop": 0.5})), 1.5),
        (KHR, &khr, shape("cylinder", json!({})), 0.25),
        (KHR, &json!({"geometry": {"mesh": 0, "convexHull": true}}), json!({}), 1.0),
        (KHR, &json!({"geometry": {"node": 2}}), json!({}), 3.0),
        (OMI, &omi, json!({"type": "capsule"}), 1.0),
        (OMI, &omi, shape("capsule", json!({"radius": 0.5, "height": 3})), 1.5),
        (OMI, &omi, shape("trimesh", json!({"mesh": 0})), 1.0),
    ] {
        let level = with_collider(body, collider.clone(), shape.clone());
        assert_eq!(level.mesh.warnings, [""; 0], "{shape}");
        let solid = [blocks(&level, 5.01, top - 0.02), blocks(&level, 5.01, top + 0.02), blocks(&level, 0.5, 0.5)];
        assert_eq!(solid, [true, false, false], "{collider} with {shape}");
    }
}

#[test]
fn broken_collider_is_a_warning_that_names_its_node() {
    for (geometry, shape, expected) in [
        (json!({"shape": 7}), json!({}), "shapes[7]: there is no such shape"),
        (json!({"shape": 0}), json!({"type": "torus"}), "\"torus\", is unknown"),
        (json!({"shape": 0}), json!({"type": "sphere", "sphere": {"radius": -1}}), "a size is negative"),
        (json!({"shape": 0}), json!({"type": "box", "box": {"size": [0, 0, 0]}}), "it has no area"),
        (json!({"shape": 0}), json!({"type": "box", "box": {"size": [1e308, 1, 1]}}), "a size is"),
        (json!({"mesh": 9}), json!({}), "meshes[9]"),
    ] {
        let warning = with_collider(KHR, json!({"geometry": geometry}), shape).mesh.warnings.concat();
        assert!(warning.starts_with("the collider of \"Blocker\"") && warning.contains(expected), "{warning}");
    }
}

/// A file with each kind of collider, a proxy and a trigger, for the test of damage.
pub fn glb_with_colliders() -> Vec<u8> {
    let node = |geometry| json!({"mesh": 0, "extensions": {KHR: {"collider": {"geometry": geometry}}}});
    let trigger = json!({"name": "Zone", "mesh": 0, "extensions": {OMI: {"trigger": {"shape": 0}}}});
    let geometries = [json!({"shape": 0}), json!({"node": 4, "convexHull": true}), json!({"mesh": 0})];
    let nodes: Vec<Value> =
        geometries.map(node).into_iter().chain([trigger, json!({"name": "UCX_Zone", "mesh": 0})]).collect();
    glb(&[
        ("/extensions", json!({"KHR_implicit_shapes": {"shapes": [{"type": "cylinder", "cylinder": {"height": 2}}]}})),
        ("/nodes", nodes.into()),
        ("/scenes/0/nodes", json!([0, 1, 2, 3, 4])),
    ])
}

#[test]
fn trigger_is_not_solid_and_a_collider_that_is_the_nodes_own_mesh_is_not_copied() {
    let level = open_files(&[("a.glb", &glb_with_colliders())]).unwrap();
    assert_eq!(Vec::from_iter(&level.excluded), ["Zone"]);
    assert_eq!(level.stats.triangles, level.mesh.summary.colliders + 2);
}
