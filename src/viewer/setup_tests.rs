//! What the window remembers of a level, and the setup files that it saves and opens.

use std::path::{Path, PathBuf};

use glam::{DVec3, dvec3};

use super::app::{Start, Viewer};
use super::command::Command;
use super::document::DocumentCommand;
use super::level_check::LevelCheckCommand;
use super::play::PlayCommand;
use super::settings::Settings;
use super::setup_store::SetupStore;
use super::testing::TestViewer;
use crate::level::{LevelRequest, Source, Viewpoint};
use crate::mesh::Up;
use crate::setup::NamedView;
use crate::sim::Mode;

const START: Viewpoint = Viewpoint { eye: dvec3(100_050.0, 50.0, 170.0), look_at: dvec3(100_050.0, 300.0, 170.0) };

fn folder_with_pond() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pond.obj"), include_str!("../../tests/fixtures/pond.obj")).unwrap();
    folder
}

/// A new window whose own folder is `own` in `folder`.
fn start(folder: &Path, name: &str) -> Viewer {
    let request = LevelRequest::new(Source::File(folder.join(name)));
    Viewer::start(
        Start::Level(request.into(), None),
        Settings::default(),
        SetupStore { folder: Some(folder.join("own")) },
    )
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
        Command::document(DocumentCommand::SetSolid("water".into(), false)),
        Command::document(DocumentCommand::SetVisible("yard".into(), false)),
        Command::document(DocumentCommand::SetStart(Some(START))),
        Command::document(DocumentCommand::AddView(view)),
        Command::level_check(LevelCheckCommand::AddGoal(dvec3(100_300.0, 50.0, 0.0))),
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
    viewer.apply(Command::level_check(LevelCheckCommand::AddGoal(dvec3(x, 0.0, 0.0))));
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
    let (_, remembered) = crate::setup::read_setup(super::platform::FILES, &slot(folder.path())).unwrap();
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
    let levels = SetupStore { folder: Some(folder.path().into()) }.recent_levels();
    assert_eq!(levels, ["/maps/castle.setup.json", "/maps/pack.zip/keep.obj"].map(PathBuf::from));
}
