//! The overlay, driven as a user would. The harness also fails on any glyph that the fonts lack.

use egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::Vec3;

use super::{Panels, theme};
use crate::text::grouped;
use crate::viewer::command::{Command, Switch};
use crate::viewer::controls::SHORTCUTS;
use crate::viewer::session::Session;
use crate::{Builder, Solver};

pub type Overlay = Harness<'static, Session>;

pub fn overlay(scene: &str) -> Overlay {
    let mut panels = Panels::default();
    let show = move |ui: &mut egui::Ui, session: &mut Session| {
        let mut commands = Vec::new();
        panels.show(ui, session, &session.scene(session.camera(glam::uvec2(1280, 720))), false, &mut commands);
        commands.into_iter().for_each(|command| session.apply(command));
    };
    let mut overlay = Harness::builder().with_size([1280.0, 720.0]).build_ui_state(show, Session::on(scene));
    theme::apply(&overlay.ctx);
    overlay.state_mut().aim_ahead();
    overlay.run();
    overlay
}

pub fn click(overlay: &mut Overlay, label: &str) {
    overlay.get_all_by(|node| node.label().is_some_and(|name| name.trim() == label)).next().unwrap().click();
    overlay.run();
}

pub fn settle(overlay: &mut Overlay) {
    overlay.state_mut().wait_for_jobs().unwrap();
    overlay.run();
}

pub fn set_slider(overlay: &mut Overlay, label: &str, value: f64) {
    overlay.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
    overlay.run();
}

pub fn shows(overlay: &Overlay, text: &str) -> bool {
    overlay.query_all_by_label_contains(text).next().is_some()
}

#[test]
fn rebuild_shows_the_new_figures_beside_the_old() {
    let mut overlay = overlay("courtyard");
    let before = overlay.state().level.stats;
    set_slider(&mut overlay, "Cut weight", 20.0);
    click(&mut overlay, "Classic");
    click(&mut overlay, "Rebuild");
    overlay.step();
    assert!(shows(&overlay, "Cancel"));
    overlay.state_mut().wait_for_jobs().unwrap();
    overlay.run();
    let level = &overlay.state().level;
    assert_eq!((level.tree.options().builder, level.tree.options().cut_weight), (Builder::Classic, 20.0));
    for text in ["Before", "fast 3:1", "classic 20:1", &grouped(before.cuts), &grouped(level.stats.nodes)] {
        assert!(shows(&overlay, text), "{text}");
    }
}

#[test]
fn two_zero_weights_cannot_be_built() {
    let mut overlay = overlay("spike");
    set_slider(&mut overlay, "Cut weight", 0.0);
    set_slider(&mut overlay, "Unbalance", 0.0);
    assert!(shows(&overlay, "One weight must be above zero") && !shows(&overlay, "Rebuild"));
}

#[test]
fn pick_is_described_and_can_be_pinned_and_cleared() {
    let mut overlay = overlay("thin-wall");
    for text in ["0.000,  1.200,  0.000", "0.000,  0.000,  1.000", "7.517 m", "1 node, 4 triangles"] {
        assert!(shows(&overlay, text), "{text}");
    }
    overlay.state_mut().apply(Command::Pin);
    overlay.run();
    assert_eq!(overlay.query_all_by_label("7.517 m").count(), 2);
    click(&mut overlay, "Clear");
    assert!(overlay.state().pins.is_empty());
}

#[test]
fn body_panel_sets_the_body_and_counts_its_contacts() {
    let mut overlay = overlay("acute-corner");
    set_slider(&mut overlay, "Radius", 0.25);
    overlay.state_mut().steer(Vec3::Z, 3.0);
    overlay.run();
    assert!(shows(&overlay, "2 faces"));
    overlay.get_all_by_label("Classic").last().unwrap().click();
    overlay.run();
    let setup = overlay.state().player.setup();
    assert_eq!((setup.size.radius, setup.solver), (0.25, Solver::Classic));
}

#[test]
fn walker_takes_a_preset_and_sizes_that_stay_possible() {
    let mut overlay = overlay("stairs");
    overlay.get_all_by_label("Walk").last().unwrap().click();
    overlay.run();
    overlay.get_by_role_and_label(Role::ComboBox, "Preset").click();
    overlay.run();
    click(&mut overlay, "Unreal");
    click(&mut overlay, "Show walkable ground");
    settle(&mut overlay);
    assert!(overlay.state().player.setup().size.step_height == 0.45 && shows(&overlay, "up to 44.765°"));
    set_slider(&mut overlay, "Height", 0.4);
    set_slider(&mut overlay, "Slope limit", 30.0);
    settle(&mut overlay);
    let size = overlay.state().player.setup().size;
    assert!(size.radius == 0.2 && size.step_height < 0.4 && shows(&overlay, "up to 30°"), "{size:?}");
    assert_tooltips(&mut overlay);
}

#[test]
fn two_pins_show_the_distance_rise_and_slope() {
    let mut overlay = overlay("stairs");
    let session = overlay.state_mut();
    for x in [-0.4, 3.6] {
        let from = session.level.frame.local(glam::dvec3(x, 9.0, 0.0));
        session.pick = Some(crate::inspect::pick::Pick::cast(&session.level, from, Vec3::NEG_Y));
        session.apply(Command::Pin);
    }
    overlay.run();
    assert!(["4.386 m", "1.800 m", "24.2°"].into_iter().all(|text| shows(&overlay, text)));
}

#[test]
fn level_panel_changes_the_frame_and_what_is_solid() {
    let mut overlay = overlay("courtyard");
    click(&mut overlay, "Level");
    assert!(shows(&overlay, "800 × 800 ×"));
    click(&mut overlay, "Z");
    overlay.get_by_role_and_label(Role::ComboBox, "Unit").click();
    overlay.run();
    click(&mut overlay, "feet");
    assert!(shows(&overlay, "244 × 15 × 244 m"));
    for label in ["12 materials", "Visible", "Solid"] {
        click(&mut overlay, label);
    }
    let session = overlay.state_mut();
    session.wait_for_jobs().unwrap();
    assert!(session.level.excluded.contains("paving") && session.hidden.contains("paving"));
}

#[test]
fn file_panel_opens_a_scene_and_shows_why_a_typed_path_fails() {
    let mut overlay = overlay("spike");
    for label in ["Level", "File", "Built-in scenes", "wedge"] {
        click(&mut overlay, label);
    }
    overlay.state_mut().wait_for_jobs().unwrap();
    overlay.get_by_role_and_label(Role::TextInput, "Open").focus();
    overlay.run();
    overlay.get_by_role_and_label(Role::TextInput, "Open").type_text(" \"my level.obj\" ");
    overlay.key_press(egui::Key::Enter);
    overlay.run();
    let error = overlay.state_mut().wait_for_jobs().unwrap_err();
    overlay.state_mut().complain(&error);
    overlay.run();
    assert!(shows(&overlay, "my level.obj: there is no such file") && shows(&overlay, "wedge"));
}

#[test]
fn view_panel_changes_the_settings_and_opens_the_help() {
    let mut overlay = overlay("spike");
    for label in ["View", "Shadows", "Invert Y", "Controls"] {
        click(&mut overlay, label);
    }
    assert!(!overlay.state().settings.shadows && overlay.state().settings.invert_y);
    assert!(SHORTCUTS.iter().all(|shortcut| shows(&overlay, shortcut.about)));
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
    overlay.state_mut().apply(Command::Toggle(Switch::Panels));
    overlay.run_steps(2);
    assert_eq!(covered(&overlay), 0.0);
}

/// Hovers over each control that is on the screen, and expects a tooltip.
pub fn assert_tooltips(overlay: &mut Overlay) {
    let is_control =
        |role| matches!(role, Role::Button | Role::CheckBox | Role::Slider | Role::ComboBox | Role::TextInput);
    let controls = overlay.query_all_by(|node| is_control(node.role()));
    let places: Vec<_> = controls.map(|node| (node.accesskit_node().label(), node.rect().center())).collect();
    assert!(places.len() > 5);
    for (label, place) in places.into_iter().filter(|(_, place)| place.y < 700.0) {
        overlay.remove_cursor();
        overlay.run_steps(2);
        overlay.hover_at(place);
        overlay.run_steps(6);
        let layers = overlay.ctx.memory(|memory| memory.areas().visible_layer_ids());
        assert!(layers.iter().any(|layer| layer.order == egui::Order::Tooltip), "{label:?} has no tooltip");
    }
}

#[test]
fn every_control_has_a_tooltip() {
    let mut overlay = overlay("spike");
    click(&mut overlay, "View");
    click(&mut overlay, "File");
    click(&mut overlay, "Level");
    assert_tooltips(&mut overlay);
}
