//! The functions of `page/host.js`, which documents them.

use glam::DVec2;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use winit::window::Window;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = showViewer)]
    pub fn show_viewer();
    #[wasm_bindgen(js_name = showCrash)]
    pub fn show_crash(detail: &str);
    #[wasm_bindgen(js_name = showNoGraphics)]
    pub fn show_no_graphics();
    #[wasm_bindgen(js_name = catchTrap)]
    pub fn catch_trap(work: &mut dyn FnMut());
    #[wasm_bindgen(js_name = lockPointer)]
    fn lock_pointer(wanted: bool);
    #[wasm_bindgen(js_name = setFullScreen)]
    pub fn set_full_screen(wanted: bool);
    #[wasm_bindgen(js_name = openPicker)]
    pub fn open_picker();
    #[wasm_bindgen(js_name = saveBytes)]
    pub fn save_bytes(name: &str, bytes: &Uint8Array);
    #[wasm_bindgen(js_name = saveCanvas)]
    pub fn save_canvas();
    #[wasm_bindgen(js_name = copyText)]
    fn write_clipboard(text: &str);
    #[wasm_bindgen(js_name = pageAddress)]
    pub fn address() -> String;
    #[wasm_bindgen(js_name = showLink)]
    pub fn show_link(fragment: &str, is_new_entry: bool);
    #[wasm_bindgen(js_name = setTitle)]
    fn set_page_title(title: &str);
    #[wasm_bindgen(js_name = userAgent)]
    pub fn user_agent() -> String;
    #[wasm_bindgen(js_name = fetchBytes, catch)]
    pub async fn fetch_bytes(
        address: &str,
        limit: f64,
        goes_on: &Closure<dyn FnMut(f64) -> bool>,
    ) -> Result<JsValue, JsValue>;
}

pub fn page_address() -> Option<String> {
    Some(address())
}

/// winit would name only the canvas.
pub fn set_title(_: &Window, title: &str) {
    set_page_title(title);
}

/// egui-winit must not see the text. It would keep it, and paste it again beside the browser's own paste.
pub fn copy_text(_: &mut egui_winit::State, text: String) {
    write_clipboard(&text);
}

/// winit multiplies the browser's figures by the pixel ratio, which has no bearing on how far a mouse has moved.
pub fn mouse_counts(window: &Window, motion: DVec2) -> DVec2 {
    motion / window.scale_factor()
}

/// The browser answers later. If it refuses, or the user presses Esc, the page reports that the pointer is free.
pub fn grab_cursor(_: &Window, wanted: bool) -> bool {
    lock_pointer(wanted);
    wanted
}
