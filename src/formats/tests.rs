//! What holds for every format: archives, and damage.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::gltf::tests::{glb, ridge};
use super::quake::testing::{BUSY_ENTITIES, entity_text, pak_of, quake_1, quake_1_of, quake_3, quake_3_of};
use super::testing::{Compression, zip_of};
use crate::files::MemoryFiles;
use crate::level::tests::{open_files, open_now, saved};
use crate::level::{Level, LevelRequest, Source, TreeFormat};
use crate::task::run_to_end;
use crate::testing::{damage, seeded};
use crate::{BuildOptions, Builder, Progress};

const POND: &[u8] = include_bytes!("../../tests/fixtures/pond.obj");
const TRIANGLE: &[u8] = b"mtllib ../../../outside.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Opens `name` beside the archive `pack.zip` and the file `outside.mtl`.
fn open_beside(archive: Vec<u8>, name: &str) -> anyhow::Result<Level> {
    let files = MemoryFiles::default().with("pack.zip", archive).with("outside.mtl", b"newmtl a\nKd 1 0 0\n");
    open_now(&LevelRequest::new(Source::named(&files, Path::new(name), Path::new(""))), &files)
}

#[test]
fn only_level_of_an_archive_opens_with_its_materials() {
    let mtl = include_bytes!("../../tests/fixtures/pond.mtl");
    let archive =
        zip_of(&[("__MACOSX/a/._pond.obj", b"\0"), ("a\\pond.obj", POND), ("a/POND.MTL", mtl), ("a/readme.txt", b"")]);
    let level = open_beside(archive, "pack.zip").unwrap();
    assert_eq!(level.mesh.warnings, [""; 0]);
    assert_eq!(level.mesh.materials[1].color, Some(glam::vec3(0.25, 0.5, 1.0)));
}

#[test]
fn archive_of_several_levels_lists_them_and_takes_a_name() {
    let archive = || zip_of(&[("maps/Pond.obj", POND), ("maps/shard.obj", TRIANGLE)]);
    let message = format!("{:#}", open_beside(archive(), "pack.zip").unwrap_err());
    assert!(message.ends_with("\"maps/Pond.obj\", \"maps/shard.obj\""), "{message}");
    for name in ["pack.zip/maps/Pond.obj", "pack.zip/pond"] {
        assert_eq!(open_beside(archive(), name).unwrap().mesh.summary.kept, 6, "{name}");
    }
    let message = format!("{:#}", open_beside(archive(), "pack.zip/lake").unwrap_err());
    assert!(message.contains("no level named \"lake\""), "{message}");
}

#[test]
fn pak_is_an_archive_whose_exit_leads_to_the_map_beside() {
    let first = quake_1_of(29, &entity_text("worldspawn; trigger_changelevel model=*1 map=E1M2"), None);
    let files = [("maps/e1m1.bsp", &first[..]), ("maps/e1m2.bsp", &first), ("gfx/palette.lmp", &[7; 768])];
    let level = open_beside(pak_of(&files), "pack.zip/e1m1").unwrap();
    let next = level.map_beside(&MemoryFiles::default(), "E1M2");
    assert_eq!(next, Some(Source::Packed { archive: "pack.zip".into(), entry: "maps/e1m2.bsp".into() }));
    assert_eq!(level.map_beside(&MemoryFiles::default(), "e1m3"), None);

    let message = format!("{:#}", open_beside(pak_of(&files)[..100].to_vec(), "pack.zip").unwrap_err());
    assert!(message.contains("damaged or cut short"), "{message}");
}

#[test]
fn names_in_an_archive_stay_inside_it() {
    let level = open_beside(zip_of(&[("../shard.obj", TRIANGLE)]), "pack.zip").unwrap();
    assert_eq!(level.mesh.materials[0].color, None);
    assert!(level.mesh.warnings[0].contains("outside.mtl"), "{:?}", level.mesh.warnings);
}

#[test]
fn archive_that_unpacks_past_the_limit_is_refused_unread() {
    let mut archive = zip_of(&[("a.obj", TRIANGLE), ("b.txt", b"b")]);
    let entries: Vec<usize> = (0..archive.len()).filter(|at| archive[*at..].starts_with(b"PK\x01\x02")).collect();
    for entry in entries {
        archive[entry + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    }
    let message = format!("{:#}", open_beside(archive, "pack.zip").unwrap_err());
    assert!(message.contains("unpacks to 6.00 GiB, over the limit"), "{message}");
}

fn busy_maps() -> [Vec<u8>; 3] {
    let text = entity_text(BUSY_ENTITIES);
    [quake_1_of(29, &text, Some(-3)), quake_1_of(30, &text, Some(-5)), quake_3_of(false, &text, 32)]
}

static VALID_FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let pond = open_files(&[("pond.obj", POND)]).unwrap();
    let classic =
        run_to_end(pond.rebuilt(BuildOptions::default().with_builder(Builder::Classic), &Progress::new())).unwrap();
    let mut files = vec![POND.into(), glb(&[]), zip_of(&[("pond.obj", POND)]), quake_3(false)];
    files.push(super::conventions::tests::glb_with_colliders());
    files.extend([TreeFormat::Bspw, TreeFormat::Ati].map(|format| saved(&classic, format)));
    files.extend([Compression::Draco, Compression::Meshopt("KHR_meshopt_compression")].map(ridge));
    files.extend([29, 30, 2].map(quake_1));
    files.extend(busy_maps());
    files.push(pak_of(&[("maps/a.bsp", &quake_1(29))]));
    files.push(saved(&open_files(&[("a.bsp", &busy_maps()[0])]).unwrap(), TreeFormat::Bspw));
    #[cfg(feature = "fbx-reader")]
    files.extend([super::fbx::testing::text_fbx(), super::fbx::testing::binary_fbx()]);
    files
});

proptest! {
    #![proptest_config(seeded(6500))]

    #[test]
    fn damaged_file_gives_a_level_or_an_error(format in 0..VALID_FILES.len(), damage in damage()) {
        let mut file = damage.done_to(&VALID_FILES[format]);
        // Repair the checksum of a `.bspw`, so that the damage reaches the parser.
        if file.starts_with(crate::bsp::MAGIC)
            && let Some((covered, checksum)) = file.split_last_chunk_mut()
        {
            *checksum = crc32fast::hash(covered).to_le_bytes();
        }
        if let Ok(level) = open_files(&[("level", &file)]) {
            prop_assert!(level.mesh.summary.area > 0.0 || level.mesh.summary.colliders > 0, "{:?}", level.mesh.summary);
            prop_assert!(level.bounds().min.is_finite(), "{:?}", level.bounds());
            prop_assert_eq!(level.tree.triangles().len(), level.mesh.faces.len());
            level.names(level.mesh.faces.len() - 1);
        }
    }
}
