use std::path::Path;

use glam::dvec3;
use strum::VariantArray;

use super::*;
use crate::check::FindingKind;
use crate::entity::Target;
use crate::files::MemoryFiles;
use crate::level::{Frame, LevelRequest, Source};
use crate::mesh::Up;
use crate::sim::presets::Preset;
use crate::sim::{Bodies, Mode, WalkerConfig};

const VERSION_1: &str = include_str!("../../tests/fixtures/pond-v1.setup.json");
const VERSION_2: &str = include_str!("../../tests/fixtures/pond-v2.setup.json");
const PATH: &str = "maps/a.setup.json";

fn files(json: &str) -> MemoryFiles {
    MemoryFiles::default().with(PATH, json.as_bytes().to_vec())
}

#[test]
fn file_of_version_1_is_read_whole() {
    let (source, setup) = read_setup(&files(VERSION_1), Path::new(PATH)).unwrap();
    assert_eq!(source, Source::File("maps/pond.obj".into()));
    assert_eq!((setup.up, setup.scale), (Some(Up::Z), Some(0.01)));
    assert_eq!(setup.solid, [("water".into(), false)].into());
    assert_eq!(setup.goals, [Target::Point(dvec3(3.0, 4.0, 0.0))]);
    assert_eq!(setup.views[0].note, "Too dark, and \"cramped\"");
    assert_eq!(setup.accepted[0].kind.0, FindingKind::NearMiss);

    let mut written = Vec::new();
    write_setup(&setup, Path::new("pond.obj"), &mut written).unwrap();
    assert_eq!(read_setup(&files(&String::from_utf8(written).unwrap()), Path::new(PATH)).unwrap().1, setup);
}

#[test]
fn file_of_version_2_is_read_whole_and_written_the_same() {
    let (_, setup) = read_setup(&files(VERSION_2), Path::new(PATH)).unwrap();
    assert_eq!(setup.forbidden, [Target::Name("Roof*".into())]);
    assert_eq!(setup.accepted[0].ground.len(), 2);
    assert_eq!(setup.roles["pond"].speed, Some(1.5));
    let mut written = Vec::new();
    write_setup(&setup, Path::new("pond.obj"), &mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), VERSION_2.replace("\r\n", "\n"));
}

#[test]
fn mistake_is_refused_with_the_file_and_the_place() {
    for (right, wrong, expected) in [
        ("\"version\": 1", "\"version\": 3, \"new\": 0", "version 3"),
        ("\"version\": 1", "\"version\": 1.5", "no whole `version`"),
        ("\"version\": 1", "\"version\": 1, \"visible\": {}", "duplicate field `visible`"),
        ("\"goals\"", "\"goals\": [], \"goals\"", "duplicate field `goals`"),
        ("\"goals\"", "\"gaols\"", "unknown field `gaols`"),
        ("[5.0,6.0,7.0]", "[5.0,6.0]", "views[0].eye"),
        ("[5.0,6.0,7.0]", "[0,0,0]", "views[0]: look_at is where the eye is"),
        ("[3.0,4.0,0.0]", "[3.0,4e300,0.0]", "goals[0]"),
        ("1.76", "0.1", "body: the height"),
        ("0.01", "0", "scale"),
        ("pond.obj", "", "`level`"),
        ("\"start\":", "<<<<<<< HEAD", "line 10"),
        (VERSION_1, "", "EOF"),
    ] {
        let files = files(&VERSION_1.replace(right, wrong));
        let error = format!("{:#}", resolve_setup(LevelRequest::new(Source::File(PATH.into())), &files).unwrap_err());
        assert!(error.contains(PATH) && error.contains(expected), "{wrong}: {error}");
    }
}

#[test]
fn damaged_setup_is_not_overwritten() {
    assert!(check_setup_path(&files(VERSION_1), Path::new(PATH)).is_ok());
    assert!(check_setup_path(&files(&VERSION_1[..200]), Path::new(PATH)).is_err());
}

#[test]
fn every_preset_comes_back_exactly_in_any_unit() {
    for (preset, (_, scale)) in
        Preset::VARIANTS.iter().flat_map(|preset| crate::level::UNITS.map(|unit| (preset, unit)))
    {
        let frame = Frame { scale, ..Frame::default() };
        let defaults = Bodies::default_for(&frame);
        let walker = WalkerConfig::new(preset.size().scaled(frame.units(1.0))).unwrap();
        let bodies = Bodies { mode: Mode::Walk, walker, speed: preset.speed(), ..defaults };
        let setup = Setup { body: Some(body_in_metres(bodies, &frame)), ..Setup::default() };
        assert_eq!(setup.body_in(&frame).applied_to(defaults).unwrap(), bodies, "{preset:?} at {scale}");
    }
}
