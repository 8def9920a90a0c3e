//! One frame of the window, from egui's input to the picture.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use crate::viewer::command::Command;
use crate::viewer::controls::{HeldKeys, Steering};
use crate::viewer::display::Display;
use crate::viewer::player::smoothed;
use crate::viewer::render::{Overlay, Scene, Scenery};
use crate::viewer::save_png;
use crate::viewer::session::Session;
use crate::viewer::ui::{self, Panels};

/// A GPU that fails again this soon after a fresh start will keep failing.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(5);

pub struct OpenWindow {
    pub(super) window: Arc<Window>,
    pub(super) egui: egui_winit::State,
    pub(super) keys: HeldKeys,
    pub(super) has_command_modifier: bool,
    /// In pixels, while it is over the window.
    pub(super) cursor: Option<Vec2>,
    pub(super) is_captured: bool,
    /// While the left button turns an orbit camera, how many pixels it has been dragged.
    pub(super) drag: Option<f32>,
    pub(super) is_occluded: bool,
    /// `None` only if it failed and could not be made again.
    display: Option<Display>,
    panels: Panels,
    overlay: Overlay,
    /// `None` after a pause in drawing, which is no time for the body.
    last_frame: Option<Instant>,
    /// When egui wants its next frame, such as to show a tooltip.
    next_frame: Option<Instant>,
    last_recovery: Option<Instant>,
    is_full_screen: bool,
    title: String,
}

fn new_egui(window: &Window, display: &Display) -> egui_winit::State {
    let (scale, side) = (window.scale_factor() as f32, display.renderer.gpu.max_texture_side() as usize);
    egui_winit::State::new(ui::new_context(), egui::ViewportId::ROOT, window, Some(scale), None, Some(side))
}

impl OpenWindow {
    pub fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("bspwalk")
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_min_inner_size(LogicalSize::new(600, 400));
        let window = Arc::new(event_loop.create_window(attributes).context("no window can be opened")?);
        let display = Display::new(Arc::clone(&window), event_loop.owned_display_handle())?;
        window.request_redraw();
        Ok(Self {
            egui: new_egui(&window, &display),
            window,
            keys: HeldKeys::default(),
            has_command_modifier: false,
            cursor: None,
            is_captured: false,
            drag: None,
            is_occluded: false,
            display: Some(display),
            panels: Panels::default(),
            overlay: Overlay::default(),
            last_frame: None,
            next_frame: None,
            last_recovery: None,
            is_full_screen: false,
            title: String::new(),
        })
    }

    /// Asks for a frame if one is due, or returns when one will be. An idle window draws none.
    pub fn schedule(&mut self, session: &Session) -> Option<Instant> {
        let is_uploading = self.display.as_ref().is_some_and(|display| display.renderer.is_behind());
        let is_busy = is_uploading || session.is_busy() || self.keys.steering() != Steering::default();
        if self.is_occluded || self.viewport().is_none() {
            self.last_frame = None;
            return None;
        }
        if is_busy || self.next_frame.take_if(|at| *at <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        self.last_frame = self.last_frame.filter(|_| is_busy);
        self.next_frame
    }

    pub fn frame(&mut self, session: &mut Session) -> Result<()> {
        let Some(viewport) = self.viewport() else { return Ok(()) };
        let started = Instant::now();
        let elapsed = self.last_frame.replace(started).map_or(Duration::ZERO, |last| started - last);
        if session.advance(self.keys.steering(), elapsed.as_secs_f32()) {
            self.keys.mark_used();
        }
        if self.is_captured && session.orbit().is_some() {
            self.set_captured(false);
        }
        self.aim(session);
        self.match_window_to(session);

        let (scenery, wants_screenshot) = (session.new_scenery.take(), std::mem::take(&mut session.wants_screenshot));
        let scene = session.scene(session.camera(viewport));
        let commands = self.run_overlay(session, &scene);
        let display = self.display.as_mut().context("the window has no surface")?;
        if let Some(scenery) = scenery {
            display.renderer.set_scenery(scenery);
        }
        let picture = wants_screenshot.then(|| display.renderer.capture(&scene, &mut self.overlay));
        let presented = display.present(&scene, &mut self.overlay);
        commands.into_iter().for_each(|command| session.apply(command));
        if let Some(picture) = picture {
            let names = (1..).map(|number| PathBuf::from(format!("bspwalk-{number}.png")));
            session.start_save(names.into_iter().find(|path| !path.exists()).unwrap_or_default(), move |path| {
                save_png(&picture?, path)
            });
        }
        presented?;
        session.frame_time = Some(smoothed(session.frame_time, started.elapsed()));
        log::trace!("frame of {viewport}");
        Ok(())
    }

    pub(super) fn viewport(&self) -> Option<UVec2> {
        self.display.as_ref()?.viewport()
    }

    fn run_overlay(&mut self, session: &Session, scene: &Scene) -> Vec<Command> {
        let (context, input) = (self.egui.egui_ctx().clone(), self.egui.take_egui_input(&self.window));
        let mut commands = Vec::new();
        let mut output =
            context.run_ui(input, |ui| self.panels.show(ui, session, scene, self.is_captured, &mut commands));
        self.overlay.update(&context, &mut output);
        let delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        // A frame is drawn before its commands take effect, so they need one more.
        self.next_frame = Instant::now().checked_add(if commands.is_empty() { delay } else { Duration::ZERO });
        if self.is_captured {
            output.platform_output.cursor_icon = egui::CursorIcon::None;
        }
        self.egui.handle_platform_output(&self.window, output.platform_output);
        commands
    }

    fn match_window_to(&mut self, session: &Session) {
        let (title, wants_full_screen) =
            (format!("{} - bspwalk", session.level.source.title()), session.settings.full_screen);
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
        if std::mem::replace(&mut self.is_full_screen, wants_full_screen) != wants_full_screen {
            self.window.set_fullscreen(wants_full_screen.then_some(Fullscreen::Borderless(None)));
        }
    }

    /// Starts over on a new device, as after a driver reset.
    pub fn recover(&mut self, error: anyhow::Error, event_loop: &ActiveEventLoop, session: &mut Session) -> Result<()> {
        if self.last_recovery.replace(Instant::now()).is_some_and(|last| last.elapsed() < RECOVERY_INTERVAL) {
            return Err(error);
        }
        log::warn!("starting the renderer again: {error:#}");
        // A window takes one surface at a time.
        self.display = None;
        let display = Display::new(Arc::clone(&self.window), event_loop.owned_display_handle())?;
        // A new context sends its font texture again.
        (self.egui, self.overlay) = (new_egui(&self.window, &display), Overlay::default());
        self.display = Some(display);
        session.new_scenery = Some(Scenery::new(&session.level.mesh));
        self.window.request_redraw();
        Ok(())
    }
}
