use glam::{dvec3, vec2, vec3};

use super::*;
use crate::files::{Files, MemoryFiles};
use crate::mesh::{Image, Wrap};
use crate::task::run_to_end;

/// An L-shaped floor of area 3 and a wall of area 3.
const ROOM: &str = "\
o hall
v 2.0 0.0 1.0
v 1.0 0.0 1.0
v 1.0 0.0 2.0
v 0.0 0.0 2.0
v 0.0 0.0 0.0
v 2.0 0.0 0.0
v 2.0 1.5 0.0
v 0.0 1.5 0.0
f 1 2 3 4 5 6
f 5 6 7 8
";

fn read(text: &str) -> Result<Mesh> {
    read_from(&MemoryFiles::default().with("level.obj", text.as_bytes().to_vec()))
}

fn read_from(files: &dyn Files) -> Result<Mesh> {
    let path = "level.obj".as_ref();
    run_to_end(read_obj(
        ReadInput {
            bytes: files.read(path, u64::MAX)?,
            path,
            files,
            options: Default::default(),
            progress: &Progress::new(),
        },
        Header::default(),
    ))
    .map(|contents| contents.mesh)
}

fn refusal(text: &str) -> String {
    format!("{:#}", read(text).unwrap_err())
}

/// Reads `level.obj` from a folder with these files.
fn read_folder(files: &[(&str, &str)]) -> Mesh {
    let mut folder = MemoryFiles::default();
    for (name, text) in files {
        folder = folder.with(name, text.as_bytes().to_vec());
    }
    read_from(&folder).unwrap()
}

#[test]
fn text_as_people_save_it_gives_the_same_mesh() {
    let triangles = |mesh: &Mesh| mesh.faces.iter().map(|face| mesh.triangle(face)).collect::<Vec<_>>();
    let clean = read(ROOM).unwrap();
    assert_eq!(clean.summary.kept, 6);
    assert_eq!(clean.summary.area, 6.0);
    assert_eq!(clean.summary.max, dvec3(2.0, 1.5, 2.0));
    let (vertices, faces) = ROOM.split_at(ROOM.find('f').unwrap());
    for text in [
        ROOM.replace('\n', "\r"),
        ROOM.replace("f 5", "f5").replace("v 1", "V1"),
        ROOM.replace('\n', "\r\r\n"),
        ROOM.replace('\n', "# 1 2 3\r\n"),
        ROOM.replace(' ', "\t\u{a0}").replace('\n', " \n\n  "),
        ROOM.replace('.', ","),
        ROOM.replace("f 1 2 3", "f 1 2 \\ \n 3\\\n"),
        ROOM.replace("f 5 6 7 8", "l 1 2 3 4\nvt 0\nvn 0 0 1\nf -4 6/1 7//1 -1/-1/-1"),
        ROOM.replace("1.5 0.0", "1.5 0.0 0.5"),
        ROOM.replace("1.5 0.0", "15e-1 +0. 1 0 0"),
        ROOM.to_uppercase(),
        ROOM.replace("hall", r"C:\parts\"),
        format!("# saved from C:\\levels\\\n{}\0\0", &ROOM[7..]),
        format!("{faces}{vertices}v unused\n"),
    ] {
        assert_eq!(triangles(&read(&text).unwrap()), triangles(&clean), "{text}");
    }
}

#[test]
fn unusable_triangles_are_skipped_and_keep_their_numbers() {
    for word in ["nan", "-inf", "1.#QNAN", "-1,#IND00", "-nan(ind)", "1e300", "2"] {
        let mesh = read(&format!("v {word} 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 4\n")).unwrap();
        assert_eq!(mesh.summary.kept, 1, "{word}");
        assert_eq!(mesh.summary.skipped, 1, "{word}");
        assert_eq!(mesh.summary.area, 0.5, "{word}");
        assert!(mesh.faces[0].is_skipped(), "{word}: {:?}", mesh.faces[0]);
        assert!(!mesh.faces[1].is_skipped(), "{word}: {:?}", mesh.faces[1]);
    }
}

#[test]
fn refusal_names_the_line_and_the_word() {
    for (text, expected) in [
        (ROOM.replace("7 8", "7 99"), "line 11: a face names vertex 99"),
        (ROOM.replace("7 8", "7 0"), "line 11: a face names vertex 0"),
        (ROOM.replace("7 8", "7 -9"), "line 11: a face names vertex -9"),
        (ROOM.replace("7 8", "7 8/1"), "line 11: a face names texture coordinate 1"),
        (ROOM.replace("7 8", "7 x"), "line 11: \"x\" is not a corner"),
        (ROOM.replace("2.0 1.5", "2.0 one"), "line 8: \"one\" is not a number"),
        (ROOM.replace("2.0 1.5 0.0", "2.0 1.5"), "line 8: a vertex needs three coordinates"),
        (ROOM.replace(" 7 8\n", ""), "line 11: the file ends in the middle of a face"),
        (ROOM[..ROOM.find("1.5").unwrap()].into(), "line 8: the file ends in the middle of a vertex"),
        ("v 0 0 0\n".into(), "the file has no faces"),
        ("v 0 0 0\nf 1 1 1\n".into(), "no triangle is usable"),
    ] {
        assert!(refusal(&text).starts_with(expected), "{}", refusal(&text));
    }
}

#[test]
fn far_level_keeps_its_precision_even_with_a_stray_triangle() {
    let tile = |x: f64| format!("v {x} 0 0\nv {x} 0 1\nv {} 0 0\nf -3 -2 -1\n", x + 0.001);
    let mesh = read(&[1e6, 1e6 + 0.125, 1e6 + 0.25, 1e6 + 0.375, 1e6 + 0.5, 0.0].map(tile).concat()).unwrap();
    let x = f64::from(mesh.positions[2].x) + mesh.origin.x;
    assert!((x - 1_000_000.001).abs() < 1e-6, "{x}");
}

#[test]
fn objects_and_materials_keep_their_names() {
    let mesh = read(&format!("{ROOM}g door\nusemtl Material #25 # oak\nf 5 6 7\no tower\nf 5 6 7\n")).unwrap();
    assert_eq!(mesh.objects, ["hall", "hall/door", "tower"]);
    assert_eq!(
        mesh.faces[5..].iter().map(|face| (face.object, face.material)).collect::<Vec<_>>(),
        [(0, 0), (1, 1), (2, 1)]
    );
    assert_eq!(mesh.materials[1].name, "Material #25");
}

#[test]
fn smoothing_groups_share_normals_and_vertex_colours_may_be_bytes() {
    let roof = "v 0 0 0 255 0 51\nv 0 0 1\nv 1 -1 0\nv -1 -1 0\ns 1\nf 1 2 3\nusemtl other\nf 2 1 4\ns off\nf 1 2 3\n";
    let mesh = read(roof).unwrap();
    let at = |face: usize, corner: usize| mesh.shading[mesh.faces[face].corners[corner] as usize];
    assert!(at(0, 0).normal.abs_diff_eq(Vec3::Y, 1e-6), "{}", at(0, 0).normal);
    assert_eq!(at(2, 0).normal, Vec3::ZERO);
    assert_eq!(at(0, 0).color, [255, 0, 51]);
    assert_eq!(at(0, 1).color, [255; 3]);
}

#[test]
fn materials_are_read_however_they_were_saved() {
    let level = format!("mtllib gone.mtl MY\\ STONES.mtl\nvt 1 1\nusemtl Grey\n{ROOM}usemtl brick\nf 5/1 6/1 7/1\n");
    let mtl = "NEWMTL grey\rKD 0,5\rnewmtl brick\rKd 1 0 0\rmap_Kd -s 2 3 1 -clamp on -o 0.5 C:\\art\\red brick.png\r";
    let mesh = read_folder(&[("level.obj", &level), ("my stones.mtl", mtl), ("Red Brick.PNG", "")]);
    assert_eq!(mesh.warnings, [""; 0]);
    assert_eq!([mesh.materials[0].color, mesh.materials[1].color], [Some(Vec3::splat(0.5)), Some(vec3(1.0, 0.0, 0.0))]);
    assert_eq!(mesh.materials[1].texture.unwrap().wrap, [Wrap::Clamp; 2]);
    let [Image::File { path, mask: None }] = &mesh.images[..] else { panic!("{:?}", mesh.images) };
    assert!(path.extension().is_some(), "{path:?}");
    assert_eq!(mesh.shading.last().unwrap().uv, vec2(2.5, -2.0));
}

#[test]
fn what_is_missing_or_broken_in_materials_is_a_warning() {
    let level = format!("mtllib a.mtl\nmtllib b.mtl\nusemtl moss\n{ROOM}usemtl slate\nf 5 6 7\n");
    let mesh = read_folder(&[("level.obj", &level), ("a.mtl", "newmtl moss\nKd green\nmap_Kd moss.png\n")]);
    let expected =
        ["line 2: this is no colour", "\"b.mtl\" is missing", "\"moss.png\" is missing", "\"slate\" is not defined"];
    assert_eq!(mesh.warnings.len(), expected.len(), "{:?}", mesh.warnings);
    for (warning, end) in mesh.warnings.iter().zip(expected) {
        assert!(warning.ends_with(end), "{warning:?} does not end with {end:?}");
    }
}

#[test]
fn line_with_no_keyword_is_named() {
    let mesh = read(&format!("{ROOM}l 1 2\nff 5 6 7\n")).unwrap();
    assert_eq!(mesh.warnings, ["passed over lines that start with no OBJ keyword, first on line 13"]);
}
