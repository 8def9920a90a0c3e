use std::path::Path;

use glam::{Vec3, dvec3, vec3};

use super::command::Command;
use super::lessons::Tool;
use super::link::{Link, as_link};
use super::linking::link_to;
use super::play::PlayCommand;
use super::sandbox::UndoScope;
use super::tab_command::TabId;
use super::tabs::learn::LearnTab;
use super::testing::*;
use crate::Builder;
use crate::files::Disk;
use crate::sim::Mode;

const VERSION_1: &str = include_str!("../../tests/fixtures/links-v1.txt");

fn fixture(line: usize) -> &'static str {
    VERSION_1.lines().nth(line).unwrap()
}

fn opened(link: &str) -> Overlay {
    let mut overlay = overlay("spike");
    apply(&mut overlay, Command::OpenLink(link.into()));
    overlay
}

/// What "Copy link" puts on the clipboard, after the page's address.
fn copied_link(overlay: &mut Overlay) -> String {
    use egui_kittest::kittest::Queryable;

    overlay.get_by_label("Copy link").click();
    overlay.step();
    match &overlay.output().platform_output.commands[..] {
        [egui::OutputCommand::CopyText(text)] => text.strip_prefix(&format!("{PAGE}#")).unwrap().into(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn version_1_is_read_and_written_as_it_is() {
    for line in VERSION_1.lines() {
        assert_eq!(line.parse::<Link>().unwrap().to_string(), line);
    }
    let link: Link = fixture(3).parse().unwrap();
    assert_eq!(link.file.unwrap(), "https://class.test/week%201/maps.zip?v=2");
}

#[test]
fn link_opens_a_scene_with_its_tree_its_body_its_place_and_its_tab() {
    let mut overlay = opened(&fixture(0).replace("check", "learn"));
    overlay.state_mut().steer(Vec3::ZERO, 0.5);
    let viewer = overlay.state();
    let options = viewer.level().tree.options();
    assert_eq!((options.builder, options.cut_weight, options.unbalance_weight), (Builder::Classic, 5.0, 0.5));
    assert_eq!(viewer.parts().tabs.active().id(), TabId::Learn);
    assert_eq!(viewer.body_state().body.mode(), Mode::Walk);
    let feet = viewer.level().frame.in_file(viewer.body_state().position);
    assert!(feet.abs_diff_eq(dvec3(1.0, 0.0, 9.0), 0.1), "{feet}");
}

#[test]
fn copied_view_comes_back_even_inside_a_wall() {
    let mut sender = overlay("thin-wall");
    apply(&mut sender, Command::play(PlayCommand::SetMode(Mode::Noclip)));
    apply(&mut sender, Command::play(PlayCommand::Teleport(vec3(1.0, 1.5, 0.1))));
    apply(&mut sender, Command::play(PlayCommand::Turn(glam::vec2(1.0, 0.25))));
    sender.state_mut().steer(Vec3::ZERO, 0.2);
    let mut receiver = opened(&copied_link(&mut sender));
    receiver.state_mut().steer(Vec3::ZERO, 0.2);
    let [sent, received] = [&sender, &receiver].map(|overlay| overlay.state().camera());
    assert!(received.eye.abs_diff_eq(sent.eye, 1e-3), "{} is not {}", received.eye, sent.eye);
    approx::assert_abs_diff_eq!(received.yaw, sent.yaw, epsilon = 1e-3);
    approx::assert_abs_diff_eq!(received.pitch, sent.pitch, epsilon = 1e-3);
}

#[test]
fn homework_is_handed_in_with_its_walls_and_picks() {
    let mut student = opened(fixture(2));
    assert!(!student.state().parts().sandbox.can_undo(UndoScope::Walls));
    assert_shows(&student, "1 piece to place");
    click(&mut student, "Pick for me");
    click(&mut student, "Explore");
    let link = copied_link(&mut student);

    let mut lecturer = opened(&link);
    assert_eq!(lecturer.state().parts().tabs.active().id(), TabId::Play);
    click(&mut lecturer, "Learn");
    assert_shows(&lecturer, "Your tree has 3 nodes");
}

#[test]
fn lesson_comes_with_the_prediction_as_text() {
    let mut overlay = opened(&fixture(1).replace("half", "half%1B%E2%80%AE"));
    assert_shows(&overlay, "You predicted \"two & a half\\u{1b}\\u{202e}\"");
    assert_eq!(overlay.state().tab::<LearnTab>().state.options.tool, Tool::Segment);
    apply(&mut overlay, Command::OpenLink("lesson=4".into()));
    assert_eq!(copied_link(&mut overlay), "lesson=4");
}

#[test]
fn file_is_linked_by_its_address_and_a_local_level_not_at_all() {
    let mut overlay = overlay("spike");
    let address_of = |path: &Path| Some(format!("https://class.test/{}", path.file_name()?.display()));
    for (name, expected) in [
        ("pond-v1.setup.json", "file=https://class.test/pond-v1.setup.json&"),
        ("course-v1.lessons.json", "file=https://class.test/course-v1.lessons.json&lesson=1"),
    ] {
        let path = Path::new("tests/fixtures").join(name);
        overlay.state_mut().apply(Link::default().load(&Disk, Some(path.clone())).unwrap());
        overlay.state_mut().finish_jobs();
        let link = link_to(overlay.state().parts(), &crate::level::Source::File(path), address_of).unwrap().to_string();
        assert!(link.starts_with(expected), "{link}");
        let refusal = overlay.state().link().unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("{name} is only on this machine")), "{refusal}");
    }
    apply(&mut overlay, Command::LoadNamed("tests/fixtures/room-v1.sandbox.json".into()));
    assert!(copied_link(&mut overlay).starts_with("walls=-3,"));
}

#[test]
fn bad_link_is_refused_by_its_field_and_leaves_the_level_open() {
    let mut viewer = viewer_on("spike");
    let endless = "walls=".to_owned() + &"0,0,1,1;".repeat(100_000);
    for (link, expected) in [
        ("leson=3", "\"leson\": no field has this name"),
        ("lesson=0", "the lesson must be from 1 to"),
        ("lesson=three", "\"lesson\": it must be a lesson's number"),
        ("scene=%1B[2J", "\"\\u{1b}[2J\" is none of the built-in scenes: courtyard"),
        ("scene=keep&lesson=1", "keep one"),
        ("walls=0,0,1,1;0,0,1", "\"0,0,1\" is not 4 numbers; the link may have been cut short"),
        ("walls=0,0,1,NaN", "is not 4 numbers"),
        ("walls=0,0,1,9", "must be from -8 to 8"),
        ("eye=1,2,1e99", "\"eye\": it must be three numbers"),
        ("mode=swim", "unknown variant `swim`"),
        ("body=radius", "must be `default`, or as in"),
        ("body=girth:1", "unknown field `girth`"),
        ("scale=0", "\"scale\""),
        ("weights=0,0", "weight"),
        ("file=https://class.test/a.obj", "only the browser version opens an address"),
        (&endless, "over 200 kB"),
    ] {
        viewer.apply(Command::OpenLink(link.into()));
        let message = viewer.try_finish_jobs().unwrap_err();
        assert!(message.contains(expected), "{message}");
        assert_eq!(viewer.level().source.title(), "spike");
    }
}

#[test]
fn typed_text_is_a_link_only_if_it_is_an_address() {
    for (typed, expected) in [
        ("https://class.test/bspwalk/#lesson=2", Some("lesson=2")),
        ("#lesson=2", Some("lesson=2")),
        ("https://class.test/a b.glb", Some("file=https://class.test/a%20b.glb")),
        ("maps/castle#2=final.obj", None),
    ] {
        assert_eq!(as_link(typed, false).as_deref(), expected);
    }
    assert_eq!(as_link("maps/a.glb", true).unwrap(), "file=maps/a.glb");
}
