//! Loads, rebuilds, reloads and saves, through the viewer's commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::{Document, DocumentCommand, LoadedLevel};
use crate::files::Disk;
use crate::inspect::draw::Tint;
use crate::level::{Basis, LevelRequest, Source};
use crate::mesh::Up;
use crate::task::run_to_end;
use crate::viewer::app::Viewer;
use crate::viewer::command::Command;
use crate::viewer::lessons::Tool;
use crate::viewer::tab_command::{LearnCommand, LearnOptions, TabId};
use crate::viewer::tabs::learn::LearnTab;
use crate::viewer::testing::{TIMEOUT, TestViewer, viewer_on};
use crate::{BuildOptions, Builder};

const POND: &str = include_str!("../../../tests/fixtures/pond.obj");

/// A viewer on a copy of the pond, with the folder that holds the copy, and its path.
fn on_pond() -> (Viewer, tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pond.obj");
    std::fs::write(&path, POND).unwrap();
    let mut viewer = viewer_on("spike");
    viewer.apply(Command::load(LevelRequest::new(Source::File(path.clone()))));
    viewer.finish_jobs();
    (viewer, folder, path)
}

fn change_file(viewer: &mut Viewer, path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).unwrap();
    viewer.poll_files();
    assert!(viewer.loader().is_idle(), "the reload did not wait for the writing to end");
    viewer.poll_files();
    viewer.poll_files();
    assert!(viewer.loader().is_loading(), "the change was not noticed");
    viewer.try_finish_jobs()
}

#[test]
fn cancelled_or_failed_rebuild_leaves_the_tree() {
    let mut viewer = viewer_on("courtyard");
    let tree = Arc::clone(&viewer.level().tree);
    viewer.apply(Command::document(DocumentCommand::Rebuild(BuildOptions::default().with_builder(Builder::Classic))));
    viewer.apply(Command::document(DocumentCommand::CancelRebuild));
    viewer.finish_jobs();
    assert!(Arc::ptr_eq(&tree, &viewer.level().tree));

    let too_small = BuildOptions { max_bytes: 1000, ..BuildOptions::default() };
    viewer.apply(Command::document(DocumentCommand::Rebuild(too_small)));
    let error = viewer.try_finish_jobs().unwrap_err();
    assert!(error.contains("limit"), "{error}");
    assert!(Arc::ptr_eq(&tree, &viewer.level().tree));
}

#[test]
fn reload_keeps_the_camera_and_the_users_choices() {
    let (mut viewer, _folder, path) = on_pond();
    let classic = BuildOptions::default().with_builder(Builder::Classic);
    for command in [
        DocumentCommand::SetUp(Up::Z),
        DocumentCommand::SetScale(0.02),
        DocumentCommand::Rebuild(classic),
        DocumentCommand::SetSolid(vec!["water".into()], false),
        DocumentCommand::SetVisible(vec!["yard".into()], false),
    ] {
        viewer.apply(Command::document(command));
    }
    viewer.finish_jobs();
    viewer.steer(Vec3::Y, 0.5);
    let place = |viewer: &Viewer| viewer.level().frame.in_file(viewer.body_state().position);
    let (place_before, origin_before) = (place(&viewer), viewer.level().frame.origin);

    let far_shed =
        "o shed\nusemtl stone\nv 108000 0 0\nv 108100 0 0\nv 108000 100 0\n".to_owned() + &"f -3 -2 -1\n".repeat(30);
    change_file(&mut viewer, &path, &format!("{POND}{far_shed}")).unwrap();
    let level = viewer.level();
    assert_ne!(level.frame.origin, origin_before);
    assert!(place(&viewer).distance(place_before) < 0.01, "from {place_before} to {}", place(&viewer));
    assert_eq!((level.frame.up, level.frame.scale, level.scale_basis), (Up::Z, 0.02, Basis::Chosen));
    assert_eq!((level.tree.options(), level.stats.triangles), (classic, 34));
    assert_eq!(viewer.parts().play.player.body().radius(), 15.0);
    assert_eq!((0..34).filter(|&index| viewer.parts().tints.map().tint(index) == Tint::HIDDEN).count(), 4);
}

#[test]
fn rebuild_that_ends_during_a_reload_is_kept() {
    let (_, _folder, path) = on_pond();
    let request = LevelRequest::new(Source::File(path));
    let open = || run_to_end(LoadedLevel::open_level(request.clone(), &Disk, &Default::default())).unwrap();
    let mut document = Document::new(open());
    let reloaded = open();
    document.apply(
        DocumentCommand::SetSolid(vec!["water".into()], false),
        &mut Default::default(),
        &mut Default::default(),
    );
    document.poll_jobs(TIMEOUT).unwrap().unwrap();

    document.reload(reloaded);
    document.poll_jobs(TIMEOUT).unwrap();
    assert!(document.level.excluded.contains("water"), "{:?}", document.level.excluded);
}

#[test]
fn broken_or_half_written_file_leaves_the_open_level() {
    let (mut viewer, _folder, path) = on_pond();
    let mesh = Arc::clone(&viewer.level().mesh);
    for text in ["", "v 1 2 x\nf 1 1 1\n", &POND[..POND.find(" 9\no pond").unwrap()]] {
        let error = change_file(&mut viewer, &path, text).unwrap_err();
        assert!(error.contains("pond.obj"), "{error}");
    }
    viewer.apply(Command::LoadNamed("gone.glb".into()));
    let error = viewer.try_finish_jobs().unwrap_err();
    assert!(error.contains("gone.glb"), "{error}");
    assert!(Arc::ptr_eq(&mesh, &viewer.level().mesh));

    change_file(&mut viewer, &path, POND).unwrap();
    assert!(!Arc::ptr_eq(&mesh, &viewer.level().mesh));
}

#[test]
fn save_replaces_only_a_saved_tree() {
    let (mut viewer, folder, path) = on_pond();
    for (name, is_saved) in [("pond.bspw", true), ("pond.bspw", true), ("fast.bsp", false), ("pond.obj", false)] {
        viewer.apply(Command::document(DocumentCommand::SaveTree(folder.path().join(name))));
        let result = viewer.try_finish_jobs();
        assert_eq!(result.is_ok(), is_saved, "{name}: {result:?}");
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), POND);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn learn_keeps_its_tool_over_a_reload() {
    let (mut viewer, _folder, path) = on_pond();
    let triangles_before = viewer.level().stats.triangles;
    viewer.apply(Command::switch_tab(TabId::Learn));
    let options = LearnOptions { tool: Tool::Build, ..viewer.tab::<LearnTab>().state.options.clone() };
    viewer.apply(Command::learn(LearnCommand::Set(options.into())));
    change_file(&mut viewer, &path, &format!("{POND}f 1 2 3\n")).unwrap();

    let state = &viewer.tab::<LearnTab>().state;
    assert_eq!(state.options.tool, Tool::Build);
    assert!(Arc::ptr_eq(&state.navigator.tree, &viewer.level().tree));
    assert_eq!(viewer.level().stats.triangles, triangles_before + 1);
}
