//! The open window: when it draws, and how it recovers from a lost device.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::UVec2;
use web_time::Instant;
use winit::event::WindowEvent;
use winit::window::Window;

use super::display::Display;
use super::input::WindowInput;
use crate::viewer::app::Viewer;
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::frame::run_frame;
use crate::viewer::platform::set_title;
use crate::viewer::play::running_mean;

/// A GPU that fails again this soon after a fresh start will keep failing.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(60);

/// Why the window closed before the user closed it.
pub enum Stop {
    /// The level that the viewer was started on cannot be opened.
    Level(anyhow::Error),
    /// There is no display, or no GPU that works.
    Machine(anyhow::Error),
}

pub struct OpenWindow {
    pub input: WindowInput,
    pub window: Arc<Window>,
    /// `None` from a failure of the device until there is a new one.
    display: Option<Display>,
    is_occluded: bool,
    /// `None` after a pause in drawing, so that the pause is no time for the body.
    last_frame: Option<Instant>,
    /// When the panels want their next frame.
    next_frame: Option<Instant>,
    frame_time: Option<Duration>,
    last_recovery: Option<Instant>,
    title: String,
}

impl OpenWindow {
    pub fn new(display: Display) -> Self {
        let window = Arc::clone(&display.window);
        window.request_redraw();
        Self {
            input: WindowInput::new(Arc::clone(&window), &display.painter),
            window,
            display: Some(display),
            is_occluded: false,
            last_frame: None,
            next_frame: None,
            frame_time: None,
            last_recovery: None,
            title: String::new(),
        }
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn handle(&mut self, event: WindowEvent, viewer: &mut Viewer) {
        if let WindowEvent::Occluded(is_occluded) = event {
            self.is_occluded = is_occluded;
        }
        self.input.handle(event, self.viewport(), viewer);
        self.request_redraw();
    }

    /// Asks for a frame if one is due, or returns when one will be. An idle window draws none.
    pub fn schedule(&mut self, viewer: &Viewer) -> Option<Instant> {
        if self.is_occluded || self.viewport().is_none() {
            self.last_frame = None;
            return None;
        }
        let is_uploading = self.display.as_ref().is_some_and(|display| display.painter.renderer.is_uploading());
        let is_busy = is_uploading || viewer.is_busy() || self.input.is_steering();
        if is_busy || self.next_frame.take_if(|at| *at <= Instant::now()).is_some() {
            self.request_redraw();
        }
        if !is_busy {
            self.last_frame = None;
        }
        self.next_frame
    }

    pub fn frame(&mut self, viewer: &mut Viewer) -> Result<(), Stop> {
        let (Some(viewport), Some(display)) = (self.viewport(), &mut self.display) else { return Ok(()) };
        let started = Instant::now();
        let mut elapsed = self.last_frame.replace(started).map_or(Duration::ZERO, |last| started - last);
        let target = display.acquire(viewport).map_err(Stop::Machine)?;

        // A click takes several passes of the panels. Time goes by only in the first, and only the last is drawn.
        let mut is_last_pass = false;
        let mut are_panels_at_rest = false;
        while !is_last_pass {
            let input = self.input.frame_input(viewer, viewport, std::mem::take(&mut elapsed), self.frame_time);
            is_last_pass = !self.input.has_events_left();
            let texture = target.as_ref().filter(|_| is_last_pass).map(|target| &target.texture);
            let output = run_frame(viewer, &mut display.painter, input, texture).map_err(Stop::Level)?;
            self.input.end_frame(output.has_used_steering, output.egui);
            self.next_frame = Instant::now().checked_add(output.next_frame_in);
            are_panels_at_rest = !output.next_frame_in.is_zero();
            if let Some(picture) = output.picture {
                viewer.save_screenshot(picture);
            }
        }

        display.present(target).map_err(Stop::Machine)?;
        self.follow_title(viewer);
        self.frame_time = Some(running_mean(self.frame_time, started.elapsed()));
        log::trace!("frame of {viewport}");
        // The tests of the window wait for this before they aim at a control.
        if let Some(cursor) = self.input.cursor.filter(|_| are_panels_at_rest) {
            log::trace!("panels at rest, with the cursor at {cursor}");
        }
        Ok(())
    }

    pub fn viewport(&self) -> Option<UVec2> {
        self.display.as_ref()?.viewport()
    }

    fn follow_title(&mut self, viewer: &Viewer) {
        let title = viewer.source().map_or("bspwalk".into(), |source| format!("{} - bspwalk", source.title()));
        if self.title != title {
            set_title(&self.window, &title);
            self.title = title;
        }
    }

    /// Gives up a device that has failed, as in a driver reset. Returns the window, to make a new display for.
    pub fn drop_display(&mut self, error: anyhow::Error) -> Result<Arc<Window>> {
        if self.last_recovery.replace(Instant::now()).is_some_and(|last| last.elapsed() < RECOVERY_INTERVAL) {
            return Err(error);
        }
        log::warn!("starting the renderer again: {error:#}");
        // A window takes one surface at a time.
        self.display = None;
        Ok(Arc::clone(&self.window))
    }

    pub fn set_display(&mut self, display: Display, viewer: &mut Viewer) {
        self.input.connect_to(&display.painter);
        self.display = Some(display);
        viewer.apply(Command::document(DocumentCommand::ResendMesh));
        self.request_redraw();
    }
}
