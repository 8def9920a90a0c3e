//! What the parts of the viewer do together.

use glam::Vec3;

use super::app::{Start, Viewer};
use super::command::Command;
use super::document::DocumentCommand;
use super::settings::Settings;
use super::tab_command::{LearnCommand, TabId};
use super::tabs::learn::LearnTab;
use super::testing::{TIMEOUT, TestViewer, viewer_of};
use crate::inspect::draw::Tint;
use crate::inspect::partition::Partition;
use crate::level::tests::level_of;
use crate::level::{LevelRequest, Source, find_spawn};
use crate::mesh::Up;

#[test]
fn first_level_that_cannot_be_opened_stops_the_viewer() {
    let request = LevelRequest::new(Source::File("gone.obj".into()));
    let start = Start::Level(request.into(), None);
    let mut viewer = Viewer::start(start, Settings::default(), Default::default());
    viewer.apply(Command::switch_tab(TabId::Learn));
    let error = format!("{:#}", viewer.poll_jobs(TIMEOUT).unwrap_err());
    assert!(error.contains("gone.obj"), "{error}");
    assert!(viewer.workspace().is_none());
}

#[test]
fn save_that_fails_before_a_level_is_open_does_not_stop_the_viewer() {
    let start = Start::Level(LevelRequest::default().into(), None);
    let mut viewer = Viewer::start(start, Settings::default(), Default::default());
    viewer.apply(Command::CancelLoad);
    viewer.save_screenshot(Err(anyhow::anyhow!("there is no picture")));
    viewer.poll_jobs(TIMEOUT).unwrap();
    let notice = format!("{:?}", viewer.notices().current());
    assert!(notice.contains("there is no picture"), "{notice}");
}

#[test]
fn hover_over_a_node_that_is_gone_is_passed_over() {
    let mut viewer = viewer_of(level_of(&crate::scenes::floor(1)));
    viewer.apply(Command::switch_tab(TabId::Learn));
    viewer.apply(Command::learn(LearnCommand::Hover(Some(999))));
    viewer.prepare_to_draw();
    assert_eq!(viewer.tab::<LearnTab>().state.hovered, None);
}

#[test]
fn passes_over_a_large_level_run_in_the_background_and_then_the_window_rests() {
    let floor = crate::scenes::floor(100);
    let mut viewer = viewer_of(level_of(&floor));
    let tinted = |viewer: &Viewer| {
        (0..floor.len()).filter(|&index| viewer.parts().tints.map().tint(index) != Tint::default()).count()
    };
    let come_to_rest = |viewer: &mut Viewer| {
        assert!(viewer.is_busy());
        viewer.finish_jobs();
        viewer.steer(Vec3::ZERO, 1.0);
        assert!(!viewer.is_busy());
    };

    viewer.apply(Command::switch_tab(TabId::Learn));
    viewer.prepare_to_draw();
    assert_eq!(tinted(&viewer), 0);
    come_to_rest(&mut viewer);
    assert_eq!(tinted(&viewer), floor.len());

    viewer.apply(Command::learn(LearnCommand::GoToFront));
    viewer.apply(Command::learn(LearnCommand::GoToBack));
    come_to_rest(&mut viewer);
    let state = &viewer.tab::<LearnTab>().state;
    assert_eq!(tinted(&viewer), Partition::of_node(&state.navigator, state.options.node).sides.len());

    viewer.apply(Command::learn(LearnCommand::GoToParent));
    viewer.apply(Command::switch_tab(TabId::Inspect));
    come_to_rest(&mut viewer);
    assert_eq!(tinted(&viewer), 0);

    viewer.apply(Command::document(DocumentCommand::SetScale(2.0)));
    viewer.apply(Command::document(DocumentCommand::SetUp(Up::Z)));
    assert_eq!(viewer.level().frame.scale, 1.0);
    come_to_rest(&mut viewer);
    assert_eq!((viewer.level().frame.scale, viewer.level().frame.up), (2.0, Up::Z));
    assert_eq!(viewer.parts().document.spawn, find_spawn(viewer.level()));
}
