//! The event loop in a page, and the address bar, which follows what is open.

mod console;
mod inbox;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowId};

use self::inbox::{Inbox, PageEvent};
use super::display::Display;
use super::open_window::{OpenWindow, Stop};
use super::shell::Shell;
use crate::level::LevelRequest;
use crate::viewer::app::Start;
use crate::viewer::command::Command;
use crate::viewer::link::Link;
use crate::viewer::platform::web::page;
use crate::viewer::settings::Settings;
use crate::viewer::view::ViewCommand;

/// Starts the viewer in `canvas`, on the built-in level. So a link that fails still leaves a level open.
#[wasm_bindgen(js_name = runViewer)]
pub fn run_viewer(canvas: HtmlCanvasElement) -> Result<Inbox, JsError> {
    console::install();
    let event_loop = EventLoop::with_user_event().build()?;
    let inbox = Inbox::new(event_loop.create_proxy());
    let mut app = App {
        shell: Shell::new(Start::Level(LevelRequest::default().into(), None)),
        canvas: Some(canvas),
        inbox: inbox.clone(),
        waiting: Vec::new(),
        is_shown: false,
        is_full_screen: false,
        last_link: None,
    };
    // A browser fills the screen only after a key or a click, so the remembered setting cannot hold.
    app.note_full_screen(false);
    event_loop.spawn_app(app);
    Ok(inbox)
}

struct App {
    shell: Shell,
    /// Until the window has taken it.
    canvas: Option<HtmlCanvasElement>,
    inbox: Inbox,
    /// The page's commands, which wait for the first level.
    waiting: Vec<Command>,
    is_shown: bool,
    is_full_screen: bool,
    /// The link to what was open at the last look. `None` while the address bar's own link is being opened.
    last_link: Option<Link>,
}

impl App {
    fn request_display(&self, window: Arc<Window>) {
        let inbox = self.inbox.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
            inbox.send(PageEvent::Display(Box::new(Display::new(window, instance).await)));
        });
    }

    fn adopt_display(&mut self, display: Display) {
        // This decides whether Ctrl or Cmd is the key of commands.
        display.painter.egui.set_os(egui::os::OperatingSystem::from_user_agent(&page::user_agent()));
        match &mut self.shell.window {
            Some(window) => window.set_display(display, &mut self.shell.viewer),
            None => self.shell.window = Some(OpenWindow::new(display)),
        }
    }

    fn redraw(&mut self) -> Result<()> {
        let Shell { viewer, window: Some(window), .. } = &mut self.shell else { return Ok(()) };
        // Frames under the page's cover would only slow the first level down.
        if !self.is_shown && (viewer.loader().is_loading() || !self.waiting.is_empty()) {
            window.request_redraw();
            return viewer.poll_jobs(Duration::ZERO);
        }
        // A page cannot wait for the GPU to hand a picture back, so the browser copies the canvas instead.
        let wants_screenshot = viewer.take_screenshot_request();
        match window.frame(viewer) {
            Ok(()) => {}
            Err(Stop::Level(error)) => return Err(error),
            Err(Stop::Machine(error)) => {
                let window = window.drop_display(error)?;
                self.request_display(window);
                return Ok(());
            }
        }
        if wants_screenshot {
            page::save_canvas();
        }
        if self.is_full_screen != viewer.view().settings.full_screen {
            self.is_full_screen ^= true;
            page::set_full_screen(self.is_full_screen);
        }
        if !self.is_shown && window.viewport().is_some() {
            self.is_shown = true;
            page::show_viewer();
        }
        Ok(())
    }

    fn note_full_screen(&mut self, full_screen: bool) {
        self.is_full_screen = full_screen;
        let settings = Settings { full_screen, ..self.shell.viewer.view().settings };
        self.shell.viewer.apply(Command::View(ViewCommand::SetSettings(settings)));
    }

    /// With the drawing in the address bar, a reload or a crash loses no homework. The view is left out, since
    /// every address goes into the browser's history.
    fn update_address_bar(&mut self) {
        let viewer = &self.shell.viewer;
        if viewer.workspace().is_none() || viewer.loader().activity().is_some() || !self.waiting.is_empty() {
            return;
        }
        // A level that is only on this machine has the empty link.
        let link = Link { view: Default::default(), ..viewer.link().unwrap_or_default() };
        if let Some(last) = self.last_link.as_ref().filter(|last| **last != link) {
            let is_other_level = (last.scene, &last.file, last.lesson) != (link.scene, &link.file, link.lesson);
            let has_lost_picks = link.progress.picks.is_empty() && !last.progress.picks.is_empty();
            page::show_link(&link.to_string(), is_other_level || has_lost_picks);
        }
        self.last_link = Some(link);
    }
}

impl ApplicationHandler<PageEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(canvas) = self.canvas.take() else { return };
        // winit would also swallow the browser's own keys and the paste event, so the page chooses what to prevent.
        let attributes = Window::default_attributes().with_canvas(Some(canvas)).with_prevent_default(false);
        match event_loop.create_window(attributes.with_title("bspwalk")) {
            Ok(window) => self.request_display(Arc::new(window)),
            Err(error) => page::show_crash(&error.to_string()),
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: PageEvent) {
        match (event, &mut self.shell.window) {
            (PageEvent::Display(display), _) => match *display {
                Ok(display) => self.adopt_display(display),
                Err(error) => {
                    log::debug!("{error:#}");
                    page::show_no_graphics();
                    event_loop.exit();
                }
            },
            (PageEvent::Command(command), _) => self.waiting.push(command),
            (PageEvent::Link(fragment), _) => {
                self.waiting.push(Command::OpenLink(fragment));
                self.last_link = None;
            }
            (PageEvent::Paste(text), Some(window)) => {
                window.input.egui.egui_input_mut().events.push(egui::Event::Paste(text))
            }
            (PageEvent::PointerFreed, Some(window)) => window.input.set_captured(false),
            (PageEvent::FullScreen(is_full_screen), _) => self.note_full_screen(is_full_screen),
            (PageEvent::Hidden, _) => {
                self.shell.save_changed_settings();
                self.shell.viewer.poll_files();
            }
            (PageEvent::Paste(_) | PageEvent::PointerFreed, None) => {}
        }
        self.shell.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.shell.window) {
            (WindowEvent::RedrawRequested, _) => {
                if let Err(error) = self.redraw() {
                    page::show_crash(&format!("{error:#}"));
                    event_loop.exit();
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
        if self.shell.viewer.workspace().is_some() {
            for command in std::mem::take(&mut self.waiting) {
                self.shell.viewer.apply(command);
                self.shell.request_redraw();
            }
        }
        if self.shell.about_to_wait(event_loop) {
            self.update_address_bar();
        }
    }
}
