//! Shares the keyboard and the mouse out between the panels and the viewer.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, UVec2, Vec2};
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::clicks::{allow_slow_clicks, split_off_later_passes};
use super::motion::MouseMotion;
use crate::viewer::app::Viewer;
use crate::viewer::command::Command;
use crate::viewer::frame::{FrameInput, Painter};
use crate::viewer::keys::{HeldKeys, Steering};
use crate::viewer::platform::{copy_text, grab_cursor, mouse_counts, page_address};
use crate::viewer::play::PlayCommand;
use crate::viewer::shortcuts::find_shortcut;
use crate::viewer::tab_command::{MouseEvent, Pointer};
use crate::viewer::view::ViewCommand;

/// Radians for each count of the mouse, at a sensitivity of 1.
const TURN_PER_COUNT: f32 = 0.002;

/// A drag that is shorter than this is a click.
const CLICK_PIXELS: f32 = 4.0;

const TOUCHPAD_POINTS_PER_NOTCH: f32 = 40.0;

pub struct WindowInput {
    window: Arc<Window>,
    pub egui: egui_winit::State,
    keys: HeldKeys,
    motion: MouseMotion,
    has_command_modifier: bool,
    /// In pixels, while the cursor is over the window.
    pub cursor: Option<Vec2>,
    is_captured: bool,
    drag: Option<Drag>,
}

/// A button that is held over the scene. It turns an orbit camera, and the right one turns the player's view too.
#[derive(Clone, Copy)]
struct Drag {
    button: MouseButton,
    /// Where the cursor was when it was pressed.
    start: Option<Vec2>,
    /// How far the cursor has gone since.
    pixels: f32,
}

impl WindowInput {
    pub fn new(window: Arc<Window>, painter: &Painter) -> Self {
        Self {
            egui: egui_state(&window, painter),
            window,
            keys: HeldKeys::default(),
            motion: MouseMotion::default(),
            has_command_modifier: false,
            cursor: None,
            is_captured: false,
            drag: None,
        }
    }

    /// Sends the panels' input to another painter from now on.
    pub fn connect_to(&mut self, painter: &Painter) {
        self.egui = egui_state(&self.window, painter);
    }

    pub fn is_steering(&self) -> bool {
        self.keys.steering() != Steering::default()
    }

    /// Whether the panels' events need another call of [`Self::frame_input`].
    pub fn has_events_left(&self) -> bool {
        !self.egui.egui_input().events.is_empty()
    }

    /// Hands over what has happened since the last frame. Each press or release of a button takes a call of its own.
    pub fn frame_input(
        &mut self,
        viewer: &Viewer,
        viewport: UVec2,
        elapsed: Duration,
        frame_time: Option<Duration>,
    ) -> FrameInput {
        if self.is_captured && viewer.has_orbit_camera() {
            self.set_captured(false);
        }
        allow_slow_clicks(self.egui.egui_ctx());
        let mut egui = self.egui.take_egui_input(&self.window);
        self.egui.egui_input_mut().events = split_off_later_passes(&mut egui.events);
        FrameInput {
            viewport,
            seconds: elapsed.as_secs_f32(),
            steering: self.keys.steering(),
            pointer: self.pointer(viewport),
            egui,
            frame_time,
            page_address: page_address(),
        }
    }

    pub fn end_frame(&mut self, has_used_steering: bool, mut egui: egui::PlatformOutput) {
        if has_used_steering {
            self.keys.mark_used();
        }
        if self.is_captured {
            egui.cursor_icon = egui::CursorIcon::None;
        }
        for command in std::mem::take(&mut egui.commands) {
            if let egui::OutputCommand::CopyText(text) = command {
                copy_text(&mut self.egui, text);
            }
        }
        self.egui.handle_platform_output(&self.window, egui);
    }

    pub fn handle(&mut self, event: WindowEvent, viewport: Option<UVec2>, viewer: &mut Viewer) {
        let panels_took_it = self.offer_to_panels(&event);
        match event {
            WindowEvent::Focused(false) => {
                self.keys.release_all();
                self.drag = None;
                self.set_captured(false);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor_moved(DVec2::new(position.x, position.y).as_vec2(), viewer)
            }
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            WindowEvent::ModifiersChanged(keys) => {
                self.has_command_modifier = keys.state().control_key() || keys.state().super_key()
            }
            WindowEvent::DroppedFile(path) => viewer.apply(Command::OpenFiles(vec![path])),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(&event, panels_took_it || is_synthetic, viewer)
            }
            WindowEvent::MouseInput { state: ElementState::Released, button, .. } => {
                self.end_drag(button, viewport, viewer)
            }
            _ if panels_took_it => {}
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press(button, viewport, viewer)
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => {
                        (pixels.y / self.window.scale_factor()) as f32 / TOUCHPAD_POINTS_PER_NOTCH
                    }
                };
                viewer.apply(Command::mouse(MouseEvent::Wheel(notches)));
            }
            _ => {}
        }
    }

    /// Raw motion of the mouse, which turns the view while the mouse is captured.
    pub fn mouse_moved(&mut self, motion: DVec2, viewer: &mut Viewer) {
        let counts = self.motion.relative(mouse_counts(&self.window, motion));
        if self.is_captured {
            let settings = viewer.view().settings;
            let signs = Vec2::new(1.0, if settings.invert_y { -1.0 } else { 1.0 });
            let turn = counts.as_vec2() * signs * TURN_PER_COUNT * settings.sensitivity;
            viewer.apply(Command::play(PlayCommand::Turn(turn)));
            self.window.request_redraw();
        }
    }

    /// Returns whether the panels took the event. While the mouse is captured, they get neither it nor the keys.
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
            // Once Tab has given a widget the focus, egui would take every key. It only needs a few.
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

    /// egui's own answer to this is for the last frame, and the cursor may have moved since.
    fn is_over_panels(&self) -> bool {
        let Some(pixels) = self.cursor else { return false };
        let context = self.egui.egui_ctx();
        let layer = context.layer_id_at(egui::pos2(pixels.x, pixels.y) / context.pixels_per_point());
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    fn pointer(&self, viewport: UVec2) -> Pointer {
        let is_with_panels = self.is_over_panels() || self.egui.egui_ctx().egui_is_using_pointer();
        match self.cursor {
            _ if self.is_captured => Pointer::Captured,
            Some(pixels) if is_with_panels => Pointer::OverPanel(pixels / viewport.as_vec2()),
            Some(pixels) => Pointer::OverScene(pixels / viewport.as_vec2()),
            None => Pointer::OutsideWindow,
        }
    }

    /// Aims first, since the cursor may have moved since the last frame.
    fn click(&self, click: MouseEvent, viewport: Option<UVec2>, viewer: &mut Viewer) {
        if let Some(viewport) = viewport {
            viewer.apply(Command::aim(self.pointer(viewport), viewport));
            viewer.apply(Command::mouse(click));
        }
    }

    fn key(&mut self, event: &KeyEvent, ignore_press: bool, viewer: &mut Viewer) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if event.state == ElementState::Released {
            return self.keys.release(key);
        }
        // Ctrl+C and the like belong to the panels and the desktop.
        if ignore_press || (self.has_command_modifier && !self.is_captured) {
            return;
        }
        let tab = viewer.active_tab();
        if key == KeyCode::Escape {
            if !self.is_captured && viewer.view().help {
                viewer.apply(Command::View(ViewCommand::ToggleHelp));
            }
            self.set_captured(false);
        } else if tab.steering_keys.contains(key) {
            self.keys.press(key);
        } else if let Some(shortcut) = find_shortcut(&event.logical_key, key, tab.shortcuts)
            && (!event.repeat || shortcut.repeats)
        {
            viewer.apply(shortcut.command.clone());
        }
    }

    fn press(&mut self, button: MouseButton, viewport: Option<UVec2>, viewer: &mut Viewer) {
        let Some(click) = click_of(button) else { return };
        if self.is_captured && !viewer.has_orbit_camera() {
            self.click(click, viewport, viewer);
        } else if button == MouseButton::Left && !viewer.has_orbit_camera() {
            self.set_captured(true);
        } else {
            self.drag = Some(Drag { button, start: self.cursor, pixels: 0.0 });
        }
    }

    fn cursor_moved(&mut self, to: Vec2, viewer: &mut Viewer) {
        let (Some(from), Some(drag)) = (self.cursor.replace(to), &mut self.drag) else { return };
        let was_a_click = drag.pixels < CLICK_PIXELS;
        drag.pixels += from.distance(to);
        if viewer.has_orbit_camera() {
            viewer.apply(Command::mouse(MouseEvent::Drag((to - from) / self.window.scale_factor() as f32)));
        } else if was_a_click && drag.pixels >= CLICK_PIXELS {
            self.set_captured(true);
        }
    }

    fn end_drag(&mut self, button: MouseButton, viewport: Option<UVec2>, viewer: &mut Viewer) {
        let Some(Drag { start, pixels, .. }) = self.drag.take_if(|drag| drag.button == button) else { return };
        if let Some(click) = click_of(button).filter(|_| pixels < CLICK_PIXELS) {
            self.click(click, viewport, viewer);
        } else if self.is_captured {
            self.set_captured(false);
            // X11 only confines the cursor, so it has wandered off. A platform that locks it may refuse this.
            if let Some(Vec2 { x, y }) = start {
                _ = self.window.set_cursor_position(PhysicalPosition::new(x, y));
            }
        }
    }

    pub fn set_captured(&mut self, wanted: bool) {
        self.is_captured = grab_cursor(&self.window, wanted);
        self.window.set_cursor_visible(!self.is_captured);
        log::debug!("mouse captured: {}", self.is_captured);
        if self.is_captured {
            // A widget that kept the focus would take W, A, S and D once the mouse is free again.
            self.egui.egui_ctx().memory_mut(|memory| memory.stop_text_input());
            self.egui.egui_input_mut().events.push(egui::Event::PointerGone);
        }
    }
}

fn click_of(button: MouseButton) -> Option<MouseEvent> {
    match button {
        MouseButton::Left => Some(MouseEvent::Click),
        MouseButton::Right => Some(MouseEvent::RightClick),
        _ => None,
    }
}

fn egui_state(window: &Window, painter: &Painter) -> egui_winit::State {
    let scale = window.scale_factor() as f32;
    let max_side = painter.renderer.gpu.max_texture_side() as usize;
    egui_winit::State::new(painter.egui.clone(), egui::ViewportId::ROOT, window, Some(scale), None, Some(max_side))
}
