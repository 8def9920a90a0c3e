//! The event loop, and the life of the window in it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use super::display::Display;
use super::open_window::{OpenWindow, Stop};
use super::shell::Shell;
use crate::level::LevelRequest;
use crate::render::gpu::COMMANDS_WITHOUT_GPU;
use crate::viewer::app::Start;

/// A level that loads within this time, or is refused, does so before any window shows.
const HEAD_START: Duration = Duration::from_millis(200);

/// Opens the window on the built-in level, for a build with no command line.
pub fn run_viewer() -> Result<()> {
    let start = Start::Level(LevelRequest::default().into(), None);
    run_window(start).map_err(|(Stop::Level(error) | Stop::Machine(error))| error)
}

/// Returns when the window has closed.
pub fn run_window(start: Start) -> Result<(), Stop> {
    let mut shell = Shell::new(start);
    shell.viewer.poll_jobs(HEAD_START).map_err(Stop::Level)?;

    // winit panics where a library that it loads at run time is missing.
    let event_loop = match std::panic::catch_unwind(EventLoop::new) {
        Ok(Ok(event_loop)) => event_loop,
        failed => {
            log::debug!("{:?}", failed.map(Result::err));
            // If the level is refused too, that is the more useful message.
            shell.viewer.poll_jobs(10 * HEAD_START).map_err(Stop::Level)?;
            return Err(Stop::Machine(no_display()));
        }
    };
    let mut app = App { shell, is_full_screen: false, stop: None };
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

fn open_window(event_loop: &ActiveEventLoop) -> Result<OpenWindow> {
    let attributes = Window::default_attributes()
        .with_title("bspwalk")
        .with_inner_size(LogicalSize::new(1280, 720))
        .with_min_inner_size(LogicalSize::new(600, 400));
    let window = Arc::new(event_loop.create_window(attributes).context("no window can be opened")?);
    Ok(OpenWindow::new(open_display(window, event_loop)?))
}

fn open_display(window: Arc<Window>, event_loop: &ActiveEventLoop) -> Result<Display> {
    let handle = Box::new(event_loop.owned_display_handle());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
    pollster::block_on(Display::new(window, instance))
}

struct App {
    shell: Shell,
    is_full_screen: bool,
    stop: Option<Stop>,
}

impl App {
    fn exit_with(&mut self, event_loop: &ActiveEventLoop, stop: Stop) {
        self.stop.get_or_insert(stop);
        event_loop.exit();
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Stop> {
        let Shell { viewer, window: Some(window), .. } = &mut self.shell else { return Ok(()) };
        match window.frame(viewer) {
            Err(Stop::Machine(error)) => {
                let display = window.drop_display(error).and_then(|window| open_display(window, event_loop));
                window.set_display(display.map_err(Stop::Machine)?, viewer);
            }
            result => result?,
        }
        if self.is_full_screen != viewer.view().settings.full_screen {
            self.is_full_screen ^= true;
            window.window.set_fullscreen(self.is_full_screen.then_some(Fullscreen::Borderless(None)));
        }
        // The user has cancelled the first level.
        if viewer.source().is_none() {
            event_loop.exit();
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.window.is_none() {
            match open_window(event_loop) {
                Ok(window) => self.shell.window = Some(window),
                Err(error) => self.exit_with(event_loop, Stop::Machine(error)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.shell.window) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, _) if event_loop.exiting() => {}
            (WindowEvent::RedrawRequested, _) => {
                if let Err(stop) = self.redraw(event_loop) {
                    self.exit_with(event_loop, stop);
                }
            }
            (event, Some(window)) => window.handle(event, &mut self.shell.viewer),
            (_, None) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.shell.device_event(event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.shell.about_to_wait(event_loop);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shell.save_changed_settings();
        self.shell.viewer.finish_saves();
        // Some platforms crash if the surface outlives the event loop.
        self.shell.window = None;
    }
}
