//! Which objects get which role, from a setup and from a file.

use glam::Vec3;
use serde_json::json;

use super::tests::{Block, level_with_roles, open_files, open_now, saved};
use super::*;
use crate::files::MemoryFiles;

const BLOCKS: [Block; 5] = [
    ("Floor", [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]),
    ("Door_A", [0.0, 0.0, 0.0], [1.0, 2.0, 0.1]),
    ("Door_B", [3.0, 0.0, 0.0], [4.0, 3.0, 0.1]),
    ("UCX_Door_B_01", [3.0, 0.0, 0.0], [4.0, 3.0, 0.2]),
    ("Water_Tower", [-5.0, 0.0, 4.0], [-4.0, 1.0, 5.0]),
];

/// Each entity's name, its role, and the names of its objects.
fn cast(level: &Level) -> Vec<String> {
    let describe = |assignment: &roles::Assignment| {
        let objects: Vec<&str> =
            assignment.objects.iter().map(|object| &*level.mesh.objects[*object as usize]).collect();
        format!("{}: {} of {}", assignment.name, assignment.role.role.name(), objects.join(", "))
    };
    level.assignments.iter().map(describe).collect()
}

#[test]
fn pattern_gives_each_object_its_own_role_and_a_proxy_goes_with_its_mesh() {
    assert_eq!(cast(&level_with_roles(&BLOCKS, "{}").unwrap()), [""; 0]);
    let level = level_with_roles(&BLOCKS, r#"{"door*": {"role": "door"}, "Door_A": {"role": "exit"}}"#).unwrap();
    assert_eq!(cast(&level), ["Door_A: exit of Door_A", "Door_B: door of Door_B, UCX_Door_B_01"]);
    assert!(level.excluded.contains("Door_A"));
    assert!(level.mesh.hidden.contains("Door_A"));
    assert_eq!(level.entities[1].mover.as_ref().unwrap().motion.travel(), Vec3::Y * 3.0);

    let reopened = open_files(&[("a.bspw", &saved(&level, TreeFormat::Bspw))]).unwrap();
    assert_eq!(reopened.assignments, level.assignments);
}

/// Written by `bspwalk build pond-v2.setup.json`.
#[test]
fn saved_tree_keeps_its_roles() {
    let level = open_files(&[("a.bspw", include_bytes!("../../tests/fixtures/pond-roles-v1.bspw"))]).unwrap();
    assert_eq!(cast(&level), ["pond: lift of pond/surface"]);
    assert_eq!(level.entities[0].mover.as_ref().unwrap().motion.travel(), Vec3::Z * 100.0);
}

#[test]
fn wrong_role_is_refused_by_name_and_only_warned_of_where_that_is_asked_for() {
    for (roles, words) in [
        (r#"{"Lava": {"role": "kill"}}"#, "\"Lava\""),
        (r#"{"Door_A": {"role": "dor"}}"#, "`dor`"),
        (r#"{"Door_A": {"role": "door", "sped": 1}}"#, "`sped`"),
        (r#"{"Door_A": {"role": "key", "speed": 1}}"#, "no field `speed`"),
        (r#"{"Door_A": {"role": "door", "speed": 0}}"#, "`speed` must be"),
        (r#"{"Door_A": {"role": "lift"}}"#, "`rise` or `to`"),
        (r#"{"Door_A": {"role": "lift", "to": "Top"}}"#, "\"Top\""),
        (r#"{"Door_A": {"role": "teleporter", "to": "Door*"}}"#, "several"),
        (r#"{"Door_A": {"role": "door", "needs": "Floor"}}"#, "\"Floor\""),
    ] {
        let error = format!("{:#}", level_with_roles(&BLOCKS, roles).unwrap_err());
        assert!(error.contains(words), "{roles}: {error}");
    }
    let roles = serde_json::from_str(r#"{"Lava": {"role": "kill"}}"#).unwrap();
    let request = LevelRequest { roles, forgives_roles: true, ..LevelRequest::default() };
    assert!(open_now(&request, &MemoryFiles::default()).unwrap().mesh.warnings[0].contains("\"Lava\""));
}

#[test]
fn extras_give_roles_to_namesakes_and_children_and_the_setup_wins() {
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAA"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 0, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [
            {"name": "Lift", "children": [1], "extras": {"Role": "Lift", "to": "Top", "_RNA_UI": {}, "MaxHandle": 7}},
            {"name": "Deck", "mesh": 0},
            {"name": "Lift", "mesh": 0, "translation": [5, 0, 0], "extras": {"role": "lift", "rise": 2}},
            {"name": "Top", "translation": [0.5, 4, 0.5]},
            {"name": "Here", "translation": [0.2, 0, 0.2], "extras": {"role": "start"}},
            {"name": "Here", "mesh": 0, "translation": [0, 0, 9]},
            {"name": "Lift (1)", "mesh": 0, "translation": [5, 0, 9]},
            {"name": "Bush", "mesh": 0, "translation": [9, 0, 0], "extras": {"role": "decoration"}},
        ],
    });
    let files = MemoryFiles::default().with("a.gltf", gltf.to_string().into_bytes());
    let request = LevelRequest::new(Source::File("a.gltf".into()));
    assert!(format!("{:#}", open_now(&request, &files).unwrap_err()).contains("`decoration`"));

    let roles = serde_json::from_str(r#"{"Bush": {"role": "none"}}"#).unwrap();
    let level = open_now(&LevelRequest { roles, ..request }, &files).unwrap();
    assert_eq!(cast(&level), ["Here#3: start of ", "Lift: lift of Lift/Deck", "Lift#2: lift of Lift#2"]);
    assert_eq!(
        level.movers().map(|(_, mover)| mover.motion.travel()).collect::<Vec<_>>(),
        [Vec3::Y * 4.0, Vec3::Y * 2.0]
    );
    assert!(level.mesh.markers.iter().any(|marker| marker.kind == MarkerKind::Start && marker.name == "Here#3"));
}

#[test]
fn more_roles_than_the_limit_are_refused() {
    let names: Vec<String> = (0..=crate::entity::MAX_ENTITIES).map(|number| format!("Coin{number}")).collect();
    let blocks: Vec<Block> = names.iter().map(|name| (&**name, [0.0; 3], [1.0; 3])).collect();
    let error = format!("{:#}", level_with_roles(&blocks, r#"{"Coin*": {"role": "key"}}"#).unwrap_err());
    assert!(error.contains("4,097 objects have a role"), "{error}");
}
