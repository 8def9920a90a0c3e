//! The event loop, and the life of the window in it.

mod events;
mod open_window;

use std::time::{Duration, Instant};

use anyhow::anyhow;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::open_window::OpenWindow;
use super::command::Activity;
use super::render::COMMANDS_WITHOUT_GPU;
use super::session::{Prepared, Session};
use super::settings::Settings;
use crate::level::{Frame, Level, Request};
use crate::sim::Setup;

/// A level that loads within this time, or is refused, does so before any window shows.
const HEAD_START: Duration = Duration::from_millis(200);

/// How often an idle window wakes to see to its chores.
const CHORE_INTERVAL: Duration = Duration::from_millis(250);

/// Why the window closed before the user closed it.
pub enum Stop {
    /// The level that it was started on cannot be opened.
    Level(anyhow::Error),
    /// There is no display, or no GPU that works.
    Machine(anyhow::Error),
}

struct App {
    session: Session,
    /// Until the first level is there.
    bodies: Option<FirstBodies>,
    window: Option<OpenWindow>,
    saved_settings: Settings,
    chores_done: Instant,
    stop: Option<Stop>,
}

/// The body to start with and the walker, which can only be sized once the level's unit is known.
pub type FirstBodies = Box<dyn FnOnce(&Frame) -> anyhow::Result<[Setup; 2]>>;

pub fn run(request: Request, lesson: Option<usize>, bodies: FirstBodies) -> Result<(), Stop> {
    let settings = load_settings();
    let mut session = Session::new(Prepared::new(Level::empty(request.source.clone())), settings);
    match lesson {
        Some(index) => session.open_lesson(index),
        None => session.start_load(request),
    }
    let mut app = App {
        session,
        bodies: Some(bodies),
        window: None,
        saved_settings: settings,
        chores_done: Instant::now(),
        stop: None,
    };
    app.finish_jobs(HEAD_START)?;

    // winit panics where a library that it loads at run time is missing.
    let event_loop = match std::panic::catch_unwind(EventLoop::new) {
        Ok(Ok(event_loop)) => event_loop,
        failed => {
            log::debug!("{:?}", failed.map(Result::err));
            app.finish_jobs(10 * HEAD_START)?;
            return Err(Stop::Machine(no_display()));
        }
    };
    event_loop.run_app(&mut app).map_err(|error| Stop::Machine(error.into()))?;
    app.stop.map_or(Ok(()), Err)
}

fn no_display() -> anyhow::Error {
    anyhow!(
        "no window can be opened, because there is no display or its libraries are missing. Run this on a desktop, \
         or under `xvfb-run` after `apt install xvfb libxcursor1 libxi6 libxkbcommon-x11-0`. \
         {COMMANDS_WITHOUT_GPU}, and `bspwalk screenshot` needs no display"
    )
}

fn load_settings() -> Settings {
    let Some(path) = Settings::path() else { return Settings::default() };
    let warn =
        |error: &anyhow::Error| log::warn!("using the default settings, as {} cannot be read: {error}", path.display());
    Settings::load(&path).inspect_err(warn).unwrap_or_default()
}

impl App {
    fn end(&mut self, event_loop: &ActiveEventLoop, stop: Stop) {
        self.stop.get_or_insert(stop);
        event_loop.exit();
    }

    fn save_settings(&mut self) {
        let settings = self.session.settings;
        if std::mem::replace(&mut self.saved_settings, settings) != settings
            && let Some(path) = Settings::path()
        {
            match settings.save(&path) {
                Ok(()) => log::debug!("settings saved"),
                Err(error) => log::warn!("the settings will not be remembered: {error:#}"),
            }
        }
    }

    fn finish_jobs(&mut self, patience: Duration) -> Result<(), Stop> {
        match self.session.finish_jobs(patience) {
            Err(error) if !self.session.has_level() => return Err(Stop::Level(error)),
            Err(error) => self.session.complain(&error),
            Ok(()) => {}
        }
        // A recording or a lesson brings its own body.
        if let Some(bodies) =
            self.bodies.take_if(|_| self.session.has_level()).filter(|_| self.session.activity() == Activity::Walk)
        {
            self.session.start_with(&bodies(&self.session.level.frame).map_err(Stop::Level)?);
        }
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Stop> {
        self.finish_jobs(Duration::ZERO)?;
        if !self.session.has_level() && self.session.jobs.load.is_none() {
            event_loop.exit();
        }
        let Some(window) = &mut self.window else { return Ok(()) };
        window
            .frame(&mut self.session)
            .or_else(|error| window.recover(error, event_loop, &mut self.session))
            .map_err(Stop::Machine)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            match OpenWindow::new(event_loop) {
                Ok(window) => self.window = Some(window),
                Err(error) => self.end(event_loop, Stop::Machine(error)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.window) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, _) if event_loop.exiting() => {}
            (WindowEvent::RedrawRequested, _) => {
                self.frame(event_loop).unwrap_or_else(|stop| self.end(event_loop, stop))
            }
            (event, Some(window)) => window.handle(event, &mut self.session),
            (_, None) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(window)) = (event, &mut self.window) {
            window.mouse_moved(delta.into(), &mut self.session);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.chores_done.elapsed() >= CHORE_INTERVAL {
            self.chores_done = Instant::now();
            self.save_settings();
            if let (true, Some(window)) = (self.session.do_chores(), &self.window) {
                window.window.request_redraw();
            }
        }
        let next_frame = self.window.as_mut().and_then(|window| window.schedule(&self.session));
        let next_chores = self.chores_done + CHORE_INTERVAL;
        event_loop.set_control_flow(ControlFlow::WaitUntil(next_frame.map_or(next_chores, |at| at.min(next_chores))));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.save_settings();
        for save in self.session.jobs.saves.drain(..) {
            if let Some(Err(error)) = save.outcome(Duration::MAX) {
                log::warn!("{error:#}");
            }
        }
        // Some platforms crash if the surface outlives the event loop.
        self.window = None;
    }
}
