//! The window with its surface, which can be resized, hidden or lost at any moment.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use crate::render::{Gpu, Renderer, no_adapter};
use crate::viewer::frame::Painter;

pub struct Display {
    pub painter: Painter,
    /// `None` once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    instance: wgpu::Instance,
    pub window: Arc<Window>,
}

impl Display {
    pub async fn new(window: Arc<Window>, instance: wgpu::Instance) -> Result<Self> {
        let surface = instance.create_surface(Arc::clone(&window)).map_err(|error| {
            log::debug!("{error}");
            no_adapter()
        })?;
        let gpu = Gpu::new(&instance, Some(&surface)).await?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(no_adapter)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain =
            formats.into_iter().find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm));
        config.format = plain.unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let painter = Painter::new(Renderer::new(gpu, config.format));
        Ok(Self { painter, surface: Some(surface), config, is_configured: false, instance, window })
    }

    /// In pixels. `None` while the window has no area, as when it is minimised.
    pub fn viewport(&self) -> Option<UVec2> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        (size.min_element() > 0).then(|| size.min(UVec2::splat(self.painter.renderer.gpu.max_texture_side())))
    }

    /// Shows the frame that [`acquire`](Self::acquire) gave, if it gave one. Fails if the GPU has.
    pub fn present(&mut self, frame: Option<wgpu::SurfaceTexture>) -> Result<()> {
        if let Some(frame) = frame {
            self.window.pre_present_notify();
            self.painter.renderer.gpu.queue.present(frame);
        }
        self.painter.renderer.gpu.check()
    }

    /// The texture to draw the next frame into. If the surface is not ready, it arranges for another try.
    pub fn acquire(&mut self, size: UVec2) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match self.surface.take() {
            Some(surface) => surface,
            None => self.instance.create_surface(Arc::clone(&self.window)).context("the window's surface was lost")?,
        };
        if !self.is_configured || [self.config.width, self.config.height] != size.to_array() {
            [self.config.width, self.config.height] = size.into();
            surface.configure(&self.painter.renderer.gpu.device, &self.config);
            // Asking a surface that could not be configured for a texture would panic.
            self.painter.renderer.gpu.check()?;
        }
        let status = surface.get_current_texture();
        use CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};
        self.is_configured = matches!(status, Success(_) | Timeout | Occluded);
        self.surface = (!matches!(status, Lost)).then_some(surface);
        match status {
            Success(frame) | Suboptimal(frame) => return Ok(Some(frame)),
            Timeout | Outdated | Lost | Validation => self.window.request_redraw(),
            // With no frame to wait for, the event loop would spin. A browser's canvas never reports this.
            Occluded => std::thread::sleep(std::time::Duration::from_millis(30)),
        }
        Ok(None)
    }
}
