use glam::{Vec3, vec3};

pub use super::level_of;
use super::*;
use crate::Builder;
use crate::files::MemoryFiles;
use crate::mesh::Up;
use crate::task::{TaskProgress, run_to_end};

impl Level {
    pub fn built_in(name: &str) -> Self {
        let request = LevelRequest::new(Source::BuiltIn(BuiltIn::named(name).unwrap()));
        open_now(&request, &MemoryFiles::default()).unwrap()
    }
}

pub fn open_now(request: &LevelRequest, files: &dyn crate::files::Files) -> anyhow::Result<Level> {
    run_to_end(open_level(request, files, &TaskProgress::default()))
}

/// Opens the first of these files, which are in memory.
pub fn open_files(files: &[(&str, &[u8])]) -> anyhow::Result<Level> {
    let memory = files.iter().fold(MemoryFiles::default(), |memory, (name, bytes)| memory.with(name, bytes.to_vec()));
    open_now(&LevelRequest::new(Source::File(files[0].0.into())), &memory)
}

/// An object's name, and two corners of its box.
pub type Block<'a> = (&'a str, [f32; 3], [f32; 3]);

/// An OBJ file in metres, with Y up.
pub fn obj_of(blocks: &[Block]) -> String {
    let face = |face: crate::geom::Triangle| {
        face.corners.map(|c| format!("v {} {} {}\n", c.x, c.y, c.z)).concat() + "f -3 -2 -1\n"
    };
    let object = |&(name, min, max): &Block| {
        format!("o {name}\n") + &crate::scenes::cuboid(min.into(), max.into()).into_iter().map(face).collect::<String>()
    };
    blocks.iter().map(object).collect()
}

/// `roles` are JSON, as a setup has them.
pub fn level_with_roles(blocks: &[Block], roles: &str) -> anyhow::Result<Level> {
    let request = LevelRequest {
        roles: serde_json::from_str(roles)?,
        never_guess: true,
        ..LevelRequest::new(Source::File("a.obj".into()))
    };
    open_now(&request, &MemoryFiles::default().with("a.obj", obj_of(blocks).into_bytes()))
}

/// A pond over a floor, in centimetres with Z up, far from the origin.
const POND: &str = include_str!("../../tests/fixtures/pond.obj");

fn open(bytes: &[u8], request: LevelRequest) -> anyhow::Result<Level> {
    let files = MemoryFiles::default().with("level", bytes.to_vec());
    open_now(&LevelRequest { source: Source::File("level".into()), ..request }, &files)
}

pub fn saved(level: &Level, format: TreeFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_tree(level, format, &mut bytes).unwrap();
    bytes
}

fn excluding(names: &[&str]) -> LevelRequest {
    LevelRequest { solid_switches: names.iter().map(|&name| (name.into(), false)).collect(), ..LevelRequest::default() }
}

/// The object and material that a ray down the middle of the pond hits.
fn hit_from_above(level: &Level) -> (&str, &str) {
    let from = level.frame.local(glam::dvec3(100_200.0, 200.0, 500.0));
    level.names(level.tree.intersect(from, from - Vec3::Z * 900.0).unwrap().triangle)
}

#[test]
#[cfg(feature = "viewer")]
fn obj_opens_from_memory_with_its_material_and_texture() {
    let obj = b"mtllib Sign.MTL\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(4, 2, image::Rgb([200, 30, 10])).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let files = MemoryFiles::default()
        .with("in memory/maps/sign.obj", obj)
        .with("in memory/maps/sign.mtl", b"newmtl paint\nKd 0 1 0\nmap_Kd C:\\art\\Red.png\n")
        .with("in memory/textures/red.png", png.into_inner());

    let level = open_now(&LevelRequest::new(Source::File("in memory/maps/sign.obj".into())), &files).unwrap();
    let mut warnings = level.mesh.warnings.clone();
    let textures = run_to_end(crate::formats::load_textures(&level.mesh, &files, &mut warnings));
    assert_eq!(warnings, [""; 0]);
    let material = &level.mesh.materials[level.mesh.faces[0].material as usize];
    assert_eq!(material.color, Some(Vec3::Y));
    let image = &textures[material.texture.unwrap().image].as_ref().unwrap().mips[0];
    assert_eq!(image.dimensions(), (4, 2));
    assert_eq!(image[(3, 1)].0, [200, 30, 10, 255]);
}

#[test]
fn excluded_names_are_not_solid() {
    assert_eq!(hit_from_above(&open(POND.as_bytes(), excluding(&[])).unwrap()), ("pond/surface", "water"));
    for name in ["water", "WATER", "pond", "surface", "pond/surface", "wat*", "*FACE"] {
        let level = open(POND.as_bytes(), excluding(&[name])).unwrap();
        assert_eq!(hit_from_above(&level), ("yard", "stone"), "{name}");
        assert_eq!(level.stats.triangles, 4, "{name}");
    }
    let typed = LevelRequest { exclude: vec!["yard".into()], ..LevelRequest::default() };
    assert_eq!(open(format!("{POND}o yard\ng deep end\nf 1 2 3\n").as_bytes(), typed).unwrap().stats.triangles, 2);
    let level = open(POND.as_bytes(), excluding(&["lava"])).unwrap();
    assert!(level.mesh.warnings[0].contains("\"lava\""), "{:?}", level.mesh.warnings);
}

#[test]
fn full_name_wins_over_a_pattern_and_the_pattern_is_kept() {
    let switches = Switches::from([("*".into(), false), ("yard".into(), true), ("stone".into(), true)]);
    let level =
        open(POND.as_bytes(), LevelRequest { solid_switches: switches.clone(), ..LevelRequest::default() }).unwrap();
    assert_eq!(hit_from_above(&level), ("yard", "stone"));
    assert_eq!(switches_between(&level.mesh, &switches, &level.excluded_by_file, &level.excluded), switches);
}

/// Written by `bspwalk build pond.obj --up z --scale 0.01 --exclude water --builder classic --cut-weight 8`.
#[test]
fn saved_tree_of_version_1_opens_whole() {
    let file = include_bytes!("../../tests/fixtures/pond-v1.bspw");
    let level = open(file, LevelRequest::default()).unwrap();
    assert_eq!(level.frame.up, Up::Z);
    assert_eq!(level.frame.scale, 0.01);
    assert_eq!(level.scale_basis, Basis::Stated);
    assert_eq!(level.tree.options(), BuildOptions::default().with_builder(Builder::Classic).with_weights(8.0, 1.0));
    assert_eq!(level.mesh.summary.kept, 6);
    assert_eq!(level.mesh.summary.min.x, 100_000.0);
    assert_eq!(level.stats.nodes, 4);
    assert_eq!(hit_from_above(&level), ("yard", "stone"));
    assert_eq!(level.mesh.materials[1].color, Some(vec3(0.25, 0.5, 1.0)));
    assert!(level.stats.is_loaded, "{:?}", level.stats);
    assert_eq!(saved(&level, TreeFormat::Bspw), file);

    let rebuilt = open(
        file,
        LevelRequest {
            tree: TreeChoice { builder: Some(Builder::Fast), ..Default::default() },
            collision: Some(CollisionRules::All),
            ..excluding(&[])
        },
    )
    .unwrap();
    assert_eq!(hit_from_above(&rebuilt).1, "water");
    assert_eq!(rebuilt.tree.options().cut_weight, 8.0);
}
