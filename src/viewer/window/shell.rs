//! The viewer in its window, with what every platform's event loop does between events.

use std::time::Duration;

use anyhow::Result;
use web_time::Instant;
use winit::event::DeviceEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};

use super::open_window::OpenWindow;
use crate::files::folder_of;
use crate::viewer::app::{Start, Viewer};
use crate::viewer::platform::{FILES, save_own, settings_path};
use crate::viewer::settings::Settings;
use crate::viewer::setup_store::SetupStore;

/// How often an idle window wakes to look for changed files, and to save changed settings.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

const MAX_SETTINGS_BYTES: u64 = 1 << 16;

pub struct Shell {
    pub viewer: Viewer,
    /// `None` until the event loop has opened it.
    pub window: Option<OpenWindow>,
    saved_settings: Settings,
    last_poll: Instant,
}

impl Shell {
    pub fn new(start: Start) -> Self {
        let settings = load_settings();
        let store = SetupStore::new(settings_path().map(|path| folder_of(&path).into()));
        let viewer = Viewer::start(start, settings, store);
        Self { viewer, window: None, saved_settings: settings, last_poll: Instant::now() }
    }

    pub fn request_redraw(&self) {
        if let Some(window) = &self.window {
            window.request_redraw();
        }
    }

    pub fn device_event(&mut self, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(window)) = (event, &mut self.window) {
            window.input.mouse_moved(delta.into(), &mut self.viewer);
        }
    }

    /// Does what is due, and tells the event loop when to wake. Returns whether a poll was due.
    pub fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) -> bool {
        let is_due = self.last_poll.elapsed() >= POLL_INTERVAL;
        if is_due {
            self.last_poll = Instant::now();
            self.save_changed_settings();
            if self.viewer.poll_files() {
                self.request_redraw();
            }
        }
        let next_frame = self.window.as_mut().and_then(|window| window.schedule(&self.viewer));
        let next_poll = self.last_poll + POLL_INTERVAL;
        event_loop.set_control_flow(ControlFlow::WaitUntil(next_frame.map_or(next_poll, |at| at.min(next_poll))));
        is_due
    }

    pub fn save_changed_settings(&mut self) {
        let settings = self.viewer.view().settings;
        if self.saved_settings != settings {
            self.saved_settings = settings;
            match save_settings(&settings) {
                Ok(()) => log::debug!("settings saved"),
                Err(error) => log::warn!("the settings will not be remembered: {error:#}"),
            }
        }
    }
}

/// The defaults if there is no file yet, or the file cannot be read.
fn load_settings() -> Settings {
    let Some(path) = settings_path().filter(|path| FILES.exists(path)) else { return Settings::default() };
    let settings = FILES.read(&path, MAX_SETTINGS_BYTES).and_then(|bytes| Settings::from_json(&bytes));
    settings.unwrap_or_else(|error| {
        log::warn!("using the default settings, as {} cannot be read: {error}", path.display());
        Settings::default()
    })
}

fn save_settings(settings: &Settings) -> Result<()> {
    let Some(path) = settings_path() else { return Ok(()) };
    save_own(&path, |out| Ok(serde_json::to_writer_pretty(out, settings)?))
}
