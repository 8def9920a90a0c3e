use approx::assert_relative_eq;
use glam::{dvec3, vec3};

use super::testing::{binary_fbx, text_fbx};
use crate::level::tests::open_files;
use crate::mesh::Up;

#[test]
fn units_axes_transforms_and_instances_apply_in_text_and_in_binary() {
    for file in [text_fbx(), binary_fbx()] {
        let level = open_files(&[("a.fbx", &file)]).unwrap();
        assert_eq!(level.frame.up, Up::Z);
        assert_relative_eq!(level.frame.scale, 0.0254, max_relative = 1e-6);
        assert_eq!(level.mesh.objects, ["Lower", "Upper"]);
        // A fan from the first corner would cover the notch of the L too.
        assert_eq!(level.mesh.summary.area, 3.0 + 12.0);
        assert_eq!(level.mesh.summary.max, dvec3(4.0, 4.0, 110.0));
        assert_eq!(level.mesh.markers[0].position, dvec3(0.5, 0.5, 0.0));
    }
}

#[test]
fn texture_is_found_beside_the_file_or_is_a_warning() {
    let level = open_files(&[("a.fbx", &text_fbx()), ("art/stone.png", b"")]).unwrap();
    assert_eq!(level.mesh.warnings, [""; 0]);
    assert_eq!(level.mesh.materials[0].name, "Stone");
    assert_eq!(level.mesh.materials[0].texture.map(|texture| texture.image), Some(0));

    let bare = open_files(&[("a.fbx", &binary_fbx())]).unwrap();
    assert_eq!(bare.mesh.materials[0].color, Some(vec3(1.0, 0.5, 0.0)));
    assert!(bare.mesh.warnings[0].contains("Stone.png\" is missing"), "{:?}", bare.mesh.warnings);
}

#[test]
fn file_with_y_down_is_turned_upright() {
    let text = String::from_utf8(text_fbx()).unwrap();
    let set = |text: String, name: &str, old: i32, new: i32| {
        let line = |value| format!("\"{name}\", \"int\", \"Integer\", \"\", {value}");
        text.replace(&line(old), &line(new))
    };
    let turned = set(set(set(text, "UpAxis", 2, 1), "UpAxisSign", 1, -1), "FrontAxis", 1, 2);
    let level = open_files(&[("a.fbx", turned.as_bytes())]).unwrap();
    assert_eq!(level.frame.up, Up::Y);
    assert_eq!(level.mesh.summary.min.y, -4.0);
}

#[test]
fn file_that_is_cut_short_is_refused_by_name() {
    let message = format!("{:#}", open_files(&[("a.fbx", &binary_fbx()[..700])]).unwrap_err());
    assert!(message.starts_with("a.fbx: the file is damaged or cut short"), "{message}");
    let text = text_fbx();
    let message = format!("{:#}", open_files(&[("a.fbx", &text[..text.len() - 3])]).unwrap_err());
    assert!(message.contains("cut short"), "{message}");
}

#[test]
fn child_of_a_hidden_node_a_hidden_layer_and_a_coarser_lod_are_left_out() {
    let with = |objects: &str, links: &str| {
        let text =
            String::from_utf8(text_fbx()).unwrap().replace("C: \"OO\", 2, 0\n", links).replace("C: \"OO\", 3, 0\n", "");
        let level =
            open_files(&[("a.fbx", text.replace("Objects:  {\n", &format!("Objects:  {{\n{objects}\n")).as_bytes())])
                .unwrap();
        assert_eq!(level.excluded, level.mesh.hidden);
        Vec::from_iter(level.excluded)
    };
    let links = |pairs: &[[u32; 2]]| {
        pairs.iter().map(|[child, parent]| format!("C: \"OO\", {child}, {parent}\n")).collect::<String>()
    };
    let hidden = "Model: 7, \"Model::Group\", \"Null\" {\nProperties70:  {\nP: \"Visibility\", \"Visibility\", \"\", \"A\", 0\n}\n}";
    assert_eq!(with(hidden, &links(&[[7, 0], [2, 7], [3, 0]])), ["Lower (hidden)"]);
    let layer = "CollectionExclusive: 7, \"DisplayLayer::Off\", \"DisplayLayer\" {\nProperties70:  {\nP: \"Show\", \"bool\", \"\", \"\", 0\n}\n}";
    assert_eq!(with(layer, &links(&[[2, 0], [3, 0], [3, 7]])), ["Upper (hidden)"]);
    let group =
        "Model: 7, \"Model::Group\", \"LodGroup\" {\n}\nNodeAttribute: 8, \"NodeAttribute::\", \"LodGroup\" {\n}";
    assert_eq!(with(group, &links(&[[7, 0], [8, 7], [3, 7], [2, 7]])), ["Lower"]);
}

#[test]
fn user_properties_give_a_role() {
    let scaling = "P: \"Lcl Scaling\"";
    let properties =
        "P: \"role\", \"KString\", \"\", \"U\", \"lift\"\nP: \"rise\", \"double\", \"Number\", \"U\", 2.54\n";
    let text = String::from_utf8(text_fbx()).unwrap().replace(scaling, &format!("{properties}{scaling}"));
    let level = open_files(&[("a.fbx", text.as_bytes())]).unwrap();
    assert_eq!(level.entities[0].name, "Upper");
    assert_relative_eq!(level.entities[0].mover.as_ref().unwrap().motion.travel().z, 100.0, max_relative = 1e-5);
}
