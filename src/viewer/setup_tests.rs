//! What the window remembers of a level, and the setup files that it saves and opens.

use std::path::{Path, PathBuf};

use glam::{DVec3, dvec3};

use super::app::{Start, Viewer};
use super::command::Command;
use super::document::DocumentCommand;
use super::level_check::{CheckStart, LevelCheckCommand};
use super::link::Link;
use super::linking::link_to;
use super::platform::FILES;
use super::play::PlayCommand;
use super::sandbox::{SandboxCommand, UndoScope};
use super::settings::Settings;
use super::setup_store::SetupStore;
use super::testing::TestViewer;
use crate::entity::Target;
use crate::level::{LevelRequest, Source, Viewpoint};
use crate::mesh::Up;
use crate::setup::{NamedView, Setup};
use crate::sim::{Mode, WalkerConfig, WalkerSetting};

const START: Viewpoint = Viewpoint { eye: dvec3(100_050.0, 50.0, 170.0), look_at: dvec3(100_050.0, 300.0, 170.0) };

fn folder_with_pond() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pond.obj"), include_str!("../../tests/fixtures/pond.obj")).unwrap();
    folder
}

/// A new window whose own folder is `own` in `folder`.
fn start(folder: &Path, name: &str) -> Viewer {
    let request = LevelRequest::new(Source::File(folder.join(name)));
    Viewer::start(Start::Level(request.into(), None), Settings::default(), SetupStore::new(Some(folder.join("own"))))
}

fn open(folder: &Path, name: &str) -> Viewer {
    let mut viewer = start(folder, name);
    viewer.finish_jobs();
    viewer
}

fn set_up(viewer: &mut Viewer) {
    let view = NamedView { name: "Gate".into(), note: "Too dark".into(), eye: START.eye, look_at: DVec3::ZERO };
    for command in [
        Command::document(DocumentCommand::SetUp(Up::Z)),
        Command::document(DocumentCommand::SetScale(0.01)),
        Command::document(DocumentCommand::SetSolid(vec!["water".into()], false)),
        Command::document(DocumentCommand::SetVisible(vec!["yard".into()], false)),
        Command::document(DocumentCommand::SetStart(Some(START))),
        Command::document(DocumentCommand::AddView(view)),
        Command::level_check(LevelCheckCommand::AddGoal(Target::Point(dvec3(100_300.0, 50.0, 0.0)))),
        Command::play(PlayCommand::SetMode(Mode::Walk)),
        Command::play(PlayCommand::SetSpeed(7.0)),
    ] {
        viewer.apply(command);
        viewer.finish_jobs();
    }
    viewer.finish_saves();
}

fn slot(folder: &Path) -> PathBuf {
    std::fs::read_dir(folder.join("own/setups")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn level_comes_back_as_it_was_left_until_that_is_forgotten() {
    let folder = folder_with_pond();
    let mut first = open(folder.path(), "pond.obj");
    let fresh = first.parts().setup();
    set_up(&mut first);

    let mut second = open(folder.path(), "pond.obj");
    assert_eq!(second.parts().setup(), first.parts().setup());
    assert_eq!(second.body_state().body.mode(), Mode::Walk);
    let feet = second.level().frame.in_file(second.body_state().position);
    assert!(feet.truncate().abs_diff_eq(START.eye.truncate(), 1.0), "{feet}");
    assert_eq!(second.memory().recent_levels(), [folder.path().join("pond.obj").canonicalize().unwrap()]);

    second.apply(Command::ForgetSetup);
    second.finish_jobs();
    assert_eq!(second.parts().setup(), fresh);
}

#[test]
fn saved_setup_opens_the_same_in_another_folder() {
    let (here, there) = (folder_with_pond(), folder_with_pond());
    let mut first = open(here.path(), "pond.obj");
    set_up(&mut first);
    first.apply(Command::SaveSetup(here.path().join("pond.setup.json")));
    first.finish_jobs();
    std::fs::rename(here.path().join("pond.setup.json"), there.path().join("pond.setup.json")).unwrap();

    let second = open(there.path(), "pond.setup.json");
    assert_eq!(second.parts().setup(), first.parts().setup());
    assert_eq!(second.level().source, Source::File(there.path().join("pond.obj")));
}

fn add_goal(viewer: &mut Viewer, x: f64) {
    viewer.apply(Command::level_check(LevelCheckCommand::AddGoal(Target::Point(dvec3(x, 0.0, 0.0)))));
    viewer.finish_saves();
}

#[test]
fn change_after_a_save_of_the_opened_setup_is_remembered() {
    let folder = folder_with_pond();
    let file = folder.path().join("pond.setup.json");
    std::fs::write(&file, r#"{"format": "bspwalk-setup", "version": 1, "level": "pond.obj"}"#).unwrap();
    let mut first = open(folder.path(), "pond.setup.json");
    add_goal(&mut first, 1.0);
    first.apply(Command::SaveSetup(file));
    first.finish_jobs();
    add_goal(&mut first, 2.0);
    assert_eq!(open(folder.path(), "pond.setup.json").parts().setup().goals.len(), 2);
}

#[test]
fn setup_that_was_never_opened_is_replaced_only_by_a_second_save() {
    let folder = folder_with_pond();
    let file = folder.path().join("pond.setup.json");
    let theirs = r#"{"format": "bspwalk-setup", "version": 1, "level": "pond.obj", "goals": [[1, 2, 3]]}"#;
    std::fs::write(&file, theirs).unwrap();
    let mut viewer = open(folder.path(), "pond.obj");
    for is_replaced in [false, true] {
        viewer.apply(Command::SaveSetup(file.clone()));
        viewer.finish_saves();
        assert_eq!(std::fs::read_to_string(&file).unwrap() != theirs, is_replaced);
    }
}

#[test]
fn two_windows_on_one_level_keep_each_others_changes_and_the_guess() {
    let folder = folder_with_pond();
    let [mut first, mut second] = [(); 2].map(|()| open(folder.path(), "pond.obj"));
    first.finish_saves();
    add_goal(&mut second, 1.0);
    first.apply(Command::play(PlayCommand::SetSpeed(7.0)));
    first.finish_saves();
    let (_, remembered) = crate::setup::read_setup(FILES, &slot(folder.path())).unwrap();
    assert_eq!(remembered.goals.len(), 1);
    assert_eq!(remembered.body.unwrap().speed, Some(7.0));
    assert_eq!(remembered.scale, Some(first.level().frame.scale));
}

#[test]
fn damaged_remembered_setup_is_named_and_left_as_it_is() {
    let folder = folder_with_pond();
    set_up(&mut open(folder.path(), "pond.obj"));
    let slot = slot(folder.path());
    let cut_short = std::fs::read(&slot).unwrap()[..90].to_vec();
    std::fs::write(&slot, &cut_short).unwrap();

    let mut viewer = start(folder.path(), "pond.obj");
    let error = viewer.try_finish_jobs().unwrap_err();
    assert!(error.contains(slot.file_name().unwrap().to_str().unwrap()), "{error}");
    set_up(&mut viewer);
    assert_eq!(std::fs::read(&slot).unwrap(), cut_short);
}

#[test]
fn first_version_of_the_recent_levels_is_read() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("recent.json"), include_str!("../../tests/fixtures/recent-v1.json")).unwrap();
    let levels = SetupStore::new(Some(folder.path().into())).recent_levels();
    assert_eq!(levels, ["/maps/castle.setup.json", "/maps/pack.zip/keep.obj"].map(PathBuf::from));
}

/// A floor, a table whose top is 1.3 m high, and a slot of 0.6 m between two walls at x = 5.
const ROOM: &str = "# units: m\no floor\nv -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n\
    o table\nv -1 1.3 -1\nv -1 1.3 1\nv 1 1.3 1\nv 1 1.3 -1\nf 5 6 7 8\n\
    o slot\nv 4.7 0 -3\nv 4.7 0 3\nv 4.7 3 3\nv 4.7 3 -3\nf 9 10 11 12\nv 5.3 0 -3\nv 5.3 3 -3\nv 5.3 3 3\nv 5.3 0 3\nf 13 14 15 16\n";

fn open_room(folder: &Path) -> Viewer {
    std::fs::write(folder.join("room.obj"), ROOM).unwrap();
    let mut viewer = open(folder, "room.obj");
    viewer.apply(Command::document(DocumentCommand::SetUp(Up::Y)));
    viewer.finish_jobs();
    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    viewer
}

fn go_to(viewer: &mut Viewer, eye: DVec3) {
    let pose = Viewpoint { eye, look_at: eye + DVec3::Z }.pose(&viewer.level().frame);
    viewer.apply(Command::play(PlayCommand::GoTo(pose)));
}

#[track_caller]
fn assert_stands_at(viewer: &mut Viewer, expected: DVec3) {
    viewer.finish_jobs();
    viewer.steer(glam::Vec3::ZERO, 0.5);
    let feet = viewer.level().frame.in_file(viewer.body_state().position);
    assert!(feet.abs_diff_eq(expected, 0.01), "{feet}");
}

#[test]
fn view_start_and_check_under_a_table_stay_there_crouched() {
    let folder = tempfile::tempdir().unwrap();
    let mut viewer = open_room(folder.path());
    let (eye, feet) = (dvec3(0.2, 1.104, 0.0), dvec3(0.2, 0.0, 0.0));
    go_to(&mut viewer, eye);
    assert_stands_at(&mut viewer, feet);
    assert!(viewer.body_state().crouched);
    viewer.apply(Command::document(DocumentCommand::SetStart(Some(Viewpoint { eye, look_at: DVec3::X }))));
    viewer.finish_saves();

    let mut later = open(folder.path(), "room.obj");
    assert_stands_at(&mut later, feet);
    later.apply(Command::level_check(LevelCheckCommand::Start(CheckStart::Spawn)));
    later.finish_jobs();
    let start = later.parts().check.result().unwrap().report.settings.first_start();
    assert!(later.level().frame.in_file(start).abs_diff_eq(feet, 0.01), "{start}");
}

#[test]
fn link_brings_the_senders_body_and_solids_and_the_visitor_keeps_their_own() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut sender = open_room(here.path());
    let thin = WalkerConfig::new(crate::WalkerSize { radius: 0.2, ..Default::default() }).unwrap();
    sender.apply(Command::play(PlayCommand::SetWalker(thin)));
    sender.apply(Command::document(DocumentCommand::SetSolid(vec!["table".into()], false)));
    sender.finish_jobs();
    go_to(&mut sender, dvec3(5.0, 1.656, 0.0));
    let link = link_to(sender.parts(), &sender.level().source, |_| Some("room.obj".into())).unwrap().to_string();

    let mut visitor = open_room(there.path());
    visitor.apply(Command::document(DocumentCommand::SetScale(2.0)));
    visitor.finish_jobs();
    let own = visitor.parts().setup();
    let link: Link = format!("{link}&scale=1").parse().unwrap();
    visitor.apply(link.load(FILES, Some(there.path().join("room.obj"))).unwrap());
    assert_stands_at(&mut visitor, dvec3(5.0, 0.0, 0.0));
    assert_eq!(Vec::from_iter(&visitor.level().excluded), ["table"]);
    add_goal(&mut visitor, 1.0);
    assert_eq!(
        open(there.path(), "room.obj").parts().setup(),
        Setup { goals: vec![crate::entity::Target::Point(DVec3::X)], ..own.clone() }
    );

    visitor.apply(Command::LoadNamed("stairs".into()));
    visitor.finish_jobs();
    assert_eq!(visitor.parts().setup().body.unwrap().walker, own.body.unwrap().walker);
}

#[test]
fn dropped_levels_of_one_name_have_a_setup_each_and_an_edited_one_keeps_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let drop_level = |text: &str| {
        std::fs::write(folder.path().join("level.obj"), text).unwrap();
        let mut store = SetupStore::new(Some(folder.path().join("own")));
        store.has_paths = false;
        let request = LevelRequest::new(Source::File(folder.path().join("level.obj")));
        let mut viewer = Viewer::start(Start::Level(request.into(), None), Settings::default(), store);
        viewer.finish_jobs();
        viewer
    };
    let pond = include_str!("../../tests/fixtures/pond.obj");
    set_up(&mut drop_level(pond));
    let mut room = drop_level(ROOM);
    assert_eq!((room.level().frame.scale, room.parts().setup().goals), (1.0, Vec::new()));
    add_goal(&mut room, 1.0);
    assert_eq!(drop_level(pond).parts().setup().views.len(), 1);
    assert_eq!(drop_level(&ROOM.replace("1.3", "1.5")).parts().setup().goals, [crate::entity::Target::Point(DVec3::X)]);
}

#[test]
fn forgetting_that_fails_forgets_nothing_and_changes_are_still_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let mut viewer = open_room(folder.path());
    add_goal(&mut viewer, 1.0);
    std::fs::write(folder.path().join("room.obj"), "f 1 2 3").unwrap();
    viewer.apply(Command::ForgetSetup);
    assert!(viewer.try_finish_jobs().unwrap_err().contains("room.obj"));
    add_goal(&mut viewer, 2.0);
    assert_eq!(open_room(folder.path()).parts().setup().goals.len(), 2);
}

#[test]
fn recordings_body_is_not_taken_along_to_the_next_level() {
    let folder = folder_with_pond();
    let recording = r#"{"version": 1, "level": "stairs", "mode": "walk", "body": {"radius": 0.1}, "start": [-4, 0, 0], "inputs": [{}]}"#;
    std::fs::write(folder.path().join("run.json"), recording).unwrap();
    let mut viewer = open(folder.path(), "run.json");
    viewer.apply(Command::LoadNamed(folder.path().join("pond.obj")));
    viewer.finish_jobs();
    assert_eq!(viewer.parts().setup().body.unwrap().walker.get(WalkerSetting::Radius), Some(0.35));
}

#[test]
fn drawing_and_its_picks_come_back_in_another_window_and_a_link_only_covers_them() {
    let folder = tempfile::tempdir().unwrap();
    let window = |commands: Vec<Command>| {
        let store = SetupStore::new(Some(folder.path().into()));
        let mut viewer = Viewer::start(Start::Level(Box::default(), None), Settings::default(), store);
        for command in commands {
            viewer.finish_jobs();
            viewer.apply(command);
        }
        viewer.finish_jobs();
        viewer.finish_saves();
        viewer.link().unwrap().to_string()
    };
    let own = "walls=-3,0,3,0;0,-2,0,2&tool=choose&picks=0,0,0";
    window(vec![Command::OpenLink(own.into())]);
    assert!(window(vec![Command::LoadNamed("sandbox".into())]).ends_with(own));
    window(vec![Command::OpenLink("walls=1,1,2,2".into())]);
    let undo = Command::sandbox(SandboxCommand::Undo(UndoScope::Walls));
    assert!(window(vec![Command::LoadNamed("sandbox".into()), undo]).ends_with(&own.replace("choose", "draw")));
}

#[test]
fn first_versions_of_a_remembered_drawing_and_of_a_fingerprint_are_read() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("drawings")).unwrap();
    let drawings = include_str!("../../tests/fixtures/drawings-v1.txt");
    std::fs::write(folder.path().join("drawings/sandbox-424eb99d.txt"), drawings).unwrap();
    let request = LevelRequest::new(Source::named(FILES, "sandbox".as_ref(), folder.path()));
    let store = SetupStore::new(Some(folder.path().into()));
    let mut viewer = Viewer::start(Start::Level(request.into(), None), Settings::default(), store);
    viewer.finish_jobs();
    assert_eq!(viewer.level().floor_plan().unwrap().walls.len(), 2);

    let namesakes: serde_json::Value =
        serde_json::from_str(include_str!("../../tests/fixtures/namesakes-v1.json")).unwrap();
    let fingerprint = &open_room(folder.path()).parts().document.fingerprint.clone();
    assert_eq!(serde_json::json!({"levels": [fingerprint]}), namesakes);
}
