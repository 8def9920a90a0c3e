//! What the parts of the viewer do together.

use glam::Vec3;

use super::app::{Start, Viewer};
use super::command::Command;
use super::document::DocumentCommand;
use super::settings::Settings;
use super::tab_command::{CheckCommand, LearnCommand, MouseEvent, TabId};
use super::tabs::learn::LearnTab;
use super::testing::{Overlay, TIMEOUT, TestViewer, apply, click, overlay, settle, viewer_of};
use super::view::ViewCommand;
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

/// The cards, and Learn's panes.
fn card_places(overlay: &Overlay) -> Vec<egui::Rect> {
    overlay.ctx.memory(|memory| {
        let layers = memory.areas().visible_layer_ids().into_iter();
        let cards = layers.filter(|layer| matches!(layer.order, egui::Order::Middle | egui::Order::Foreground));
        cards.filter_map(|layer| memory.area_rect(layer.id)).collect()
    })
}

#[track_caller]
fn assert_nothing_overlaps(overlay: &mut Overlay) {
    for size in [egui::vec2(800.0, 600.0), egui::vec2(1100.0, 650.0), egui::vec2(1280.0, 720.0)] {
        overlay.set_size(size);
        overlay.run_steps(6);
        let cards = card_places(overlay);
        assert!(cards.len() >= 2, "{cards:?}");
        for (index, card) in cards.iter().enumerate() {
            assert!(egui::Rect::from_min_size(egui::Pos2::ZERO, size).contains_rect(*card), "{card:?} leaves {size:?}");
            let covered = cards[..index].iter().find(|other| other.shrink(0.5).intersects(*card));
            assert_eq!(covered, None, "{card:?} covers it at {size:?}");
        }
    }
}

#[test]
fn no_card_covers_another_down_to_800_by_600() {
    let mut overlay = overlay("stairs");
    let columns = card_places(&overlay).into_iter().filter(|card| card.height() > 100.0);
    let share = columns.map(|column| column.width()).sum::<f32>() / 1280.0;
    assert!(share < 0.3, "the first view's columns cover {share} of its width");
    assert_nothing_overlaps(&mut overlay);

    for command in
        [Command::TOGGLE_PLAN, Command::mouse(MouseEvent::RightClick), Command::View(ViewCommand::ToggleCollision)]
    {
        apply(&mut overlay, command);
    }
    for section in ["Body", "Level", "File"] {
        click(&mut overlay, section);
    }
    assert_nothing_overlaps(&mut overlay);

    apply(&mut overlay, Command::View(ViewCommand::ToggleCollision));
    overlay.state_mut().steer(Vec3::Z, 1.0);
    click(&mut overlay, "Inspect");
    click(&mut overlay, "With the 2006 original");
    settle(&mut overlay);
    assert_nothing_overlaps(&mut overlay);

    click(&mut overlay, "Check");
    settle(&mut overlay);
    apply(&mut overlay, Command::check(CheckCommand::NextFinding));
    assert_nothing_overlaps(&mut overlay);
    apply(&mut overlay, Command::check(CheckCommand::Watch));
    assert_nothing_overlaps(&mut overlay);
    click(&mut overlay, "Learn");
    settle(&mut overlay);
    assert_nothing_overlaps(&mut overlay);
}

#[test]
fn top_bar_opens_a_built_in_level_and_a_lesson() {
    let mut overlay = overlay("stairs");
    click(&mut overlay, "Built-in levels");
    click(&mut overlay, "keep: a small castle with a leak, a trap and a near miss, to try a check on");
    settle(&mut overlay);
    assert_eq!(overlay.state().level().source.title(), "keep");
    click(&mut overlay, "Try a lesson");
    click(&mut overlay, &format!("2. {}", super::lessons::LESSONS[1].title));
    settle(&mut overlay);
    assert_eq!(overlay.state().tab::<LearnTab>().state.lesson.as_ref().map(|lesson| lesson.index), Some(1));
}
