//! Owns the GPU resources, and runs the passes of a frame in order.

use glam::UVec2;
use wgpu::{BindingResource, BindingType};

use super::cavity::CavityPass;
use super::globals::Globals;
use super::present::PresentPass;
use super::resources::{COLOR_FORMAT, DEPTH_FORMAT, UNFILTERED, UNIFORM, buffer, group, group_layout, texture_binding};
use super::scene_pass::{ScenePass, Targets};
use super::shadow::ShadowPass;
use super::surfaces::{SurfaceLayouts, Surfaces};
use super::{Gpu, Overlay, RenderMesh, Scene, shadow};

const SAMPLES: u32 = 4;

/// About the most bytes of a new level that one frame uploads. Tints have their own budget, of half this
/// size. A large level then arrives over several frames, and no frame's time grows with the level's size.
const UPLOAD_BYTES: usize = 4 << 20;

pub struct Renderer {
    pub gpu: Gpu,
    /// The format of the textures that the renderer draws into.
    pub format: wgpu::TextureFormat,
    globals: wgpu::Buffer,
    globals_layout: wgpu::BindGroupLayout,
    surface_layouts: SurfaceLayouts,
    surfaces: Surfaces,
    /// The level from before a reload. It is drawn until `surfaces` is fully uploaded and tinted, so that the
    /// level does not blink.
    previous_surfaces: Option<Surfaces>,
    targets: Targets,
    shadow_pass: ShadowPass,
    cavity_pass: CavityPass,
    scene_pass: Option<ScenePass>,
    present_pass: PresentPass,
}

impl Renderer {
    /// `format` is the format of the textures that the renderer will draw into.
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let surface_layouts = SurfaceLayouts::new(device);
        let shadow_pass = ShadowPass::new(device, &surface_layouts);
        let globals = buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM);
        let maps = texture_binding(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let globals_layout = group_layout(device, &[UNIFORM, maps, comparison, UNFILTERED]);
        Self {
            format,
            globals,
            globals_layout,
            surfaces: Surfaces::new(&gpu, &surface_layouts, RenderMesh::default()),
            previous_surfaces: None,
            surface_layouts,
            targets: Targets::new(device, UVec2::ONE, 1),
            shadow_pass,
            cavity_pass: CavityPass::new(device),
            scene_pass: None,
            present_pass: PresentPass::new(device, format),
            gpu,
        }
    }

    pub fn set_mesh(&mut self, mesh: RenderMesh) {
        let is_revision = mesh.is_revision;
        let old = std::mem::replace(&mut self.surfaces, Surfaces::new(&self.gpu, &self.surface_layouts, mesh));
        if is_revision {
            // If an earlier reload is still uploading, keep the last level that was complete.
            self.previous_surfaces.get_or_insert(old);
        } else {
            self.previous_surfaces = None;
        }
        self.shadow_pass.invalidate();
    }

    /// `target` has the size of the camera's viewport.
    pub fn draw(&mut self, scene: &Scene, overlay: &mut Overlay, target: &wgpu::Texture) {
        let samples = if scene.options.anti_aliasing && self.can_multisample() { SAMPLES } else { 1 };
        self.upload(scene);
        let gpu = &self.gpu;
        let surfaces = self.previous_surfaces.as_ref().unwrap_or(&self.surfaces);
        if (self.targets.size, self.targets.samples) != (scene.camera.viewport, samples) {
            self.targets = Targets::new(&gpu.device, scene.camera.viewport, samples);
        }
        self.scene_pass.take_if(|pass| pass.samples != samples);
        let scene_pass = (self.scene_pass)
            .get_or_insert_with(|| ScenePass::new(gpu, &self.globals_layout, &self.surface_layouts, samples));
        let globals = Globals::new(scene, &shadow::cascades(scene), overlay.pixels_per_point);
        gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        let resources = [
            self.globals.as_entire_binding(),
            BindingResource::TextureView(&self.shadow_pass.maps),
            BindingResource::Sampler(&self.shadow_pass.sampler),
            BindingResource::TextureView(&self.targets.cavity.cavity),
        ];
        let globals_group = group(&gpu.device, &self.globals_layout, resources);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if scene.options.shadows {
            self.shadow_pass.draw(gpu, &mut encoder, surfaces, scene);
        }
        if scene.options.ambient_occlusion || scene.options.edge_lines {
            let mut pass = self.targets.cavity.begin_prepass(&mut encoder);
            pass.set_bind_group(0, &globals_group, &[]);
            scene_pass.draw_prepass(gpu, &mut pass, surfaces, scene);
            drop(pass);
            let with_occlusion = scene.options.ambient_occlusion;
            self.cavity_pass.draw(&gpu.device, &mut encoder, &self.globals, &self.targets.cavity, with_occlusion);
        }
        let mut pass = self.targets.begin(&mut encoder);
        pass.set_bind_group(0, &globals_group, &[]);
        scene_pass.draw(gpu, &mut pass, surfaces, scene);
        drop(pass);
        self.present_pass.finish(gpu, encoder, &self.targets.color, overlay, target);
    }

    /// Whether the last frame left something for the next ones to upload.
    pub fn is_uploading(&self) -> bool {
        self.surfaces.is_uploading() || self.surfaces.tints.is_uploading
    }

    /// Sends the next part of a new mesh and of the tints to the GPU. `draw` does this too.
    pub fn upload(&mut self, scene: &Scene) {
        let has_new_chunks =
            self.surfaces.upload_some(&self.gpu, &self.surface_layouts, scene.camera.eye, UPLOAD_BYTES);
        let hidden_changed =
            self.surfaces.tints.update(&self.gpu, scene.tint_map, &scene.shapes.highlights, UPLOAD_BYTES / 2);
        self.shadow_pass.invalidate_around(&self.surfaces.poses.update(&self.gpu, scene.parts));
        let is_ready = !self.is_uploading() && !scene.tint_map.row_checksums.is_empty();
        let has_swapped = self.previous_surfaces.take_if(|_| is_ready).is_some();
        if has_swapped || (self.previous_surfaces.is_none() && (has_new_chunks || hidden_changed)) {
            self.shadow_pass.invalidate();
        }
    }

    fn can_multisample(&self) -> bool {
        let features = |format| self.gpu.adapter.get_texture_format_features(format).flags;
        [COLOR_FORMAT, DEPTH_FORMAT].into_iter().all(|format| features(format).sample_count_supported(SAMPLES))
    }
}
