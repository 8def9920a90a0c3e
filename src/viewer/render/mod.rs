//! Draws a scene, with a file for each pass. The window and `bspwalk screenshot` share all of it.

mod capture;
mod coat;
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
mod textures;
mod tints;

use glam::UVec2;
use wgpu::{BindingResource, BindingType};

pub use capture::render_target;
pub use coat::Coat;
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
use crate::inspect::draw::DrawList;
use crate::level::Level;

const SAMPLES: u32 = 4;

/// About the most bytes of a new level, and of its tints, that one frame uploads. A large level
/// then comes in over a few frames, and no frame's time grows with it.
const UPLOAD_BYTES: usize = 4 << 20;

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
    pub coat: &'a Coat,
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
    /// What is drawn until those are whole and tinted, so that a reload does not blink.
    stand_in: Option<Surfaces>,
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
            stand_in: None,
            surface_layouts,
            targets: Targets::new(device, UVec2::ONE, 1),
            shadow_pass,
            scene_pass: None,
            present_pass: PresentPass::new(device, format),
            gpu,
        }
    }

    pub fn set_scenery(&mut self, scenery: Scenery) {
        let is_revision = scenery.is_revision;
        let old = std::mem::replace(&mut self.surfaces, Surfaces::new(&self.gpu, &self.surface_layouts, scenery));
        self.stand_in = self.stand_in.take().or(Some(old)).filter(|_| is_revision);
        self.shadow_pass.forget();
    }

    /// `target` has the size of the camera's viewport.
    pub fn draw(&mut self, scene: &Scene, overlay: &mut Overlay, target: &wgpu::Texture) {
        let samples = if scene.look.anti_aliasing && self.can_multisample() { SAMPLES } else { 1 };
        self.upload(scene);
        let (gpu, surfaces) = (&self.gpu, self.stand_in.as_ref().unwrap_or(&self.surfaces));
        if (self.targets.size, self.targets.samples) != (scene.camera.viewport, samples) {
            self.targets = Targets::new(&gpu.device, scene.camera.viewport, samples);
        }
        self.scene_pass.take_if(|pass| pass.samples != samples);
        let scene_pass = (self.scene_pass)
            .get_or_insert_with(|| ScenePass::new(&gpu.device, &self.globals_layout, &self.surface_layouts, samples));
        let globals = Globals::new(scene, &shadow::cascades(scene), overlay.pixels_per_point);
        gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if scene.look.shadows {
            self.shadow_pass.draw(gpu, &mut encoder, surfaces, scene);
        }
        let mut pass = self.targets.begin(&mut encoder);
        pass.set_bind_group(0, &self.globals_group, &[]);
        scene_pass.draw(gpu, &mut pass, surfaces, scene);
        drop(pass);
        self.present_pass.finish(gpu, encoder, &self.targets.color, overlay, target);
    }

    /// Whether the last frame left something for the next ones to upload.
    pub fn is_behind(&self) -> bool {
        self.surfaces.is_behind() || self.surfaces.tints.is_behind
    }

    fn upload(&mut self, scene: &Scene) {
        let has_grown = self.surfaces.upload_some(&self.gpu, &self.surface_layouts, scene.camera.eye, UPLOAD_BYTES);
        let hides_others =
            self.surfaces.tints.update(&self.gpu, scene.coat, &scene.shapes.highlights, UPLOAD_BYTES / 2);
        let is_ready = !self.is_behind() && !scene.coat.row_sums.is_empty();
        let has_swapped = self.stand_in.take_if(|_| is_ready).is_some();
        if has_swapped || (self.stand_in.is_none() && (has_grown || hides_others)) {
            self.shadow_pass.forget();
        }
    }

    fn can_multisample(&self) -> bool {
        let features = |format| self.gpu.adapter.get_texture_format_features(format).flags;
        [COLOR_FORMAT, DEPTH_FORMAT].into_iter().all(|format| features(format).sample_count_supported(SAMPLES))
    }
}
