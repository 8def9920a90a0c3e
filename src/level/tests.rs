use std::sync::LazyLock;

use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::*;
use crate::Builder;
use crate::testing::{damage, seeded};

impl Level {
    pub fn built_in(name: &str) -> Self {
        Request::new(Source::BuiltIn(BuiltIn::named(name).unwrap())).open(&Loading::default()).unwrap()
    }
}

/// A pond over a floor, in centimetres with Z up, far from the origin.
const POND: &str = include_str!("../../tests/fixtures/pond.obj");

fn open(bytes: &[u8], request: Request) -> anyhow::Result<Level> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Request { source: Source::File(file.path().into()), ..request }.open(&Loading::default())
}

fn saved(level: &Level, format: TreeFormat) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    level.save(&folder.path().join("tree"), format).unwrap();
    std::fs::read(folder.path().join("tree")).unwrap()
}

fn excluding(names: &[&str]) -> Request {
    Request { exclude: Some(names.iter().map(|&name| name.into()).collect()), ..Request::default() }
}

/// The object and material that a ray down the middle of the pond hits.
fn met_from_above(level: &Level) -> (&str, &str) {
    let from = level.frame.local(glam::dvec3(100_200.0, 200.0, 500.0));
    level.names(level.tree.intersect(from, from - Vec3::Z * 900.0).unwrap().triangle)
}

#[test]
fn excluded_names_are_not_solid() {
    assert_eq!(met_from_above(&open(POND.as_bytes(), excluding(&[])).unwrap()), ("pond/surface", "water"));
    for name in ["water", "WATER", "pond", "surface", "pond/surface"] {
        let level = open(POND.as_bytes(), excluding(&[name])).unwrap();
        assert_eq!((met_from_above(&level), level.stats.triangles), (("yard", "stone"), 4), "{name}");
    }
    let typed = Request { also_exclude: vec!["yard".into()], ..Request::default() };
    assert_eq!(open(format!("{POND}o yard\ng deep end\nf 1 2 3\n").as_bytes(), typed).unwrap().stats.triangles, 2);
    assert!(open(POND.as_bytes(), excluding(&["lava"])).unwrap().mesh.warnings[0].contains("\"lava\""));
}

/// Written by `bspwalk build pond.obj --up z --scale 0.01 --exclude water --builder classic --cut-weight 8`.
#[test]
fn saved_tree_of_version_1_opens_whole() {
    let file = include_bytes!("../../tests/fixtures/pond-v1.bspw");
    let level = open(file, Request::default()).unwrap();
    assert_eq!((level.frame.up, level.frame.scale, level.scale_basis), (Up::Z, 0.01, Basis::Stated));
    assert_eq!(level.tree.options(), BuildOptions::default().with_builder(Builder::Classic).with_weights(8.0, 1.0));
    assert_eq!((level.mesh.summary.kept, level.mesh.summary.min.x, level.stats.nodes), (6, 100_000.0, 4));
    assert_eq!(
        (met_from_above(&level), level.mesh.materials[1].color),
        (("yard", "stone"), Some(vec3(0.25, 0.5, 1.0)))
    );
    assert!(level.stats.build_time.is_zero() && saved(&level, TreeFormat::Bspw) == file);

    let rebuilt = open(
        file,
        Request { tree: TreeChoice { builder: Some(Builder::Fast), ..Default::default() }, ..excluding(&[]) },
    )
    .unwrap();
    assert_eq!((met_from_above(&rebuilt).1, rebuilt.tree.options().cut_weight), ("water", 8.0));
}

static VALID_FILES: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let classic =
        Request { tree: TreeChoice { builder: Some(Builder::Classic), ..Default::default() }, ..Request::default() };
    let level = open(POND.as_bytes(), classic).unwrap();
    [POND.into(), crate::mesh::glb(&[]), saved(&level, TreeFormat::Bspw), saved(&level, TreeFormat::Ati)]
});

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn damaged_file_gives_a_level_or_an_error(format in 0..4usize, damage in damage()) {
        let mut file = damage.done_to(&VALID_FILES[format]);
        if let (2, Some((covered, checksum))) = (format, file.split_last_chunk_mut()) {
            *checksum = crc32fast::hash(covered).to_le_bytes();
        }
        if let Ok(level) = open(&file, Request::default()) {
            prop_assert!(level.mesh.summary.area > 0.0 && level.bounds().min.is_finite());
            prop_assert_eq!(level.tree.triangles().len(), level.mesh.faces.len());
            level.names(level.mesh.faces.len() - 1);
        }
    }
}
