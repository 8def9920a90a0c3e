use winit::window::{CursorGrabMode, Window};

pub fn set_title(window: &Window, title: &str) {
    window.set_title(title);
}

/// Captures or frees the mouse. Returns whether it is captured now.
pub fn grab_cursor(window: &Window, wanted: bool) -> bool {
    // X11 refuses to lock the cursor, and macOS refuses to confine it.
    let modes: &[_] =
        if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
    modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && wanted
}
