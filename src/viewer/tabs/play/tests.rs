//! The Explore tab and its panels, driven as a user would.

use egui_kittest::kittest::Queryable;
use glam::{Vec2, Vec3, dvec3};

use super::PlayTab;
use crate::inspect::draw::Tint;
use crate::inspect::pick::Pick;
use crate::sim::Mode;
use crate::text::grouped;
use crate::viewer::app::Viewer;
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::play::PlayCommand;
use crate::viewer::shortcuts::GLOBAL_SHORTCUTS;
use crate::viewer::tab_command::{MouseEvent, PickCommand, Pointer};
use crate::viewer::testing::*;
use crate::viewer::view::ViewCommand;
use crate::{BuildOptions, Builder, Solver};

const PIN: Command = Command::mouse(MouseEvent::RightClick);

#[test]
fn rebuild_shows_the_new_figures_beside_the_old() {
    let mut overlay = overlay("courtyard");
    let before = overlay.state().level().stats;
    set_slider(&mut overlay, "Cut weight", 20.0);
    click(&mut overlay, "Classic");
    click(&mut overlay, "Rebuild");
    overlay.step();
    assert_shows(&overlay, "Cancel");
    settle(&mut overlay);
    let level = overlay.state().level();
    assert_eq!((level.tree.options().builder, level.tree.options().cut_weight), (Builder::Classic, 20.0));
    assert_eq!(overlay.state().parts().document.previous_tree, Some((BuildOptions::default(), before)));
    for text in ["Before", "fast 3:1", "classic 20:1", &grouped(before.cuts), &grouped(level.stats.nodes)] {
        assert_shows(&overlay, text);
    }
}

#[test]
fn rebuild_counts_the_cost_of_the_pins_again() {
    let mut overlay = overlay("thin-wall");
    apply(&mut overlay, PIN);
    let before = overlay.state().tab::<PlayTab>().picks.pins[0];
    let classic = BuildOptions::default().with_builder(Builder::Classic);
    apply(&mut overlay, Command::document(DocumentCommand::Rebuild(classic)));
    let after = overlay.state().tab::<PlayTab>().picks.pins[0];
    assert_eq!(after.hit, before.hit);
    assert_ne!(after.cost, before.cost);
}

#[test]
fn two_zero_weights_cannot_be_built() {
    let mut overlay = overlay("spike");
    set_slider(&mut overlay, "Cut weight", 0.0);
    set_slider(&mut overlay, "Unbalance", 0.0);
    assert_shows(&overlay, "One weight must be above zero");
    assert_eq!(overlay.query_all_by_label_contains("Rebuild").count(), 0);
}

#[test]
fn pick_is_described_and_can_be_pinned_and_cleared() {
    let mut overlay = overlay("thin-wall");
    for text in ["0.000,  1.200,  0.000", "0.000,  0.000,  1.000", "7.517 m", "1 node, 4 triangles"] {
        assert_shows(&overlay, text);
    }
    apply(&mut overlay, PIN);
    assert_eq!(overlay.query_all_by_label("7.517 m").count(), 2);
    click(&mut overlay, "Clear");
    assert_eq!(overlay.state().tab::<PlayTab>().picks.pins.len(), 0);
}

#[test]
fn going_to_a_picked_floor_stands_on_it() {
    let mut viewer = viewer_on("tiled-floor");
    viewer.apply(Command::aim(Pointer::OverScene(Vec2::new(0.5, 0.9)), VIEWPORT));
    let point = viewer.tab::<PlayTab>().picks.current.unwrap().hit.unwrap().point;
    viewer.apply(Command::pick(PickCommand::GoThere));
    viewer.steer(Vec3::ZERO, 0.1);
    let offset = viewer.body_state().position - point;
    assert!(offset.abs_diff_eq(Vec3::Y * 1.7, 0.02), "{offset}");
}

#[test]
fn body_panel_sets_the_body_and_counts_its_contacts() {
    let mut overlay = overlay("acute-corner");
    click(&mut overlay, "Body");
    set_slider(&mut overlay, "Radius", 0.25);
    overlay.state_mut().steer(Vec3::Z, 3.0);
    overlay.run();
    assert_shows(&overlay, "2 faces");
    click(&mut overlay, "Classic");
    let body = overlay.state().parts().play.player.body();
    assert_eq!((body.radius(), body.solver()), (0.25, Solver::Classic));
}

#[test]
fn walker_takes_a_preset_and_sizes_that_stay_possible() {
    let size = |overlay: &Overlay| overlay.state().parts().play.bodies().walker.size();
    let mut overlay = overlay("stairs");
    click(&mut overlay, "Body");
    click(&mut overlay, "Walk");
    choose(&mut overlay, "Preset", "unreal");
    click(&mut overlay, "Show walkable ground");
    settle(&mut overlay);
    assert_eq!(size(&overlay).step_height, 0.45);
    assert_eq!(overlay.state().parts().play.bodies().speed, 6.0);
    assert_shows(&overlay, "up to 44.765°");

    set_slider(&mut overlay, "Height", 0.4);
    set_slider(&mut overlay, "Slope limit", 30.0);
    settle(&mut overlay);
    assert_eq!(size(&overlay).radius, 0.2);
    assert!(size(&overlay).step_height < 0.4, "{:?}", size(&overlay));
    assert_shows(&overlay, "up to 30°");
    assert_tooltips(&mut overlay);
}

#[test]
fn two_pins_show_the_distance_rise_and_slope() {
    let mut overlay = overlay("stairs");
    let viewer = overlay.state_mut();
    viewer.apply(Command::play(PlayCommand::Turn(Vec2::Y * 2.0)));
    for x in [-0.4, 3.6] {
        viewer.apply(Command::play(PlayCommand::Teleport(viewer.level().frame.local(dvec3(x, 9.0, 0.0)))));
        viewer.steer(Vec3::ZERO, 0.1);
        viewer.apply(Command::aim(Pointer::Captured, VIEWPORT));
        viewer.apply(PIN);
    }
    overlay.run();
    for text in ["4.386 m", "1.800 m", "24.2°"] {
        assert_shows(&overlay, text);
    }
}

#[test]
fn level_panel_changes_the_frame_and_what_is_solid() {
    let mut overlay = overlay("courtyard");
    click(&mut overlay, "Level");
    assert_shows(&overlay, "800 × 800 ×");
    click(&mut overlay, "Z");
    choose(&mut overlay, "Unit", "feet");
    settle(&mut overlay);
    assert_shows(&overlay, "244 × 15 × 244 m");
    for label in ["12 materials", "Visible", "Solid"] {
        click(&mut overlay, label);
    }
    settle(&mut overlay);
    let document = &overlay.state().parts().document;
    assert_eq!(document.level.excluded, ["paving".to_owned()].into());
    assert_eq!(*document.hidden, ["paving".to_owned()].into());
}

#[test]
fn file_panel_opens_a_scene_and_shows_why_a_typed_path_fails() {
    let mut overlay = overlay("spike");
    for label in ["Level", "File", "Built-in levels", "Small scenes", "wedge"] {
        click(&mut overlay, label);
    }
    settle(&mut overlay);
    type_into(&mut overlay, "Open", " \"my level.obj\" ");
    overlay.state_mut().poll_jobs(TIMEOUT).unwrap();
    overlay.run();
    assert_shows(&overlay, "my level.obj: there is no such file");
    assert_shows(&overlay, "wedge");
}

#[test]
fn view_panel_changes_the_settings_and_opens_the_help() {
    let mut overlay = overlay("spike");
    for label in ["Pick", "View", "Shadows", "Invert Y", "Controls"] {
        click(&mut overlay, label);
    }
    let settings = overlay.state().view().settings;
    assert_eq!((settings.shadows, settings.invert_y), (false, true));
    for shortcut in GLOBAL_SHORTCUTS {
        assert_shows(&overlay, shortcut.about);
    }
}

#[test]
fn panels_leave_most_of_the_view_free_and_can_be_hidden() {
    let mut overlay = overlay("courtyard");
    let covered = |overlay: &Overlay| {
        let points = (0..64 * 36).map(|i| egui::pos2((i % 64) as f32, (i / 64) as f32) * 20.0);
        let is_panel = |layer: egui::LayerId| layer.order != egui::Order::Background;
        points.filter(|point| overlay.ctx.layer_id_at(*point).is_some_and(is_panel)).count() as f32 / (64.0 * 36.0)
    };
    assert!((0.1..0.33).contains(&covered(&overlay)), "{}", covered(&overlay));
    overlay.state_mut().apply(Command::View(ViewCommand::TogglePanels));
    overlay.run_steps(2);
    assert_eq!(covered(&overlay), 0.0);
}

#[test]
fn every_control_has_a_tooltip() {
    let mut overlay = overlay("spike");
    for label in ["View", "File", "Level"] {
        click(&mut overlay, label);
    }
    assert_tooltips(&mut overlay);
}

#[test]
fn go_there_ignores_what_the_pointer_crossed_and_prefers_a_pin() {
    let mut viewer = viewer_on("tiled-floor");
    let point_at = |viewer: &mut Viewer, x: f32, seconds: f32| {
        viewer.apply(Command::aim(Pointer::OverScene(Vec2::new(x, 0.9)), VIEWPORT));
        viewer.steer(Vec3::ZERO, seconds);
        viewer.tab::<PlayTab>().picks.current.unwrap().hit.unwrap().point
    };
    let go = |viewer: &mut Viewer| {
        viewer.apply(Command::aim(Pointer::OverPanel(Vec2::new(0.9, 0.3)), VIEWPORT));
        viewer.apply(Command::pick(PickCommand::GoThere));
        viewer.steer(Vec3::ZERO, 0.1);
        viewer.body_state().position - Vec3::Y * 1.7
    };
    let rested = point_at(&mut viewer, 0.3, 1.0);
    point_at(&mut viewer, 0.7, 0.1);
    assert!(go(&mut viewer).abs_diff_eq(rested, 0.02));

    let pinned = point_at(&mut viewer, 0.6, 0.0);
    viewer.apply(PIN);
    point_at(&mut viewer, 0.2, 1.0);
    assert!(go(&mut viewer).abs_diff_eq(pinned, 0.02));
}

#[test]
fn picked_object_can_be_hidden_and_made_not_solid() {
    let mut overlay = overlay("courtyard");
    let picked = overlay.state().tab::<PlayTab>().picks.current.unwrap().hit.unwrap().triangle;
    let object = overlay.state().level().names(picked).0.to_owned();
    for action in ["Hide", "Not solid"] {
        click(&mut overlay, action);
        click(&mut overlay, &format!("The object \"{object}\""));
        settle(&mut overlay);
    }
    let document = &overlay.state().parts().document;
    assert!(document.hidden.contains(&object));
    assert!(document.level.excluded.contains(&object));
}

#[test]
fn body_that_is_held_up_is_told_why_until_it_moves_on() {
    let mut overlay = overlay("thin-wall");
    overlay.state_mut().apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    overlay.state_mut().steer(Vec3::Z, 4.0);
    overlay.state_mut().steer(Vec3::ZERO, 1.0);
    settle(&mut overlay);
    assert_shows(&overlay, "A wall is in the way.");
    assert_shows(&overlay, "head room open");
    overlay.state_mut().steer(Vec3::NEG_Z, 0.5);
    settle(&mut overlay);
    assert_eq!(overlay.query_all_by_label_contains("in the way").count(), 0);
}

#[test]
fn place_panel_goes_to_typed_coordinates_and_keeps_views_and_the_start() {
    let mut overlay = overlay("tiled-floor");
    for label in ["Pick", "Body", "Place"] {
        click(&mut overlay, label);
    }
    type_into(&mut overlay, "Go to", "(2, 3 -1.5)");
    overlay.state_mut().steer(Vec3::ZERO, 0.1);
    overlay.run();
    click(&mut overlay, "Start here");
    for _ in 0..2 {
        type_into(&mut overlay, "Keep view", "Gate");
    }
    let setup = overlay.state().parts().setup();
    assert_eq!(setup.start.unwrap().eye, dvec3(2.0, 3.0, -1.5));
    assert_eq!(setup.views.iter().map(|view| view.name.as_str()).collect::<Vec<_>>(), ["Gate", "Gate 2"]);
    type_into(&mut overlay, "Go to", " north");
    assert_shows(&overlay, "Write three numbers");
    assert_tooltips(&mut overlay);
}

#[test]
fn pins_outlast_a_reload_that_moves_the_origin() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("floor.obj");
    let floor = |east: f32| format!("v 9000 0 -9\nv 9000 0 9\nv {east} 0 9\nv {east} 0 -9\nf 1 2 3 4\n");
    std::fs::write(&path, floor(9020.0)).unwrap();
    let mut viewer = viewer_on("spike");
    viewer.apply(Command::LoadNamed(path.clone()));
    viewer.finish_jobs();
    viewer.apply(Command::aim(Pointer::OverScene(Vec2::new(0.5, 0.95)), VIEWPORT));
    viewer.apply(PIN);
    let pinned =
        |viewer: &Viewer| viewer.level().frame.in_file(viewer.tab::<PlayTab>().picks.pins[0].hit.unwrap().point);
    let before = pinned(&viewer);

    std::fs::write(&path, floor(9300.25)).unwrap();
    for _ in 0..3 {
        viewer.poll_files();
    }
    viewer.finish_jobs();
    assert_eq!(viewer.level().mesh.summary.max.x, 9300.25);
    assert!(pinned(&viewer).abs_diff_eq(before, 1e-3), "{before} became {}", pinned(&viewer));
}

const YARD_WITH_BUSHES: &str = "# units: m\nv -9 0 -9\nv -9 0 9\nv 9 0 0\nv 0 0 -2\nv 1 2 -2\nv -1 2 -2\nv 0 -1 -3\nv 3 3 -3\nv -3 3 -3\n\
    usemtl grass\no Floor-col\nf 1 2 3\no Fence-colonly\nf 7 8 9\nusemtl leaf\no Bush_1\nf 4 5 6\no Bush_2\nf 4 5 6\n\
    o Bush_3\nf 4 5 6\no Bush_4\nf 4 5 6\no Rock-col\nusemtl stone\nf 1 2 4\n";

fn yard_with_bushes(folder: &tempfile::TempDir) -> Overlay {
    let path = folder.path().join("yard.obj");
    std::fs::write(&path, YARD_WITH_BUSHES).unwrap();
    let mut overlay = overlay("stairs");
    apply(&mut overlay, Command::LoadNamed(path));
    overlay
}

#[test]
fn collision_view_draws_only_what_is_solid_and_the_pick_names_both() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = yard_with_bushes(&folder);
    let document = &overlay.state().parts().document;
    let eye = document.level.frame.local(dvec3(0.0, 1.5, 0.0));
    let pick = Pick::cast_visible(
        &document.level,
        (&(&*document.level.tree).into(), &Default::default()),
        document.scenery.as_ref(),
        &document.hidden,
        eye,
        Vec3::NEG_Z,
    );
    assert_eq!((pick.hit.unwrap().triangle, pick.scenery), (1, Some(2)));

    let tints = |overlay: &Overlay| [0, 1, 2].map(|triangle| overlay.state().parts().tints.map().tint(triangle));
    assert_eq!(tints(&overlay), [Tint::default(), Tint::HIDDEN, Tint::default()]);
    apply(&mut overlay, Command::View(ViewCommand::ToggleCollision));
    let [floor, fence, bush] = tints(&overlay);
    assert_eq!([floor, bush], [Tint::default(), Tint::HIDDEN]);
    assert!(![Tint::default(), Tint::HIDDEN].contains(&fence), "{fence:?}");
    assert_shows(&overlay, "invisible wall");
}

#[test]
fn level_panel_names_the_convention_and_switches_it_and_a_whole_search() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = yard_with_bushes(&folder);
    click(&mut overlay, "Level");
    assert_shows(&overlay, "Solid: Godot's suffixes");
    click(&mut overlay, "7 objects");
    overlay.ctx.data_mut(|data| _ = data.insert_temp(egui::Id::unique(("search", "object")), String::from("bush*")));
    settle(&mut overlay);
    click(&mut overlay, "All solid");
    settle(&mut overlay);
    assert_eq!(overlay.state().parts().setup().solid.len(), 4);

    apply(&mut overlay, Command::document(DocumentCommand::SetSolid(vec!["stone".into()], false)));
    let document = &overlay.state().parts().document;
    assert!(!document.parts.is_solid("Rock-col", &document.level.excluded));

    click(&mut overlay, "All");
    settle(&mut overlay);
    overlay.state_mut().poll_files();
    settle(&mut overlay);
    assert_shows(&overlay, "Solid: every triangle");
    assert_eq!(Vec::from_iter(&overlay.state().level().excluded), ["stone"]);
    assert_eq!(overlay.state().parts().setup().collision, Some(crate::formats::CollisionRules::All));
}

#[test]
fn picked_object_is_given_a_role_and_a_destination_by_pointing() {
    let floor = ("Floor", [-19.0, -1.0, -19.0], [19.0, 0.0, 19.0]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), crate::level::tests::obj_of(&[floor])).unwrap();
    let setup = r#"{"format": "bspwalk-setup", "version": 2, "level": "a.obj", "up": "y", "scale": 1,
        "start": {"eye": [0, 2, 0], "look_at": [3, 0, 5]}}"#;
    std::fs::write(folder.path().join("a.setup.json"), setup).unwrap();
    let mut overlay = overlay("spike");
    apply(&mut overlay, Command::LoadNamed(folder.path().join("a.setup.json")));
    apply(&mut overlay, Command::aim(Pointer::Captured, VIEWPORT));
    apply(&mut overlay, PIN);
    let pin = overlay.state().tab::<PlayTab>().picks.pins[0].hit.unwrap().point;
    click(&mut overlay, "Roles");
    click(&mut overlay, "Set the role of \"Floor\"");
    choose(&mut overlay, "Role", "lift");
    overlay.state_mut().poll_files();
    settle(&mut overlay);
    assert_eq!(overlay.state().level().entities[0].mover.as_ref().unwrap().motion.travel(), Vec3::Y * 3.0);

    click(&mut overlay, "To the pin");
    overlay.state_mut().poll_files();
    settle(&mut overlay);
    let entity = &overlay.state().level().entities[0];
    let (foot, travel) = (entity.rest_bounds.center() - Vec3::Y * 0.5, entity.mover.as_ref().unwrap().motion.travel());
    assert!((foot + travel).abs_diff_eq(pin, 0.01), "it travels {travel}");
    assert_shows(&overlay, "Floor: lift");
}
