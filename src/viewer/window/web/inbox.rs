//! What the page's JavaScript tells the viewer. winit reports none of these.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use indicatif::HumanBytes;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use winit::event_loop::EventLoopProxy;

use crate::viewer::command::Command;
use crate::viewer::platform::web::{MAX_BATCH_BYTES, begin_batch, hold};
use crate::viewer::window::display::Display;

const MAX_BATCH_FILES: usize = 10_000;

pub enum PageEvent {
    /// The device that was asked for has come.
    Display(Box<Result<Display>>),
    Command(Command),
    /// The part of the page's address that follows `#`.
    Link(String),
    Paste(String),
    PointerFreed,
    FullScreen(bool),
    /// The page may be closed next.
    Hidden,
}

/// The page's handle on the running viewer.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Inbox {
    proxy: EventLoopProxy<PageEvent>,
}

impl Inbox {
    pub(super) fn new(proxy: EventLoopProxy<PageEvent>) -> Self {
        Self { proxy }
    }

    pub(super) fn send(&self, event: PageEvent) {
        // It fails only once the viewer has stopped, which the page already says.
        self.proxy.send_event(event).ok();
    }
}

#[wasm_bindgen]
impl Inbox {
    /// Whether this many files of this total size may be read. If not, the viewer says why.
    #[wasm_bindgen(js_name = admitsFiles)]
    pub fn admits_files(&self, count: usize, bytes: f64) -> bool {
        let refusal = if count > MAX_BATCH_FILES {
            anyhow!(
                "these are over {MAX_BATCH_FILES} files, which is the limit in a browser; drop only the level's own"
            )
        } else if bytes as u64 > MAX_BATCH_BYTES {
            anyhow!(
                "this is over {}, which is the limit in a browser; open it in the desktop program",
                HumanBytes(MAX_BATCH_BYTES)
            )
        } else {
            return true;
        };
        self.show_error(refusal.to_string());
        false
    }

    /// Opens files that were dropped or picked together.
    #[wasm_bindgen(js_name = openFiles)]
    pub fn open_files(&self, paths: Vec<String>, contents: Vec<Uint8Array>) {
        let paths: Vec<PathBuf> = paths.into_iter().map(PathBuf::from).collect();
        begin_batch();
        for (path, bytes) in paths.iter().zip(contents) {
            hold(path, bytes, None);
        }
        self.send(PageEvent::Command(Command::OpenFiles(paths)));
    }

    /// Opens the part of the page's address that follows `#`.
    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(&self, fragment: String) {
        self.send(PageEvent::Link(fragment));
    }

    /// Shows a message until the user dismisses it.
    #[wasm_bindgen(js_name = showError)]
    pub fn show_error(&self, message: String) {
        self.send(PageEvent::Command(Command::ShowError(message)));
    }

    /// Pastes into the text field that has the keys.
    pub fn paste(&self, text: String) {
        self.send(PageEvent::Paste(text));
    }

    /// The browser has ended the pointer's lock, or refused it.
    #[wasm_bindgen(js_name = pointerFreed)]
    pub fn pointer_freed(&self) {
        self.send(PageEvent::PointerFreed);
    }

    /// The page has begun or ceased to fill the screen.
    #[wasm_bindgen(js_name = fullScreenChanged)]
    pub fn full_screen_changed(&self, is_full_screen: bool) {
        self.send(PageEvent::FullScreen(is_full_screen));
    }

    /// The page is out of sight, and may be closed without further notice.
    pub fn hidden(&self) {
        self.send(PageEvent::Hidden);
    }
}
