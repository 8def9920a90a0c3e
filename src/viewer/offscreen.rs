//! The window's frames, with no window.

use anyhow::Result;
use glam::{UVec2, Vec2};

use super::command::Command;
use super::render::{Gpu, Overlay, Renderer, Scene};
use super::session::Session;
use super::ui::{self, Panels};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// egui measures its panels in the first frames, and places them in later ones.
pub const LAYOUT_FRAMES: u32 = 4;

pub struct Offscreen {
    pub renderer: Renderer,
    pub overlay: Overlay,
    pub context: egui::Context,
    panels: Panels,
    size: UVec2,
    frames: u32,
}

impl Offscreen {
    /// Takes the session's scenery.
    pub fn new(session: &mut Session, size: UVec2) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let mut renderer = Renderer::new(Gpu::new(&instance, None)?, FORMAT);
        renderer.set_scenery(session.new_scenery.take().unwrap_or_default());
        session.has_steered = true;
        let mut overlay = Overlay::default();
        // A large picture is the window on a sharper screen, not one with tiny text.
        overlay.pixels_per_point = (size.as_vec2() / Vec2::new(1280.0, 720.0)).min_element().max(1.0);
        Ok(Self { renderer, overlay, context: ui::new_context(), panels: Panels::default(), size, frames: 0 })
    }

    /// A second passes with each call, so that no panel is seen half unfolded.
    pub fn run_overlay(&mut self, session: &Session, scene: &Scene) -> Vec<Command> {
        let pixels_per_point = self.overlay.pixels_per_point;
        let points = egui::vec2(self.size.x as f32, self.size.y as f32) / pixels_per_point;
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        let mut input = egui::RawInput { screen_rect, time: Some(self.frames.into()), ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        self.frames += 1;
        let mut commands = Vec::new();
        let mut output = self.context.run_ui(input, |ui| self.panels.show(ui, session, scene, true, &mut commands));
        self.overlay.update(&self.context, &mut output);
        commands
    }
}
