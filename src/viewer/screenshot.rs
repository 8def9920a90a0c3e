//! One frame of the window, with no window.

use std::path::Path;

use anyhow::Result;
use glam::{UVec2, Vec2};
use image::{ImageEncoder, RgbImage};

use super::render::{Gpu, Overlay, Renderer};
use super::session::{Prepared, Session};
use super::settings::Settings;
use super::ui::{self, Panels};
use crate::files;

/// egui measures its panels in the first frames, and places them in later ones.
const LAYOUT_FRAMES: u32 = 4;

/// Draws the view from the spawn, with the default settings.
pub fn screenshot(prepared: Prepared, size: UVec2, with_overlay: bool) -> Result<RgbImage> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut renderer = Renderer::new(Gpu::new(&instance, None)?, wgpu::TextureFormat::Rgba8Unorm);
    let mut session = Session::new(prepared, Settings::default());
    renderer.set_scenery(session.new_scenery.take().unwrap_or_default());
    session.has_steered = true;
    let camera = session.camera(size);

    let mut overlay = Overlay::default();
    // A large picture is the window on a sharper screen, not one with tiny text.
    let pixels_per_point = (size.as_vec2() / Vec2::new(1280.0, 720.0)).min_element().max(1.0);
    overlay.pixels_per_point = pixels_per_point;
    if with_overlay {
        session.aim(&camera, Vec2::splat(0.5));
        let (context, mut panels) = (ui::new_context(), Panels::default());
        let points = egui::vec2(size.x as f32, size.y as f32) / pixels_per_point;
        for second in 0..LAYOUT_FRAMES {
            let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
            let mut input = egui::RawInput { screen_rect, time: Some(second.into()), ..Default::default() };
            input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
            overlay.update(&context, &mut context.run_ui(input, |ui| panels.show(ui, &session, true, &mut Vec::new())));
        }
    }
    renderer.capture(&session.scene(camera), &mut overlay)
}

pub fn save_png(picture: &RgbImage, path: &Path) -> Result<()> {
    files::write(path, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        Ok(encoder.write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)?)
    })
}
