//! Draws a scene, with a file for each pass. The window and `bspwalk screenshot` share all of it.

mod capture;
mod globals;
mod gpu;
mod pictures;
mod present;
mod resources;
mod scene_pass;
mod scenery;
mod shadow;
mod shapes;
mod surfaces;
mod tints;

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindingResource, BindingType};

pub use gpu::{COMMANDS_WITHOUT_GPU, Gpu, no_adapter};
pub use present::Overlay;
pub use scenery::Scenery;

use self::globals::Globals;
use self::present::PresentPass;
use self::resources::{COLOR_FORMAT, DEPTH_FORMAT, UNIFORM, buffer, group, group_layout, texture_binding};
use self::scene_pass::{ScenePass, Targets};
use self::shadow::ShadowPass;
use self::surfaces::{SurfaceLayouts, Surfaces};
use super::camera::Camera;
use crate::inspect::draw::{DrawList, Tint};
use crate::level::Level;

const SAMPLES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub shadows: bool,
    pub anti_aliasing: bool,
    pub wireframe: bool,
}

/// All that one frame shows, besides the overlay.
pub struct Scene<'a> {
    pub level: &'a Level,
    pub camera: Camera,
    /// Walls between the eye and this point are cut away.
    pub focus: Option<glam::Vec3>,
    pub look: Look,
    /// One for each triangle, or empty. It is uploaded again only when it is another allocation.
    pub tints: &'a Arc<[Tint]>,
    pub shapes: DrawList,
}

pub struct Renderer {
    pub gpu: Gpu,
    format: wgpu::TextureFormat,
    globals: wgpu::Buffer,
    globals_layout: wgpu::BindGroupLayout,
    globals_group: wgpu::BindGroup,
    surface_layouts: SurfaceLayouts,
    surfaces: Surfaces,
    targets: Targets,
    shadow_pass: ShadowPass,
    scene_pass: Option<ScenePass>,
    present_pass: PresentPass,
}

impl Renderer {
    /// `format` is that of the textures that it will draw into.
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let surface_layouts = SurfaceLayouts::new(device);
        let shadow_pass = ShadowPass::new(device, &surface_layouts);
        let globals = buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM);
        let maps = texture_binding(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
        let globals_layout =
            group_layout(device, &[UNIFORM, maps, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]);
        let (maps, sampler) =
            (BindingResource::TextureView(&shadow_pass.maps), BindingResource::Sampler(&shadow_pass.sampler));
        Self {
            format,
            globals_group: group(device, &globals_layout, [globals.as_entire_binding(), maps, sampler]),
            globals,
            globals_layout,
            surfaces: Surfaces::new(&gpu, &surface_layouts, Scenery::default()),
            surface_layouts,
            targets: Targets::new(device, UVec2::ONE, 1),
            shadow_pass,
            scene_pass: None,
            present_pass: PresentPass::new(device, format),
            gpu,
        }
    }

    pub fn set_scenery(&mut self, scenery: Scenery) {
        self.surfaces = Surfaces::new(&self.gpu, &self.surface_layouts, scenery);
        self.shadow_pass.forget();
    }

    /// `target` has the size of the camera's viewport.
    pub fn draw(&mut self, scene: &Scene, overlay: &mut Overlay, target: &wgpu::Texture) {
        let samples = if scene.look.anti_aliasing && self.can_multisample() { SAMPLES } else { 1 };
        let gpu = &self.gpu;
        if (self.targets.size, self.targets.samples) != (scene.camera.viewport, samples) {
            self.targets = Targets::new(&gpu.device, scene.camera.viewport, samples);
        }
        self.scene_pass.take_if(|pass| pass.samples != samples);
        let scene_pass = (self.scene_pass)
            .get_or_insert_with(|| ScenePass::new(&gpu.device, &self.globals_layout, &self.surface_layouts, samples));
        if self.surfaces.tints.update(gpu, scene.tints, &scene.shapes.highlights) {
            self.shadow_pass.forget();
        }
        let globals = Globals::new(scene, &shadow::cascades(scene), overlay.pixels_per_point);
        gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if scene.look.shadows {
            self.shadow_pass.draw(gpu, &mut encoder, &self.surfaces, scene);
        }
        let mut pass = self.targets.begin(&mut encoder);
        pass.set_bind_group(0, &self.globals_group, &[]);
        scene_pass.draw(gpu, &mut pass, &self.surfaces, scene);
        drop(pass);
        self.present_pass.finish(gpu, encoder, &self.targets.color, overlay, target);
    }

    fn can_multisample(&self) -> bool {
        let features = |format| self.gpu.adapter.get_texture_format_features(format).flags;
        [COLOR_FORMAT, DEPTH_FORMAT].into_iter().all(|format| features(format).sample_count_supported(SAMPLES))
    }
}
