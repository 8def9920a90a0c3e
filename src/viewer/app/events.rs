//! Shares the keyboard and the mouse out between the player and the panels.

use glam::{DVec2, Vec2};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::open_window::OpenWindow;
use crate::level::Source;
use crate::viewer::command::{Activity, Command, Switch};
use crate::viewer::controls::command_for;
use crate::viewer::display::capture_mouse;
use crate::viewer::session::{Session, StudyCommand};

/// Radians for each count of the mouse, at a sensitivity of 1.
const TURN_PER_COUNT: f32 = 0.002;

/// Radians for each point that an orbit camera is dragged.
const TURN_PER_POINT: f32 = 0.006;

/// A drag that is shorter than this is a click.
const CLICK_PIXELS: f32 = 4.0;

/// What one notch of the wheel multiplies the speed or the zoom by.
const SPEED_PER_NOTCH: f32 = 1.2;
const TOUCHPAD_PIXELS_PER_NOTCH: f32 = 40.0;

impl OpenWindow {
    pub fn handle(&mut self, event: WindowEvent, session: &mut Session) {
        let panels_took_it = self.offer_to_panels(&event);
        match event {
            WindowEvent::Focused(false) => {
                self.keys.release_all();
                self.drag = None;
                self.set_captured(false);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor_moved(DVec2::new(position.x, position.y).as_vec2(), session)
            }
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            WindowEvent::ModifiersChanged(keys) => {
                self.has_command_modifier = keys.state().control_key() || keys.state().super_key()
            }
            WindowEvent::DroppedFile(path) => session.apply(Command::Open(Source::File(path))),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(&event, panels_took_it || is_synthetic, session)
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } => self.end_drag(session),
            _ if panels_took_it => {}
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                self.drag = session.orbit().map(|_| 0.0);
                self.set_captured(self.drag.is_none());
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Right, .. } => {
                self.aim(session);
                session.apply(Command::Pin);
            }
            WindowEvent::MouseWheel { delta, .. } => turn_wheel(delta, session),
            _ => {}
        }
        self.window.request_redraw();
    }

    /// While the mouse is captured, the panels hear neither it nor the keys.
    fn offer_to_panels(&mut self, event: &WindowEvent) -> bool {
        use WindowEvent::{CursorMoved, KeyboardInput, MouseInput, MouseWheel};
        let is_press = matches!(event, MouseInput { state: ElementState::Pressed, .. });
        if self.is_captured
            && matches!(event, KeyboardInput { .. } | MouseInput { .. } | MouseWheel { .. } | CursorMoved { .. })
        {
            return false;
        }
        let is_over_panels = self.is_over_panels();
        if is_press && !is_over_panels && !self.egui.egui_ctx().any_popup_open() {
            return false;
        }
        let consumed = self.egui.on_window_event(&self.window, event).consumed;
        match event {
            MouseWheel { .. } => is_over_panels,
            // egui would take every key once Tab has given a widget the focus. It only needs a few.
            KeyboardInput { event, .. } => {
                use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Space};
                let works_widgets = matches!(
                    event.physical_key,
                    PhysicalKey::Code(ArrowDown | ArrowLeft | ArrowRight | ArrowUp | Space)
                );
                consumed && (works_widgets || self.egui.egui_ctx().text_edit_focused())
            }
            _ => consumed || is_press,
        }
    }

    /// egui's own answer is for the last frame, and the cursor may have moved since.
    fn is_over_panels(&self) -> bool {
        let context = self.egui.egui_ctx();
        let layer = self
            .cursor
            .and_then(|pixels| context.layer_id_at(egui::pos2(pixels.x, pixels.y) / context.pixels_per_point()));
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// Picks under the crosshair or the free cursor. Over a panel, the pick stays as it is.
    pub(super) fn aim(&self, session: &mut Session) {
        let Some(viewport) = self.viewport() else { return };
        let point = match self.cursor.filter(|_| !self.is_captured) {
            Some(_)
                if session.pick.is_some()
                    && (self.is_over_panels() || self.egui.egui_ctx().egui_is_using_pointer()) =>
            {
                return;
            }
            Some(cursor) => cursor / viewport.as_vec2(),
            None if session.orbit().is_some() => return,
            None => Vec2::splat(0.5),
        };
        session.aim(&session.camera(viewport), point);
    }

    fn key(&mut self, event: &KeyEvent, ignore_press: bool, session: &mut Session) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if event.state == ElementState::Released {
            return self.keys.release(key);
        }
        // Ctrl+C and the like belong to the panels and the desktop.
        if ignore_press || (self.has_command_modifier && !self.is_captured) {
            return;
        }
        if key == KeyCode::Escape {
            if !self.is_captured && session.shown.help {
                session.apply(Command::Toggle(Switch::Help));
            }
            self.set_captured(false);
        } else if (!steers(key, session.activity()) || !self.keys.press(key))
            && let Some(command) = command_for(&event.logical_key, key, session.activity())
            && (!event.repeat || command.repeats())
        {
            session.apply(command);
        }
    }

    fn end_drag(&mut self, session: &mut Session) {
        if self.drag.take().is_some_and(|pixels| pixels < CLICK_PIXELS) && session.activity() == Activity::Learn {
            self.aim(session);
            session.apply(Command::Study(StudyCommand::SelectHovered));
        }
    }

    fn cursor_moved(&mut self, to: Vec2, session: &mut Session) {
        if let (Some(from), Some(pixels), Some(orbit)) = (self.cursor.replace(to), &mut self.drag, session.orbit()) {
            *pixels += from.distance(to);
            orbit.turn((to - from) * TURN_PER_POINT / self.window.scale_factor() as f32);
        }
    }

    pub(super) fn set_captured(&mut self, wanted: bool) {
        self.is_captured = capture_mouse(&self.window, wanted);
        log::debug!("mouse captured: {}", self.is_captured);
        if self.is_captured {
            // A widget that kept the focus would take W, A, S and D once the mouse is free again.
            self.egui.egui_ctx().memory_mut(|memory| memory.stop_text_input());
            self.egui.egui_input_mut().events.push(egui::Event::PointerGone);
        }
    }

    pub fn mouse_moved(&mut self, counts: DVec2, session: &mut Session) {
        if self.is_captured {
            let signs = Vec2::new(1.0, if session.settings.invert_y { -1.0 } else { 1.0 });
            session.player.turn(counts.as_vec2() * signs * TURN_PER_COUNT * session.settings.sensitivity);
            self.window.request_redraw();
        }
    }
}

/// Where the arrows step through something, they do not also move the player.
fn steers(key: KeyCode, activity: Activity) -> bool {
    match activity {
        Activity::Walk => true,
        Activity::Inspect => false,
        Activity::Learn => {
            !matches!(key, KeyCode::ArrowUp | KeyCode::ArrowDown | KeyCode::ArrowLeft | KeyCode::ArrowRight)
        }
    }
}

fn turn_wheel(delta: MouseScrollDelta, session: &mut Session) {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / TOUCHPAD_PIXELS_PER_NOTCH,
    };
    let frame = session.level.frame;
    if let Some(orbit) = session.orbit() {
        return orbit.zoom(SPEED_PER_NOTCH.powf(notches), &frame);
    }
    session.apply(Command::SetSpeed(session.player.speed * SPEED_PER_NOTCH.powf(notches)));
    session.say(format!("{:.1} m/s", session.player.speed));
}
