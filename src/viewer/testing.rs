//! Drives the viewer and its overlay in tests. The overlay's harness fails on any glyph that the fonts lack.

use std::time::Duration;

use egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::{UVec2, Vec3};

use super::app::Viewer;
use super::command::Command;
use super::document::LoadedLevel;
use super::frame::look;
use super::keys::Steering;
use super::notices::Notice;
use super::overlay::show_overlay;
use super::settings::Settings;
use super::tab_command::Pointer;
use super::tabs::{FrameInfo, Tab};
use super::view::ViewOptions;
use super::widgets::apply_style;
use super::workspace::Workspace;
use crate::files::MemoryFiles;
use crate::level::{Level, LevelRequest};
use crate::render::Camera;
use crate::sim::State;
use crate::task::run_to_end;

/// How long a test waits for background work before it fails. No test is meant to come near it.
pub const TIMEOUT: Duration = Duration::from_secs(120);

pub const VIEWPORT: UVec2 = UVec2::new(1280, 720);

/// The address that the overlay takes for its own.
pub const PAGE: &str = "https://class.test/bspwalk/";

/// One job can start another, as a load starts a lesson's build. No chain is longer than this.
const LONGEST_JOB_CHAIN: usize = 3;

pub fn viewer_on(scene: &str) -> Viewer {
    viewer_of(Level::built_in(scene))
}

pub fn viewer_of(level: Level) -> Viewer {
    Viewer::with_level(loaded(level), ViewOptions::new(Settings::default()))
}

pub fn loaded(level: Level) -> LoadedLevel {
    let request = LevelRequest::new(level.source.clone());
    run_to_end(LoadedLevel::prepare(level, request, &MemoryFiles::default()))
}

/// Shorthands for a viewer whose level is open.
pub trait TestViewer {
    fn parts(&self) -> &Workspace;

    /// Waits for all background work, and returns the error that is on show, which it dismisses.
    fn try_finish_jobs(&mut self) -> Result<(), String>;

    /// Holds the keys of this direction, in frames of a tenth of a second.
    fn steer(&mut self, direction: Vec3, seconds: f32);

    fn camera(&self) -> Camera;

    #[track_caller]
    fn finish_jobs(&mut self) {
        assert_eq!(self.try_finish_jobs(), Ok(()));
    }

    fn level(&self) -> &Level {
        &self.parts().document.level
    }

    fn body_state(&self) -> State {
        self.parts().play.player.sim.state.clone()
    }

    #[track_caller]
    fn tab<T: Tab>(&self) -> &T {
        self.parts().tabs.active_as().expect("another tab is active")
    }
}

impl TestViewer for Viewer {
    fn parts(&self) -> &Workspace {
        self.workspace().unwrap()
    }

    fn try_finish_jobs(&mut self) -> Result<(), String> {
        for _ in 0..LONGEST_JOB_CHAIN {
            self.prepare_to_draw();
            self.poll_jobs(TIMEOUT).unwrap();
        }
        self.prepare_to_draw();
        let Some(Notice::Error(text)) = self.notices().current().cloned() else { return Ok(()) };
        self.apply(Command::DismissNotice);
        Err(text)
    }

    fn steer(&mut self, direction: Vec3, seconds: f32) {
        for _ in 0..(seconds * 10.0) as u32 {
            self.advance(Steering { direction, is_fast: false }, 0.1);
        }
    }

    fn camera(&self) -> Camera {
        look(self, VIEWPORT).0
    }
}

pub type Overlay = Harness<'static, Viewer>;

/// The panels over a built-in scene, with a pick in the middle of the view.
pub fn overlay(scene: &str) -> Overlay {
    let mut has_fonts = false;
    let show = move |ui: &mut egui::Ui, viewer: &mut Viewer| {
        // The harness runs its first frame before it can be given any.
        if !std::mem::replace(&mut has_fonts, true) {
            return apply_style(ui);
        }
        let mut commands = Vec::new();
        let (camera, tab_scene) = look(viewer, VIEWPORT);
        let info =
            FrameInfo { is_captured: false, frame_time: None, page_address: Some(PAGE), memory: viewer.memory() };
        show_overlay(ui, viewer, &camera, &tab_scene.shapes, info, &mut commands);
        for command in commands {
            viewer.apply(command);
        }
    };
    let mut overlay =
        Harness::builder().with_size(VIEWPORT.as_vec2().to_array()).build_ui_state(show, viewer_on(scene));
    apply(&mut overlay, Command::aim(Pointer::Captured, VIEWPORT));
    overlay
}

/// Waits for the background work, and then for the panels to show its result.
#[track_caller]
pub fn settle(overlay: &mut Overlay) {
    overlay.state_mut().finish_jobs();
    overlay.run();
}

#[track_caller]
pub fn apply(overlay: &mut Overlay, command: Command) {
    overlay.state_mut().apply(command);
    settle(overlay);
}

/// Clicks the first control that has this label.
#[track_caller]
pub fn click(overlay: &mut Overlay, label: &str) {
    overlay.get_all_by(|node| node.label().is_some_and(|name| name.trim() == label)).next().unwrap().click();
    overlay.run();
}

/// `between` runs between the two clicks. The harness's own steps are too long for a double click.
pub fn double_click(overlay: &mut Overlay, pos: egui::Pos2, between: impl Fn(&mut Viewer)) {
    overlay.hover_at(pos);
    overlay.run_steps(4);
    overlay.ctx.options_mut(|options| options.input_options.max_double_click_delay = 1.2);
    for _ in 0..2 {
        for pressed in [true, false] {
            let (button, modifiers) = (egui::PointerButton::Primary, egui::Modifiers::NONE);
            overlay.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
        }
        overlay.step();
        between(overlay.state_mut());
        overlay.step();
    }
    overlay.ctx.options_mut(|options| options.input_options = egui::InputOptions::default());
    settle(overlay);
}

#[track_caller]
pub fn choose(overlay: &mut Overlay, menu: &str, entry: &str) {
    overlay.get_by_role_and_label(Role::ComboBox, menu).click();
    overlay.run();
    click(overlay, entry);
}

/// Types into the field beside the button of this label, and presses Enter.
#[track_caller]
pub fn type_into(overlay: &mut Overlay, label: &str, text: &str) {
    overlay.get_by_role_and_label(Role::TextInput, label).focus();
    overlay.run();
    overlay.get_by_role_and_label(Role::TextInput, label).type_text(text);
    overlay.key_press(egui::Key::Enter);
    overlay.run();
}

#[track_caller]
pub fn set_slider(overlay: &mut Overlay, label: &str, value: f64) {
    overlay.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
    overlay.run();
}

/// If the text is not on the screen, the failure lists all that is.
#[track_caller]
pub fn assert_shows(overlay: &Overlay, text: &str) {
    assert_ne!(overlay.get_all_by_label_contains(text).count(), 0);
}

/// Hovers over each control that is on the screen, and expects a tooltip.
pub fn assert_tooltips(overlay: &mut Overlay) {
    let is_control =
        |role| matches!(role, Role::Button | Role::CheckBox | Role::Slider | Role::ComboBox | Role::TextInput);
    let controls = overlay.query_all_by(|node| is_control(node.role()));
    let places: Vec<_> = controls.map(|node| (node.accesskit_node().label(), node.rect().center())).collect();
    assert!(places.len() > 5, "{places:?}");
    for (label, place) in places.into_iter().filter(|(_, place)| place.y < 700.0) {
        overlay.remove_cursor();
        overlay.run_steps(2);
        overlay.hover_at(place);
        overlay.run_steps(6);
        let layers = overlay.ctx.memory(|memory| memory.areas().visible_layer_ids());
        assert!(layers.iter().any(|layer| layer.order == egui::Order::Tooltip), "{label:?} has no tooltip");
    }
}
